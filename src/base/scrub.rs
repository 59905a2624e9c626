//! Takes secrets and personal folders out of text that others will see: a rule's test, a table
//! for a pull request, or a shared screen.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::path;
use super::path::PathCase;
use super::secrets::{self, MaskExtent, MaskStyle};

/// Anybody's home, since a transcript may come from another machine. Backslashes may be doubled, as
/// in JSON. The second group is a home as the names of Claude Code's own folders spell it.
static ANY_HOME: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = concat!(
        r"(?:^|[^\w.~})\]-]|\s-[A-Za-z]|\\[nt])",
        r"((?:[A-Za-z]:|(?:/mnt|/cygdrive)?/[a-z]|/var)?(?:/|\\+)(?:Users|home)(?:/|\\+)",
        r"(?:\w+ \p{Lu}\w*(?:/|\\)|\w(?:[\w.@-]*\w)?))",
        r"|(?:^|[/\\\s])((?:[A-Za-z]-)?-(?:Users|home)-[A-Za-z0-9]+)",
    );
    Regex::new(pattern).ok()
});

/// Masks secrets, and puts stand-ins in place of folders.
pub struct Scrubber {
    /// The first that matches a stretch of text replaces it.
    folders: Vec<FolderSpelling>,
    /// Stands for a home that is not among the `folders`.
    other_home: &'static str,
    style: MaskStyle,
    extent: MaskExtent,
}

struct FolderSpelling {
    text: String,
    stand_in: String,
}

/// A stretch of a text, and what takes its place.
pub struct Replacement {
    pub range: Range<usize>,
    pub text: String,
}

impl Scrubber {
    /// One that knows no folder yet, and puts `other_home` for whatever looks like a home.
    pub fn new(other_home: &'static str, style: MaskStyle) -> Self {
        Self {
            folders: Vec::new(),
            other_home,
            style,
            extent: MaskExtent::KnownAndSuspected,
        }
    }

    pub fn with_extent(self, extent: MaskExtent) -> Self {
        Self { extent, ..self }
    }

    /// Also replaces this folder. One that lies in another must be given first.
    pub fn with_folder(mut self, folder: &str, stand_in: &str) -> Self {
        let folder = path::normal(folder);
        // Replacing `/` would wreck every path.
        if folder.len() <= 1 {
            return self;
        }

        for text in spellings(&folder) {
            self.folders.push(FolderSpelling {
                text: dashed(&text),
                stand_in: dashed(stand_in),
            });
            let stand_in = stand_in.into();
            self.folders.push(FolderSpelling { text, stand_in });
        }
        self
    }

    pub fn scrub(&self, text: &str) -> String {
        replaced(&self.mask(text), &self.folders_in(text))
    }

    /// The text with only its secrets masked, which moves nothing in it.
    pub fn mask(&self, text: &str) -> String {
        secrets::mask_as(text, self.style, self.extent)
    }

    /// The personal folders in the text, in order and apart from each other.
    pub fn folders_in(&self, text: &str) -> Vec<Replacement> {
        let mut found = Vec::new();
        for folder in &self.folders {
            for start in folder.starts_in(text) {
                let range = start..start + folder.text.len();
                if folder.stands_alone(text, &range) {
                    add_unless_taken(&mut found, range, &folder.stand_in);
                }
            }
        }

        for captures in ANY_HOME.iter().flat_map(|regex| regex.captures_iter(text)) {
            if let Some(home) = captures.get(1) {
                // A name with a space is known only by the slash after it.
                let length = home.as_str().trim_end_matches(['/', '\\']).len();
                let range = home.start()..home.start() + length;
                add_unless_taken(&mut found, range, self.other_home);
            } else if let Some(home) = captures.get(2) {
                add_unless_taken(&mut found, home.range(), &dashed(self.other_home));
            }
        }
        found.sort_by_key(|replacement| replacement.range.start);
        found
    }
}

impl FolderSpelling {
    /// Where it stands in the text, in any case if its system allows that.
    fn starts_in(&self, text: &str) -> Vec<usize> {
        let (text, wanted): (Cow<str>, Cow<str>) = match PathCase::told_by(&self.text) {
            PathCase::Matters => (text.into(), self.text.as_str().into()),
            // Other letters may change their length with their case.
            PathCase::Ignored => (
                text.to_ascii_lowercase().into(),
                self.text.to_ascii_lowercase().into(),
            ),
        };
        text.match_indices(&*wanted)
            .map(|(start, _)| start)
            .collect()
    }

    /// Whether the match is the whole of its names, so that `/shop` leaves `/shop-api`, `/shop.git`
    /// and `src/shop` alone.
    fn stands_alone(&self, text: &str, range: &Range<usize>) -> bool {
        let before = &text[..range.start];
        let after = &text[range.end..];
        let follows_name = before.ends_with(char::is_alphanumeric);
        if !self.text.contains(['/', '\\']) {
            // A single dashed name, such as `-app`, is a folder only within a path.
            let is_clear = before.ends_with(['/', '\\']) || self.text.matches('-').count() > 1;
            return is_clear && !follows_name && !after.starts_with(char::is_alphanumeric);
        }

        // Several names in a row are no chance, whatever stands before them, as `-I` may.
        let is_one_name = self.text.rfind('/') == Some(0);
        let is_inside_path = is_one_name && (follows_name || before.ends_with('.'));
        let after = after.strip_prefix('.').unwrap_or(after);
        !is_inside_path && !after.starts_with(|c: char| c.is_alphanumeric() || "-_".contains(c))
    }
}

/// The text with the replacements made. They must be in order and apart from each other.
pub fn replaced(text: &str, replacements: &[Replacement]) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for replacement in replacements {
        result += &text[copied..replacement.range.start];
        result += &replacement.text;
        copied = replacement.range.end;
    }
    result + &text[copied..]
}

fn add_unless_taken(found: &mut Vec<Replacement>, range: Range<usize>, stand_in: &str) {
    let mut taken = found.iter().map(|replacement| &replacement.range);
    if !taken.any(|taken| taken.start < range.end && range.start < taken.end) {
        let text = stand_in.into();
        found.push(Replacement { range, text });
    }
}

/// The path, and for one like `/c/shop` also `C:/shop`, `C:\shop` and `C:\\shop`.
fn spellings(folder: &str) -> Vec<String> {
    let mut spellings = vec![folder.to_owned()];
    if let Some(drive) = folder.get(1..2)
        && let Some(rest) = folder.get(2..)
        && rest.starts_with('/')
    {
        for drive in [drive.to_uppercase(), drive.to_lowercase()] {
            for slash in ["/", r"\", r"\\"] {
                spellings.push(format!("{drive}:{}", rest.replace('/', slash)));
            }
        }
    }
    spellings
}

/// A path as one name, which is how folders for a project's sessions are called.
fn dashed(path: &str) -> String {
    if !path.contains(['/', '\\']) {
        return path.into();
    }
    path.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(root: &str, text: &str, expected: &str) {
        let scrubber = Scrubber::new("~other", MaskStyle::Blank)
            .with_folder(root, ".")
            .with_folder("/home/al", "~");
        assert_eq!(scrubber.scrub(text), expected);
    }

    #[test]
    fn a_folder_is_replaced_only_as_a_whole() {
        let root = "/home/al/shop";
        check(root, "cp /home/al/shop/a /home/al/b", "cp ./a ~/b");
        check(
            root,
            "/home/al/shop-api /home/al/shop.git",
            "~/shop-api ~/shop.git",
        );
        check(root, "/home/alice/y", "~other/y");
        check(root, "cc -I/home/al/shop/inc", "cc -I./inc");
        check(
            "/app",
            "ls /app src/app ./app my-app",
            "ls . src/app ./app my-app",
        );
        check("/", "ls /etc", "ls /etc");
    }

    #[test]
    fn a_home_is_known_in_every_spelling() {
        for text in [
            "/Users/alice/x",
            "C:/Users/alice/x",
            "/c/Users/alice/x",
            "/mnt/c/Users/alice/x",
            "C:/Users/Alice Smith/x",
            "-Users-alice/x",
        ] {
            check("/shop", text, "~other/x");
        }
        check("/shop", r#""c:\\Users\\alice\\x""#, r#""~other\\x""#);
        check(r"C:\shop", r"C:\shop and c:/shop", ". and .");
        check("/shop", "src/home/index.ts", "src/home/index.ts");
    }

    #[test]
    fn secrets_and_folders_go_together() {
        check("/shop", "TOKEN=é1 /shop/run", "TOKEN=XXX ./run");
    }
}
