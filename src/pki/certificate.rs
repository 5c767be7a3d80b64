//! What is read from an X.509 certificate.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use x509_parser::prelude::X509Version;
use x509_parser::public_key::PublicKey;

use super::{find_pem, sha256, to_pem, unsigned};

const LABEL: &str = "CERTIFICATE";

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Certificate {
    pub der: Vec<u8>,
    /// Unset if it exceeds 128 bits.
    pub serial: Option<u128>,
    pub common_name: Option<String>,
    /// In DER.
    pub subject: Vec<u8>,
    /// The SubjectPublicKeyInfo, in DER.
    pub public_key: Vec<u8>,
    pub algorithm: Algorithm,
    pub is_authority: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Algorithm {
    Rsa { modulus: Vec<u8>, exponent: Vec<u8> },
    Ecdsa,
    Other,
}

impl Certificate {
    pub fn from_pem(text: &[u8]) -> Option<Self> {
        Self::from_der(find_pem(text, &[LABEL])?.contents())
    }

    pub fn from_der(der: &[u8]) -> Option<Self> {
        let (_, parsed) = x509_parser::parse_x509_certificate(der).ok()?;

        let algorithm = match parsed.public_key().parsed().ok()? {
            PublicKey::RSA(key) => Algorithm::Rsa {
                modulus: unsigned(key.modulus).to_vec(),
                exponent: unsigned(key.exponent).to_vec(),
            },
            PublicKey::EC(_) => Algorithm::Ecdsa,
            _ => Algorithm::Other,
        };
        let common_name = parsed.subject().iter_common_name().last();
        Some(Self {
            der: der.to_vec(),
            serial: u128::try_from(&parsed.serial).ok(),
            common_name: common_name.and_then(|name| name.as_str().ok()).map(String::from),
            subject: parsed.subject().as_raw().to_vec(),
            public_key: parsed.public_key().raw.to_vec(),
            algorithm,
            // Version 1 has no way to say so.
            is_authority: parsed.is_ca() || parsed.version() == X509Version::V1,
        })
    }

    pub fn to_pem(&self) -> String {
        to_pem(LABEL, &self.der)
    }

    /// The key id is the one that the API server puts in the tokens it signs.
    pub fn json_web_key(&self) -> Option<Value> {
        let Algorithm::Rsa { modulus, exponent } = &self.algorithm else { return None };
        Some(json!({
            "use": "sig",
            "kty": "RSA",
            "alg": "RS256",
            "kid": BASE64_URL_SAFE_NO_PAD.encode(sha256(&self.public_key)),
            "n": BASE64_URL_SAFE_NO_PAD.encode(modulus),
            "e": BASE64_URL_SAFE_NO_PAD.encode(exponent),
        }))
    }
}
