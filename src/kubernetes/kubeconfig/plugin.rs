//! Running a kubeconfig's credential plugin, such as `aws eks get-token` or `kubelogin`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chrono::{DateTime, Utc};
use secrecy::SecretString;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::{Entry, connect};
use crate::kubernetes::yaml;
use crate::system::http::{self, RequestBuilder, Response, Settings};
use crate::system::problem::{Hint, Kind, Problem};
use crate::system::tls::ClientCertificate;
use crate::system::{process, text};

const RUN_LIMIT: Duration = Duration::from_secs(60);
/// Requests that are made together share one failure, rather than each run the plugin again.
const FAILURE_KEPT: Duration = Duration::from_millis(100);

pub struct Plugin {
    command: PathBuf,
    args: Vec<String>,
    env: Vec<(String, String)>,
    install_hint: Option<String>,
    /// For the connections that present a certificate from the plugin.
    settings: Settings,
    last: Mutex<Last>,
}

#[derive(Default)]
struct Last {
    credential: Option<Arc<Credential>>,
    has_worked: bool,
    failure: Option<(Instant, Problem)>,
}

struct Credential {
    token: Option<SecretString>,
    with_certificate: Option<http::Client>,
    expires: Option<DateTime<Utc>>,
}

impl Plugin {
    pub(super) fn new(exec: Entry, cluster: Entry, settings: &Settings) -> Result<Self> {
        let command = PathBuf::from(exec.text("command").context("its plugin has no command")?);
        let api = exec.text("apiVersion").context("its plugin has no apiVersion")?;
        ensure!(
            exec.text("interactiveMode").is_none_or(|mode| mode != "Always"),
            "its plugin has `interactiveMode: Always`, and gkehook never prompts"
        );
        let mut info = json!({ "kind": "ExecCredential", "apiVersion": api });
        info["spec"] = json!({ "interactive": false });
        if exec.is_on("provideClusterInfo") {
            info["spec"]["cluster"] = cluster_info(cluster)?;
        }
        let word = |value: &Value| yaml::text(value).unwrap_or_default();
        let env = yaml::items(&exec.fields["env"]).iter();
        let env = env.map(|each| (word(&each["name"]), word(&each["value"])));
        let is_path = command.components().count() > 1;
        Ok(Self {
            command: if is_path { exec.folder.join(command) } else { command },
            args: yaml::items(&exec.fields["args"]).iter().map(word).collect(),
            env: env.chain([("KUBERNETES_EXEC_INFO".to_owned(), info.to_string())]).collect(),
            install_hint: exec.text("installHint"),
            settings: settings.clone(),
            last: Mutex::default(),
        })
    }

    /// Sends a request with the plugin's credential. After a 401 it tries once with a new one.
    pub async fn open(&self, plain: &http::Client, request: RequestBuilder) -> Result<Response> {
        let again = request.try_clone();
        let credential = self.credential(None).await?;
        let response = credential.open(plain, request).await?;
        match again {
            Some(again) if response.status() == 401 => {
                self.credential(Some(&credential)).await?.open(plain, again).await
            }
            _ => Ok(response),
        }
    }

    async fn credential(&self, refused: Option<&Arc<Credential>>) -> Result<Arc<Credential>> {
        let mut last = self.last.lock().await;
        if let Some(held) = &last.credential
            && held.expires.is_none_or(|expires| expires > Utc::now())
            && refused.is_none_or(|refused| !Arc::ptr_eq(refused, held))
        {
            return Ok(held.clone());
        }
        if let Some((at, problem)) = &last.failure
            && at.elapsed() < FAILURE_KEPT
        {
            return Err(problem.clone().into());
        }
        last.credential = None;
        match self.run().await {
            Ok(credential) => {
                last.has_worked = true;
                Ok(last.credential.insert(Arc::new(credential)).clone())
            }
            Err(error) => {
                let mut problem = Problem::of(&error);
                // One that has worked is set up right, so this is likely its network.
                if last.has_worked {
                    problem.kind = Kind::PASSING;
                }
                last.failure = Some((Instant::now(), problem.clone()));
                Err(problem.into())
            }
        }
    }

    async fn run(&self) -> Result<Credential> {
        let name = format!("the credential plugin {}", self.command.display());
        let program = process::find(&self.command).context("cannot run the kubeconfig's plugin");
        let program = match &self.install_hint {
            Some(hint) => program.hint(text::one_line(hint))?,
            None => program?,
        };
        let command = (self.env.iter())
            .fold(duct::cmd(program, &self.args), |command, (name, value)| {
                command.env(name, value)
            });
        let output = process::capture(&name, command, RUN_LIMIT).await?;
        let hint = "run it by hand to see why; it may need you to sign in";
        ensure!(output.status.success(), process::failure(&name, &output).hint(hint));
        self.read(&text::decode(&output.stdout))
            .with_context(|| format!("cannot use the output of {name}"))
            .hint("it must print one ExecCredential, as JSON, and nothing else")
    }

    /// No error quotes the output, which holds the secret.
    fn read(&self, output: &str) -> Result<Credential> {
        let output: Value = serde_json::from_str(output).ok().context("it is not JSON")?;
        let field = |name: &str| yaml::text(&output["status"][name]);
        let with_certificate = match field("clientCertificateData").zip(field("clientKeyData")) {
            Some((chain, key)) => {
                let mut settings = self.settings.clone();
                settings.tls.client_certificate =
                    Some(ClientCertificate { chain, key: key.into() });
                Some(http::Client::new(&settings)?)
            }
            None => None,
        };
        let token = field("token").map(SecretString::from);
        ensure!(token.is_some() || with_certificate.is_some(), "it has no token or certificate");
        let expires = field("expirationTimestamp").map(|time| time.parse()).transpose();
        let expires = expires.ok().context("its expirationTimestamp is not a time")?;
        Ok(Credential { token, with_certificate, expires })
    }
}

impl Credential {
    async fn open(&self, plain: &http::Client, request: RequestBuilder) -> Result<Response> {
        let http = self.with_certificate.as_ref().unwrap_or(plain);
        match &self.token {
            Some(token) => http.open_as(token, request).await,
            None => http.open(request).await,
        }
    }
}

fn cluster_info(cluster: Entry) -> Result<Value> {
    let mut info = json!({});
    for key in ["server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url"] {
        if let Some(value) = cluster.fields.get(key) {
            info[key] = value.clone();
        }
    }
    if let Some(pem) = connect::pem(cluster, "certificate-authority")? {
        info["certificate-authority-data"] = BASE64_STANDARD.encode(pem).into();
    }
    let mut extensions = yaml::items(&cluster.fields["extensions"]).iter();
    if let Some(own) = extensions.find(|each| each["name"] == "client.authentication.k8s.io/exec") {
        info["config"] = own["extension"].clone();
    }
    Ok(info)
}
