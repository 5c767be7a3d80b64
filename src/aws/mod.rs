//! Everything that talks to AWS.

mod credentials;
mod error;
pub mod fleet;
pub mod instances;
pub mod kinds;
mod session;
mod transport;

pub use credentials::{AssumeRole, Connection, Identity, Settings, StaticKeys};
pub use error::{Error, Result, wait_out};
pub use session::Session;
