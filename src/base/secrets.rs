//! Masks secrets in text that is about to be stored or shown to others.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Regexes for secrets. In each, the first capture group that has matched is the secret itself. A
/// value that starts with `$` is a variable, and is left alone.
const PATTERNS: &[&str] = &[
    // A private key, even if its end is cut off.
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----((?s).+?)(?:-----END|\z)",
    // A token with its vendor's prefix.
    concat!(
        r"\b(?:sk-(?:ant-|proj-)?|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-",
        r"|npm_|hf_|pypi-|AIza)([A-Za-z0-9_-]{12,})",
    ),
    // An AWS access key.
    r"\b(?:AKIA|ASIA)([A-Z0-9]{16})",
    // A JSON web token.
    r"\beyJ([A-Za-z0-9_-]{8,}\.[A-Za-z0-9_.-]{8,})",
    // A password or token before the host of a URL.
    r"://(?:[^/\s:@]*:([^/\s]+)|([\w-]{16,}))@",
    // Any long run of letters and digits.
    r"\b([A-Za-z0-9]{32,})\b",
    // `?key=…` in a URL, `AUTH=…` and `PAT=…`.
    r#"(?i)(?:[?&](?:key|sig|signature|code)|(?:\b|_)(?:auth|pat))=["']?([^\s"'$&][^\s"'&]*)"#,
    // `config set token …`.
    r#"(?i)\bconfig(?:ure)? set +\S*(?:secret|token|passw|key|auth)\S* +["']?([^\s"'$][^\s"']*)"#,
    // Text that is piped into a login.
    concat!(
        r#"\b(?:echo|printf)(?: +-n| +["']?%s\S*)? +["']?([^\s"'$][^|\n]*)"#,
        r"\|[^|\n]*(?:--password-stdin|--with-token|sudo -S)",
    ),
    // `'PASSWORD=…'`, with the name inside the quotes.
    concat!(
        r"(?i)'\w*(?:secret|token|pass|key)\w*=([^'$][^']*)'",
        r#"|"\w*(?:secret|token|pass|key)\w*=([^"$][^"]*)""#,
    ),
    // A Slack webhook.
    r"hooks\.slack\.com/services/([A-Za-z0-9/]+)",
    // An authorization header.
    r"(?i-u)\b(?:bearer|authorization: *(?:basic|token)) +([a-z0-9._~+/=-]{6,})",
    // `TOKEN=…` or `"token": …`, with the value in escaped, double, single or no quotes.
    concat!(
        r"(?i)(?:secret|token|passw(?:or)?d|passphrase|_pass|_pwd|api[_-]?key|_key|credentials?)",
        r#"[a-z0-9_-]*\\?["']? *[=:] *"#,
        r#"(?:\\"([^"$\\][^"\\]*)"#,
        r#"|"([^"$\\](?:[^"\\]|\\.)*)"#,
        r"|'([^'$][^']*)",
        r#"|([^\s"'$&;|,)}\\][^\s"'&;|,)}\\]*))"#,
    ),
    // `--token …`.
    r#"(?i)--(?:[a-z-]*token|password|secret|api-key) +["']?([^\s"'$-][^\s"']*)"#,
    // `-u name:password`.
    r#"(?:\s-u|--user) +["']?[^\s:"']+:([^\s"'$][^\s"']*)"#,
    // The short password options of particular programs.
    concat!(
        r"\b(?:mysql[a-z]*\b[^\n;|&]*\s-p",
        r"|(?:sshpass|docker login[^\n;|&]*) -p +",
        r"|redis-cli\b[^\n;|&]*\s-a +)",
        r#"["']?([^\s"'$][^\s"']*)"#,
    ),
    // Cookies, in double, single or no quotes.
    concat!(
        r"(?i)(?:\bcurl\b[^\n|]*\s-b +|--cookie +|\bcookie: *)",
        r#"(?:"[^"=]*=([^"$][^"]*)"#,
        r"|'[^'=]*=([^']+)",
        r#"|[\w.-]+=([^"'$\s;]+(?:; *[\w.-]+=[^"'\s;]+)*))"#,
    ),
];

/// A test makes sure that every pattern compiles.
static REGEXES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    PATTERNS
        .iter()
        .filter_map(|pattern| Regex::new(pattern).ok())
        .collect()
});

/// The text with every letter and digit of a secret replaced. The shape stays, so a pattern that
/// looks for secrets still finds one.
pub fn mask(text: &str) -> String {
    let mut masked = text.to_owned();
    for regex in REGEXES.iter() {
        masked = regex.replace_all(&masked, mask_match).into_owned();
    }
    masked
}

/// The whole match, with the secret in it masked.
fn mask_match(captures: &Captures) -> String {
    let whole = captures.get_match();
    let secret = captures.iter().skip(1).flatten().next().unwrap_or(whole);

    let before = &whole.as_str()[..secret.start() - whole.start()];
    let after = &whole.as_str()[secret.end() - whole.start()..];
    let masked = secret.as_str().replace(char::is_alphanumeric, "X");
    format!("{before}{masked}{after}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        assert_eq!(REGEXES.len(), PATTERNS.len());
    }

    #[test]
    fn secrets_go_and_the_rest_stays() {
        for (text, masked) in [
            ("API_KEY=abc123 go build", "API_KEY=XXXXXX go build"),
            (
                "export DB_PASSWORD='two words'",
                "export DB_PASSWORD='XXX XXXXX'",
            ),
            (r#"{"token": "abc"}"#, r#"{"token": "XXX"}"#),
            (
                "psql postgres://app:hunter2@db/shop",
                "psql postgres://app:XXXXXXX@db/shop",
            ),
            (
                "curl -H 'Authorization: Bearer abcdef12' -u me:pw",
                "curl -H 'Authorization: Bearer XXXXXXXX' -u me:XX",
            ),
            ("echo ghp_abcdefghijklmn", "echo ghp_XXXXXXXXXXXXXX"),
            ("mysql -uroot -psecret1 shop", "mysql -uroot -pXXXXXXX shop"),
            (
                "redis-cli -h db -a hunter6 ping",
                "redis-cli -h db -a XXXXXXX ping",
            ),
            (
                "curl -b 'id=abc' -H 'Cookie: a=b; c=d' x",
                "curl -b 'id=XXX' -H 'Cookie: a=X; X=X' x",
            ),
            (
                "git clone https://0123456789abcdefg@host/x",
                "git clone https://XXXXXXXXXXXXXXXXX@host/x",
            ),
            ("psql postgres://u:p@ss@db", "psql postgres://u:X@XX@db"),
            (
                "aws configure set aws_secret_access_key a/b",
                "aws configure set aws_secret_access_key X/X",
            ),
            (
                "echo pw | docker login --password-stdin",
                "echo XX | docker login --password-stdin",
            ),
            (
                "GITHUB_PAT=a AUTH=b curl 'h?key=c&sig=d'",
                "GITHUB_PAT=X AUTH=X curl 'h?key=X&sig=X'",
            ),
            (
                r#"env 'DB_PASSWORD=a;b' B_TOKEN="c\"d""#,
                r#"env 'DB_PASSWORD=X;X' B_TOKEN="X\"X""#,
            ),
            (
                "git commit --author=me && ssh git@host",
                "git commit --author=me && ssh git@host",
            ),
            (
                "TOKEN=$TOKEN git push -u origin main",
                "TOKEN=$TOKEN git push -u origin main",
            ),
        ] {
            assert_eq!(mask(text), masked);
        }
    }
}
