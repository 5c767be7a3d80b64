//! From what is wanted and what was found to a plan, and from a plan to a graph of work.
//!
//! Nothing here talks to AWS: [`execute`] is handed the function that carries out one [`Job`].

mod compare;
mod diff;
mod documents;
mod execute;
mod ledger;
mod lifecycle;
mod order;
mod plan;
mod prune;
#[cfg(test)]
mod tests;
mod world;

pub use compare::{missing_tags, settings_differ};
pub use diff::{Policy, diff};
pub use execute::{Failures, Job, execute};
pub use ledger::Ledger;
pub use lifecycle::{Lifecycle, Lifecycles};
pub use plan::{Action, Change, Field, Plan};
pub use prune::{prune, teardown};
pub use world::{BALANCER_CONTROLLER_TAG, Details, Found, HostNames, Owner, World};
