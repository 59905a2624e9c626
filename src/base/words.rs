//! Small pieces of English.

/// `1234567` as `1,234,567`.
pub fn number(n: usize) -> String {
    let digits = n.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

/// `1 call`, `2 calls`.
pub fn count(n: usize, noun: &str) -> String {
    let ending = match n {
        1 => "",
        _ if noun.ends_with(['s', 'x']) => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", number(n))
}

/// A context depth: `900`, `8k`, `1.2M`.
pub fn tokens(n: u32) -> String {
    match n {
        0..1000 => n.to_string(),
        1000..999_500 => format!("{}k", (n + 500) / 1000),
        _ => format!("{:.1}M", f64::from(n) / 1e6),
    }
}

/// The text on one line, cut to at most `most` characters.
pub fn brief(text: &str, most: usize) -> String {
    let mut chars = text
        .split_whitespace()
        .flat_map(|word| " ".chars().chain(word.chars()))
        .skip(1);
    let mut brief: String = chars.by_ref().take(most).collect();
    if chars.next().is_some() {
        brief.pop();
        brief.push('…');
    }
    brief
}

/// The known name that a mistyped one most likely meant.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.chars().take(64).collect::<String>().to_lowercase();
    let scored = known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name));
    scored
        .filter(|(score, _)| *score > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// Whether a space-separated table lists the word.
pub fn listed(table: &str, word: &str) -> bool {
    let bytes = table.as_bytes();
    let ends = |at: usize| bytes.get(at).is_none_or(u8::is_ascii_whitespace);
    let stands_at = |at: usize| {
        (at == 0 || ends(at - 1)) && ends(at + word.len()) && table[at..].starts_with(word)
    };
    !word.contains(' ')
        && word
            .bytes()
            .next()
            .is_some_and(|first| memchr::memchr_iter(first, bytes).any(stands_at))
}
