//! The files that nodes download, each with its digest and the places that serve it.

use std::collections::BTreeSet;

use url::Url;

use super::join;
use super::nodeup::ImageArchive;
use crate::facts::Architecture;
use crate::model::Model;
use crate::problem::{Path, Problem};
use crate::release::programs::{Program, known_digest};
use crate::spec::queries::loose_version;
use crate::spec::{InstanceGroup, PackagesConfig, Role};

/// A file whose digest must be looked up, and entered in the facts under `url`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Download {
    pub url: String,
    /// Every place that serves it, `url` first.
    pub mirrors: Vec<String>,
}

pub(super) struct Asset {
    download: Download,
    /// From the spec or the release.
    digest: Option<String>,
}

pub fn files_needing_digests(model: &Model) -> Result<Vec<Download>, Problem> {
    let mut assets = Vec::new();
    for architecture in Architecture::ALL {
        assets.push(nodeup(model, architecture)?);
        assets.extend(protokube(model, architecture)?);
        assets.extend(programs(model, architecture)?);
        for group in &model.groups {
            assets.extend(image_archives(model, group, architecture)?);
        }
    }
    let unknown = assets.into_iter().filter(|asset| asset.digest.is_none());
    Ok(Vec::from_iter(BTreeSet::from_iter(unknown.map(|asset| asset.download))))
}

pub(super) fn nodeup(model: &Model, architecture: Architecture) -> Result<Asset, Problem> {
    kops_program(model, "nodeup", architecture)
}

/// protokube, and the program that it applies add-ons with if no pod does.
pub(super) fn protokube(model: &Model, architecture: Architecture) -> Result<Vec<Asset>, Problem> {
    let channels = (!model.release.capabilities.channels_pod).then_some("channels");
    ["protokube"]
        .into_iter()
        .chain(channels)
        .map(|it| kops_program(model, it, architecture))
        .collect()
}

/// What nodeup installs on every machine.
pub(super) fn programs(model: &Model, architecture: Architecture) -> Result<Vec<Asset>, Problem> {
    let (cluster, release) = (&model.cluster, &model.release.node);
    let published = |program: Program, folder, version: &str| {
        Asset::new(model, &program.url(folder, version, architecture), None)
    };
    let kubernetes = model.kubernetes.to_string();
    let provider_folder = cluster.aws().and_then(|aws| aws.binaries_location.as_deref());
    let mut assets = vec![
        published(Program::KUBELET, kubernetes_build(model), &kubernetes)?,
        published(Program::KUBECTL, kubernetes_build(model), &kubernetes)?,
    ];
    if let Some(version) = release.credential_provider.get(model.kubernetes.minor()) {
        assets.push(published(Program::CREDENTIAL_PROVIDER, provider_folder, version)?);
    }
    let all_tools = !model.release.capabilities.optional_tools;
    if all_tools || cluster.installs_cni_plugins() {
        assets.push(cni_plugins(model, architecture)?);
    }

    // A group's own containerd block changes its configuration, never what is installed.
    let containerd = cluster.spec.containerd.as_ref().filter(|config| !config.skip_install);
    if let Some(containerd) = containerd {
        let runc = containerd.runc.clone().unwrap_or_default();
        assets.push(CONTAINERD.asset(
            model,
            &containerd.version,
            &containerd.packages,
            architecture,
        )?);
        assets.push(RUNC.asset(model, &runc.version, &runc.packages, architecture)?);
        if all_tools || containerd.install_nerd_ctl {
            assets.push(published(Program::NERDCTL, None, release.nerdctl)?);
        }
    }
    if all_tools || containerd.is_some_and(|config| config.install_cri_ctl) {
        assets.push(published(Program::CRICTL, None, release.crictl)?);
    }
    Ok(assets)
}

fn cni_plugins(model: &Model, architecture: Architecture) -> Result<Asset, Problem> {
    let release = &model.release.node;
    let version = release.cni_plugins.get(model.kubernetes.minor());
    let url = |folder| Program::CNI_PLUGINS.url(folder, version, architecture);
    let folder = release.former_cni_folder.filter(|_| file_repository(model).is_some());
    Asset::new(model, &url(folder), known_digest(&url(None)).map(String::from))
}

fn file_repository(model: &Model) -> Option<&str> {
    model.cluster.spec.assets.as_ref()?.file_repository.as_deref()
}

/// The images of builds that no registry has: of Kubernetes given by URL, or of a relocated kOps.
pub(super) fn image_archives(
    model: &Model,
    group: &InstanceGroup,
    architecture: Architecture,
) -> Result<Vec<Asset>, Problem> {
    let (of_kubernetes, of_kops): (&[&str], &[&str]) = match group.spec.role {
        Role::ControlPlane => (
            &["kube-proxy", "kube-apiserver", "kube-controller-manager", "kube-scheduler"],
            model.release.node.control_plane_archives,
        ),
        Role::ApiServer => (&["kube-proxy", "kube-apiserver"], &["kube-apiserver-healthcheck"]),
        Role::Node | Role::Bastion => (&["kube-proxy"], &[]),
    };
    let (arch, mut urls) = (architecture.as_str(), Vec::new());
    if let Some(build) = kubernetes_build(model) {
        urls.extend(
            of_kubernetes.iter().map(|name| join(build, &format!("bin/linux/{arch}/{name}.tar"))),
        );
    }
    if let Some(base) = &model.facts.kops_base_url {
        urls.extend(of_kops.iter().map(|name| join(base, &format!("images/{name}-{arch}.tar.gz"))));
    }
    urls.iter().map(|url| Asset::new(model, url, None)).collect()
}

fn kubernetes_build(model: &Model) -> Option<&str> {
    Some(model.cluster.spec.kubernetes_version.trim()).filter(|version| version.contains("://"))
}

fn kops_program(model: &Model, name: &str, architecture: Architecture) -> Result<Asset, Problem> {
    let (version, arch) = (&model.facts.kops_version, architecture.as_str());
    let path = format!("linux/{arch}/{name}");
    let published = format!("https://artifacts.k8s.io/binaries/kops/{version}/{path}");
    let relocated = model.facts.kops_base_url.as_ref().map(|base| join(base, &path));
    let mut asset = Asset::new(model, relocated.as_ref().unwrap_or(&published), None)?;
    if asset.download.url == published {
        let releases = "https://github.com/kubernetes/kops/releases/download";
        asset.download.mirrors.push(format!("{releases}/v{version}/{name}-linux-{arch}"));
    }
    Ok(asset)
}

/// A program of which the spec picks the version, or gives a package of its own.
struct Runtime {
    program: Program,
    block: &'static str,
    /// The first release that was published for both architectures.
    oldest: (u64, u64),
}

const CONTAINERD: Runtime =
    Runtime { program: Program::CONTAINERD, block: "containerd", oldest: (1, 6) };
const RUNC: Runtime = Runtime { program: Program::RUNC, block: "containerd.runc", oldest: (1, 1) };

impl Runtime {
    fn asset(
        &self,
        model: &Model,
        version: &Option<String>,
        packages: &Option<PackagesConfig>,
        architecture: Architecture,
    ) -> Result<Asset, Problem> {
        let block = Path::of(self.block);
        let package = packages.as_ref().map(|packages| match architecture {
            Architecture::Amd64 => (&packages.url_amd64, &packages.hash_amd64),
            Architecture::Arm64 => (&packages.url_arm64, &packages.hash_arm64),
        });
        if let Some((Some(url), Some(hash))) = package {
            let field = block.field(&format!("packages.hash_{}", architecture.as_str()));
            let digest =
                plain_digest(hash).ok_or_else(|| field.problem("must be a SHA-256 in hex."))?;
            return Asset::new(model, url, Some(digest));
        }

        let version = version.as_deref().unwrap_or_default().trim_start_matches('v');
        if loose_version(version).is_none_or(|version| (version.major, version.minor) < self.oldest)
        {
            let (major, minor) = self.oldest;
            let remedy =
                format!("must be {major}.{minor}.0 or later. Leave it out for the default.");
            return Err(block.field("version").problem(remedy));
        }
        Asset::new(model, &self.program.url(None, version, architecture), None)
    }
}

/// nodeup tells MD5, SHA-1 and SHA-256 by their length.
fn plain_digest(text: &str) -> Option<String> {
    let bytes = hex::decode(text.rsplit(':').next()?).ok()?;
    [16, 20, 32].contains(&bytes.len()).then(|| hex::encode(bytes))
}

impl Asset {
    fn new(model: &Model, original: &str, digest: Option<String>) -> Result<Self, Problem> {
        let url = match file_repository(model) {
            Some(repository) => in_repository(original, repository)?,
            None => original.to_owned(),
        };
        Ok(Self {
            download: Download { mirrors: vec![url.clone()], url },
            digest: digest.or_else(|| known_digest(original).map(String::from)),
        })
    }

    pub fn digest(&self, model: &Model) -> Result<String, Problem> {
        let url = &self.download.url;
        let digest = self.digest.as_ref().or_else(|| model.facts.digests.get(url));
        digest.cloned().ok_or_else(|| {
            Problem::new(format!(
                "The digest of {url} is not known. Check the version that it names, or publish \
                 the digest beside the file as {url}.sha256."
            ))
        })
    }

    pub fn locations(&self) -> String {
        self.download.mirrors.join(",")
    }

    /// As nodeup's configuration lists a program.
    pub fn entry(&self, model: &Model) -> Result<String, Problem> {
        Ok(format!("{}@{}", self.digest(model)?, self.locations()))
    }

    pub fn archive(&self, model: &Model) -> Result<ImageArchive, Problem> {
        Ok(ImageArchive { hash: self.digest(model)?, sources: vec![self.download.url.clone()] })
    }
}

/// A repository holds each file under its original path. One that is already there stays put.
fn in_repository(original: &str, repository: &str) -> Result<String, Problem> {
    let field = Path::of("assets.file_repository");
    let mut target = Url::parse(repository)
        .map_err(|_| field.problem("must be a URL, such as https://files.example.com/kops."))?;
    let source = Url::parse(original)
        .map_err(|_| field.problem(format!("cannot mirror {original:?}, which is not a URL.")))?;
    if (source.host(), source.port()) == (target.host(), target.port()) {
        return Ok(original.to_owned());
    }
    target.set_path(&join(target.path(), source.path()));
    Ok(target.into())
}
