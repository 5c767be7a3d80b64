//! What several add-ons ask about the cluster.

use super::kit::{Map, Model, Pairs, Setting, nonzero};

impl Model {
    /// Whether there is more than one control-plane group.
    pub(super) fn highly_available(&self) -> bool {
        self.groups.iter().filter(|group| group.is_control_plane()).count() > 1
    }

    /// How many replicas a leader-elected controller gets.
    pub(super) fn controller_replicas(&self) -> i32 {
        if self.highly_available() { 2 } else { 1 }
    }

    pub(super) fn selinux(&self) -> bool {
        self.cluster.spec.containerd.as_ref().is_some_and(|containerd| containerd.se_linux_enabled)
    }

    /// The variables that send a program's requests through the egress proxy.
    pub(super) fn proxy_variables(&self) -> Map<String> {
        let Some(proxy) = &self.cluster.spec.networking.egress_proxy else { return Map::new() };
        let port =
            nonzero(proxy.http_proxy.port).map(|port| format!(":{port}")).unwrap_or_default();
        let url = proxy.http_proxy.host.text().map(|host| format!("http://{host}{port}"));
        let excluded = proxy.proxy_excludes.text();
        [
            ("http_proxy", &url),
            ("https_proxy", &url),
            ("no_proxy", &excluded),
            ("NO_PROXY", &excluded),
        ]
        .into_iter()
        .filter_map(|(name, value)| Some((name, value.as_ref()?)))
        .into_map()
    }

    /// The cluster's tags as `key=value,...`, for what its controllers make in AWS.
    pub(super) fn cloud_label_list(&self) -> String {
        let labels =
            self.cluster.spec.cloud_labels.iter().map(|(key, value)| format!("{key}={value}"));
        let mut labels: Vec<_> = labels.collect();
        labels.push(format!("KubernetesCluster={}", self.cluster.name()));
        labels.sort();
        labels.join(",")
    }
}
