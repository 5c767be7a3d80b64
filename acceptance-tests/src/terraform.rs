//! A folder of configuration, and the real `terraform` or `tofu` that runs in it.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

use crate::{Call, Principal, Sandbox, eventually, provider_binary, repository, tool};

const SOURCE: &str = "terraform-kops/kops";
/// Leads the process group of a command and its provider. Each line of input interrupts them, and
/// the end of the input, which comes however this process ends, kills them.
const GROUP_LEADER: &str = "trap '' INT; while read _; do kill -s INT 0; done; kill -s KILL 0";
const APPLY: &[&str] = &["apply", "-auto-approve"];

/// The part of an updater's body that lets it run in a sandbox without nodes.
pub const WITHOUT_NODES: &str = "validate {\nskip = true\n}\nrolling_update {\nskip = true\n}\n";

#[derive(Clone, Copy, Debug)]
pub enum Cli {
    Terraform,
    Tofu,
}

/// Commands see an empty home folder and only the variables set here. `versions.tf` names the
/// provider, and the state store comes from `KOPS_STATE_STORE`, so no provider block is needed.
pub struct Workspace {
    root: TempDir,
    program: PathBuf,
    environment: BTreeMap<String, String>,
}

impl Workspace {
    /// Terraform, as the account's administrator.
    pub fn new(sandbox: &Sandbox) -> Result<Self> {
        Self::with_cli(sandbox, Cli::Terraform)
    }

    pub fn with_cli(sandbox: &Sandbox, cli: Cli) -> Result<Self> {
        let mut workspace = Self::offline(cli)?;
        workspace.act_as(sandbox, Principal::Admin)?;
        Ok(workspace)
    }

    /// With no account behind it, for `validate` and schemas.
    pub fn offline(cli: Cli) -> Result<Self> {
        let root = tempfile::Builder::new().prefix("kops-workspace-").tempdir()?;
        for folder in ["home", "plugins", "work"] {
            fs::create_dir(root.path().join(folder))?;
        }
        let plugins = root.path().join("plugins");
        std::os::unix::fs::symlink(provider_binary()?, plugins.join("terraform-provider-kops"))?;
        let settings = root.path().join("cli.tfrc");
        let overrides = format!("dev_overrides {{\n{SOURCE:?} = {plugins:?}\n}}");
        fs::write(&settings, format!("provider_installation {{\n{overrides}\n}}\n"))?;

        let environment = [
            ("HOME", &*root.path().join("home").to_string_lossy()),
            ("TF_CLI_CONFIG_FILE", &settings.to_string_lossy()),
            ("CHECKPOINT_DISABLE", "1"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
        ]
        .map(|(name, value)| (name.to_owned(), value.to_owned()));
        let program = tool(match cli {
            Cli::Terraform => "terraform",
            Cli::Tofu => "tofu",
        })?;
        let workspace = Self { root, program, environment: environment.into() };
        let requirement = format!("required_providers {{\nkops = {{ source = {SOURCE:?} }}\n}}");
        workspace.write("versions.tf", &format!("terraform {{\n{requirement}\n}}\n"))?;
        Ok(workspace)
    }

    pub fn act_as(&mut self, sandbox: &Sandbox, principal: Principal) -> Result<()> {
        self.environment.extend(sandbox.environment(principal)?);
        Ok(())
    }

    /// Makes any allocation fail that takes the provider past this much memory.
    pub fn cap_provider_memory(&self, mebibytes: usize) -> Result<()> {
        let path = self.root.path().join("plugins/terraform-provider-kops");
        fs::remove_file(&path)?;
        let (kibibytes, provider) = (mebibytes << 10, provider_binary()?);
        // Stacks count too, so there must not be one for each core.
        let start = format!("TOKIO_WORKER_THREADS=2 exec {provider:?}");
        fs::write(&path, format!("#!/bin/sh\nulimit -d {kibibytes} && {start}\n"))?;
        Ok(fs::set_permissions(path, fs::Permissions::from_mode(0o755))?)
    }

    pub fn set_env(&mut self, name: &str, value: &str) {
        self.environment.insert(name.into(), value.into());
    }

    pub fn unset_env(&mut self, name: &str) {
        self.environment.remove(name);
    }

    pub fn environment(&self) -> &BTreeMap<String, String> {
        &self.environment
    }

    /// The folder that commands run in.
    pub fn path(&self) -> PathBuf {
        self.root.path().join("work")
    }

    /// Writes a file. `../home/.aws/config` reaches the home folder.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().context("no folder")?)?;
        Ok(fs::write(path, text)?)
    }

    pub fn read(&self, name: &str) -> Result<String> {
        fs::read_to_string(self.path().join(name)).with_context(|| format!("read {name}"))
    }

    /// Replaces the first `from` in a file, which must have one.
    pub fn edit(&self, name: &str, from: &str, to: &str) -> Result<()> {
        let text = self.read(name)?;
        ensure!(text.contains(from), "{name} does not contain {from:?}");
        self.write(name, &text.replacen(from, to, 1))
    }

    /// Sets the input variables from a JSON object.
    pub fn set_variables(&self, variables: &Value) -> Result<()> {
        self.write("terraform.tfvars.json", &variables.to_string())
    }

    /// Writes `cluster.yaml`, and a `main.tf` that makes `kops_cluster.this`, one
    /// `kops_instance_group.this["<name>"]` for each of its groups, and `kops_cluster_updater.this`
    /// with `updater` added to its body.
    pub fn write_manifest(&self, yaml: &str, updater: &str) -> Result<()> {
        self.write("cluster.yaml", yaml)?;
        self.write("main.tf", &include_str!("manifest.tf").replace("# updater", updater))
    }

    /// Copies in the files of `examples/<name>`, with an updater that needs no nodes.
    pub fn copy_example_without_nodes(&self, name: &str) -> Result<()> {
        self.copy_example(name)?;
        let updater = format!("resource \"kops_cluster_updater\" \"this\" {{\n{WITHOUT_NODES}}}\n");
        self.write("updater_override.tf", &updater)
    }

    /// Copies in the files of `examples/<name>`.
    pub fn copy_example(&self, name: &str) -> Result<()> {
        self.copy_folder(&repository().join("examples").join(name))
    }

    pub fn copy_folder(&self, folder: &Path) -> Result<()> {
        for entry in fs::read_dir(folder).with_context(|| format!("read {}", folder.display()))? {
            let entry = entry?;
            // State left by a run by hand belongs to another account.
            let is_state = entry.file_name().to_string_lossy().contains(".tfstate");
            if entry.path().is_file() && !is_state {
                fs::copy(entry.path(), self.path().join(entry.file_name()))?;
            }
        }
        Ok(())
    }

    pub fn apply(&self) -> Result<Outcome> {
        self.run(APPLY)?.succeeded()
    }

    /// Applies, and fails unless that fails with each of these words.
    pub fn apply_fails(&self, words: &[&str]) -> Result<Outcome> {
        self.run(APPLY)?.failed_with(words)
    }

    /// Plans, and fails unless that fails with each of these words.
    pub fn plan_fails(&self, words: &[&str]) -> Result<Outcome> {
        self.run(&["plan"])?.failed_with(words)
    }

    pub fn plan(&self) -> Result<Plan> {
        let outcome = self.run(&["plan", "-out=../plan"])?.succeeded()?;
        Ok(Plan { json: self.json(&["show", "-json", "../plan"])?, outcome })
    }

    /// Fails, showing the plan, unless it is empty.
    pub fn expect_empty_plan(&self) -> Result<Outcome> {
        self.run(&["plan", "-detailed-exitcode"])?.succeeded()
    }

    pub fn destroy(&self) -> Result<Outcome> {
        self.run(&["destroy", "-auto-approve"])?.succeeded()
    }

    pub fn import(&self, address: &str, id: &str) -> Result<Outcome> {
        self.run(&["import", address, id])?.succeeded()
    }

    /// The attributes in state of a resource or data source, such as `kops_cluster.this`.
    pub fn show(&self, address: &str) -> Result<Value> {
        let state = self.json(&["show", "-json"])?;
        let mut resources = items(&state["values"]["root_module"]["resources"]);
        let found = resources.find(|resource| resource["address"] == address);
        Ok(found.with_context(|| format!("{address} is not in the state"))?["values"].clone())
    }

    pub fn output(&self, name: &str) -> Result<Value> {
        self.json(&["output", "-json", name])
    }

    /// Runs a command that succeeds and prints JSON.
    pub fn json(&self, arguments: &[&str]) -> Result<Value> {
        Ok(serde_json::from_str(&self.run(arguments)?.succeeded()?.stdout)?)
    }

    /// Runs any command to its end, whether or not it succeeds.
    pub fn run(&self, arguments: &[&str]) -> Result<Outcome> {
        self.spawn(arguments)?.wait()
    }

    pub fn start_apply(&self) -> Result<Running> {
        self.spawn(APPLY)
    }

    pub fn spawn(&self, arguments: &[&str]) -> Result<Running> {
        let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
        let mut command = self.command(arguments);
        command.env("TF_CLI_ARGS", "-no-color").stdout(stdout.reopen()?).stderr(stderr.reopen()?);
        let leader = Command::new("sh")
            .args(["-c", GROUP_LEADER])
            .stdin(Stdio::piped())
            .process_group(0)
            .spawn()?;
        let state = self.path().join("terraform.tfstate");
        let state_before = fs::read(&state).unwrap_or_default();
        let child = command.process_group(leader.id().try_into()?).spawn()?;
        let command = arguments.join(" ");
        Ok(Running { command, leader, child, stdout, stderr, state, state_before })
    }

    /// A command that prints to the terminal.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments).current_dir(self.path()).stdin(Stdio::null());
        command
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .env("TF_INPUT", "0")
            .envs(&self.environment);
        command
    }
}

/// A command under way. Dropping it kills it.
pub struct Running {
    command: String,
    leader: Child,
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
    state: PathBuf,
    state_before: Vec<u8>,
}

impl Running {
    pub fn wait(mut self) -> Result<Outcome> {
        let code = self.child.wait()?.code();
        self.outcome(code)
    }

    pub fn is_finished(&mut self) -> Result<bool> {
        Ok(self.child.try_wait()?.is_some())
    }

    /// Waits for a call that `Effect::Hold` has stopped. `None` if the command ends first.
    pub fn wait_for_hold(&mut self, sandbox: &Sandbox) -> Result<Option<Call>> {
        eventually("a held call", || {
            let held = sandbox.held_calls()?.into_iter().next();
            Ok((held.is_some() || self.is_finished()?).then_some(held))
        })
    }

    /// Ctrl-C, for the command and the provider alike. Follow it with `wait`.
    pub fn interrupt(&self) -> Result<()> {
        Ok(writeln!(self.leader.stdin.as_ref().context("already killed")?)?)
    }

    /// `kill -9`, for the command and the provider alike.
    pub fn kill(mut self) -> Result<Outcome> {
        self.leader.wait()?;
        self.child.wait()?;
        // Terraform rewrites a local state file in place, and may die part of the way through.
        if serde_json::from_slice::<Value>(&fs::read(&self.state).unwrap_or_default()).is_err() {
            fs::write(&self.state, &self.state_before)?;
        }
        self.wait()
    }

    fn outcome(&self, code: Option<i32>) -> Result<Outcome> {
        Ok(Outcome {
            command: self.command.clone(),
            code,
            stdout: fs::read_to_string(&self.stdout)?,
            stderr: fs::read_to_string(&self.stderr)?,
        })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Waiting closes the leader's input first.
        let _ = self.leader.wait().and(self.child.wait());
    }
}

/// What a command printed, and how it ended.
#[derive(Debug)]
pub struct Outcome {
    command: String,
    /// `None` when a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn succeeded(self) -> Result<Self> {
        ensure!(self.code == Some(0), "{}", self.report(&format!("ended with {:?}", self.code)));
        Ok(self)
    }

    /// Fails unless the command failed, with each of these words in its errors.
    pub fn failed_with(self, words: &[&str]) -> Result<Self> {
        ensure!(self.code != Some(0), "{}", self.report("should have failed"));
        let errors = unwrapped(&self.stderr);
        for word in words {
            ensure!(errors.contains(word), "{}", self.report(&format!("did not say {word:?}")));
        }
        Ok(self)
    }

    /// Whether the output has this text, wherever Terraform broke its lines.
    pub fn says(&self, text: &str) -> bool {
        [&self.stdout, &self.stderr].iter().any(|output| unwrapped(output).contains(text))
    }

    fn report(&self, problem: &str) -> String {
        let lines: Vec<_> = self.stdout.lines().collect();
        let tail = lines[lines.len().saturating_sub(80)..].join("\n");
        format!("`{}` {problem}\n{tail}\n{}", self.command, self.stderr)
    }
}

/// A successful plan.
pub struct Plan {
    /// As `terraform show -json` prints it.
    pub json: Value,
    pub outcome: Outcome,
}

impl Plan {
    /// What would change, as in `update kops_cluster.this` or `delete+create kops_cluster.this`.
    pub fn changes(&self) -> Vec<String> {
        items(&self.json["resource_changes"])
            .filter_map(|resource| {
                let actions: Vec<_> =
                    items(&resource["change"]["actions"]).filter_map(Value::as_str).collect();
                let address = resource["address"].as_str()?;
                (actions != ["no-op"]).then(|| format!("{} {address}", actions.join("+")))
            })
            .collect()
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
