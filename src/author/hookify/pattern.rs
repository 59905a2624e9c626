//! The regex for a hookify operator and its pattern.

use anyhow::{Result, bail, ensure};
use regex::Regex;

use super::file::unquoted;

/// What follows a backslash in a regex, and hardly ever in a path.
const COMMONLY_ESCAPED: &str = "sSdDwWb.([|$*";

/// `written` still has its quotes. For `not_contains`, the regex is what must not match.
pub fn regex_for(operator: &str, written: &str) -> Result<String> {
    let literal = regex::escape(unquoted(written));
    Ok(match operator {
        "regex_match" => {
            let regex = format!("(?i){}", from_python(&as_meant(written)));
            ensure!(
                Regex::new(&regex).is_ok(),
                "the regex {written} is invalid, or has look-around or a back-reference"
            );
            regex
        }
        "contains" | "not_contains" => literal,
        "equals" => format!(r"\A{literal}\z"),
        "starts_with" => format!(r"\A{literal}"),
        "ends_with" => format!(r"{literal}\z"),
        _ => bail!("`{operator}` is no operator of hookify"),
    })
}

/// Who writes `"rm\\s"` expects YAML to make one backslash of two. hookify does not, so there the
/// rule never fires.
fn as_meant(written: &str) -> String {
    let pattern = unquoted(written);
    let mut after_pairs = pattern.split(r"\\").skip(1);
    let expects_yaml = written.starts_with('"')
        && after_pairs.any(|rest| rest.starts_with(|c| COMMONLY_ESCAPED.contains(c)));
    if expects_yaml {
        pattern.replace(r"\\", r"\")
    } else {
        pattern.into()
    }
}

/// Respells what Python and the `regex` crate read differently.
fn from_python(pattern: &str) -> String {
    let mut regex = String::new();
    let mut is_in_class = false;
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next() {
                Some('Z') => regex.push_str(r"\z"),
                Some(bracket @ ('<' | '>')) => regex.push(bracket),
                escaped => regex.extend([Some(c), escaped].into_iter().flatten()),
            },
            '[' | '&' | '~' if is_in_class => regex.extend(['\\', c]),
            '[' | ']' => {
                is_in_class = c == '[';
                regex.push(c);
            }
            _ => regex.push(c),
        }
    }
    regex
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_keeps_its_meaning() {
        for (operator, written, expected) in [
            ("regex_match", r"rm\s+-rf", r"(?i)rm\s+-rf"),
            ("regex_match", r#""rm\\s+-rf""#, r"(?i)rm\s+-rf"),
            ("regex_match", r#""C:\\Users""#, r"(?i)C:\\Users"),
            ("regex_match", r"\<a[;&&[]\Z", r"(?i)<a[;\&\&\[]\z"),
            ("ends_with", "'.env'", r"\.env\z"),
            ("equals", "a+", r"\Aa\+\z"),
        ] {
            assert_eq!(regex_for(operator, written).unwrap(), expected);
        }
    }
}
