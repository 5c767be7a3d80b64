//! etcd clusters and their manager.

use super::*;

spec_structs! {
    pub struct EtcdClusterSpec {
        name: String = "name",
        provider: String = "provider",
        member: Vec<EtcdMemberSpec> = "etcdMembers",
        version: String = "version",
        leader_election_timeout: Option<Duration> = "leaderElectionTimeout",
        heartbeat_interval: Option<Duration> = "heartbeatInterval",
        image: String = "image",
        backups: Option<EtcdBackupSpec> = "backups",
        manager: Option<EtcdManagerSpec> = "manager",
        memory_request: Option<Quantity> = "memoryRequest",
        cpu_request: Option<Quantity> = "cpuRequest",
    }

    pub struct EtcdMemberSpec {
        name: String = "name",
        instance_group: Option<String> = "instanceGroup",
        volume_type: Option<String> = "volumeType",
        volume_iops: Option<i32> = "volumeIOPS" [v1alpha2("volumeIops")],
        volume_throughput: Option<i32> = "volumeThroughput",
        volume_size: Option<i32> = "volumeSize",
        kms_key_id: Option<String> = "kmsKeyID" [v1alpha2("kmsKeyId")],
        encrypted_volume: Option<bool> = "encryptedVolume",
    }

    pub struct EtcdBackupSpec {
        backup_store: String = "backupStore",
        image: String = "image",
    }

    pub struct EtcdManagerSpec {
        image: String = "image",
        env: Vec<EnvVar> = "env",
        backup_interval: Option<Duration> = "backupInterval",
        backup_retention_days: Option<i64> = "backupRetentionDays",
        discovery_poll_interval: Option<Duration> = "discoveryPollInterval",
        listen_metrics_ur_ls: Vec<String> = "listenMetricsURLs",
        listen_client_httpur_ls: Vec<String> = "listenClientHTTPURLs",
        log_level: Option<i32> = "logLevel",
    }

    pub struct EnvVar {
        name: String = "name" [always],
        value: String = "value",
    }
}
