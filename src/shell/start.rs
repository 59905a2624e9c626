//! Works back from the folder in which a line ended to the one in which it started.

use super::line::Env;
use super::statements::analyse;
use crate::base::path;

/// A made-up start folder. What a line leaves of it shows how far the line climbs.
const PROBE: &str = "/?/?/?/?/?/?/?/?";
const PROBE_LEVEL: &str = "/?";

/// The folder in which a line started, given the one that it left the shell in (`env.cwd`).
/// A folder that the line climbed out of cannot be named, and appears as `?`.
pub fn start_of(text: &str, env: &Env) -> Option<String> {
    if !text.contains("cd") && !text.contains("pushd") {
        return None;
    }

    let probe_end = analyse(text, &Env { cwd: PROBE, ..*env }).end;
    let levels = probe_end.split('/').skip(1);
    let levels_kept = levels.take_while(|level| *level == "?").count();
    // A move to an absolute path leaves no trace of the start.
    if levels_kept == 0 {
        return None;
    }

    let kept_bytes = levels_kept * PROBE_LEVEL.len();
    let descent = probe_end.get(kept_bytes..)?;
    let climbed_out_of = PROBE.get(kept_bytes..).unwrap_or_default();
    let end = path::normal(env.cwd);
    let turning_point = end.strip_suffix(descent)?;
    Some(format!("{turning_point}{climbed_out_of}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, end: &str, expected: Option<&str>) {
        let env = Env {
            cwd: end,
            ..Env::default()
        };
        assert_eq!(start_of(text, &env).as_deref(), expected);
    }

    #[test]
    fn relative_moves_are_undone() {
        check("cd web && ls", "/shop/web", Some("/shop"));
        check("cd ../api", "/shop/api", Some("/shop/?"));
        check("(cd web && ls)", "/shop", Some("/shop"));
    }

    #[test]
    fn other_lines_tell_nothing() {
        check("ls", "/shop", None);
        check("cd /tmp", "/tmp", None);
        check("cd web", "/shop", None);
    }
}
