//! APIs that the API server passes on to an add-on.

use k8s_openapi::kube_aggregator::pkg::apis::apiregistration::v1::{
    APIService, APIServiceSpec, ServiceReference,
};

use crate::addons::kit::*;

/// The built-in roles with which such a server checks its callers.
pub const AUTHENTICATION_READER: &str = "extension-apiserver-authentication-reader";
pub const AUTH_DELEGATOR: &str = "system:auth-delegator";

pub fn api_service(
    group: &str,
    version: &str,
    (namespace, service): (&str, &str),
    (group_priority_minimum, version_priority): (i32, i32),
) -> APIService {
    let spec = APIServiceSpec {
        group: group.text(),
        version: version.text(),
        service: Some(ServiceReference {
            name: service.text(),
            namespace: namespace.text(),
            port: None,
        }),
        group_priority_minimum,
        version_priority,
        ..Default::default()
    };
    APIService { spec: Some(spec), ..named(&format!("{version}.{group}")) }
}

pub fn unverified(api: APIService) -> APIService {
    api.with(|it| it.spec.get_or_insert_default().insecure_skip_tls_verify = Some(true))
}
