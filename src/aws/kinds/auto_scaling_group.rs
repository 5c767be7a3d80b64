//! Auto Scaling groups.

use std::collections::BTreeSet;

use aws_sdk_autoscaling::types::{
    self, BurstablePerformance, InstancesDistribution, LaunchTemplateOverrides,
    LaunchTemplateSpecification, MemoryMiBRequest, MixedInstancesPolicy, Tag, VCpuCountRequest,
};

use super::ec2::stray;
use super::observe::Scope;
use super::{
    Cloud, Depth, Error, GOING, Result, SLOWEST_CHANGE, codes, gather, ids, ids_beyond,
    lifecycle_hook, made, non_empty, text, warm_pool,
};
use crate::reconcile::Found;
use crate::resources::{
    AutoScalingGroup, InstanceRequirements, Kind, MixedInstances, Ref, Tags, labels,
};

const LATEST: &str = "$Latest";
const NAMES_PER_CALL: usize = 50;
const ATTACHMENTS_PER_CALL: usize = 10;

async fn describe(cloud: &Cloud, names: &[String]) -> Result<Vec<types::AutoScalingGroup>> {
    let call = cloud.session.autoscaling().describe_auto_scaling_groups().max_records(100);
    let call = call.set_auto_scaling_group_names(Some(names.to_vec())).include_instances(false);
    Ok(call.into_paginator().items().send().try_collect().await?)
}

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    // One that has lost the tag, or is another's, still holds its name.
    let by_name = async |names: &[String]| {
        gather(names.chunks(NAMES_PER_CALL).map(|names| describe(scope.cloud, names)).collect())
            .await
    };
    let made = scope.ledger.map(|ledger| ledger.names(Kind::AutoScalingGroup));
    let (mut old, new): (Vec<_>, Vec<_>) = (scope.names(Kind::AutoScalingGroup).into_iter())
        .partition(|name| made.as_ref().is_none_or(|made| made.contains(name)));
    let (groups, mut untagged) = tokio::try_join!(scope.listings.groups(), by_name(&new))?;
    let tagged: BTreeSet<&str> =
        groups.iter().filter_map(|it| it.auto_scaling_group_name()).collect();
    old.retain(|name| !tagged.contains(name.as_str()));
    untagged.extend(by_name(&old).await?);
    gather(groups.iter().chain(&untagged).map(|group| with_parts(scope, group)).collect()).await
}

async fn with_parts(scope: &Scope<'_>, group: &types::AutoScalingGroup) -> Result<Vec<Found>> {
    let name = text(group.auto_scaling_group_name());
    let is_wanted = scope.wants(Kind::AutoScalingGroup, &name);
    // It has a status only while it is being deleted.
    let is_going = non_empty(group.status()).is_some();
    if is_going || scope.depth == Depth::Everything {
        let awaited = stray(Kind::AutoScalingGroup, name.clone(), name);
        return Ok(Vec::from_iter((!is_wanted).then(|| awaited.unfinished_if(is_going, GOING))));
    }
    let mut found = vec![read(scope.cloud, group)];
    if is_wanted {
        found.extend(warm_pool::read(&name, group));
        found.extend(
            scope.read(Kind::LifecycleHook, || lifecycle_hook::observe(scope.cloud, &name)).await?,
        );
    }
    Ok(found)
}

fn read(cloud: &Cloud, group: &types::AutoScalingGroup) -> Found {
    let name = text(group.auto_scaling_group_name());
    let mix = group.mixed_instances_policy();
    let mixed_template = mix.and_then(|mix| mix.launch_template()?.launch_template_specification());
    let template = mixed_template.or(group.launch_template());
    let subnets = group.vpc_zone_identifier().unwrap_or_default().split(',').map(str::trim);
    let resource = AutoScalingGroup {
        name: name.clone(),
        launch_template: Ref::id(text(template.and_then(|template| template.launch_template_id()))),
        min_size: group.min_size().unwrap_or_default(),
        max_size: group.max_size().unwrap_or_default(),
        subnets: subnets.filter(|id| !id.is_empty()).map(Ref::id).collect(),
        target_groups: group.target_group_arns().iter().map(Ref::id).collect(),
        classic_load_balancers: group.load_balancer_names().iter().map(Ref::id).collect(),
        mixed_instances: mix.map(read_mix),
        metrics: group.enabled_metrics().iter().map(|metric| text(metric.metric())).collect(),
        suspended_processes: group
            .suspended_processes()
            .iter()
            .map(|one| text(one.process_name()))
            .collect(),
        protect_from_scale_in: group.new_instances_protected_from_scale_in() == Some(true),
        capacity_rebalance: group.capacity_rebalance() == Some(true),
        max_instance_lifetime: group.max_instance_lifetime().unwrap_or_default(),
        tags: group.tags().iter().map(|tag| (text(tag.key()), text(tag.value()))).collect(),
    };
    let is_pinned = template.and_then(|template| template.version()) != Some(LATEST);
    cloud
        .found(name, resource)
        .unfinished_if(is_pinned, "not following its template's latest version")
}

fn read_mix(mix: &MixedInstancesPolicy) -> MixedInstances {
    let overrides = mix.launch_template().map(|template| template.overrides()).unwrap_or_default();
    let requirements = overrides.iter().find_map(|one| one.instance_requirements()).map(|needs| {
        let (cpu, memory) = (needs.v_cpu_count(), needs.memory_mib());
        InstanceRequirements {
            cpu_min: cpu.and_then(|cpu| cpu.min()).unwrap_or_default(),
            cpu_max: cpu.and_then(|cpu| cpu.max()),
            memory_min_mib: memory.and_then(|memory| memory.min()).unwrap_or_default(),
            memory_max_mib: memory.and_then(|memory| memory.max()),
            excluded_instance_types: needs.excluded_instance_types().iter().cloned().collect(),
        }
    });
    let shares = mix
        .instances_distribution
        .clone()
        .unwrap_or_else(|| InstancesDistribution::builder().build());
    MixedInstances {
        instance_types: overrides.iter().filter_map(|one| non_empty(one.instance_type())).collect(),
        requirements,
        on_demand_allocation_strategy: shares.on_demand_allocation_strategy,
        on_demand_base: shares.on_demand_base_capacity,
        on_demand_percentage_above_base: shares.on_demand_percentage_above_base_capacity,
        spot_allocation_strategy: shares.spot_allocation_strategy,
        spot_instance_pools: shares.spot_instance_pools,
        spot_max_price: shares.spot_max_price,
    }
}

/// A group has either a template or a policy that holds one.
fn launch_settings(
    group: &AutoScalingGroup,
) -> (Option<LaunchTemplateSpecification>, Option<MixedInstancesPolicy>) {
    let template =
        LaunchTemplateSpecification::builder().launch_template_id(group.launch_template.label());
    let template = template.version(LATEST).build();
    let Some(mix) = group.effective_mix() else { return (Some(template), None) };
    let by_type = mix
        .instance_types
        .iter()
        .map(|name| LaunchTemplateOverrides::builder().instance_type(name).build());
    let overrides = by_type.chain(mix.requirements.as_ref().map(requirements_override));
    let template = types::LaunchTemplate::builder()
        .launch_template_specification(template)
        .set_overrides(Some(overrides.collect()));
    let shares = InstancesDistribution::builder()
        .set_on_demand_allocation_strategy(mix.on_demand_allocation_strategy)
        .set_on_demand_base_capacity(mix.on_demand_base)
        .set_on_demand_percentage_above_base_capacity(mix.on_demand_percentage_above_base)
        .set_spot_allocation_strategy(mix.spot_allocation_strategy)
        .set_spot_instance_pools(mix.spot_instance_pools)
        // An empty price removes an earlier one.
        .spot_max_price(mix.spot_max_price.unwrap_or_default());
    let policy = MixedInstancesPolicy::builder().launch_template(template.build());
    (None, Some(policy.instances_distribution(shares.build()).build()))
}

fn requirements_override(needs: &InstanceRequirements) -> LaunchTemplateOverrides {
    let excluded = &needs.excluded_instance_types;
    let requirements = types::InstanceRequirements::builder()
        .v_cpu_count(VCpuCountRequest::builder().min(needs.cpu_min).set_max(needs.cpu_max).build())
        .memory_mib(
            MemoryMiBRequest::builder()
                .min(needs.memory_min_mib)
                .set_max(needs.memory_max_mib)
                .build(),
        )
        .burstable_performance(BurstablePerformance::Included)
        .set_excluded_instance_types(some(excluded.iter().cloned().collect()));
    LaunchTemplateOverrides::builder().instance_requirements(requirements.build()).build()
}

/// To several of these calls an empty list means "all".
fn some(list: Vec<String>) -> Option<Vec<String>> {
    (!list.is_empty()).then_some(list)
}

pub fn tag_list(group: &str, tags: &Tags) -> Option<Vec<Tag>> {
    let tag = Tag::builder()
        .resource_type("auto-scaling-group")
        .resource_id(group)
        .propagate_at_launch(true);
    Some(tags.iter().map(|(key, value)| tag.clone().key(key).value(value).build()).collect())
}

pub async fn create(cloud: &Cloud, new: &AutoScalingGroup) -> Result<Found> {
    let (template, mix) = launch_settings(new);
    let call = (cloud.session.autoscaling().create_auto_scaling_group())
        .auto_scaling_group_name(&new.name)
        .set_launch_template(template)
        .set_mixed_instances_policy(mix)
        .min_size(new.min_size)
        .max_size(new.max_size)
        .vpc_zone_identifier(ids(&new.subnets).join(","))
        .set_target_group_arns(some(ids(&new.target_groups)))
        .set_load_balancer_names(some(ids(&new.classic_load_balancers)))
        .new_instances_protected_from_scale_in(new.protect_from_scale_in)
        .capacity_rebalance(new.capacity_rebalance)
        .set_max_instance_lifetime(
            (new.max_instance_lifetime > 0).then_some(new.max_instance_lifetime),
        )
        .set_tags(tag_list(&new.name, &new.tags));
    call.send().await?;
    let (metrics, suspended_processes) = Default::default();
    Ok(made(&new.name, AutoScalingGroup { metrics, suspended_processes, ..new.clone() }))
}

pub async fn update(
    cloud: &Cloud,
    found: &Found,
    old: &AutoScalingGroup,
    new: &AutoScalingGroup,
) -> Result<()> {
    let (client, name) = (cloud.session.autoscaling(), &new.name);
    let beyond = |these: &BTreeSet<String>, those| some(these.difference(those).cloned().collect());
    if let processes @ Some(_) = beyond(&new.suspended_processes, &old.suspended_processes) {
        client
            .suspend_processes()
            .auto_scaling_group_name(name)
            .set_scaling_processes(processes)
            .send()
            .await?;
    }
    update_settings(cloud, found, old, new).await?;
    update_attachments(cloud, old, new).await?;
    if let processes @ Some(_) = beyond(&old.suspended_processes, &new.suspended_processes) {
        client
            .resume_processes()
            .auto_scaling_group_name(name)
            .set_scaling_processes(processes)
            .send()
            .await?;
    }
    if let metrics @ Some(_) = beyond(&new.metrics, &old.metrics) {
        let call = client.enable_metrics_collection().auto_scaling_group_name(name);
        call.granularity("1Minute").set_metrics(metrics).send().await?;
    }
    Ok(())
}

/// Never sends a desired capacity: Auto Scaling keeps it within the new bounds.
async fn update_settings(
    cloud: &Cloud,
    found: &Found,
    old: &AutoScalingGroup,
    new: &AutoScalingGroup,
) -> Result<()> {
    let simple = |group: &AutoScalingGroup| {
        let AutoScalingGroup { min_size, max_size, max_instance_lifetime, .. } = *group;
        (
            min_size,
            max_size,
            max_instance_lifetime,
            group.protect_from_scale_in,
            group.capacity_rebalance,
        )
    };
    let relaunch =
        found.details.unfinished.is_some() || launch_settings(old) != launch_settings(new);
    let moved = labels(&old.subnets) != labels(&new.subnets);
    if !relaunch && !moved && simple(old) == simple(new) {
        return Ok(());
    }
    let (template, mix) = if relaunch { launch_settings(new) } else { (None, None) };
    let call = (cloud.session.autoscaling().update_auto_scaling_group())
        .auto_scaling_group_name(&new.name)
        .set_launch_template(template)
        .set_mixed_instances_policy(mix)
        .set_vpc_zone_identifier(moved.then(|| ids(&new.subnets).join(",")))
        .min_size(new.min_size)
        .max_size(new.max_size)
        .max_instance_lifetime(new.max_instance_lifetime)
        .new_instances_protected_from_scale_in(new.protect_from_scale_in)
        .capacity_rebalance(new.capacity_rebalance);
    call.send().await?;
    Ok(())
}

/// Attaches before it detaches, so that the instances are never behind nothing.
async fn update_attachments(
    cloud: &Cloud,
    old: &AutoScalingGroup,
    new: &AutoScalingGroup,
) -> Result<()> {
    let (client, name) = (cloud.session.autoscaling(), &new.name);
    let batches = |these: &[Ref], those: &[Ref]| -> Vec<Option<Vec<String>>> {
        ids_beyond(these, those)
            .chunks(ATTACHMENTS_PER_CALL)
            .map(|batch| Some(batch.to_vec()))
            .collect()
    };
    // The limit on a call also counts the changes that are still in progress.
    macro_rules! send {
        ($call:expr) => {{
            let call = $call.auto_scaling_group_name(name);
            let is_busy = |error: &Error| error.message.contains("update too many");
            let send = || async { Ok(call.clone().send().await?) };
            cloud.wait_out(SLOWEST_CHANGE, is_busy, send).await?;
        }};
    }
    for arns in batches(&new.target_groups, &old.target_groups) {
        send!(client.attach_load_balancer_target_groups().set_target_group_arns(arns));
    }
    for names in batches(&new.classic_load_balancers, &old.classic_load_balancers) {
        send!(client.attach_load_balancers().set_load_balancer_names(names));
    }
    for arns in batches(&old.target_groups, &new.target_groups) {
        send!(client.detach_load_balancer_target_groups().set_target_group_arns(arns));
    }
    for names in batches(&old.classic_load_balancers, &new.classic_load_balancers) {
        send!(client.detach_load_balancers().set_load_balancer_names(names));
    }
    Ok(())
}

/// Ends when its instances have gone.
pub async fn delete(cloud: &Cloud, name: &str) -> Result<()> {
    let Some(group) = describe(cloud, &[name.to_owned()]).await?.pop() else { return Ok(()) };
    if non_empty(group.status()).is_none() {
        begin_deleting(cloud, name).await?;
    }
    Err(codes::pending("its instances are still shutting down"))
}

pub async fn begin_deleting(cloud: &Cloud, name: &str) -> Result<()> {
    let call =
        cloud.session.autoscaling().delete_auto_scaling_group().auto_scaling_group_name(name);
    call.force_delete(true).send().await?;
    Ok(())
}
