//! kube-scheduler's configuration file.

use serde_json::{Value, json};

use crate::model::Model;
use crate::problem::Problem;
use crate::spec::{FileAssetSpec, KubeSchedulerConfig, Quantity};
use crate::yaml;

const API_GROUP: &str = "kubescheduler.config.k8s.io/";
const KIND: &str = "KubeSchedulerConfiguration";

/// The user's configuration among the extra objects, if there is one, with the client's settings.
pub(super) fn config_file(model: &Model) -> Result<FileAssetSpec, Problem> {
    let is_configuration = |object: &&Value| {
        object["kind"] == KIND
            && object["apiVersion"].as_str().is_some_and(|version| version.starts_with(API_GROUP))
    };
    let mut configuration =
        match Vec::from_iter(model.extra_objects.iter().filter(is_configuration))[..] {
            [] => json!({ "apiVersion": format!("{API_GROUP}v1"), "kind": KIND }),
            [own] => own.clone(),
            _ => {
                return Err(Problem::new(format!(
                    "The manifest has more than one {KIND}. Keep one."
                )));
            }
        };

    let client = &mut configuration["clientConnection"];
    if !client.is_null() && !client.is_object() {
        return Err(Problem::new(format!("clientConnection in the {KIND} must be a mapping.")));
    }
    client["kubeconfig"] = "/var/lib/kube-scheduler/kubeconfig".into();
    if let Some(scheduler) = &model.cluster.spec.kube_scheduler {
        if let Some(qps) = &scheduler.qps {
            client["qps"] = number(qps);
        }
        if scheduler.burst != 0 {
            client["burst"] = scheduler.burst.into();
        }
    }
    Ok(FileAssetSpec {
        path: "/var/lib/kube-scheduler/config.yaml".into(),
        content: yaml::write(&configuration),
        ..Default::default()
    })
}

/// A quantity with a fraction is held in thousandths or less: 1.5 is `1500m`.
fn number(quantity: &Quantity) -> Value {
    let decimal = quantity.as_str().replace('m', "e-3").replace('u', "e-6").replace('n', "e-9");
    match decimal.parse::<f64>() {
        Ok(number) if number.fract() != 0.0 => number.into(),
        _ => quantity.units().into(),
    }
}

/// The settings that are left once [`config_file`] has taken its own.
pub(super) fn flags_only(scheduler: KubeSchedulerConfig) -> KubeSchedulerConfig {
    KubeSchedulerConfig { qps: None, burst: 0, ..scheduler }
}
