//! kube-apiserver settings.

use super::*;

spec_structs! {
    /// kube-apiserver.
    pub struct KubeApiServerConfig {
        /// The API server's container image. By default, that of `kubernetes_version`.
        image: String = "image",
        /// It reaches the node's configuration, but nodeup does not read it: Kubernetes has no
        /// basic authentication any more.
        disable_basic_auth: Option<bool> = "disableBasicAuth",
        /// The form of log lines. Either `text` or `json`. Flag: `--logging-format`.
        log_format: String = "logFormat",
        /// How much it logs. Default: `2`. Flag: `--v`.
        log_level: i32 = "logLevel",
        /// Sets `--cloud-provider`. `external` by default before Kubernetes 1.33, which dropped the
        /// flag.
        cloud_provider: String = "cloudProvider",
        /// How often it compacts etcd's history. Flag: `--etcd-compaction-interval`.
        compaction_interval: Option<Duration> = "compactionInterval",
        /// The HTTPS port. Load balancers and security groups expect the default. Default: `443`.
        /// Flag: `--secure-port`.
        secure_port: i32 = "securePort",
        /// No effect, as in kOps. Kubernetes has dropped the flag.
        insecure_port: Option<i32> = "insecurePort",
        /// Refused at plan: Kubernetes has dropped the flag `--address`.
        address: String = "address",
        /// The address that it gives to the rest of the cluster. Flag: `--advertise-address`.
        advertise_address: String = "advertiseAddress",
        /// The address that it listens on. Default: `0.0.0.0`, or `::` with IPv6. Flag:
        /// `--bind-address`.
        bind_address: String = "bindAddress",
        /// No effect, as in kOps. Kubernetes has dropped the flag.
        insecure_bind_address: String = "insecureBindAddress",
        /// Refused at plan: bootstrap tokens. Nodes join through kops-controller.
        enable_bootstrap_auth_token: Option<bool> = "enableBootstrapTokenAuth",
        /// Calls extension API servers at their pods' addresses, not their services'. On by default
        /// with `metrics_server`. Flag: `--enable-aggregator-routing`.
        enable_aggregator_routing: Option<bool> = "enableAggregatorRouting",
        /// Refused at plan: the old list of admission plugins. Use `enable_admission_plugins`.
        admission_control: Vec<String> = "admissionControl",
        /// Admission plugins to add to the standard ones, while `enable_admission_plugins` is
        /// unset.
        append_admission_plugins: Vec<String> = "appendAdmissionPlugins",
        /// The admission plugins to turn on, in place of the standard ones. Flag:
        /// `--enable-admission-plugins`.
        enable_admission_plugins: Vec<String> = "enableAdmissionPlugins",
        /// The admission plugins to turn off. Flag: `--disable-admission-plugins`.
        disable_admission_plugins: Vec<String> = "disableAdmissionPlugins",
        /// The path of the admission plugins' configuration. Flag:
        /// `--admission-control-config-file`.
        admission_control_config_file: String = "admissionControlConfigFile",
        /// Sets `--service-cluster-ip-range`. It must equal `networking.service_cluster_ip_range`,
        /// which is the default.
        service_cluster_ip_range: String = "serviceClusterIPRange",
        /// The ports of NodePort services, such as `30000-32767`. `node_port_access` opens the same
        /// range. Flag: `--service-node-port-range`.
        service_node_port_range: String = "serviceNodePortRange",
        /// The URLs of the main etcd cluster. By default, the member on the same machine. Flag:
        /// `--etcd-servers`.
        etcd_servers: Vec<String> = "etcdServers",
        /// Other etcd clusters for some resources, as `group/resource#URL`. By default, those named
        /// `events` and `leases`. Flag: `--etcd-servers-overrides`.
        etcd_servers_overrides: Vec<String> = "etcdServersOverrides",
        /// The path of the CA that signs etcd's certificates. nodeup replaces it with its own.
        etcd_ca_file: String = "etcdCAFile" [v1alpha2("etcdCaFile")],
        /// The path of the client certificate for etcd. nodeup replaces it with its own.
        etcd_cert_file: String = "etcdCertFile",
        /// The path of the client key for etcd. nodeup replaces it with its own.
        etcd_key_file: String = "etcdKeyFile",
        /// Refused at plan: Kubernetes has dropped the flag `--basic-auth-file`.
        basic_auth_file: String = "basicAuthFile",
        /// The path of the CAs that sign clients' certificates. By default, the cluster's CA. Flag:
        /// `--client-ca-file`.
        client_ca_file: String = "clientCAFile",
        /// The path of the serving certificate. nodeup replaces it with its own.
        tls_cert_file: String = "tlsCertFile",
        /// The path of the serving key. nodeup replaces it with its own.
        tls_private_key_file: String = "tlsPrivateKeyFile",
        /// The cipher suites that it accepts. Flag: `--tls-cipher-suites`.
        tls_cipher_suites: Vec<String> = "tlsCipherSuites",
        /// The oldest TLS that it accepts, such as `VersionTLS12`. Flag: `--tls-min-version`.
        tls_min_version: String = "tlsMinVersion",
        /// The path of a CSV file of static bearer tokens. Flag: `--token-auth-file`.
        token_auth_file: String = "tokenAuthFile",
        /// Admits privileged containers. Default: `true`. Flag: `--allow-privileged`.
        allow_privileged: Option<bool> = "allowPrivileged",
        /// How many API servers there are. By default, the number of members of the main etcd
        /// cluster. Flag: `--apiserver-count`.
        api_server_count: Option<i32> = "apiServerCount",
        /// Turns API groups and versions on or off, such as `"api/alpha" = "true"`. Flag:
        /// `--runtime-config`.
        runtime_config: Map<String> = "runtimeConfig",
        /// The path of the client certificate for kubelets. nodeup replaces it with its own.
        kubelet_client_certificate: String = "kubeletClientCertificate",
        /// The path of the CA against which it checks kubelets' certificates. Flag:
        /// `--kubelet-certificate-authority`.
        kubelet_certificate_authority: String = "kubeletCertificateAuthority",
        /// The path of the client key for kubelets. nodeup replaces it with its own.
        kubelet_client_key: String = "kubeletClientKey",
        /// Serves requests that carry no credentials. Default: `false`. Flag: `--anonymous-auth`.
        /// Written as `anonymous_auth { value = ... }`.
        anonymous_auth: Option<bool> = "anonymousAuth" [wrapped],
        /// Which of a node's addresses it tries, in order. Default: `InternalIP`, `Hostname`,
        /// `ExternalIP`. Flag: `--kubelet-preferred-address-types`.
        kubelet_preferred_address_types: Vec<String> = "kubeletPreferredAddressTypes",
        /// The kind of storage. Default: `etcd3`. Flag: `--storage-backend`.
        storage_backend: Option<String> = "storageBackend",
        /// The same as `authentication.oidc.username_claim`.
        oidc_username_claim: Option<String> = "oidcUsernameClaim" [hidden],
        /// The same as `authentication.oidc.username_prefix`.
        oidc_username_prefix: Option<String> = "oidcUsernamePrefix" [hidden],
        /// The same as `authentication.oidc.groups_claims`, with commas.
        oidc_groups_claim: Option<String> = "oidcGroupsClaim" [hidden],
        /// The same as `authentication.oidc.groups_prefix`.
        oidc_groups_prefix: Option<String> = "oidcGroupsPrefix" [hidden],
        /// The same as `authentication.oidc.issuer_url`.
        oidc_issuer_url: Option<String> = "oidcIssuerURL" [hidden],
        /// The same as `authentication.oidc.client_id`.
        oidc_client_id: Option<String> = "oidcClientID" [hidden],
        /// The same as `authentication.oidc.required_claims`, each as `claim=value`.
        oidc_required_claim: Vec<String> = "oidcRequiredClaim" [hidden],
        /// The path of the CA that signs the OpenID Connect provider's certificate. Flag:
        /// `--oidc-ca-file`.
        oidc_ca_file: Option<String> = "oidcCAFile",
        /// The path of an AuthenticationConfiguration, in place of the OIDC settings. Flag:
        /// `--authentication-config`.
        authentication_config_file: String = "authenticationConfigFile",
        /// The path of the client certificate for extension API servers. nodeup replaces it with
        /// its own.
        proxy_client_cert_file: Option<String> = "proxyClientCertFile",
        /// The path of the client key for extension API servers. nodeup replaces it with its own.
        proxy_client_key_file: Option<String> = "proxyClientKeyFile",
        /// The form of the audit log: `json` or `legacy`. Flag: `--audit-log-format`.
        audit_log_format: Option<String> = "auditLogFormat",
        /// The file that takes the audit log, or `-` for standard output. Flag: `--audit-log-path`.
        audit_log_path: Option<String> = "auditLogPath",
        /// How many days old audit logs are kept. Flag: `--audit-log-maxage`.
        audit_log_max_age: Option<i32> = "auditLogMaxAge",
        /// How many old audit logs are kept. Flag: `--audit-log-maxbackup`.
        audit_log_max_backups: Option<i32> = "auditLogMaxBackups",
        /// The megabytes at which the audit log is rotated. Flag: `--audit-log-maxsize`.
        audit_log_max_size: Option<i32> = "auditLogMaxSize",
        /// The path of the audit policy. Put it there with `file_assets`. Flag:
        /// `--audit-policy-file`.
        audit_policy_file: String = "auditPolicyFile",
        /// How many audit events may wait for the webhook. Flag:
        /// `--audit-webhook-batch-buffer-size`.
        audit_webhook_batch_buffer_size: Option<i32> = "auditWebhookBatchBufferSize",
        /// How many audit events go in one request. Flag: `--audit-webhook-batch-max-size`.
        audit_webhook_batch_max_size: Option<i32> = "auditWebhookBatchMaxSize",
        /// How long a batch that is not full waits. Flag: `--audit-webhook-batch-max-wait`.
        audit_webhook_batch_max_wait: Option<Duration> = "auditWebhookBatchMaxWait",
        /// How many batches may go at once after a quiet spell. Flag:
        /// `--audit-webhook-batch-throttle-burst`.
        audit_webhook_batch_throttle_burst: Option<i32> = "auditWebhookBatchThrottleBurst",
        /// Limits the rate of batches. Flag: `--audit-webhook-batch-throttle-enable`. Written as
        /// `audit_webhook_batch_throttle_enable { value = ... }`.
        audit_webhook_batch_throttle_enable: Option<bool> = "auditWebhookBatchThrottleEnable" [wrapped],
        /// How many batches go each second, on average. Flag: `--audit-webhook-batch-throttle-qps`.
        audit_webhook_batch_throttle_qps: Option<Quantity> = "auditWebhookBatchThrottleQps",
        /// The path of the audit webhook's kubeconfig, in the directory of `audit_policy_file`.
        /// Flag: `--audit-webhook-config-file`.
        audit_webhook_config_file: String = "auditWebhookConfigFile",
        /// The pause before the first retry of a failed batch. Flag:
        /// `--audit-webhook-initial-backoff`.
        audit_webhook_initial_backoff: Option<Duration> = "auditWebhookInitialBackoff",
        /// How audit events are sent: `batch`, `blocking` or `blocking-strict`. Flag:
        /// `--audit-webhook-mode`.
        audit_webhook_mode: String = "auditWebhookMode",
        /// The path of the kubeconfig of a webhook that checks bearer tokens. Flag:
        /// `--authentication-token-webhook-config-file`.
        authentication_token_webhook_config_file: Option<String> = "authenticationTokenWebhookConfigFile",
        /// How long that webhook's answers are remembered. Flag:
        /// `--authentication-token-webhook-cache-ttl`.
        authentication_token_webhook_cache_ttl: Option<Duration> = "authenticationTokenWebhookCacheTtl",
        /// The authorizers in order, with commas. Default: `Node,RBAC`, or `AlwaysAllow` with
        /// `authorization.always_allow`. Flag: `--authorization-mode`.
        authorization_mode: Option<String> = "authorizationMode",
        /// The path of the kubeconfig for the `Webhook` authorizer. Flag:
        /// `--authorization-webhook-config-file`.
        authorization_webhook_config_file: Option<String> = "authorizationWebhookConfigFile",
        /// How long that webhook's approvals are remembered. Flag:
        /// `--authorization-webhook-cache-authorized-ttl`.
        authorization_webhook_cache_authorized_ttl: Option<Duration> = "authorizationWebhookCacheAuthorizedTTL" [v1alpha2("authorizationWebhookCacheAuthorizedTtl")],
        /// How long that webhook's refusals are remembered. Flag:
        /// `--authorization-webhook-cache-unauthorized-ttl`.
        authorization_webhook_cache_unauthorized_ttl: Option<Duration> = "authorizationWebhookCacheUnauthorizedTTL" [v1alpha2("authorizationWebhookCacheUnauthorizedTtl")],
        /// Refused at plan: Kubernetes has dropped the flag `--authorization-rbac-super-user`.
        authorization_rbac_super_user: Option<String> = "authorizationRBACSuperUser" [v1alpha2("authorizationRbacSuperUser")],
        /// The path of an EncryptionConfiguration. The cluster's `encryption_config` sets it for
        /// you. Flag: `--encryption-provider-config`.
        encryption_provider_config: Option<String> = "encryptionProviderConfig",
        /// Sets `--experimental-encryption-provider-config`, which Kubernetes has dropped. Leave it
        /// unset.
        experimental_encryption_provider_config: Option<String> = "experimentalEncryptionProviderConfig",
        /// The headers in which a front proxy names the user. Default: `X-Remote-User`. Flag:
        /// `--requestheader-username-headers`.
        requestheader_username_headers: Vec<String> = "requestheaderUsernameHeaders",
        /// The headers in which a front proxy names the groups. Default: `X-Remote-Group`. Flag:
        /// `--requestheader-group-headers`.
        requestheader_group_headers: Vec<String> = "requestheaderGroupHeaders",
        /// How the headers begin in which a front proxy says more. Default: `X-Remote-Extra-`.
        /// Flag: `--requestheader-extra-headers-prefix`.
        requestheader_extra_header_prefixes: Vec<String> = "requestheaderExtraHeaderPrefixes",
        /// The path of the CA that signs front proxies' certificates. nodeup replaces it with its
        /// own.
        requestheader_client_ca_file: String = "requestheaderClientCAFile",
        /// The common names that a front proxy's certificate may have. Default: `aggregator`. Flag:
        /// `--requestheader-allowed-names`.
        requestheader_allowed_names: Vec<String> = "requestheaderAllowedNames",
        /// Kubernetes's feature gates by name, each `"true"` or `"false"`. Flag: `--feature-gates`.
        feature_gates: Map<String> = "featureGates",
        /// The share of HTTP/2 requests, up to `0.02`, whose client is told to reconnect, which
        /// spreads the load. Flag: `--goaway-chance`.
        goaway_chance: String = "goawayChance",
        /// How many reading requests it serves at once. Flag: `--max-requests-inflight`.
        max_requests_inflight: i32 = "maxRequestsInflight",
        /// How many writing requests it serves at once. Flag: `--max-mutating-requests-inflight`.
        max_mutating_requests_inflight: i32 = "maxMutatingRequestsInflight",
        /// How many streams one HTTP/2 connection may carry. Flag:
        /// `--http2-max-streams-per-connection`.
        http2_max_streams_per_connection: Option<i32> = "http2MaxStreamsPerConnection",
        /// Refused at plan: Kubernetes has dropped the flag `--etcd-quorum-read`.
        etcd_quorum_read: Option<bool> = "etcdQuorumRead",
        /// How long an ordinary request may take. Flag: `--request-timeout`.
        request_timeout: Option<Duration> = "requestTimeout",
        /// How long it waits for storage before it calls itself ready. Flag:
        /// `--storage-initialization-timeout`.
        storage_initialization_timeout: Option<Duration> = "storageInitializationTimeout",
        /// The fewest seconds for which a watch stays open. Flag: `--min-request-timeout`.
        min_request_timeout: Option<i32> = "minRequestTimeout",
        /// Serves watches and lists from memory. Flag: `--watch-cache`.
        watch_cache: Option<bool> = "watchCache",
        /// Cache settings by resource, each as `resource[.group]#size`. Flag:
        /// `--watch-cache-sizes`.
        watch_cache_sizes: Vec<String> = "watchCacheSizes",
        /// The paths of more public keys that verify service account tokens, beside the cluster's.
        /// Flag: `--service-account-key-file`.
        service_account_key_file: Vec<String> = "serviceAccountKeyFile",
        /// The path of the key that signs service account tokens. nodeup replaces it with its own.
        service_account_signing_key_file: Option<String> = "serviceAccountSigningKeyFile",
        /// The issuer in service account tokens. By default, the URL of
        /// `service_account_issuer_discovery`, or else the API's internal name. Flag:
        /// `--service-account-issuer`.
        service_account_issuer: Option<String> = "serviceAccountIssuer",
        /// More issuers whose tokens are accepted, for moving from one issuer to another.
        additional_service_account_issuers: Vec<String> = "additionalServiceAccountIssuers",
        /// Where the issuer's public keys are published. Default: `<issuer>/openid/v1/jwks`. Flag:
        /// `--service-account-jwks-uri`.
        service_account_jwksuri: Option<String> = "serviceAccountJWKSURI",
        /// The audiences that the API accepts in tokens. Default: `kubernetes.svc.default`. Flag:
        /// `--api-audiences`.
        api_audiences: Vec<String> = "apiAudiences",
        /// The CPU that the API server requests. Default: `150m`.
        cpu_request: Option<Quantity> = "cpuRequest",
        /// The most CPU that the API server may use.
        cpu_limit: Option<Quantity> = "cpuLimit",
        /// The memory that the API server requests.
        memory_request: Option<Quantity> = "memoryRequest",
        /// The most memory that the API server may use.
        memory_limit: Option<Quantity> = "memoryLimit",
        /// How long events are kept. Flag: `--event-ttl`.
        event_ttl: Option<Duration> = "eventTTL",
        /// Refused at plan: Kubernetes has dropped the flag `--audit-dynamic-configuration`.
        audit_dynamic_configuration: Option<bool> = "auditDynamicConfiguration",
        /// Serves Go profiles under `/debug/pprof`. Flag: `--profiling`.
        enable_profiling: Option<bool> = "enableProfiling",
        /// Adds blocking to those profiles. Flag: `--contention-profiling`.
        enable_contention_profiling: Option<bool> = "enableContentionProfiling",
        /// Patterns of the origins whose browsers may call the API. Flag: `--cors-allowed-origins`.
        cors_allowed_origins: Vec<String> = "corsAllowedOrigins",
        /// How long a pod stays on a node that is not ready, unless it says otherwise. Flag:
        /// `--default-not-ready-toleration-seconds`.
        default_not_ready_toleration_seconds: Option<i64> = "defaultNotReadyTolerationSeconds",
        /// How long a pod stays on an unreachable node, unless it says otherwise. Flag:
        /// `--default-unreachable-toleration-seconds`.
        default_unreachable_toleration_seconds: Option<i64> = "defaultUnreachableTolerationSeconds",
        /// How many workers serve one request to delete a collection. Flag:
        /// `--delete-collection-workers`.
        delete_collection_workers: i64 = "deleteCollectionWorkers",
        /// An environment variable of the API server's container.
        env: Vec<ContainerEnvVar> = "env",
    }
}
