//! Splitting an expanded word into fields at IFS. brush's drops empty fields and splits literals.

/// A stretch of an expanded word.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Part {
    /// Taken as it is.
    Quoted(String),
    /// Unquoted in the source: it can be a pattern.
    Literal(String),
    /// The result of an unquoted expansion: it is split, and can be a pattern.
    Expanded(String),
    /// Between two values of `$@`.
    Break,
}

pub fn text_of(parts: &[Part]) -> String {
    let texts = parts.iter().map(|part| match part {
        Part::Quoted(text) | Part::Literal(text) | Part::Expanded(text) => text,
        Part::Break => " ",
    });
    texts.collect()
}

/// At most `limit` fields, the last of which takes the rest, as `read` needs.
pub fn split(parts: Vec<Part>, ifs: &str, limit: usize) -> Vec<Vec<Part>> {
    let mut fields = Vec::new();
    let mut field = Vec::new();
    // Whitespace ended the last field, so a comma that follows is part of the same separator.
    let mut after_space = false;
    for part in parts {
        let text = match part {
            Part::Expanded(text) => text,
            Part::Break => {
                fields.extend((!field.is_empty()).then(|| std::mem::take(&mut field)));
                continue;
            }
            whole => {
                field.push(whole);
                continue;
            }
        };
        for character in text.chars() {
            let (separates, space) = (ifs.contains(character), character.is_ascii_whitespace());
            let in_last = fields.len() + 1 >= limit;
            if separates && field.is_empty() && (space || after_space) {
                after_space &= space;
            } else if separates && !in_last {
                fields.push(std::mem::take(&mut field));
                after_space = space;
            } else if let Some(Part::Expanded(text)) = field.last_mut() {
                text.push(character);
            } else {
                field.push(Part::Expanded(character.to_string()));
            }
        }
    }
    if !field.is_empty() {
        trim_last(&mut field, ifs);
        fields.push(field);
    }
    fields
}

/// Drops the whitespace after the last field, and the separator if that is its only one.
fn trim_last(field: &mut [Part], ifs: &str) {
    let is_space = |character: char| ifs.contains(character) && character.is_ascii_whitespace();
    if let Some(Part::Expanded(text)) = field.last_mut() {
        let mut kept = text.trim_end_matches(is_space);
        let alone = kept
            .strip_suffix(|last| ifs.contains(last))
            .map(|rest| rest.trim_end_matches(is_space));
        if let Some(alone) =
            alone.filter(|rest| !rest.contains(|character| ifs.contains(character)))
        {
            kept = alone;
        }
        text.truncate(kept.len());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn texts(text: String, ifs: &str) -> Vec<String> {
        split(vec![Part::Expanded(text)], ifs, usize::MAX)
            .iter()
            .map(|field| text_of(field))
            .collect()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn commas_keep_empty_fields_and_spaces_do_not(values in prop::collection::vec("[a-cé]{0,2}", 0..6)) {
            let ended = |end: &str| values.iter().map(|value| format!("{value}{end}")).collect::<String>();
            prop_assert_eq!(&texts(ended(" , "), ", "), &values);
            let filled: Vec<_> = values.iter().filter(|value| !value.is_empty()).cloned().collect();
            prop_assert_eq!(texts(ended(" \n"), " \n"), filled);
        }
    }
}
