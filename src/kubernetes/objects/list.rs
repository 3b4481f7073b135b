//! Listing a collection, with the server at work on the next page while this one is read.

use anyhow::{Result, ensure};
use futures_util::future::OptionFuture;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::collection::{Collection, Listing};
use crate::system::http::{self, REPLY_LIMIT, Reply, Response};
use crate::system::text;

const FIRST_PAGE: usize = 500;
/// Later pages are sized to about this, so that small objects take few round trips.
const PAGE_BYTES: usize = REPLY_LIMIT as usize / 4;

#[derive(Deserialize)]
struct Page<'a> {
    kind: String,
    metadata: PageMetadata,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageMetadata {
    resource_version: Option<String>,
    r#continue: Option<String>,
}

/// A page whose first piece has arrived.
struct Begun {
    start: Vec<u8>,
    rest: Response,
}

impl Collection {
    /// `None` if the kind is not served.
    pub async fn list(&self) -> Result<Option<Listing>> {
        let mut objects = Vec::new();
        let mut begun = self.begin_page(FIRST_PAGE, None).await?;
        // Only the first page can tell how many objects make one.
        let mut limit = None;
        loop {
            let early = limit.and_then(|_| token_in_start(&begun.start));
            let following = limit.zip(early.as_deref());
            let following = following.map(|(limit, token)| self.begin_page(limit, Some(token)));
            let (reply, following) =
                tokio::try_join!(Reply::read_after(begun.start, begun.rest), async {
                    OptionFuture::from(following).await.transpose()
                })?;
            match reply.status.as_u16() {
                404 => return Ok(None),
                410 => return Err(reply.passing("the list expired between its pages").into()),
                _ => {}
            }
            let reply = self.client.success(reply, &format!("list {}", self.resource.plural))?;
            let Page { kind, metadata, items } = reply.json()?;
            // Any other JSON would read as an empty list, and so as a deletion.
            ensure!(kind.ends_with("List") || items.is_some(), reply.foreign());
            let items = items.unwrap_or_default();
            for item in &items {
                objects.extend(self.see(item.get()).map_err(|_| reply.foreign())?.0);
            }
            let Some(token) = metadata.r#continue.filter(|token| !token.is_empty()) else {
                let version = metadata.resource_version.filter(|version| !version.is_empty());
                return Ok(Some(Listing { objects, version }));
            };
            let object_bytes = (reply.body.len() / items.len().max(1)).max(1);
            let limit = *limit.insert((PAGE_BYTES / object_bytes).max(1));
            begun = match following {
                Some(following) => following,
                None => self.begin_page(limit, Some(&token)).await?,
            };
        }
    }

    async fn begin_page(&self, limit: usize, token: Option<&str>) -> Result<Begun> {
        let request = self.request("List")?.query(&[("limit", limit)]);
        let mut rest = self.client.open(request.query(&[("continue", token)])).await?;
        let start = http::chunk(&mut rest).await?.unwrap_or_default().into();
        Ok(Begun { start, rest })
    }
}

/// What asks for the next page. A built-in kind has it before its items, and a custom one after.
fn token_in_start(start: &[u8]) -> Option<String> {
    let start = text::decode(start);
    let without_items = format!(r#"{}"items":[]}}"#, start.split_once(r#""items""#)?.0);
    let Page { metadata, .. } = serde_json::from_str(&without_items).ok()?;
    metadata.r#continue.filter(|token| !token.is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_start_of_a_page_gives_another_token(token in r#"([aé"\\]|items){1,4}"#, cut in 0..200_usize) {
            let decoy = json!({ "metadata": { "continue": "decoy" }, "items": [] });
            let page = json!({ "kind": "NodeList", "metadata": { "continue": token }, "items": [decoy] });
            let page = page.to_string().into_bytes();
            prop_assert!(token_in_start(&page[..cut.min(page.len())]).is_none_or(|found| found == token));
            prop_assert!(token.contains("items") || token_in_start(&page).is_some());
        }
    }
}
