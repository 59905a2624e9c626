//! Versions of Claude Code.

use std::fmt;
use std::str::FromStr;

/// The major, minor and patch number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub [u32; 3]);

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers: Option<Vec<u32>> = text.split('.').map(|part| part.parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[major, minor, patch]) => Ok(Self([major, minor, patch])),
            _ => Err(format!("`{text}` is not a version such as 2.1.300")),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_three_numbers() {
        assert_eq!("2.1.300".parse(), Ok(Version([2, 1, 300])));
        assert!(Version([2, 1, 99]) < Version([2, 1, 300]));
        for text in ["2.1", "2.1.3.4", "v2.1.3", ""] {
            assert!(text.parse::<Version>().is_err(), "{text}");
        }
    }
}
