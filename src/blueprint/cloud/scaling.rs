//! Auto Scaling groups, with their warm pools and hooks.

use super::{Cloud, load_balancers, narrow, network};
use crate::resources::{
    AutoScalingGroup, InstanceRequirements, Kind, LifecycleHook, MixedInstances, Ref, WarmPool,
};
use crate::spec::{
    InstanceGroup, InstanceGroupSpec, InstanceRequirementsSpec, Quantity, Role, WarmPoolSpec,
};

const METRICS: [&str; 8] = [
    "GroupDesiredCapacity",
    "GroupInServiceInstances",
    "GroupMaxSize",
    "GroupMinSize",
    "GroupPendingInstances",
    "GroupStandbyInstances",
    "GroupTerminatingInstances",
    "GroupTotalInstances",
];
const WARM_POOL_METRICS: [&str; 8] = [
    "GroupAndWarmPoolDesiredCapacity",
    "GroupAndWarmPoolTotalCapacity",
    "WarmPoolDesiredCapacity",
    "WarmPoolMinSize",
    "WarmPoolPendingCapacity",
    "WarmPoolTerminatingCapacity",
    "WarmPoolTotalCapacity",
    "WarmPoolWarmedCapacity",
];
/// nodeup completes the hook of this name once an instance is warm.
const WARM_POOL_HOOK: &str = "kops-warmpool";
const WARMING_SECONDS: i32 = 600;

impl Cloud<'_> {
    /// Listing these with the infrastructure reports a missing one before anything is made.
    pub(super) fn add_what_groups_bring(&mut self) {
        let model = self.model;
        for group in model.groups.iter().filter(|group| !group.is_karpenter_managed()) {
            let additional = &group.spec.additional_security_groups;
            let security_groups = additional.iter().map(|id| (Kind::SecurityGroup, id));
            for (kind, id) in security_groups.chain(external_balancers(group)) {
                self.add_existing(kind, id);
            }
        }
    }

    pub(super) fn add_auto_scaling_group(&mut self, group: &InstanceGroup, launch_template: Ref) {
        let model = self.model;
        let spec = &group.spec;
        let default_size = if spec.role == Role::Node { 2 } else { 1 };
        let warm_pool = model.cluster.warm_pool(group);
        let measured = warm_pool.iter().filter(|_| model.release.capabilities.warm_pool_metrics);
        let metrics = METRICS.into_iter().chain(measured.flat_map(|_| WARM_POOL_METRICS));
        let external = |wanted: Kind| {
            let of_kind = external_balancers(group).filter(move |(kind, _)| *kind == wanted);
            of_kind.map(|(kind, id)| Ref::to(kind, id))
        };
        let scaling_group = self.add(AutoScalingGroup {
            name: model.auto_scaling_group_name(group),
            launch_template,
            min_size: spec.min_size.unwrap_or(default_size),
            max_size: spec.max_size.unwrap_or(default_size),
            subnets: spec.subnets.iter().map(|name| network::subnet(model, name)).collect(),
            target_groups: load_balancers::target_groups(model, group)
                .into_iter()
                .chain(external(Kind::TargetGroup))
                .collect(),
            classic_load_balancers: load_balancers::classic(model, group)
                .into_iter()
                .chain(external(Kind::ClassicLoadBalancer))
                .collect(),
            mixed_instances: mixed_instances(spec),
            metrics: metrics.map(str::to_owned).collect(),
            suspended_processes: spec.suspend_processes.iter().cloned().collect(),
            protect_from_scale_in: spec.instance_protection == Some(true),
            capacity_rebalance: spec.capacity_rebalance == Some(true),
            max_instance_lifetime: spec.max_instance_lifetime.map_or(0, |it| narrow(it.as_secs())),
            tags: model.group_tags(group),
        });
        if let Some(pool) = warm_pool {
            self.add_warm_pool(&pool, scaling_group.clone());
        }
        self.add_termination_hook(group, scaling_group);
    }

    fn add_warm_pool(&mut self, pool: &WarmPoolSpec, group: Ref) {
        if pool.enable_lifecycle_hook {
            let of_cluster = self.model.cluster.aws().and_then(|aws| aws.warm_pool.as_ref());
            let timeout =
                pool.lifecycle_hook_timeout.or_else(|| of_cluster?.lifecycle_hook_timeout);
            self.add(LifecycleHook {
                group: group.clone(),
                name: WARM_POOL_HOOK.into(),
                transition: "autoscaling:EC2_INSTANCE_LAUNCHING".into(),
                default_result: "ABANDON".into(),
                heartbeat_timeout: timeout.unwrap_or(WARMING_SECONDS),
            });
        }
        let (min_size, max_size) = (narrow(pool.min_size), pool.max_size.map(narrow));
        self.add(WarmPool { group, min_size, max_size });
    }
}

fn external_balancers(group: &InstanceGroup) -> impl Iterator<Item = (Kind, &String)> {
    group.spec.external_load_balancers.iter().flat_map(|balancer| {
        let classic = balancer.load_balancer_name.iter().map(|it| (Kind::ClassicLoadBalancer, it));
        classic.chain(balancer.target_group_arn.iter().map(|arn| (Kind::TargetGroup, arn)))
    })
}

fn mixed_instances(spec: &InstanceGroupSpec) -> Option<MixedInstances> {
    let policy = spec.mixed_instances_policy.as_ref()?;
    Some(MixedInstances {
        instance_types: policy.instances.clone(),
        requirements: policy.instance_requirements.as_ref().map(requirements),
        on_demand_allocation_strategy: policy.on_demand_allocation_strategy.clone(),
        on_demand_base: policy.on_demand_base.map(narrow),
        on_demand_percentage_above_base: policy.on_demand_above_base.map(narrow),
        spot_allocation_strategy: policy.spot_allocation_strategy.clone(),
        spot_instance_pools: policy.spot_instance_pools.map(narrow),
        spot_max_price: spec.max_price.clone().filter(|price| !price.is_empty()),
    })
}

fn requirements(spec: &InstanceRequirementsSpec) -> InstanceRequirements {
    let cpu = spec.cpu.clone().unwrap_or_default();
    let memory = spec.memory.clone().unwrap_or_default();
    let cores = |quantity: Quantity| narrow(quantity.units());
    // kOps gives AWS megabytes where it takes mebibytes, so `4G` means 4000 MiB.
    let megabytes =
        |quantity: Quantity| narrow(quantity.units().saturating_add(999_999) / 1_000_000);
    InstanceRequirements {
        cpu_min: cpu.min.map_or(0, cores),
        cpu_max: cpu.max.map(cores),
        memory_min_mib: memory.min.map_or(0, megabytes),
        memory_max_mib: memory.max.map(megabytes),
        excluded_instance_types: spec.excluded_instance_types.iter().cloned().collect(),
    }
}
