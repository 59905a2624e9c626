//! What a `sed` script, or a Perl one-liner in its manner, adds to a file. Its patterns name what goes, not what comes.

/// The text of the script's replacements and, for `sed` itself, of its `a`, `i` and `c` commands.
pub fn additions(mut script: &str, is_sed: bool) -> Vec<String> {
    let mut added = Vec::new();
    while let Some(command) = take(&mut script) {
        match command {
            '/' => drop(until(&mut script, '/', true)),
            '\\' => drop(take(&mut script).map(|end| until(&mut script, end, true))),
            's' if script.starts_with(|c: char| !c.is_alphanumeric()) => {
                let open = take(&mut script).unwrap_or_default();
                let end = if open == '{' && !is_sed { '}' } else { open };
                until(&mut script, end, true);
                if end != open {
                    until(&mut script, open, false);
                }
                added.push(until(&mut script, end, false));
                script = after_command(script);
            }
            'a' | 'i' | 'c' if is_sed => {
                script = script.trim_start_matches(' ');
                script = script
                    .strip_prefix('\\')
                    .map_or(script, |text| text.strip_prefix('\n').unwrap_or(text));
                added.push(until(&mut script, '\n', false));
            }
            // Capitals include the flags of an address, and the command is still to come.
            'a'..='z' | '#' => script = after_command(script),
            _ => {}
        }
    }
    added
}

fn take(script: &mut &str) -> Option<char> {
    let mut chars = script.chars();
    let first = chars.next()?;
    *script = chars.as_str();
    Some(first)
}

fn after_command(script: &str) -> &str {
    script
        .split_once([';', '\n', '}'])
        .map_or("", |(_, rest)| rest)
}

/// Takes the text up to `end`, without its escapes. Inside a pattern's brackets, `end` is a plain character.
fn until(script: &mut &str, end: char, is_pattern: bool) -> String {
    let (mut text, mut in_brackets) = (String::new(), false);
    while let Some(next) = take(script).filter(|next| *next != end || in_brackets) {
        in_brackets = is_pattern && (next == '[' || (in_brackets && next != ']'));
        text.extend(match (next == '\\').then(|| take(script)) {
            Some(Some('n')) => Some('\n'),
            Some(Some('t')) => Some('\t'),
            Some(escaped) => escaped,
            None => Some(next),
        });
    }
    text
}
