use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, KeyPair};
use rustls::RootCertStore;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::server::WebPkiClientVerifier;
use serde_json::{Value, json};

use super::*;
use crate::yaml;

const HOUR: Duration = Duration::from_secs(3600);

fn generated(name: &str) -> Keyset {
    Keyset::generate(name, Timestamp::now()).unwrap()
}

/// Whether a TLS server that trusts the keyset would let the client in, some time from now.
fn admits(keyset: &Keyset, client: &ClientCertificate, after: Duration) -> bool {
    let der = |pem: &str| CertificateDer::from_pem_slice(pem.as_bytes()).unwrap();
    let mut roots = RootCertStore::empty();
    roots.add(der(&keyset.certificates())).unwrap();
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let server =
        WebPkiClientVerifier::builder_with_provider(roots.into(), provider).build().unwrap();
    let then = UnixTime::since_unix_epoch(Duration::from_secs(UnixTime::now().as_secs()) + after);
    server.verify_client_cert(&der(&client.certificate), &[], then).is_ok()
}

#[test]
fn a_new_authority_is_as_kops_makes_it() {
    let now: Timestamp = "2030-01-03T00:00:00Z".parse().unwrap();
    let keyset = Keyset::generate(CLUSTER_CA, now).unwrap();
    assert_eq!(Keyset::parse(CLUSTER_CA, &keyset.to_yaml()).unwrap(), keyset);

    let block = pem::parse(keyset.certificates()).unwrap();
    let (_, certificate) = x509_parser::parse_x509_certificate(block.contents()).unwrap();
    assert_eq!(certificate.subject().to_string(), "CN=kubernetes-ca");
    assert!(certificate.is_ca());
    let usage = certificate.key_usage().unwrap().unwrap().value.to_string();
    assert_eq!(usage, "Key Cert Sign, CRL Sign");
    let validity = [certificate.validity().not_before, certificate.validity().not_after];
    assert_eq!(validity.map(|time| (time.timestamp() - now.as_second()) / 86400), [-2, 3650]);
    assert_eq!(certificate.serial.to_string(), keyset.primary_id());
    assert_eq!(keyset.primary_id().parse::<i128>().unwrap() >> 32, now.as_nanosecond());
}

#[test]
fn an_administrator_is_admitted_until_the_lifetime_ends() {
    let keyset = generated(CLUSTER_CA);
    let admin = keyset.issue_admin("kubecfg", HOUR, Timestamp::now()).unwrap();
    assert!(admits(&keyset, &admin, HOUR / 2));
    assert!(!admits(&keyset, &admin, HOUR * 2));
    assert!(!admits(&generated(CLUSTER_CA), &admin, HOUR / 2));

    let block = pem::parse(&admin.certificate).unwrap();
    let (_, certificate) = x509_parser::parse_x509_certificate(block.contents()).unwrap();
    assert_eq!(certificate.subject().to_string(), "O=system:masters, CN=kubecfg");
    assert_eq!(pem::parse(&admin.private_key).unwrap().tag(), "RSA PRIVATE KEY");
}

/// An ECDSA certificate whose subject has two organisational units, and its key.
fn company_certificate(is_ca: IsCa) -> (String, String) {
    let mut params = CertificateParams::default();
    params.is_ca = is_ca;
    params.distinguished_name.push(DnType::OrganizationName, "platform");
    params.distinguished_name.push(DnType::OrganizationalUnitName, "security");
    let key = KeyPair::generate().unwrap();
    let der = hex::encode(params.self_signed(&key).unwrap().der());
    let der = hex::decode(der.replace("060355040a", "060355040b")).unwrap();
    (to_pem("CERTIFICATE", &der), key.serialize_pem())
}

#[test]
fn a_users_authority_is_checked_and_then_signs() {
    let (cert, key) = company_certificate(IsCa::Ca(BasicConstraints::Unconstrained));
    let (leaf, leaf_key) = company_certificate(IsCa::ExplicitNoCa);
    let import = |cert: &str, key: &str| Keyset::from_pem(CLUSTER_CA, cert, key, Timestamp::now());

    let as_saved = |pem: &str| format!("\u{feff}{}", pem.replace('\n', "\r\n"));
    let keyset = import(&as_saved(&cert), &as_saved(&key)).unwrap();
    assert_eq!(keyset.certificates(), cert);
    let admin = keyset.issue_admin("kubecfg", HOUR, Timestamp::now()).unwrap();
    assert!(admits(&keyset, &admin, Duration::ZERO));

    for (cert, key, wanted) in [
        (&key, &key, "cert must be an X.509 certificate"),
        (&leaf, &leaf_key, "cert must be a certificate authority's"),
        (&cert, &cert, "key must be an RSA key"),
        (&cert, &leaf_key, "key does not belong"),
    ] {
        let problem = import(cert, key).unwrap_err().to_string();
        assert!(problem.starts_with(wanted), "{problem}");
    }
}

fn stored_key(keyset: &Keyset, id: &str) -> Value {
    let mut key = yaml::parse(&keyset.to_yaml()).unwrap()["spec"]["keys"][0].take();
    key["id"] = id.into();
    key
}

fn stored(keys: &[Value], primary: &str) -> String {
    yaml::write(&json!({ "kind": "Keyset", "spec": { "keys": keys, "primaryId": primary } }))
}

#[test]
fn a_rotation_trusts_staged_keys_and_not_distrusted_ones() {
    let [old, current, staged] = [(); 3].map(|()| generated(SERVICE_ACCOUNT));
    let mut keys = [stored_key(&staged, "10"), stored_key(&old, "11"), stored_key(&current, "9")];
    keys[1]["distrustTimestamp"] = "2030-01-01T00:00:00Z".into();

    let keyset = Keyset::parse(SERVICE_ACCOUNT, &stored(&keys, "9")).unwrap();
    assert_eq!(keyset.primary_id(), "9");
    assert_eq!(keyset.certificates(), current.certificates() + &staged.certificates());
    assert_eq!(keyset.public_keys(), current.public_keys() + &staged.public_keys());
    assert_eq!(keyset.json_web_keys()["keys"].as_array().unwrap().len(), 2);
    assert_eq!(Keyset::parse(SERVICE_ACCOUNT, &keyset.to_yaml()).unwrap(), keyset);

    // An old store names no primary: it is then the newest trusted key.
    assert_eq!(Keyset::parse(SERVICE_ACCOUNT, &stored(&keys, "")).unwrap().primary_id(), "10");
}

#[test]
fn damage_is_an_error_and_nothing_shows_a_private_key() {
    let keyset = generated(CLUSTER_CA);
    let key = stored_key(&keyset, "1");
    let private = key["privateMaterial"].as_str().unwrap();
    let with = |field: &str, value: Value| {
        let mut key = key.clone();
        key[field] = value;
        stored(&[key], "1")
    };
    for text in [
        String::new(),
        format!("spec: [{private}"),
        stored(&[], "1"),
        with("privateMaterial", private[..400].into()),
        with("privateMaterial", Value::Null),
        with("publicMaterial", private.into()),
        with("id", "first".into()),
    ] {
        let message = Keyset::parse(CLUSTER_CA, &text).unwrap_err().message;
        assert!(message.starts_with("The keyset kubernetes-ca is damaged"), "{message}");
        assert!(!message.contains(&private[..16]), "{message}");
    }
    assert!(format!("{keyset:?}").contains("private_key: PrivateKey { .. }"));
}

#[test]
fn secrets_are_stored_as_base64_in_json() {
    assert_eq!(Secret::new("hunter2").to_json(), r#"{"Data":"aHVudGVyMg=="}"#);
    assert!(Secret::parse("admin", "{}").is_err());

    let token = Secret::token().unwrap();
    assert!(token.data().len() == 32 && token.data().iter().all(u8::is_ascii_alphanumeric));
    assert_ne!(token, Secret::token().unwrap());
    assert_eq!(Secret::parse("admin", &token.to_json()).unwrap(), token);
    assert_eq!(format!("{token:?}"), "Secret { .. }");
}

/// The fingerprints are those that ssh-keygen gives.
#[test]
fn ssh_keys_have_their_fingerprints() {
    let rsa = "ssh-rsa \
        AAAAB3NzaC1yc2EAAAADAQABAAABAQDBr5AzElhHCtY3FQuyiQxzxIk2VVipAg61TXCLYKcnvrndS8olfBR3\
        UuEP7LkPJArkJdmTm6s6mbog/DQ/12HuHhLdGk0hsNeszBrhrGerqplZ2uyXpd0a1fb5Uk+EczHuoFMcRxtK\
        y7KG2OpfC3K+61MkSkMZu8AzHxyikl/IB35aU6ciCxJtScPu4ew6HKylb9WFJwQ/I7qv1t99YT9W8odWDdv9\
        IGkt3kHQnm0zenivyen4o8Bkpk9UQy4dwUiWcuwB3+yZuU0Q62SoNNN6D2GugN/JPO+Zw2G3fXKo7+AND/om\
        27ZQFVseyhHt6ppxR90TQ0WhOfRrz7nBFyxD me@laptop\r\n";
    let ed25519 =
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOyHyk/pu06IM9wfMGkk8hv4ntWbKpjjPJ3rZl5CBzj6";
    for (text, openssh) in [
        (rsa, "36:e4:d6:3c:d8:4e:40:5c:15:98:f1:de:6a:5e:92:7c"),
        (ed25519, "82:9d:0c:e4:73:96:85:30:0e:8e:60:77:5a:b1:f9:74"),
    ] {
        let key = SshPublicKey::parse(text).unwrap();
        assert_eq!(key.fingerprint(), openssh);
        assert_eq!(key.store_name(), openssh.replace(':', ""));
    }
    for text in ["", "ssh-rsa", &rsa[..100], "ssh-dss AAAAB3NzaC1kc3M="] {
        assert!(SshPublicKey::parse(text).is_err(), "{text}");
    }
}
