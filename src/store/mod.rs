//! The state store, in kOps's layout.

mod bucket;
mod error;
mod lease;
mod location;

pub use bucket::{Buckets, Condition, Object};
pub use error::{Error, Result};
pub use lease::Lease;
pub use location::Location;
