//! Google's token endpoints, as routes of the GKE simulator. Each token names what bought it, so
//! a test can tell which identity a request had.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use ring::signature::{RSA_PKCS1_2048_8192_SHA256, UnparsedPublicKey};
use rsa::RsaPrivateKey;
use rsa::pkcs1::EncodeRsaPublicKey;
use rsa::pkcs8::{EncodePrivateKey, LineEnding};
use serde_json::{Value, json};

use super::gke::{Gke, refusal};
use super::server::{Request, Response};

pub const BOTH_SCOPES: [&str; 2] = [
    "https://www.googleapis.com/auth/cloud-platform",
    "https://www.googleapis.com/auth/userinfo.email",
];

static KEY: LazyLock<RsaPrivateKey> =
    LazyLock::new(|| RsaPrivateKey::new(&mut rsa::rand_core::OsRng, 2048).unwrap());

/// Tokens look like `ya29.SECRET.WHO.N`, where N counts those issued, and last `seconds`.
pub fn serve_tokens(gke: &Gke, seconds: i64) {
    let issued = AtomicUsize::new(0);
    gke.route(move |request| {
        let token = |who: &str| format!("ya29.SECRET.{who}.{}", issued.fetch_add(1, Ordering::SeqCst));
        let grant = |who: &str| {
            Response::json(200, json!({ "access_token": token(who), "expires_in": seconds, "token_type": "Bearer" }))
        };
        if request.path.starts_with("/computeMetadata/") && request.header("metadata-flavor") == "Google" {
            return Some(grant("metadata").with_header("Metadata-Flavor", "Google"));
        }
        if request.path == "/token" {
            let denial = json!({ "error": "invalid_grant", "error_description": "Bad Request" });
            return Some(grantee(request).map_or(Response::json(400, denial), |who| grant(&who)));
        }
        let target = request.path.strip_suffix(":generateAccessToken")?.rsplit('/').next()?;
        let target = target.split('@').next()?;
        if target == "forbidden" || request.json()["scope"] != json!(BOTH_SCOPES) {
            return Some(refusal(403, "PERMISSION_DENIED", "Permission 'iam.serviceAccounts.getAccessToken' denied"));
        }
        let who = format!("{target}-via-{}", holder(request.token()));
        let expiry = chrono::Utc::now() + chrono::TimeDelta::seconds(seconds);
        Some(Response::json(200, json!({ "accessToken": token(&who), "expireTime": expiry })))
    });
}

/// The WHO of a token from `serve_tokens`; any other token as it is.
pub fn holder(token: &str) -> &str {
    token
        .strip_prefix("ya29.SECRET.")
        .and_then(|rest| rest.rsplit_once('.'))
        .map_or(token, |(who, _)| who)
}

fn grantee(request: &Request) -> Option<String> {
    let form = request.form();
    match form["grant_type"].as_str() {
        "refresh_token" => Some(form["refresh_token"].strip_prefix("refresh-SECRET-")?.to_owned()),
        "urn:ietf:params:oauth:grant-type:token-exchange" => Some(
            form["subject_token"].strip_prefix("subject-SECRET-").unwrap_or("federated").to_owned(),
        ),
        _ => {
            let (message, signature) = form["assertion"].rsplit_once('.')?;
            let decode = |part: &str| BASE64_URL_SAFE_NO_PAD.decode(part).unwrap();
            let public = KEY.to_public_key().to_pkcs1_der().unwrap();
            let public = UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, public.as_bytes());
            public.verify(message.as_bytes(), &decode(signature)).ok()?;
            let claims: Value =
                serde_json::from_slice(&decode(message.split_once('.')?.1)).unwrap();
            let is_current = claims["exp"].as_i64()? > chrono::Utc::now().timestamp();
            let who = claims["iss"].as_str()?.split('@').next()?;
            (is_current && claims["scope"] == BOTH_SCOPES.join(" ")).then(|| who.to_owned())
        }
    }
}

/// The key of `who@acme.iam.gserviceaccount.com`.
pub fn service_account_key(gke: &Gke, who: &str) -> Value {
    json!({
        "type": "service_account",
        "project_id": "acme",
        "private_key_id": "1",
        "private_key": *KEY.to_pkcs8_pem(LineEnding::LF).unwrap(),
        "client_email": format!("{who}@acme.iam.gserviceaccount.com"),
        "token_uri": format!("{}/token", gke.server.url),
    })
}

pub fn authorized_user(gke: &Gke, who: &str) -> Value {
    json!({
        "type": "authorized_user",
        "client_id": "client",
        "client_secret": "client-SECRET-value",
        "refresh_token": format!("refresh-SECRET-{who}"),
        "token_uri": format!("{}/token", gke.server.url),
    })
}

/// Its subject token should be `subject-SECRET-WHO`.
pub fn external_account(gke: &Gke, credential_source: Value) -> Value {
    json!({
        "type": "external_account",
        "audience": "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/ci/providers/ci",
        "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
        "token_url": format!("{}/token", gke.server.url),
        "credential_source": credential_source,
    })
}

pub fn impersonation_url(gke: &Gke, who: &str) -> String {
    format!(
        "{}/v1/projects/-/serviceAccounts/{who}@acme.iam.gserviceaccount.com:generateAccessToken",
        gke.server.url
    )
}
