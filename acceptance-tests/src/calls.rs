//! The record of what clients asked of AWS.

use std::fmt;

use serde::Deserialize;
use serde_json::Value;

/// One request, as the sandbox received it. A test's own calls are not recorded.
#[derive(Clone, Debug, Deserialize)]
pub struct Call {
    /// `ec2`, `iam`, `s3`, `autoscaling`, `elbv2`, `elb`, `route53`, `sqs`, `events`, `ssm`, `sts`.
    pub service: String,
    pub action: String,
    pub region: String,
    /// The parameters, named as in AWS's API reference. For S3: `Bucket`, `Key` and the query.
    pub params: Value,
    pub write: bool,
    /// The caller: `user/admin`, `user/read-only`, `user/visitor` or `role/<name>`.
    pub principal: String,
    /// Seconds since the sandbox started.
    pub started: f64,
    pub finished: Option<f64>,
    /// The error code of the reply, or the fault that took its place.
    pub error: Option<String>,
}

impl Call {
    /// Whether this tried to change something other than an S3 bucket.
    pub fn writes_outside_store(&self) -> bool {
        self.write && self.service != "s3"
    }
}

impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.service, self.action)
    }
}
