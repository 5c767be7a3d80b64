//! Validates a running cluster and replaces its outdated instances.

mod access;
mod options;

pub use access::Access;
pub use options::{RollOptions, ValidateOptions};
