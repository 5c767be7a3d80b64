//! The lists that both a cluster's resources and its fleet are read from, each asked for once.

use std::sync::Arc;

use aws_sdk_autoscaling::types::{AutoScalingGroup, Filter};
use aws_sdk_ec2::types::LaunchTemplate;

use super::filters::{owned_by, ownership};
use super::{Result, Session};
use crate::memo::Memo;

pub(super) struct Listings<'a> {
    pub session: &'a Session,
    pub cluster: &'a str,
    /// Auto Scaling throttles a list of groups sooner when it has their instances.
    pub with_members: bool,
    groups: Memo<(), Arc<[AutoScalingGroup]>>,
    templates: Memo<(), Arc<[LaunchTemplate]>>,
}

impl<'a> Listings<'a> {
    pub fn new(session: &'a Session, cluster: &'a str) -> Self {
        Self {
            session,
            cluster,
            with_members: true,
            groups: Memo::default(),
            templates: Memo::default(),
        }
    }

    pub async fn groups(&self) -> Result<Arc<[AutoScalingGroup]>> {
        let list = async {
            let owned = Filter::builder().name(ownership(self.cluster)).values("owned").build();
            let call = self.session.autoscaling().describe_auto_scaling_groups().filters(owned);
            let call = call.include_instances(self.with_members);
            Ok(call.max_records(100).into_paginator().items().send().try_collect().await?.into())
        };
        self.groups.get((), list).await
    }

    pub async fn templates(&self) -> Result<Arc<[LaunchTemplate]>> {
        let list = async {
            let owned = owned_by(self.cluster);
            let call = self.session.ec2().describe_launch_templates().filters(owned);
            Ok(call.max_results(200).into_paginator().items().send().try_collect().await?.into())
        };
        self.templates.get((), list).await
    }

    pub fn forget(&self) {
        self.groups.forget(&());
        self.templates.forget(&());
    }
}
