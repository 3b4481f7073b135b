//! chmod's modes: `644`, `+x`, `u=rw,go-w`.

/// The mode that `change` makes of `mode`, if it is valid.
pub fn apply(change: &str, mode: u32, is_folder: bool) -> Option<u32> {
    if change.starts_with(|first: char| first.is_ascii_digit()) {
        return u32::from_str_radix(change, 8).ok().filter(|mode| *mode <= 0o7777);
    }
    change.split(',').try_fold(mode, |mode, clause| {
        let (who, action) = clause.split_at(clause.find(['+', '-', '='])?);
        let whom = mask(who, &[('u', 0o700), ('g', 0o070), ('o', 0o007), ('a', 0o777)])?;
        let searchable = if is_folder || mode & 0o111 != 0 { 0o111 } else { 0 };
        let rights =
            mask(&action[1..], &[('r', 0o444), ('w', 0o222), ('x', 0o111), ('X', searchable)])?;
        // With nobody named, the usual umask applies.
        let (cleared, whom) = if who.is_empty() { (0o777, 0o755) } else { (whom, whom) };
        Some(match &action[..1] {
            "+" => mode | (rights & whom),
            "-" => mode & !(rights & whom),
            _ => (mode & !cleared) | (rights & whom),
        })
    })
}

fn mask(letters: &str, meanings: &[(char, u32)]) -> Option<u32> {
    letters.chars().try_fold(0, |mask, letter| {
        Some(mask | meanings.iter().find(|(known, _)| *known == letter)?.1)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn letters_and_digits_agree(wanted in 0..0o1000_u32, before in 0..0o1000_u32, noise in "[-+=,ugoarwxé0-9]{0,6}") {
            let clause = |(who, shift): (char, u32)| {
                let rights = [('r', 4), ('w', 2), ('x', 1)].into_iter().filter(|(_, bit)| (wanted >> shift) & bit != 0);
                format!("{who}={}", rights.map(|(letter, _)| letter).collect::<String>())
            };
            let letters = [('u', 6), ('g', 3), ('o', 0)].map(clause).join(",");
            prop_assert_eq!(apply(&letters, before, false), Some(wanted));
            prop_assert_eq!(apply(&format!("{wanted:o}"), before, false), Some(wanted));
            prop_assert!(apply(&noise, before, false).is_none_or(|mode| mode <= 0o7777));
        }
    }
}
