//! Hubble: the relay that gathers flows from every agent, and the certificates between them.

use super::*;

const RELAY: &str = "hubble-relay";
const RELAY_CONFIG: &str = "hubble-relay-config";
const RELAYS: [(&str, &str); 1] = [("k8s-app", RELAY)];
const RELAY_LABELS: [(&str, &str); 3] = [RELAYS[0], (APP_NAME, RELAY), PART_OF[0]];
const RELAY_PORT: i32 = 4245;
const RELAY_HEALTH_PORT: i32 = 4222;
const RELAY_TLS: &str = "/var/lib/hubble-relay/tls";
const RELAY_USER: i64 = 65532;
const CLIENT_SECRET: &str = "hubble-relay-client-certs";
const SERVER_SECRET: &str = "hubble-server-certs";

pub(super) fn add(addon: Addon, cilium: &Cilium, hubble: &HubbleSpec) -> Addon {
    let peers =
        service("hubble-peer", AGENTS, [port("peer-service", 443, "TCP").target(HUBBLE_PORT)])
            .labels([AGENTS[0], PART_OF[0], (APP_NAME, "hubble-peer")])
            .with(|it| it.spec.get_or_insert_default().internal_traffic_policy = "Local".text());
    let metrics = service(
        "hubble-metrics",
        AGENTS,
        [port("hubble-metrics", HUBBLE_METRICS_PORT, "TCP").target("hubble-metrics")],
    )
    .headless()
    .labels([("k8s-app", "hubble"), PART_OF[0], (APP_NAME, "hubble")])
    .annotations(scraped_on(HUBBLE_METRICS_PORT));
    let servers = format!("*.{}.hubble-grpc.cilium.io", cilium.spec.cluster_name.replace('.', "-"));
    addon
        .objects(objects![
            service_account(RELAY).with(|it| it.automount_service_account_token = Some(false)),
            config_map(RELAY_CONFIG, [("config.yaml", relay_config(cilium))]),
            service(RELAY, RELAYS, [port("", 80, "TCP").target("grpc")])
                .service_type("ClusterIP")
                .labels(RELAY_LABELS),
            peers,
            relay(cilium),
            certificate(CLIENT_SECRET, "hubble-relay-client", &["client auth"]),
            certificate(SERVER_SECRET, &servers, &["server auth", "client auth"]),
        ])
        .when(!hubble.metrics.is_empty(), |it| it.objects(objects![metrics]))
}

/// Optional, because cert-manager cannot issue it until the agents have brought the network up.
pub(super) fn server_certificate() -> Volume {
    let files = [("tls.crt", "server.crt"), ("tls.key", "server.key"), ("ca.crt", "client-ca.crt")];
    projected("hubble-tls", 0o400, [secret_files(SERVER_SECRET, true, &files)])
}

/// From the issuer that `channels` makes for the add-on.
fn certificate(secret: &str, host: &str, purposes: &[&str]) -> Value {
    let usages = [&["signing", "key encipherment"], purposes].concat();
    custom(
        "cert-manager.io/v1",
        "Certificate",
        KUBE_SYSTEM,
        secret,
        json!({
            "issuerRef": {"kind": "Issuer", "name": ADDON},
            "secretName": secret,
            "commonName": host,
            "dnsNames": [host],
            "duration": "8760h0m0s",
            "privateKey": {"rotationPolicy": "Always"},
            "isCA": false,
            "usages": usages,
        }),
    )
}

fn relay_config(cilium: &Cilium) -> String {
    yaml::write(&json!({
        "cluster-name": cilium.spec.cluster_name,
        "peer-service": "hubble-peer.kube-system.svc.cluster.local.:443",
        "listen-address": format!(":{RELAY_PORT}"),
        "gops": true,
        "gops-port": "9893",
        "tls-hubble-client-cert-file": format!("{RELAY_TLS}/client.crt"),
        "tls-hubble-client-key-file": format!("{RELAY_TLS}/client.key"),
        "tls-hubble-server-ca-files": format!("{RELAY_TLS}/hubble-server-ca.crt"),
        "disable-server-tls": true,
    }))
}

fn relay(cilium: &Cilium) -> Deployment {
    let health = || grpc_probe(RELAY_HEALTH_PORT);
    let relay = cilium
        .container(RELAY, RELAY)
        .security(
            confined().user(RELAY_USER).group(RELAY_USER).non_root(true).seccomp("RuntimeDefault"),
        )
        .command([RELAY])
        .args(["serve"])
        .args(cilium.spec.debug.then_some("--debug"))
        .port("grpc", RELAY_PORT, "")
        .readiness(health().timeout(3))
        .liveness(health().timeout(10).delay(10).period(10).failures(12))
        .startup(health().delay(10).failures(20).period(3))
        .mount_read_only("config", "/etc/hubble-relay")
        .mount_read_only("tls", RELAY_TLS);
    let files =
        [("tls.crt", "client.crt"), ("tls.key", "client.key"), ("ca.crt", "hubble-server-ca.crt")];
    running_as(deployment(RELAY, RELAYS), RELAY, false)
        .labels(RELAY_LABELS)
        .pod_labels(RELAY_LABELS)
        .replicas(2)
        .strategy("RollingUpdate")
        .max_unavailable(1)
        .pod_security(pod_security().fs_group(RELAY_USER).seccomp("RuntimeDefault"))
        .grace_period(1)
        .when(!cilium.from_chart, |it| it.spread_out(RELAYS))
        .pod(|pod| {
            let near = pod.affinity.get_or_insert_default().pod_affinity.get_or_insert_default();
            near.required_during_scheduling_ignored_during_execution =
                Some(vec![pods_in(HOSTNAME, matching(AGENTS))]);
        })
        .container(relay)
        .volumes([
            config_map_volume("config", RELAY_CONFIG).items(&[("config.yaml", "config.yaml")]),
            projected("tls", 0o400, [secret_files(CLIENT_SECRET, false, &files)]),
        ])
}
