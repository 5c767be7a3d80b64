//! Terraform's plugin protocol 5. Knows nothing of kOps.

mod codec;
mod diagnostic;
mod logging;
mod process;
mod schema;
mod service;
mod tls;
mod value;

use std::collections::BTreeMap;

pub use codec::conform;
pub use diagnostic::{Diagnostic, Failure, Outcome};
pub use logging::silence_debug_lines;
pub use process::serve;
pub use schema::{Form, Member, Schema, Type};
pub use tonic::async_trait;
pub use value::Value;

use crate::problem::Path;

mod wire {
    tonic::include_proto!("tfplugin5");
    tonic::include_proto!("plugin");
}

/// All that a plugin offers, by type name.
pub struct Provider {
    pub block: Box<dyn ProviderBlock>,
    pub resources: BTreeMap<&'static str, Box<dyn Resource>>,
    pub data_sources: BTreeMap<&'static str, Box<dyn DataSource>>,
    pub ephemeral_resources: BTreeMap<&'static str, Box<dyn DataSource>>,
    pub functions: BTreeMap<&'static str, Function>,
}

/// Anything that users write as a block.
pub trait Configurable: Send + Sync {
    fn schema(&self) -> &Schema;

    /// Runs before the provider is configured, on a configuration that may hold unknowns.
    fn validate(&self, _config: &Value) -> Outcome<()> {
        Ok(())
    }
}

pub trait ProviderBlock: Configurable {
    /// During a plan, the configuration may hold unknowns.
    fn configure(&self, config: &Value) -> Outcome<()>;

    /// Asks the calls in progress to end at their next safe point.
    fn stop(&self);
}

pub struct Proposal {
    /// Null for a create.
    pub prior: Value,
    pub config: Value,
    /// Whether another provider made the last change to the object.
    pub inherited: bool,
}

pub struct Plan {
    pub state: Value,
    /// The attributes whose change replaces the object.
    pub replace: Vec<Path>,
}

/// One create or update. `prior` is null for a create.
pub struct Change {
    pub prior: Value,
    pub planned: Value,
    /// The only place that holds write-only attributes.
    pub config: Value,
}

/// When a change fails the prior state stands: the next plan tries again, and nothing is tainted.
#[async_trait]
pub trait Resource: Configurable {
    /// Turns state of an earlier schema version, or of another provider, into today's.
    fn upgrade(&self, stored: Value) -> Value;

    /// The least state from which [`Self::read`] can find the object.
    fn import(&self, id: &str) -> Outcome<Value>;

    /// Null if the object is gone.
    async fn read(&self, state: &Value, warnings: &mut Vec<Diagnostic>) -> Outcome<Value>;

    async fn plan(&self, proposal: &Proposal, warnings: &mut Vec<Diagnostic>) -> Outcome<Plan>;

    async fn plan_delete(&self, _prior: &Value, _warnings: &mut Vec<Diagnostic>) -> Outcome<()> {
        Ok(())
    }

    async fn apply(&self, change: &Change, warnings: &mut Vec<Diagnostic>) -> Outcome<Value>;

    async fn delete(&self, prior: &Value) -> Outcome<()>;
}

/// A data source, or an ephemeral resource that needs no closing.
#[async_trait]
pub trait DataSource: Configurable {
    async fn read(&self, config: &Value) -> Outcome<Value>;
}

/// Terraform calls a function only with arguments that are known and not null.
pub struct Function {
    pub summary: &'static str,
    pub parameters: Vec<Member>,
    pub returns: Type,
    pub call: fn(&[Value]) -> Outcome<Value>,
}
