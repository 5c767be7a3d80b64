//! The AWS clients of one region.

use std::sync::{Arc, OnceLock};

use aws_config::{Region, SdkConfig};
use aws_sdk_sts::config::retry::{RetryPartition, TokenBucket};
use aws_smithy_runtime_api::client::interceptors::context::InterceptorContext;
use aws_smithy_runtime_api::client::retries::classifiers::{
    ClassifyRetry, RetryAction, RetryClassifierPriority,
};

use super::transport::{Limit, Transport};

/// Cheap to clone. Each client retries throttling, server errors and dropped connections.
#[derive(Clone)]
pub struct Session(Arc<Shared>);

struct Shared {
    config: SdkConfig,
    region: String,
    transport: Transport,
    clients: Clients,
}

macro_rules! clients {
    ($($name:ident: $sdk:ident, $limit:expr $(, $adjust:expr)?;)*) => {
        #[derive(Default)]
        struct Clients {
            $($name: OnceLock<$sdk::Client>,)*
        }

        impl Session {$(
            pub fn $name(&self) -> &$sdk::Client {
                self.0.clients.$name.get_or_init(|| {
                    let config = $sdk::config::Builder::from(&self.0.config)
                        .http_client(self.0.transport.client($limit))
                        .retry_partition(unrationed_retries());
                    $(let config = $adjust(config);)?
                    $sdk::Client::from_conf(config.build())
                })
            }
        )*}
    };
}

clients! {
    autoscaling: aws_sdk_autoscaling, Limit::in_flight(20);
    // Within the burst that EC2 allows for any one action.
    ec2: aws_sdk_ec2, Limit::in_flight(48);
    // For what comes by the hundred, and must not keep other calls waiting.
    ec2_unhurried: aws_sdk_ec2, Limit::in_flight(20);
    ec2_unrepeatable: aws_sdk_ec2, Limit::in_flight(8), never_repeat;
    elb: aws_sdk_elasticloadbalancing, Limit::in_flight(8);
    elbv2: aws_sdk_elasticloadbalancingv2, Limit::in_flight(10);
    eventbridge: aws_sdk_eventbridge, Limit::in_flight(10);
    iam: aws_sdk_iam, Limit::in_flight(12);
    route53: aws_sdk_route53, Limit::per_second(5);
    s3: aws_sdk_s3, Limit::in_flight(48), path_style_at_custom_endpoint;
    sqs: aws_sdk_sqs, Limit::in_flight(10);
    ssm: aws_sdk_ssm, Limit::in_flight(10);
    sts: aws_sdk_sts, Limit::in_flight(4);
}

impl Session {
    pub(super) fn new(config: &SdkConfig, region: &str, transport: &Transport) -> Self {
        Self(Arc::new(Shared {
            config: config.to_builder().region(Region::new(region.to_owned())).build(),
            region: region.to_owned(),
            transport: transport.clone(),
            clients: Clients::default(),
        }))
    }

    pub fn region(&self) -> &str {
        &self.0.region
    }
}

/// The SDK's shared budget of retries would end a long apply in a throttled account.
fn unrationed_retries() -> RetryPartition {
    RetryPartition::custom("unrationed").token_bucket(TokenBucket::unlimited()).build()
}

fn path_style_at_custom_endpoint(
    config: aws_sdk_s3::config::Builder,
) -> aws_sdk_s3::config::Builder {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    config.force_path_style(is_set("AWS_ENDPOINT_URL") || is_set("AWS_ENDPOINT_URL_S3"))
}

fn never_repeat(config: aws_sdk_ec2::config::Builder) -> aws_sdk_ec2::config::Builder {
    config.retry_classifier(OnlyWhenThrottled)
}

/// For the EC2 calls that take no client token: sent again after a lost reply, they would make a
/// second resource. The caller sees `outcome_unknown`, and looks before it tries again.
#[derive(Debug)]
struct OnlyWhenThrottled;

impl ClassifyRetry for OnlyWhenThrottled {
    fn classify_retry(&self, context: &InterceptorContext) -> RetryAction {
        let body = context.response().and_then(|response| response.body().bytes());
        let body = String::from_utf8_lossy(body.unwrap_or_default());
        match body.contains("<Code>RequestLimitExceeded</Code>") {
            true => RetryAction::throttling_error(),
            false => RetryAction::RetryForbidden,
        }
    }

    fn name(&self) -> &'static str {
        "only when throttled"
    }

    fn priority(&self) -> RetryClassifierPriority {
        RetryClassifierPriority::run_after(RetryClassifierPriority::transient_error_classifier())
    }
}
