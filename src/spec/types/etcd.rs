//! etcd clusters and their manager.

use super::*;

spec_structs! {
    /// One etcd cluster.
    pub struct EtcdClusterSpec {
        /// What it stores. One of `main`, `events`, `leases` or `cilium`. Required.
        name: String = "name",
        /// It can only be `Manager`.
        provider: String = "provider",
        /// A member, with its own EBS volume. Give one for each control-plane group, an odd number
        /// in all.
        member: Vec<EtcdMemberSpec> = "etcdMembers",
        /// The version of etcd, the same in all etcd clusters. By default, the release's for the
        /// Kubernetes minor.
        version: String = "version",
        /// Refused at plan: etcd's election timeout. Set `ETCD_ELECTION_TIMEOUT` in `manager.env`.
        leader_election_timeout: Option<Duration> = "leaderElectionTimeout",
        /// Refused at plan: etcd's heartbeat. Set `ETCD_HEARTBEAT_INTERVAL` in `manager.env`.
        heartbeat_interval: Option<Duration> = "heartbeatInterval",
        /// No effect, as in kOps. etcd-manager runs the release's etcd; see `manager.image`.
        image: String = "image",
        /// Where backups go.
        backups: Option<EtcdBackupSpec> = "backups",
        /// Settings of etcd-manager, which runs and backs up etcd.
        manager: Option<EtcdManagerSpec> = "manager",
        /// The memory that each member requests. Default: `100Mi`.
        memory_request: Option<Quantity> = "memoryRequest",
        /// The CPU that each member requests. Default: `200m`.
        cpu_request: Option<Quantity> = "cpuRequest",
    }

    /// One member of an etcd cluster, and its volume.
    pub struct EtcdMemberSpec {
        /// The member's name, often its zone's letter. It is part of the volume's name.
        name: String = "name",
        /// The control-plane group whose instance runs it. Required.
        instance_group: Option<String> = "instanceGroup",
        /// The EBS type of its volume. Default: `gp3`.
        volume_type: Option<String> = "volumeType",
        /// The volume's IOPS. Default: `3000` for `gp3`, `100` for `io1` and `io2`.
        volume_iops: Option<i32> = "volumeIOPS" [v1alpha2("volumeIops")],
        /// A `gp3` volume's throughput in MiB/s. Default: `125`.
        volume_throughput: Option<i32> = "volumeThroughput",
        /// The volume's size in GiB. Default: `20`.
        volume_size: Option<i32> = "volumeSize",
        /// The KMS key that encrypts the volume. By default, the account's key for EBS.
        kms_key_id: Option<String> = "kmsKeyID" [v1alpha2("kmsKeyId")],
        /// Encrypts the volume. On by default for new members.
        encrypted_volume: Option<bool> = "encryptedVolume",
    }

    /// etcd's backups.
    pub struct EtcdBackupSpec {
        /// The `s3://` URL of the backups. Default: `<base>/backups/etcd/<name>`.
        backup_store: String = "backupStore",
        /// No effect, as in kOps. etcd-manager takes the backups itself.
        image: String = "image",
    }

    /// etcd-manager.
    pub struct EtcdManagerSpec {
        /// The container image of etcd-manager, in place of the release's.
        image: String = "image",
        /// An environment variable of etcd-manager. Those that begin with `ETCD_` reach etcd.
        env: Vec<EnvVar> = "env",
        /// The time between backups. etcd-manager's default is 15 minutes.
        backup_interval: Option<Duration> = "backupInterval",
        /// How many days daily backups are kept. Default: `90`.
        backup_retention_days: Option<i64> = "backupRetentionDays",
        /// How often it looks for the other members.
        discovery_poll_interval: Option<Duration> = "discoveryPollInterval",
        /// More URLs on which etcd serves its metrics and health.
        listen_metrics_ur_ls: Vec<String> = "listenMetricsURLs",
        /// URLs on which etcd serves HTTP clients apart from gRPC ones.
        listen_client_httpur_ls: Vec<String> = "listenClientHTTPURLs",
        /// How much etcd-manager logs. Default: `6`.
        log_level: Option<i32> = "logLevel",
    }

    /// An environment variable with a plain value.
    pub struct EnvVar {
        /// The variable's name.
        name: String = "name" [always],
        /// The variable's value.
        value: String = "value",
    }
}
