//! IAM policy documents, and the kinds of grant that they are made of.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::model::Model;
use crate::release::permissions::{Actions, Permissions};

pub const RESOURCE_TAG: &str = "aws:ResourceTag/KubernetesCluster";
const REQUEST_TAG: &str = "aws:RequestTag/KubernetesCluster";

pub fn document(statements: Vec<Value>) -> Value {
    json!({ "Version": "2012-10-17", "Statement": statements })
}

/// How far a grant on all resources is narrowed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// To the use of a key by EC2 or S3 on the caller's behalf.
    ViaStorage,
    Anywhere,
    /// To resources that carry the cluster's tag.
    Tagged,
    /// To requests that put the cluster's tag on what they create.
    Tagging,
}

/// Grants of one scope share a statement, which keeps a role under IAM's size limit.
pub struct Policy<'a> {
    pub model: &'a Model,
    statements: Vec<Value>,
    grants: BTreeSet<(Scope, String)>,
}

impl<'a> Policy<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, statements: Vec::new(), grants: BTreeSet::new() }
    }

    pub fn grant(&mut self, scope: Scope, service: &str, actions: &[&str]) {
        self.grants.extend(actions.iter().map(|action| (scope, format!("{service}:{action}"))));
    }

    /// What one program needs in each line that may be running.
    pub fn grant_by_release(&mut self, program: fn(&Permissions) -> &Actions) {
        for release in self.model.running_releases() {
            let Actions { anywhere, tagged } = program(&release.permissions);
            for (scope, actions) in [(Scope::Anywhere, anywhere), (Scope::Tagged, tagged)] {
                self.grants.extend(actions.iter().map(|action| (scope, action.to_string())));
            }
        }
    }

    pub fn allow(&mut self, actions: impl Into<Value>, resources: impl Into<Value>) {
        self.statements.push(allow(actions.into(), resources.into(), None));
    }

    pub fn allow_if(
        &mut self,
        actions: impl Into<Value>,
        resources: impl Into<Value>,
        condition: Value,
    ) {
        self.statements.push(allow(actions.into(), resources.into(), Some(condition)));
    }

    /// Lets EC2 resources be created with the cluster's tag, and their other tags be changed later.
    pub fn grant_ec2_creation(&mut self, actions: &[&str], kinds: &[&str]) {
        let cluster = self.model.cluster.name();
        let resources: Vec<_> = kinds.iter().map(|kind| self.ec2_arn(kind)).collect();
        self.grant(Scope::Tagging, "ec2", actions);
        self.allow_if(
            "ec2:CreateTags",
            resources.clone(),
            json!({ "StringEquals": { REQUEST_TAG: cluster, "ec2:CreateAction": actions } }),
        );
        self.allow_if(
            ["ec2:CreateTags", "ec2:DeleteTags"],
            resources,
            json!({ "Null": { REQUEST_TAG: "true" }, "StringEquals": { RESOURCE_TAG: cluster } }),
        );
    }

    /// The ARN of a resource whose name holds no region or account.
    pub fn global_arn(&self, service: &str, resource: &str) -> String {
        format!("arn:{}:{service}:::{resource}", self.model.facts.partition)
    }

    /// Every EC2 resource of one kind.
    pub fn ec2_arn(&self, kind: &str) -> String {
        format!("arn:{}:ec2:*:*:{kind}/*", self.model.facts.partition)
    }

    pub fn into_statements(mut self) -> Vec<Value> {
        for scope in [Scope::ViaStorage, Scope::Anywhere, Scope::Tagged, Scope::Tagging] {
            let granted = self.grants.iter().filter(|(granted, _)| *granted == scope);
            let actions = match granted.map(|(_, action)| action.as_str()).collect::<Vec<_>>()[..] {
                [] => continue,
                [only] => Value::from(only),
                ref several => Value::from(several),
            };
            self.statements.push(allow(actions, "*".into(), self.condition(scope)));
        }
        // Creating a group is also authorised against its VPC, which the request does not tag.
        let create_group = "ec2:CreateSecurityGroup";
        if self.grants.contains(&(Scope::Tagging, create_group.to_owned())) {
            self.allow(create_group, self.ec2_arn("vpc"));
        }
        self.statements
    }

    fn condition(&self, scope: Scope) -> Option<Value> {
        let cluster = self.model.cluster.name();
        match scope {
            Scope::ViaStorage => {
                let ec2 = format!("ec2.{}.amazonaws.com", self.model.facts.region);
                Some(json!({ "StringLike": { "kms:ViaService": [ec2, "s3.*.amazonaws.com"] } }))
            }
            Scope::Anywhere => None,
            Scope::Tagged => Some(json!({ "StringEquals": { RESOURCE_TAG: cluster } })),
            Scope::Tagging => Some(json!({ "StringEquals": { REQUEST_TAG: cluster } })),
        }
    }
}

fn allow(actions: Value, resources: Value, condition: Option<Value>) -> Value {
    let mut statement = json!({ "Effect": "Allow", "Action": actions, "Resource": resources });
    if let Some(condition) = condition {
        statement["Condition"] = condition;
    }
    statement
}
