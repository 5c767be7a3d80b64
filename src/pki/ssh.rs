//! OpenSSH public keys, and the fingerprint by which kOps knows them.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::PublicKeyComponents;
use base64::prelude::{BASE64_STANDARD, Engine};
use md5::{Digest, Md5};

use super::unsigned;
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
            [b"ssh-rsa", exponent, modulus] => {
                PublicKeyComponents { n: unsigned(modulus), e: unsigned(exponent) }.as_der().is_ok()
            }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn rsa_key(exponent: &[u8], modulus: &[u8]) -> Result<SshPublicKey, Problem> {
        let field = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes(), bytes].concat();
        let blob = [b"ssh-rsa", exponent, modulus].map(field).concat();
        SshPublicKey::parse(&format!("ssh-rsa {}", BASE64_STANDARD.encode(blob)))
    }

    #[test]
    fn an_rsa_key_needs_numbers_that_can_be_one() {
        let modulus = [&[0][..], &[0xff; 256]].concat();
        assert!(rsa_key(&[1, 0, 1], &modulus).is_ok());
        assert!(rsa_key(&[0], &modulus).is_err());
        assert!(rsa_key(&[1, 0, 1], &[0; 257]).is_err());
    }
}
