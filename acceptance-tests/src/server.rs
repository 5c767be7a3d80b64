//! The connection to the Python side. One server for the process loads moto, then forks a fresh
//! account for each connection. The server ends with this process, an account with its connection.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::programs::{installation, package};
use crate::reference;

struct Server {
    socket: String,
    /// Holds the server's standard input open.
    _process: Child,
}

impl Server {
    fn start() -> Result<Self> {
        let installation = installation()?;
        let mut process = Command::new(installation.join("python/bin/python"))
            .args(["-B", "-m", "sandbox"])
            .arg(installation.join("tools/bin"))
            .arg(reference::location("vendor-crds"))
            .current_dir(package())
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .env("TMPDIR", std::env::temp_dir())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("start the sandbox")?;
        let mut socket = String::new();
        BufReader::new(process.stdout.take().context("no output")?).read_line(&mut socket)?;
        ensure!(!socket.is_empty(), "the sandbox stopped while starting");
        Ok(Self { socket: socket.trim_end().into(), _process: process })
    }
}

pub(crate) struct Connection(Mutex<BufReader<UnixStream>>);

impl Connection {
    pub fn open() -> Result<Self> {
        static SERVER: OnceLock<Result<Server>> = OnceLock::new();
        let server = SERVER.get_or_init(Server::start).as_ref().map_err(|e| anyhow!("{e:#}"))?;
        Ok(Self(Mutex::new(BufReader::new(UnixStream::connect(&server.socket)?))))
    }

    /// Calls the method of `sandbox/control.py` with this name.
    pub fn ask<T: DeserializeOwned>(&self, method: &str, arguments: Value) -> Result<T> {
        let mut stream = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let request = json!({ "method": method, "arguments": arguments });
        stream.get_mut().write_all(format!("{request}\n").as_bytes())?;
        let mut line = String::new();
        stream.read_line(&mut line)?;
        let mut reply: Value = serde_json::from_str(&line).context("the sandbox has stopped")?;
        if let Some(error) = reply["error"].as_str() {
            bail!("{error}");
        }
        Ok(serde_json::from_value(reply["result"].take())?)
    }
}
