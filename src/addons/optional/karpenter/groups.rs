//! An instance group in Karpenter's terms: how to launch its instances, and which to launch.

use std::collections::BTreeSet;

use super::*;
use crate::model::image_source::ImageSource;
use crate::model::tags;
use crate::spec::InstanceGroup;

pub const NODE_CLASS: &str = "EC2NodeClass";
pub const NODE_POOL: &str = "NodePool";
const CAPACITY_TYPE: &str = "karpenter.sh/capacity-type";
/// Karpenter sets these itself and refuses a node class that has them.
const RESERVED_TAGS: [&str; 4] = [
    "eks:eks-cluster-name",
    "karpenter.sh/nodepool",
    "karpenter.sh/nodeclaim",
    "karpenter.k8s.aws/ec2nodeclass",
];

pub fn node_class(model: &Model, group: &InstanceGroup, script: &str) -> Result<Value, Problem> {
    let tagged =
        |key: &str, value: &str| json!({"tags": {tags::CLUSTER: model.cluster.name(), key: value}});
    let own_security_group = match &group.spec.security_group_override {
        Some(id) => json!({"id": id}),
        None => tagged(tags::NAME, &model.security_group_name(group.spec.role)),
    };
    let additional = group.spec.additional_security_groups.iter().map(|id| json!({"id": id}));
    let mut instance_tags = model.group_tags(group);
    instance_tags.retain(|key, _| {
        !key.starts_with("kubernetes.io/cluster") && !RESERVED_TAGS.contains(&key.as_str())
    });
    let spec = json!({
        "amiFamily": "Custom",
        "amiSelectorTerms": [image_term(&group.spec.image)],
        "associatePublicIPAddress": model.associates_public_ip(group),
        "blockDeviceMappings": [root_device(model, group)?],
        "instanceProfile": model.instance_profile_name(group),
        "kubelet": capacity_settings(group),
        "securityGroupSelectorTerms": Vec::from_iter([own_security_group].into_iter().chain(additional)),
        "subnetSelectorTerms": [tagged(&tags::karpenter_subnet_key(group), "true")],
        "tags": instance_tags,
        "userData": script,
    });
    Ok(custom(&format!("{AWS_GROUP}/v1"), NODE_CLASS, "", group.name(), without_nulls(spec)))
}

fn image_term(image: &str) -> Value {
    match ImageSource::parse(image) {
        ImageSource::Id(id) => json!({"id": id}),
        ImageSource::Parameter(name) => json!({"ssmParameter": name}),
        ImageSource::Named { owner, name } => json!({"owner": owner, "name": name}),
    }
}

fn root_device(model: &Model, group: &InstanceGroup) -> Result<Value, Problem> {
    let image = model.facts.images.get(&group.spec.image).ok_or_else(|| {
        refusal(group, format!("has the image {:?}, which was not found", group.spec.image))
    })?;
    let volume = model.root_disk(group);
    let ebs = json!({
        "deleteOnTermination": true,
        "encrypted": volume.encrypted,
        "kmsKeyID": volume.kms_key,
        "iops": volume.iops,
        "throughput": volume.throughput,
        "volumeSize": format!("{}Gi", volume.size_gib),
        "volumeType": volume.volume_type,
    });
    Ok(json!({"deviceName": image.root_device_name, "ebs": without_nulls(ebs), "rootVolume": true}))
}

/// The kubelet settings from which Karpenter works out how much fits on a node.
fn capacity_settings(group: &InstanceGroup) -> Option<Value> {
    let kubelet = group.spec.kubelet.as_ref()?;
    let settings = without_nulls(json!({
        "maxPods": kubelet.max_pods,
        "kubeReserved": nonzero(kubelet.kube_reserved.clone()),
        "systemReserved": nonzero(kubelet.system_reserved.clone()),
    }));
    (settings != json!({})).then_some(settings)
}

pub fn node_pool(model: &Model, group: &InstanceGroup) -> Result<Value, Problem> {
    let mut labels = model.node_labels(group);
    labels.retain(|key, _| !is_reserved_label(key));
    let taints = group.spec.taints.iter().map(|text| taint(group, text));
    let claim = json!({
        "nodeClassRef": {"group": AWS_GROUP, "kind": NODE_CLASS, "name": group.name()},
        "requirements": requirements(group),
        "taints": nonzero(taints.collect::<Result<Vec<_>, _>>()?),
    });
    let spec = json!({
        "template": {"metadata": {"labels": labels}, "spec": without_nulls(claim)},
        // A count makes the pool static: Karpenter then keeps that many nodes, whatever the load.
        "replicas": group.spec.min_size.filter(|&count| count > 0),
        "limits": group.spec.max_size.map(|count| json!({"nodes": count.to_string()})),
    });
    Ok(custom(&format!("{GROUP}/v1"), NODE_POOL, "", group.name(), without_nulls(spec)))
}

fn is_reserved_label(key: &str) -> bool {
    let domain = format!(".{}", key.split_once('/').map_or("", |(domain, _)| domain));
    let is_karpenters = [GROUP, AWS_GROUP].iter().any(|own| domain.ends_with(&format!(".{own}")));
    key == HOSTNAME || (is_karpenters && key != CAPACITY_TYPE)
}

fn requirements(group: &InstanceGroup) -> Vec<Value> {
    let machine_types = BTreeSet::from_iter(group.machine_types().into_iter().map(str::trim));
    let choices = [
        (OS, vec!["linux"]),
        ("node.kubernetes.io/instance-type", Vec::from_iter(machine_types)),
        (CAPACITY_TYPE, capacity_types(group)),
    ];
    let given = choices.into_iter().filter(|(_, values)| !values.is_empty());
    given.map(|(key, values)| json!({"key": key, "operator": "In", "values": values})).collect()
}

fn capacity_types(group: &InstanceGroup) -> Vec<&'static str> {
    let policy = group.spec.mixed_instances_policy.as_ref();
    if group.spec.max_price.is_some() || group.spec.spot_duration_in_minutes.is_some() {
        vec!["spot"]
    } else if policy.and_then(|policy| policy.on_demand_above_base).is_some_and(|share| share < 100)
    {
        vec!["on-demand", "spot"]
    } else {
        vec!["on-demand"]
    }
}

fn taint(group: &InstanceGroup, text: &str) -> Result<Value, Problem> {
    let (pair, effect) = text.split_once(':').ok_or_else(|| {
        refusal(
            group,
            format!("has the taint {text:?}, which needs an effect, such as :NoSchedule"),
        )
    })?;
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    Ok(without_nulls(json!({"key": key, "value": value.text(), "effect": effect})))
}

fn refusal(group: &InstanceGroup, reason: String) -> Problem {
    Problem::new(format!("The instance group {} {reason}.", group.name()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::{InstanceGroupSpec, SpecValue};

    fn group(mut spec: Value) -> InstanceGroup {
        spec["role"] = "Node".into();
        InstanceGroup { spec: InstanceGroupSpec::from_json(&spec).unwrap(), ..Default::default() }
    }

    #[test]
    fn spot_settings_choose_the_capacity_types() {
        let cases: [(_, &[&str]); 4] = [
            (json!({}), &["on-demand"]),
            (json!({"maxPrice": "0.1"}), &["spot"]),
            (json!({"mixedInstancesPolicy": {"onDemandAboveBase": 0}}), &["on-demand", "spot"]),
            (json!({"mixedInstancesPolicy": {"onDemandAboveBase": 100}}), &["on-demand"]),
        ];
        for (spec, expected) in cases {
            assert_eq!(capacity_types(&group(spec)), expected);
        }
    }

    #[test]
    fn only_karpenters_own_labels_are_reserved() {
        let reserved = [HOSTNAME, "karpenter.sh/nodepool", "a.karpenter.k8s.aws/b"];
        let free = [CAPACITY_TYPE, "karpenter.sh", "notkarpenter.sh/a", "team"];
        assert!(reserved.into_iter().all(is_reserved_label));
        assert!(!free.into_iter().any(is_reserved_label));
    }

    #[test]
    fn a_taint_needs_an_effect_but_no_value() {
        let taint = |text| taint(&group(json!({})), text);
        assert_eq!(taint("a:NoExecute"), Ok(json!({"key": "a", "effect": "NoExecute"})));
        assert_eq!(taint("a=b:NoExecute").unwrap()["value"], "b");
        assert!(taint("a=b").unwrap_err().message.contains("needs an effect"));
    }

    #[test]
    fn each_form_of_image_has_its_term() {
        let cases = [
            ("ami-0123", json!({"id": "ami-0123"})),
            ("ssm:/images/node", json!({"ssmParameter": "/images/node"})),
            ("node", json!({"owner": "self", "name": "node"})),
            ("flatcar/stable/1", json!({"owner": "075585003325", "name": "stable/1"})),
            ("111122223333/node", json!({"owner": "111122223333", "name": "node"})),
        ];
        for (image, term) in cases {
            assert_eq!(image_term(image), term);
        }
    }
}
