//! The queue that tells the node termination handler which instances are about to go.

use serde_json::{Value, json};

use super::{Cloud, iam};
use crate::model::names::event_rule_prefix;
use crate::resources::{EventRule, EventTarget, LifecycleHook, Queue, Ref};
use crate::spec::InstanceGroup;

/// How long the handler has to drain a node. An older message is of no use.
const NOTICE_SECONDS: i32 = 300;

impl Cloud<'_> {
    pub(super) fn add_termination_queue(&mut self) {
        let model = self.model;
        let Some(handler) = model.cluster.termination_queue() else { return };
        let name = model.termination_queue_name();
        let facts = &model.facts;
        let arn =
            format!("arn:{}:sqs:{}:{}:{name}", facts.partition, facts.region, facts.account_id);
        let policy = iam::document(vec![json!({
            "Effect": "Allow",
            "Principal": { "Service": ["events.amazonaws.com", "sqs.amazonaws.com"] },
            "Action": "sqs:SendMessage",
            "Resource": arn,
        })]);
        let tags = model.tags(&name);
        let queue = self.add(Queue { name, retention_seconds: NOTICE_SECONDS, policy, tags });
        for (event, pattern) in events(handler.enable_rebalance_draining == Some(true)) {
            let name = event_rule_prefix(model.cluster.name()) + event;
            let rule = self.add(EventRule { tags: model.tags(&name), name, pattern });
            self.add(EventTarget { rule, queue: queue.clone() });
        }
    }

    pub(super) fn add_termination_hook(&mut self, group: &InstanceGroup, scaling_group: Ref) {
        if self.model.cluster.termination_queue().is_some() {
            self.add(LifecycleHook {
                group: scaling_group,
                name: format!("{}-NTHLifecycleHook", group.name()),
                transition: "autoscaling:EC2_INSTANCE_TERMINATING".into(),
                default_result: "CONTINUE".into(),
                heartbeat_timeout: NOTICE_SECONDS,
            });
        }
    }
}

fn events(with_rebalancing: bool) -> Vec<(&'static str, Value)> {
    let pattern = |source: &str, kind: &str| json!({ "source": [source], "detail-type": [kind] });
    let mut maintenance = pattern("aws.health", "AWS Health Event");
    maintenance["detail"] = json!({ "service": ["EC2"], "eventTypeCategory": ["scheduledChange"] });
    let mut events = vec![
        ("ASGLifecycle", pattern("aws.autoscaling", "EC2 Instance-terminate Lifecycle Action")),
        ("SpotInterruption", pattern("aws.ec2", "EC2 Spot Instance Interruption Warning")),
        ("InstanceStateChange", pattern("aws.ec2", "EC2 Instance State-change Notification")),
        ("InstanceScheduledChange", maintenance),
    ];
    if with_rebalancing {
        let advice = pattern("aws.ec2", "EC2 Instance Rebalance Recommendation");
        events.push(("RebalanceRecommendation", advice));
    }
    events
}
