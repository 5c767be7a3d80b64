//! What a machine is launched with: the boot script, and the user's own parts.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::environment::environment;
use super::multipart::{self, Part};
use super::nodeup::{BootConfig, ConfigServer};
use super::{Boot, Script, assets, group_file, keys};
use crate::facts::Architecture;
use crate::model::KOPS_CONTROLLER_PORT;
use crate::model::{File, Model};
use crate::pki::{CLUSTER_CA, sha256, to_pem};
use crate::problem::{Path, Problem};
use crate::spec::{InstanceGroup, Map, SpecValue};

/// EC2's limit, which counts the bytes before base64.
const SIZE_LIMIT: usize = 16 * 1024;
/// Of a generated authority's certificate, in DER.
const CERTIFICATE_SIZE: usize = 764;
const SCRIPT_PART: &str = "nodeup.sh";

/// The default socket buffers of some images make the download of nodeup crawl.
const SYSCTLS: [(&str, &str); 4] = [
    ("net.core.rmem_max", "16777216"),
    ("net.core.wmem_max", "16777216"),
    ("net.ipv4.tcp_rmem", "4096 87380 16777216"),
    ("net.ipv4.tcp_wmem", "4096 87380 16777216"),
];

/// User data by its meaning, whoever wrote the script.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct UserData {
    pub script: Option<Script>,
    pub parts: Vec<Part>,
}

/// `config_text` is the group's configuration exactly as stored, since nodeup checks its hash.
/// The result is empty for a bastion that has no parts of its own.
pub fn user_data(
    model: &Model,
    group: &InstanceGroup,
    boot: &Boot,
    config_text: &str,
) -> Result<Vec<u8>, Problem> {
    assemble(group, || booting_script(model, group, boot, config_text)).map(String::into_bytes)
}

/// The script of a group whose machines Karpenter launches.
pub fn karpenter_script(
    model: &Model,
    group: &InstanceGroup,
    boot: &Boot,
    config_text: &str,
) -> Result<Option<File>, Problem> {
    if !group.is_karpenter_managed() {
        return Ok(None);
    }
    let script = booting_script(model, group, boot, config_text)?;
    Ok(Some(group_file(model, group, "nodeupscript.sh", script.write())))
}

/// Finds at plan what [`user_data`] would refuse, with stand-ins of the usual size for the keys,
/// digests and addresses that are not known yet.
pub fn check_user_data(model: &Model, group: &InstanceGroup) -> Result<(), Problem> {
    // Noise, which compresses no better than a key.
    let noise = (0..CERTIFICATE_SIZE).map(|index| sha256(&index.to_be_bytes())[0]);
    let certificate = to_pem("CERTIFICATE", &Vec::from_iter(noise));
    let addresses = match model.cluster.uses_load_balancer_for_kops_controller() {
        true => vec![Ipv4Addr::new(172, 20, 10, 10).into(); model.cluster.zones().len()],
        false => vec![],
    };
    let config = boot_config(model, group, certificate, &addresses, "");
    assemble(group, || script(model, group, &config, |_| Ok(hex::encode(sha256(b""))))).map(drop)
}

/// Whether a machine would do the same with either. A launch template that kOps wrote then stays.
pub fn user_data_means_the_same(a: &[u8], b: &[u8]) -> bool {
    a == b || UserData::read(a).is_some_and(|meaning| Some(meaning) == UserData::read(b))
}

impl UserData {
    /// Reads ours or kOps's. Anything else gives `None`.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let text = str::from_utf8(bytes).ok()?;
        let Some(mut parts) = multipart::read(text) else {
            return Some(Self { script: Some(Script::read(text)?), parts: vec![] });
        };
        let first = parts.first().filter(|part| part.name == SCRIPT_PART);
        let script = first.and_then(|part| Script::read(&part.content));
        if script.is_some() {
            parts.remove(0);
        }
        Some(Self { script, parts })
    }

    pub(super) fn write(&self) -> String {
        let script = self.script.as_ref().map(Script::write);
        if self.parts.is_empty() {
            return script.unwrap_or_default();
        }
        let script = script.map(|content| Part {
            name: SCRIPT_PART.into(),
            content_type: "text/x-shellscript".into(),
            content,
        });
        multipart::write(&Vec::from_iter(script.into_iter().chain(self.parts.clone())))
    }
}

fn assemble(
    group: &InstanceGroup,
    script: impl FnOnce() -> Result<Script, Problem>,
) -> Result<String, Problem> {
    let script = (!group.is_bastion()).then(script).transpose()?;
    let text = UserData { script, parts: own_parts(group)? }.write();
    if text.len() > SIZE_LIMIT {
        return Err(Problem::at(
            "additional_user_data",
            format!(
                "brings the user data of {} to {} bytes, and EC2 allows {SIZE_LIMIT}. Shorten it, \
                 move large scripts to file_assets or hooks, or set compress_user_data.",
                group.name(),
                text.len()
            ),
        ));
    }
    Ok(text)
}

fn own_parts(group: &InstanceGroup) -> Result<Vec<Part>, Problem> {
    let mut parts = Vec::new();
    for (index, part) in group.spec.additional_user_data.iter().enumerate() {
        for (field, header) in [("name", &part.name), ("type", &part.r#type)] {
            if header.contains(char::is_control) {
                let path = Path::of("additional_user_data").index(index).field(field);
                return Err(path.problem("must be one line, without control characters."));
            }
        }
        parts.push(Part {
            name: part.name.clone(),
            content_type: part.r#type.clone(),
            content: part.content.clone(),
        });
    }
    Ok(parts)
}

fn booting_script(
    model: &Model,
    group: &InstanceGroup,
    boot: &Boot,
    config_text: &str,
) -> Result<Script, Problem> {
    let certificates = boot.keyset(CLUSTER_CA)?.certificates();
    let addresses = boot.controller_addresses(model, group);
    let config = boot_config(model, group, certificates, &addresses, config_text);
    script(model, group, &config, |nodeup| nodeup.digest(model))
}

fn script(
    model: &Model,
    group: &InstanceGroup,
    config: &BootConfig,
    digest: impl Fn(&assets::Asset) -> Result<String, Problem>,
) -> Result<Script, Problem> {
    let mut nodeup = Map::new();
    for architecture in Architecture::ALL {
        let (asset, suffix) =
            (assets::nodeup(model, architecture)?, architecture.as_str().to_uppercase());
        nodeup.insert(format!("NODEUP_URL_{suffix}"), asset.locations());
        nodeup.insert(format!("NODEUP_HASH_{suffix}"), digest(&asset)?);
    }
    Ok(Script {
        nodeup,
        environment: environment(model)?,
        sysctls: SYSCTLS.map(|(name, value)| (name.into(), value.into())).into(),
        boot_config: config.to_json(),
        compressed: group.spec.compress_user_data == Some(true),
    })
}

fn boot_config(
    model: &Model,
    group: &InstanceGroup,
    certificates: String,
    api_addresses: &[IpAddr],
    config_text: &str,
) -> BootConfig {
    let cluster = &model.cluster;
    let mut config = BootConfig {
        api_server_ips: api_addresses.iter().map(IpAddr::to_string).collect(),
        cloud_provider: "aws".into(),
        cluster_name: cluster.name().into(),
        group_name: group.name().into(),
        role: group.spec.role,
        config_hash: BASE64_STANDARD.encode(sha256(config_text.as_bytes())),
        ..Default::default()
    };
    if keys::reads_state_store(cluster, group) {
        config.config_base = cluster.spec.config_store.base.trim_end_matches('/').into();
        return config;
    }

    let controller = format!("kops-controller.internal.{}", cluster.name());
    let mut server = ConfigServer { certificates, ..Default::default() };
    if !api_addresses.is_empty() {
        let url = |address: &IpAddr| {
            format!("https://{}/", SocketAddr::new(*address, KOPS_CONTROLLER_PORT))
        };
        server.servers = api_addresses.iter().map(url).collect();
        if model.release.capabilities.controller_server_name {
            server.tls_server_name = controller;
        }
    } else {
        server.servers = vec![format!("https://{controller}:{KOPS_CONTROLLER_PORT}/")];
    }
    BootConfig { config_server: Some(server), ..config }
}
