//! Spec fields as the text of flags, variables and amounts.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::problem::Problem;
use crate::spec::{Duration, Quantity, SpecValue};

/// A value that may be unset: `None` or an empty string. `false` and `0` are set.
pub trait Setting {
    fn text(&self) -> Option<String>;

    fn text_or(&self, default: impl ToString) -> String {
        self.text().unwrap_or_else(|| default.to_string())
    }
}

impl Setting for str {
    fn text(&self) -> Option<String> {
        (!self.is_empty()).then(|| self.to_owned())
    }
}

impl Setting for String {
    fn text(&self) -> Option<String> {
        self.as_str().text()
    }
}

impl Setting for Quantity {
    fn text(&self) -> Option<String> {
        self.as_str().text()
    }
}

/// Joined with commas.
impl Setting for Vec<String> {
    fn text(&self) -> Option<String> {
        self.join(",").text()
    }
}

impl<T: Setting> Setting for Option<T> {
    fn text(&self) -> Option<String> {
        self.as_ref()?.text()
    }
}

impl<T: Setting + ?Sized> Setting for &T {
    fn text(&self) -> Option<String> {
        T::text(self)
    }
}

macro_rules! displayed {
    ($($type:ty)*) => {$(
        impl Setting for $type {
            fn text(&self) -> Option<String> {
                Some(self.to_string())
            }
        }
    )*};
}

displayed!(bool i32 i64 Duration);

/// For a field in which `0` or `false` stands for unset.
pub fn nonzero<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}

/// `--name=value`, if the value is set.
pub fn flag(name: &str, value: impl Setting) -> Option<String> {
    value.text().map(|text| format!("--{name}={text}"))
}

/// The `k8s-openapi` form of a Kubernetes type that the spec holds at `path`, such as an affinity.
pub fn embedded<T: DeserializeOwned>(value: &impl SpecValue, path: &str) -> Result<T, Problem> {
    serde_json::from_value(value.to_json())
        .map_err(|error| Problem::at(path, format!("is not valid in Kubernetes: {error}")))
}

/// The object without its unset fields.
pub fn without_nulls(mut object: Value) -> Value {
    if let Value::Object(fields) = &mut object {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
