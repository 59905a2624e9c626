//! Recorded paths as text. They may come from another machine, so nothing here asks the file system.
//!
//! Every path is brought to one spelling, that of Git Bash: `D:\shop\src` becomes `/d/shop/src`.

use std::borrow::Cow;

/// Whether the path starts with a Windows drive letter.
pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

fn slashed(path: &str) -> Cow<'_, str> {
    if has_drive(path) {
        format!(
            "/{}{}",
            path[..1].to_ascii_lowercase(),
            path[2..].replace('\\', "/")
        )
        .into()
    } else {
        path.into()
    }
}

/// The absolute form of `path` seen from `cwd`, without `.`, `..` or a trailing slash.
pub fn resolve(cwd: &str, path: &str) -> String {
    let path = if has_drive(cwd) && !has_drive(path) {
        path.replace('\\', "/").into()
    } else {
        slashed(path)
    };
    let cwd = if path.starts_with('/') {
        "".into()
    } else {
        slashed(cwd)
    };
    let mut resolved = String::with_capacity(cwd.len() + path.len() + 1);
    for part in cwd.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => resolved.truncate(resolved.rfind('/').unwrap_or(0)),
            name => resolved.extend(["/", name]),
        }
    }
    if resolved.is_empty() {
        "/".into()
    } else {
        resolved
    }
}

/// An absolute path in the one spelling.
pub fn normal(path: &str) -> String {
    resolve("", path)
}

/// Replaces a leading `~` with the home folder.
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
        Some(rest)
    } else {
        rest.strip_prefix('/')
    }
}

/// The last part of a path.
pub fn name(path: &str) -> &str {
    &path[path
        .bytes()
        .rposition(|byte| matches!(byte, b'/' | b'\\'))
        .map_or(0, |at| at + 1)..]
}

/// Whether the name is that of a file although it has no extension, like `Makefile` or `LICENSE`.
pub fn is_named_like_a_file(path: &str) -> bool {
    let name = name(path);
    (name.starts_with(char::is_uppercase) && name.ends_with("file"))
        || name == "justfile"
        || name.chars().all(|c| c.is_ascii_uppercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_resolves_to_one() {
        assert_eq!(resolve("/a/b", "../c/./d/"), "/a/c/d");
        assert_eq!(resolve("/a", "../../.."), "/");
        assert_eq!(resolve(r"D:\shop", r"src\main.go"), "/d/shop/src/main.go");
        assert_eq!(
            resolve(r"D:\shop", "D:/shop/x"),
            resolve(r"D:\shop", "/d/shop/x")
        );
        assert_eq!(below("/shop-api/x", "/shop"), None);
        assert_eq!(below("/shop/x", "/"), Some("shop/x"));
    }
}
