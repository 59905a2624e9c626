//! Masks secrets in text that is about to be stored or shown to others.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Each has one group: the secret itself.
const PATTERNS: &[&str] = &[
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----((?s).+?)(?:-----END|\z)",
    r"\b(?:sk-(?:ant-|proj-)?|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|hf_|pypi-|AIza)([A-Za-z0-9_-]{12,})",
    r"\b(?:AKIA|ASIA)([A-Z0-9]{16})",
    r"\beyJ([A-Za-z0-9_-]{8,}\.[A-Za-z0-9_.-]{8,})",
    r"://[^/\s:@]*:([^/\s@]+)@",
    r"hooks\.slack\.com/services/([A-Za-z0-9/]+)",
    r"(?i-u)\b(?:bearer|authorization: *(?:basic|token)) +([a-z0-9._~+/=-]{6,})",
    r#"(?i)(?:secret|token|passw(?:or)?d|passphrase|_pass|_pwd|api[_-]?key|_key|credentials?)[a-z0-9_-]*\\?["']? *[=:] *(?:\\?"([^"$\\][^"\\]*)|'([^'$][^']*)|([^\s"'$&;|,)}\\][^\s"'&;|,)}\\]*))"#,
    r#"(?i)--(?:[a-z-]*token|password|secret|api-key) +["']?([^\s"'$-][^\s"']*)"#,
    r#"(?:\s-u|--user) +["']?[^\s:"']+:([^\s"'$][^\s"']*)"#,
    r#"\b(?:mysql[a-z]*\b[^\n;|&]*\s-p|(?:sshpass|docker login[^\n;|&]*) -p +|redis-cli\b[^\n;|&]*\s-a +)["']?([^\s"'$][^\s"']*)"#,
    r#"(?i)(?:\bcurl\b[^\n|]*\s-b +|--cookie +|\bcookie: *)(?:"[^"=]*=([^"$][^"]*)|'[^'=]*=([^']+)|[\w.-]+=([^"'$\s;]+(?:; *[\w.-]+=[^"'\s;]+)*))"#,
];

/// The text with every letter and digit of a secret replaced. The shape stays, so a rule that looks for secrets
/// still finds one.
pub fn mask(text: &str) -> String {
    static REGEXES: LazyLock<Vec<Regex>> = LazyLock::new(|| PATTERNS.iter().flat_map(|p| Regex::new(p)).collect());
    let hide = |found: &Captures| {
        let whole = found.get_match();
        let secret = found.iter().skip(1).flatten().next().unwrap_or(whole);
        let (from, to) = (secret.start() - whole.start(), secret.end() - whole.start());
        let hidden = secret.as_str().replace(char::is_alphanumeric, "X");
        [&whole.as_str()[..from], &hidden, &whole.as_str()[to..]].concat()
    };
    REGEXES.iter().fold(text.into(), |text, regex| regex.replace_all(&text, hide).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_and_the_rest_stays() {
        assert!(PATTERNS.iter().all(|pattern| Regex::new(pattern).is_ok()));
        for (text, masked) in [
            ("API_KEY=abc123 go build", "API_KEY=XXXXXX go build"),
            ("export DB_PASSWORD='two words'", "export DB_PASSWORD='XXX XXXXX'"),
            (r#"{"token": "abc"}"#, r#"{"token": "XXX"}"#),
            ("psql postgres://app:hunter2@db/shop", "psql postgres://app:XXXXXXX@db/shop"),
            ("curl -H 'Authorization: Bearer abcdef12' -u me:pw", "curl -H 'Authorization: Bearer XXXXXXXX' -u me:XX"),
            ("echo ghp_abcdefghijklmn", "echo ghp_XXXXXXXXXXXXXX"),
            ("mysql -uroot -psecret1 shop", "mysql -uroot -pXXXXXXX shop"),
            ("redis-cli -h db -a hunter6 ping", "redis-cli -h db -a XXXXXXX ping"),
            ("curl -b 'id=abc' -H 'Cookie: a=b; c=d' x", "curl -b 'id=XXX' -H 'Cookie: a=X; X=X' x"),
            ("TOKEN=$TOKEN git push -u origin main", "TOKEN=$TOKEN git push -u origin main"),
        ] {
            assert_eq!(mask(text), masked);
        }
    }
}
