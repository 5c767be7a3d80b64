//! A group's `nodeupconfig.yaml`. Any change to it replaces the group's machines, so it holds only
//! what they use.

use super::nodeup::{ApiServer, Config, ControlPlane, StaticManifest};
use super::{Boot, assets, etcd, group_file, keys, scheduler, static_pods, store_url};
use crate::facts::Architecture;
use crate::model::{File, Model};
use crate::pki::{CLUSTER_CA, SERVICE_ACCOUNT};
use crate::problem::Problem;
use crate::spec::*;
use crate::yaml;

const DEFAULT_GVISOR_PLATFORM: &str = "systrap";

/// A bastion runs no nodeup. As in kOps, it has this file only if it has user data.
pub fn config(model: &Model, group: &InstanceGroup, boot: &Boot) -> Result<Option<File>, Problem> {
    if group.is_bastion() && group.spec.additional_user_data.is_empty() {
        return Ok(None);
    }
    let mut config = host(&model.cluster, group);
    config.warm_pool_images = boot.warm_pool_images(model, group);
    add_downloads(&mut config, model, group, boot)?;
    add_keys(&mut config, &model.cluster, group, boot)?;
    add_network(&mut config, model, group);
    add_runtime(&mut config, model, group)?;
    if group.has_api_server() {
        add_api_server(&mut config, model, boot)?;
    }
    if group.is_control_plane() {
        add_control_plane(&mut config, model, group);
    }
    Ok(Some(group_file(model, group, "nodeupconfig.yaml", yaml::write(&config.document()))))
}

fn host(cluster: &Cluster, group: &InstanceGroup) -> Config {
    let (spec, own) = (&cluster.spec, &group.spec);
    let is_for_group = |roles: &[Role]| roles.is_empty() || roles.contains(&own.role);
    let hooks = |hooks: &[HookSpec]| {
        let hooks = hooks.iter().filter(|hook| is_for_group(&hook.roles));
        let hooks = Vec::from_iter(hooks.map(|hook| HookSpec { roles: vec![], ..hook.clone() }));
        Some(hooks).filter(|hooks| !hooks.is_empty())
    };
    let files =
        own.file_assets.iter().chain(&spec.file_assets).filter(|file| is_for_group(&file.roles));
    let update_policy = own.update_policy.as_deref().or(spec.update_policy.as_deref());
    Config {
        cluster_name: cluster.name().into(),
        kubernetes_version: spec.kubernetes_version.trim().trim_start_matches('v').into(),
        kubelet: own.kubelet.clone().unwrap_or_default(),
        hooks: vec![hooks(&own.hooks), hooks(&spec.hooks)],
        file_assets: files.map(file_asset).collect(),
        volume_mounts: own.volume_mounts.clone(),
        packages: [&spec.packages[..], &own.packages].concat(),
        sysctl_parameters: [
            sysctl_section("instance group", &own.sysctl_parameters),
            sysctl_section("cluster", &spec.sysctl_parameters),
        ]
        .concat(),
        update_policy: update_policy.unwrap_or("automatic").into(),
        ntp_unmanaged: spec.ntp.as_ref().is_some_and(|ntp| ntp.managed == Some(false)),
        enable_lifecycle_hook: cluster
            .warm_pool(group)
            .is_some_and(|pool| pool.enable_lifecycle_hook),
        discovery_service: keys::discovery_service(cluster)
            .map(|url| DiscoveryServiceOptions { url: url.into() }),
        ..Default::default()
    }
}

/// nodeup refuses base64 that has its usual padding.
fn file_asset(file: &FileAssetSpec) -> FileAssetSpec {
    let content = file.unpadded_base64().unwrap_or(&file.content).to_owned();
    FileAssetSpec { roles: vec![], content, ..file.clone() }
}

/// The heading is kOps's, so that an adopted cluster's configuration stays as it is.
fn sysctl_section(source: &str, parameters: &[String]) -> Vec<String> {
    match parameters {
        [] => vec![],
        _ => {
            [&[format!("# Custom sysctl parameters from {source} spec"), String::new()], parameters]
                .concat()
        }
    }
}

fn add_downloads(
    config: &mut Config,
    model: &Model,
    group: &InstanceGroup,
    boot: &Boot,
) -> Result<(), Problem> {
    let gossips = model.cluster.uses_gossip()
        && !group.is_bastion()
        && boot.controller_addresses(model, group).is_empty();
    let has_protokube = group.is_control_plane() || gossips;
    if has_protokube && !model.release.capabilities.channels_pod {
        config.channels = static_pods::channel_urls(model);
    }
    for architecture in Architecture::ALL {
        let name = architecture.as_str();
        let mut programs = assets::programs(model, architecture)?;
        if has_protokube {
            programs.extend(assets::protokube(model, architecture)?);
        }
        for program in programs {
            config.assets.entry(name.into()).or_default().push(program.entry(model)?);
        }
        for image in assets::image_archives(model, group, architecture)? {
            config.images.entry(name.into()).or_default().push(image.archive(model)?);
        }
    }
    Ok(())
}

fn add_keys(
    config: &mut Config,
    cluster: &Cluster,
    group: &InstanceGroup,
    boot: &Boot,
) -> Result<(), Problem> {
    let authorities = keys::authorities(cluster, group.spec.role);
    for name in authorities.iter().chain(&keys::signers(cluster, group.spec.role)) {
        config.keypair_ids.insert(name.clone(), boot.keyset(name)?.primary_id().into());
    }
    for name in authorities {
        config.authorities.insert(name.clone(), boot.keyset(&name)?.certificates());
    }
    if keys::reads_state_store(cluster, group) {
        let store = cluster.spec.config_store.clone();
        config.config_store = Some(ConfigStoreSpec { base: String::new(), ..store });
    } else {
        // It is needed before this file can be fetched, so the user data carries it.
        config.authorities.remove(CLUSTER_CA);
    }
    Ok(())
}

fn add_network(config: &mut Config, model: &Model, group: &InstanceGroup) {
    let (cluster, capabilities) = (&model.cluster, &model.release.capabilities);
    let (spec, network) = (&cluster.spec, &cluster.spec.networking);
    let uses_eni = cluster.uses_cilium_eni();
    config.networking = NetworkingSpec {
        non_masquerade_cidr: network.non_masquerade_cidr.clone(),
        service_cluster_ip_range: network.service_cluster_ip_range.clone(),
        egress_proxy: network
            .egress_proxy
            .clone()
            .filter(|_| group.has_api_server() || cluster.uses_gossip()),
        amazon_vpc: presence(&network.amazon_vpc),
        flannel: presence(&network.flannel),
        kindnet: presence(&network.kindnet),
        kube_router: presence(&network.kube_router),
        cni: network.cni.clone().filter(|cni| cni.uses_secondary_ip),
        calico: network.calico.as_ref().map(|calico| CalicoNetworkingSpec {
            wireguard_enabled: calico.wireguard_enabled.filter(|_| capabilities.network_host_setup),
            ..Default::default()
        }),
        cilium: network.cilium.as_ref().map(|cilium| CiliumNetworkingSpec {
            ipam: if uses_eni { cilium.ipam.clone() } else { String::new() },
            ..Default::default()
        }),
        ..Default::default()
    };
    // Where pods take VPC addresses, the machine type limits how many a node can run.
    if network.amazon_vpc.is_some() || (uses_eni && capabilities.network_host_setup) {
        config.default_machine_type = group.spec.machine_type.split(',').next().map(String::from);
    }
    config.install_cni_assets = capabilities.optional_tools && cluster.installs_cni_plugins();
    config.use_cilium_etcd = cluster.uses_cilium_etcd();
    config.uses_kubenet = cluster.uses_kubenet();
    if let Some(server) = &spec.kube_api_server {
        config.service_node_port_range = server.service_node_port_range.clone();
    }

    let is_isolated = group.is_control_plane() && network.isolate_control_plane == Some(true);
    let kube_proxy = spec.kube_proxy.clone().unwrap_or_default();
    config.kube_proxy =
        Some(kube_proxy).filter(|proxy| proxy.enabled != Some(false) && !is_isolated);

    config.uses_none_dns = cluster.uses_none_dns();
    config.uses_gossip = cluster.uses_gossip();
    config.gossip = spec.gossip_config.clone().filter(|_| cluster.uses_gossip());
    if group.is_control_plane() || cluster.uses_gossip() {
        config.dns_zone = spec.dns_zone.clone();
    }
}

/// That a block is there, without its settings.
fn presence<T: Default>(block: &Option<T>) -> Option<T> {
    block.as_ref().map(|_| T::default())
}

fn add_runtime(config: &mut Config, model: &Model, group: &InstanceGroup) -> Result<(), Problem> {
    let mut containerd = match (&model.cluster.spec.containerd, &group.spec.containerd) {
        (Some(of_cluster), Some(own)) => overlay(of_cluster, own)?,
        (Some(only), None) | (None, Some(only)) => only.clone(),
        (None, None) => return Ok(()),
    };
    if !group.has_gvisor() {
        containerd.g_visor = None;
    }
    config.gvisor = group
        .spec
        .containerd
        .as_ref()
        .and_then(|own| own.g_visor.clone())
        .filter(|_| group.has_gvisor());
    if let Some(gvisor) = config.gvisor.as_mut().filter(|gvisor| gvisor.platform.is_empty()) {
        gvisor.platform = DEFAULT_GVISOR_PLATFORM.into();
    }
    config.nvidia_gpu = containerd.nvidia_gpu.clone();
    if let Some(gpu) = config.nvidia_gpu.as_mut().filter(|gpu| gpu.driver_package.is_empty()) {
        gpu.driver_package = model.release.components.nvidia_driver_package.into();
    }
    config.containerd = Some(containerd);
    Ok(())
}

fn add_api_server(config: &mut Config, model: &Model, boot: &Boot) -> Result<(), Problem> {
    let (cluster, spec) = (&model.cluster, &model.cluster.spec);
    let internal_balancer =
        || LoadBalancerAccessSpec { use_for_internal_api: true, ..Default::default() };
    config.api_server = Some(ApiServer {
        api: ApiSpec {
            load_balancer: cluster.uses_load_balancer_for_internal_api().then(internal_balancer),
            access: vec![],
            ..spec.api.clone()
        },
        authentication: spec.authentication.clone().map(|authentication| AuthenticationSpec {
            aws: presence(&authentication.aws),
            ..authentication
        }),
        cluster_dns_domain: spec.cluster_dns_domain.clone(),
        encryption_config_hash: boot.encryption_config_hash.clone(),
        kube_api_server: spec.kube_api_server.clone(),
        service_account_public_keys: boot.keyset(SERVICE_ACCOUNT)?.public_keys(),
    });
    config.api_addresses = boot.api_addresses.clone();
    config.file_assets.push(scheduler::config_file(model)?);
    config.static_manifests = vec![StaticManifest {
        key: static_pods::HEALTH_CHECK.into(),
        path: static_pods::HEALTH_CHECK_PATH.into(),
    }];
    if let Some(aws) = cluster.aws() {
        config.disable_security_group_ingress = aws.disable_security_group_ingress;
        config.elb_security_group = aws.elb_security_group.clone();
        config.nlb_security_group_mode = aws.nlb_security_group_mode.clone();
        config.node_ip_families = aws.node_ip_families.clone();
    }
    Ok(())
}

fn add_control_plane(config: &mut Config, model: &Model, group: &InstanceGroup) {
    let spec = &model.cluster.spec;
    config.control_plane = Some(ControlPlane {
        controller_manager: spec.kube_controller_manager.clone().unwrap_or_default(),
        scheduler: scheduler::flags_only(spec.kube_scheduler.clone().unwrap_or_default()),
    });
    // One of them depends on the other groups, which the group's own defaults cannot see.
    config.kubelet.node_labels.extend(model.node_labels(group));
    if model.release.capabilities.channels_pod {
        config.channels_manifest = store_url(model, static_pods::CHANNELS_PATH);
    }
    for cluster in &spec.etcd_cluster {
        config.etcd_cluster_names.push(cluster.name.clone());
        if etcd::member_groups(cluster).any(|name| name == group.name()) {
            config
                .etcd_manifests
                .push(store_url(model, &etcd::manifest_path(cluster, group.name())));
        }
    }
}
