//! GKE's versions, and the prefixes that stand for them.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use crate::system::problem::Problem;

/// `1.31.2-gke.100`, or as many of its four numbers as were given. Ordered by number, with a
/// prefix before what it stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version([Option<u32>; 4]);

const SEPARATORS: [&str; 4] = ["", ".", ".", "-gke."];

impl Version {
    /// Also takes a prefix that ends in a separator, such as `1.31.`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let mut rest = text.strip_prefix('v').unwrap_or(text).split('+').next()?;
        let mut numbers = [None; 4];
        for (number, separator) in numbers.iter_mut().zip(SEPARATORS) {
            if !separator.is_empty() && (rest == "." || separator.starts_with(rest)) {
                return Some(Self(numbers));
            }
            rest = rest.strip_prefix(separator)?;
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            *number = Some(rest[..digits].parse().ok()?);
            rest = &rest[digits..];
        }
        matches!(rest, "" | ".").then_some(Self(numbers))
    }

    /// 31 for 1.31.2. GKE has only ever had major version 1.
    pub fn minor(self) -> Option<u32> {
        self.0[1]
    }

    /// 1.31 for 1.31.2.
    pub fn release(self) -> Self {
        Self([self.0[0], self.0[1], None, None])
    }

    /// Whether it names one version, rather than the newest of several.
    pub fn is_exact(self) -> bool {
        self.0[3].is_some()
    }

    pub fn starts_with(self, prefix: Self) -> bool {
        self.0.iter().zip(prefix.0).all(|(&own, wanted)| wanted.is_none() || own == wanted)
    }

    /// Compares only the numbers that both have, so 1.31 is equal to 1.31.2.
    pub fn cmp_shared(self, other: Self) -> Ordering {
        let shared = self.0.iter().flatten().zip(other.0.iter().flatten());
        shared.fold(Ordering::Equal, |order, (own, other)| order.then(own.cmp(other)))
    }
}

impl FromStr for Version {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        Self::parse(text).ok_or_else(|| {
            Problem::usage("it is not the start of a version, as 1.33, 1.33.2 or 1.33.2-gke.100 is")
        })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = SEPARATORS.iter().zip(self.0.iter().flatten());
        parts.try_for_each(|(separator, number)| write!(f, "{separator}{number}"))
    }
}
