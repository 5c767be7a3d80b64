//! What a real apply writes and kOps's own fixtures never show.

use std::sync::LazyLock;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::*;
use crate::facts::Facts;
use crate::pki::{CLUSTER_CA, Keyset, Secret};
use crate::release::{KOPS_1_36, KubernetesVersion};
use crate::spec::{Cluster, ClusterSpec, InstanceGroupSpec, Map, Metadata, SpecValue};

const DIGEST: &str = "1111111111111111111111111111111111111111111111111111111111111111";

/// A cluster with one group. Both are given in YAML, with the field names that nodeup reads.
fn cluster_of(name: &str, cluster: &str, group: &str) -> Model {
    let mut spec = ClusterSpec::from_json(&yaml::parse(cluster).unwrap()).unwrap();
    spec.config_store.base = "s3://state/c".into();
    if spec.kubernetes_version.is_empty() {
        spec.kubernetes_version = "1.34.8".into();
    }
    let named = |name: &str| Metadata { name: name.into(), ..Default::default() };
    let group = InstanceGroupSpec::from_json(&yaml::parse(group).unwrap()).unwrap();
    look_up_digests(Model {
        kubernetes: KubernetesVersion::parse(&spec.kubernetes_version).unwrap(),
        cluster: Cluster { metadata: named(name), spec },
        groups: vec![InstanceGroup { metadata: named("g"), spec: group }],
        extra_objects: vec![],
        ssh_public_key: None,
        release: &KOPS_1_36,
        facts: Facts {
            region: "eu-west-1".into(),
            kops_version: "1.36.2".into(),
            ..Default::default()
        },
    })
}

fn look_up_digests(mut model: Model) -> Model {
    let downloads = files_needing_digests(&model).unwrap_or_default();
    model.facts.digests =
        downloads.into_iter().map(|download| (download.url, DIGEST.into())).collect();
    model
}

fn boot(model: &Model, addresses: &[&str]) -> Boot {
    static KEYSET: LazyLock<Keyset> =
        LazyLock::new(|| Keyset::generate(CLUSTER_CA, Timestamp::now()).unwrap());
    let keysets = keyset_names(model).into_iter().map(|name| (name, KEYSET.clone())).collect();
    let secrets = Map::from([("encryptionconfig".into(), Secret::new("abc"))]);
    Boot::new(
        model,
        keysets,
        &secrets,
        addresses.iter().map(|address| address.to_string()).collect(),
    )
    .unwrap()
}

fn node_config(model: &Model, addresses: &[&str]) -> Value {
    let file = config(model, &model.groups[0], &boot(model, addresses)).unwrap().unwrap();
    yaml::parse(&file.content).unwrap()
}

fn launch_data(model: &Model, addresses: &[&str]) -> Vec<u8> {
    user_data(model, &model.groups[0], &boot(model, addresses), "config").unwrap()
}

fn boot_script(model: &Model, addresses: &[&str]) -> Script {
    UserData::read(&launch_data(model, addresses)).unwrap().script.unwrap()
}

#[test]
fn without_dns_workers_reach_the_controller_inside_the_vpc() {
    let cluster = "networking: {networkCIDR: 10.0.0.0/16, topology: {dns: None}}";
    let addresses = ["api.elb.example", "2001:db8::1", "10.0.1.5", "192.0.2.9"];

    let worker =
        boot_script(&cluster_of("c.example", cluster, "role: Node"), &addresses).boot_config;
    assert_eq!(worker["APIServerIPs"], json!(["10.0.1.5", "2001:db8::1"]));
    let server = &worker["ConfigServer"];
    assert_eq!(server["servers"], json!(["https://10.0.1.5:3988/", "https://[2001:db8::1]:3988/"]));
    assert_eq!(server["tlsServerName"], "kops-controller.internal.c.example");

    let control_plane = cluster_of("c.example", cluster, "role: ControlPlane");
    assert_eq!(boot_script(&control_plane, &addresses).boot_config["APIServerIPs"], Value::Null);
    assert_eq!(
        node_config(&control_plane, &addresses)["ApiserverAdditionalIPs"],
        json!(["10.0.1.5", "192.0.2.9", "2001:db8::1", "api.elb.example"])
    );
}

#[test]
fn gossip_workers_need_protokube_only_without_a_network_load_balancer() {
    for (class, wanted) in [("Classic", true), ("Network", false)] {
        let cluster = format!(
            "{{networking: {{networkCIDR: 10.0.0.0/16}}, api: {{loadBalancer: {{class: {class}}}}}}}"
        );
        let config = node_config(&cluster_of("c.k8s.local", &cluster, "role: Node"), &["10.0.1.5"]);
        assert_eq!(config["Assets"].to_string().contains("protokube"), wanted, "{class}");
        assert_eq!(config["configStore"].is_object(), wanted, "{class}");
    }
}

#[test]
fn only_unlisted_files_are_looked_up_and_in_the_repository() {
    let cluster =
        "{kubernetesVersion: 1.34.99, assets: {fileRepository: 'https://files.example/m/'}}";
    let model = cluster_of("c.example", cluster, "role: Node");
    let downloads = files_needing_digests(&model).unwrap();
    let for_arm = downloads.iter().filter(|download| download.url.contains("arm64"));
    assert_eq!(
        Vec::from_iter(for_arm.map(|download| download.mirrors.join(","))),
        [
            "https://files.example/m/binaries/kops/1.36.2/linux/arm64/nodeup",
            "https://files.example/m/binaries/kops/1.36.2/linux/arm64/protokube",
            "https://files.example/m/release/v1.34.99/bin/linux/arm64/kubectl",
            "https://files.example/m/release/v1.34.99/bin/linux/arm64/kubelet",
        ]
    );

    let mut unresolved = model.clone();
    unresolved.facts.digests.clear();
    let problem = config(&unresolved, &model.groups[0], &boot(&model, &[])).unwrap_err();
    assert!(problem.message.contains("v1.34.99/bin/linux/amd64/kubelet.sha256"), "{problem}");
}

#[test]
fn builds_outside_a_registry_are_loaded_from_archives() {
    let mut model = cluster_of(
        "c.example",
        "kubernetesVersion: https://ci.example/v1.34.1-rc.0/",
        "role: APIServer",
    );
    model.facts.kops_base_url = Some("https://ci.example/kops/".into());
    let model = look_up_digests(model);
    let config = node_config(&model, &[]);
    let archive =
        |path| json!({ "hash": DIGEST, "sources": [format!("https://ci.example/{path}")] });
    assert_eq!(
        config["images"]["arm64"],
        json!([
            archive("v1.34.1-rc.0/bin/linux/arm64/kube-proxy.tar"),
            archive("v1.34.1-rc.0/bin/linux/arm64/kube-apiserver.tar"),
            archive("kops/images/kube-apiserver-healthcheck-arm64.tar.gz"),
        ])
    );
    assert_eq!(
        config["Assets"]["amd64"][0],
        format!("{DIGEST}@https://ci.example/v1.34.1-rc.0/bin/linux/amd64/kubelet")
    );
    assert_eq!(
        boot_script(&model, &[]).nodeup["NODEUP_URL_AMD64"],
        "https://ci.example/kops/linux/amd64/nodeup"
    );
}

#[test]
fn a_runtime_comes_from_the_users_package_or_a_release_that_exists() {
    let with = |runc: &str| {
        cluster_of(
            "c.example",
            &format!("containerd: {{version: 2.2.4, runc: {runc}}}"),
            "role: Node",
        )
    };
    let package = |hash: &str| {
        format!(
            "{{version: 1.3.5, packages: {{urlArm64: 'https://x.example/runc', hashArm64: '{hash}'}}}}"
        )
    };
    let assets = &node_config(&with(&package(&format!("sha256:{DIGEST}"))), &[])["Assets"];
    assert_eq!(assets["arm64"][5], format!("{DIGEST}@https://x.example/runc"));
    assert!(assets["amd64"][5].as_str().unwrap().ends_with("/v1.3.5/runc.amd64"));

    for (runc, path) in [
        (package("abc").as_str(), "containerd.runc.packages.hash_arm64"),
        ("{version: 1.0.3}", "containerd.runc.version"),
    ] {
        assert_eq!(files_needing_digests(&with(runc)).unwrap_err().path.to_string(), path);
    }
}

#[test]
fn the_encryption_secret_is_required_and_rolls_api_servers() {
    let model = cluster_of("c.example", "encryptionConfig: true", "role: ControlPlane");
    let hash = &node_config(&model, &[])["APIServerConfig"]["EncryptionConfigSecretHash"];
    assert_eq!(hash, "ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0=");
    let problem = Boot::new(&model, Map::new(), &Map::new(), vec![]).unwrap_err();
    assert_eq!(problem.path.to_string(), "encryption_config");
}

#[test]
fn the_schedulers_rate_limit_moves_into_its_file() {
    let model = cluster_of(
        "c.example",
        "kubeScheduler: {qps: '1.5', burst: 7, logLevel: 2}",
        "role: ControlPlane",
    );
    let config = node_config(&model, &[]);
    assert_eq!(config["ControlPlaneConfig"]["KubeScheduler"], json!({ "logLevel": 2 }));
    let file = yaml::parse(config["FileAssets"][0]["content"].as_str().unwrap()).unwrap();
    assert_eq!(
        [&file["clientConnection"]["qps"], &file["clientConnection"]["burst"]],
        [&json!(1.5), &json!(7)]
    );
}

fn with_part(name: &str, content: &str) -> Model {
    let part = json!({ "name": name, "type": "text/x-shellscript", "content": content });
    cluster_of(
        "c.example",
        "{}",
        &json!({ "role": "Node", "additionalUserData": [part] }).to_string(),
    )
}

#[test]
fn a_users_part_arrives_whole() {
    for (name, content) in [
        (
            "a.sh",
            "one\r\n--MIMEBOUNDARY\r\nContent-Type: text/cloud-config\r\n\r\n--MIMEBOUNDARY--\r\n",
        ),
        ("\"quoted\\\".sh", &"echo 'Grüße ✓'\n".repeat(20)),
        ("nodeup.sh", ""),
    ] {
        let data = launch_data(&with_part(name, content), &[]);
        assert!(data.is_ascii());
        let parts = UserData::read(&data).unwrap().parts;
        assert_eq!(
            Vec::from_iter(parts.iter().map(|part| [&part.name, &part.content])),
            [[name, content]]
        );
    }
    let model = with_part("a\r\nContent-Type: text/cloud-config", "");
    let problem = check_user_data(&model, &model.groups[0]).unwrap_err();
    assert_eq!(problem.path.to_string(), "additional_user_data[0].name");
}

#[test]
fn user_data_past_the_limit_is_refused_at_plan() {
    let room = 16 * 1024 - launch_data(&with_part("a.sh", ""), &[]).len();
    let full = with_part("a.sh", &"#".repeat(room));
    assert_eq!(launch_data(&full, &[]).len(), 16 * 1024);
    check_user_data(&full, &full.groups[0]).unwrap();

    let over = with_part("a.sh", &"#".repeat(room + 1));
    assert!(user_data(&over, &over.groups[0], &boot(&over, &[]), "").is_err());
    let problem = check_user_data(&over, &over.groups[0]).unwrap_err();
    assert!(problem.to_string().starts_with("additional_user_data brings"), "{problem}");
}

#[test]
fn user_data_is_compared_by_the_values_that_it_carries() {
    let text =
        |group| String::from_utf8(launch_data(&cluster_of("c.example", "{}", group), &[])).unwrap();
    let (plain, compressed) = (text("role: Node"), text("{role: Node, compressUserData: true}"));
    let same = |a: &str, b: &str| user_data_means_the_same(a.as_bytes(), b.as_bytes());
    for script in [&plain, &compressed] {
        assert!(same(script, &script.replace("sleep 30", "sleep 31")));
        assert!(!same(script, &script.replace("eu-west-1", "eu-west-2")));
        assert!(!same(script, &script.replace(DIGEST, "22")));
        assert!(!same(script, &format!("{script}reboot\n")));
        assert!(!same(script, ""));
    }
    assert!(!same(&plain, &plain.replace("NodeupConfigHash: ", "NodeupConfigHash: a")));
    assert!(!same(&plain, &compressed));
    assert!(!same("#!/bin/sh\na", "#!/bin/sh\nb"));
}

#[test]
fn a_proxy_is_recognised_in_the_form_that_kops_writes() {
    let cluster = "networking: {egressProxy: {httpProxy: {host: 'http://p.example', port: 80}, excludes: 'a,b'}}";
    let ours = String::from_utf8(launch_data(&cluster_of("c.example", cluster, "role: Node"), &[]))
        .unwrap();
    let as_kops = |line: &str| match line.strip_prefix("export ") {
        Some(setting) if !setting.starts_with("AWS_") => format!("  echo \"{setting}\"\n"),
        _ => format!("{line}\n"),
    };
    let theirs = String::from_iter(ours.lines().map(as_kops));
    assert!(theirs.contains(r#"echo "https_proxy=http://p.example:80""#));
    assert!(user_data_means_the_same(ours.as_bytes(), theirs.as_bytes()));
    assert!(!user_data_means_the_same(ours.as_bytes(), theirs.replace("a,b", "a").as_bytes()));
}

#[test]
fn a_proxy_setting_that_would_add_a_line_to_a_system_file_is_refused() {
    for (proxy, field) in [
        (r#"{httpProxy: {host: 'p";'}}"#, "http_proxy.host"),
        (r#"{httpProxy: {host: p}, excludes: "a\nPATH=/tmp"}"#, "proxy_excludes"),
    ] {
        let model =
            cluster_of("c.example", &format!("networking: {{egressProxy: {proxy}}}"), "role: Node");
        let problem = check_user_data(&model, &model.groups[0]).unwrap_err();
        assert_eq!(problem.path.to_string(), format!("networking.egress_proxy.{field}"));
    }
}
