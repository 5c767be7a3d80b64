//! Making certificates: the cluster's authorities, and an administrator's.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use pkcs8::der::asn1::BitStringRef;
use pkcs8::der::{AnyRef, Decode, Encode, Reader, SliceReader, Tag};
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa,
    Issuer, KeyUsagePurpose, SigningKey,
};
use time::OffsetDateTime;

use super::certificate::Certificate;
use super::private_key::PrivateKey;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// Certificates are valid from this long ago, for machines whose clocks are behind.
const BACKDATED: Duration = DAY.saturating_mul(2);
const AUTHORITY_LIFETIME: Duration = DAY.saturating_mul(3650);

/// A certificate and its key, both in PEM.
#[derive(Clone)]
pub struct ClientCertificate {
    pub certificate: String,
    pub private_key: String,
}

impl fmt::Debug for ClientCertificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientCertificate").finish_non_exhaustive()
    }
}

/// Nanoseconds above 32 random bits, so that a later key has a higher id.
pub(super) fn serial(now: Timestamp) -> u128 {
    now.as_nanosecond().unsigned_abs() << 32 | u128::from(fastrand::u32(..))
}

pub(super) fn authority(name: &str, now: Timestamp) -> Result<(Certificate, PrivateKey)> {
    let mut params = params(&[(DnType::CommonName, name)], now, AUTHORITY_LIFETIME)?;
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
    let key = PrivateKey::generate()?;
    let signed = params.self_signed(&key.signer()?)?;
    Ok((Certificate::from_der(signed.der()).ok_or("it cannot be read back")?, key))
}

pub(super) fn administrator(
    (authority, authority_key): (&Certificate, &PrivateKey),
    user: &str,
    lifetime: Duration,
    now: Timestamp,
) -> Result<ClientCertificate> {
    let subject = [(DnType::OrganizationName, "system:masters"), (DnType::CommonName, user)];
    let mut params = params(&subject, now, lifetime)?;
    params.is_ca = IsCa::ExplicitNoCa;
    params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth];

    let key = PrivateKey::generate()?;
    let signer = authority_key.signer()?;
    let draft =
        params.signed_by(&key.signer()?, &Issuer::new(CertificateParams::default(), &signer))?;
    let der = with_issuer(draft.der(), &authority.subject, &signer)?;
    Ok(ClientCertificate {
        certificate: Certificate::from_der(&der).ok_or("it cannot be read back")?.to_pem(),
        private_key: key.to_pem(),
    })
}

/// Verifiers match the issuer byte for byte, and rcgen cannot write a name that repeats an
/// attribute, as a company's `DC=corp, DC=example` does. So the authority's own bytes are put in.
fn with_issuer(certificate: &[u8], issuer: &[u8], signer: &impl SigningKey) -> Result<Vec<u8>> {
    let [body, algorithm, _] = members(AnyRef::from_der(certificate)?)?[..] else {
        return Err("it cannot be read back".into());
    };
    let mut fields = members(body)?;
    // After the version, the serial and the algorithm.
    *fields.get_mut(3).ok_or("it names no issuer")? = AnyRef::from_der(issuer)?;
    let body = sequence(&fields)?;
    let signature = encode(&BitStringRef::from_bytes(&signer.sign(&body)?)?)?;
    sequence(&[AnyRef::from_der(&body)?, algorithm, AnyRef::from_der(&signature)?])
}

fn members(sequence: AnyRef<'_>) -> Result<Vec<AnyRef<'_>>> {
    let (mut reader, mut members) = (SliceReader::new(sequence.value())?, Vec::new());
    while !reader.is_finished() {
        members.push(AnyRef::decode(&mut reader)?);
    }
    Ok(members)
}

fn sequence(members: &[AnyRef]) -> Result<Vec<u8>> {
    let content = members.iter().map(encode).collect::<Result<Vec<_>>>()?.concat();
    encode(&AnyRef::new(Tag::Sequence, &content)?)
}

fn encode(value: &impl Encode) -> Result<Vec<u8>> {
    let mut der = vec![0; value.encoded_len()?.try_into()?];
    value.encode_to_slice(&mut der)?;
    Ok(der)
}

fn params(
    subject: &[(DnType, &str)],
    now: Timestamp,
    lifetime: Duration,
) -> Result<CertificateParams> {
    let time = |time: Timestamp| OffsetDateTime::from_unix_timestamp(time.as_second());
    let mut params = CertificateParams::default();
    params.distinguished_name = DistinguishedName::new();
    for (attribute, value) in subject {
        params.distinguished_name.push(attribute.clone(), *value);
    }
    params.serial_number = Some(serial(now).to_be_bytes().to_vec().into());
    params.not_before = time(now.checked_sub(BACKDATED)?)?;
    params.not_after = time(now.checked_add(lifetime)?)?;
    Ok(params)
}
