//! Why an operation failed, and what it has to say when it did not.

use crate::problem::Problem;
use crate::{aws, rollout, store};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone)]
pub enum Error {
    /// Faults in the spec that the operation was given.
    Invalid(Vec<Problem>),
    Failed(Message),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    pub summary: String,
    pub detail: String,
}

impl Message {
    pub fn new(summary: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { summary: summary.into(), detail: detail.into() }
    }
}

impl Error {
    pub fn failed(summary: impl Into<String>, detail: impl ToString) -> Self {
        Self::Failed(Message::new(summary, detail.to_string()))
    }

    /// For faults in a spec other than the one that the operation was given.
    pub(super) fn in_spec_of(self, owner: &str) -> Self {
        match self {
            Self::Invalid(problems) => Self::failed(format!("Invalid {owner}"), lines(&problems)),
            failed => failed,
        }
    }

    pub fn into_message(self) -> Message {
        match self {
            Self::Invalid(problems) => Message::new("Invalid spec", lines(&problems)),
            Self::Failed(message) => message,
        }
    }
}

pub(super) fn lines(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join("\n")
}

pub(super) fn refuse(problems: Vec<Problem>) -> Result<()> {
    if problems.is_empty() { Ok(()) } else { Err(Error::Invalid(problems)) }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Invalid(vec![problem])
    }
}

impl From<aws::Error> for Error {
    fn from(error: aws::Error) -> Self {
        Self::failed("An AWS call failed", error)
    }
}

impl From<store::Error> for Error {
    fn from(error: store::Error) -> Self {
        Self::failed("Cannot use the state store", error)
    }
}

impl From<rollout::Error> for Error {
    fn from(error: rollout::Error) -> Self {
        let summary = match error {
            rollout::Error::Invalid { .. } => "The cluster is not valid",
            rollout::Error::Stopped => "Stopped",
            _ => "The rolling update stopped",
        };
        Self::failed(summary, format!("{error}\n\nThe next apply goes on from here."))
    }
}
