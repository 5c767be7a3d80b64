//! Tests that use the provider as people do, through real Terraform. One module for each topic.

mod aws_resources;
mod boot_script;
mod credentials;
mod distribution;
mod examples;
mod guarantees;
mod instance_metadata;
mod mistakes;
mod module;
mod preview;
mod provider;
mod recorded_clusters;
mod reference_pages;
mod releases;
mod remote_runs;
mod rolling;
mod sandbox;
