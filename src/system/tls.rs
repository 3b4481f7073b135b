//! Whom a connection trusts, and who it says it is.

use std::sync::{Arc, LazyLock, Once, OnceLock};

use anyhow::{Context, Result, ensure};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error};
use rustls::{RootCertStore, SignatureScheme};
use secrecy::{ExposeSecret, SecretString};

#[derive(Debug, Clone, Default)]
pub struct Tls {
    pub trust: Trust,
    pub client_certificate: Option<ClientCertificate>,
    /// The name that the server's certificate must have, if not the URL's host.
    pub server_name: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub enum Trust {
    /// The operating system's roots, or the bundled ones where it has none.
    #[default]
    System,
    Only(Vec<CertificateDer<'static>>),
    /// Only where the user's own settings turn verification off.
    Anyone,
}

/// A certificate chain and its key, as PEM.
#[derive(Debug, Clone)]
pub struct ClientCertificate {
    pub chain: String,
    pub key: SecretString,
}

#[expect(deprecated, reason = "ring cross-compiles with a plain C compiler, and keeps us small")]
pub static CRYPTO: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| Arc::new(rustls::crypto::ring::default_provider()));

static SYSTEM_VERIFIER: LazyLock<Result<Arc<dyn ServerCertVerifier>, Error>> =
    LazyLock::new(|| match rustls_platform_verifier::Verifier::new(CRYPTO.clone()) {
        Ok(verifier) => Ok(Arc::new(verifier)),
        Err(_) => verifier_of(webpki_roots::TLS_SERVER_ROOTS.iter().cloned().collect()),
    });

impl Trust {
    pub fn from_pem(pem: &str) -> Result<Self> {
        certificates(pem).map(Self::Only)
    }
}

/// Reading the system's roots takes longer than a handshake, so it starts beside the first one.
pub(super) fn preload_system_roots() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| drop(std::thread::spawn(|| LazyLock::force(&SYSTEM_VERIFIER))));
}

impl Tls {
    pub(super) fn client_config(&self) -> Result<ClientConfig> {
        let server_name = self.server_name.clone().map(ServerName::try_from).transpose();
        let verifier = Verifier {
            trust: self.trust.clone(),
            of_trusted: OnceLock::new(),
            server_name: server_name.context("the TLS server name is not a host name")?,
        };
        let builder = ClientConfig::builder_with_provider(CRYPTO.clone())
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let Some(client) = &self.client_certificate else {
            return Ok(builder.with_no_client_auth());
        };
        // The parser's own error may quote the key.
        let key = PrivateKeyDer::from_pem_slice(client.key.expose_secret().as_bytes()).ok();
        let key = key.context("the client key is not a PEM private key")?;
        let chain = certificates(&client.chain).context("cannot use the client certificate")?;
        builder.with_client_auth_cert(chain, key).context("cannot use the client certificate")
    }
}

fn certificates(pem: &str) -> Result<Vec<CertificateDer<'static>>> {
    let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect();
    let found = found.ok().context("it holds a damaged PEM certificate")?;
    ensure!(!found.is_empty(), "it holds no PEM certificate");
    Ok(found)
}

fn verifier_of(roots: RootCertStore) -> Result<Arc<dyn ServerCertVerifier>, Error> {
    let verifier = WebPkiServerVerifier::builder_with_provider(roots.into(), CRYPTO.clone());
    Ok(verifier.build().map_err(|_| CertificateError::UnknownIssuer)?)
}

/// Loads no roots until a server presents a certificate.
#[derive(Debug)]
struct Verifier {
    trust: Trust,
    of_trusted: OnceLock<Result<Arc<dyn ServerCertVerifier>, Error>>,
    server_name: Option<ServerName<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let name = self.server_name.as_ref().unwrap_or(host);
        let trusted = match &self.trust {
            Trust::Anyone => return Ok(ServerCertVerified::assertion()),
            Trust::Only(trusted) => trusted,
            Trust::System => {
                let system = SYSTEM_VERIFIER.clone()?;
                return system.verify_server_cert(leaf, intermediates, name, ocsp, now);
            }
        };
        let verifier = self.of_trusted.get_or_init(|| {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(trusted.iter().map(|der| CertificateDer::from(&**der)));
            verifier_of(roots)
        });
        match verifier.clone()?.verify_server_cert(leaf, intermediates, name, ocsp, now) {
            // webpki refuses a CA as the server's own certificate, once its dates have passed
            // muster. kubectl and Terraform accept the very one that the user trusts.
            Err(Error::InvalidCertificate(CertificateError::Other(_)))
                if trusted.contains(leaf) =>
            {
                verify_server_name(&ParsedCertificate::try_from(leaf)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            result => result,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, leaf, signature, &CRYPTO.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, leaf, signature, &CRYPTO.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        CRYPTO.signature_verification_algorithms.supported_schemes()
    }
}
