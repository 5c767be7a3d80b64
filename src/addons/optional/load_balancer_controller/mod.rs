//! The AWS Load Balancer Controller, which serves ingresses, gateways and services.

mod permissions;
mod webhooks;

use k8s_openapi::api::networking::v1::{IngressClass, IngressClassSpec};

use super::certificates::{self, certificate, lasting, service_host};
use super::*;
use crate::spec::LoadBalancerControllerSpec;

const NAME: &str = "aws-load-balancer-controller";
const SERVICE: &str = "aws-load-balancer-webhook-service";
const CERTIFICATE: &str = "aws-load-balancer-serving-cert";
const ISSUER: &str = "aws-load-balancer-selfsigned-issuer";
const SECRET: &str = "aws-load-balancer-webhook-tls";
const ELB: &str = "elbv2.k8s.aws";
const INGRESS_CLASS: &str = "alb";
const PODS: [(&str, &str); 2] = [(COMPONENT_LABEL, "controller"), (NAME_LABEL, NAME)];
const METRICS_PORT: i32 = 9442;

pub fn addon(model: &Model) -> Option<Addon> {
    let config = model.cluster.aws()?.load_balancer_controller.as_ref();
    let config = config.filter(|config| config.enabled == Some(true))?;
    let release = &model.release.optional_addons;
    let version = release.load_balancer_controller_version;
    let host = service_host(SERVICE);
    let certificate =
        certificate(CERTIFICATE, ISSUER, SECRET, &[host.clone(), host + ".cluster.local"]);
    let class = IngressClassSpec { controller: "ingress.k8s.aws/alb".text(), parameters: None };
    let mut own = objects![
        service(SERVICE, PODS, [port("webhook-server", 443, "").target("webhook-server")])
            .labels([(COMPONENT_LABEL, "webhook"), ("prometheus.io/service-monitor", "false")]),
        workload(model, config),
        lasting(certificate, "8760h0m0s", "720h0m0s"),
        custom(certificates::API_VERSION, "Issuer", KUBE_SYSTEM, ISSUER, json!({"selfSigned": {}})),
        json!({"apiVersion": format!("{ELB}/v1beta1"), "kind": "IngressClassParams", "metadata": {"name": INGRESS_CLASS}}),
        IngressClass { spec: Some(class), ..named(INGRESS_CLASS) },
    ];
    let from_chart = release.load_balancer_controller_from_chart;
    own.extend((!from_chart).then(|| json!(disruption_budget(NAME, PODS, 1))));
    let own_role = model.cluster.uses_service_account_roles();
    let id = if from_chart && own_role { "k8s-1.19-irsa" } else { "k8s-1.19" };
    let addon = Addon::new("aws-load-balancer-controller.addons.k8s.io", id)
        .needs_pki(true)
        .when(from_chart, Addon::pruned)
        .crds(release.load_balancer_controller_crds)
        .without_crds(&["albtargetcontrolconfigs.elbv2.k8s.aws"]);
    let objects = [permissions::objects(), own, webhooks::objects()].concat();
    Some(addon.labelled(chart_labels(NAME, version, &format!("v{version}")), objects))
}

fn workload(model: &Model, config: &LoadBalancerControllerSpec) -> Deployment {
    let workload = deployment(NAME, PODS)
        .history(10)
        .pod_labels([(INSTANCE_LABEL, NAME)])
        .pod_annotations(scraped_on(METRICS_PORT))
        .container(controller(model, config))
        .cluster_critical()
        .pod_security(pod_security().fs_group(65534))
        .service_account(NAME)
        .grace_period(10)
        .volumes([secret_volume("cert", SECRET).mode(0o644)]);
    let own_role = model.cluster.uses_service_account_roles();
    let workload = workload.when(!own_role, borrowing_control_plane_role);
    if model.release.optional_addons.load_balancer_controller_from_chart {
        let peers = pods_in(HOSTNAME, matching_expression(NAME_LABEL, "In", NAME));
        workload.replicas(1).when(own_role, |it| it.prefer_apart(100, peers))
    } else {
        workload.replicas(model.controller_replicas()).spread_out(PODS)
    }
}

fn controller(model: &Model, config: &LoadBalancerControllerSpec) -> Container {
    let default_version = model.release.optional_addons.load_balancer_controller_version;
    let version = config.version.text_or(format!("v{default_version}"));
    let health = |path| http_probe(path, 61779).scheme("HTTP").timeout(10).failures(2);
    container(NAME, format!("public.ecr.aws/eks/{NAME}:{version}"))
        .pull_if_absent()
        .flag("cluster-name", model.cluster.name())
        .flag("ingress-class", INGRESS_CLASS)
        .flag("aws-region", &model.facts.region)
        .flag("metrics-bind-addr", format!(":{METRICS_PORT}"))
        .flag("enable-waf", config.enable_waf)
        .flag("enable-wafv2", config.enable_wa_fv2)
        .flag("enable-shield", config.enable_shield)
        .flag("default-tags", model.cloud_label_list())
        .env_from("NODENAME", field_v1("spec.nodeName"))
        .port("webhook-server", 9443, "TCP")
        .port("metrics-server", METRICS_PORT, "TCP")
        .liveness(health("/healthz").delay(30))
        .readiness(health("/readyz").delay(10).successes(1))
        .requests(config.cpu_request.text_or("100m"), config.memory_request.text_or("200Mi"))
        .limits(config.cpu_limit.text_or("200m"), config.memory_limit.text_or("500Mi"))
        .security(security().escalation(false).read_only_root(true).non_root(true))
        .mount_read_only("cert", "/tmp/k8s-webhook-server/serving-certs")
}
