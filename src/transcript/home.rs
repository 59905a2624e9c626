//! Whose `~` a session meant. Transcripts do not say, and they may come from another machine.

use crate::base::path;
use crate::places::Places;

/// The home folder of the machine on which a session began in `root`.
pub fn guess(root: &str, places: &Places) -> String {
    let (home, project) = (
        path::normal(&places.home.to_string_lossy()),
        path::normal(&places.project.to_string_lossy()),
    );
    let root = path::normal(root);
    if path::below(&root, &home).is_some() {
        return home;
    }
    let parts: Vec<&str> = root.split('/').collect();
    let conventional = match parts[1..] {
        ["root", ..] => Some(2),
        ["home" | "Users", _, ..] => Some(3),
        [drive, "Users", _, ..] if drive.len() == 1 => Some(4),
        _ => None,
    };
    if let Some(length) = conventional {
        return parts[..length].join("/");
    }
    // The same project in another place: take it that the home moved with it.
    let shared = project
        .split('/')
        .zip(home.split('/'))
        .take_while(|(a, b)| a == b)
        .count();
    let rest = |path: &str| {
        path.split('/')
            .skip(shared)
            .map(|part| format!("/{part}"))
            .collect::<String>()
    };
    match root.strip_suffix(&rest(&project)) {
        Some(base) if shared > 1 && !rest(&project).is_empty() => format!("{base}{}", rest(&home)),
        _ => home,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_home_is_that_of_the_recording_machine() {
        let places = Places {
            project: "/data/me/src/api".into(),
            ..Places::scratch("/data/me".as_ref(), "")
        };
        let places = Places {
            home: "/data/me".into(),
            ..places
        };
        for (root, home) in [
            ("/data/me/other", "/data/me"),
            ("/Users/dev/api", "/Users/dev"),
            (r"C:\Users\dev\api", "/c/Users/dev"),
            ("/mnt/dev/src/api", "/mnt/dev"),
            ("/srv/web", "/data/me"),
        ] {
            assert_eq!(guess(root, &places), home);
        }
    }
}
