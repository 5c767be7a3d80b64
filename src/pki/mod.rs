//! Keysets, certificates, secrets and SSH keys, in the forms that kOps stores them in.

mod certificate;
mod issue;
mod keyset;
mod private_key;
mod secret;
mod ssh;
#[cfg(test)]
mod tests;

pub use issue::ClientCertificate;
pub use keyset::Keyset;
pub use secret::Secret;
pub use ssh::SshPublicKey;

use crate::spec::Map;

pub type Keysets = Map<Keyset>;

/// The authority that the API server, the kubelets and their clients trust.
pub const CLUSTER_CA: &str = "kubernetes-ca";
/// Signs service-account tokens.
pub const SERVICE_ACCOUNT: &str = "service-account";

/// The name under which an old state store may hold the keyset instead.
pub fn legacy_name(name: &str) -> Option<&'static str> {
    match name {
        CLUSTER_CA => Some("ca"),
        SERVICE_ACCOUNT => Some("master"),
        _ => None,
    }
}

pub fn sha256(data: &[u8]) -> Vec<u8> {
    aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, data).as_ref().to_vec()
}

pub fn to_pem(label: &str, der: &[u8]) -> String {
    let line_feeds = pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF);
    pem::encode_config(&pem::Pem::new(label, der), line_feeds)
}

/// The first block with one of the labels. Other blocks, and text between them, are passed over.
fn find_pem(text: &[u8], labels: &[&str]) -> Option<pem::Pem> {
    pem::parse_many(text).ok()?.into_iter().find(|block| labels.contains(&block.tag()))
}

/// A big-endian integer without the zero that marks it as positive.
fn unsigned(integer: &[u8]) -> &[u8] {
    integer.strip_prefix(&[0]).unwrap_or(integer)
}
