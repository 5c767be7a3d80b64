//! The queue of the node termination handler, and the EventBridge rules that fill it.

use serde_json::Value;

use super::{Ref, Tags};

#[derive(Debug, Clone, PartialEq)]
pub struct Queue {
    pub name: String,
    pub retention_seconds: i32,
    pub policy: Value,
    pub tags: Tags,
}

#[derive(Debug, Clone, PartialEq)]
pub struct EventRule {
    pub name: String,
    pub pattern: Value,
    pub tags: Tags,
}

#[derive(Debug, Clone, PartialEq)]
pub struct EventTarget {
    pub rule: Ref,
    pub queue: Ref,
}
