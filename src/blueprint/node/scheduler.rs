//! kube-scheduler's configuration file.

use serde_json::{Value, json};

use crate::model::Model;
use crate::problem::Problem;
use crate::spec::{FileAssetSpec, KubeSchedulerConfig};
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
            let rate = qps.to_f64();
            client["qps"] = if rate.fract() == 0.0 { qps.units().into() } else { rate.into() };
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

/// The settings that are left once [`config_file`] has taken its own.
pub(super) fn flags_only(scheduler: KubeSchedulerConfig) -> KubeSchedulerConfig {
    KubeSchedulerConfig { qps: None, burst: 0, ..scheduler }
}
