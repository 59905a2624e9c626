//! Paths as text. They may come from another machine, so nothing here asks the file system.
//!
//! Every path is brought to one spelling, that of Git Bash: `D:\shop\src` becomes `/d/shop/src`.

use std::borrow::Cow;

use super::glob;

/// Where the folders lie that only macOS has, and what WSL makes of a drive of Windows.
const CASELESS_FOLDERS: [&str; 4] = ["/Users", "/Volumes", "/private", "/mnt/?"];

/// Whether two paths that differ only in case are two files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PathCase {
    #[default]
    Matters,
    Ignored,
}

impl PathCase {
    /// What an absolute path, as its system spells it, tells of that system. Only the text counts,
    /// so that the answer is the same on every machine.
    pub fn told_by(path: &str) -> Self {
        let is_caseless = has_drive(path)
            || path.starts_with(r"\\")
            || CASELESS_FOLDERS.iter().any(|folder| {
                let (top, rest) = path.split_at_checked(folder.len()).unwrap_or_default();
                glob::matches(folder, top) && (rest.is_empty() || rest.starts_with('/'))
            });
        if is_caseless {
            Self::Ignored
        } else {
            Self::Matters
        }
    }

    /// The text that all spellings of one path share.
    pub fn fold(self, path: &str) -> Cow<'_, str> {
        match self {
            Self::Matters => path.into(),
            Self::Ignored if path.is_ascii() => path.to_ascii_lowercase().into(),
            Self::Ignored => path.chars().flat_map(char::to_lowercase).collect(),
        }
    }

    pub fn is_same(self, one: &str, other: &str) -> bool {
        one == other || (self == Self::Ignored && self.fold(one) == self.fold(other))
    }

    /// As [`below`], and the result keeps its own case.
    pub fn below<'a>(self, path: &'a str, folder: &str) -> Option<&'a str> {
        let exactly = below(path, folder);
        if exactly.is_some() || self == Self::Matters {
            return exactly;
        }

        let mut rest = Some(path);
        for wanted in folder.trim_end_matches('/').split('/') {
            let mut halves = rest?.splitn(2, '/');
            if !self.is_same(halves.next()?, wanted) {
                return None;
            }
            rest = halves.next();
        }
        Some(rest.unwrap_or(&path[path.len()..]))
    }
}

/// Whether the path starts with a Windows drive letter.
pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// Whether the path is on a network share of Windows, as `\\nas\code` is.
fn is_on_share(path: &str) -> bool {
    let rest = path.strip_prefix(r"\\").unwrap_or_default();
    rest.starts_with(char::is_alphanumeric) && rest.contains('\\')
}

/// A Windows path as Git Bash spells it, and any other as it is.
fn with_drive_as_folder(path: &str) -> Cow<'_, str> {
    if is_on_share(path) {
        return path.replace('\\', "/").into();
    }
    if !has_drive(path) {
        return path.into();
    }
    let drive = path[..1].to_ascii_lowercase();
    let rest = path[2..].replace('\\', "/");
    format!("/{drive}{rest}").into()
}

/// The absolute form of `path` seen from `cwd`, without `.`, `..` or a trailing slash.
pub fn resolve(cwd: &str, path: &str) -> String {
    // A backslash is a separator only on Windows, and only a drive or a share tells of that.
    let path = if (has_drive(cwd) || is_on_share(cwd)) && !has_drive(path) {
        path.replace('\\', "/").into()
    } else {
        with_drive_as_folder(path)
    };
    let start = if path.starts_with('/') {
        Cow::Borrowed("")
    } else {
        with_drive_as_folder(cwd)
    };

    let mut resolved = String::with_capacity(start.len() + path.len() + 1);
    for part in start.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => resolved.truncate(resolved.rfind('/').unwrap_or(0)),
            name => {
                resolved.push('/');
                resolved.push_str(name);
            }
        }
    }
    if resolved.is_empty() {
        resolved.push('/');
    }
    resolved
}

/// An absolute path in the one spelling.
pub fn normal(path: &str) -> String {
    resolve("", path)
}

/// Replaces a leading `~` with the home folder. `~name` is another user's, and stays.
pub fn expand_home<'a>(path: &'a str, home: &str) -> Cow<'a, str> {
    match path.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{home}{rest}").into(),
        _ => path.into(),
    }
}

/// The part of `path` below `folder`; empty for the folder itself.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() {
        return Some(rest);
    }
    // Without a slash here, the path only starts alike, as `/shop-api` does with `/shop`.
    rest.strip_prefix('/')
}

/// The other name of a path on macOS, where `/tmp`, `/var` and `/etc` are links into `/private`.
pub fn macos_alias(path: &str) -> Option<String> {
    let short = path.strip_prefix("/private").unwrap_or(path);
    let is_linked = ["/tmp", "/var", "/etc"]
        .iter()
        .any(|link| below(short, link).is_some());
    if !is_linked {
        None
    } else if short.len() < path.len() {
        Some(short.into())
    } else {
        Some(format!("/private{path}"))
    }
}

/// The last part of a path.
pub fn name(path: &str) -> &str {
    match path.bytes().rposition(|byte| matches!(byte, b'/' | b'\\')) {
        Some(separator) => &path[separator + 1..],
        None => path,
    }
}

/// Whether the name is that of a file although it has no extension, like `Makefile` or `LICENSE`.
pub fn is_named_like_a_file(path: &str) -> bool {
    let name = name(path);
    let is_like_makefile = name.starts_with(char::is_uppercase) && name.ends_with("file");
    let is_all_capitals = name.chars().all(|c| c.is_ascii_uppercase());
    is_like_makefile || is_all_capitals || name == "justfile"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_resolves_to_one() {
        for (cwd, path, expected) in [
            ("/a/b", "../c/./d/", "/a/c/d"),
            ("/a", "/b//c", "/b/c"),
            ("/a", "../../..", "/"),
            ("/a", "", "/a"),
            ("/a", r"b\c", r"/a/b\c"),
            (r"D:\shop", r"src\main.go", "/d/shop/src/main.go"),
            (r"D:\shop", "D:/shop/x", "/d/shop/x"),
            (r"D:\shop", "/d/shop/x", "/d/shop/x"),
            ("/a", r"C:\Users", "/c/Users"),
            (r"\\nas\shop", r"src\a.rs", "/nas/shop/src/a.rs"),
            ("/nas/shop", r"\\nas\shop\a.rs", "/nas/shop/a.rs"),
        ] {
            assert_eq!(resolve(cwd, path), expected, "{path} from {cwd}");
        }
    }

    #[test]
    fn only_a_whole_folder_has_paths_below_it() {
        for (path, folder, expected) in [
            ("/shop/a/b", "/shop", Some("a/b")),
            ("/shop", "/shop/", Some("")),
            ("/shop/a", "/", Some("shop/a")),
            ("/shop-api/a", "/shop", None),
        ] {
            assert_eq!(below(path, folder), expected, "{path} in {folder}");
        }
    }

    #[test]
    fn a_path_tells_whether_its_system_ignores_case() {
        for path in [
            r"C:\a",
            "c:/a",
            r"\\host\a",
            "/Users/a",
            "/private/tmp",
            "/mnt/c/a",
        ] {
            assert_eq!(PathCase::told_by(path), PathCase::Ignored, "{path}");
        }
        for path in [
            "/home/a",
            "/w/a",
            "/UsersOld",
            "/mnt/data",
            "/opt/Users/a",
            "",
        ] {
            assert_eq!(PathCase::told_by(path), PathCase::Matters, "{path}");
        }
    }

    #[test]
    fn a_folder_may_be_spelled_in_another_case() {
        for (path, folder, expected) in [
            ("/c/SHOP/Src/a", "/c/shop", Some("Src/a")),
            ("/Übung", "/übung/", Some("")),
            ("/SHOP-api/a", "/shop", None),
            ("/SHOP", "/shop/a", None),
        ] {
            assert_eq!(PathCase::Ignored.below(path, folder), expected, "{path}");
            assert_eq!(PathCase::Matters.below(path, folder), None, "{path}");
        }
    }

    #[test]
    fn three_folders_have_a_second_name_on_macos() {
        for (path, expected) in [
            ("/tmp/a", Some("/private/tmp/a")),
            ("/private/var/folders", Some("/var/folders")),
            ("/private/etc", Some("/etc")),
            ("/private/notes", None),
            ("/tmpfs", None),
        ] {
            assert_eq!(macos_alias(path).as_deref(), expected, "{path}");
        }
    }

    #[test]
    fn only_a_leading_tilde_is_home() {
        for (path, expected) in [("~", "/me"), ("~/a", "/me/a"), ("~b", "~b"), ("a/~", "a/~")] {
            assert_eq!(expand_home(path, "/me"), expected);
        }
    }

    #[test]
    fn some_names_without_an_extension_are_files() {
        for (path, expected) in [
            ("api/Dockerfile", true),
            (r"api\LICENSE", true),
            ("justfile", true),
            ("profile", false),
            ("Docs", false),
        ] {
            assert_eq!(is_named_like_a_file(path), expected, "{path}");
        }
    }
}
