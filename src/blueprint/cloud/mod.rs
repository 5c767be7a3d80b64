//! Every AWS resource that a cluster should have.

mod dns;
mod etcd;
mod firewall;
mod iam;
mod key_pair;
mod launch_template;
mod load_balancers;
mod network;
mod routing;
mod rules;
mod scaling;
mod tag_limits;
mod termination;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use self::dns::{PLACEHOLDER_IPV4, PLACEHOLDER_IPV6, zone_to_create};
pub use self::load_balancers::{
    api as api_load_balancer, api_by_name as api_load_balancer_by_name,
};
use crate::model::Model;
use crate::problem::Problem;
use crate::resources::{Key, Kind, Lookup, Ref, Resource, Shared, Tags};
use crate::spec::{InstanceGroup, InstanceGroupSpec, Role};

/// All that needs no user data, including whatever the groups' machines refer to.
pub fn infrastructure(model: &Model) -> Result<Vec<Resource>, Problem> {
    let mut cloud = Cloud::new(model);
    cloud.add_network();
    cloud.add_routing()?;
    cloud.add_firewall()?;
    cloud.add_load_balancers()?;
    cloud.add_dns()?;
    cloud.add_iam()?;
    cloud.add_etcd_volumes()?;
    cloud.add_termination_queue();
    cloud.add_key_pair()?;
    cloud.add_what_groups_bring();
    cloud.into_resources()
}

/// The launch template and Auto Scaling group of one group. Karpenter makes its own.
pub fn machines(
    model: &Model,
    group: &InstanceGroup,
    user_data: Vec<u8>,
) -> Result<Vec<Resource>, Problem> {
    let mut cloud = Cloud::new(model);
    if !group.is_karpenter_managed() {
        let template = cloud.add(launch_template::for_group(model, group, user_data)?);
        cloud.add_auto_scaling_group(group, template);
    }
    cloud.into_resources()
}

/// Finds, before any group is known, a policy of the user's that IAM would refuse.
pub fn check_policies(mut model: Model) -> Result<(), Problem> {
    let roles = model.cluster.spec.additional_policies.keys().filter_map(|key| Role::parse(key));
    let stand_in = |role| InstanceGroup {
        spec: InstanceGroupSpec { role, ..Default::default() },
        ..Default::default()
    };
    model.groups = roles.map(stand_in).collect();
    Cloud::new(&model).add_iam()
}

/// Collects resources. One that several parts ask for is listed once.
struct Cloud<'a> {
    model: &'a Model,
    resources: BTreeMap<Key, Resource>,
}

impl<'a> Cloud<'a> {
    fn new(model: &'a Model) -> Self {
        Self { model, resources: BTreeMap::new() }
    }

    fn add(&mut self, resource: impl Into<Resource>) -> Ref {
        let resource = resource.into();
        let key = resource.key();
        self.resources.entry(key.clone()).or_insert(resource);
        Ref::Named(key)
    }

    /// Something of the user's that must exist and is left untouched. It goes by its id.
    fn add_existing(&mut self, kind: Kind, id: &str) -> Ref {
        self.add_shared(kind, id, Lookup::Id(id.to_owned()), Tags::new())
    }

    fn add_shared(&mut self, kind: Kind, name: &str, lookup: Lookup, tags: Tags) -> Ref {
        self.add(Shared { kind, name: name.to_owned(), lookup, tags })
    }

    fn has(&self, link: &Ref) -> bool {
        matches!(link, Ref::Named(key) if self.resources.contains_key(key))
    }

    fn into_resources(self) -> Result<Vec<Resource>, Problem> {
        self.resources.values().try_for_each(tag_limits::check)?;
        Ok(self.resources.into_values().collect())
    }
}

/// A problem in a group's spec, which the cluster's attributes cannot point to.
fn group_problem(group: &InstanceGroup, field: &str, message: &str) -> Problem {
    Problem::new(format!("In the instance group {:?}, {field} {message}", group.name()))
}

/// The spec has 64-bit numbers where AWS takes 32. One too large stays too large for AWS.
fn narrow(number: i64) -> i32 {
    number.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}
