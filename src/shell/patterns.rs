//! Words that stand for several: ranges such as `{1..3}`, and groups such as `*.(js|ts)`.

use super::line::Word;
use crate::base::glob;

/// The most members of a range that are spelled out. A wildcard stands for a longer one.
const MAX_MEMBERS: usize = 32;

/// Each spelling of a word with braces, such as `a.{js,ts}` or `v{1..3}`.
pub fn brace_spellings(word: &Word) -> Vec<Word> {
    let listed = with_ranges_listed(word);
    let mut spellings = Vec::new();
    for text in glob::expand_braces(&listed.text) {
        // In `{a,$b}` and `{a,~/b}`, each choice is the start of a word.
        let is_untold = word.text.starts_with('{') && text.starts_with(['$', '`', '~']);
        spellings.push(Word {
            is_unknown: word.is_unknown || is_untold,
            text,
            ..listed.clone()
        });
    }

    // So many spellings are not all of them.
    if spellings.len() >= glob::MAX_SPELLINGS {
        spellings.push(untold(word));
    }
    spellings
}

/// The word with `{1,2,3}` for each `{1..3}`.
fn with_ranges_listed(word: &Word) -> Word {
    let mut listed = word.clone();
    let mut pieces = word.text.split('{');
    listed.text = pieces.next().unwrap_or_default().into();

    for piece in pieces {
        let range = piece.split_once('}');
        let Some((members, rest)) = range.and_then(|(inside, rest)| Some((members(inside)?, rest)))
        else {
            listed.text.push('{');
            listed.text.push_str(piece);
            continue;
        };
        if let [only] = &members[..] {
            listed.is_glob |= glob::is_wild(only);
            listed.text.push_str(only);
        } else {
            listed.text.push_str(&format!("{{{}}}", members.join(",")));
        }
        listed.text.push_str(rest);
    }
    listed
}

/// The members of a range such as `1..9..2` or `a..c`; `None` if the text is no range.
fn members(range: &str) -> Option<Vec<String>> {
    let (first, rest) = range.split_once("..")?;
    let (last, step) = rest.split_once("..").unwrap_or((rest, "1"));
    let step = step.parse::<i64>().ok()?.unsigned_abs().max(1);

    if let (Ok(from), Ok(to)) = (first.parse(), last.parse()) {
        let is_padded = has_leading_zero(first) || has_leading_zero(last);
        let width = usize::from(is_padded) * first.len().max(last.len());
        return Some(match steps(from, to, step) {
            Some(numbers) => numbers.map(|number| format!("{number:0width$}")).collect(),
            None => vec!["[-0-9]*".into()],
        });
    }

    let (&[from], &[to]) = (first.as_bytes(), last.as_bytes()) else {
        return None;
    };
    let are_letters = [from, to].iter().all(u8::is_ascii_lowercase)
        || [from, to].iter().all(u8::is_ascii_uppercase);
    // The shells differ on other characters, but each member is a single one.
    if !are_letters {
        return Some(vec!["?".into()]);
    }
    let codes = steps(from.into(), to.into(), step)?;
    let letters = codes.filter_map(|code| u8::try_from(code).ok());
    Some(letters.map(|letter| char::from(letter).into()).collect())
}

fn has_leading_zero(number: &str) -> bool {
    let digits = number.trim_start_matches('-');
    digits.len() > 1 && digits.starts_with('0')
}

/// The numbers from one end to the other, unless they are too many.
fn steps(from: i64, to: i64, step: u64) -> Option<impl Iterator<Item = i128>> {
    let count = from.abs_diff(to) / step;
    if count >= MAX_MEMBERS as u64 {
        return None;
    }
    let stride = i128::from(step) * (i128::from(to) - i128::from(from)).signum();
    Some((0..=count).map(move |index| i128::from(from) + i128::from(index) * stride))
}

/// Plain wildcards that cover all that a word with groups finds: zsh's `(a|b)`, or bash's `@(a|b)`
/// and its kin. Every parenthesis in the word must be unquoted.
pub fn group_spellings(word: &Word) -> Vec<Word> {
    let mut done = Vec::new();
    let mut waiting = vec![word.text.clone()];
    while let Some(text) = waiting.pop() {
        if !text.contains('(') {
            done.push(Word {
                is_glob: glob::is_wild(&text),
                is_unknown: word.is_unknown
                    || (word.text.starts_with('(') && text.starts_with('$')),
                text,
                ..word.clone()
            });
            continue;
        }
        match with_last_group_opened(&text) {
            Some(texts) if done.len() + waiting.len() < glob::MAX_SPELLINGS => {
                waiting.extend(texts.into_iter().rev());
            }
            _ => return vec![untold(word)],
        }
    }
    done
}

/// The text with each choice of its last group; `None` if no wildcard can stand for that group.
fn with_last_group_opened(text: &str) -> Option<Vec<String>> {
    let (before, rest) = text.rsplit_once('(')?;
    let (inside, after) = rest.split_once(')')?;
    // These are zsh's flags and modifiers, as in `(#i)a` and `*(:h)`.
    if inside.contains(['#', ':', '~']) {
        return None;
    }

    let stem = before.strip_suffix(['@', '!', '+', '?', '*']);
    let operator = &before[stem.unwrap_or(before).len()..];
    let stem = stem.unwrap_or(before);
    let are_qualifiers = after.is_empty() && !inside.contains('|') && matches!(operator, "" | "*");
    if are_qualifiers {
        return Some(vec![before.into()]);
    }
    if operator == "!" {
        return Some(vec![format!("{stem}*{after}")]);
    }

    let mut texts = Vec::new();
    for choice in inside.split('|') {
        match operator {
            // bash repeats the group or leaves it out, and to zsh these are wildcards before it.
            "?" | "*" => texts.push(format!("{stem}*{choice}{after}")),
            "+" => texts.push(format!("{stem}{choice}*{after}")),
            _ => texts.push(format!("{stem}{choice}{after}")),
        }
    }
    let is_whole_name = after.is_empty() && (stem.is_empty() || stem.ends_with('/'));
    if matches!(operator, "?" | "*") && !is_whole_name {
        texts.push(format!("{stem}{after}"));
    }
    Some(texts)
}

/// The word as one of which the line does not tell where it points.
pub fn untold(word: &Word) -> Word {
    Word {
        is_unknown: true,
        ..word.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::line::join;

    #[test]
    fn a_range_has_the_members_that_the_shells_give_it() {
        for (text, expected) in [
            ("v{1..3}.js", "v1.js v2.js v3.js"),
            ("{c..a}", "c b a"),
            ("{08..10}", "08 09 10"),
            ("{1..7..3}", "1 4 7"),
            ("{-1..1}", "-1 0 1"),
            ("{x,{1..1}}{a..b}", "xa xb 1a 1b"),
            ("f{1..5000}", "f[-0-9]*"),
            ("{main..dev}", "{main..dev}"),
        ] {
            assert_eq!(join(&brace_spellings(&Word::plain(text))), expected);
        }
    }

    #[test]
    fn a_group_becomes_plain_wildcards() {
        for (text, expected) in [
            ("*.(js|ts)", "*.js *.ts"),
            ("@(a|b)/c", "a/c b/c"),
            ("src/!(a|b)", "src/*"),
            ("a?(.bak)", "a*.bak a"),
            ("src/*(.m+7)", "src/*"),
        ] {
            assert_eq!(join(&group_spellings(&Word::plain(text))), expected);
        }
    }
}
