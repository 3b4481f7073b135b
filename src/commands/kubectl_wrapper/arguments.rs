//! What each release of `kubectl_wrapper.sh` takes before its command.

use std::ffi::OsString;

use anyhow::Result;
use secrecy::SecretString;

use crate::commands::script_arguments::Words;
use crate::google::endpoint::Route;
use crate::google::gke::ClusterName;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Form {
    /// https://HOST TOKEN CA_BASE64 (the GKE module; the gcloud module to 1.3.0)
    Token,
    /// NAME LOCATION PROJECT INTERNAL_IP USE_EXISTING_CONTEXT (1.4.0 to 2.0.3)
    Cluster,
    /// As `cluster`, then [true SERVICE_ACCOUNT] (from 2.1.0)
    Impersonation,
    /// As `cluster`, then `clusters` or `fleet memberships`, then [true SERVICE_ACCOUNT] (3.2.0)
    Connect,
}

#[derive(Debug)]
pub struct Call {
    pub target: Target,
    pub service_account: Option<String>,
    pub command: Vec<OsString>,
}

#[derive(Debug)]
pub enum Target {
    ExistingContext,
    Server { host: String, token: SecretString, ca: String },
    Cluster(ClusterName, Route),
    Membership(ClusterName),
}

impl Form {
    fn of(arguments: &[OsString]) -> Self {
        let word = |index: usize| arguments.get(index).and_then(|word| word.to_str());
        match (word(5), word(6)) {
            _ if word(0).is_some_and(|first| first.contains("://")) => Self::Token,
            (Some("clusters" | "fleet memberships"), _) | (Some("fleet"), Some("memberships")) => {
                Self::Connect
            }
            _ => Self::Impersonation,
        }
    }
}

impl Call {
    pub fn parse(form: Option<Form>, arguments: Vec<OsString>) -> Result<Self> {
        let form = form.unwrap_or_else(|| Form::of(&arguments));
        if form == Form::Token {
            let mut words = Words::new(arguments, "the cluster's endpoint, token and CA");
            let (host, token) = (words.text("HOST")?, words.text("TOKEN")?.into());
            let target = Target::Server { host, token, ca: words.text("CA_BASE64")? };
            return Ok(Self { target, service_account: None, command: words.rest() });
        }
        let mut words = Words::new(arguments, "cluster_name, cluster_location and project_id");
        // An existing context needs none of the three, so they may be empty.
        let named = words.split_off(3).cluster("NAME");
        let internal_ip = words.switch("INTERNAL_IP")?;
        let existing_context = words.switch("USE_EXISTING_CONTEXT")?;
        let is_fleet = form == Form::Connect && is_fleet(&mut words)?;
        // A lone `true` is the command.
        let impersonates = form != Form::Cluster && words.left() >= 2 && words.skip("true");
        let service_account = impersonates.then(|| words.account()).transpose()?;
        let target = match (existing_context, is_fleet) {
            (true, _) => Target::ExistingContext,
            (_, true) => Target::Membership(named?),
            _ => Target::Cluster(named?, Route { internal_ip, ..Route::default() }),
        };
        Ok(Self { target, service_account, command: words.rest() })
    }
}

fn is_fleet(words: &mut Words) -> Result<bool> {
    if words.skip("clusters") {
        Ok(false)
    } else if words.skip("fleet memberships") || (words.skip("fleet") && words.skip("memberships"))
    {
        Ok(true)
    } else {
        Err(words.mistake("the sixth argument is neither `clusters` nor `fleet memberships`"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(form: Option<Form>, words: &[impl AsRef<str>]) -> Result<Call> {
        Call::parse(form, words.iter().map(|word| word.as_ref().into()).collect())
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_command_comes_through_whole_in_every_form(
            connect in prop::sample::select(vec!["", "clusters", "fleet memberships"]),
            pair in prop::sample::select(vec!["", "true sa@x"]),
            existing: bool,
            arguments in prop::collection::vec("true|false|clusters|--|.{0,8}", 0..5),
        ) {
            let head = format!("c l p false {existing} {connect} {pair} kubectl");
            let words: Vec<_> = head.split_whitespace().chain(arguments.iter().map(|a| &**a)).collect();
            let call = parse(None, &words).unwrap();
            prop_assert_eq!(&call.command, &words[words.len() - arguments.len() - 1..]);
            prop_assert_eq!(call.service_account.is_some(), !pair.is_empty());
            prop_assert_eq!(matches!(call.target, Target::ExistingContext), existing);
        }

        #[test]
        fn any_words_give_an_error_or_a_tail_of_themselves(
            words in prop::collection::vec("true|false|fleet|memberships|https://h|a@b|.{0,2}", 0..10),
        ) {
            if let Ok(call) = parse(None, &words) {
                let words: Vec<OsString> = words.iter().map(Into::into).collect();
                prop_assert!(words.ends_with(&call.command));
            }
        }
    }

    #[test]
    fn before_impersonation_true_is_a_command() {
        let words = ["c", "l", "p", "false", "false", "true", "sa@x"];
        assert_eq!(parse(Some(Form::Cluster), &words).unwrap().command, ["true", "sa@x"]);
        assert!(parse(None, &words).unwrap().command.is_empty());
        assert_eq!(parse(None, &words[..6]).unwrap().command, ["true"]);
    }
}
