//! Everything that talks to AWS.

mod credentials;
mod error;
mod filters;
pub mod fleet;
mod hosted_zones;
pub mod instances;
pub mod kinds;
mod listings;
mod lookups;
mod session;
mod transport;

pub use credentials::{AssumeRole, Connection, Identity, Settings, StaticKeys};
pub use error::{Error, Result, wait_out};
pub use lookups::{DataVolume, Lookups};
pub use session::Session;
