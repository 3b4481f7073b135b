use std::time::Duration;

use anyhow::{Context, Result, ensure};

const LONGEST: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Reads `90s`, `20m`, `1h30m` or bare seconds.
pub fn parse_duration(text: &str) -> Result<Duration> {
    let text = text.trim();
    let duration = match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        // humantime reads `20M` as months.
        Err(_) => humantime::parse_duration(&text.to_lowercase()).ok(),
    };
    let duration = duration.context("expected a duration such as 90s, 20m or 1h30m, or seconds")?;
    ensure!(duration <= LONGEST, "the longest duration is 7 days");
    Ok(duration)
}

pub fn shown_duration(duration: Duration) -> String {
    humantime::format_duration(duration).to_string().replace(' ', "")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reads_each_spelling() {
        let spellings = [("90s", 90), ("20m", 1200), ("20M", 1200), ("1h30m", 5400), (" 45 ", 45)];
        for (text, seconds) in spellings {
            assert_eq!(parse_duration(text).unwrap().as_secs(), seconds, "{text}");
        }
        for text in ["", "soon", "-5", "5x", "inf", "NaN", "8d", "1e30"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn reads_what_it_shows(millis in 0..=LONGEST.as_millis() as u64) {
            let duration = Duration::from_millis(millis);
            prop_assert_eq!(parse_duration(&shown_duration(duration)).unwrap(), duration);
        }

        #[test]
        fn stays_within_the_limit(text in "[0-9hmsdy. e-]{0,30}") {
            prop_assert!(parse_duration(&text).unwrap_or_default() <= LONGEST);
        }
    }
}
