//! A Terraform and OpenTofu provider that builds and runs kOps clusters on AWS.

// The futures of an apply nest deeply.
#![recursion_limit = "256"]

pub mod addons;
pub mod aws;
pub mod blueprint;
pub mod facts;
mod lock;
pub mod memo;
pub mod model;
pub mod operations;
pub mod pki;
pub mod plugin;
pub mod problem;
pub mod progress;
pub mod provider;
pub mod reconcile;
pub mod release;
pub mod resources;
pub mod rollout;
pub mod spec;
pub mod store;
pub mod yaml;
