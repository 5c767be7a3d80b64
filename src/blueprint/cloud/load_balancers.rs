//! The load balancers in front of the API servers and the bastions.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::network::{self, has_ipv6, is_private};
use super::{Cloud, firewall, narrow};
use crate::model::etcd_ports::EtcdPorts;
use crate::model::{Model, names};
use crate::problem::{Path, Problem};
use crate::resources::{
    AccessLog, ClassicHealthCheck, ClassicListener, ClassicLoadBalancer, Kind, Listener,
    NetworkLoadBalancer, Ref, Resource, SubnetMapping, TargetGroup, TargetHealthCheck,
};
use crate::spec::{
    Cluster, ClusterSubnetSpec, InstanceGroup, LoadBalancerAccessSpec, LoadBalancerType, Role,
    SubnetType,
};

pub const SSH_PORT: i32 = 22;
pub const API_PORT: i32 = 443;
/// Where client certificates still work when the load balancer ends TLS on the usual port.
pub const SECONDARY_API_PORT: i32 = 8443;
const DEFAULT_SSL_POLICY: &str = "ELBSecurityPolicy-2016-08";
const CHECK_INTERVAL_SECONDS: i32 = 10;
const CHECKS_TO_CHANGE_HEALTH: i32 = 2;

/// What one target group leads to.
#[derive(Clone, Copy)]
pub struct Service {
    name: &'static str,
    protocol: &'static str,
    pub port: i32,
    /// Without one, the check is a TCP connection.
    health_path: Option<&'static str>,
}

const API: Service = Service::tcp("tcp", API_PORT);
const API_OVER_TLS: Service = Service { protocol: "TLS", ..Service::tcp("tls", API_PORT) };
const CILIUM_ETCD: Service = Service::tcp("etcd-cilium", EtcdPorts::CILIUM.client);
const SSH: Service = Service::tcp("bastion", SSH_PORT);
pub const KOPS_CONTROLLER: Service =
    Service::tcp("kops-controller", crate::model::KOPS_CONTROLLER_PORT as i32);

impl Service {
    const fn tcp(name: &'static str, port: i32) -> Self {
        Self { name, protocol: "TCP", port, health_path: None }
    }
}

/// What workers reach through the API's load balancer, because no DNS record leads them there.
pub fn worker_services(model: &Model) -> Vec<Service> {
    let cilium = model.cluster.spec.networking.cilium.as_ref();
    let has_path = model.running_releases().all(|it| it.capabilities.controller_health_check);
    let controller = Service { health_path: has_path.then_some("/healthz"), ..KOPS_CONTROLLER };
    match model.cluster.uses_load_balancer_for_kops_controller() {
        true if cilium.is_some_and(|it| it.etcd_managed) => vec![controller, CILIUM_ETCD],
        true => vec![controller],
        false => vec![],
    }
}

/// The API's load balancer, of either class, with no more than the names to find it by.
pub fn api_by_name(cluster: &Cluster) -> Option<Resource> {
    cluster.api_load_balancer()?;
    let name = format!("api.{}", cluster.name());
    let aws_name = names::load_balancer("api", cluster.name());
    Some(match cluster.uses_network_load_balancer() {
        true => NetworkLoadBalancer { name, aws_name, ..Default::default() }.into(),
        false => ClassicLoadBalancer { name, aws_name, ..Default::default() }.into(),
    })
}

pub fn api(model: &Model) -> Option<Ref> {
    api_by_name(&model.cluster).map(|balancer| balancer.reference())
}

pub fn bastion(model: &Model) -> Option<Ref> {
    let has_bastion = model.groups.iter().any(InstanceGroup::is_bastion);
    has_bastion.then(|| Ref::to(Kind::NetworkLoadBalancer, model.qualified("bastion")))
}

/// The cluster's own target groups that a group's instances join.
pub fn target_groups(model: &Model, group: &InstanceGroup) -> Vec<Ref> {
    let mut services = Vec::from_iter(group.is_bastion().then_some(SSH));
    if let Some(spec) = model.cluster.api_load_balancer()
        && model.cluster.uses_network_load_balancer()
        && group.has_api_server()
    {
        services.push(API);
        services.extend(certificate(spec).map(|_| API_OVER_TLS));
        if group.is_control_plane() {
            services.extend(worker_services(model));
        }
    }
    let link =
        |service: Service| Ref::to(Kind::TargetGroup, model.load_balancer_name(service.name));
    services.into_iter().map(link).collect()
}

/// The cluster's own Classic load balancer, if a group's instances join it.
pub fn classic(model: &Model, group: &InstanceGroup) -> Option<Ref> {
    api(model).filter(|_| group.has_api_server() && !model.cluster.uses_network_load_balancer())
}

pub fn is_bastion_internal(model: &Model) -> bool {
    let kind = model.cluster.bastion().and_then(|bastion| bastion.load_balancer.as_ref()?.r#type);
    kind == Some(LoadBalancerType::Internal)
}

pub fn eligible_subnets(model: &Model, internal: bool) -> impl Iterator<Item = &ClusterSubnetSpec> {
    model.cluster.spec.networking.subnet.iter().filter(move |it| is_private(it) == internal)
}

/// Where a load balancer stands, and who can see it.
struct Placement {
    internal: bool,
    dual_stack: bool,
    subnets: Vec<SubnetMapping>,
}

impl Placement {
    /// In the best subnet of each zone.
    fn automatic(model: &Model, internal: bool, path: Path) -> Result<Self, Problem> {
        let mut candidates: Vec<_> = eligible_subnets(model, internal).collect();
        candidates.sort_by_cached_key(|it| (&it.zone, Reverse(suitability(model, it)), &it.name));
        candidates.dedup_by_key(|subnet| &subnet.zone);
        if candidates.is_empty() {
            let kinds = if internal { "Private or DualStack" } else { "Public or Utility" };
            return Err(path.problem(format!(
                "needs a {kinds} subnet for its load balancer. Add one, or change the load \
                 balancer's type."
            )));
        }
        let mapping = |subnet: &&ClusterSubnetSpec| SubnetMapping {
            subnet: network::subnet(model, &subnet.name),
            private_ipv4_address: None,
            allocation_id: None,
        };
        let subnets = candidates.iter().map(mapping).collect();
        Ok(Self { internal, dual_stack: candidates.into_iter().all(has_ipv6), subnets })
    }

    fn of_api(model: &Model, spec: &LoadBalancerAccessSpec) -> Result<Self, Problem> {
        let internal = spec.r#type == Some(LoadBalancerType::Internal);
        if spec.subnets.is_empty() {
            return Self::automatic(model, internal, Path::of("api"));
        }
        let listed = spec.subnets.iter();
        let dual_stack =
            listed.clone().all(|it| model.cluster.subnet(&it.name).is_some_and(has_ipv6));
        let subnets = listed.map(|subnet| SubnetMapping {
            subnet: network::subnet(model, &subnet.name),
            private_ipv4_address: subnet.private_ipv4_address.clone(),
            allocation_id: subnet.allocation_id.clone(),
        });
        Ok(Self { internal, dual_stack, subnets: subnets.collect() })
    }
}

/// The subnet's type counts first, then whether the control plane is in it.
fn suitability(model: &Model, subnet: &ClusterSubnetSpec) -> (bool, bool) {
    let hosts = |group: &InstanceGroup| {
        group.spec.role == Role::ControlPlane && group.spec.subnets.contains(&subnet.name)
    };
    let made_for_it = matches!(subnet.r#type, Some(SubnetType::Utility | SubnetType::DualStack));
    (made_for_it, model.groups.iter().any(hosts))
}

impl Cloud<'_> {
    pub(super) fn add_load_balancers(&mut self) -> Result<(), Problem> {
        if let Some(spec) = self.model.cluster.api_load_balancer() {
            self.add_api_balancer(spec)?;
        }
        if bastion(self.model).is_some() {
            self.add_bastion_balancer()?;
        }
        Ok(())
    }

    fn add_api_balancer(&mut self, spec: &LoadBalancerAccessSpec) -> Result<(), Problem> {
        let model = self.model;
        let main_group = spec.security_group_override.clone();
        let main_group =
            main_group.unwrap_or_else(|| firewall::load_balancer_group_name(model, "api"));
        let balancer = NetworkLoadBalancer {
            security_groups: self
                .add_additional_groups(main_group, &spec.additional_security_groups),
            // Workers are given the addresses of every zone, so each must reach a control plane.
            cross_zone: spec.cross_zone_load_balancing == Some(true)
                || model.cluster.uses_load_balancer_for_kops_controller(),
            access_log: access_log(spec)?,
            ..bare_balancer(model, "api", Placement::of_api(model, spec)?)
        };
        if !model.cluster.uses_network_load_balancer() {
            self.add(as_classic(balancer, spec));
            return Ok(());
        }
        let balancer = self.add(balancer);
        let mut plain = self.listener(&balancer, API);
        if let Some(certificate) = certificate(spec) {
            plain.port = SECONDARY_API_PORT;
            let ssl_policy = spec.ssl_policy.as_deref().unwrap_or(DEFAULT_SSL_POLICY);
            let secure = Listener {
                certificate: Some(certificate),
                ssl_policy: Some(ssl_policy.to_owned()),
                ..self.listener(&balancer, API_OVER_TLS)
            };
            self.add(secure);
        }
        self.add(plain);
        for service in worker_services(model) {
            let listener = self.listener(&balancer, service);
            self.add(listener);
        }
        Ok(())
    }

    fn add_bastion_balancer(&mut self) -> Result<(), Problem> {
        let model = self.model;
        let path = Path::of("networking.topology.bastion");
        let placement = Placement::automatic(model, is_bastion_internal(model), path)?;
        let spec = model.cluster.bastion().and_then(|bastion| bastion.load_balancer.as_ref());
        let security_groups = self.add_additional_groups(
            firewall::load_balancer_group_name(model, "bastion"),
            spec.map_or(&[], |spec| &spec.additional_security_groups),
        );
        let balancer = bare_balancer(model, "bastion", placement);
        let balancer = self.add(NetworkLoadBalancer { security_groups, ..balancer });
        let listener = self.listener(&balancer, SSH);
        self.add(listener);
        Ok(())
    }

    fn add_additional_groups(&mut self, main: String, additional: &[String]) -> Vec<Ref> {
        for id in additional {
            self.add_existing(Kind::SecurityGroup, id);
        }
        firewall::links(main, additional)
    }

    /// Adds the service's target group, and describes a plain listener on the same port.
    fn listener(&mut self, balancer: &Ref, service: Service) -> Listener {
        let name = self.model.load_balancer_name(service.name);
        let attributes = [
            ("deregistration_delay.connection_termination.enabled", "true"),
            ("deregistration_delay.timeout_seconds", "30"),
        ];
        let target_group = self.add(TargetGroup {
            tags: self.model.tags(&name),
            name,
            vpc: network::vpc(self.model),
            protocol: service.protocol.to_owned(),
            port: service.port,
            health_check: TargetHealthCheck {
                protocol: service.health_path.map_or("TCP", |_| "HTTPS").to_owned(),
                path: service.health_path.map(str::to_owned),
                interval: CHECK_INTERVAL_SECONDS,
                healthy_threshold: CHECKS_TO_CHANGE_HEALTH,
                unhealthy_threshold: CHECKS_TO_CHANGE_HEALTH,
            },
            attributes: attributes.map(|(key, value)| (key.to_owned(), value.to_owned())).into(),
        });
        let balancer = balancer.clone();
        Listener { balancer, port: service.port, target_group, certificate: None, ssl_policy: None }
    }
}

fn bare_balancer(model: &Model, prefix: &str, placement: Placement) -> NetworkLoadBalancer {
    let name = model.qualified(prefix);
    NetworkLoadBalancer {
        tags: model.tags(&name),
        name,
        aws_name: model.load_balancer_name(prefix),
        internal: placement.internal,
        dual_stack: placement.dual_stack,
        subnets: placement.subnets,
        security_groups: Vec::new(),
        cross_zone: false,
        access_log: None,
    }
}

/// The same load balancer in the older generation, which holds its own listener and health check.
fn as_classic(balancer: NetworkLoadBalancer, spec: &LoadBalancerAccessSpec) -> ClassicLoadBalancer {
    let listener = ClassicListener { instance_port: API_PORT, certificate: certificate(spec) };
    let interval = spec.access_log.as_ref().map(|log| log.interval).filter(|&minutes| minutes > 0);
    let interval_minutes = Some(interval.map_or(60, narrow));
    ClassicLoadBalancer {
        name: balancer.name,
        aws_name: balancer.aws_name,
        internal: balancer.internal,
        subnets: balancer.subnets.into_iter().map(|mapping| mapping.subnet).collect(),
        security_groups: balancer.security_groups,
        listeners: BTreeMap::from([(API_PORT, listener)]),
        health_check: ClassicHealthCheck {
            target: format!("SSL:{API_PORT}"),
            interval: CHECK_INTERVAL_SECONDS,
            timeout: 5,
            healthy_threshold: CHECKS_TO_CHANGE_HEALTH,
            unhealthy_threshold: CHECKS_TO_CHANGE_HEALTH,
        },
        idle_timeout: spec.idle_timeout_seconds.map_or(300, narrow),
        connection_draining: Some(300),
        cross_zone: balancer.cross_zone,
        access_log: balancer.access_log.map(|log| AccessLog { interval_minutes, ..log }),
        tags: balancer.tags,
    }
}

fn certificate(spec: &LoadBalancerAccessSpec) -> Option<String> {
    Some(spec.ssl_certificate.clone()).filter(|arn| !arn.is_empty())
}

fn access_log(spec: &LoadBalancerAccessSpec) -> Result<Option<AccessLog>, Problem> {
    let Some(log) = &spec.access_log else { return Ok(None) };
    let bucket = log.bucket.clone().ok_or_else(|| {
        Problem::at("api.load_balancer.access_log.bucket", "must name the bucket for the log.")
    })?;
    let prefix = log.bucket_prefix.clone().unwrap_or_default();
    Ok(Some(AccessLog { bucket, prefix, interval_minutes: None }))
}
