//! Launch templates. A change adds a version, which is then made the default.

use aws_sdk_ec2::types::{
    self, CreditSpecificationRequest, LaunchTemplateBlockDeviceMapping,
    LaunchTemplateBlockDeviceMappingRequest, LaunchTemplateEbsBlockDeviceRequest,
    LaunchTemplateIamInstanceProfileSpecificationRequest,
    LaunchTemplateInstanceMarketOptionsRequest, LaunchTemplateInstanceMetadataOptionsRequest,
    LaunchTemplateInstanceMetadataProtocolIpv6 as MetadataIpv6,
    LaunchTemplateInstanceNetworkInterfaceSpecificationRequest, LaunchTemplatePlacementRequest,
    LaunchTemplateSpotMarketOptionsRequest, LaunchTemplateTagSpecificationRequest,
    LaunchTemplatesMonitoringRequest, MarketType, RequestLaunchTemplateData, ResourceType,
    ResponseLaunchTemplateData,
};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::ec2::{read_tags, stray, tag_list, tagging};
use super::observe::Scope;
use super::{Cloud, Depth, Result, gather, ids, made, non_empty, required, text};
use crate::reconcile::{Details, Found, Owner, settings_differ};
use crate::resources::{BlockDevice, Disk, Kind, LaunchTemplate, Ref, Spot, UserData};

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let templates = scope.listings.templates().await?;
    gather(templates.iter().map(|template| observe_one(scope, template)).collect()).await
}

async fn observe_one(scope: &Scope<'_>, template: &types::LaunchTemplate) -> Result<Vec<Found>> {
    let cloud = scope.cloud;
    let (id, name) = (text(template.launch_template_id()), text(template.launch_template_name()));
    let tags = read_tags(template.tags());
    if !scope.wants(Kind::LaunchTemplate, &name) {
        match (scope.depth, Owner::from_tags(&cloud.cluster, &tags)) {
            (Depth::Everything, _) => return Ok(vec![stray(Kind::LaunchTemplate, id, name)]),
            (Depth::Leftovers, Owner::Provider) => {}
            _ => return Ok(vec![]),
        }
    }
    let call = cloud.session.ec2().describe_launch_template_versions().launch_template_id(&id);
    let versions = call.versions("$Latest").send().await?.launch_template_versions;
    let latest = required(versions.and_then(|mut versions| versions.pop()))?;
    let data = required(latest.launch_template_data())?;
    let launch_tags =
        data.tag_specifications().first().map(|spec| read_tags(spec.tags())).unwrap_or_default();
    let revision = latest.version_number().unwrap_or_default().unsigned_abs();
    let found = cloud.found(id, LaunchTemplate { name, tags, ..read(data) });
    let found = found.with(Details { launch_tags, revision, ..Details::default() });
    let is_behind = template.default_version_number() != latest.version_number();
    Ok(vec![found.unfinished_if(is_behind, "defaulting to an old version")])
}

fn read(data: &ResponseLaunchTemplateData) -> LaunchTemplate {
    let interface = data.network_interfaces().first();
    let metadata = data.metadata_options();
    let profile = data.iam_instance_profile().and_then(|profile| non_empty(profile.name()));
    let spot = data.instance_market_options().and_then(|market| market.spot_options());
    let user_data = BASE64_STANDARD.decode(data.user_data().unwrap_or_default());
    LaunchTemplate {
        image_id: text(data.image_id()),
        instance_type: non_empty(data.instance_type().map(|name| name.as_str())),
        key_pair: non_empty(data.key_name()).map(|name| Ref::to(Kind::KeyPair, name)),
        instance_profile: profile.map(|name| Ref::to(Kind::InstanceProfile, name)),
        security_groups: interface.iter().flat_map(|one| one.groups()).map(Ref::id).collect(),
        associate_public_ip: interface.and_then(|one| one.associate_public_ip_address())
            == Some(true),
        ipv6_address_count: interface.and_then(|one| one.ipv6_address_count()).unwrap_or_default(),
        block_devices: data.block_device_mappings().iter().map(read_device).collect(),
        ebs_optimized: data.ebs_optimized(),
        detailed_monitoring: data.monitoring().and_then(|monitoring| monitoring.enabled())
            == Some(true),
        metadata_tokens: text(
            metadata.and_then(|options| options.http_tokens()).map(|state| state.as_str()),
        ),
        metadata_hop_limit: metadata
            .and_then(|options| options.http_put_response_hop_limit())
            .unwrap_or(1),
        metadata_ipv6: metadata.and_then(|options| options.http_protocol_ipv6())
            == Some(&MetadataIpv6::Enabled),
        cpu_credits: non_empty(
            data.credit_specification().and_then(|credits| credits.cpu_credits()),
        ),
        tenancy: non_empty(
            data.placement().and_then(|place| place.tenancy()).map(|name| name.as_str()),
        ),
        spot: spot.map(|spot| Spot {
            max_price: text(spot.max_price()),
            duration_minutes: spot.block_duration_minutes(),
            interruption_behavior: non_empty(
                spot.instance_interruption_behavior().map(|name| name.as_str()),
            ),
        }),
        // What cannot be decoded cannot be ours, and so differs.
        user_data: UserData(user_data.unwrap_or_default()),
        ..LaunchTemplate::default()
    }
}

fn read_device(mapping: &LaunchTemplateBlockDeviceMapping) -> (String, BlockDevice) {
    let device = match mapping.ebs() {
        None => BlockDevice::InstanceStore(text(mapping.virtual_name())),
        Some(ebs) => BlockDevice::Ebs {
            disk: Disk {
                size_gib: ebs.volume_size().unwrap_or_default(),
                volume_type: text(ebs.volume_type().map(|name| name.as_str())),
                iops: ebs.iops(),
                throughput: ebs.throughput(),
                encrypted: ebs.encrypted() == Some(true),
                kms_key: non_empty(ebs.kms_key_id()),
            },
            delete_on_termination: ebs.delete_on_termination() == Some(true),
        },
    };
    (text(mapping.device_name()), device)
}

fn request(new: &LaunchTemplate) -> RequestLaunchTemplateData {
    let interface = LaunchTemplateInstanceNetworkInterfaceSpecificationRequest::builder()
        .device_index(0)
        .delete_on_termination(true)
        .associate_public_ip_address(new.associate_public_ip)
        .ipv6_address_count(new.ipv6_address_count)
        .set_groups(Some(ids(&new.security_groups)));
    let metadata = LaunchTemplateInstanceMetadataOptionsRequest::builder()
        .http_tokens(new.metadata_tokens.as_str().into())
        .http_put_response_hop_limit(new.metadata_hop_limit)
        .http_protocol_ipv6(if new.metadata_ipv6 {
            MetadataIpv6::Enabled
        } else {
            MetadataIpv6::Disabled
        });
    let tagged = [ResourceType::Instance, ResourceType::Volume]
        .into_iter()
        .chain(new.tags_interfaces.then_some(ResourceType::NetworkInterface))
        .map(|what| {
            LaunchTemplateTagSpecificationRequest::builder()
                .resource_type(what)
                .set_tags(tag_list(&new.tags))
                .build()
        });
    let profile = |link: &Ref| {
        LaunchTemplateIamInstanceProfileSpecificationRequest::builder().name(link.label()).build()
    };
    let credits =
        |credits: &String| CreditSpecificationRequest::builder().cpu_credits(credits).build();
    let placement =
        |tenancy: &str| LaunchTemplatePlacementRequest::builder().tenancy(tenancy.into()).build();
    let user_data = &new.user_data.0;
    RequestLaunchTemplateData::builder()
        .image_id(&new.image_id)
        .set_instance_type(new.instance_type.as_deref().map(Into::into))
        .set_key_name(new.key_pair.as_ref().map(|link| link.label().to_owned()))
        .set_iam_instance_profile(new.instance_profile.as_ref().map(profile))
        .network_interfaces(interface.build())
        .set_block_device_mappings(Some(new.block_devices.iter().map(device_request).collect()))
        .disable_api_termination(false)
        .set_ebs_optimized(new.ebs_optimized)
        .monitoring(
            LaunchTemplatesMonitoringRequest::builder().enabled(new.detailed_monitoring).build(),
        )
        .metadata_options(metadata.build())
        .set_credit_specification(new.cpu_credits.as_ref().map(credits))
        .set_placement(new.tenancy.as_deref().map(placement))
        .set_instance_market_options(new.spot.as_ref().map(market_request))
        .set_user_data((!user_data.is_empty()).then(|| BASE64_STANDARD.encode(user_data)))
        .set_tag_specifications(Some(tagged.collect()))
        .build()
}

fn device_request(
    (name, device): (&String, &BlockDevice),
) -> LaunchTemplateBlockDeviceMappingRequest {
    let mapping = LaunchTemplateBlockDeviceMappingRequest::builder().device_name(name);
    match device {
        BlockDevice::InstanceStore(virtual_name) => mapping.virtual_name(virtual_name).build(),
        BlockDevice::Ebs { disk, delete_on_termination } => {
            let disk = disk.effective();
            let ebs = LaunchTemplateEbsBlockDeviceRequest::builder()
                .volume_size(disk.size_gib)
                .volume_type(disk.volume_type.as_str().into())
                .set_iops(disk.iops)
                .set_throughput(disk.throughput)
                .encrypted(disk.encrypted)
                .set_kms_key_id(disk.kms_key)
                .delete_on_termination(*delete_on_termination);
            mapping.ebs(ebs.build()).build()
        }
    }
}

fn market_request(spot: &Spot) -> LaunchTemplateInstanceMarketOptionsRequest {
    let options = LaunchTemplateSpotMarketOptionsRequest::builder()
        .max_price(&spot.max_price)
        .set_block_duration_minutes(spot.duration_minutes)
        .set_instance_interruption_behavior(spot.interruption_behavior.as_deref().map(Into::into));
    let market =
        LaunchTemplateInstanceMarketOptionsRequest::builder().market_type(MarketType::Spot);
    market.spot_options(options.build()).build()
}

pub async fn create(cloud: &Cloud, new: &LaunchTemplate) -> Result<Found> {
    let call = (cloud.session.ec2().create_launch_template())
        .launch_template_name(&new.name)
        .launch_template_data(request(new))
        .tag_specifications(tagging(ResourceType::LaunchTemplate, &new.tags));
    let id = call.send().await?.launch_template.and_then(|template| template.launch_template_id);
    let details = Details { launch_tags: new.tags.clone(), revision: 1, ..Details::default() };
    Ok(made(required(id)?, new.clone()).with(details))
}

pub async fn update(cloud: &Cloud, found: &Found, new: &LaunchTemplate) -> Result<Details> {
    let ec2 = cloud.session.ec2();
    let mut version = found.details.revision;
    // A needless version would make every instance outdated.
    if settings_differ(&found.clone().unfinished_if(false, ""), &new.clone().into()) {
        let call = ec2.create_launch_template_version().launch_template_id(&found.id);
        let created = call.launch_template_data(request(new)).send().await?.launch_template_version;
        version = required(created.and_then(|created| created.version_number))?.unsigned_abs();
    }
    ec2.modify_launch_template()
        .launch_template_id(&found.id)
        .default_version(version.to_string())
        .send()
        .await?;
    Ok(Details { revision: version, ..found.details.clone() })
}

pub async fn delete(cloud: &Cloud, id: &str) -> Result<()> {
    cloud.session.ec2_unhurried().delete_launch_template().launch_template_id(id).send().await?;
    Ok(())
}
