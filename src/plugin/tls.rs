//! Mutual TLS with the one Terraform process that started the plugin.

use std::error::Error;
use std::sync::Arc;

use rustls::client::danger::HandshakeSignatureValid;
use rustls::crypto::{WebPkiSupportedAlgorithms, aws_lc_rs};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{CertificateError, DigitallySignedStruct, DistinguishedName, SignatureScheme};
use tokio_rustls::TlsAcceptor;

/// An acceptor for that client alone, and the new certificate that it presents.
pub fn acceptor(client_pem: &str) -> Result<(TlsAcceptor, Vec<u8>), Box<dyn Error>> {
    let crypto = Arc::new(aws_lc_rs::default_provider());
    let client = PinnedClient {
        certificate: CertificateDer::from_pem_slice(client_pem.as_bytes())?,
        algorithms: crypto.signature_verification_algorithms,
    };
    let ours = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
    let key = PrivateKeyDer::Pkcs8(ours.signing_key.serialize_der().into());
    let mut config = rustls::ServerConfig::builder_with_provider(crypto)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(Arc::new(client))
        .with_single_cert(vec![ours.cert.der().clone()], key)?;
    config.alpn_protocols = vec![b"h2".to_vec()];
    Ok((Arc::new(config).into(), ours.cert.der().to_vec()))
}

/// Terraform's certificate is a self-signed CA, which the usual verifier refuses from a client.
#[derive(Debug)]
struct PinnedClient {
    certificate: CertificateDer<'static>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ClientCertVerifier for PinnedClient {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        presented: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _now: UnixTime,
    ) -> Result<ClientCertVerified, rustls::Error> {
        match *presented == self.certificate {
            true => Ok(ClientCertVerified::assertion()),
            false => Err(CertificateError::UnknownIssuer.into()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        rustls::crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        rustls::crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use rcgen::{CertifiedKey, KeyPair};
    use tokio_rustls::TlsConnector;

    use super::*;

    async fn is_accepted(expected: &CertifiedKey<KeyPair>, caller: &CertifiedKey<KeyPair>) -> bool {
        let (acceptor, certificate) = acceptor(&expected.cert.pem()).unwrap();
        let mut roots = rustls::RootCertStore::empty();
        roots.add(certificate.into()).unwrap();
        let key = PrivateKeyDer::Pkcs8(caller.signing_key.serialize_der().into());
        let config =
            rustls::ClientConfig::builder_with_provider(aws_lc_rs::default_provider().into())
                .with_safe_default_protocol_versions()
                .unwrap()
                .with_root_certificates(roots)
                .with_client_auth_cert(vec![caller.cert.der().clone()], key)
                .unwrap();
        let (near, far) = tokio::io::duplex(1 << 16);
        let call =
            TlsConnector::from(Arc::new(config)).connect("localhost".try_into().unwrap(), far);
        tokio::join!(acceptor.accept(near), call).0.is_ok()
    }

    #[tokio::test]
    async fn only_the_client_that_started_the_plugin_is_accepted() {
        let identity = || rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
        let (terraform, other) = (identity(), identity());
        assert!(is_accepted(&terraform, &terraform).await);
        assert!(!is_accepted(&terraform, &other).await);
    }
}
