//! Durations, quantities and counts-or-percentages, in the forms that kOps reads and writes.

use std::fmt;
use std::str::FromStr;

use serde_json::Value;

use super::shape::{Shape, SpecValue, expected};
use crate::problem::Problem;

/// A length of time written as Go does: `90s`, `1h30m`. Shown in its normal form, `1m30s`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Duration(pub jiff::SignedDuration);

impl Duration {
    pub const fn from_secs(seconds: i64) -> Self {
        Self(jiff::SignedDuration::from_secs(seconds))
    }

    pub fn as_secs(self) -> i64 {
        self.0.as_secs()
    }
}

impl FromStr for Duration {
    type Err = Problem;

    fn from_str(_text: &str) -> Result<Self, Problem> {
        todo!()
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, _f: &mut fmt::Formatter<'_>) -> fmt::Result {
        todo!()
    }
}

impl SpecValue for Duration {
    const SHAPE: Shape = Shape::Duration;

    fn to_json(&self) -> Value {
        self.to_string().into()
    }

    fn from_json(value: &Value) -> Result<Self, Problem> {
        String::from_json(value)?.parse()
    }
}

/// A Kubernetes quantity, such as `100m` or `1Gi`, held in its normal form.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Quantity(String);

impl Quantity {
    /// For constants that are already in normal form.
    pub fn literal(text: &'static str) -> Self {
        Self(text.to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The amount in whole units, rounded up.
    pub fn units(&self) -> i64 {
        todo!()
    }
}

impl SpecValue for Quantity {
    const SHAPE: Shape = Shape::Quantity;

    fn to_json(&self) -> Value {
        self.as_str().into()
    }

    fn from_json(value: &Value) -> Result<Self, Problem> {
        String::from_json(value).map(Self)
    }
}

/// A count, or text such as a percentage.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum IntOrString {
    Int(i32),
    String(String),
}

impl SpecValue for IntOrString {
    const SHAPE: Shape = Shape::IntOrString;

    fn to_json(&self) -> Value {
        match self {
            Self::Int(number) => number.to_json(),
            Self::String(text) => text.to_json(),
        }
    }

    fn from_json(value: &Value) -> Result<Self, Problem> {
        match value {
            Value::String(text) => {
                Ok(text.parse().map_or_else(|_| Self::String(text.clone()), Self::Int))
            }
            Value::Number(_) => i32::from_json(value).map(Self::Int),
            _ => Err(expected("a whole number or a string")),
        }
    }
}
