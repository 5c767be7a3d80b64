//! The OpenID Connect documents by which AWS verifies the cluster's service-account tokens.

use serde_json::{Value, json};

use super::boot::find_keyset;
use super::file_under;
use crate::model::{File, Model};
use crate::pki::{Keysets, SERVICE_ACCOUNT};
use crate::problem::Problem;

const CONFIGURATION_PATH: &str = ".well-known/openid-configuration";
const KEYS_PATH: &str = "openid/v1/jwks";
pub const DISCOVERY_PATHS: [&str; 2] = [CONFIGURATION_PATH, KEYS_PATH];

pub fn discovery_files(model: &Model, keysets: &Keysets) -> Result<Vec<File>, Problem> {
    let Some((store, issuer)) = discovery_store(model).zip(model.service_account_issuer()) else {
        return Ok(vec![]);
    };
    let configuration = json!({
        "issuer": issuer,
        "jwks_uri": format!("{issuer}/{KEYS_PATH}"),
        "authorization_endpoint": "urn:kubernetes:programmatic_authorization",
        "response_types_supported": ["id_token"],
        "subject_types_supported": ["public"],
        "id_token_signing_alg_values_supported": ["RS256"],
        "claims_supported": ["sub", "iss"],
    });
    let keys = find_keyset(keysets, SERVICE_ACCOUNT)?.json_web_keys();
    Ok(vec![
        file_under(store, CONFIGURATION_PATH, as_kops_writes(&configuration)),
        file_under(store, KEYS_PATH, as_kops_writes(&keys)),
    ])
}

/// In kOps's order and with no indent, since its CLI compares bytes.
fn as_kops_writes(value: &Value) -> String {
    const ORDER: &str = "issuer jwks_uri authorization_endpoint response_types_supported \
        subject_types_supported id_token_signing_alg_values_supported claims_supported \
        keys use kty kid alg n e";
    match value {
        Value::Object(fields) => {
            let line = |key| Some(format!("\"{key}\": {}", as_kops_writes(fields.get(key)?)));
            format!("{{\n{}\n}}", Vec::from_iter(ORDER.split(' ').filter_map(line)).join(",\n"))
        }
        Value::Array(items) => {
            format!("[\n{}\n]", Vec::from_iter(items.iter().map(as_kops_writes)).join(",\n"))
        }
        _ => value.to_string(),
    }
}

/// Whether the issuer is the bucket's own address, so that anyone must be able to read the
/// documents there. Otherwise the user serves them, and they stay private.
pub fn bucket_serves_discovery(model: &Model) -> bool {
    let url = model.cluster.discovery_store_url(&model.facts).ok().flatten();
    url.is_some() && url.as_deref() == model.service_account_issuer()
}

fn discovery_store(model: &Model) -> Option<&str> {
    let discovery = model.cluster.spec.service_account_issuer_discovery.as_ref()?;
    Some(discovery.discovery_store.as_str()).filter(|store| !store.is_empty())
}
