//! Workload identity federation: another platform's token, exchanged for Google's.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::aws;
use super::credential_file::{CredentialFile, read_secret_file};
use super::tokens::{SCOPES, Token, TokenServer};
use crate::system::http::{self, Client, Method, Url};
use crate::system::problem::Problem;
use crate::system::{env, log, process, text};

const ALLOW_EXECUTABLES: &str = "GOOGLE_EXTERNAL_ACCOUNT_ALLOW_EXECUTABLES";

pub async fn token(file: &CredentialFile, server: &TokenServer<'_>) -> Result<Token> {
    let source = file.part("credential_source").context("it has no \"credential_source\"")?;
    let subject =
        subject_token(file, &source, server).await.context("its credential_source failed")?;
    log::conceal(&subject);
    let scope =
        if file.impersonated_account().is_some() { SCOPES[0].into() } else { SCOPES.join(" ") };
    let mut form = vec![
        ("grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"),
        ("requested_token_type", "urn:ietf:params:oauth:token-type:access_token"),
        ("audience", file.required("audience")?),
        ("scope", &scope),
        ("subject_token_type", file.required("subject_token_type")?),
        ("subject_token", &subject),
    ];
    let user_project =
        file.optional("workforce_pool_user_project").filter(|_| file.client().is_none());
    let options = user_project.map(|project| json!({ "userProject": project }).to_string());
    form.extend(options.as_deref().map(|options| ("options", options)));
    server.grant(file.url("token_url")?, &form, file.client()).await
}

async fn subject_token(
    file: &CredentialFile,
    source: &CredentialFile,
    server: &TokenServer<'_>,
) -> Result<String> {
    let contents = if source.optional("environment_id").is_some() {
        return aws::signed_identity_request(source, file.required("audience")?, server.http).await;
    } else if let Some(executable) = source.part("executable") {
        return from_executable(file, &executable).await;
    } else if let Some(path) = source.optional("file") {
        read_secret_file(Path::new(path))?
    } else if source.optional("url").is_some() {
        let headers = source.value("headers").as_object().into_iter().flatten();
        let headers: Vec<_> =
            headers.filter_map(|(name, value)| Some((name.as_str(), value.as_str()?))).collect();
        fetch_text(server.http, Method::GET, source.url("url")?, &headers).await?
    } else {
        bail!("it has no file, url, executable or environment_id");
    };
    let Some(format) =
        source.part("format").filter(|format| format.optional("type") == Some("json"))
    else {
        return Ok(contents.trim().to_owned());
    };
    let field = format.required("subject_token_field_name")?;
    let reply: Value = serde_json::from_str(&contents).context("its token is not valid JSON")?;
    Ok(reply[field].as_str().with_context(|| format!("its JSON has no {field:?}"))?.to_owned())
}

/// Asks the other platform. Its metadata address means nothing to a proxy, and so goes direct.
pub async fn fetch_text(
    client: &Client,
    method: Method,
    url: Url,
    headers: &[(&str, &str)],
) -> Result<String> {
    let is_local =
        matches!(url.host(), Some(url::Host::Ipv4(ip)) if ip.is_link_local() || ip.is_loopback());
    let direct = is_local.then(super::metadata::direct_client).transpose()?;
    let client = direct.as_ref().unwrap_or(client);
    let mut request = client.request(method, url);
    for &(name, value) in headers {
        request = request.header(name, value);
    }
    let reply = client.send(request).await?;
    ensure!(
        reply.status.is_success(),
        reply.problem(format!("{} answered {}", http::shown(&reply.url), reply.status))
    );
    Ok(text::decode(&reply.body).trim().to_owned())
}

async fn from_executable(file: &CredentialFile, executable: &CredentialFile) -> Result<String> {
    ensure!(
        env::var(ALLOW_EXECUTABLES).as_deref() == Some("1"),
        Problem::failed("it would run a program")
            .hint(format!("to allow that, set {ALLOW_EXECUTABLES}=1"))
    );
    let output_file = executable.optional("output_file");
    let cached = output_file.and_then(|path| read_secret_file(Path::new(path)).ok());
    if let Some(token) = cached.and_then(|response| token_in_response(&response).ok()) {
        return Ok(token);
    }
    let mut words = executable.required("command")?.split_whitespace();
    let name = words.next().unwrap_or_default();
    let mut command = duct::cmd(process::find(name)?, words);
    for (suffix, value) in [
        ("AUDIENCE", file.optional("audience")),
        ("TOKEN_TYPE", file.optional("subject_token_type")),
        ("IMPERSONATED_EMAIL", file.impersonated_account()),
        ("OUTPUT_FILE", output_file),
        ("INTERACTIVE", Some("0")),
    ] {
        if let Some(value) = value {
            command = command.env(format!("GOOGLE_EXTERNAL_ACCOUNT_{suffix}"), value);
        }
    }
    let limit =
        Duration::from_millis(executable.value("timeout_millis").as_u64().unwrap_or(30_000));
    let output = process::capture(name, command, limit).await?;
    let token = token_in_response(&text::decode(&output.stdout));
    match token {
        _ if output.status.success() => token,
        Ok(_) => Err(process::failure(name, &output).into()),
        Err(error) => Err(error.context(process::failure(name, &output))),
    }
}

fn token_in_response(response: &str) -> Result<String> {
    let response: Value = serde_json::from_str(response).context("the program printed no JSON")?;
    let said = |key: &str| response[key].as_str().unwrap_or_default();
    ensure!(response["success"] == true, "the program said {} {}", said("code"), said("message"));
    let expiry = response["expiration_time"].as_i64().unwrap_or(i64::MAX);
    ensure!(expiry > chrono::Utc::now().timestamp(), "the program's token has expired");
    let token = response["id_token"].as_str().or(response["saml_response"].as_str());
    Ok(token.context("the program gave no id_token or saml_response")?.to_owned())
}
