//! Errors and warnings, as users see them.

use super::schema::Type;
use super::wire;
use super::wire::diagnostic::Severity;
use crate::problem::{Path, Problem};

#[derive(Debug, Clone, PartialEq)]
pub struct Diagnostic {
    pub summary: String,
    pub detail: String,
    /// The attribute whose source Terraform quotes.
    pub path: Path,
}

/// The errors that ended a call.
#[derive(Debug, Clone, PartialEq)]
pub struct Failure(pub Vec<Diagnostic>);

pub type Outcome<T> = Result<T, Failure>;

impl Diagnostic {
    pub fn new(summary: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { summary: summary.into(), detail: detail.into(), path: Path::default() }
    }

    pub fn about(summary: impl Into<String>, problem: Problem) -> Self {
        Self { summary: summary.into(), detail: problem.to_string(), path: problem.path }
    }

    pub(super) fn bug(detail: impl std::fmt::Display) -> Self {
        Self::new("Bug in the provider", format!("Please report this: {detail}"))
    }

    pub(super) fn into_wire(self, severity: Severity, root: &Type) -> wire::Diagnostic {
        wire::Diagnostic {
            severity: severity.into(),
            summary: self.summary,
            detail: self.detail,
            path: Some(root.locate(&self.path)).filter(|path| !path.steps.is_empty()),
        }
    }
}

impl Failure {
    /// Fails if there is any problem.
    pub fn check(problems: impl IntoIterator<Item = Problem>) -> Outcome<()> {
        let problems: Vec<_> = problems.into_iter().collect();
        if problems.is_empty() { Ok(()) } else { Err(problems.into()) }
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self(vec![error])
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        vec![problem].into()
    }
}

impl From<Vec<Problem>> for Failure {
    fn from(problems: Vec<Problem>) -> Self {
        let error = |problem| Diagnostic::about("Invalid configuration", problem);
        Self(problems.into_iter().map(error).collect())
    }
}
