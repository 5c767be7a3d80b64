//! The boot script, run by bash in a temporary root with stand-ins for the machine's tools.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use acceptance_tests::tool;
use tempfile::TempDir;
use terraform_provider_kops::blueprint::node::{self, Boot, UserData};
use terraform_provider_kops::facts::Facts;
use terraform_provider_kops::model::Model;
use terraform_provider_kops::pki::{CLUSTER_CA, Keyset, sha256};
use terraform_provider_kops::release::{KOPS_1_36, KubernetesVersion};
use terraform_provider_kops::spec::{Cluster, EgressProxySpec, HttpProxy, InstanceGroup, Map};
use terraform_provider_kops::yaml;

const NODEUP: &str = "#!/bin/sh\necho \"nodeup $* in $AWS_REGION\" >> \"$ROOT/calls\"\n";
const AWKWARD: &str = r#"$(echo ran),`echo ran`,$ROOT,it's "quoted",back\slash,*,50%"#;

/// Serves nodeup from the URLs that match `$GOOD`, and rubbish from all others.
const DOWNLOADER: &str = r#"for word; do file=$url; url=$word; done
case $url in $GOOD) cat "$ROOT/nodeup" ;; *) echo rubbish ;; esac > "$file""#;

fn script(proxy: Option<EgressProxySpec>, compressed: bool) -> String {
    let mut cluster = Cluster::default();
    cluster.metadata.name = "c.example".into();
    cluster.spec.networking.egress_proxy = proxy;
    let mut group = InstanceGroup::default();
    group.metadata.name = AWKWARD.into();
    group.spec.compress_user_data = Some(compressed);
    let mut model = Model {
        cluster,
        groups: vec![group],
        extra_objects: vec![],
        ssh_public_key: None,
        kubernetes: KubernetesVersion::parse("1.34.8").unwrap(),
        release: &KOPS_1_36,
        facts: Facts {
            region: "eu-west-1".into(),
            kops_version: "1.36.2".into(),
            ..Default::default()
        },
    };
    for download in node::files_needing_digests(&model).unwrap() {
        model.facts.digests.insert(download.url, hex::encode(sha256(NODEUP.as_bytes())));
    }
    let authority = Keyset::generate(CLUSTER_CA, "2030-01-01T00:00:00Z".parse().unwrap()).unwrap();
    let boot =
        Boot::new(&model, [(CLUSTER_CA.into(), authority)].into(), &Map::new(), vec![]).unwrap();
    String::from_utf8(node::user_data(&model, &model.groups[0], &boot, "config").unwrap()).unwrap()
}

fn proxy() -> Option<EgressProxySpec> {
    let http_proxy = HttpProxy { host: "proxy.example".into(), port: 3128 };
    Some(EgressProxySpec { http_proxy, proxy_excludes: AWKWARD.into() })
}

struct Machine(TempDir);

impl Machine {
    /// Only the tools set up here are on its `PATH`.
    fn new(processor: &str) -> Self {
        let machine = Self(TempDir::new().unwrap());
        for folder in ["tools", "etc"] {
            fs::create_dir(machine.path(folder)).unwrap();
        }
        fs::write(machine.path("nodeup"), NODEUP).unwrap();
        for tool in ["base64", "cat", "chmod", "gzip", "mkdir", "sed", "sha256sum"] {
            symlink(on_path(tool), machine.path("tools").join(tool)).unwrap();
        }
        machine.tool("uname", &format!("echo {processor}"));
        machine.tool("curl", DOWNLOADER);
        machine.tool("sysctl", "false");
        machine.tool("systemctl", "true");
        machine.tool("systemd-machine-id-setup", "true");
        // Ends the script where it would wait to try again.
        machine.tool("sleep", "false");
        machine
    }

    fn tool(&self, name: &str, body: &str) {
        let path = self.path("tools").join(name);
        fs::write(&path, format!("#!/bin/sh\necho \"{name} $*\" >> \"$ROOT/calls\"\n{body}\n"))
            .unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn boot(&self, script: &str, good_mirror: &str) -> Output {
        let script =
            script.replace(" /etc/", r#" "$ROOT"/etc/"#).replace(" /opt/", r#" "$ROOT"/opt/"#);
        let escapes =
            script.lines().find(|line| line.starts_with('/') || line.trim().contains(" /"));
        assert_eq!(escapes, None, "a path is left outside the root");
        Command::new(on_path("bash"))
            .args(["--norc", "-c", &script])
            .current_dir(self.0.path())
            .env_clear()
            .env("PATH", self.path("tools"))
            .env("ROOT", self.0.path())
            .env("GOOD", good_mirror)
            .output()
            .unwrap()
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// The arguments of each call of the tool.
    fn calls(&self, tool: &str) -> Vec<String> {
        let arguments = |line: &str| Some(line.strip_prefix(tool)?.strip_prefix(' ')?.to_owned());
        self.read("calls").lines().filter_map(arguments).collect()
    }
}

fn on_path(tool: &str) -> PathBuf {
    let folders = std::env::var_os("PATH").unwrap();
    let mut candidates = std::env::split_paths(&folders).map(|folder| folder.join(tool));
    candidates.find(|path| Path::exists(path)).expect(tool)
}

#[test]
fn it_writes_the_boot_configuration_and_starts_nodeup() {
    for (processor, architecture, compressed) in
        [("x86_64", "amd64", false), ("aarch64", "arm64", true)]
    {
        let (machine, script) = (Machine::new(processor), script(None, compressed));
        let output = machine.boot(&script, &format!("*github.com*-{architecture}"));
        assert!(output.status.success(), "{output:?}");

        let written = yaml::parse(&machine.read("opt/kops/conf/kube_env.yaml")).unwrap();
        assert_eq!(written["InstanceGroupName"], AWKWARD);
        assert_eq!(written, UserData::read(script.as_bytes()).unwrap().script.unwrap().boot_config);
        assert!(
            machine.calls("sysctl").contains(&"-w net.ipv4.tcp_rmem=4096 87380 16777216".into())
        );
        assert_eq!(machine.calls("curl").len(), 2, "the first mirror's file has the wrong digest");
        assert_eq!(
            machine.calls("nodeup"),
            ["--install-systemd-unit --conf=/opt/kops/conf/kube_env.yaml --v=8 in eu-west-1"]
        );

        assert!(machine.boot(&script, "none").status.success());
        assert_eq!(machine.calls("curl").len(), 2, "a second run has nodeup already");
    }
}

#[test]
fn it_never_runs_a_file_with_the_wrong_digest() {
    let machine = Machine::new("x86_64");
    machine.boot(&script(None, false), "none");
    assert_eq!(machine.calls("sleep").len(), 1);
    let mode = fs::metadata(machine.path("opt/kops/bin/nodeup")).unwrap().permissions().mode();
    assert_eq!(mode & 0o111, 0);
}

#[test]
fn it_downloads_with_wget_where_there_is_no_curl() {
    let machine = Machine::new("x86_64");
    fs::remove_file(machine.path("tools/curl")).unwrap();
    machine.tool("wget", DOWNLOADER);
    assert!(machine.boot(&script(None, false), "*").status.success());
    assert_eq!(machine.calls("nodeup").len(), 1);
}

#[test]
fn proxy_settings_stay_text() {
    let url = "http://proxy.example:3128";
    let [debian, red_hat] = [(); 2].map(|()| Machine::new("x86_64"));
    fs::create_dir_all(debian.path("etc/apt/apt.conf.d")).unwrap();
    fs::write(red_hat.path("etc/yum.conf"), "[main]\n").unwrap();
    for machine in [&debian, &red_hat] {
        let output = machine.boot(&script(proxy(), false), "*");
        assert!(output.status.success(), "{output:?}");
        assert_eq!(
            machine.read("etc/environment"),
            format!(
                "http_proxy={url}\nhttps_proxy={url}\nno_proxy={AWKWARD}\nNO_PROXY={AWKWARD}\n"
            )
        );
        let escaped = r#"DefaultEnvironment="no_proxy=$(echo ran),`echo ran`,$ROOT,it's \"quoted\",back\\slash,*,50%%""#;
        let for_services = machine.read("etc/systemd/system.conf.d/kops-proxy.conf");
        assert!(for_services.lines().any(|line| line == escaped), "{for_services}");
        assert_eq!(machine.calls("systemctl"), ["daemon-reexec"]);
    }
    assert_eq!(
        debian.read("etc/apt/apt.conf.d/30proxy"),
        format!("Acquire::http::Proxy \"{url}\";\n")
    );
    assert_eq!(red_hat.read("etc/yum.conf"), format!("[main]\nproxy={url}\n"));
}

#[test]
fn it_passes_shellcheck() {
    let folder = TempDir::new().unwrap();
    for (proxy, compressed) in [(None, true), (proxy(), false)] {
        let path = folder.path().join("nodeup.sh");
        fs::write(&path, script(proxy, compressed)).unwrap();
        let output = Command::new(tool("shellcheck").unwrap()).arg(path).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
}
