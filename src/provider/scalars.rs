//! Settings that cannot be negative.

use std::time::Duration;

use serde_json::Value;

use crate::problem::Problem;
use crate::spec::shape::{Shape, expected};
use crate::spec::{self, SpecValue};

impl SpecValue for Duration {
    const SHAPE: Shape = Shape::Duration;

    fn to_json(&self) -> Value {
        spec::Duration((*self).try_into().unwrap_or(jiff::SignedDuration::MAX)).to_json()
    }

    fn from_json(value: &Value) -> Result<Self, Problem> {
        spec::Duration::from_json(value)?.0.try_into().map_err(|_| expected("0s or longer"))
    }
}

impl SpecValue for u32 {
    const SHAPE: Shape = Shape::Integer;

    fn to_json(&self) -> Value {
        (*self).into()
    }

    fn from_json(value: &Value) -> Result<Self, Problem> {
        i32::from_json(value)?.try_into().map_err(|_| expected("0 or more"))
    }
}

/// A zero that cannot work means unset.
pub fn nonzero<T: Default + PartialEq>(value: Option<T>) -> Option<T> {
    value.filter(|value| *value != T::default())
}
