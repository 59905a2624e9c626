//! Whose `~` a session meant. Transcripts do not say, and they may come from another machine.

use crate::base::path;
use crate::places::Places;

/// The home folder of the machine on which a session began in `root`.
pub fn guess(root: &str, places: &Places) -> String {
    let home = path::normal(&places.home.to_string_lossy());
    let project = path::normal(&places.project.to_string_lossy());
    let root = path::normal(root);

    if path::below(&root, &home).is_some() {
        return home;
    }
    conventional(&root)
        .or_else(|| moved_with_project(&root, &project, &home))
        .unwrap_or(home)
}

/// The home above `root`, if it is where Linux, macOS or Windows put one.
fn conventional(root: &str) -> Option<String> {
    let parts: Vec<&str> = root.split('/').collect();
    let length = match parts[1..] {
        ["root", ..] => 2,
        ["home" | "Users", _, ..] => 3,
        [drive, "Users", _, ..] if drive.len() == 1 => 4,
        _ => return None,
    };
    Some(parts[..length].join("/"))
}

/// If `root` is this project in another place, the folder that lies to it as our home lies to ours.
fn moved_with_project(root: &str, project: &str, home: &str) -> Option<String> {
    let pairs = project.split('/').zip(home.split('/'));
    let shared = pairs.take_while(|(a, b)| a == b).count();
    let project_rest = without_parts(project, shared);
    // All absolute paths share the empty part before their first slash.
    if shared <= 1 || project_rest.is_empty() {
        return None;
    }

    let base = root.strip_suffix(&project_rest)?;
    Some(format!("{base}{}", without_parts(home, shared)))
}

fn without_parts(path: &str, count: usize) -> String {
    let rest = path.split('/').skip(count);
    rest.map(|part| format!("/{part}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_home_is_that_of_the_recording_machine() {
        let places = Places {
            project: "/data/me/src/api".into(),
            home: "/data/me".into(),
            ..Places::scratch("/".as_ref(), "")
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
