//! Private keys, in the PEM forms that kOps reads.

use std::fmt;

use pkcs8::der::{AnyRef, Decode};
use pkcs8::{ObjectIdentifier, PrivateKeyInfoRef};
use rcgen::{KeyPair, PKCS_RSA_SHA256, RsaKeySize};

use super::{find_pem, to_pem};

const PKCS1: &str = "RSA PRIVATE KEY";
const SEC1: &str = "EC PRIVATE KEY";
const PKCS8: &str = "PRIVATE KEY";
const RSA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.1.1");

#[derive(Clone, PartialEq)]
pub(super) struct PrivateKey {
    label: String,
    der: Vec<u8>,
}

impl PrivateKey {
    pub fn generate() -> Result<Self, rcgen::Error> {
        let pair = KeyPair::generate_rsa_for(&PKCS_RSA_SHA256, RsaKeySize::_2048)?;
        Ok(Self::new(PKCS8, pair.serialized_der()))
    }

    pub fn from_pem(text: &[u8]) -> Option<Self> {
        let block = find_pem(text, &[PKCS1, SEC1, PKCS8])?;
        AnyRef::from_der(block.contents()).ok()?;
        Some(Self::new(block.tag(), block.contents()))
    }

    /// An RSA key is held as PKCS#1, the form that kOps writes.
    fn new(label: &str, der: &[u8]) -> Self {
        match PrivateKeyInfoRef::from_der(der) {
            Ok(info) if info.algorithm.oid == RSA => {
                Self { label: PKCS1.to_owned(), der: info.private_key.as_bytes().to_vec() }
            }
            _ => Self { label: label.to_owned(), der: der.to_vec() },
        }
    }

    pub fn to_pem(&self) -> String {
        to_pem(&self.label, &self.der)
    }

    pub fn signer(&self) -> Result<KeyPair, rcgen::Error> {
        KeyPair::try_from(self.der.as_slice())
    }
}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PrivateKey").finish_non_exhaustive()
    }
}
