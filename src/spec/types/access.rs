//! The API endpoint, and who may do what.

use super::*;

spec_structs! {
    pub struct ApiSpec {
        dns: Option<DnsAccessSpec> = "dns",
        load_balancer: Option<LoadBalancerAccessSpec> = "loadBalancer",
        public_name: String = "publicName",
        additional_sans: Vec<String> = "additionalSANs",
        access: Vec<String> = "access",
    }

    pub struct DnsAccessSpec {}

    pub struct LoadBalancerAccessSpec {
        class: Option<LoadBalancerClass> = "class",
        r#type: Option<LoadBalancerType> = "type",
        idle_timeout_seconds: Option<i64> = "idleTimeoutSeconds",
        security_group_override: Option<String> = "securityGroupOverride",
        additional_security_groups: Vec<String> = "additionalSecurityGroups",
        use_for_internal_api: bool = "useForInternalAPI" [v1alpha2("useForInternalApi")],
        ssl_certificate: String = "sslCertificate",
        ssl_policy: Option<String> = "sslPolicy",
        cross_zone_load_balancing: Option<bool> = "crossZoneLoadBalancing",
        subnets: Vec<LoadBalancerSubnetSpec> = "subnets",
        access_log: Option<AccessLogSpec> = "accessLog",
    }

    pub struct LoadBalancerSubnetSpec {
        name: String = "name",
        private_ipv4_address: Option<String> = "privateIPv4Address",
        allocation_id: Option<String> = "allocationID" [v1alpha2("allocationId")],
    }

    pub struct AccessLogSpec {
        interval: i64 = "interval",
        bucket: Option<String> = "bucket",
        bucket_prefix: Option<String> = "bucketPrefix",
    }

    pub struct AuthenticationSpec {
        kopeio: Option<KopeioAuthenticationSpec> = "kopeio",
        aws: Option<AwsAuthenticationSpec> = "aws",
        oidc: Option<OidcAuthenticationSpec> = "oidc",
    }

    pub struct KopeioAuthenticationSpec {}

    pub struct AwsAuthenticationSpec {
        image: String = "image",
        backend_mode: String = "backendMode",
        cluster_id: String = "clusterID",
        memory_request: Option<Quantity> = "memoryRequest",
        cpu_request: Option<Quantity> = "cpuRequest",
        memory_limit: Option<Quantity> = "memoryLimit",
        cpu_limit: Option<Quantity> = "cpuLimit",
        identity_mappings: Vec<AwsAuthenticationIdentityMappingSpec> = "identityMappings",
    }

    pub struct AwsAuthenticationIdentityMappingSpec {
        arn: String = "arn",
        username: String = "username",
        groups: Vec<String> = "groups",
    }

    pub struct OidcAuthenticationSpec {
        username_claim: Option<String> = "usernameClaim",
        username_prefix: Option<String> = "usernamePrefix",
        groups_claims: Vec<String> = "groupsClaims",
        groups_prefix: Option<String> = "groupsPrefix",
        issuer_url: Option<String> = "issuerURL",
        client_id: Option<String> = "clientID",
        required_claims: Map<String> = "requiredClaims",
    }

    pub struct AuthorizationSpec {
        always_allow: Option<AlwaysAllowAuthorizationSpec> = "alwaysAllow",
        rbac: Option<RbacAuthorizationSpec> = "rbac",
    }

    pub struct AlwaysAllowAuthorizationSpec {}

    pub struct RbacAuthorizationSpec {}

    pub struct NodeAuthorizationSpec {
        node_authorizer: Option<NodeAuthorizerSpec> = "nodeAuthorizer",
    }

    pub struct NodeAuthorizerSpec {
        authorizer: String = "authorizer",
        features: Vec<String> = "features",
        image: String = "image",
        node_url: String = "nodeURL",
        port: i64 = "port",
        interval: Option<Duration> = "interval",
        timeout: Option<Duration> = "timeout",
        token_ttl: Option<Duration> = "tokenTTL",
    }

    pub struct IamSpec {
        legacy: bool = "legacy" [always],
        allow_container_registry: bool = "allowContainerRegistry",
        permissions_boundary: Option<String> = "permissionsBoundary",
        use_service_account_external_permissions: Option<bool> = "useServiceAccountExternalPermissions",
        service_account_external_permissions: Vec<ServiceAccountExternalPermission> = "serviceAccountExternalPermissions",
    }

    pub struct ServiceAccountExternalPermission {
        name: String = "name" [always],
        namespace: String = "namespace" [always],
        aws: Option<AwsPermission> = "aws",
    }

    pub struct AwsPermission {
        policy_ar_ns: Vec<String> = "policyARNs",
        inline_policy: String = "inlinePolicy",
    }

    pub struct ServiceAccountIssuerDiscoveryConfig {
        discovery_store: String = "discoveryStore",
        discovery_service: Option<DiscoveryServiceOptions> = "discoveryService",
        enable_aws_oidc_provider: bool = "enableAWSOIDCProvider",
        additional_audiences: Vec<String> = "additionalAudiences",
    }

    pub struct DiscoveryServiceOptions {
        url: String = "url",
    }

    pub struct IamProfileSpec {
        profile: Option<String> = "profile",
    }
}
