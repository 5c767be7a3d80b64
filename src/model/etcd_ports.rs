//! The ports of each etcd cluster that kOps knows.

#[derive(Debug, Clone, Copy)]
pub struct EtcdPorts {
    pub client: i32,
    pub peer: i32,
    /// Where etcd-manager talks to its own peers.
    pub manager: i32,
    /// Takes the place of the client port while the cluster is being changed.
    pub quarantine: i32,
}

impl EtcdPorts {
    pub const MAIN: Self = Self { client: 4001, peer: 2380, manager: 3996, quarantine: 3994 };
    pub const EVENTS: Self = Self { client: 4002, peer: 2381, manager: 3997, quarantine: 3995 };
    pub const CILIUM: Self = Self { client: 4003, peer: 2382, manager: 3991, quarantine: 3992 };
    pub const LEASES: Self = Self { client: 4004, peer: 2383, manager: 4006, quarantine: 4005 };

    pub fn of(etcd_cluster: &str) -> Option<Self> {
        match etcd_cluster {
            "main" => Some(Self::MAIN),
            "events" => Some(Self::EVENTS),
            "cilium" => Some(Self::CILIUM),
            "leases" => Some(Self::LEASES),
            _ => None,
        }
    }
}
