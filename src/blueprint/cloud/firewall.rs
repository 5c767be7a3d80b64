//! Who may reach whom: the security groups of instances and load balancers.

use std::collections::BTreeSet;

use super::Cloud;
use super::load_balancers::{self, API_PORT, SECONDARY_API_PORT, SSH_PORT};
use super::rules::{Group, Source, Traffic};
use crate::model::Model;
use crate::model::etcd_ports::EtcdPorts;
use crate::problem::Problem;
use crate::resources::{Kind, Ports, Ref};
use crate::spec::{InstanceGroup, Role};

const SSH: Traffic = Traffic::tcp(SSH_PORT);
const API: Traffic = Traffic::tcp(API_PORT);
const SECONDARY_API: Traffic = Traffic::tcp(SECONDARY_API_PORT);
const ICMP_PORTS: [Ports; 2] = [Traffic::PATH_MTU.ports, Traffic::ICMPV6.ports];
const LAST_PORT: i32 = 65535;
const BGP_PORT: i32 = 179;
const VXLAN_PORT: i32 = 4789;

/// The security groups of a group's instances.
pub fn instance_groups(model: &Model, group: &InstanceGroup) -> Vec<Ref> {
    let main = group.spec.security_group_override.clone();
    let main = main.unwrap_or_else(|| model.security_group_name(group.spec.role));
    // A Network load balancer keeps the client's address, so its extra groups apply here too.
    let balancer = model.cluster.api_load_balancer();
    let balancer =
        balancer.filter(|_| group.has_api_server() && model.cluster.uses_network_load_balancer());
    let extra = balancer.iter().flat_map(|balancer| &balancer.additional_security_groups);
    links(main, extra.chain(&group.spec.additional_security_groups))
}

/// The main group, by name or id, and then the user's additional ones. None is repeated.
pub fn links<'a>(main: String, additional: impl IntoIterator<Item = &'a String>) -> Vec<Ref> {
    let mut seen = BTreeSet::new();
    let names = [main].into_iter().chain(additional.into_iter().cloned());
    let distinct = names.filter(|name| seen.insert(name.clone()));
    distinct.map(|name| Ref::to(Kind::SecurityGroup, name)).collect()
}

pub fn load_balancer_group_name(model: &Model, balancer: &str) -> String {
    model.qualified(&format!("{balancer}-elb"))
}

impl Cloud<'_> {
    pub(super) fn add_firewall(&mut self) -> Result<(), Problem> {
        let model = self.model;
        let spec = &model.cluster.spec;
        let (first, last) = model.cluster.node_port_range()?.into_inner();
        let node_ports = Ports { from: first.into(), to: last.into() };
        let workers = self.add_role_groups(Role::Node, "nodes", vec![SSH.ports, node_ports]);
        let control_plane =
            self.add_role_groups(Role::ControlPlane, "masters", control_plane_ports(model));

        self.admit_between(&workers, Traffic::ALL, &workers);
        self.admit_between(&workers, Traffic::ALL, &control_plane);
        self.admit_between(&control_plane, Traffic::ALL, &control_plane);
        for traffic in from_workers(model) {
            self.admit_between(&control_plane, traffic, &workers);
        }
        for protocol in ["tcp", "udp"] {
            let traffic = Traffic::range(protocol, node_ports.from, node_ports.to);
            for (group, source) in pairs(&workers, &spec.node_port_access) {
                self.admit_untagged(group, traffic, source);
            }
        }
        self.admit_api_clients(&control_plane, &workers);
        let instances: Vec<_> = control_plane.into_iter().chain(workers).collect();
        if model.groups.iter().any(InstanceGroup::is_bastion) {
            self.admit_ssh_through_bastion(&instances);
        } else {
            for (group, source) in pairs(&instances, &spec.ssh_access) {
                self.admit(group, SSH, source);
            }
        }
        Ok(())
    }

    /// Each group that instances of the role are in. API servers count as control plane.
    fn add_role_groups(&mut self, role: Role, purpose: &str, managed: Vec<Ports>) -> Vec<Group> {
        let model = self.model;
        let name = model.security_group_name(role);
        let members = model.groups.iter().map(|group| &group.spec);
        let members = members.filter(|spec| model.security_group_name(spec.role) == name);
        let overrides: BTreeSet<_> = members.map(|spec| &spec.security_group_override).collect();
        let add = |id: &Option<String>| match id {
            Some(id) => self.add_overriding_group(id, format!("{id}-{}", role.as_str())),
            None => self.add_own_group(name.clone(), purpose, managed.clone()),
        };
        overrides.into_iter().map(add).collect()
    }

    fn admit_api_clients(&mut self, control_plane: &[Group], workers: &[Group]) {
        let model = self.model;
        let cluster = &model.cluster;
        let Some(spec) = cluster.api_load_balancer() else {
            for (group, source) in pairs(control_plane, &cluster.spec.api.access) {
                self.admit(group, API, source);
            }
            return;
        };
        let name = load_balancer_group_name(model, "api");
        let balancer = match &spec.security_group_override {
            Some(id) => self.add_overriding_group(id, name),
            None => {
                let managed = [[API.ports, SECONDARY_API.ports], ICMP_PORTS].concat();
                self.add_own_group(name, "api ELB", managed)
            }
        };
        let mut open = vec![API];
        if cluster.uses_network_load_balancer() && !spec.ssl_certificate.is_empty() {
            open.push(SECONDARY_API);
        }
        for addresses in &cluster.spec.api.access {
            open.iter().for_each(|&traffic| self.admit_clients(&balancer, traffic, addresses));
        }
        let for_workers = load_balancers::worker_services(model);
        if !for_workers.is_empty() {
            for group in workers {
                self.admit_untagged(&balancer, Traffic::ALL, Source::Group(group));
            }
        }
        open.extend(for_workers.iter().map(|service| Traffic::tcp(service.port)));
        for group in control_plane {
            for &traffic in open.iter().chain([&Traffic::PATH_MTU]) {
                self.admit_untagged(group, traffic, Source::Group(&balancer));
            }
            self.admit_untagged(&balancer, Traffic::PATH_MTU, Source::Group(group));
        }
    }

    fn admit_ssh_through_bastion(&mut self, instances: &[Group]) {
        let model = self.model;
        let managed = [&[SSH.ports][..], &ICMP_PORTS].concat();
        let bastions = self.add_role_groups(Role::Bastion, "bastion", managed.clone());
        let name = load_balancer_group_name(model, "bastion");
        let balancer = self.add_own_group(name, "bastion ELB", managed);
        self.admit_between(instances, SSH, &bastions);
        for bastion in &bastions {
            self.admit(bastion, SSH, Source::Group(&balancer));
            self.admit(bastion, Traffic::PATH_MTU, Source::Group(&balancer));
            self.admit(&balancer, Traffic::PATH_MTU, Source::Group(bastion));
        }
        let subnets =
            load_balancers::eligible_subnets(model, load_balancers::is_bastion_internal(model));
        let nearby = subnets.map(|subnet| &subnet.cidr).filter(|cidr| !cidr.is_empty());
        for addresses in nearby.chain(&model.cluster.spec.ssh_access) {
            self.admit_clients(&balancer, SSH, addresses);
        }
    }
}

fn pairs<'a>(
    groups: &'a [Group],
    access_list: &'a [String],
) -> impl Iterator<Item = (&'a Group, Source<'a>)> {
    groups.iter().flat_map(|group| access_list.iter().map(move |it| (group, Source::Addresses(it))))
}

fn etcd_ports(model: &Model) -> impl Iterator<Item = i32> {
    let leases = model.cluster.etcd_cluster("leases").map(|_| EtcdPorts::LEASES);
    let clusters = [EtcdPorts::MAIN, EtcdPorts::EVENTS].into_iter().chain(leases);
    clusters.flat_map(|ports| [ports.peer, ports.client])
}

fn control_plane_ports(model: &Model) -> Vec<Ports> {
    let kops_controller = load_balancers::KOPS_CONTROLLER.port;
    let ports = [SSH_PORT, BGP_PORT, API_PORT, kops_controller, VXLAN_PORT, SECONDARY_API_PORT];
    ports.into_iter().chain(etcd_ports(model)).map(Ports::only).chain(ICMP_PORTS).collect()
}

/// Workers may send the control plane almost anything, but may not reach etcd.
fn from_workers(model: &Model) -> Vec<Traffic> {
    let networking = &model.cluster.spec.networking;
    let mut closed: BTreeSet<_> = etcd_ports(model).collect();
    if networking.cilium.as_ref().is_some_and(|cilium| cilium.etcd_managed) {
        closed.insert(EtcdPorts::CILIUM.peer);
    }
    let bounds: Vec<_> = [0].into_iter().chain(closed).chain([LAST_PORT + 1]).collect();
    let gaps = bounds.iter().zip(&bounds[1..]).map(|(below, above)| (below + 1, above - 1));
    let gaps = gaps.filter(|(from, to)| from <= to);
    let mut open: Vec<_> = gaps.map(|(from, to)| Traffic::range("tcp", from, to)).collect();
    open.push(Traffic::range("udp", 1, LAST_PORT));
    if networking.calico.is_some() || networking.kube_router.is_some() {
        open.push(Traffic::IP_IN_IP);
    }
    // Pods have VPC addresses there, so traffic between pods meets these groups.
    if networking.amazon_vpc.is_some() {
        open.push(Traffic::ALL);
    }
    open
}
