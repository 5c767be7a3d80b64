//! Giving a field a value only if it has none.

use super::shape::{Object, SpecValue};
use super::{Duration, Quantity};
use crate::problem::Problem;
use serde_json::Value;

pub(super) trait OrSet<V> {
    fn or_set(&mut self, default: V);
}

/// Each line is a kind of field, what a default for it is written as, and how that converts.
macro_rules! defaults {
    ($($field:ty, $default:ty, $convert:expr;)*) => {$(
        impl OrSet<$default> for $field {
            fn or_set(&mut self, default: $default) {
                if self.is_unset() {
                    *self = $convert(default);
                }
            }
        }
    )*};
}

defaults! {
    i32, i32, i32::from;
    i64, i64, i64::from;
    String, &str, String::from;
    Option<bool>, bool, Some;
    Option<i32>, i32, Some;
    Option<i64>, i64, Some;
    Option<Duration>, Duration, Some;
    Option<Quantity>, &'static str, |text| Some(Quantity::literal(text));
    Option<String>, &str, |text| Some(String::from(text));
}

impl<I: IntoIterator<Item: ToString>> OrSet<I> for Vec<String> {
    fn or_set(&mut self, default: I) {
        if self.is_empty() {
            self.extend(default.into_iter().map(|item| item.to_string()));
        }
    }
}

/// `base` with every field that `top` sets. Structs and maps merge; a list is replaced whole.
pub fn overlay<T: SpecValue>(base: &T, top: &T) -> Result<T, Problem> {
    let mut merged = base.to_json();
    merge(&mut merged, top.to_json());
    T::from_json(&merged)
}

pub(super) fn merge(base: &mut Value, top: Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top)) => merge_entries(base, top),
        (_, Value::Null) => {}
        (base, top) => *base = top,
    }
}

fn merge_entries(base: &mut Object, top: Object) {
    for (key, value) in top {
        merge(base.entry(key).or_insert(Value::Null), value);
    }
}
