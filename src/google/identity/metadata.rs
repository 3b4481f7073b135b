//! The token of the machine's own service account, on Google Cloud.

use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::tokens::{SCOPES, Token};
use crate::system::env;
use crate::system::http::{self, Client, Proxy};

/// Off Google Cloud nothing answers, and the user should soon learn that nothing else is set.
const FIRST_ANSWER_LIMIT: Duration = Duration::from_secs(5);

pub fn direct_client() -> Result<Client> {
    Client::new(&http::Settings { proxy: Proxy::Direct, ..http::Settings::default() })
}

/// `None` if there is no metadata server, or it has no account. One that `has_answered` before
/// is taken to be there still.
pub async fn token(has_answered: bool) -> Result<Option<Token>> {
    let host = env::first(&["GCE_METADATA_HOST", "GCE_METADATA_ROOT"]).map(|(_, host)| host);
    let host = host.as_deref().unwrap_or("169.254.169.254");
    let url = format!("http://{host}/computeMetadata/v1/instance/service-accounts/default/token");
    let client = direct_client()?;
    let mut request = client
        .get(http::parse_url(&url).context("cannot use GCE_METADATA_HOST")?)
        .query(&[("scopes", SCOPES.join(","))])
        .header("Metadata-Flavor", "Google");
    if has_answered {
        return Token::from_grant(&client.send(request).await?).map(Some);
    }
    request = request.timeout(FIRST_ANSWER_LIMIT);
    let Ok(reply) = client.send(request).await else { return Ok(None) };
    let is_googles = reply.headers.get("Metadata-Flavor").is_some_and(|flavor| flavor == "Google");
    let problem = reply.problem(format!("it answered {}", reply.status));
    match reply.status.as_u16() {
        200 if is_googles => Token::from_grant(&reply).map(Some),
        200 | 404 => Ok(None),
        _ if problem.is_passing() => bail!(problem),
        _ if is_googles => bail!(problem.hint("check this workload's service account")),
        _ => Ok(None),
    }
}
