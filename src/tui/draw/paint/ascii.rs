//! What stands for dryhook's own glyphs on a terminal that has only ASCII.

/// Glyphs, and the character that stands for each of them.
const STAND_INS: [(&str, char); 16] = [
    ("─━·", '-'),
    ("│┃", '|'),
    ("╭╮╰╯┏┓┗┛├└", '+'),
    ("✗×", 'x'),
    ("✓", 'v'),
    ("█▉▊▋▌▍▎▏■▁▂▃▄▅▆▇", '#'),
    ("◆•", '*'),
    ("▲", '^'),
    ("∅○", 'o'),
    ("≠", '/'),
    ("≈", '~'),
    ("…⋯", '.'),
    ("›▸→»↳", '>'),
    ("←↵", '<'),
    ("Δ", 'd'),
    ("↕↓", 'v'),
];

/// `None` for any other symbol, such as a letter from a transcript, which stays as it is.
pub fn stand_in(symbol: &str) -> Option<char> {
    let (_, stand_in) = STAND_INS
        .iter()
        .find(|(glyphs, _)| glyphs.contains(symbol))?;
    Some(*stand_in)
}
