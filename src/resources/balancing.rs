//! Load balancers. Their `name` is the `Name` tag; `aws_name` is the short one that AWS requires.

use std::collections::BTreeMap;

use super::{Ref, Tags};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct NetworkLoadBalancer {
    pub name: String,
    pub aws_name: String,
    pub internal: bool,
    pub dual_stack: bool,
    pub subnets: Vec<SubnetMapping>,
    pub security_groups: Vec<Ref>,
    pub cross_zone: bool,
    pub access_log: Option<AccessLog>,
    pub tags: Tags,
}

impl NetworkLoadBalancer {
    pub fn subnet_links(&self) -> Vec<Ref> {
        self.subnets.iter().map(|mapping| mapping.subnet.clone()).collect()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct SubnetMapping {
    pub subnet: Ref,
    pub private_ipv4_address: Option<String>,
    pub allocation_id: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct AccessLog {
    pub bucket: String,
    /// Empty for the top of the bucket.
    pub prefix: String,
    /// Only a Classic load balancer has one.
    pub interval_minutes: Option<i32>,
}

/// TLS when it has a certificate, otherwise TCP.
#[derive(Debug, Clone, PartialEq)]
pub struct Listener {
    pub balancer: Ref,
    pub port: i32,
    pub target_group: Ref,
    pub certificate: Option<String>,
    pub ssl_policy: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TargetGroup {
    /// Both the `Name` tag and the name in AWS.
    pub name: String,
    pub vpc: Ref,
    /// `TCP` or `TLS`.
    pub protocol: String,
    pub port: i32,
    pub health_check: TargetHealthCheck,
    /// Attributes that are not listed keep their values.
    pub attributes: BTreeMap<String, String>,
    pub tags: Tags,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TargetHealthCheck {
    /// `TCP` or `HTTPS`.
    pub protocol: String,
    pub path: Option<String>,
    pub interval: i32,
    pub healthy_threshold: i32,
    pub unhealthy_threshold: i32,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ClassicLoadBalancer {
    pub name: String,
    pub aws_name: String,
    pub internal: bool,
    pub subnets: Vec<Ref>,
    pub security_groups: Vec<Ref>,
    /// By the load balancer's port.
    pub listeners: BTreeMap<i32, ClassicListener>,
    pub health_check: ClassicHealthCheck,
    pub idle_timeout: i32,
    /// How long connections drain, in seconds.
    pub connection_draining: Option<i32>,
    pub cross_zone: bool,
    pub access_log: Option<AccessLog>,
    pub tags: Tags,
}

/// SSL on both sides when it has a certificate, otherwise TCP.
#[derive(Debug, Clone, PartialEq)]
pub struct ClassicListener {
    pub instance_port: i32,
    pub certificate: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ClassicHealthCheck {
    /// Such as `SSL:443`.
    pub target: String,
    pub interval: i32,
    pub timeout: i32,
    pub healthy_threshold: i32,
    pub unhealthy_threshold: i32,
}
