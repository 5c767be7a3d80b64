//! IAM roles for service accounts: the token and variables that the AWS SDKs look for.

use k8s_openapi::api::core::v1::{PodSpec, ServiceAccountTokenProjection, VolumeProjection};

use super::kit::*;

const VOLUME: &str = "token-amazonaws-com";
const DIRECTORY: &str = "/var/run/secrets/amazonaws.com/";
const TOKEN_FILE: &str = "token";
/// The group through which containers that are not root read the token.
const READERS: i64 = 10001;

pub fn assume(pod: &mut PodSpec, role_arn: &str) {
    let token = ServiceAccountTokenProjection {
        audience: "amazonaws.com".text(),
        expiration_seconds: Some(24 * 60 * 60),
        path: TOKEN_FILE.into(),
        ..Default::default()
    };
    let source = VolumeProjection { service_account_token: Some(token), ..Default::default() };
    append(&mut pod.volumes, [projected(VOLUME, 0o644, [source])]);
    for container in &mut pod.containers {
        *container = std::mem::take(container)
            .mount_read_only(VOLUME, DIRECTORY)
            .env("AWS_ROLE_ARN", role_arn)
            .env("AWS_WEB_IDENTITY_TOKEN_FILE", format!("{DIRECTORY}{TOKEN_FILE}"));
    }
    pod.security_context.get_or_insert_default().fs_group.get_or_insert(READERS);
}
