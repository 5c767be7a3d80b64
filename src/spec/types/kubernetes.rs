//! The Kubernetes types that specs embed.

use super::*;

spec_structs! {
    /// A taint that a pod can bear.
    pub struct Toleration {
        /// The effect to bear: `NoSchedule`, `PreferNoSchedule` or `NoExecute`. All by default.
        effect: String = "effect",
        /// The taint's key. Without one, `Exists` matches every taint.
        key: String = "key",
        /// `Equal` compares the value, and `Exists` takes any. Default: `Equal`.
        operator: String = "operator",
        /// How long the pod stays after a `NoExecute` taint appears. For ever by default.
        toleration_seconds: Option<i64> = "tolerationSeconds",
        /// The taint's value, for `Equal`.
        value: String = "value",
    }

    /// Where a pod may run.
    pub struct Affinity {
        /// The nodes that the pods need or prefer.
        node_affinity: Option<NodeAffinity> = "nodeAffinity",
        /// The pods to run near.
        pod_affinity: Option<PodAffinity> = "podAffinity",
        /// The pods to keep away from.
        pod_anti_affinity: Option<PodAffinity> = "podAntiAffinity",
    }

    /// The nodes that a pod needs or prefers.
    pub struct NodeAffinity {
        /// Nodes to prefer.
        preferred_during_scheduling_ignored_during_execution: Vec<PreferredSchedulingTerm> = "preferredDuringSchedulingIgnoredDuringExecution",
        /// The only nodes to use.
        required_during_scheduling_ignored_during_execution: Option<NodeSelector> = "requiredDuringSchedulingIgnoredDuringExecution",
    }

    /// Nodes that a pod prefers.
    pub struct PreferredSchedulingTerm {
        /// Which nodes are meant.
        preference: Option<NodeSelectorTerm> = "preference",
        /// How much this counts, from 1 to 100.
        weight: Option<i64> = "weight",
    }

    /// Tests that a node must all pass.
    pub struct NodeSelectorTerm {
        /// A test of the node's labels.
        match_expressions: Vec<SelectorRequirement> = "matchExpressions",
        /// A test of the node's fields, such as `metadata.name`.
        match_fields: Vec<SelectorRequirement> = "matchFields",
    }

    /// A test of one label or field.
    pub struct SelectorRequirement {
        /// The label or field to test.
        key: String = "key",
        /// `In`, `NotIn`, `Exists` or `DoesNotExist`, and for nodes `Gt` or `Lt`.
        operator: String = "operator",
        /// The values to compare with.
        values: Vec<String> = "values",
    }

    /// A choice of nodes.
    pub struct NodeSelector {
        /// One way for a node to qualify.
        node_selector_terms: Vec<NodeSelectorTerm> = "nodeSelectorTerms",
    }

    /// A pod's place among other pods.
    pub struct PodAffinity {
        /// A rule that the scheduler tries to keep.
        preferred_during_scheduling_ignored_during_execution: Vec<WeightedPodAffinityTerm> = "preferredDuringSchedulingIgnoredDuringExecution",
        /// A rule that the scheduler must keep.
        required_during_scheduling_ignored_during_execution: Vec<PodAffinityTerm> = "requiredDuringSchedulingIgnoredDuringExecution",
    }

    /// A rule about other pods that may be broken.
    pub struct WeightedPodAffinityTerm {
        /// Which pods are meant.
        pod_affinity_term: Option<PodAffinityTerm> = "podAffinityTerm",
        /// How much this counts, from 1 to 100.
        weight: Option<i64> = "weight",
    }

    /// Some pods, and what counts as near them.
    pub struct PodAffinityTerm {
        /// Chooses the pods by their labels.
        label_selector: Option<LabelSelector> = "labelSelector",
        /// Labels whose values those pods must share with this one.
        match_label_keys: Vec<String> = "matchLabelKeys",
        /// Labels whose values those pods must not share with this one.
        mismatch_label_keys: Vec<String> = "mismatchLabelKeys",
        /// Chooses their namespaces by label.
        namespace_selector: Option<LabelSelector> = "namespaceSelector",
        /// Their namespaces. By default, this pod's.
        namespaces: Vec<String> = "namespaces",
        /// The node label whose equal values count as near, such as `kubernetes.io/hostname`.
        topology_key: String = "topologyKey",
    }

    /// A choice of objects by their labels.
    pub struct LabelSelector {
        /// A test that the labels must pass.
        match_expressions: Vec<SelectorRequirement> = "matchExpressions",
        /// Labels that must have these values.
        match_labels: Map<String> = "matchLabels",
    }

    /// An environment variable of a container.
    pub struct ContainerEnvVar {
        /// The variable's name.
        name: String = "name",
        /// The variable's value.
        value: String = "value",
        /// Where the value comes from, in place of `value`.
        value_from: Option<EnvVarSource> = "valueFrom",
    }

    /// Where a variable's value comes from.
    pub struct EnvVarSource {
        /// An entry of a ConfigMap, which a static pod cannot read.
        config_map_key_ref: Option<KeySelector> = "configMapKeyRef",
        /// A field of the pod.
        field_ref: Option<ObjectFieldSelector> = "fieldRef",
        /// An entry of a file of variables in one of the pod's volumes.
        file_key_ref: Option<FileKeySelector> = "fileKeyRef",
        /// A request or limit of a container.
        resource_field_ref: Option<ResourceFieldSelector> = "resourceFieldRef",
        /// An entry of a Secret, which a static pod cannot read.
        secret_key_ref: Option<KeySelector> = "secretKeyRef",
    }

    /// An entry of a ConfigMap or Secret.
    pub struct KeySelector {
        /// The entry's key.
        key: String = "key",
        /// The object's name.
        name: String = "name",
        /// Lets the container start if the entry is missing.
        optional: Option<bool> = "optional",
    }

    /// A field of a pod.
    pub struct ObjectFieldSelector {
        /// The API version that the path is written for. Default: `v1`.
        api_version: String = "apiVersion",
        /// The field, such as `status.podIP`.
        field_path: String = "fieldPath",
    }

    /// An entry of a file of variables.
    pub struct FileKeySelector {
        /// The entry's key.
        key: String = "key",
        /// Lets the container start if the entry is missing. Default: `false`.
        optional: Option<bool> = "optional",
        /// The file's path within the volume.
        path: String = "path",
        /// The volume that holds the file.
        volume_name: String = "volumeName",
    }

    /// A request or limit of a container.
    pub struct ResourceFieldSelector {
        /// The container. By default, this one.
        container_name: String = "containerName",
        /// The unit of the value, such as `1Mi`. Default: `1`.
        divisor: Option<Quantity> = "divisor",
        /// The amount to read, such as `limits.memory`.
        resource: String = "resource",
    }
}
