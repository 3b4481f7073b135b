//! The places where an identity can be set, and their order.

use std::fmt;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, Result};

use super::credential_file::CredentialFile;
use super::{Options, Order, Token};
use crate::google::config::{Config, Setting};
use crate::system::problem::Hint;
use crate::system::{env, process};

pub const ALL: &str = "--credentials, GOOGLE_OAUTH_ACCESS_TOKEN, GOOGLE_CREDENTIALS, \
    GOOGLE_APPLICATION_CREDENTIALS, the application default credentials file, the CLOUDSDK_AUTH_ \
    variables, gcloud's account and the metadata server";
const TERRAFORM_KEYS: [&str; 3] =
    ["GOOGLE_CREDENTIALS", "GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON"];
const FILE_HINT: &str = "give the path of a service account key or of a federation config; \
    nothing falls back to another identity while this one is set";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Flag,
    /// The identity that a patched module was given.
    Module,
    TerraformToken,
    TerraformKey,
    ApplicationVariable,
    ApplicationFile,
    GcloudToken,
    GcloudTokenFile,
    GcloudKey,
    GcloudAccount,
    Metadata,
}

pub enum Credential {
    Token(Token),
    TokenFile(PathBuf),
    File(CredentialFile),
    Gcloud(PathBuf),
    Metadata,
}

/// The source that won.
pub struct Choice {
    pub source: Source,
    pub origin: String,
    pub credential: Credential,
    /// Its own email, which gcloud tells only when it has run.
    pub account: OnceLock<String>,
    pub impersonation: Option<Setting>,
}

impl Source {
    pub const GCLOUDS: [Self; 4] =
        [Self::GcloudToken, Self::GcloudTokenFile, Self::GcloudKey, Self::GcloudAccount];

    /// Each source, and whether a replaced script would have used it.
    pub fn in_order(order: Order) -> Vec<(Self, bool)> {
        use Source::*;
        let terraform = [TerraformToken, TerraformKey, ApplicationVariable, ApplicationFile];
        let gcloud = Self::GCLOUDS;
        let front: &[Self] = match order {
            Order::Terraform => &[],
            Order::Gcloud | Order::Script => &gcloud,
            Order::WaitScript => {
                &[GcloudToken, GcloudTokenFile, ApplicationVariable, GcloudKey, GcloudAccount]
            }
        };
        let is_script = matches!(order, Order::Script | Order::WaitScript);
        // A script passes over an account whose gcloud is missing; the usual order then reports it.
        let rest = (terraform.into_iter().chain(gcloud).chain([Metadata]))
            .filter(|source| !front.contains(source) || is_script && *source == GcloudAccount);
        let front = front.iter().map(|&source| (source, is_script));
        [(Flag, false), (Module, false)]
            .into_iter()
            .chain(front)
            .chain(rest.map(|s| (s, false)))
            .collect()
    }

    /// `None` if this source is not set.
    pub fn choice(
        self,
        options: &Options,
        config: &Config,
        is_scripts_own: bool,
    ) -> Result<Option<Choice>> {
        let Some(setting) = self.setting(options, config, is_scripts_own) else { return Ok(None) };
        let credential = self
            .credential(&setting.value)
            .with_context(|| format!("cannot use {}", setting.origin))?;
        let account = OnceLock::new();
        if let Credential::File(file) = &credential {
            file.account().map(|email| account.set(email));
        }
        let impersonation = self.impersonation(options, config, is_scripts_own);
        Ok(Some(Choice {
            source: self,
            origin: setting.origin,
            credential,
            account,
            impersonation,
        }))
    }

    fn setting(self, options: &Options, config: &Config, is_scripts_own: bool) -> Option<Setting> {
        let named =
            |origin: &str, value: &str| Setting { origin: origin.into(), value: value.into() };
        match self {
            Self::Flag => {
                Some(named("--credentials", &options.credentials.as_ref()?.to_string_lossy()))
            }
            Self::Module => Setting::of_variable(&["GKEHOOK_CREDENTIALS"]),
            Self::TerraformToken => Setting::of_variable(&["GOOGLE_OAUTH_ACCESS_TOKEN"]),
            Self::TerraformKey => Setting::of_variable(&TERRAFORM_KEYS),
            Self::ApplicationVariable => Setting::of_variable(&["GOOGLE_APPLICATION_CREDENTIALS"]),
            Self::ApplicationFile => {
                // Terraform looks only in the first of these; gcloud writes to the second.
                let folders = [env::settings_dir().map(|dir| dir.join("gcloud")), Config::folder()];
                let mut files = folders
                    .into_iter()
                    .flatten()
                    .map(|dir| dir.join("application_default_credentials.json"));
                let file = files.find(|file| file.exists())?;
                Some(named("the application default credentials file", &file.to_string_lossy()))
            }
            Self::GcloudToken => Setting::of_variable(&["CLOUDSDK_AUTH_ACCESS_TOKEN"]),
            Self::GcloudTokenFile => config.property("auth", "access_token_file"),
            Self::GcloudKey => config.property("auth", "credential_file_override"),
            Self::GcloudAccount => {
                let is_named = !is_scripts_own && config.property("core", "account").is_some();
                (is_named || process::find("gcloud").is_ok()).then(|| named("gcloud's account", ""))
            }
            Self::Metadata => Some(named("the metadata server", "")),
        }
    }

    fn credential(self, value: &str) -> Result<Credential> {
        let path = env::typed_path(value);
        Ok(match self {
            Self::TerraformToken if path.is_file() => Credential::TokenFile(path),
            Self::TerraformToken | Self::GcloudToken => Credential::Token(Token::given(value)?),
            Self::GcloudTokenFile => Credential::TokenFile(path),
            Self::Module | Self::TerraformKey => {
                Credential::File(CredentialFile::from_path_or_contents(value).hint(FILE_HINT)?)
            }
            Self::Flag | Self::ApplicationVariable | Self::ApplicationFile | Self::GcloudKey => {
                Credential::File(CredentialFile::from_path(&path).hint(FILE_HINT)?)
            }
            Self::GcloudAccount => Credential::Gcloud(
                process::find("gcloud").hint("or set GOOGLE_CREDENTIALS, which needs no gcloud")?,
            ),
            Self::Metadata => Credential::Metadata,
        })
    }

    fn impersonation(
        self,
        options: &Options,
        config: &Config,
        is_scripts_own: bool,
    ) -> Option<Setting> {
        let flag = options.impersonate.clone().filter(|account| !account.is_empty());
        let flag =
            flag.map(|value| Setting { origin: "--impersonate-service-account".into(), value });
        let providers = Setting::of_variable(&["GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"])
            .map(Setting::unquoted)
            .filter(|_| !is_scripts_own && self != Self::Module);
        // For its account, gcloud applies this itself.
        let is_gclouds =
            (Self::GCLOUDS.contains(&self) || is_scripts_own) && self != Self::GcloudAccount;
        let gclouds = config.property("auth", "impersonate_service_account").filter(|_| is_gclouds);
        flag.or(providers).or(gclouds)
    }
}

impl Choice {
    pub fn can_renew(&self) -> bool {
        self.impersonation.is_some() || !matches!(self.credential, Credential::Token(_))
    }

    pub fn acting_account(&self) -> Option<String> {
        match &self.impersonation {
            Some(chain) => chain.value.rsplit(',').next().map(|target| target.trim().to_owned()),
            None => self.account.get().cloned(),
        }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Setting { origin, value }) = &self.impersonation {
            write!(f, "{value} ({origin}) through ")?;
        }
        match self.account.get() {
            Some(account) => write!(f, "{account} from {}", self.origin),
            None => write!(f, "the identity from {}", self.origin),
        }
    }
}
