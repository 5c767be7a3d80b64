//! How soon the provider answers Terraform's handshake, and its request for the schema.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use acceptance_tests::provider_binary;
use anyhow::{Context, Result, ensure};
use terraform_provider_kops::pki::Keyset;
use tokio::net::UnixStream;

const COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const RUNS: usize = 21;
const WINDOW: u32 = 16 << 20;

pub fn report() -> Result<()> {
    let certificate = Keyset::generate("terraform", jiff::Timestamp::now())?.certificates();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let handshake = median(|| {
        let start = Instant::now();
        let _plugin = Plugin::start(Some(&certificate))?;
        Ok(start.elapsed())
    })?;
    let schema = median(|| {
        let plugin = Plugin::start(None)?;
        let start = Instant::now();
        runtime.block_on(ask_for_schema(&plugin.socket))?;
        Ok(start.elapsed())
    })?;
    println!("\nFrom start to handshake: {handshake:.1?}. From request to schema: {schema:.1?}.");
    Ok(())
}

fn median(mut run: impl FnMut() -> Result<Duration>) -> Result<Duration> {
    let mut times = (0..RUNS).map(|_| run()).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[RUNS / 2])
}

struct Plugin {
    process: Child,
    socket: String,
}

impl Plugin {
    /// Without a client's certificate, it serves without TLS.
    fn start(certificate: Option<&str>) -> Result<Self> {
        let mut process = Command::new(provider_binary()?)
            .env("TF_PLUGIN_MAGIC_COOKIE", COOKIE)
            .envs(certificate.map(|pem| ("PLUGIN_CLIENT_CERT", pem)))
            .stdout(Stdio::piped())
            .spawn()?;
        let mut line = String::new();
        BufReader::new(process.stdout.take().context("no output")?).read_line(&mut line)?;
        let socket = line.split('|').nth(3).context("no handshake")?.to_owned();
        Ok(Self { process, socket })
    }
}

impl Drop for Plugin {
    fn drop(&mut self) {
        let _ = self.process.kill().and(self.process.wait());
        let _ = std::fs::remove_file(&self.socket);
    }
}

async fn ask_for_schema(socket: &str) -> Result<()> {
    let mut client = h2::client::Builder::new();
    client.initial_window_size(WINDOW).initial_connection_window_size(WINDOW);
    let (mut sender, connection) = client.handshake(UnixStream::connect(socket).await?).await?;
    tokio::spawn(connection);
    let request = http::Request::post("http://localhost/tfplugin5.Provider/GetSchema")
        .header("content-type", "application/grpc");
    let (reply, mut body) = sender.send_request(request.body(())?, false)?;
    // gRPC's frame around an empty message.
    body.send_data(&[0u8; 5][..], true)?;
    let (mut reply, mut bytes) = (reply.await?.into_body(), 0);
    while let Some(chunk) = reply.data().await {
        bytes += chunk?.len();
    }
    ensure!(bytes > 100_000, "a schema of {bytes} bytes");
    Ok(())
}
