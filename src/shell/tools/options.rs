//! A tool's command line. An option that it does not list is an error.

use anyhow::{Context, Result};

#[derive(Debug, Default)]
pub struct Options {
    given: Vec<(char, String)>,
    pub operands: Vec<String>,
}

impl Options {
    /// `known` lists the options: `f|force` is a switch with a long name, and `w:` takes a value.
    /// With a leading `+`, options end at the first operand.
    pub fn parse(arguments: &[String], known: &str) -> Result<Self> {
        let mut options = Self::default();
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            if word == "--" {
                break;
            }
            let is_number = word.parse::<i64>().is_ok();
            let Some(mut letters) =
                word.strip_prefix('-').filter(|letters| !letters.is_empty() && !is_number)
            else {
                options.operands.push(word.clone());
                if known.starts_with('+') {
                    break;
                }
                continue;
            };
            let shortened;
            if let Some(long) = letters.strip_prefix('-') {
                let (long, value) = long.split_once('=').unwrap_or((long, ""));
                let entry = known.split(' ').filter_map(|entry| entry.split_once('|')).find(
                    |(short, name)| *name == long && (value.is_empty() || short.ends_with(':')),
                );
                let (short, _) =
                    entry.with_context(|| format!("the option --{long} is not supported"))?;
                shortened = format!("{}{value}", &short[..1]);
                letters = &shortened;
            }
            let mut letters = letters.chars();
            while let Some(letter) = letters.next() {
                let entry =
                    known.split(' ').find(|entry| letter != '+' && entry.starts_with(letter));
                let entry =
                    entry.with_context(|| format!("the option -{letter} is not supported"))?;
                let mut value = String::new();
                if entry.contains(':') {
                    value.extend(&mut letters);
                    if value.is_empty() {
                        value.clone_from(
                            words
                                .next()
                                .with_context(|| format!("the option -{letter} needs a value"))?,
                        );
                    }
                }
                options.given.push((letter, value));
            }
        }
        options.operands.extend(words.cloned());
        Ok(options)
    }

    pub fn has(&self, letter: char) -> bool {
        self.value(letter).is_some()
    }

    pub fn value(&self, letter: char) -> Option<&str> {
        self.values(letter).last()
    }

    pub fn values(&self, letter: char) -> impl Iterator<Item = &str> {
        self.given
            .iter()
            .filter(move |(given, _)| *given == letter)
            .map(|(_, value)| value.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_unknown_letter_is_passed_over(letters in "[rfzé+:|]{1,4}", after in prop::collection::vec("[-a-zé=]{0,4}", 0..3)) {
            let words = [vec![format!("-{letters}"), "--".to_owned()], after.clone()].concat();
            let parsed = Options::parse(&words, "r f|force");
            prop_assert_eq!(parsed.is_ok(), letters.chars().all(|letter| "rf".contains(letter)));
            prop_assert!(parsed.ok().is_none_or(|options| options.operands == after));
        }
    }
}
