//! Builds the provider, and lays its archives out as the Terraform Registry wants them.

mod build;
mod dist;

pub use build::{
    PROVIDER, build, cargo, host_target, output_of, release_binary, release_target, repository,
};
pub use dist::{VERSION, add_archive, finish};
