//! The disruption budgets that would hold up a drain.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use kube::api::ListParams;
use kube::core::Selector;
use kube::{Client, ResourceExt};

use super::{Api, Result};

impl Api {
    /// Those that allow no eviction now, and cover a pod on one of these nodes.
    pub async fn blocking_budgets(&self, nodes: &BTreeSet<&str>) -> Result<Vec<String>> {
        blocking(self.client().await?, nodes).await.map_err(|error| self.failure(&error))
    }
}

async fn blocking(client: Client, nodes: &BTreeSet<&str>) -> kube::Result<Vec<String>> {
    let mut found = Vec::new();
    for budget in
        kube::Api::<PodDisruptionBudget>::all(client.clone()).list(&ListParams::default()).await?
    {
        let is_spent = budget
            .status
            .as_ref()
            .is_some_and(|status| status.disruptions_allowed.unwrap_or(0) == 0);
        let selector = budget.spec.clone().and_then(|spec| Selector::try_from(spec.selector?).ok());
        let (Some(selector), Some(namespace), true) = (selector, budget.namespace(), is_spent)
        else {
            continue;
        };
        let pods = kube::Api::<Pod>::namespaced(client.clone(), &namespace)
            .list(&ListParams::default().labels_from(&selector))
            .await?;
        if pods
            .iter()
            .filter_map(|pod| pod.spec.as_ref()?.node_name.as_deref())
            .any(|node| nodes.contains(node))
        {
            found.push(format!("{namespace}/{}", budget.name_any()));
        }
    }
    Ok(found)
}
