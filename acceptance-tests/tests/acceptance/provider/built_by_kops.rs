//! Taking over a cluster that real kOps 1.36.2 built, from its recorded calls and state store.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use acceptance_tests::{Sandbox, WITHOUT_NODES, Workspace, reference};
use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use terraform_provider_kops::addons::INDEX;
use terraform_provider_kops::pki::{CLUSTER_CA, Keyset, SERVICE_ACCOUNT, sha256};
use terraform_provider_kops::yaml;

const NAME: &str = "m.example.com";
const CILIUM: &str = "addons/networking.cilium.io/k8s-1.16-v1.15.yaml";
const CONTROL_PLANE: &str = "igconfig/control-plane/control-plane-us-east-1a/nodeupconfig.yaml";
const OUR_FOLDER: &str = "clusteraddons/terraform-provider-kops/";
const RECORDED_IMAGE: &str = "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-20260218";

/// The recording, with stand-ins for what it leaves out: private keys, tokens and user data.
struct Recording {
    /// By key within the cluster's folder.
    store: BTreeMap<String, String>,
    discovery: BTreeMap<&'static str, String>,
    calls: Vec<Value>,
    /// The user's own file.
    manifest: String,
}

impl Recording {
    fn open(stages_rotation: bool) -> Result<Option<Self>> {
        let Some(folder) = reference("peer-runs/medium") else { return Ok(None) };
        let read = |path: &str| fs::read_to_string(folder.join(path));
        let calls = read("calls-create.jsonl")?;
        let discovery = ".well-known/openid-configuration";
        let mut recording = Self {
            store: recorded_store(&folder)?,
            discovery: [(discovery, read(&format!("oidc/{discovery}"))?)].into(),
            calls: calls.lines().map(serde_json::from_str).collect::<Result<_, _>>()?,
            manifest: read("input.yaml")?,
        };
        recording.stand_in_for_keys(stages_rotation)?;
        Ok(Some(recording))
    }

    fn replace(&mut self, from: &str, to: &str) {
        self.store.values_mut().for_each(|text| *text = text.replace(from, to));
    }

    /// A staged rotation adds a trusted key to each keyset, and leaves the old one primary.
    fn stand_in_for_keys(&mut self, stages_rotation: bool) -> Result<()> {
        let config = yaml::parse(&self.store[CONTROL_PLANE])?;
        for (name, id) in config["KeypairIDs"].as_object().context("no keysets")? {
            let times = ["2026-01-01T00:00:00Z", "2026-06-01T00:00:00Z"];
            let mut keys = Vec::new();
            for time in &times[..1 + usize::from(stages_rotation)] {
                keys.push(Keyset::generate(name, time.parse()?)?);
            }
            let mut document = yaml::parse(&keys[0].to_yaml())?;
            if let Some(staged) = keys.get(1) {
                let staged = yaml::parse(&staged.to_yaml())?["spec"]["keys"][0].take();
                document["spec"]["keys"] = json!([staged, document["spec"]["keys"][0]]);
            }
            let text = yaml::write(&document);

            let (recorded, bundle): (_, String) = if name == SERVICE_ACCOUNT {
                let published = Keyset::parse(name, &text)?.json_web_keys();
                self.discovery.insert("openid/v1/jwks", published.to_string());
                let recorded = &config["APIServerConfig"]["ServiceAccountPublicKeys"];
                (recorded, keys.iter().map(Keyset::public_keys).collect())
            } else {
                (&config["CAs"][name], keys.iter().map(Keyset::primary_certificate).collect())
            };
            let recorded = recorded.as_str().context("no public part")?;
            self.replace(&indented(recorded), &indented(&bundle));
            self.replace(id.as_str().context("no id")?, keys[0].primary_id());
            self.store.insert(format!("pki/private/{name}/keyset.yaml"), text);
        }
        Ok(())
    }

    /// As kOps does by default: each image that it chose itself gets the digest of its tag.
    fn add_image_digests(&mut self) {
        let pinned = |line: &str| {
            let (key, value) = line.split_once(": ").unwrap_or_default();
            let key = key.to_lowercase();
            let is_image = key.ends_with("image") || key.ends_with("reference");
            match is_image && value.contains(':') && !value.contains('@') {
                true => format!("{line}@sha256:{}\n", hex::encode(sha256(value.as_bytes()))),
                false => format!("{line}\n"),
            }
        };
        for (key, text) in self.store.clone() {
            if key != INDEX && (key.ends_with(".yaml") || key.ends_with(".spec")) {
                let with_digests: String = text.lines().map(pinned).collect();
                self.replace(&manifest_hash(&text), &manifest_hash(&with_digests));
                self.store.insert(key, with_digests);
            }
        }
    }

    /// What `kops get -o yaml` prints.
    fn stored_manifest(&self) -> String {
        let groups = self.store.iter().filter(|(key, _)| key.starts_with("instancegroup/"));
        let groups = groups.map(|(_, text)| text.as_str());
        Vec::from_iter([self.store["config"].as_str()].into_iter().chain(groups)).join("\n---\n\n")
    }

    /// The account as kOps left it, and a configuration that imports the cluster.
    fn build(self) -> Result<(Sandbox, Workspace)> {
        let sandbox = Sandbox::start()?;
        let (mut calls, image) = (self.calls.clone(), recorded_image(&sandbox)?);
        for call in calls.iter_mut().filter(|call| call["action"] == "CreateLaunchTemplate") {
            let params = &mut call["params"];
            params["LaunchTemplateData.ImageId"] = image.clone();
            let template = params["LaunchTemplateName"].as_str().unwrap_or_default();
            if let Some(script) = self.user_data(template.split('.').next().unwrap_or_default())? {
                params["LaunchTemplateData.UserData"] = BASE64_STANDARD.encode(script).into();
            }
        }
        sandbox.replay(&calls)?;

        for (key, text) in &self.store {
            sandbox.put_object("kops-state", &format!("{NAME}/{key}"), text)?;
        }
        for (key, text) in &self.discovery {
            let key = format!("{NAME}/{key}");
            let object =
                json!({ "Bucket": "kops-oidc", "Key": key, "Body": text, "ACL": "public-read" });
            sandbox.aws("s3:PutObject", object)?;
        }
        let workspace = Workspace::new(&sandbox)?;
        workspace.write_manifest(&self.manifest, WITHOUT_NODES)?;
        workspace.write("imports.tf", include_str!("imports.tf"))?;
        Ok((sandbox, workspace))
    }

    /// The lines of kOps's script that carry values. A bastion has no script.
    fn user_data(&self, group: &str) -> Result<Option<String>> {
        let config = |role| self.store.get(&format!("igconfig/{role}/{group}/nodeupconfig.yaml"));
        let Some(text) = config("node").or(config("control-plane")) else { return Ok(None) };
        let mut boot = json!({
            "CloudProvider": "aws",
            "ClusterName": NAME,
            "InstanceGroupName": group,
            "NodeupConfigHash": BASE64_STANDARD.encode(sha256(text.as_bytes())),
        });
        if config("node").is_some() {
            boot["InstanceGroupRole"] = "Node".into();
            boot["ConfigServer"] = json!({
                "CACertificates": yaml::parse(&self.store[CONTROL_PLANE])?["CAs"][CLUSTER_CA],
                "servers": [format!("https://kops-controller.internal.{NAME}:3988/")],
            });
        } else {
            boot["InstanceGroupRole"] = "ControlPlane".into();
            boot["ConfigBase"] = format!("s3://kops-state/{NAME}").into();
        }
        let script = include_str!("recorded_user_data.txt")
            .replace("<version>", self.store["kops-version.txt"].trim())
            .replace("<boot>", &yaml::write(&boot));
        Ok(Some(script))
    }
}

fn recorded_store(folder: &Path) -> Result<BTreeMap<String, String>> {
    let listing = fs::read_to_string(folder.join("store-keys.tsv"))?;
    let prefix = format!("kops-state\t{NAME}/");
    let keys = listing.lines().filter_map(|line| line.strip_prefix(&prefix)?.split('\t').next());
    let content = |key: &str| match key.starts_with("secrets/") {
        true => json!({ "Data": BASE64_STANDARD.encode(key) }).to_string(),
        false => fs::read_to_string(folder.join("store").join(key)).unwrap_or_default(),
    };
    Ok(keys.map(|key| (key.to_owned(), content(key))).collect())
}

fn recorded_image(sandbox: &Sandbox) -> Result<Value> {
    let filters = json!({ "Filters": [{ "Name": "name", "Values": [RECORDED_IMAGE] }] });
    Ok(sandbox.aws("ec2:DescribeImages", filters)?["Images"][0]["ImageId"].take())
}

fn indented(block: &str) -> String {
    block.lines().map(|line| format!("    {line}\n")).collect()
}

fn manifest_hash(text: &str) -> String {
    hex::encode(sha256(text.trim().as_bytes()))
}

/// Applies, and gives each write that is not to this provider's own folder.
fn writes_of_apply(sandbox: &Sandbox, workspace: &Workspace) -> Result<Vec<String>> {
    sandbox.take_calls()?;
    workspace.apply()?;
    let writes = sandbox.take_calls()?.into_iter().filter(|call| call.write);
    let described = writes.map(|call| match call.params["Key"].as_str() {
        Some(key) => key.trim_start_matches(NAME).trim_start_matches('/').to_owned(),
        None => format!("{call} {}", call.params),
    });
    Ok(described.filter(|write| !write.starts_with(OUR_FOLDER)).collect())
}

#[test]
fn adoption_writes_nothing_and_a_later_change_still_goes_through() -> Result<()> {
    let Some(recording) = Recording::open(false)? else { return Ok(()) };
    let (sandbox, workspace) = recording.build()?;
    assert_eq!(writes_of_apply(&sandbox, &workspace)?, [""; 0]);
    assert_eq!(sandbox.downloads()?, [""; 0]);
    workspace.expect_empty_plan()?;

    workspace.edit("cluster.yaml", "    cilium:\n", "    cilium:\n      debug: true\n")?;
    let mut writes = writes_of_apply(&sandbox, &workspace)?;
    writes.sort();
    assert_eq!(writes, [INDEX, CILIUM, "cluster-completed.spec", "config"]);
    let store = sandbox.store(NAME)?;
    assert!(store[INDEX].contains(&manifest_hash(&store[CILIUM])));
    Ok(())
}

#[test]
fn nor_with_image_digests_a_staged_rotation_and_a_newer_machine_image() -> Result<()> {
    let Some(mut recording) = Recording::open(true)? else { return Ok(()) };
    recording.add_image_digests();
    assert!(recording.store[CONTROL_PLANE].contains("@sha256:"));
    recording.replace(&format!("099720109477/{RECORDED_IMAGE}"), "ssm:/images/ubuntu");
    recording.manifest = recording.stored_manifest();
    let (sandbox, workspace) = recording.build()?;

    let name = RECORDED_IMAGE.replace("20260218", "20260901");
    let source = recorded_image(&sandbox)?;
    let copy = json!({ "Name": name, "SourceImageId": source, "SourceRegion": "us-east-1" });
    let newer = sandbox.aws("ec2:CopyImage", copy)?["ImageId"].take();
    sandbox.aws("ssm:PutParameter", json!({ "Name": "/images/ubuntu", "Value": newer }))?;
    assert_eq!(writes_of_apply(&sandbox, &workspace)?, [""; 0]);
    workspace.expect_empty_plan().map(drop)
}

#[test]
fn the_plan_lists_the_upgrade_from_an_older_kops() -> Result<()> {
    let Some(mut recording) = Recording::open(false)? else { return Ok(()) };
    recording.replace("1.36.2", "1.35.1");
    recording.replace("\n  kubeAPIServer:\n", "\n  kubeAPIServer:\n    targetRamMb: 512\n");
    recording.replace("\n  topology:\n", "\n  topology:\n    masters: private\n");
    let (_sandbox, workspace) = recording.build()?;
    let plan = workspace.plan()?.outcome;
    let (_, preview) = plan.stdout.split_once("What apply will do").context("no preview")?;
    assert!(preview.contains("nodes-us-east-1a"), "{preview}");
    Ok(())
}

#[test]
fn a_newer_kops_is_refused_unless_a_downgrade_is_allowed() -> Result<()> {
    let Some(mut recording) = Recording::open(false)? else { return Ok(()) };
    recording.replace("1.36.2", "1.37.0");
    recording.replace("\n  kubeAPIServer:\n", "\n  kubeAPIServer:\n    newSetting: true\n");
    let (sandbox, workspace) = recording.build()?;
    workspace.apply_fails(&["kOps 1.37.0", "kOps 1.36.2", "allow_kops_downgrade"])?;
    assert!(!sandbox.take_calls()?.iter().any(|call| call.writes_outside_store()));

    workspace.edit(
        "main.tf",
        "validate {",
        "apply {\nallow_kops_downgrade = true\n}\nvalidate {",
    )?;
    workspace.apply()?;
    assert_eq!(sandbox.store(NAME)?["kops-version.txt"], "1.36.2");
    Ok(())
}
