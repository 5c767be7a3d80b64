//! The keysets that kOps must have had, rebuilt from the public halves in what it wrote.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use terraform_provider_kops::pki::{Keyset, Keysets, SERVICE_ACCOUNT, Secret};
use terraform_provider_kops::problem::Problem;
use terraform_provider_kops::spec::Map;

const SEQUENCE: u8 = 0x30;
const SET: u8 = 0x31;
const INTEGER: u8 = 0x02;
const BIT_STRING: u8 = 0x03;
const OBJECT_ID: u8 = 0x06;
const UTF8_STRING: u8 = 0x0c;
const UTC_TIME: u8 = 0x17;

/// From a control plane's configuration, which names them all.
pub fn keysets(config: &Value) -> Result<Keysets, Problem> {
    let signing_keys = blocks(&config["APIServerConfig"]["ServiceAccountPublicKeys"]);
    let keyset = |(name, primary): (&String, &Value)| {
        let certificates = match &config["CAs"][name] {
            Value::Null => signing_keys.iter().map(|key| unsigned_certificate(key)).collect(),
            bundle => blocks(bundle),
        };
        let primary = primary.as_str().unwrap();
        let key = |(index, certificate): (usize, &Vec<u8>)| {
            json!({
                "id": format!("{primary}{}", "0".repeat(index)),
                "publicMaterial": material("CERTIFICATE", certificate),
                "privateMaterial": material("RSA PRIVATE KEY", &der(SEQUENCE, &[])),
            })
        };
        let keys = Vec::from_iter(certificates.iter().enumerate().map(key));
        let stored = json!({ "spec": { "primaryId": primary, "keys": keys } });
        Ok((name.clone(), Keyset::parse(name, &stored.to_string())?))
    };
    config["KeypairIDs"].as_object().unwrap().iter().map(keyset).collect()
}

/// No scenario's output depends on a secret's content.
pub fn secrets() -> Map<Secret> {
    Map::from([("ciliumpassword".into(), Secret::new("password"))])
}

fn blocks(bundle: &Value) -> Vec<Vec<u8>> {
    let bodies = bundle.as_str().unwrap().split("-----").skip(2).step_by(4);
    bodies.map(|body| BASE64_STANDARD.decode(body.replace('\n', "")).unwrap()).collect()
}

fn material(label: &str, der: &[u8]) -> String {
    let body = BASE64_STANDARD.encode(der);
    BASE64_STANDARD.encode(format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----\n"))
}

fn unsigned_certificate(public_key: &[u8]) -> Vec<u8> {
    let sha256_with_rsa = der(OBJECT_ID, &[&[42, 134, 72, 134, 247, 13, 1, 1, 11]]);
    let algorithm = der(SEQUENCE, &[&sha256_with_rsa]);
    let common_name =
        [der(OBJECT_ID, &[&[85, 4, 3]]), der(UTF8_STRING, &[SERVICE_ACCOUNT.as_bytes()])];
    let name = der(SEQUENCE, &[&der(SET, &[&der(SEQUENCE, &[&common_name.concat()])])]);
    let time = der(UTC_TIME, &[b"300101000000Z"]);
    let validity = der(SEQUENCE, &[&time, &time]);
    let serial = der(INTEGER, &[&[1]]);
    let body = der(SEQUENCE, &[&serial, &algorithm, &name, &validity, &name, public_key]);
    der(SEQUENCE, &[&body, &algorithm, &der(BIT_STRING, &[&[0, 0]])])
}

fn der(tag: u8, content: &[&[u8]]) -> Vec<u8> {
    let content = content.concat();
    let length = match u16::try_from(content.len()).unwrap().to_be_bytes() {
        [0, low @ ..128] => vec![low],
        [0, low] => vec![0x81, low],
        [high, low] => vec![0x82, high, low],
    };
    [vec![tag], length, content].concat()
}
