//! A script's positional arguments, taken one by one and by name.

use std::collections::VecDeque;
use std::ffi::OsString;

use anyhow::{Error, Result};

use crate::google::gke::ClusterName;
use crate::system::problem::Problem;

/// Errors repeat no argument, since one that has shifted may be a token.
pub struct Words {
    words: VecDeque<OsString>,
    /// The module's variables that these come from.
    variables: &'static str,
}

impl Words {
    pub fn new(words: Vec<OsString>, variables: &'static str) -> Self {
        Self { words: words.into(), variables }
    }

    pub fn text(&mut self, name: &str) -> Result<String> {
        let fault = match self.words.pop_front().map(OsString::into_string) {
            None => "is missing",
            Some(Err(_)) => "is not text",
            Some(Ok(word)) if word.trim().is_empty() => "is empty",
            Some(Ok(word)) => return Ok(word),
        };
        Err(self.mistake(&format!("the argument {name} {fault}")))
    }

    /// `NAME LOCATION PROJECT`, where `noun` is what the script calls the first.
    pub fn cluster(&mut self, noun: &str) -> Result<ClusterName> {
        let (name, location) = (self.text(noun)?, self.text("LOCATION")?);
        let project = self.text("PROJECT")?;
        ClusterName::new(&project, Some(&location), &name).map_err(|_| {
            self.mistake(&format!("{noun}, LOCATION or PROJECT is not a valid Google Cloud name"))
        })
    }

    pub fn switch(&mut self, name: &str) -> Result<bool> {
        let word = self.text(name)?;
        word.parse().map_err(|_| self.mistake(&format!("the argument {name} is not true or false")))
    }

    pub fn account(&mut self) -> Result<String> {
        let account = self.text("SERVICE_ACCOUNT")?;
        if account.contains('@') || account.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(account);
        }
        Err(self.mistake("the argument SERVICE_ACCOUNT is not an email address"))
    }

    /// Takes the next word only if it is `word`.
    pub fn skip(&mut self, word: &str) -> bool {
        self.words.pop_front_if(|next| next == word).is_some()
    }

    /// Takes up to `count` words, to be read apart.
    pub fn split_off(&mut self, count: usize) -> Self {
        let words = self.words.drain(..count.min(self.left())).collect();
        Self { words, variables: self.variables }
    }

    pub fn left(&self) -> usize {
        self.words.len()
    }

    pub fn rest(self) -> Vec<OsString> {
        self.words.into()
    }

    pub fn mistake(&self, message: &str) -> Error {
        let variables = self.variables;
        let hint = format!("set {variables}: an empty value shifts every argument after it");
        Problem::usage(message).hint(hint).into()
    }
}
