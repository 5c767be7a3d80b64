//! Our resources, written as kOps's Terraform target would write them.

use serde_json::{Value, json};
use terraform_provider_kops::resources::*;

use super::Block;

/// What kOps's test account has attached to its shared VPC, and its one spare address.
const FOUND: [(Kind, &str); 3] = [
    (Kind::InternetGateway, "igw-1"),
    (Kind::EgressOnlyGateway, "eigw-1"),
    (Kind::ElasticIp, "eipalloc-12345678"),
];

pub fn blocks(resources: &[Resource]) -> Vec<Block> {
    let writer = Writer { resources };
    let block = |resource: &Resource| {
        let mut attributes = writer.attributes(resource)?;
        // Terraform keeps a group's tags in blocks of their own, and leaves rules without any.
        if !matches!(resource, Resource::AutoScalingGroup(_) | Resource::SecurityGroupRule(_)) {
            attributes["tags"] = json!(resource.tags());
        }
        Some((terraform_type(resource.kind()).to_owned(), attributes))
    };
    resources.iter().filter_map(block).collect()
}

fn terraform_type(kind: Kind) -> &'static str {
    match kind {
        Kind::Vpc => "aws_vpc",
        Kind::VpcCidrBlock => "aws_vpc_ipv4_cidr_block_association",
        Kind::DhcpOptions => "aws_vpc_dhcp_options",
        Kind::DhcpOptionsAssociation => "aws_vpc_dhcp_options_association",
        Kind::Subnet => "aws_subnet",
        Kind::InternetGateway => "aws_internet_gateway",
        Kind::EgressOnlyGateway => "aws_egress_only_internet_gateway",
        Kind::RouteTable => "aws_route_table",
        Kind::Route => "aws_route",
        Kind::RouteTableAssociation => "aws_route_table_association",
        Kind::ElasticIp => "aws_eip",
        Kind::NatGateway => "aws_nat_gateway",
        Kind::SecurityGroup => "aws_security_group",
        Kind::SecurityGroupRule => "aws_security_group_rule",
        Kind::KeyPair => "aws_key_pair",
        Kind::Role => "aws_iam_role",
        Kind::RolePolicy => "aws_iam_role_policy",
        Kind::RolePolicyAttachment => "aws_iam_role_policy_attachment",
        Kind::InstanceProfile => "aws_iam_instance_profile",
        Kind::OidcProvider => "aws_iam_openid_connect_provider",
        Kind::Volume => "aws_ebs_volume",
        Kind::LaunchTemplate => "aws_launch_template",
        Kind::AutoScalingGroup => "aws_autoscaling_group",
        Kind::LifecycleHook => "aws_autoscaling_lifecycle_hook",
        Kind::NetworkLoadBalancer => "aws_lb",
        Kind::Listener => "aws_lb_listener",
        Kind::TargetGroup => "aws_lb_target_group",
        Kind::ClassicLoadBalancer => "aws_elb",
        Kind::DnsZone => "aws_route53_zone_association",
        Kind::DnsAlias => "aws_route53_record",
        Kind::Queue => "aws_sqs_queue",
        Kind::EventRule => "aws_cloudwatch_event_rule",
        Kind::EventTarget => "aws_cloudwatch_event_target",
        other => other.task(),
    }
}

struct Writer<'a> {
    resources: &'a [Resource],
}

impl Writer<'_> {
    fn link(&self, link: &Ref) -> String {
        let Ref::Named(key) = link else { return link.label().to_owned() };
        let shared = self.resources.iter().find_map(|resource| match resource {
            Resource::Shared(shared) if resource.key() == *key => Some(&shared.lookup),
            _ => None,
        });
        match shared {
            Some(Lookup::Id(id)) => id.clone(),
            Some(_) => FOUND.iter().find(|(kind, _)| *kind == key.kind).unwrap().1.to_owned(),
            None => format!("<{} {}>", terraform_type(key.kind), key.name),
        }
    }

    fn links(&self, links: &[Ref]) -> Vec<String> {
        links.iter().map(|link| self.link(link)).collect()
    }

    /// The part of this kind that belongs to `whole`. Terraform writes it as an attribute.
    fn part(&self, kind: Kind, whole: &Resource) -> Option<&Resource> {
        let belongs =
            |part: &&Resource| part.kind() == kind && *part.links()[0] == whole.reference();
        self.resources.iter().find(belongs)
    }

    /// `None` for what has no block of its own.
    fn attributes(&self, resource: &Resource) -> Option<Value> {
        let link = |link| self.link(link);
        Some(match resource {
            Resource::Shared(_)
            | Resource::Stray(_)
            | Resource::VpcIpv6Block(_)
            | Resource::InstanceProfileRole(_)
            | Resource::WarmPool(_)
            | Resource::DnsPlaceholder(_) => return None,
            Resource::Vpc(vpc) => json!({
                "cidr_block": vpc.cidr,
                "enable_dns_hostnames": vpc.dns_hostnames,
                "enable_dns_support": vpc.dns_support,
                "assign_generated_ipv6_cidr_block": self.part(Kind::VpcIpv6Block, resource).is_some(),
            }),
            Resource::VpcCidrBlock(it) => json!({ "cidr_block": it.cidr, "vpc_id": link(&it.vpc) }),
            Resource::DhcpOptions(it) => {
                json!({ "domain_name": it.domain_name, "domain_name_servers": [it.domain_name_servers] })
            }
            Resource::DhcpOptionsAssociation(it) => {
                json!({ "dhcp_options_id": link(&it.options), "vpc_id": link(&it.vpc) })
            }
            Resource::Subnet(subnet) => self.subnet(subnet),
            Resource::InternetGateway(InternetGateway { vpc, .. })
            | Resource::EgressOnlyGateway(EgressOnlyGateway { vpc, .. })
            | Resource::RouteTable(RouteTable { vpc, .. }) => json!({ "vpc_id": link(vpc) }),
            Resource::Route(route) => self.route(route),
            Resource::RouteTableAssociation(it) => {
                json!({ "route_table_id": link(&it.table), "subnet_id": link(&it.subnet) })
            }
            Resource::ElasticIp(_) => json!({ "domain": "vpc" }),
            Resource::NatGateway(it) => {
                json!({ "allocation_id": link(&it.address), "subnet_id": link(&it.subnet) })
            }
            Resource::SecurityGroup(it) => {
                json!({ "name": it.name, "description": it.description, "vpc_id": link(&it.vpc) })
            }
            Resource::SecurityGroupRule(rule) => self.rule(rule),
            Resource::KeyPair(it) => json!({ "key_name": it.name, "public_key": it.public_key }),
            Resource::Role(role) => json!({
                "name": role.name,
                "assume_role_policy": role.trust_policy,
                "permissions_boundary": role.permissions_boundary,
            }),
            Resource::RolePolicy(it) => {
                json!({ "name": it.name, "role": link(&it.role), "policy": it.document })
            }
            Resource::RolePolicyAttachment(it) => {
                json!({ "role": link(&it.role), "policy_arn": it.policy_arn })
            }
            Resource::InstanceProfile(profile) => {
                let member = self.part(Kind::InstanceProfileRole, resource);
                json!({ "name": profile.name, "role": member.map(|it| link(it.links()[1])) })
            }
            Resource::OidcProvider(it) => {
                json!({ "url": it.url, "client_id_list": it.client_ids, "thumbprint_list": it.thumbprints })
            }
            Resource::Volume(volume) => {
                let mut attributes = disk(&volume.disk, "");
                attributes["availability_zone"] = json!(volume.zone);
                attributes
            }
            Resource::LaunchTemplate(template) => self.launch_template(template),
            Resource::AutoScalingGroup(group) => {
                self.scaling_group(group, self.part(Kind::WarmPool, resource))
            }
            Resource::LifecycleHook(hook) => json!({
                "name": hook.name,
                "autoscaling_group_name": link(&hook.group),
                "default_result": hook.default_result,
                "heartbeat_timeout": hook.heartbeat_timeout,
                "lifecycle_transition": hook.transition,
            }),
            Resource::NetworkLoadBalancer(balancer) => self.network_balancer(balancer),
            Resource::Listener(listener) => json!({
                "load_balancer_arn": link(&listener.balancer),
                "port": listener.port,
                "protocol": listener.certificate.as_ref().map_or("TCP", |_| "TLS"),
                "certificate_arn": listener.certificate,
                "ssl_policy": listener.ssl_policy,
                "default_action": [{ "type": "forward", "target_group_arn": link(&listener.target_group) }],
            }),
            Resource::TargetGroup(group) => self.target_group(group),
            Resource::ClassicLoadBalancer(balancer) => self.classic_balancer(balancer),
            Resource::DnsZone(zone) => {
                // The test account's shared VPC is associated with its private zones already.
                let vpc = zone.private_vpc.as_ref().map(link).filter(|it| it.starts_with('<'))?;
                json!({ "zone_id": zone.id, "vpc_id": vpc })
            }
            Resource::DnsAlias(alias) => {
                let target = link(&alias.balancer);
                json!({
                    "name": alias.name,
                    "type": alias.record_type,
                    "zone_id": alias.zone_id,
                    "alias": [{ "evaluate_target_health": false, "name": target, "zone_id": target }],
                })
            }
            Resource::Queue(it) => {
                json!({ "name": it.name, "message_retention_seconds": it.retention_seconds, "policy": it.policy })
            }
            Resource::EventRule(it) => json!({ "name": it.name, "event_pattern": it.pattern }),
            Resource::EventTarget(it) => json!({ "rule": link(&it.rule), "arn": link(&it.queue) }),
        })
    }

    fn subnet(&self, subnet: &Subnet) -> Value {
        let (ipv4, ipv6) = (subnet.cidr.is_some(), subnet.ipv6_cidr.is_some());
        let named = subnet.resource_based_naming;
        json!({
            "vpc_id": self.link(&subnet.vpc),
            "availability_zone": subnet.zone,
            "cidr_block": subnet.cidr,
            "ipv6_cidr_block": subnet.ipv6_cidr,
            "assign_ipv6_address_on_creation": if_set(subnet.assign_ipv6_on_creation),
            "ipv6_native": if_set(!ipv4),
            "enable_dns64": if_set(!ipv4),
            "private_dns_hostname_type_on_launch": named.then_some("resource-name"),
            "enable_resource_name_dns_a_record_on_launch": if_set(named && ipv4),
            "enable_resource_name_dns_aaaa_record_on_launch": if_set(named && ipv6),
        })
    }

    fn route(&self, route: &Route) -> Value {
        let target = match route.target {
            RouteTarget::InternetGateway(_) => "gateway_id",
            RouteTarget::EgressOnlyGateway(_) => "egress_only_gateway_id",
            RouteTarget::NatGateway(_) => "nat_gateway_id",
            RouteTarget::Instance(_) => "instance_id",
            RouteTarget::TransitGateway(_) => "transit_gateway_id",
            RouteTarget::PeeringConnection(_) => "vpc_peering_connection_id",
        };
        json!({
            "route_table_id": self.link(&route.table),
            format!("destination_{}cidr_block", family(&route.destination)): route.destination,
            target: self.link(route.target.link()),
        })
    }

    fn rule(&self, rule: &SecurityGroupRule) -> Value {
        let (peer_key, peer) = match &rule.peer {
            Peer::Cidr(cidr) => (format!("{}cidr_blocks", family(cidr)), json!([cidr])),
            Peer::PrefixList(id) => ("prefix_list_ids".into(), json!([id])),
            Peer::Group(group) => ("source_security_group_id".into(), json!(self.link(group))),
        };
        // Terraform wants ports even for a protocol that has none.
        let (from, to) = match (rule.protocol.as_str(), rule.ports) {
            (SecurityGroupRule::ALL_PROTOCOLS, Ports::ANY) => (0, 0),
            ("4", Ports::ANY) => (0, 65535),
            (_, Ports { from, to }) => (from, to),
        };
        json!({
            "security_group_id": self.link(&rule.group),
            "type": if rule.direction == Direction::Egress { "egress" } else { "ingress" },
            "protocol": rule.protocol,
            "from_port": from,
            "to_port": to,
            peer_key: peer,
        })
    }

    fn launch_template(&self, template: &LaunchTemplate) -> Value {
        let interface = template.tags_interfaces.then_some("network-interface");
        let tagged = ["instance", "volume"].into_iter().chain(interface);
        let tagged = Vec::from_iter(
            tagged.map(|kind| json!({ "resource_type": kind, "tags": template.tags })),
        );
        let market = |spot: &Spot| {
            let options = json!({
                "max_price": spot.max_price,
                "block_duration_minutes": spot.duration_minutes,
                "instance_interruption_behavior": spot.interruption_behavior,
            });
            json!([{ "market_type": "spot", "spot_options": [options] }])
        };
        let metadata = json!({
            "http_endpoint": "enabled",
            "http_protocol_ipv6": if template.metadata_ipv6 { "enabled" } else { "disabled" },
            "http_put_response_hop_limit": template.metadata_hop_limit,
            "http_tokens": template.metadata_tokens,
        });
        let interface = json!({
            "associate_public_ip_address": template.associate_public_ip,
            "delete_on_termination": true,
            "ipv6_address_count": template.ipv6_address_count,
            "security_groups": self.links(&template.security_groups),
        });
        json!({
            "name": template.name,
            "image_id": template.image_id,
            "instance_type": template.instance_type,
            "key_name": template.key_pair.as_ref().map(|it| self.link(it)),
            "iam_instance_profile": block("name", template.instance_profile.as_ref().map(|it| self.link(it))),
            "block_device_mappings": Vec::from_iter(template.block_devices.iter().map(block_device)),
            "ebs_optimized": template.ebs_optimized,
            "credit_specification": block("cpu_credits", template.cpu_credits.clone()),
            "placement": block("tenancy", template.tenancy.clone()),
            "instance_market_options": template.spot.as_ref().map(market),
            "monitoring": [{ "enabled": template.detailed_monitoring }],
            "metadata_options": [metadata],
            "network_interfaces": [interface],
            "tag_specifications": tagged,
        })
    }

    fn scaling_group(&self, group: &AutoScalingGroup, warm_pool: Option<&Resource>) -> Value {
        let template = self.link(&group.launch_template);
        let tag = |(key, value)| json!({ "key": key, "value": value, "propagate_at_launch": true });
        let mut attributes = json!({
            "name": group.name,
            "min_size": group.min_size,
            "max_size": group.max_size,
            "vpc_zone_identifier": self.links(&group.subnets),
            "target_group_arns": self.links(&group.target_groups),
            "load_balancers": self.links(&group.classic_load_balancers),
            "enabled_metrics": group.metrics,
            "metrics_granularity": "1Minute",
            "suspended_processes": group.suspended_processes,
            "protect_from_scale_in": group.protect_from_scale_in,
            "capacity_rebalance": if_set(group.capacity_rebalance),
            "max_instance_lifetime": group.max_instance_lifetime,
            "tag": Vec::from_iter(group.tags.iter().map(tag)),
        });
        match &group.mixed_instances {
            Some(mixed) => attributes["mixed_instances_policy"] = mixed_instances(mixed, &template),
            None => {
                attributes["launch_template"] = json!([{ "id": template, "version": "$Latest" }])
            }
        }
        if let Some(Resource::WarmPool(pool)) = warm_pool {
            attributes["warm_pool"] = json!([{ "min_size": pool.min_size, "max_group_prepared_capacity": pool.max_size }]);
        }
        attributes
    }

    fn network_balancer(&self, balancer: &NetworkLoadBalancer) -> Value {
        let mapping = |mapping: &SubnetMapping| {
            json!({
                "subnet_id": self.link(&mapping.subnet),
                "allocation_id": mapping.allocation_id,
                "private_ipv4_address": mapping.private_ipv4_address,
            })
        };
        json!({
            "name": balancer.aws_name,
            "load_balancer_type": "network",
            "internal": balancer.internal,
            "ip_address_type": balancer.dual_stack.then_some("dualstack"),
            "enable_cross_zone_load_balancing": balancer.cross_zone,
            "security_groups": self.links(&balancer.security_groups),
            "subnet_mapping": Vec::from_iter(balancer.subnets.iter().map(mapping)),
            "access_logs": balancer.access_log.as_ref().map(|log| access_log(log, "prefix")),
        })
    }

    fn target_group(&self, group: &TargetGroup) -> Value {
        let check = &group.health_check;
        json!({
            "name": group.name,
            "vpc_id": self.link(&group.vpc),
            "protocol": group.protocol,
            "port": group.port,
            "connection_termination": group.attributes["deregistration_delay.connection_termination.enabled"],
            "deregistration_delay": group.attributes["deregistration_delay.timeout_seconds"],
            "health_check": [{
                "protocol": check.protocol,
                "path": check.path,
                "interval": check.interval,
                "healthy_threshold": check.healthy_threshold,
                "unhealthy_threshold": check.unhealthy_threshold,
            }],
        })
    }

    fn classic_balancer(&self, balancer: &ClassicLoadBalancer) -> Value {
        let listener = |(port, listener): (&i32, &ClassicListener)| {
            let protocol = listener.certificate.as_ref().map_or("TCP", |_| "SSL");
            json!({
                "lb_port": port,
                "lb_protocol": protocol,
                "instance_port": listener.instance_port,
                "instance_protocol": protocol,
                "ssl_certificate_id": listener.certificate,
            })
        };
        let check = &balancer.health_check;
        json!({
            "name": balancer.aws_name,
            "internal": if_set(balancer.internal),
            "subnets": self.links(&balancer.subnets),
            "security_groups": self.links(&balancer.security_groups),
            "listener": Vec::from_iter(balancer.listeners.iter().map(listener)),
            "idle_timeout": balancer.idle_timeout,
            "connection_draining": balancer.connection_draining.is_some(),
            "connection_draining_timeout": balancer.connection_draining,
            "cross_zone_load_balancing": balancer.cross_zone,
            "access_logs": balancer.access_log.as_ref().map(|log| access_log(log, "bucket_prefix")),
            "health_check": [{
                "target": check.target,
                "interval": check.interval,
                "timeout": check.timeout,
                "healthy_threshold": check.healthy_threshold,
                "unhealthy_threshold": check.unhealthy_threshold,
            }],
        })
    }
}

fn mixed_instances(mixed: &MixedInstances, template: &str) -> Value {
    let overrides = mixed.instance_types.iter().map(|name| json!({ "instance_type": name }));
    json!([{
        "instances_distribution": [{
            "on_demand_allocation_strategy": mixed.on_demand_allocation_strategy,
            "on_demand_base_capacity": mixed.on_demand_base,
            "on_demand_percentage_above_base_capacity": mixed.on_demand_percentage_above_base,
            "spot_allocation_strategy": mixed.spot_allocation_strategy,
            "spot_instance_pools": mixed.spot_instance_pools,
            "spot_max_price": mixed.spot_max_price.as_deref().unwrap_or_default(),
        }],
        "launch_template": [{
            "launch_template_specification": [{ "launch_template_id": template, "version": "$Latest" }],
            "override": Vec::from_iter(overrides),
        }],
    }])
}

fn block_device((name, device): (&String, &BlockDevice)) -> Value {
    match device {
        BlockDevice::InstanceStore(store) => json!({ "device_name": name, "virtual_name": store }),
        BlockDevice::Ebs { disk: settings, .. } => {
            let mut ebs = disk(settings, "volume_");
            // The Terraform target writes this whatever the spec says. The direct one obeys it.
            ebs["delete_on_termination"] = json!(true);
            json!({ "device_name": name, "ebs": [ebs] })
        }
    }
}

fn disk(disk: &Disk, prefix: &str) -> Value {
    json!({
        format!("{prefix}size"): disk.size_gib,
        format!("{prefix}type"): disk.volume_type,
        "iops": disk.iops,
        "throughput": disk.throughput,
        "encrypted": disk.encrypted,
        "kms_key_id": disk.kms_key,
    })
}

fn access_log(log: &AccessLog, prefix_key: &str) -> Value {
    let prefix = Some(&log.prefix).filter(|prefix| !prefix.is_empty());
    json!([{ "enabled": true, "bucket": log.bucket, prefix_key: prefix, "interval": log.interval_minutes }])
}

/// A block with one attribute, or nothing.
fn block(key: &str, value: Option<String>) -> Option<Value> {
    value.map(|value| json!([{ key: value }]))
}

fn if_set(flag: bool) -> Option<bool> {
    flag.then_some(true)
}

fn family(cidr: &str) -> &'static str {
    if cidr.contains(':') { "ipv6_" } else { "" }
}
