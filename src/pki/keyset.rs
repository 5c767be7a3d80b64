//! A keyset: the key that signs, with those staged to follow it and those that went before.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use rcgen::PublicKeyData;
use serde_json::{Value, json};

use super::certificate::{Algorithm, Certificate};
use super::issue::{self, ClientCertificate};
use super::private_key::PrivateKey;
use super::{SERVICE_ACCOUNT, to_pem};
use crate::problem::Problem;
use crate::yaml;

#[derive(Debug, Clone, PartialEq)]
pub struct Keyset {
    name: String,
    /// Oldest first, the primary among them.
    keys: Vec<Key>,
    primary_id: String,
    certificate: Certificate,
    private_key: PrivateKey,
}

#[derive(Debug, Clone, PartialEq)]
struct Key {
    id: String,
    certificate: Option<Certificate>,
    private_key: Option<PrivateKey>,
    distrusted_since: Option<String>,
}

impl Keyset {
    /// A new self-signed authority.
    pub fn generate(name: &str, now: Timestamp) -> Result<Self, Problem> {
        let (certificate, key) = issue::authority(name, now)
            .map_err(|error| Problem::new(format!("Cannot make the keyset {name}: {error}.")))?;
        Ok(Self::of_one(name, certificate.serial.unwrap_or_default(), certificate, key))
    }

    /// The user's own authority. A problem is at `cert` or `key`.
    pub fn from_pem(name: &str, cert: &str, key: &str, now: Timestamp) -> Result<Self, Problem> {
        let certificate = Certificate::from_pem(cert.as_bytes())
            .ok_or_else(|| Problem::at("cert", "must be an X.509 certificate in PEM form."))?;
        if !certificate.is_authority {
            let remedy =
                "must be a certificate authority's. Issue it with basic constraints CA:TRUE.";
            return Err(Problem::at("cert", remedy));
        }
        let unusable = || {
            let forms = "must be an RSA key of at least 2048 bits or an ECDSA key, in PEM form \
                         and without a passphrase.";
            Problem::at("key", forms)
        };
        let key = PrivateKey::from_pem(key.as_bytes()).ok_or_else(unusable)?;
        let signer = key.signer().map_err(|_| unusable())?;
        if signer.subject_public_key_info() != certificate.public_key {
            let remedy = "does not belong to the certificate. Give the key that it was issued for.";
            return Err(Problem::at("key", remedy));
        }
        if certificate.algorithm == Algorithm::Other {
            return Err(unusable());
        }
        // An id beyond the present would outrank the keys of a later rotation.
        let latest = issue::serial(now);
        let id = certificate.serial.filter(|serial| (1..=latest).contains(serial));
        Ok(Self::of_one(name, id.unwrap_or(latest), certificate, key))
    }

    fn of_one(name: &str, id: u128, certificate: Certificate, private_key: PrivateKey) -> Self {
        let key = Key {
            id: id.to_string(),
            certificate: Some(certificate.clone()),
            private_key: Some(private_key.clone()),
            distrusted_since: None,
        };
        let primary_id = key.id.clone();
        Self { name: name.to_owned(), keys: vec![key], primary_id, certificate, private_key }
    }

    /// Reads a `keyset.yaml`. An error never quotes the text, which holds private keys.
    pub fn parse(name: &str, text: &str) -> Result<Self, Problem> {
        Self::read(name, text).map_err(|fault| {
            Problem::new(format!(
                "The keyset {name} is damaged: {fault}. Restore it from a backup or from an \
                 earlier version of the object. A new key would cut off the running cluster."
            ))
        })
    }

    fn read(name: &str, text: &str) -> Result<Self, String> {
        let document = yaml::parse(text).map_err(|_| "it is not YAML")?;
        let spec = &document["spec"];
        let listed = spec["keys"].as_array().ok_or("it lists no keys")?;
        let mut keys = listed.iter().map(Key::read).collect::<Result<Vec<_>, _>>()?;
        keys.sort_by(|a, b| (a.number(), &a.id).cmp(&(b.number(), &b.id)));

        let mut eligible = keys.iter().filter(|key| key.is_trusted() && key.number().is_some());
        let named = eligible.clone().find(|key| spec["primaryId"] == key.id);
        let primary =
            named.or_else(|| eligible.next_back()).ok_or("it has no trusted key")?.clone();
        Ok(Self {
            name: name.to_owned(),
            keys,
            primary_id: primary.id,
            certificate: primary.certificate.ok_or("its primary key has no certificate")?,
            private_key: primary.private_key.ok_or("its primary key has no private part")?,
        })
    }

    pub fn to_yaml(&self) -> String {
        yaml::write(&json!({
            "apiVersion": "kops.k8s.io/v1alpha2",
            "kind": "Keyset",
            "metadata": { "name": self.name },
            "spec": {
                "keys": self.keys.iter().map(Key::to_json).collect::<Value>(),
                "primaryId": self.primary_id,
                "type": "Keypair",
            },
        }))
    }

    pub fn primary_id(&self) -> &str {
        &self.primary_id
    }

    /// In PEM.
    pub fn primary_certificate(&self) -> String {
        self.certificate.to_pem()
    }

    /// In PEM.
    pub fn primary_key(&self) -> String {
        self.private_key.to_pem()
    }

    /// Every trusted certificate in PEM, oldest first.
    pub fn certificates(&self) -> String {
        self.trusted().map(Certificate::to_pem).collect()
    }

    /// Every trusted public key, oldest first. The label is kOps's, though the content is PKIX.
    pub fn public_keys(&self) -> String {
        self.trusted().map(|trusted| to_pem("RSA PUBLIC KEY", &trusted.public_key)).collect()
    }

    /// The JSON Web Key Set that verifies service-account tokens. An old store's keyset also holds
    /// the API server's former serving key, which is left out.
    pub fn json_web_keys(&self) -> Value {
        let signing =
            |trusted: &&Certificate| trusted.common_name.as_deref() == Some(SERVICE_ACCOUNT);
        let mut keys: Vec<_> =
            self.trusted().filter(signing).filter_map(Certificate::json_web_key).collect();
        keys.sort_by(|a, b| a["kid"].as_str().cmp(&b["kid"].as_str()));
        json!({ "keys": keys })
    }

    /// A client certificate for `user`, in the group `system:masters`.
    pub fn issue_admin(
        &self,
        user: &str,
        lifetime: Duration,
        now: Timestamp,
    ) -> Result<ClientCertificate, Problem> {
        issue::administrator((&self.certificate, &self.private_key), user, lifetime, now).map_err(
            |error| {
                Problem::new(format!("Cannot issue a certificate from {}: {error}.", self.name))
            },
        )
    }

    fn trusted(&self) -> impl Iterator<Item = &Certificate> {
        self.keys.iter().filter(|key| key.is_trusted()).filter_map(|key| key.certificate.as_ref())
    }
}

impl Key {
    fn read(entry: &Value) -> Result<Self, String> {
        let id = entry["id"].as_str().ok_or("a key has no id")?;
        Ok(Self {
            id: id.to_owned(),
            certificate: material(&entry["publicMaterial"], Certificate::from_pem)
                .ok_or_else(|| format!("the certificate of key {id} cannot be read"))?,
            private_key: material(&entry["privateMaterial"], PrivateKey::from_pem)
                .ok_or_else(|| format!("the private part of key {id} cannot be read"))?,
            distrusted_since: entry["distrustTimestamp"].as_str().map(String::from),
        })
    }

    fn to_json(&self) -> Value {
        let encoded = |pem: Option<String>| pem.map(|pem| BASE64_STANDARD.encode(pem));
        let fields = [
            ("distrustTimestamp", self.distrusted_since.clone()),
            ("id", Some(self.id.clone())),
            ("privateMaterial", encoded(self.private_key.as_ref().map(PrivateKey::to_pem))),
            ("publicMaterial", encoded(self.certificate.as_ref().map(Certificate::to_pem))),
        ];
        fields.into_iter().filter_map(|(field, value)| Some((field, value?))).collect()
    }

    /// The id as a number of any size: its length, then its digits. Other ids rank below all.
    fn number(&self) -> Option<(usize, &str)> {
        let numeric = !self.id.is_empty() && self.id.bytes().all(|byte| byte.is_ascii_digit());
        let digits = self.id.trim_start_matches('0');
        numeric.then_some((digits.len(), digits))
    }

    fn is_trusted(&self) -> bool {
        self.distrusted_since.is_none()
    }
}

/// `None` if the field is damaged, and `Some(None)` if it is absent.
fn material<T>(field: &Value, read: fn(&[u8]) -> Option<T>) -> Option<Option<T>> {
    if field.is_null() || field == "" {
        return Some(None);
    }
    read(&BASE64_STANDARD.decode(field.as_str()?).ok()?).map(Some)
}
