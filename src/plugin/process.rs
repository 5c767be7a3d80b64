//! The life of the plugin's process: handshake, connections and exit.

use std::error::Error;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::{env, io};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use futures::{Stream, StreamExt, TryStreamExt, future};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_util::either::Either;
use tokio_util::sync::CancellationToken;
use tonic::transport::Server;
use tonic::transport::server::Connected;
use tonic::{Request, Response, Status};

use super::service::Service;
use super::wire::grpc_controller_server::{GrpcController, GrpcControllerServer};
use super::wire::provider_server::ProviderServer;
use super::{Provider, logging, tls, wire};

const MAGIC_COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const MAX_MESSAGE_BYTES: usize = 256 << 20;
const HANDSHAKES_AT_ONCE: usize = 16;
/// Unoptimised builds poll large futures with large frames.
const STACK_BYTES: usize = 32 << 20;

/// Serves Terraform until it asks the plugin to exit.
pub fn serve(provider: Provider) -> Result<(), Box<dyn Error>> {
    if env::var("TF_PLUGIN_MAGIC_COOKIE").as_deref() != Ok(MAGIC_COOKIE) {
        return Err("This program is a plugin, which Terraform or OpenTofu starts itself.".into());
    }
    logging::start();
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .thread_stack_size(STACK_BYTES)
        .build()?;
    let ended = runtime.block_on(run(provider));
    runtime.shutdown_background();
    ended
}

async fn run(provider: Provider) -> Result<(), Box<dyn Error>> {
    // Ctrl-C reaches the plugin too. Terraform follows it with Stop, and still wants the result.
    let _interrupts = platform::catch_interrupts()?;
    let (address, sockets) = platform::listen().await?;
    // Terraform gives no certificate when TF_DISABLE_PLUGIN_TLS is set.
    let client = env::var("PLUGIN_CLIENT_CERT").ok();
    let (acceptor, certificate) = client.as_deref().map(tls::acceptor).transpose()?.unzip();
    println!(
        "1|5|{address}|grpc|{}",
        BASE64_STANDARD_NO_PAD.encode(certificate.unwrap_or_default())
    );

    let secure = |socket| async {
        io::Result::Ok(Connection(match &acceptor {
            Some(acceptor) => Either::Left(acceptor.accept(socket).await?),
            None => Either::Right(socket),
        }))
    };
    let connections = sockets
        .map_ok(secure)
        .try_buffer_unordered(HANDSHAKES_AT_ONCE)
        .filter(|connection| future::ready(connection.is_ok()));

    let exit = CancellationToken::new();
    let service =
        ProviderServer::new(Service(provider)).max_decoding_message_size(MAX_MESSAGE_BYTES);
    let server = Server::builder()
        .add_service(service)
        .add_service(GrpcControllerServer::new(Controller(exit.clone())))
        .serve_with_incoming_shutdown(connections, exit.cancelled());
    tokio::select! {
        ended = server => Ok(ended?),
        () = platform::orphaned() => Ok(()),
    }
}

struct Controller(CancellationToken);

#[tonic::async_trait]
impl GrpcController for Controller {
    async fn shutdown(&self, _: Request<wire::Empty>) -> Result<Response<wire::Empty>, Status> {
        self.0.cancel();
        Ok(Response::new(wire::Empty {}))
    }
}

#[cfg(unix)]
mod platform {
    use std::os::unix::process::parent_id;
    use std::time::Duration;

    use tokio::net::{UnixListener, UnixStream};
    use tokio::signal::unix::{Signal, SignalKind, signal};
    use tokio_stream::wrappers::UnixListenerStream;

    use super::*;

    pub fn catch_interrupts() -> io::Result<Signal> {
        signal(SignalKind::interrupt())
    }

    pub async fn listen() -> io::Result<(String, impl Stream<Item = io::Result<UnixStream>>)> {
        let parent = env::var_os("PLUGIN_UNIX_SOCKET_DIR").map_or_else(env::temp_dir, Into::into);
        let bind = |path: &std::path::Path| UnixListener::bind(path);
        let (listener, path) =
            tempfile::Builder::new().prefix("plugin").make_in(parent, bind)?.into_parts();
        let address = format!("unix|{}", path.display());
        // The stream owns the path, so the file goes when the stream does.
        Ok((address, UnixListenerStream::new(listener).inspect(move |_| _ = &path)))
    }

    /// Ends when Terraform has died without asking the plugin to exit.
    pub async fn orphaned() {
        let terraform = parent_id();
        while parent_id() == terraform {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }
}

#[cfg(windows)]
mod platform {
    use tokio::net::{TcpListener, TcpStream};
    pub use tokio::signal::windows::ctrl_c as catch_interrupts;
    use tokio_stream::wrappers::TcpListenerStream;

    use super::*;

    pub async fn listen() -> io::Result<(String, impl Stream<Item = io::Result<TcpStream>>)> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        Ok((format!("tcp|{}", listener.local_addr()?), TcpListenerStream::new(listener)))
    }

    pub async fn orphaned() {
        future::pending().await
    }
}

/// Lets the gRPC server take a stream of a type that it does not know.
struct Connection<S>(S);

impl<S> Connected for Connection<S> {
    type ConnectInfo = ();

    fn connect_info(&self) {}
}

impl<S: AsyncRead + Unpin> AsyncRead for Connection<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(context, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Connection<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context)
    }
}
