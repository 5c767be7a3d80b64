//! etcd-manager's pods, and the size and version that it is to bring each etcd cluster to.

use k8s_openapi::api::core::v1::{ImageVolumeSource, Volume};
use semver::Version;

use super::environment::{REGION_VARIABLE, environment};
use super::file_under;
use super::script::quoted;
use super::static_pods::StaticPod;
use crate::addons::kit::*;
use crate::model::etcd_ports::EtcdPorts;
use crate::model::{File, tags};
use crate::problem::Path;
use crate::release::node::Etcd;
use crate::spec::EtcdClusterSpec;

const LOG_FILE: &str = "/var/log/etcd.log";
const COPIER: &str = "kops-utils-cp";

pub(super) fn files(model: &Model) -> Result<Vec<File>, Problem> {
    let mut files = Vec::new();
    for (index, etcd) in model.cluster.spec.etcd_cluster.iter().enumerate() {
        let manifest = pod(model, etcd, &Path::of("etcd_cluster").index(index))?.manifest();
        let for_member = |group| model.file(&manifest_path(etcd, group), manifest.clone());
        files.extend(member_groups(etcd).map(for_member));

        // In kOps's order, since its CLI compares bytes.
        let (count, version) = (etcd.member.len(), json!(etcd.version));
        files.push(file_under(
            backup_store(etcd),
            "control/etcd-cluster-spec",
            format!("{{\n  \"memberCount\": {count},\n  \"etcdVersion\": {version}\n}}"),
        ));
    }
    Ok(files)
}

pub(super) fn member_groups(etcd: &EtcdClusterSpec) -> impl Iterator<Item = &str> {
    etcd.member.iter().filter_map(|member| member.instance_group.as_deref())
}

pub(super) fn manifest_path(etcd: &EtcdClusterSpec, group: &str) -> String {
    format!("manifests/etcd/{}-{group}.yaml", etcd.name)
}

fn backup_store(etcd: &EtcdClusterSpec) -> &str {
    etcd.backups.as_ref().map_or("", |backups| &backups.backup_store)
}

fn pod(model: &Model, etcd: &EtcdClusterSpec, path: &Path) -> Result<StaticPod, Problem> {
    let name = format!("etcd-manager-{}", etcd.name);
    let manager = manager(model, etcd, path)?
        .mount("rootfs", "/rootfs")
        .mount("run", "/run")
        .mount("pki", "/etc/kubernetes/pki/etcd-manager")
        .mount("opt", "/opt");
    let pod = StaticPod::named(&name)
        .cluster_critical()
        .pod(|pod| pod.host_pid = Some(true))
        .pod_annotations(
            published_name(model, etcd).map(|host| ("dns.alpha.kubernetes.io/internal", host)),
        )
        .volumes([
            host_path("rootfs", "/", "Directory"),
            host_path("run", "/run", "DirectoryOrCreate"),
            host_path("pki", &format!("/etc/kubernetes/pki/{name}"), "DirectoryOrCreate"),
            empty_dir("opt"),
        ]);

    let (mut pod, mut manager) = match model.cluster.supports_image_volumes() {
        true => mount_etcd(model, pod, manager),
        false => (copy_etcd(model, pod), manager),
    };
    manager = manager.mount("varlogetcd", LOG_FILE);
    pod = pod.volumes([host_path(
        "varlogetcd",
        &format!("/var/log/{}.log", cluster_name(etcd)),
        "FileOrCreate",
    )]);
    if model.cluster.spec.use_host_certificates == Some(true) {
        manager = manager.mount_read_only("etc-ssl-certs", "/etc/ssl/certs");
        pod = pod.volumes([host_path("etc-ssl-certs", "/etc/ssl/certs", "DirectoryOrCreate")]);
    }
    Ok(pod.container(manager))
}

fn manager(model: &Model, etcd: &EtcdClusterSpec, path: &Path) -> Result<Container, Problem> {
    let settings = etcd.manager.clone().unwrap_or_default();
    let image = settings.image.text_or(model.release.node.etcd_manager_image);
    let retention = settings.backup_retention_days.map(|days| format!("{days}d"));
    let (manager, flags) =
        (container("etcd-manager", model.image(&image)), flags(model, etcd, path)?);
    let mut variables = environment(model)?;
    let manager = if model.release.capabilities.distroless_etcd_manager {
        manager
            .command(["/go-runner"])
            .flag("log-file", LOG_FILE)
            .args(["--also-stdout", "/ko-app/etcd-manager"])
            .args(flags)
    } else {
        variables.remove(REGION_VARIABLE);
        manager.command(["/bin/sh", "-c", &logging_script(&flags)])
    };
    Ok(manager
        .envs(variables)
        .env_if_set("ETCD_MANAGER_DAILY_BACKUPS_RETENTION", retention)
        .env_if_set("ETCD_LISTEN_METRICS_URLS", &settings.listen_metrics_ur_ls)
        .env_if_set("ETCD_LISTEN_CLIENT_HTTP_URLS", &settings.listen_client_httpur_ls)
        .each(&settings.env, |manager, variable| manager.env(&variable.name, &variable.value))
        .requests(etcd.cpu_request.text_or("200m"), etcd.memory_request.text_or("100Mi"))
        .security(privileged()))
}

/// The manager takes the shell's place, so that signals reach it. A named pipe copies its log.
fn logging_script(flags: &[String]) -> String {
    let (pipe, flags) =
        ("/tmp/pipe", Vec::from_iter(flags.iter().map(|flag| quoted(flag))).join(" "));
    let copy_log = format!("mkfifo {pipe}; (tee -a {LOG_FILE} < {pipe} & )");
    format!("{copy_log} ; exec /etcd-manager {flags} > {pipe} 2>&1")
}

fn flags(model: &Model, etcd: &EtcdClusterSpec, path: &Path) -> Result<Vec<String>, Problem> {
    let unknown = || path.field("name").problem("must be main, events, leases or cilium.");
    let ports = EtcdPorts::of(&etcd.name).ok_or_else(unknown)?;

    // The manager puts each member's own host name in place of `__name__`.
    let member = "__name__";
    let client_host = published_name(model, etcd).unwrap_or_else(|| match etcd.name.as_str() {
        "cilium" => model.cluster.api_internal_name(),
        _ => member.into(),
    });
    let settings = etcd.manager.clone().unwrap_or_default();
    let volume_tag = format!("k8s.io/etcd/{}", etcd.name);
    let flags = [
        flag("backup-interval", settings.backup_interval),
        flag("backup-store", backup_store(etcd)),
        flag("client-urls", format!("https://{client_host}:{}", ports.client)),
        flag("cluster-name", cluster_name(etcd)),
        flag("containerized", true),
        flag("discovery-poll-interval", settings.discovery_poll_interval),
        flag("dns-suffix", format!(".internal.{}", model.cluster.name())),
        flag("grpc-port", ports.manager),
        flag("peer-urls", format!("https://{member}:{}", ports.peer)),
        flag("quarantine-client-urls", format!("https://{member}:{}", ports.quarantine)),
        flag("v", settings.log_level.unwrap_or(6)),
        flag("volume-name-tag", &volume_tag),
        flag("volume-provider", "aws"),
        flag("volume-tag", &volume_tag),
        flag("volume-tag", "k8s.io/role/control-plane=1"),
        flag("volume-tag", format!("{}=owned", tags::ownership_key(model.cluster.name()))),
    ];
    Ok(flags.into_iter().flatten().collect())
}

fn cluster_name(etcd: &EtcdClusterSpec) -> String {
    match etcd.name.as_str() {
        "main" => "etcd".into(),
        name => format!("etcd-{name}"),
    }
}

/// API servers on machines of their own find etcd by this name.
fn published_name(model: &Model, etcd: &EtcdClusterSpec) -> Option<String> {
    model
        .has_api_server_groups()
        .then(|| format!("{}.etcd.internal.{}", etcd.name, model.cluster.name()))
}

/// The manager looks for each version of etcd in a folder of its own. The newest patch of a minor
/// is mounted at all of that minor's folders.
fn mount_etcd(model: &Model, mut pod: StaticPod, mut manager: Container) -> (StaticPod, Container) {
    for etcd in model.release.node.etcd_versions {
        let name = format!("etcd-v{}", dashed(&etcd.newest));
        let source = ImageVolumeSource {
            reference: Some(model.image(etcd.image)),
            pull_policy: "IfNotPresent".text(),
        };
        pod = pod.volumes([Volume { image: Some(source), ..volume(&name) }]);
        manager = manager.mounts(etcd.all().map(|version| mount(&name, &folder(&version))));
    }
    (pod, manager)
}

/// Without image volumes, init containers copy each newest patch and link the earlier ones to it.
fn copy_etcd(model: &Model, pod: StaticPod) -> StaticPod {
    let copier_image = model.image(&model.kops_image(COPIER));
    let step = |name: &str, image: &str, folder: &str| {
        container(name, image).command([format!("{folder}/{COPIER}")]).mount("opt", "/opt")
    };
    let sources =
        |folder: &str| ["etcd", "etcdctl"].map(|program| format!("--src={folder}/{program}"));
    let copy = |Etcd { newest, image, .. }: &Etcd| {
        step(&format!("init-etcd-{}", dashed(newest)), &model.image(image), "/opt/kops-utils")
            .flag("target-dir", folder(newest))
            .args(sources("/usr/local/bin"))
    };
    let link = |etcd @ Etcd { newest, .. }: &Etcd| {
        let mut earlier = Vec::from_iter(etcd.earlier().map(|version| folder(&version)));
        earlier.sort();
        step(&format!("init-etcd-symlinks-{}", dashed(newest)), &copier_image, "/opt/kops-utils")
            .args(["--symlink"])
            .each(earlier, |step, folder| step.flag("target-dir", folder))
            .args(sources(&folder(newest)))
    };
    let install_copier = step(COPIER, &copier_image, "/ko-app")
        .flag("target-dir", "/opt/kops-utils/")
        .flag("src", format!("/ko-app/{COPIER}"));

    let versions = model.release.node.etcd_versions;
    pod.init_container(install_copier)
        .each(versions.iter().map(copy), StaticPod::init_container)
        .each(versions.iter().map(link), StaticPod::init_container)
}

fn folder(version: &Version) -> String {
    format!("/opt/etcd-v{version}")
}

fn dashed(version: &Version) -> String {
    version.to_string().replace('.', "-")
}
