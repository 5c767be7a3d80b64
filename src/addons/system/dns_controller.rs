//! dns-controller, which publishes the control plane's names in Route 53 or by gossip.

use super::{LOCAL_API_SERVER, controller_labels};
use crate::addons::kit::*;
use crate::addons::web_identity;
use crate::spec::{
    DnsControllerGossipConfig, DnsControllerGossipConfigSecondary, ExternalDnsConfig,
};

const NAME: &str = "dns-controller";
const ROLE: &str = "kops:dns-controller";

pub fn addon(model: &Model) -> Option<Addon> {
    let addon = Addon::new("dns-controller.addons.k8s.io", "k8s-1.12");
    let config = model.cluster.spec.external_dns.clone().unwrap_or_default();
    if model.cluster.uses_none_dns() || !matches!(config.provider.as_str(), "" | NAME) {
        // An empty manifest removes the controller from a cluster that used to have it.
        return model.release.system_addons.prunes_dns_controller.then(|| addon.pruned());
    }
    let rules = [
        rule(CORE, "endpoints services pods ingress nodes", READ),
        rule("networking.k8s.io", "ingresses", READ),
    ];
    Some(addon.objects(objects![
        controller(model, &config),
        service_account(NAME),
        cluster_role(ROLE, rules),
        cluster_role_binding(ROLE, ROLE, account_as_user(NAME)),
    ]))
}

fn controller(model: &Model, config: &ExternalDnsConfig) -> Deployment {
    let cluster = &model.cluster;
    // A zone is given by its name, or as `*/<id>`. A name that two zones have selects neither.
    let twin = model.facts.hosted_zone.as_ref().filter(|zone| zone.has_twin);
    let zone = twin.map_or(&cluster.spec.dns_zone, |zone| &zone.id).text();
    let zone = zone.map(|zone| if zone.contains('.') { zone } else { format!("*/{zone}") });
    let controller = container(NAME, model.kops_image(NAME))
        .flag("watch-ingress", config.watch_ingress.unwrap_or(false))
        .flag("watch-namespace", &config.watch_namespace)
        .flag("dns", if cluster.uses_gossip() { "gossip" } else { "aws-route53" })
        .when(cluster.uses_gossip(), |it| gossiping(it, &cluster.spec.dns_controller_gossip_config))
        .flag("zone", zone)
        .args([if cluster.is_ipv6_only() { "--internal-ipv6" } else { "--internal-ipv4" }])
        .fixed_args("--zone=*/* -v=2")
        .envs(LOCAL_API_SERVER)
        .envs(model.proxy_variables())
        .requests("50m", "50Mi")
        .security(security().non_root(true));
    let role =
        model.iam_arn(&format!("role/{}", model.service_account_role_name(KUBE_SYSTEM, NAME)));
    let labels = controller_labels(model, NAME);
    deployment(NAME, [("k8s-app", NAME)])
        .labels(&labels)
        .pod_labels(&labels)
        .replicas(1)
        .strategy("Recreate")
        .priority(config.priority_class_name.as_deref().unwrap_or("system-cluster-critical"))
        .on_control_plane()
        .tolerations([UNINITIALIZED, NOT_READY, CONTROL_PLANE, MASTER].map(tolerate))
        .dns_policy("Default")
        .host_network(true)
        .legacy_service_account(NAME)
        .container(controller)
        .when(cluster.uses_service_account_roles(), |it| {
            it.pod(|pod| web_identity::assume(pod, &role))
        })
}

/// Both protocols are seeded from protokube on the same node.
fn gossiping(controller: Container, config: &Option<DnsControllerGossipConfig>) -> Container {
    let config = config.clone().unwrap_or_else(|| DnsControllerGossipConfig {
        secondary: Some(DnsControllerGossipConfigSecondary {
            protocol: "memberlist".text(),
            listen: "0.0.0.0:3993".text(),
            ..Default::default()
        }),
        ..Default::default()
    });
    // An empty protocol is passed on: it turns the second mesh off.
    let given =
        |name: &str, value: Option<String>| value.map(|value| format!("--gossip-{name}={value}"));
    controller
        .args(given("protocol", config.protocol))
        .args(given("listen", config.listen))
        .args(given("secret", config.secret))
        .args(given("seed", config.seed.or("127.0.0.1:3999".text())))
        .each(config.secondary, |it, secondary| {
            it.args(given("protocol-secondary", secondary.protocol))
                .args(given("listen-secondary", secondary.listen))
                .args(given("secret-secondary", secondary.secret))
                .args(given("seed-secondary", secondary.seed.or("127.0.0.1:4000".text())))
        })
}
