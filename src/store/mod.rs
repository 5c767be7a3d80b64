//! The state store, in kOps's layout.

mod bucket;
mod cluster;
mod error;
mod folder;
mod layout;
mod lease;
mod location;
mod record;

pub use bucket::{Buckets, Condition, Object};
pub use cluster::ClusterStore;
pub use error::{Error, Result};
pub use folder::Folder;
pub use layout::Layout;
pub use lease::Lease;
pub use location::Location;
pub use record::{Pins, Record, Upgrade};
