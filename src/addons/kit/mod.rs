//! Builders on the `k8s-openapi` types, so that an add-on says only what is particular to it.
//!
//! Namespaced objects start out in `kube-system`. A list of fixed words (verbs, capabilities) is
//! one string with spaces between them; users' text never goes through those. A field that has no
//! method is set through [`Chain::with`].

mod containers;
mod metadata;
mod rbac;
mod scheduling;
mod security;
mod services;
mod setting;
mod volumes;
mod webhooks;
mod workloads;

pub use containers::*;
pub use metadata::*;
pub use rbac::*;
pub use scheduling::*;
pub use security::*;
pub use services::*;
pub use setting::*;
pub use volumes::*;
pub use webhooks::*;
pub use workloads::*;

pub use k8s_openapi::api::apps::v1::{DaemonSet, Deployment};
pub use k8s_openapi::api::core::v1::{ConfigMap, Container, Probe, Service};
pub use k8s_openapi::api::rbac::v1::PolicyRule;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
pub use serde_json::{Value, json};

pub(crate) use super::addon::{Addon, Roll, objects};
pub use crate::model::Model;
pub use crate::problem::Problem;
pub use crate::spec::Map;

/// Conditions and one-off changes in the middle of a chain of builder calls.
pub trait Chain: Sized {
    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    fn when(self, condition: bool, then: impl FnOnce(Self) -> Self) -> Self {
        if condition { then(self) } else { self }
    }

    /// Applies `then` for each item, or once for an `Option` that holds one.
    fn each<I: IntoIterator>(self, items: I, then: impl FnMut(Self, I::Item) -> Self) -> Self {
        items.into_iter().fold(self, then)
    }
}

impl<T> Chain for T {}

/// A port's number or name; a count or a percentage.
pub trait NumberOrText {
    fn int_or_string(self) -> IntOrString;
}

impl NumberOrText for i32 {
    fn int_or_string(self) -> IntOrString {
        IntOrString::Int(self)
    }
}

impl NumberOrText for &str {
    fn int_or_string(self) -> IntOrString {
        IntOrString::String(self.into())
    }
}

/// Keys with values: an array of pairs, or a reference to a map.
pub trait Pairs {
    fn into_map(self) -> Map<String>;
}

impl<K: ToString, V: ToString, I: IntoIterator<Item = (K, V)>> Pairs for I {
    fn into_map(self) -> Map<String> {
        self.into_iter().map(|(key, value)| (key.to_string(), value.to_string())).collect()
    }
}

pub fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

/// Adds to an optional collection, which stays absent while there is nothing in it.
pub fn append<C, T>(collection: &mut Option<C>, items: impl IntoIterator<Item = T>)
where
    C: Default + Extend<T>,
{
    items.into_iter().for_each(|item| collection.get_or_insert_default().extend([item]));
}

/// Declares a trait of builder methods, each written as the change that it makes to `it`.
macro_rules! builder {
    ($(#[$doc:meta])* $name:ident for $first:ty $(, $other:ty)* => |$it:ident| $methods:tt) => {
        builder!(@declare $(#[$doc])* $name $methods);
        builder!(@implement $name $first, $it $methods);
        $(builder!(@implement $name $other, $it $methods);)*
    };
    (@declare $(#[$doc:meta])* $name:ident {$(
        $(#[$method_doc:meta])* $method:ident($($argument:ident: $type:ty),*) => $change:expr;
    )*}) => {
        $(#[$doc])*
        pub trait $name {
            $($(#[$method_doc])* fn $method(self, $($argument: $type),*) -> Self;)*
        }
    };
    (@implement $name:ident $target:ty, $it:ident {$(
        $(#[$method_doc:meta])* $method:ident($($argument:ident: $type:ty),*) => $change:expr;
    )*}) => {
        impl $name for $target {$(
            fn $method(mut self, $($argument: $type),*) -> Self {
                let $it = &mut self;
                $change;
                self
            }
        )*}
    };
}

use builder;
