//! Something wrong with what a user wrote, and where.

use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    /// A field, by its HCL name.
    Field(String),
    Index(usize),
    Key(String),
}

impl From<&str> for Step {
    fn from(name: &str) -> Self {
        Self::Field(name.to_owned())
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// A place in a spec, in HCL names. A block that can appear only once takes no index.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Path(pub Vec<Step>);

impl Path {
    /// The path of dot-separated fields: `networking.topology.dns`.
    pub fn of(fields: &str) -> Self {
        Self::default().field(fields)
    }

    pub fn field(&self, fields: &str) -> Self {
        self.then(fields.split('.').map(Step::from))
    }

    pub fn index(&self, index: usize) -> Self {
        self.then([Step::Index(index)])
    }

    pub fn key(&self, key: &str) -> Self {
        self.then([Step::Key(key.to_owned())])
    }

    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem { path: self.clone(), message: message.into() }
    }

    fn then(&self, steps: impl IntoIterator<Item = Step>) -> Self {
        Self(self.0.iter().cloned().chain(steps).collect())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(position, step)| match step {
            Step::Field(name) if position == 0 => write!(f, "{name}"),
            Step::Field(name) => write!(f, ".{name}"),
            Step::Index(index) => write!(f, "[{index}]"),
            Step::Key(key) => write!(f, "[{key:?}]"),
        })
    }
}

/// The message reads on from the path and gives the remedy: "must be a CIDR, such as 10.0.0.0/16".
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub path: Path,
    pub message: String,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Path::default().problem(message)
    }

    pub fn at(fields: &str, message: impl Into<String>) -> Self {
        Path::of(fields).problem(message)
    }

    /// The same problem, seen from the value that holds this one.
    pub fn under(mut self, step: impl Into<Step>) -> Self {
        self.path.0.insert(0, step.into());
        self
    }

    pub fn under_key(self, key: &str) -> Self {
        self.under(Step::Key(key.to_owned()))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.0.is_empty() {
            true => write!(f, "{}", self.message),
            false => write!(f, "{} {}", self.path, self.message),
        }
    }
}

impl std::error::Error for Problem {}

/// A library's error with its causes, outermost first. Some repeat their cause, which is then left out.
pub fn with_causes(error: &(dyn std::error::Error + 'static)) -> String {
    let causes = std::iter::successors(error.source(), |cause| cause.source());
    causes.map(ToString::to_string).fold(error.to_string(), |text, cause| {
        if text.contains(&cause) { text } else { format!("{text}: {cause}") }
    })
}
