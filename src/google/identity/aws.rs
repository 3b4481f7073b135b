//! The subject token of a workload on AWS: a signed GetCallerIdentity request, which Google sends.

use anyhow::{Context, Result, ensure};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use ring::hmac;
use serde::Deserialize;
use serde_json::json;

use super::credential_file::CredentialFile;
use super::federation::fetch_text;
use crate::system::http::{self, Client, Method, Url};
use crate::system::text::sha256;
use crate::system::{env, log};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Keys {
    access_key_id: String,
    secret_access_key: String,
    token: Option<String>,
}

pub async fn signed_identity_request(
    source: &CredentialFile,
    audience: &str,
    client: &Client,
) -> Result<String> {
    ensure!(source.required("environment_id")? == "aws1", "its environment_id is not aws1");
    let (region, keys) = region_and_keys(source, client).await?;
    log::conceal(&keys.secret_access_key);
    let address = source.required("regional_cred_verification_url")?.replace("{region}", &region);
    let url = http::parse_url(&address)?;
    let time = chrono::Utc::now()
        .to_rfc3339_opts(chrono::SecondsFormat::Secs, true)
        .replace(['-', ':'], "");
    // In the order of their names, as the signature needs.
    let mut headers = vec![("host", url.authority()), ("x-amz-date", &time)];
    headers.extend(keys.token.as_deref().map(|token| ("x-amz-security-token", token)));
    let authorization = authorization(&url, &headers, &time, &region, &keys);
    headers.extend([
        ("Authorization", authorization.as_str()),
        ("x-goog-cloud-target-resource", audience),
    ]);
    let headers: Vec<_> =
        headers.iter().map(|(key, value)| json!({ "key": key, "value": value })).collect();
    let request = json!({ "url": address, "method": "POST", "headers": headers });
    Ok(utf8_percent_encode(&request.to_string(), NON_ALPHANUMERIC).to_string())
}

/// From the environment, and what that lacks from the instance's metadata.
async fn region_and_keys(source: &CredentialFile, client: &Client) -> Result<(String, Keys)> {
    let region = env::first(&["AWS_REGION", "AWS_DEFAULT_REGION"]).map(|(_, region)| region);
    let keys = env::var("AWS_ACCESS_KEY_ID").zip(env::var("AWS_SECRET_ACCESS_KEY"));
    let mut session = None;
    if source.optional("imdsv2_session_token_url").is_some() && (region.is_none() || keys.is_none())
    {
        let lifetime = [("X-aws-ec2-metadata-token-ttl-seconds", "300")];
        session = Some(
            fetch_text(client, Method::PUT, source.url("imdsv2_session_token_url")?, &lifetime)
                .await?,
        );
    }
    let headers =
        Vec::from_iter(session.as_deref().map(|token| ("X-aws-ec2-metadata-token", token)));
    let get = |url: Url| fetch_text(client, Method::GET, url, &headers);
    let region = match region {
        Some(region) => region,
        None => {
            get(source.url("region_url")?).await?.trim_end_matches(char::is_alphabetic).to_owned()
        }
    };
    let keys = match keys {
        Some((access_key_id, secret_access_key)) => {
            Keys { access_key_id, secret_access_key, token: env::var("AWS_SESSION_TOKEN") }
        }
        None => {
            let role = get(source.url("url")?).await?;
            let keys = get(http::join(&source.url("url")?, [role])?).await?;
            serde_json::from_str(&keys).ok().context("the instance's role has no keys")?
        }
    };
    Ok((region, keys))
}

/// Signature Version 4 of a POST with no body.
fn authorization(
    url: &Url,
    headers: &[(&str, &str)],
    time: &str,
    region: &str,
    keys: &Keys,
) -> String {
    let names = headers.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(";");
    let lines: String = headers.iter().map(|(name, value)| format!("{name}:{value}\n")).collect();
    let mut query: Vec<&str> = url.query().unwrap_or_default().split('&').collect();
    query.sort_unstable();
    let request = ["POST", url.path(), &query.join("&"), &lines, &names, &sha256("")].join("\n");
    let scope = [&time[..8], region, "sts", "aws4_request"];
    let message = ["AWS4-HMAC-SHA256", time, &scope.join("/"), &sha256(&request)].join("\n");
    let secret = format!("AWS4{}", keys.secret_access_key).into_bytes();
    let signature = scope.iter().chain([&message.as_str()]).fold(secret, |key, part| {
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), part.as_bytes()).as_ref().to_vec()
    });
    format!(
        "AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={names}, Signature={}",
        keys.access_key_id,
        scope.join("/"),
        hex::encode(signature)
    )
}
