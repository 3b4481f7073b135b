//! Matching text against `*`, `?` and `[…]`. brush's patterns also match any one line of the text.

use super::fields::{Part, text_of};

#[derive(Debug)]
enum Token {
    Star,
    /// One character, from `members` or, if `negated`, from outside them.
    One {
        negated: bool,
        members: Vec<Member>,
    },
}

#[derive(Debug)]
enum Member {
    Range(char, char),
    Class(fn(char) -> bool),
}

/// A character, and whether it was unquoted.
type Symbol = (char, bool);

pub struct Pattern(Vec<Token>);

impl Pattern {
    pub fn new(parts: &[Part]) -> Self {
        let symbols = parts.iter().flat_map(|part| {
            let active = matches!(part, Part::Literal(_) | Part::Expanded(_));
            let text = text_of(std::slice::from_ref(part));
            text.chars().map(|character| (character, active)).collect::<Vec<_>>()
        });
        let symbols: Vec<Symbol> = symbols.collect();
        let exactly =
            |only| Token::One { negated: false, members: vec![Member::Range(only, only)] };
        let (mut tokens, mut rest) = (Vec::new(), symbols.as_slice());
        loop {
            let (token, after) = match rest {
                [] => return Self(tokens),
                [('*', true), after @ ..] => (Token::Star, after),
                [('?', true), after @ ..] => {
                    (Token::One { negated: true, members: Vec::new() }, after)
                }
                [('[', true), after @ ..] if let Some(set) = bracket(after) => set,
                [('\\', true), (character, _), after @ ..] | [(character, _), after @ ..] => {
                    (exactly(*character), after)
                }
            };
            tokens.push(token);
            rest = after;
        }
    }

    pub fn matches(&self, text: &str) -> bool {
        matching_lengths(self.0.iter(), text.chars()).last() == Some(&text.len())
    }

    /// `${text#…}` and `${text%…}`, or doubled, for the longest match.
    pub fn trim<'a>(&self, text: &'a str, suffix: bool, longest: bool) -> &'a str {
        let lengths = match suffix {
            true => matching_lengths(self.0.iter().rev(), text.chars().rev()),
            false => matching_lengths(self.0.iter(), text.chars()),
        };
        let length = *if longest { lengths.last() } else { lengths.first() }.unwrap_or(&0);
        if suffix { &text[..text.len() - length] } else { &text[length..] }
    }
}

/// The size in bytes of each start of `text` that matches, found in one pass.
fn matching_lengths<'a>(
    tokens: impl Iterator<Item = &'a Token>,
    mut text: impl Iterator<Item = char>,
) -> Vec<usize> {
    let tokens: Vec<_> = tokens.collect();
    // `reached[n]`: the text so far matches the first n tokens.
    let mut reached = vec![false; tokens.len() + 1];
    reached[0] = true;
    let (mut lengths, mut length) = (Vec::new(), 0);
    loop {
        for (index, token) in tokens.iter().enumerate() {
            reached[index + 1] |= reached[index] && matches!(token, Token::Star);
        }
        lengths.extend(reached[tokens.len()].then_some(length));
        let Some(character) = text.next().filter(|_| reached.contains(&true)) else {
            return lengths;
        };
        length += character.len_utf8();
        for (index, token) in tokens.iter().enumerate().rev() {
            if let Token::One { negated, members } = token {
                let listed = members.iter().any(|member| match member {
                    Member::Range(first, last) => (*first..=*last).contains(&character),
                    Member::Class(holds) => holds(character),
                });
                reached[index + 1] = reached[index] && listed != *negated;
            }
        }
        reached[0] = false;
    }
}

/// What follows a `[`, if it is closed.
fn bracket(symbols: &[Symbol]) -> Option<(Token, &[Symbol])> {
    let negated = matches!(symbols.first(), Some(('!' | '^', true)));
    let (mut members, mut rest) = (Vec::new(), &symbols[usize::from(negated)..]);
    loop {
        let (member, after) = match rest {
            [] => return None,
            [(']', true), after @ ..] if !members.is_empty() => {
                return Some((Token::One { negated, members }, after));
            }
            [('[', true), (':', _), after @ ..] if let Some(class) = class(after) => class,
            [(first, _), ('-', true), last, after @ ..] if *last != (']', true) => {
                (Member::Range(*first, last.0), after)
            }
            [(only, _), after @ ..] => (Member::Range(*only, *only), after),
        };
        members.push(member);
        rest = after;
    }
}

/// What follows a `[:`.
fn class(symbols: &[Symbol]) -> Option<(Member, &[Symbol])> {
    let end = symbols.iter().position(|(character, _)| *character == ']')?;
    let name: String = symbols[..end].iter().map(|(character, _)| character).collect();
    let holds: fn(char) -> bool = match name.strip_suffix(':')? {
        "alnum" => char::is_alphanumeric,
        "alpha" => char::is_alphabetic,
        "blank" => |character| matches!(character, ' ' | '\t'),
        "cntrl" => char::is_control,
        "digit" => |character| character.is_ascii_digit(),
        "graph" => |character| !character.is_control() && !character.is_whitespace(),
        "lower" => char::is_lowercase,
        "print" => |character| !character.is_control(),
        "punct" => |character| character.is_ascii_punctuation(),
        "space" => char::is_whitespace,
        "upper" => char::is_uppercase,
        "xdigit" => |character| character.is_ascii_hexdigit(),
        _ => return None,
    };
    Some((Member::Class(holds), &symbols[end + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn on_one_line_it_agrees_with_brush(pattern in r"([abé*?]|\[!?[ab]\]|\[a-b\]){0,4}", text in "[abé]{0,4}") {
            let ours = Pattern::new(&[Part::Literal(pattern.clone())]);
            let theirs = brush_core::patterns::Pattern::from(pattern);
            prop_assert_eq!(ours.matches(&text), theirs.exactly_matches(&text).unwrap());
        }

        #[test]
        fn quoted_text_matches_only_itself(text in r"[-a\n*?\[\]:!\\]{0,8}") {
            let pattern = Pattern::new(&[Part::Quoted(text.clone())]);
            let longer = format!("{text}\nb");
            prop_assert!(pattern.matches(&text) && !pattern.matches(&longer));
            prop_assert_eq!(pattern.trim(&longer, false, true), "\nb");
            prop_assert!(text.ends_with(Pattern::new(&[Part::Literal(text.clone())]).trim(&text, false, true)));
        }
    }
}
