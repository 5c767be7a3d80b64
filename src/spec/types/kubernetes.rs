//! The Kubernetes types that specs embed.

use super::*;

spec_structs! {
    pub struct Toleration {
        effect: String = "effect",
        key: String = "key",
        operator: String = "operator",
        toleration_seconds: Option<i64> = "tolerationSeconds",
        value: String = "value",
    }

    pub struct Affinity {
        node_affinity: Option<NodeAffinity> = "nodeAffinity",
        pod_affinity: Option<PodAffinity> = "podAffinity",
        pod_anti_affinity: Option<PodAffinity> = "podAntiAffinity",
    }

    pub struct NodeAffinity {
        preferred_during_scheduling_ignored_during_execution: Vec<PreferredSchedulingTerm> = "preferredDuringSchedulingIgnoredDuringExecution",
        required_during_scheduling_ignored_during_execution: Option<NodeSelector> = "requiredDuringSchedulingIgnoredDuringExecution",
    }

    pub struct PreferredSchedulingTerm {
        preference: Option<NodeSelectorTerm> = "preference",
        weight: Option<i64> = "weight",
    }

    pub struct NodeSelectorTerm {
        match_expressions: Vec<SelectorRequirement> = "matchExpressions",
        match_fields: Vec<SelectorRequirement> = "matchFields",
    }

    pub struct SelectorRequirement {
        key: String = "key",
        operator: String = "operator",
        values: Vec<String> = "values",
    }

    pub struct NodeSelector {
        node_selector_terms: Vec<NodeSelectorTerm> = "nodeSelectorTerms",
    }

    pub struct PodAffinity {
        preferred_during_scheduling_ignored_during_execution: Vec<WeightedPodAffinityTerm> = "preferredDuringSchedulingIgnoredDuringExecution",
        required_during_scheduling_ignored_during_execution: Vec<PodAffinityTerm> = "requiredDuringSchedulingIgnoredDuringExecution",
    }

    pub struct WeightedPodAffinityTerm {
        pod_affinity_term: Option<PodAffinityTerm> = "podAffinityTerm",
        weight: Option<i64> = "weight",
    }

    pub struct PodAffinityTerm {
        label_selector: Option<LabelSelector> = "labelSelector",
        match_label_keys: Vec<String> = "matchLabelKeys",
        mismatch_label_keys: Vec<String> = "mismatchLabelKeys",
        namespace_selector: Option<LabelSelector> = "namespaceSelector",
        namespaces: Vec<String> = "namespaces",
        topology_key: String = "topologyKey",
    }

    pub struct LabelSelector {
        match_expressions: Vec<SelectorRequirement> = "matchExpressions",
        match_labels: Map<String> = "matchLabels",
    }

    pub struct ContainerEnvVar {
        name: String = "name",
        value: String = "value",
        value_from: Option<EnvVarSource> = "valueFrom",
    }

    pub struct EnvVarSource {
        config_map_key_ref: Option<KeySelector> = "configMapKeyRef",
        field_ref: Option<ObjectFieldSelector> = "fieldRef",
        file_key_ref: Option<FileKeySelector> = "fileKeyRef",
        resource_field_ref: Option<ResourceFieldSelector> = "resourceFieldRef",
        secret_key_ref: Option<KeySelector> = "secretKeyRef",
    }

    pub struct KeySelector {
        key: String = "key",
        name: String = "name",
        optional: Option<bool> = "optional",
    }

    pub struct ObjectFieldSelector {
        api_version: String = "apiVersion",
        field_path: String = "fieldPath",
    }

    pub struct FileKeySelector {
        key: String = "key",
        optional: Option<bool> = "optional",
        path: String = "path",
        volume_name: String = "volumeName",
    }

    pub struct ResourceFieldSelector {
        container_name: String = "containerName",
        divisor: Option<Quantity> = "divisor",
        resource: String = "resource",
    }
}
