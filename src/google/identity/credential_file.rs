//! Google's JSON credential files. No error here repeats a value: any of them may be secret.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use ring::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use serde_json::{Value, json};

use super::federation;
use super::tokens::{SCOPES, Token, TokenServer};
use crate::system::http::{self, Url};
use crate::system::text::{self, MIB};
use crate::system::{env, log};

const FILE_LIMIT: u64 = MIB;
const TOKEN_URL: &str = "https://oauth2.googleapis.com/token";
const IMPERSONATION_URL: &str = "service_account_impersonation_url";

/// A credential file, or one object inside it.
pub struct CredentialFile(Value);

/// Reads a key or a token. People paste one where its path belongs, so an error names only what
/// looks like a path.
pub fn read_secret_file(path: &Path) -> Result<String> {
    let name = path.to_string_lossy();
    let is_path = name.len() < 260 && !name.contains(['{', '\n']) && !name.starts_with("ya29.");
    ensure!(is_path || path.is_file(), "it must be a file's path, not its contents");
    text::read_file(path, FILE_LIMIT)
}

impl CredentialFile {
    pub fn from_path(path: &Path) -> Result<Self> {
        let contents = read_secret_file(path)?;
        Self::parse(&contents).with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn from_path_or_contents(value: &str) -> Result<Self> {
        let contents = text::decode(env::unquoted(value).as_bytes());
        if contents.starts_with('{') {
            return Self::parse(&contents);
        }
        let path = env::typed_path(value);
        File::open(&path).context("it is neither JSON nor the path of a readable file")?;
        Self::from_path(&path)
    }

    fn parse(contents: &str) -> Result<Self> {
        let file = Self(serde_json::from_str(contents).context("it is not valid JSON")?);
        file.required("type")?;
        let universe = file.optional("universe_domain").unwrap_or("googleapis.com");
        ensure!(universe == "googleapis.com", "its universe_domain is not googleapis.com");
        Ok(file)
    }

    pub fn optional(&self, key: &str) -> Option<&str> {
        self.0[key].as_str().filter(|value| !value.is_empty())
    }

    pub fn required(&self, key: &str) -> Result<&str> {
        self.optional(key).with_context(|| format!("it has no \"{key}\""))
    }

    pub fn secret(&self, key: &str) -> Result<&str> {
        self.required(key).inspect(|secret| log::conceal(secret))
    }

    pub fn url(&self, key: &str) -> Result<Url> {
        http::parse_url(self.required(key)?).with_context(|| format!("its \"{key}\" is unusable"))
    }

    pub fn part(&self, key: &str) -> Option<Self> {
        self.0.get(key).filter(|part| part.is_object()).cloned().map(Self)
    }

    pub fn value(&self, key: &str) -> &Value {
        &self.0[key]
    }

    /// The OAuth client, if the file names one.
    pub fn client(&self) -> Option<(&str, &str)> {
        Some((self.optional("client_id")?, self.secret("client_secret").unwrap_or_default()))
    }

    /// The service account that its tokens are for.
    pub fn impersonated_account(&self) -> Option<&str> {
        self.optional(IMPERSONATION_URL)?.rsplit('/').next()?.strip_suffix(":generateAccessToken")
    }

    pub fn account(&self) -> Option<String> {
        let own = || self.optional("client_email").or(self.optional("account"));
        self.impersonated_account().or_else(own).map(str::to_owned)
    }

    pub async fn token(&self, server: &TokenServer<'_>) -> Result<Token> {
        let token = match self.required("type")? {
            "service_account" => return self.exchange_key(server).await,
            "authorized_user" => return self.refresh_user(server).await,
            "external_account_authorized_user" => {
                let form = [
                    ("grant_type", "refresh_token"),
                    ("refresh_token", self.secret("refresh_token")?),
                ];
                return server.grant(self.url("token_url")?, &form, self.client()).await;
            }
            "external_account" => federation::token(self, server).await?,
            "impersonated_service_account" => {
                self.required(IMPERSONATION_URL)?;
                let source =
                    self.part("source_credentials").context("it has no \"source_credentials\"")?;
                Box::pin(source.token(server)).await?
            }
            _ => bail!(
                "its \"type\" is not service_account, authorized_user, external_account, \
                 external_account_authorized_user or impersonated_service_account"
            ),
        };
        if self.optional(IMPERSONATION_URL).is_none() {
            return Ok(token);
        }
        let delegates = self.0["delegates"].as_array().into_iter().flatten();
        let delegates: Vec<&str> = delegates.filter_map(Value::as_str).collect();
        server.impersonate(self.url(IMPERSONATION_URL)?, &token, &delegates).await
    }

    fn token_url(&self, server: &TokenServer<'_>) -> Result<Url> {
        let own = self.optional("token_uri");
        match server.config.property("auth", "token_host") {
            Some(host) if own.is_none_or(|own| own == TOKEN_URL) => {
                http::parse_url(&host.value).with_context(|| format!("cannot use {}", host.origin))
            }
            _ if own.is_some() => self.url("token_uri"),
            _ => http::parse_url(TOKEN_URL),
        }
    }

    async fn refresh_user(&self, server: &TokenServer<'_>) -> Result<Token> {
        let form = [
            ("grant_type", "refresh_token"),
            ("client_id", self.required("client_id")?),
            ("client_secret", self.secret("client_secret")?),
            ("refresh_token", self.secret("refresh_token")?),
        ];
        server.grant(self.token_url(server)?, &form, None).await
    }

    /// A cluster may refuse a self-signed JWT, so the key buys an ordinary OAuth token.
    async fn exchange_key(&self, server: &TokenServer<'_>) -> Result<Token> {
        let now = chrono::Utc::now().timestamp() - 10;
        let header = json!({ "alg": "RS256", "typ": "JWT", "kid": self.optional("private_key_id").unwrap_or_default() });
        let claims = json!({
            "iss": self.required("client_email")?,
            "scope": SCOPES.join(" "),
            "aud": self.optional("token_uri").unwrap_or(TOKEN_URL),
            "iat": now,
            "exp": now + 3600,
        });
        let message =
            [header, claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let assertion =
            format!("{message}.{}", BASE64_URL_SAFE_NO_PAD.encode(self.sign(&message)?));
        log::conceal(&assertion);
        let form = [
            ("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"),
            ("assertion", &assertion),
        ];
        server.grant(self.token_url(server)?, &form, None).await
    }

    fn sign(&self, message: &str) -> Result<Vec<u8>> {
        let key = match PrivateKeyDer::from_pem_slice(self.required("private_key")?.as_bytes()) {
            Ok(PrivateKeyDer::Pkcs8(der)) => RsaKeyPair::from_pkcs8(der.secret_pkcs8_der()).ok(),
            Ok(PrivateKeyDer::Pkcs1(der)) => RsaKeyPair::from_der(der.secret_pkcs1_der()).ok(),
            _ => None,
        };
        let key = key.context("its \"private_key\" is not a PEM RSA key of 2048 bits or more")?;
        let mut signature = vec![0; key.public().modulus_len()];
        key.sign(
            &RSA_PKCS1_SHA256,
            &ring::rand::SystemRandom::new(),
            message.as_bytes(),
            &mut signature,
        )
        .map_err(|_| anyhow!("cannot sign with its \"private_key\""))?;
        Ok(signature)
    }
}
