//! What the provider block gives to every resource.

use std::sync::{PoisonError, RwLock};

use tokio_util::sync::CancellationToken;

use crate::operations::{self, Message, Operations};
use crate::plugin::{Diagnostic, Failure, Outcome};

#[derive(Default)]
pub struct Backend {
    mode: RwLock<Mode>,
    /// Cancelled when Terraform is interrupted.
    pub stop: CancellationToken,
}

#[derive(Clone, Default)]
pub enum Mode {
    /// The provider's settings depend on something that is not applied yet.
    #[default]
    Unknown,
    Mock,
    Live(Operations),
}

impl Backend {
    pub fn set(&self, mode: Mode) {
        *self.mode.write().unwrap_or_else(PoisonError::into_inner) = mode;
    }

    /// For refresh and plan, which do without AWS where they must.
    pub fn if_live(&self) -> Option<Operations> {
        self.live().ok()
    }

    pub fn live(&self) -> Outcome<Operations> {
        let (summary, detail) = match &*self.mode.read().unwrap_or_else(PoisonError::into_inner) {
            Mode::Live(operations) => return Ok(operations.clone()),
            Mode::Mock => (
                "The provider is a mock",
                "With mock = true the provider only validates and plans. Remove mock to apply, \
                 import or read data.",
            ),
            Mode::Unknown => (
                "The provider's settings are not known yet",
                "They depend on a resource that is not applied. Apply that first with -target, or \
                 name it in this data source's depends_on.",
            ),
        };
        Err(Diagnostic::new(summary, detail).into())
    }
}

impl From<Message> for Diagnostic {
    fn from(message: Message) -> Self {
        Self::new(message.summary, message.detail)
    }
}

impl From<operations::Error> for Failure {
    fn from(error: operations::Error) -> Self {
        match error {
            operations::Error::Invalid(problems) => problems.into(),
            operations::Error::Failed(message) => Diagnostic::from(message).into(),
        }
    }
}
