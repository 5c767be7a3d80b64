//! A failed AWS call, and waiting for those failures that pass by themselves.

use std::fmt;
use std::time::Duration;

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use aws_smithy_types::error::operation::BuildError;
use backon::{ExponentialBuilder, Retryable};

use crate::problem::with_causes;

pub type Result<T, E = Error> = std::result::Result<T, E>;

const DENIED: [&str; 4] =
    ["AccessDenied", "AccessDeniedException", "UnauthorizedOperation", "AuthorizationError"];

#[derive(Debug, Clone)]
pub struct Error {
    /// As IAM writes it: `ec2:CreateVpc`. Empty where no call failed.
    pub call: String,
    /// AWS's error code. Empty where no reply came.
    pub code: String,
    pub message: String,
    pub status: Option<u16>,
    /// Where S3 says that the bucket is.
    pub bucket_region: Option<String>,
    /// The call may have taken effect: its reply was lost, or was a server error.
    pub outcome_unknown: bool,
}

impl Error {
    /// A failure that is not a refused call, such as a wait that ran out.
    pub fn other(message: impl Into<String>) -> Self {
        Self {
            call: String::new(),
            code: String::new(),
            message: message.into(),
            status: None,
            bucket_region: None,
            outcome_unknown: false,
        }
    }

    pub fn is(&self, code: &str) -> bool {
        self.code == code
    }

    pub fn is_any(&self, codes: &[&str]) -> bool {
        codes.contains(&self.code.as_str())
    }

    pub fn is_denied(&self) -> bool {
        self.is_any(&DENIED) || (self.code.is_empty() && self.status == Some(403))
    }

    /// The IAM action behind the call. A few S3 calls are not named after theirs.
    fn permission(&self) -> &str {
        match self.call.as_str() {
            "s3:ListObjectsV2" | "s3:HeadBucket" => "s3:ListBucket",
            "s3:ListObjectVersions" => "s3:ListBucketVersions",
            "s3:HeadObject" => "s3:GetObject",
            "s3:DeleteObjects" => "s3:DeleteObject",
            "s3:GetBucketEncryption" => "s3:GetEncryptionConfiguration",
            call => call,
        }
    }
}

/// The SDK names each error type after its call: `aws_sdk_ec2::operation::…::CreateVpcError`.
fn call_of<E>() -> String {
    let path = std::any::type_name::<E>();
    let service = match path.split("::").next().unwrap_or(path).trim_start_matches("aws_sdk_") {
        "elasticloadbalancingv2" => "elasticloadbalancing",
        "eventbridge" => "events",
        service => service,
    };
    let action = path.rsplit("::").next().unwrap_or(path).trim_end_matches("Error");
    format!("{service}:{action}")
}

impl<E> From<SdkError<E, HttpResponse>> for Error
where
    E: ProvideErrorMetadata + std::error::Error + 'static,
{
    fn from(error: SdkError<E, HttpResponse>) -> Self {
        let response = error.raw_response();
        let status = response.map(|response| response.status().as_u16());
        let bucket_region = response.and_then(|reply| reply.headers().get("x-amz-bucket-region"));
        Self {
            call: call_of::<E>(),
            code: error.code().unwrap_or_default().to_owned(),
            message: error.message().map_or_else(|| with_causes(&error), str::to_owned),
            status,
            bucket_region: bucket_region.map(str::to_owned),
            outcome_unknown: match &error {
                SdkError::ConstructionFailure(_) => false,
                // A connection that closes before the reply is "other", with a kind.
                SdkError::DispatchFailure(failure) => {
                    failure.is_io() || failure.is_timeout() || failure.as_other().is_some()
                }
                SdkError::ServiceError(_) => status.is_some_and(|status| status >= 500),
                _ => true,
            },
        }
    }
}

impl From<BuildError> for Error {
    fn from(error: BuildError) -> Self {
        Self::other(error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { call, code, message, .. } = self;
        if call.is_empty() {
            write!(f, "{message}")
        } else if self.is_denied() {
            let permission = self.permission();
            write!(f, "access denied: the caller needs the permission {permission} ({message})")
        } else if code.is_empty() {
            write!(f, "{call} failed: {message}")
        } else {
            write!(f, "{call} failed with {code}: {message}")
        }
    }
}

impl std::error::Error for Error {}

/// Repeats a call, for up to `limit`, while it fails in a way that AWS's eventual consistency explains.
pub async fn wait_out<T, Call: Future<Output = Result<T>>>(
    limit: Duration,
    passes: impl FnMut(&Error) -> bool,
    call: impl FnMut() -> Call,
) -> Result<T> {
    let pauses = ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(100))
        .with_factor(1.5)
        // What may take long is asked about less often.
        .with_max_delay((limit / 360).max(Duration::from_millis(500)))
        .with_total_delay(Some(limit))
        .without_max_times()
        .with_jitter();
    call.retry(pauses).when(passes).await
}
