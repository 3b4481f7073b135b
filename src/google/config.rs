//! gcloud's configuration and the provider's variables: project, proxy, CA and endpoints.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use ini::{Ini, ParseError, ParseOption};

use crate::system::http::{self, Proxy, Url};
use crate::system::problem::{Hint, Problem};
use crate::system::text::{self, MIB};
use crate::system::tls::{Tls, Trust};
use crate::system::{env, log};

const FILE_LIMIT: u64 = 16 * MIB;
const PROJECT_VARIABLES: [&str; 3] = ["GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT"];
const CA_HINT: &str = "name a file with the CA in CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE";

pub struct Config {
    active: Ini,
}

/// A value, and where it was set.
pub struct Setting {
    pub origin: String,
    pub value: String,
}

impl Setting {
    pub fn of_variable(names: &[&'static str]) -> Option<Self> {
        env::first(names).map(|(name, value)| Self { origin: name.into(), value })
    }

    pub fn unquoted(self) -> Self {
        Self { value: env::unquoted(&self.value).to_owned(), ..self }
    }
}

impl Config {
    pub fn load() -> Result<Self> {
        let Some(path) = active_file()?.filter(|path| path.exists()) else {
            return Ok(Self { active: Ini::new() });
        };
        Self::parse(&text::read_file(&path, FILE_LIMIT)?)
            .map_err(|error| anyhow!("cannot parse {} at line {}", path.display(), error.line))
            .hint("mend gcloud's configuration, or set CLOUDSDK_ACTIVE_CONFIG_NAME=NONE")
    }

    /// Reads as Python's configparser does, which leaves a Windows path's backslashes alone.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let literal =
            ParseOption { enabled_quote: false, enabled_escape: false, ..Default::default() };
        Ok(Self { active: Ini::load_from_str_opt(text, literal)? })
    }

    pub fn folder() -> Option<PathBuf> {
        match env::var("CLOUDSDK_CONFIG") {
            Some(folder) => Some(env::typed_path(&folder)),
            None => Some(env::settings_dir()?.join("gcloud")),
        }
    }

    /// A gcloud property, from its variable or else from the active configuration.
    pub fn property(&self, section: &str, name: &str) -> Option<Setting> {
        let variable = format!("CLOUDSDK_{section}_{name}").to_uppercase();
        if let Some(value) = env::var(&variable) {
            return Some(Setting { origin: variable, value }.unquoted());
        }
        let value = self.active.get_from(Some(section), name).filter(|value| !value.is_empty())?;
        Some(Setting { origin: format!("gcloud's {section}/{name}"), value: value.to_owned() })
    }

    /// `--project`, else the provider's variables, else gcloud's project.
    pub fn project(&self, flag: Option<&str>) -> Option<Setting> {
        providers_project(flag).or_else(|| self.property("core", "project"))
    }

    /// The base URL of a service such as `container`, without a version.
    pub fn endpoint(&self, service: &str) -> Result<Url> {
        let parse = |setting: &Setting| {
            http::parse_url(&setting.value)
                .with_context(|| format!("cannot use {}", setting.origin))
        };
        let provider_variable: &[&str] = match service {
            "container" => &["GOOGLE_CONTAINER_CUSTOM_ENDPOINT"],
            "iamcredentials" => &["GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT"],
            _ => &[],
        };
        if let Some(setting) = Setting::of_variable(provider_variable) {
            // The provider's form ends in a version.
            return Ok(http::join(&parse(&setting)?, ["version"])?.join("..")?);
        }
        match self.property("api_endpoint_overrides", service) {
            Some(setting) => parse(&setting),
            None => http::parse_url(&format!("https://{service}.googleapis.com/")),
        }
    }

    /// How to reach Google's hosts.
    pub fn http_settings(&self) -> Result<http::Settings> {
        let tls = Tls { trust: self.trust()?, ..Tls::default() };
        let (proxy, ca_hint) = (self.proxy()?, Some(CA_HINT));
        Ok(http::Settings { tls, proxy, ca_hint, ..http::Settings::default() })
    }

    fn trust(&self) -> Result<Trust> {
        let Some(file) = self.property("core", "custom_ca_certs_file") else {
            return Ok(Trust::System);
        };
        text::read_file(&env::typed_path(&file.value), FILE_LIMIT)
            .and_then(|pem| Trust::from_pem(&pem))
            .with_context(|| format!("cannot use the CA file in {}", file.origin))
    }

    pub fn proxy(&self) -> Result<Proxy> {
        let get = |name: &str| self.property("proxy", name).map(|setting| setting.value);
        let invalid = |why: &str| {
            Problem::failed(format!("cannot use gcloud's proxy settings: {why}"))
                .hint("`gcloud config list proxy/` shows them")
        };
        let (kind, address, port) = match (get("type"), get("address"), get("port")) {
            (None, None, None) => return Ok(Proxy::System),
            (Some(kind), Some(address), Some(port)) => (kind, address, port),
            _ => bail!(invalid("proxy/type, proxy/address and proxy/port go together")),
        };
        let remote_dns = get("rdns").is_none_or(|value| is_true(&value));
        let scheme = match (kind.to_lowercase().as_str(), remote_dns) {
            ("http" | "http_no_tunnel", _) => "http",
            ("socks4", true) => "socks4a",
            ("socks4", false) => "socks4",
            ("socks5", true) => "socks5h",
            ("socks5", false) => "socks5",
            _ => bail!(invalid("proxy/type is not http, http_no_tunnel, socks4 or socks5")),
        };
        let encoded = |text: String| {
            percent_encoding::utf8_percent_encode(&text, percent_encoding::NON_ALPHANUMERIC)
                .to_string()
        };
        let password =
            get("password").inspect(|password| log::conceal(password)).unwrap_or_default();
        let user = get("username").map(|user| format!("{}:{}@", encoded(user), encoded(password)));
        let url = format!("{scheme}://{}{address}:{port}", user.unwrap_or_default());
        if !Url::parse(&url).is_ok_and(|url| matches!(url.path(), "" | "/")) {
            bail!(invalid("proxy/address and proxy/port are not a host and a port"));
        }
        Ok(Proxy::Through(url.into()))
    }
}

/// `--project`, else the provider's variables. The provider never reads gcloud's configuration.
pub fn providers_project(flag: Option<&str>) -> Option<Setting> {
    let given = flag.filter(|project| !project.is_empty());
    let given = given.map(|project| Setting { origin: "--project".into(), value: project.into() });
    given.or_else(|| Setting::of_variable(&PROJECT_VARIABLES)).map(Setting::unquoted)
}

/// True as either gcloud or the provider spells it.
pub fn is_true(value: &str) -> bool {
    ["1", "t", "true", "on", "y", "yes"].contains(&value.to_lowercase().as_str())
}

fn active_file() -> Result<Option<PathBuf>> {
    let Some(folder) = Config::folder() else { return Ok(None) };
    let pointer = folder.join("active_config");
    let name = match env::var("CLOUDSDK_ACTIVE_CONFIG_NAME") {
        Some(name) => name,
        None if pointer.exists() => text::read_file(&pointer, FILE_LIMIT)?,
        None => String::new(),
    };
    Ok(match env::unquoted(&name) {
        "NONE" => None,
        "" => Some(folder.join("configurations").join("config_default")),
        name => Some(folder.join("configurations").join(format!("config_{name}"))),
    })
}
