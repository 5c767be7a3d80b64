//! Durations, quantities and counts-or-percentages, in the forms that kOps reads and writes.

mod duration;
mod quantity;

pub use duration::Duration;
pub use quantity::Quantity;
use serde_json::Value;

use super::shape::{Shape, SpecValue, expected};
use crate::problem::Problem;

const NANOS: i128 = 1_000_000_000;

/// Splits a leading decimal number into its digits, how many of them follow the point, and the rest.
fn split_decimal(text: &str) -> Option<(i128, u32, &str)> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (number, rest) = text.split_at(end);
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    Some((format!("{whole}{fraction}").parse().ok()?, fraction.len().try_into().ok()?, rest))
}

fn split_sign(text: &str) -> (i128, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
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
            Value::String(text) => Ok(Self::String(text.clone())),
            Value::Number(_) => i32::from_json(value).map(Self::Int),
            _ => Err(expected("a whole number or a string")),
        }
    }
}
