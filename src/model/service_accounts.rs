//! The add-ons whose service accounts have an IAM role of their own.

use super::Model;

/// An add-on that calls AWS.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AwsClient {
    CertManager,
    CloudController,
    ClusterAutoscaler,
    DnsController,
    EbsCsiDriver,
    ExternalDns,
    Karpenter,
    KubeRouter,
    LoadBalancerController,
    TerminationHandler,
}

impl AwsClient {
    pub const NAMESPACE: &'static str = "kube-system";

    const ALL: [Self; 10] = [
        Self::CertManager,
        Self::CloudController,
        Self::ClusterAutoscaler,
        Self::DnsController,
        Self::EbsCsiDriver,
        Self::ExternalDns,
        Self::Karpenter,
        Self::KubeRouter,
        Self::LoadBalancerController,
        Self::TerminationHandler,
    ];

    pub fn service_account(self) -> &'static str {
        match self {
            Self::CertManager => "cert-manager",
            Self::CloudController => "aws-cloud-controller-manager",
            Self::ClusterAutoscaler => "cluster-autoscaler",
            Self::DnsController => "dns-controller",
            Self::EbsCsiDriver => "ebs-csi-controller-sa",
            Self::ExternalDns => "external-dns",
            Self::Karpenter => "karpenter",
            Self::KubeRouter => "kube-router",
            Self::LoadBalancerController => "aws-load-balancer-controller",
            Self::TerminationHandler => "aws-node-termination-handler",
        }
    }
}

impl Model {
    pub fn service_account_issuer(&self) -> Option<&str> {
        self.cluster.spec.kube_api_server.as_ref()?.service_account_issuer.as_deref()
    }

    pub fn clients_with_roles(&self) -> impl Iterator<Item = AwsClient> {
        // kOps makes cert-manager's role whenever it is given zones, even with IRSA off.
        AwsClient::ALL.into_iter().filter(|&client| {
            (self.cluster.uses_service_account_roles() || client == AwsClient::CertManager)
                && self.service_account_issuer().is_some()
                && self.calls_aws(client)
        })
    }

    /// The `AWS_ROLE_ARN` for the pods of an add-on that run as this service account.
    pub fn service_account_role_arn(&self, namespace: &str, name: &str) -> Option<String> {
        let has_role = self.cluster.uses_service_account_roles()
            && namespace == AwsClient::NAMESPACE
            && self.clients_with_roles().any(|client| client.service_account() == name);
        let role = self.service_account_role_name(namespace, name);
        has_role.then(|| self.iam_arn(&format!("role/{role}")))
    }

    /// Whether the add-on is installed, and set up so that it needs AWS.
    pub fn calls_aws(&self, client: AwsClient) -> bool {
        let spec = &self.cluster.spec;
        let aws = self.cluster.aws();
        let dns_provider = spec.external_dns.as_ref().map(|dns| dns.provider.as_str());
        match client {
            AwsClient::CertManager => spec.cert_manager.as_ref().is_some_and(|manager| {
                manager.enabled == Some(true)
                    && manager.managed != Some(false)
                    && !manager.hosted_zone_ids.is_empty()
            }),
            AwsClient::CloudController => true,
            AwsClient::ClusterAutoscaler => {
                spec.cluster_autoscaler.as_ref().and_then(|scaler| scaler.enabled) == Some(true)
            }
            AwsClient::DnsController => {
                self.cluster.publishes_dns_records()
                    && matches!(dns_provider, None | Some("dns-controller"))
            }
            AwsClient::EbsCsiDriver => {
                aws.and_then(|aws| aws.ebs_csi_driver.as_ref()?.managed) != Some(false)
            }
            AwsClient::ExternalDns => {
                !self.cluster.uses_none_dns() && dns_provider == Some("external-dns")
            }
            AwsClient::Karpenter => self.cluster.uses_karpenter(),
            AwsClient::KubeRouter => spec.networking.kube_router.is_some(),
            AwsClient::LoadBalancerController => {
                aws.and_then(|aws| aws.load_balancer_controller.as_ref()?.enabled) == Some(true)
            }
            AwsClient::TerminationHandler => {
                aws.and_then(|aws| aws.node_termination_handler.as_ref()?.enabled) == Some(true)
            }
        }
    }
}
