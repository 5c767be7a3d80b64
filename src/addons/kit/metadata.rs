//! Names, labels and annotations, and the objects that hold little else.

use k8s_openapi::api::core::v1::{Namespace, ServiceAccount};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{
    LabelSelector, LabelSelectorRequirement, ObjectMeta,
};
use k8s_openapi::{Metadata, NamespaceResourceScope};

use super::*;

pub const KUBE_SYSTEM: &str = "kube-system";

pub trait Meta: Metadata<Ty = ObjectMeta> + Sized {
    fn namespace(self, namespace: &str) -> Self {
        self.with(|it| it.metadata_mut().namespace = Some(namespace.into()))
    }

    fn label(self, key: &str, value: &str) -> Self {
        self.labels([(key, value)])
    }

    fn labels(self, labels: impl Pairs) -> Self {
        self.with(|it| append(&mut it.metadata_mut().labels, labels.into_map()))
    }

    fn annotation(self, key: &str, value: &str) -> Self {
        self.annotations([(key, value)])
    }

    fn annotations(self, annotations: impl Pairs) -> Self {
        self.with(|it| append(&mut it.metadata_mut().annotations, annotations.into_map()))
    }
}

impl<T: Metadata<Ty = ObjectMeta>> Meta for T {}

/// An empty object with no namespace.
pub fn named<T: Meta + Default>(name: &str) -> T {
    T::default().with(|it| it.metadata_mut().name = Some(name.into()))
}

/// An empty object in `kube-system`.
pub fn namespaced<T: Meta<Scope = NamespaceResourceScope> + Default>(name: &str) -> T {
    named::<T>(name).namespace(KUBE_SYSTEM)
}

pub fn namespace(name: &str) -> Namespace {
    named(name)
}

pub fn service_account(name: &str) -> ServiceAccount {
    namespaced(name)
}

pub fn config_map(name: &str, data: impl Pairs) -> ConfigMap {
    namespaced::<ConfigMap>(name).with(|it| append(&mut it.data, data.into_map()))
}

/// An object of a kind that `k8s-openapi` lacks. An empty namespace makes it cluster-wide.
pub fn custom(api_version: &str, kind: &str, namespace: &str, name: &str, spec: Value) -> Value {
    let metadata =
        ObjectMeta { name: name.text(), namespace: namespace.text(), ..Default::default() };
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})
}

pub fn matching(labels: impl Pairs) -> LabelSelector {
    LabelSelector::default().with(|it| append(&mut it.match_labels, labels.into_map()))
}

/// Selects by one expression, such as `("app", "In", "a b")`.
pub fn matching_expression(key: &str, operator: &str, values: &str) -> LabelSelector {
    let requirement = LabelSelectorRequirement {
        key: key.into(),
        operator: operator.into(),
        values: nonzero(words(values)),
    };
    LabelSelector { match_expressions: Some(vec![requirement]), match_labels: None }
}
