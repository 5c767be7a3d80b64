//! OpenSSH public keys, and the fingerprint by which kOps knows them.

use base64::prelude::{BASE64_STANDARD, Engine};
use md5::{Digest, Md5};

use crate::problem::Problem;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SshPublicKey {
    /// The key in SSH's wire format.
    blob: Vec<u8>,
}

impl SshPublicKey {
    /// Reads one line of an `authorized_keys` or `.pub` file. EC2 imports only RSA and Ed25519.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        Self::read(text).ok_or_else(|| {
            Problem::new(
                "must be an RSA or Ed25519 public key in OpenSSH's form, as in a .pub file: \
                 \"ssh-rsa AAAA...\" or \"ssh-ed25519 AAAA...\".",
            )
        })
    }

    fn read(text: &str) -> Option<Self> {
        let blob = BASE64_STANDARD.decode(text.split_whitespace().nth(1)?).ok()?;
        let is_importable = match wire_fields(&blob)?[..] {
            [b"ssh-rsa", exponent, modulus] => !exponent.is_empty() && !modulus.is_empty(),
            [b"ssh-ed25519", key] => key.len() == 32,
            _ => false,
        };
        is_importable.then_some(Self { blob })
    }

    /// OpenSSH's MD5 fingerprint, with colons. The name of the cluster's EC2 key pair ends in it.
    pub fn fingerprint(&self) -> String {
        with_colons(&Md5::digest(&self.blob))
    }

    /// The name of the key's object in the state store.
    pub fn store_name(&self) -> String {
        hex::encode(Md5::digest(&self.blob))
    }
}

/// Each field is a 32-bit length and that many bytes.
fn wire_fields(mut blob: &[u8]) -> Option<Vec<&[u8]>> {
    let mut fields = Vec::new();
    while !blob.is_empty() {
        let (length, rest) = blob.split_first_chunk()?;
        let (field, rest) = rest.split_at_checked(u32::from_be_bytes(*length).try_into().ok()?)?;
        fields.push(field);
        blob = rest;
    }
    Some(fields)
}

fn with_colons(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(":")
}
