//! The Kubernetes labels that a spec gives a group's nodes.

use super::{ClusterSpec, InstanceGroup, Map, Role};

const API_SERVER: &str = "node-role.kubernetes.io/api-server";
const NODE: &str = "node-role.kubernetes.io/node";

/// Every control-plane node has these, with empty values. kops-controller is scheduled by them.
const CONTROL_PLANE_LABELS: [&str; 3] = [
    "kops.k8s.io/kops-controller-pki",
    "node-role.kubernetes.io/control-plane",
    "node.kubernetes.io/exclude-from-external-load-balancers",
];

impl ClusterSpec {
    /// The kubelet's labels, then the role's, then the group's own; the later ones win.
    pub fn node_labels(&self, group: &InstanceGroup, has_api_server_groups: bool) -> Map<String> {
        let (kubelet, mut of_role) = match group.spec.role {
            Role::ControlPlane => (&self.control_plane_kubelet, CONTROL_PLANE_LABELS.to_vec()),
            Role::ApiServer => (&self.kubelet, vec![API_SERVER]),
            Role::Node => (&self.kubelet, vec![NODE]),
            Role::Bastion => (&self.kubelet, vec![]),
        };
        if has_api_server_groups && group.spec.role == Role::ControlPlane {
            of_role.push(API_SERVER);
        }
        let kubelets = kubelet.iter().chain(&group.spec.kubelet);
        kubelets
            .flat_map(|kubelet| kubelet.node_labels.clone())
            .chain(of_role.into_iter().map(|label| (label.to_owned(), String::new())))
            .chain(group.spec.node_labels.clone())
            .collect()
    }
}
