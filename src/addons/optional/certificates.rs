//! The serving certificates that add-ons get from cert-manager.

use crate::addons::kit::*;

pub const API_VERSION: &str = "cert-manager.io/v1";

/// For an add-on that needs PKI, `channels` makes an issuer of the add-on's name.
pub fn certificate(name: &str, issuer: &str, secret: &str, dns_names: &[String]) -> Value {
    let issuer = json!({"kind": "Issuer", "name": issuer});
    let spec = json!({"secretName": secret, "dnsNames": dns_names, "issuerRef": issuer});
    custom(API_VERSION, "Certificate", KUBE_SYSTEM, name, spec)
}

pub fn lasting(mut certificate: Value, duration: &str, renew_before: &str) -> Value {
    certificate["spec"]["duration"] = duration.into();
    certificate["spec"]["renewBefore"] = renew_before.into();
    certificate
}

/// The annotation that has cert-manager fill in the CA of a certificate.
pub fn trusting(certificate: &str) -> [(&'static str, String); 1] {
    [("cert-manager.io/inject-ca-from", format!("{KUBE_SYSTEM}/{certificate}"))]
}

pub fn service_host(service: &str) -> String {
    format!("{service}.{KUBE_SYSTEM}.svc")
}
