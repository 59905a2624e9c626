//! Masks secrets in text that is about to be stored or shown to others.
//!
//! A *known* secret has a spelling that gives it away. A *suspected* one is the value of any
//! variable, or a word that looks random. Both are masked, unless a rule needs the suspected one.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::words;

/// Regexes for secrets. In each, the first capture group that has matched is the secret itself.
///
/// `{name}` stands for `SECRET_NAME`, `{value}` for `VALUE`, `{argument}` for a value that is no
/// option, and `{args}` for `ARGUMENTS`. A text that was cut for the screen ends in `…`, which
/// some patterns take for the end that they need.
const PATTERNS: &[&str] = &[
    // A private key, even if its end is cut off.
    r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----((?s).+?)(?:-----END|\z)",
    // A token with its vendor's prefix.
    concat!(
        r"\b(?:sk-(?:ant-|proj-)?|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-",
        r"|xox[abeprs]-|xapp-|npm_|hf_|pypi-|AIza|GOCSPX-|ya29\.|SG\.|hvs\.|dop_v1_|shpat_|sbp_)",
        r"(?:([\w-]{12,}(?:\.[\w-]{12,})*)|([\w-]+)…)",
    ),
    // An AWS access key.
    r"\b(?:AKIA|ASIA)(?:([A-Z0-9]{16})|([A-Z0-9]+)…)",
    // A JSON web token.
    r"\beyJ(?:([\w-]{8,}\.[\w.-]{8,})|([\w.-]+)…)",
    // A password or token before the host of a URL.
    r"://(?:[^/\s:@]*:([^/\s]+)[@…]|([\w-]{16,})@)",
    // `?key=…` in a URL.
    r#"(?i)[?&](?:key|sig|[\w-]*signature|code|auth)=([^\s"'$&][^\s"'&]*)"#,
    // `'PASSWORD=…'`, with the name inside the quotes. With a space in it, that could also be a
    // whole command, so it counts only where one variable is expected.
    r#"(?i)'\w*{name}=([^'\s]+)'|"\w*{name}=([^"$\s][^"\s]*)""#,
    r#"(?i)(?:\s-[ed]|env|export) +(?:'\w*{name}=([^']+)|"\w*{name}=([^"$][^"]*))"#,
    // `TOKEN=…`, `"token": …` and `env["TOKEN"] = …`.
    r#"(?i){name}\\?["']?\]? *(?::=|=>|[=:]) *{value}"#,
    // `--client-secret …`, and `-storepass …` of programs whose long options have one dash.
    r"(?i)(?:^|\s)-(?:(?:-[\w-]*?)?{name}|storepass|keypass) +{argument}",
    // `config set token …`, `setx TOKEN …` and `ENV TOKEN …`.
    concat!(
        r"(?i)\b(?:config(?:ure)?(?: set| --global)?|set(?:x|env| -g?x)|env)",
        r" +\S*?{name} +{argument}",
    ),
    // SQL, and a line of `.netrc`.
    r"(?i)\b(?:password|identified(?: with \w+)? by) +(?:'([^']+)'|\\?\x22([^\x22$\\]+))",
    r"\blogin +\S+\s+password +{value}",
    // What is given to a store of secrets.
    concat!(
        r"\b(?:secrets?|keyvault|ssm|secretsmanager)\b{args}\s",
        r"(?:--body|-b|--value|--secret-string)[ =]+{value}",
    ),
    r#"--from-literal[ =]+["']?[\w.-]+={value}"#,
    // Text that is piped into a login or a store of secrets.
    concat!(
        r#"\b(?:echo|printf)(?: +-n| +["']?%s\S*)? +["']?([^\s"'$][^|\n]*)\|[^|\n]*"#,
        r"(?:--password-stdin|--with-token|sudo -S|passwd|secrets? (?:set|put|create)|env add)",
    ),
    // A webhook's address is all that it takes to post there.
    r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]+)",
    // An authorization header.
    r"(?i)\b(?:bearer|authorization: *(?:basic|token|bot|apikey)) +([\w.~+/=-]{6,})",
    r#"(?i)\bauthorization\\?["']?: *\\?["']?([\w.~+/=-]{8,})"#,
    // `-u name:password`, also among other short options and with the value attached.
    concat!(
        r"(?:\s-u +|\b(?:curl|http|xh)\b{args}\s-[a-zA-Z]*?[uUa] *|--(?:proxy-)?user[ =]+)",
        r#"(?:'[^':]*:([^']+)|"[^":]*:([^"$][^"]*)|[^\s:"'/]*:([^\s"'$/][^\s"']*))"#,
    ),
    // The short password options of particular programs.
    r"\b(?:mysql[a-z]*|mariadb[a-z-]*|7z)\b{args}\s-p{value}",
    r"\bsshpass +-p *{value}",
    r"\b(?:login|mongo[a-z]*|twine)\b{args}\s-p +{value}",
    r"\bredis-cli\b{args}\s-a +{value}",
    r"\b(?:sqlcmd|bcp|zip|unzip|mosquitto_[a-z]+)\b{args}\s-P *{value}",
    r"\b(?:ldap[a-z]+|add-generic-password)\b{args}\s-w +{value}",
    r"\bhtpasswd +-[a-zA-Z]*b[a-zA-Z]* +\S+ +\S+ +{value}",
    r"\bopenssl +(?:enc|aes)\b{args}\s-k +{value}",
    r"\b(?:vault +login|redis-cli\b{args}\s(?i:auth)) +{argument}",
    r#"\s-U *["']?[\w./\\-]+%([^\s"'$][^\s"']*)"#,
    // Cookies, in double, single or no quotes.
    concat!(
        r"(?i)(?:\bcurl\b[^\n|]*\s-b +|--cookie +|\bcookie: *)",
        r#"(?:"[^"=]*=([^"$][^"]*)"#,
        r"|'[^'=]*=([^']+)",
        r#"|[\w.-]+=([^"'$\s;]+(?:; *[\w.-]+=[^"'\s;]+)*))"#,
    ),
];

/// The end of a name that holds a secret. A short word must stand by itself, as `bypass` is none.
const SECRET_NAME: &str = concat!(
    r"(?:(?:secret|token|passw(?:or)?d|passphrase|(?:api|access|private)[_-]?key|credentials?)",
    r"(?:[_-]?(?:key|base|value|[0-9]+)|[_-](?:prod|dev|test|staging|old|new))*",
    r"|(?:secret|token|passw(?:or)?d|api_key)_(?-i:[A-Z0-9_]+)",
    r"|(?:\b|_|db)(?:pass|pwd|pw|pat|auth|creds)|[_-]key|_sk|accountkey",
    r"|(?-i:\bKEY|[a-z](?:Pass|Pwd)))",
);

/// A value in escaped, double, single or no quotes. One that starts with `$` is a variable, except
/// in single quotes. A comma belongs to a value unless a space follows it.
const VALUE: &str = concat!(
    r#"(?:\\"([^"$\\][^"\\]*)"#,
    r#"|"([^"$\\](?:[^"\\]|\\.)*)"#,
    r"|\$?'([^']+)",
    r#"|([^\s"'$&;|,)}\\=](?:[^\s"'&;|,)}\\]|,[^\s"']|\\[^n"\n])*))"#,
);

/// More arguments of the same command.
const ARGUMENTS: &str = r"(?:[^\n;|&]|\\\n)*?";

/// A run of letters and digits that is this long is a key, unless it is made of words.
const LONG_RUN: usize = 32;
/// As much as that, for a run whose end was cut off.
const LONG_CUT_RUN: usize = 16;

/// Values of variables that are settings, and no secrets.
const SETTINGS: &str = "true false production prod development staging test debug info local";
/// A shorter value or word is not suspected.
const MIN_VALUE: usize = 4;
const MIN_RANDOM_WORD: usize = 8;

/// A variable that is given a literal value. One of the groups is the value.
static ASSIGNMENT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = concat!(
        r#"(?:^|[\s;(&|'"`]|\\n)[A-Z][A-Z0-9_]*="#,
        r#"(?:'([^']*)|\\?"([^"$`]*)|([^\s"'$`;&|()]+))"#,
    );
    Regex::new(pattern).ok()
});

/// A test makes sure that every pattern compiles.
static REGEXES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let compiled = PATTERNS.iter().map(|pattern| compile(pattern));
    compiled.flatten().collect()
});

fn compile(pattern: &str) -> Result<Regex, regex::Error> {
    // Unicode's classes are slow to compile, and the names and tokens meant here are ASCII.
    let pattern = pattern
        .replace("{name}", SECRET_NAME)
        .replace("{argument}", &VALUE.replace(r"\\=]", r"\\=-]"))
        .replace("{value}", VALUE)
        .replace("{args}", ARGUMENTS)
        .replace(r"\b", r"(?-u:\b)")
        .replace(r"\w", "[0-9A-Za-z_]");
    Regex::new(&pattern)
}

/// What stands in for the letters and digits of a secret. It has the same length in bytes, so a
/// place in the text is the same place in the masked text.
#[derive(Clone, Copy)]
pub enum MaskStyle {
    /// `X` for each.
    Blank,
    /// `a`, `A` or `0`, for a pattern that tells the three apart.
    ByClass,
}

/// Which secrets are masked.
#[derive(Clone, Copy)]
pub enum MaskExtent {
    Known,
    KnownAndSuspected,
}

impl MaskStyle {
    /// The text with all of its letters and digits replaced.
    pub fn cover(self, text: &str) -> String {
        let mut covered = String::new();
        for c in text.chars() {
            if !c.is_alphanumeric() {
                covered.push(c);
                continue;
            }
            let stand_in = match self {
                Self::Blank => "X",
                Self::ByClass if c.is_numeric() => "0",
                Self::ByClass if c.is_uppercase() => "A",
                Self::ByClass => "a",
            };
            covered += &stand_in.repeat(c.len_utf8());
        }
        covered
    }
}

/// The text with every letter and digit of a secret replaced. The shape stays, so a pattern that
/// looks for secrets still finds one.
pub fn mask(text: &str) -> String {
    mask_as(text, MaskStyle::Blank, MaskExtent::KnownAndSuspected)
}

pub fn mask_as(text: &str, style: MaskStyle, extent: MaskExtent) -> String {
    let found = match extent {
        MaskExtent::Known => known(text),
        MaskExtent::KnownAndSuspected => find(text),
    };
    let mut masked = text.to_owned();
    for secret in found {
        masked.replace_range(secret.clone(), &style.cover(&text[secret]));
    }
    masked
}

/// Where the secrets stand in the text. They are in no order, and may overlap.
pub fn find(text: &str) -> Vec<Range<usize>> {
    [known(text), suspected(text)].concat()
}

pub fn known(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for captures in REGEXES.iter().flat_map(|regex| regex.captures_iter(text)) {
        let secret = captures.iter().skip(1).flatten().next();
        found.extend(secret.map(|secret| secret.range()));
    }

    for run in runs(text) {
        let is_cut = text[run.end..].starts_with('…');
        let is_long = run.len() >= if is_cut { LONG_CUT_RUN } else { LONG_RUN };
        if is_long && !is_made_of_words(&text[run.clone()]) {
            found.push(run);
        }
    }
    found
}

/// The suspected secrets, in order and apart from each other.
pub fn suspected(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = ASSIGNMENT
        .iter()
        .flat_map(|regex| regex.captures_iter(text))
        .filter_map(|captures| captures.iter().skip(1).flatten().next())
        .filter(|value| may_be_secret(value.as_str()))
        .map(|value| value.range())
        .collect();

    let mut random: Vec<_> = runs(text)
        .filter(|run| looks_random(&text[run.clone()]))
        .collect();
    random.retain(|run| !found.iter().any(|value| value.contains(&run.start)));
    found.append(&mut random);
    found.sort_by_key(|range| range.start);
    found
}

fn may_be_secret(value: &str) -> bool {
    let is_path = value.starts_with(['/', '.', '~']);
    value.len() >= MIN_VALUE && !is_path && !words::listed(SETTINGS, value)
}

/// Whether the run mixes letters and digits as no name does. `postgres16` is a name.
fn looks_random(run: &str) -> bool {
    let stem = run.trim_end_matches(|c: char| c.is_ascii_digit());
    let has_digit = run.contains(|c: char| c.is_ascii_digit());
    run.len() >= MIN_RANDOM_WORD && has_digit && !is_made_of_words(stem)
}

/// Where each unbroken run of ASCII letters and digits stands.
pub fn runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    let pieces = text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric());
    let ranges = pieces.map(move |piece| {
        let range = start..start + piece.len();
        start = range.end + 1;
        range
    });
    ranges.filter(|range| !range.is_empty())
}

/// Whether the run is a name such as `BillingV2Controller`. In a random one, few letters form
/// stretches that are as long as words.
fn is_made_of_words(run: &str) -> bool {
    const WORD_TAIL: Range<usize> = 2..15;

    let tails = run.split(|c: char| c.is_ascii_uppercase());
    let in_words: usize = tails
        .map(|tail| tail.bytes().take_while(u8::is_ascii_lowercase).count())
        .filter(|letters| WORD_TAIL.contains(letters))
        .map(|letters| letters + 1)
        .sum();
    4 * in_words >= 3 * run.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        assert_eq!(REGEXES.len(), PATTERNS.len());
    }

    #[test]
    fn ordinary_spellings_of_a_secret_are_masked() {
        for text in [
            "PASS=FAKE1 ./run",
            "PGPASSWORD=FAKE1 psql",
            "SECRET_KEY_BASE=FAKE1 rails s",
            "TOKEN_GITHUB=FAKE1 make",
            "export DB_PASSWORD=abc,FAKE1",
            "export DB_PASSWORD='$FAKE1'",
            r"export DB_PASSWORD=a\ FAKE1",
            "$env:API_KEY = 'FAKE1'",
            "os.environ['API_TOKEN'] = 'FAKE1'",
            "set -gx API_TOKEN FAKE1",
            "ENV API_TOKEN FAKE1",
            "curl -uadmin:FAKE1 x",
            "curl -sSu admin:FAKE1 x",
            "curl --user=admin:FAKE1 x",
            "curl -u 'admin:a FAKE1' x",
            "curl -H 'X-Api-Key: FAKE1' x",
            "curl -H 'Authorization: FAKE1FAKE1' x",
            r#"curl -d "{\"password\":\"FAKE1\"}" x"#,
            "app --client-secret FAKE1",
            "app --db-password 'a FAKE1'",
            "app -Dspring.datasource.password=FAKE1",
            "app 'Server=x;Uid=sa;Pwd=FAKE1'",
            "keytool -storepass FAKE1",
            "app adminPwd=FAKE1",
            "STRIPE_SK=FAKE1 make",
            "vault login FAKE1",
            "redis-cli AUTH FAKE1",
            "smbclient -U bob%FAKE1 //h",
            "openssl enc -k FAKE1",
            "openssl rsa -passin pass:FAKE1",
            "psql -c \"CREATE USER a WITH PASSWORD 'FAKE1'\"",
            "mysql -e \"CREATE USER a IDENTIFIED BY 'FAKE1'\"",
            "mysql -u root \\\n  -pFAKE1",
            "sqlcmd -U sa -P FAKE1",
            "az login -u me -p FAKE1",
            "gh secret set DEPLOY --body FAKE1",
            "kubectl create secret generic a --from-literal=db=FAKE1",
            "npm config set //registry/:_authToken FAKE1",
            "echo FAKE1 | wrangler secret put A",
            "machine h login me password FAKE1",
            "psql postgres://app:FAKE1…",
            "echo ghp_FAKE1…",
            "id_FAKE1q8Zr2LmX0pT7vB4nK9sW3yD6hJ5cF",
        ] {
            let masked = mask(text);
            assert!(!masked.contains("FAKE"), "{masked}");
            assert_eq!(masked.len(), text.len());
        }
    }

    #[test]
    fn what_only_looks_like_a_secret_stays() {
        for text in [
            "sed -i s/a/b/ src/CustomerSubscriptionBillingController.java",
            "mvn -Dtest=shouldRejectExpiredOAuth2CredentialsOnLogin",
            "docker login --password-stdin -u me",
            "app --no-token --verbose",
            "mkdir -p src && mysql -u root -p shop",
            "app --bypass=true max_tokens=100 tokenizer=bert",
            "curl -sL https://example.invalid/a",
            "if token == other",
            "cd $PWD/src",
        ] {
            assert_eq!(mask(text), text);
        }
    }

    #[test]
    fn a_mask_can_keep_the_classes_of_characters() {
        let masked = mask_as("PW=xY7-é", MaskStyle::ByClass, MaskExtent::Known);
        assert_eq!(masked, "PW=aA0-aa");
    }

    #[test]
    fn a_suspected_secret_is_masked_unless_it_is_spared() {
        for (text, masked) in [
            ("export X=word", "export X=XXXX"),
            ("sh -c 'A=word B=true make'", "sh -c 'A=XXXX B=true make'"),
            ("A='two words' B=./bin", "A='XXX XXXXX' B=./bin"),
            ("unlock q8Zr2LmX postgres16", "unlock XXXXXXXX postgres16"),
        ] {
            assert_eq!(mask(text), masked);
            assert_eq!(mask_as(text, MaskStyle::Blank, MaskExtent::Known), text);
        }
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
            ("sh -c 'TOKEN=abc make'", "sh -c 'TOKEN=XXX make'"),
            ("docker run -e 'PASS=a b'", "docker run -e 'PASS=X X'"),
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
