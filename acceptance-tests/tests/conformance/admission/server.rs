//! An empty Kubernetes API server on the loopback interface.

use std::collections::BTreeMap;
use std::fs;
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use acceptance_tests::{eventually, tool};
use anyhow::{Context, Result, ensure};
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::Value;
use tempfile::TempDir;

const TOKEN: &str = "admission";
/// etcd names a socket file after a host and port.
const ETCD: &str = "unix://etcd:1";

pub struct ApiServer {
    client: Client,
    port: u16,
    /// What discovery says of each API version and kind.
    resources: BTreeMap<(String, String), Value>,
    programs: Vec<Child>,
    folder: TempDir,
}

impl ApiServer {
    pub fn start() -> Result<Self> {
        let mut server = Self {
            client: Client::builder().no_proxy().danger_accept_invalid_certs(true).build()?,
            port: TcpListener::bind("127.0.0.1:0")?.local_addr()?.port(),
            resources: BTreeMap::new(),
            programs: Vec::new(),
            folder: TempDir::new()?,
        };
        fs::write(
            server.folder.path().join("tokens"),
            format!("{TOKEN},test,test,system:masters"),
        )?;
        server.run(
            "etcd",
            &format!(
                "--listen-client-urls={ETCD} --advertise-client-urls={ETCD} \
                 --listen-peer-urls=unix://etcd:2 --unsafe-no-fsync"
            ),
        )?;
        server.run(
            "kube-apiserver",
            &format!(
                "--etcd-servers={ETCD} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 \
                 --secure-port={} --cert-dir=. --token-auth-file=tokens --authorization-mode=RBAC \
                 --service-account-issuer=https://kubernetes.default \
                 --service-account-key-file=apiserver.key --service-account-signing-key-file=apiserver.key \
                 --service-cluster-ip-range=100.64.0.0/13,fd00:5e4f:ce::/108 \
                 --endpoint-reconciler-type=none --allow-privileged",
                server.port
            ),
        )?;
        server.wait_until_ready()?;
        Ok(server)
    }

    fn run(&mut self, program: &str, flags: &str) -> Result<()> {
        let mut command = Command::new(tool(program)?);
        command.args(flags.split(' ')).current_dir(self.folder.path()).env_clear();
        let log =
            fs::File::options().create(true).append(true).open(self.folder.path().join("log"))?;
        self.programs.push(command.stdout(Stdio::null()).stderr(log).spawn()?);
        Ok(())
    }

    /// Server-side apply with strict validation.
    pub fn apply(&mut self, object: &Value, dry_run: bool) -> Result<()> {
        let url = format!(
            "{}?fieldManager=kops&force=true&fieldValidation=Strict{}",
            self.url_of(object)?,
            if dry_run { "&dryRun=All" } else { "" },
        );
        let request = self.client.patch(url).header("Content-Type", "application/apply-patch+yaml");
        send(request.body(object.to_string())).map(drop)
    }

    pub fn delete(&mut self, object: &Value) -> Result<()> {
        let url = self.url_of(object)?;
        send(self.client.delete(url)).map(drop)
    }

    /// Like `channels`, it refuses a namespace on a cluster-wide object, and the lack of one on
    /// any other.
    fn url_of(&mut self, object: &Value) -> Result<String> {
        let text = |pointer| object.pointer(pointer).and_then(Value::as_str);
        let version = text("/apiVersion").context("no apiVersion")?;
        let api = if version == "v1" { "api/v1".into() } else { format!("apis/{version}") };
        let resource = self.discover(&api, text("/kind").context("no kind")?)?;
        let namespace = text("/metadata/namespace");
        ensure!(
            resource["namespaced"] == namespace.is_some(),
            "the namespace does not fit the kind"
        );
        Ok(self.url(&format!(
            "{api}/{}{}/{}",
            namespace.map(|namespace| format!("namespaces/{namespace}/")).unwrap_or_default(),
            resource["name"].as_str().context("no plural")?,
            text("/metadata/name").context("no name")?,
        )))
    }

    /// Waits until the kind of a custom resource definition that has been applied is served.
    pub fn wait_until_served(&mut self, definition: &Value) -> Result<()> {
        let spec = &definition["spec"];
        let mut versions = spec["versions"].as_array().into_iter().flatten();
        let stored = versions.find(|version| version["storage"] == true).context("no version")?;
        let [group, version, kind] = [&spec["group"], &stored["name"], &spec["names"]["kind"]]
            .map(|it| it.as_str().unwrap_or_default());
        eventually(kind, || Ok(self.discover(&format!("apis/{group}/{version}"), kind).ok()))
            .map(drop)
    }

    fn discover(&mut self, api: &str, kind: &str) -> Result<Value> {
        let key = (api.to_owned(), kind.to_owned());
        if !self.resources.contains_key(&key) {
            let list = send(self.client.get(self.url(api)))?;
            let is_subresource = |resource: &Value| resource["name"].to_string().contains('/');
            let mut resources = list["resources"].as_array().into_iter().flatten();
            let found = resources.find(|it| it["kind"] == kind && !is_subresource(it));
            self.resources.insert(key.clone(), found.context("the kind is not served")?.clone());
        }
        Ok(self.resources[&key].clone())
    }

    fn wait_until_ready(&mut self) -> Result<()> {
        eventually("the API server", || {
            for program in &mut self.programs {
                let log = || fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
                ensure!(program.try_wait()?.is_none(), "the server has stopped:\n{}", log());
            }
            let get = |path: &str| send(self.client.get(self.url(path))).ok();
            Ok(get("readyz").and(get("api/v1/namespaces/kube-system")).map(drop))
        })
    }

    fn url(&self, path: &str) -> String {
        format!("https://127.0.0.1:{}/{path}", self.port)
    }
}

fn send(request: RequestBuilder) -> Result<Value> {
    let reply = request.bearer_auth(TOKEN).send()?;
    let status = reply.status();
    let body: Value = serde_json::from_str(&reply.text()?).unwrap_or_default();
    ensure!(status.is_success(), "{status}: {}", body["message"]);
    Ok(body)
}

impl Drop for ApiServer {
    fn drop(&mut self) {
        for program in &mut self.programs {
            let _ = program.kill().and_then(|()| program.wait());
        }
    }
}
