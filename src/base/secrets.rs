//! Masks secrets in text that is about to be stored or shown to others.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// The group that takes part in a match is the secret itself.
const PATTERNS: &[&str] = &[
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----((?s).+?)(?:-----END|\z)",
    r"\b(?:sk-(?:ant-|proj-)?|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|hf_|pypi-|AIza)([A-Za-z0-9_-]{12,})",
    r"\b(?:AKIA|ASIA)([A-Z0-9]{16})",
    r"\beyJ([A-Za-z0-9_-]{8,}\.[A-Za-z0-9_.-]{8,})",
    r"://(?:[^/\s:@]*:([^/\s]+)|([\w-]{16,}))@",
    r"\b([A-Za-z0-9]{32,})\b",
    r#"(?i)(?:[?&](?:key|sig|signature|code)|(?:\b|_)(?:auth|pat))=["']?([^\s"'$&][^\s"'&]*)"#,
    r#"(?i)\bconfig(?:ure)? set +\S*(?:secret|token|passw|key|auth)\S* +["']?([^\s"'$][^\s"']*)"#,
    r#"\b(?:echo|printf)(?: +-n| +["']?%s\S*)? +["']?([^\s"'$][^|\n]*)\|[^|\n]*(?:--password-stdin|--with-token|sudo -S)"#,
    r#"(?i)'\w*(?:secret|token|pass|key)\w*=([^'$][^']*)'|"\w*(?:secret|token|pass|key)\w*=([^"$][^"]*)""#,
    r"hooks\.slack\.com/services/([A-Za-z0-9/]+)",
    r"(?i-u)\b(?:bearer|authorization: *(?:basic|token)) +([a-z0-9._~+/=-]{6,})",
    r#"(?i)(?:secret|token|passw(?:or)?d|passphrase|_pass|_pwd|api[_-]?key|_key|credentials?)[a-z0-9_-]*\\?["']? *[=:] *(?:\\"([^"$\\][^"\\]*)|"([^"$\\](?:[^"\\]|\\.)*)|'([^'$][^']*)|([^\s"'$&;|,)}\\][^\s"'&;|,)}\\]*))"#,
    r#"(?i)--(?:[a-z-]*token|password|secret|api-key) +["']?([^\s"'$-][^\s"']*)"#,
    r#"(?:\s-u|--user) +["']?[^\s:"']+:([^\s"'$][^\s"']*)"#,
    r#"\b(?:mysql[a-z]*\b[^\n;|&]*\s-p|(?:sshpass|docker login[^\n;|&]*) -p +|redis-cli\b[^\n;|&]*\s-a +)["']?([^\s"'$][^\s"']*)"#,
    r#"(?i)(?:\bcurl\b[^\n|]*\s-b +|--cookie +|\bcookie: *)(?:"[^"=]*=([^"$][^"]*)|'[^'=]*=([^']+)|[\w.-]+=([^"'$\s;]+(?:; *[\w.-]+=[^"'\s;]+)*))"#,
];

/// The text with every letter and digit of a secret replaced. The shape stays, so a rule that looks for secrets
/// still finds one.
pub fn mask(text: &str) -> String {
    static REGEXES: LazyLock<Vec<Regex>> =
        LazyLock::new(|| PATTERNS.iter().flat_map(|p| Regex::new(p)).collect());
    let hide = |found: &Captures| {
        let whole = found.get_match();
        let secret = found.iter().skip(1).flatten().next().unwrap_or(whole);
        let (from, to) = (secret.start() - whole.start(), secret.end() - whole.start());
        let hidden = secret.as_str().replace(char::is_alphanumeric, "X");
        [&whole.as_str()[..from], &hidden, &whole.as_str()[to..]].concat()
    };
    REGEXES.iter().fold(text.into(), |text, regex| {
        regex.replace_all(&text, hide).into_owned()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_and_the_rest_stays() {
        assert!(PATTERNS.iter().all(|pattern| Regex::new(pattern).is_ok()));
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
