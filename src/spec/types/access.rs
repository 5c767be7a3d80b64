//! The API endpoint, and who may do what.

use super::*;

spec_structs! {
    /// How clients reach the Kubernetes API.
    pub struct ApiSpec {
        /// Publishes the API servers' own addresses in DNS. The default when they are in public
        /// subnets and there is no `load_balancer`.
        dns: Option<DnsAccessSpec> = "dns",
        /// Puts a load balancer in front of the API servers. The default when they are in private
        /// subnets.
        load_balancer: Option<LoadBalancerAccessSpec> = "loadBalancer",
        /// The DNS name that clients use. Default: `api.<cluster name>`.
        public_name: String = "publicName",
        /// More DNS names and addresses for the API server's certificate.
        additional_sans: Vec<String> = "additionalSANs",
        /// The CIDRs and prefix list ids that may reach the API on port 443. Without any, only the
        /// cluster itself can.
        access: Vec<String> = "access",
    }

    /// API access by DNS records alone.
    pub struct DnsAccessSpec {}

    /// The API's load balancer.
    pub struct LoadBalancerAccessSpec {
        /// The generation of load balancer. Either `Classic` or `Network`. Default: `Classic`.
        class: Option<LoadBalancerClass> = "class",
        /// Whether it faces the internet or only the VPC. Either `Public` or `Internal`. Default:
        /// `Public`.
        r#type: Option<LoadBalancerType> = "type",
        /// How long a Classic load balancer keeps a silent connection. Default: `300`.
        idle_timeout_seconds: Option<i64> = "idleTimeoutSeconds",
        /// The id of an existing security group to use in place of the load balancer's own.
        security_group_override: Option<String> = "securityGroupOverride",
        /// The ids of more security groups for the load balancer.
        additional_security_groups: Vec<String> = "additionalSecurityGroups",
        /// Sends the nodes' own API traffic through the load balancer too.
        use_for_internal_api: bool = "useForInternalAPI" [v1alpha2("useForInternalApi")],
        /// The ARN of an ACM certificate with which a Network load balancer ends TLS on port 443.
        /// Client certificates then work on port 8443.
        ssl_certificate: String = "sslCertificate",
        /// The TLS security policy that goes with `ssl_certificate`. Default:
        /// `ELBSecurityPolicy-2016-08`.
        ssl_policy: Option<String> = "sslPolicy",
        /// Lets the load balancer send traffic to API servers in other zones.
        cross_zone_load_balancing: Option<bool> = "crossZoneLoadBalancing",
        /// The subnets that it stands in. By default, the best fit for its type in each zone.
        subnets: Vec<LoadBalancerSubnetSpec> = "subnets",
        /// Writes access logs to S3.
        access_log: Option<AccessLogSpec> = "accessLog",
    }

    /// One subnet of the API's load balancer.
    pub struct LoadBalancerSubnetSpec {
        /// The name of one of the cluster's subnets. Required.
        name: String = "name",
        /// A fixed address in this subnet, for an Internal Network load balancer.
        private_ipv4_address: Option<String> = "privateIPv4Address",
        /// The id of an Elastic IP (`eipalloc-...`), for a Public Network load balancer.
        allocation_id: Option<String> = "allocationID" [v1alpha2("allocationId")],
    }

    /// Where a load balancer logs its connections.
    pub struct AccessLogSpec {
        /// Minutes between a Classic load balancer's log files: 5 or 60. Default: `60`.
        interval: i64 = "interval",
        /// The name of an existing bucket whose policy lets Elastic Load Balancing write.
        bucket: Option<String> = "bucket",
        /// The path within the bucket.
        bucket_prefix: Option<String> = "bucketPrefix",
    }

    /// Ways to sign in beside client certificates.
    pub struct AuthenticationSpec {
        /// Runs the kopeio authentication add-on as the API server's token webhook.
        kopeio: Option<KopeioAuthenticationSpec> = "kopeio",
        /// Runs aws-iam-authenticator, so that IAM users and roles can sign in.
        aws: Option<AwsAuthenticationSpec> = "aws",
        /// Accepts ID tokens from an OpenID Connect provider.
        oidc: Option<OidcAuthenticationSpec> = "oidc",
    }

    /// The kopeio authentication add-on.
    pub struct KopeioAuthenticationSpec {}

    /// aws-iam-authenticator.
    pub struct AwsAuthenticationSpec {
        /// The container image of the authenticator, in place of the release's.
        image: String = "image",
        /// Where it looks for mappings, with commas: `MountedFile`, `EKSConfigMap`, `CRD`. By
        /// default, a file from a ConfigMap that you supply.
        backend_mode: String = "backendMode",
        /// The id that clients sign their tokens for. By default, the file's or else the cluster's
        /// name.
        cluster_id: String = "clusterID",
        /// The memory that the authenticator requests. Default: `20Mi`.
        memory_request: Option<Quantity> = "memoryRequest",
        /// The CPU that the authenticator requests. Default: `10m`.
        cpu_request: Option<Quantity> = "cpuRequest",
        /// The most memory that the authenticator may use. Default: `20Mi`.
        memory_limit: Option<Quantity> = "memoryLimit",
        /// The most CPU that the authenticator may use.
        cpu_limit: Option<Quantity> = "cpuLimit",
        /// Maps an IAM identity to a Kubernetes user. Needs `CRD` in `backend_mode`.
        identity_mappings: Vec<AwsAuthenticationIdentityMappingSpec> = "identityMappings",
    }

    /// One IAM identity as Kubernetes sees it.
    pub struct AwsAuthenticationIdentityMappingSpec {
        /// The ARN of an IAM role or user.
        arn: String = "arn",
        /// The Kubernetes user that it signs in as.
        username: String = "username",
        /// The Kubernetes groups of that user.
        groups: Vec<String> = "groups",
    }

    /// An OpenID Connect provider that the API server trusts.
    pub struct OidcAuthenticationSpec {
        /// The token's claim that holds the user's name.
        username_claim: Option<String> = "usernameClaim",
        /// Put before each user's name, to keep it apart from other users.
        username_prefix: Option<String> = "usernamePrefix",
        /// The token's claims that hold the user's groups.
        groups_claims: Vec<String> = "groupsClaims",
        /// Put before each group's name, to keep it apart from other groups.
        groups_prefix: Option<String> = "groupsPrefix",
        /// The provider's HTTPS URL.
        issuer_url: Option<String> = "issuerURL",
        /// The audience that tokens must be issued for.
        client_id: Option<String> = "clientID",
        /// Claims that a token must carry, with their values.
        required_claims: Map<String> = "requiredClaims",
    }

    /// How the API server decides what a user may do.
    pub struct AuthorizationSpec {
        /// Lets every authenticated user do everything.
        always_allow: Option<AlwaysAllowAuthorizationSpec> = "alwaysAllow",
        /// Uses roles and role bindings, with the Node authorizer. The default.
        rbac: Option<RbacAuthorizationSpec> = "rbac",
    }

    /// No authorization at all.
    pub struct AlwaysAllowAuthorizationSpec {}

    /// Role-based authorization.
    pub struct RbacAuthorizationSpec {}

    /// The retired way of admitting nodes.
    pub struct NodeAuthorizationSpec {
        /// Refused at plan: the service that handed out bootstrap tokens.
        node_authorizer: Option<NodeAuthorizerSpec> = "nodeAuthorizer",
    }

    /// The retired service that handed out bootstrap tokens.
    pub struct NodeAuthorizerSpec {
        /// Refused at plan: how nodes proved who they were.
        authorizer: String = "authorizer",
        /// Refused at plan: the checks that it made.
        features: Vec<String> = "features",
        /// Refused at plan: its container image.
        image: String = "image",
        /// Refused at plan: where nodes reached it.
        node_url: String = "nodeURL",
        /// Refused at plan: the port that it listened on.
        port: i64 = "port",
        /// Refused at plan: the pause between a node's attempts.
        interval: Option<Duration> = "interval",
        /// Refused at plan: how long a node kept trying.
        timeout: Option<Duration> = "timeout",
        /// Refused at plan: how long its tokens lasted.
        token_ttl: Option<Duration> = "tokenTTL",
    }

    /// The IAM roles of machines and service accounts.
    pub struct IamSpec {
        /// Refused at plan: the broad permissions of early kOps releases. Use
        /// `additional_policies`.
        legacy: bool = "legacy" [always],
        /// Lets the machines pull images from ECR.
        allow_container_registry: bool = "allowContainerRegistry",
        /// The ARN of a policy that bounds every role that the cluster creates.
        permissions_boundary: Option<String> = "permissionsBoundary",
        /// Gives add-ons IAM roles of their own, in place of permissions on the machines' roles.
        /// Needs `service_account_issuer_discovery`.
        use_service_account_external_permissions: Option<bool> = "useServiceAccountExternalPermissions",
        /// Creates an IAM role that one of your service accounts can assume.
        service_account_external_permissions: Vec<ServiceAccountExternalPermission> = "serviceAccountExternalPermissions",
    }

    /// The IAM role of one service account.
    pub struct ServiceAccountExternalPermission {
        /// The service account's name. Required.
        name: String = "name" [always],
        /// The service account's namespace, which may hold the wildcard `*`. Required.
        namespace: String = "namespace" [always],
        /// What the role may do. Required.
        aws: Option<AwsPermission> = "aws",
    }

    /// A role's policies: managed or inline, not both.
    pub struct AwsPermission {
        /// The ARNs of managed policies to attach.
        policy_ar_ns: Vec<String> = "policyARNs",
        /// A JSON list of policy statements, in place of `policy_ar_ns`.
        inline_policy: String = "inlinePolicy",
    }

    /// Where others find the keys that sign service account tokens.
    pub struct ServiceAccountIssuerDiscoveryConfig {
        /// An `s3://bucket/path` for the OpenID documents, which everyone must be able to read. Its
        /// HTTPS URL becomes the tokens' issuer.
        discovery_store: String = "discoveryStore",
        /// Registers the keys with a kOps discovery service, in place of `discovery_store`.
        discovery_service: Option<DiscoveryServiceOptions> = "discoveryService",
        /// Registers the issuer with IAM, so that service accounts can assume roles.
        enable_aws_oidc_provider: bool = "enableAWSOIDCProvider",
        /// More audiences for IAM's OIDC provider, beside `amazonaws.com`.
        additional_audiences: Vec<String> = "additionalAudiences",
    }

    /// A kOps discovery service.
    pub struct DiscoveryServiceOptions {
        /// The service's URL for this cluster, which becomes the tokens' issuer. Required.
        url: String = "url",
    }

    /// An instance profile that is managed elsewhere.
    pub struct IamProfileSpec {
        /// The ARN of an existing instance profile to use in place of the role's own.
        profile: Option<String> = "profile",
    }
}
