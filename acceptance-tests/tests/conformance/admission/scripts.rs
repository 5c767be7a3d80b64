//! The shell scripts inside the manifests, run in a temporary root with stand-ins for their tools.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use acceptance_tests::tool;
use serde_json::Value;
use tempfile::TempDir;
use terraform_provider_kops::spec::Map;

use super::variants;

const FILE_TOOLS: [&str; 7] = ["cat", "chmod", "cp", "grep", "mv", "rm", "sed"];

#[derive(Clone, PartialEq)]
struct Script {
    /// `sh` or `bash`, and then its options.
    shell: Vec<String>,
    text: String,
    variables: Map<String>,
}

static SCRIPTS: LazyLock<Vec<Script>> = LazyLock::new(|| {
    let mut scripts = Vec::new();
    for (_, object) in variants::distinct_objects(&Map::new()).unwrap() {
        collect(&object, &mut scripts);
    }
    scripts
});

/// From containers, their hooks and their probes alike.
fn collect(value: &Value, scripts: &mut Vec<Script>) {
    let items = |key| value[key].as_array().into_iter().flatten();
    let words = items("command").chain(items("args")).filter_map(Value::as_str);
    let mut shell = Vec::from_iter(words.map(String::from));
    if let Some(program) = shell.first_mut() {
        *program = program.rsplit('/').next().unwrap().to_owned();
    }
    if shell.first().is_some_and(|program| ["sh", "bash"].contains(&program.as_str())) {
        let variable =
            |it: &Value| Some((it["name"].as_str()?.into(), it["value"].as_str()?.into()));
        let (text, variables) = (shell.pop().unwrap(), items("env").filter_map(variable).collect());
        let script = Script { shell, text, variables };
        if !scripts.contains(&script) {
            scripts.push(script);
        }
    }
    let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
    fields.chain(value.as_array().into_iter().flatten()).for_each(|part| collect(part, scripts));
}

/// The root of a container. Its `PATH` holds only the stand-ins and a few file tools.
struct Root(TempDir);

impl Root {
    fn new() -> Self {
        let root = Self(TempDir::new().unwrap());
        root.write("/calls", "");
        for name in FILE_TOOLS {
            symlink(Path::new("/bin").join(name), root.place(&format!("/tools/{name}"))).unwrap();
        }
        root
    }

    /// Makes the folders above the path.
    fn place(&self, path: &str) -> PathBuf {
        let path = PathBuf::from(format!("{}{path}", self.0.path().display()));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn write(&self, path: &str, content: &str) {
        fs::write(self.place(path), content).unwrap();
    }

    fn read(&self, path: &str) -> Option<String> {
        let content = fs::read_to_string(self.place(path)).ok()?;
        Some(content.replace(self.0.path().to_str().unwrap(), ""))
    }

    fn calls(&self) -> String {
        self.read("/calls").unwrap()
    }

    /// A tool that notes its call and then runs `body`.
    fn stand_in(&self, name: &str, body: &str) {
        let path = format!("/tools/{name}");
        self.write(&path, &format!("#!/bin/sh\necho {name} \"$@\" >>\"$ROOT/calls\"\n{body}\n"));
        fs::set_permissions(self.place(&path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Moves each absolute path under the root. sed's patterns are in capitals, and stay.
    fn confine(&self, text: &str) -> String {
        let confine = |word: &str| match word.strip_prefix('/') {
            Some(rest) if rest.starts_with(char::is_lowercase) => {
                format!("{}{word}", self.0.path().display())
            }
            _ => word.to_owned(),
        };
        text.split_inclusive([' ', '>']).map(confine).collect()
    }

    /// Whether the script that mentions `clue` succeeds.
    fn run(&self, clue: &str) -> bool {
        let script = SCRIPTS.iter().find(|script| script.text.contains(clue)).unwrap();
        let mut shell = Command::new(Path::new("/bin").join(&script.shell[0]));
        shell.args(&script.shell[1..]).arg(self.confine(&script.text)).current_dir(&self.0);
        shell.env_clear().envs(&script.variables);
        shell.env("ROOT", self.0.path()).env("PATH", self.place("/tools"));
        shell.output().unwrap().status.success()
    }
}

#[test]
fn every_script_passes_shellcheck() {
    assert_eq!(SCRIPTS.len(), 7, "a new script needs a test of what it does");
    let root = Root::new();
    for script in SCRIPTS.iter() {
        root.write("/script", &script.text);
        let mut shellcheck = Command::new(tool("shellcheck").unwrap());
        shellcheck.args(["--shell", &script.shell[0]]).arg(root.place("/script"));
        let output = shellcheck.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
}

#[test]
fn cilium_lends_the_host_a_program_and_takes_it_back() {
    let mounts = "--mount=/hostproc/1/ns/mnt /opt/cni/bin";
    let cgroups =
        format!("--cgroup=/hostproc/1/ns/cgroup {mounts}/cilium-mount /run/cilium/cgroupv2");
    for (program, arguments) in
        [("cilium-mount", cgroups), ("cilium-sysctlfix", format!("{mounts}/cilium-sysctlfix"))]
    {
        let (root, lent) = (Root::new(), format!("/hostbin/{program}"));
        root.write(&format!("/usr/bin/{program}"), "program");
        root.place(&lent);
        root.stand_in("nsenter", &format!("test -f \"$ROOT{lent}\""));
        assert!(root.run(program));
        assert_eq!((root.calls(), root.read(&lent)), (format!("nsenter {arguments}\n"), None));

        root.stand_in("nsenter", "false");
        assert!(!root.run(program), "{program} failed unnoticed");
    }
}

#[test]
fn cilium_mounts_the_bpf_file_system_once() {
    let root = Root::new();
    root.write("/proc/mounts", &root.confine("sysfs /sys/fs/bpf sysfs rw 0 0\n"));
    root.stand_in("mount", r#"echo "$3 $4 $2 rw 0 0" >>"$ROOT/proc/mounts""#);
    assert!(root.run("mount -t") && root.run("mount -t"));
    assert_eq!(root.calls(), "mount -t bpf bpf /sys/fs/bpf\n");
}

#[test]
fn cilium_monitors_once_the_agent_listens() {
    let (root, socket) = (Root::new(), "/var/run/cilium/monitor1_2.sock");
    let _agent = UnixListener::bind(root.place("/socket")).unwrap();
    root.stand_in("sleep", &format!("mv \"$ROOT/socket\" {}", root.place(socket).display()));
    root.stand_in("cilium-dbg", "");
    assert!(root.run(socket));
    assert_eq!(root.calls(), "sleep 2\ncilium-dbg monitor\n");
}

#[test]
fn cilium_removes_only_the_vpc_plugins_rules() {
    let root = Root::new();
    root.stand_in("iptables-save", r#"cat "$ROOT/rules""#);
    root.stand_in("iptables-restore", r#"cat >"$ROOT/rules""#);
    root.write(
        "/rules",
        "*nat\n:AWS-SNAT-CHAIN-0 -\n-A X -j AWS-CONNMARK-CHAIN-0\n-A X -j Y\nCOMMIT\n",
    );
    assert!(root.run("iptables-save") && root.run("iptables-save"));
    assert_eq!(root.read("/rules").unwrap(), "*nat\n-A X -j Y\nCOMMIT\n");
    assert_eq!(root.calls().matches("iptables-restore").count(), 1);

    root.stand_in("iptables-save", "echo :AWS-SNAT-CHAIN-0; false");
    assert!(!root.run("iptables-save"));
    assert_eq!(root.calls().matches("iptables-restore").count(), 1, "restored half of the rules");
}

#[test]
fn kindnet_installs_its_plugin() {
    let root = Root::new();
    let installed = root.place("/cni/cni-kindnet");
    assert!(!root.run("cni-kindnet"));
    root.write("/opt/cni/bin/cni-kindnet", "plugin");
    assert!(root.run("cni-kindnet"));
    assert_eq!(root.read("/cni/cni-kindnet").unwrap(), "plugin");
    assert_eq!(fs::metadata(installed).unwrap().permissions().mode() & 0o777, 0o755);
}

#[test]
fn kube_router_installs_its_configuration_once() {
    let (root, installed) = (Root::new(), "/etc/cni/net.d/10-kuberouter.conflist");
    root.write("/etc/kube-router/cni-conf.json", "shipped");
    root.write("/etc/cni/net.d/05-other.conf", "other");
    assert!(root.run("kuberouter"));
    assert_eq!(root.read(installed).unwrap(), "shipped");
    assert_eq!(fs::read_dir(root.place("/etc/cni/net.d")).unwrap().count(), 1);

    root.write(installed, "with the node's range");
    assert!(root.run("kuberouter"));
    assert_eq!(root.read(installed).unwrap(), "with the node's range");
}
