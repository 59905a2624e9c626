//! Export and remove, on settings in any layout.

use std::sync::Arc;

use dryhook::places::Places;
use dryhook::rule::Rule;
use dryhook::settings::Scope;
use dryhook::settings::export::{self, ExportOptions};
use fastrand::Rng;

use super::random::pick;
use super::seeds;
use crate::scratch::SETTINGS;
use crate::{blocking, scratch};

// In these patterns, `~` stands for random white space, `G` for a group, and `H` for the hooks.
const GROUP: &str = r#"{~"matcher"~:~"é\u00e9"~,~"hooks":[~{"type":"command","command":"x"}~]~}"#;
const EVENTS: &[&str] = &[
    "",
    r#""Stop":~[~]"#,
    r#""PreToolUse":~[~G~]"#,
    r#""PreToolUse":[G~,~G],~"SessionStart":[]"#,
    r#""Stop":[],"Stop":~[G]"#,
];
const BODIES: &[&str] = &["", "H", r#""a":~1.50"#, r#""a":[~]~,~H"#, r#"H~,~"z":~{}"#];
const BLANK_FILE: &str = "~";

const SPACES: &[&str] = &["", "", " ", "\n", "\n  ", "\n\t"];

fn random_pattern(rng: &mut Rng) -> String {
    let events = pick(rng, EVENTS).replace('G', GROUP);
    let hooks = format!("\"hooks\"~:~{{~{events}~}}");
    let body = pick(rng, BODIES).replace('H', &hooks);
    format!("~{{~{body}~}}~")
}

fn randomly_spaced(rng: &mut Rng, pattern: &str) -> String {
    let newline = pick(rng, &["\n", "\r\n"]);
    let mut text = String::new();
    for piece in pattern.split('~') {
        text += piece;
        text += &pick(rng, SPACES).replace('\n', newline);
    }
    text
}

/// Exports the text as the rule `r`, and tells whether a second export would change nothing.
fn export_settles(text: &str, places: &Places) -> bool {
    let rules = [Arc::new(Rule::parse("r", text).unwrap())];
    let first = export::install(&rules, ExportOptions::default(), places).unwrap();
    first.apply().unwrap();

    let second = export::install(&rules, ExportOptions::default(), places).unwrap();
    second.changes.is_empty()
}

#[test]
fn any_settings_file_comes_back_byte_for_byte() {
    let scratch = scratch();
    let places = scratch.places();
    // The versions need other events, so that each export also takes handlers out.
    let versions = [
        &blocking("when.runs = 'ls'"),
        "on = 'Stop'\naction = 'block'\nmessage = 'x'",
    ];

    for seed in seeds(150) {
        let mut rng = Rng::with_seed(seed);
        let mut pattern = random_pattern(&mut rng);
        if seed % 25 == 0 {
            pattern = BLANK_FILE.into();
        }
        let original = randomly_spaced(&mut rng, &pattern);
        scratch.write(SETTINGS, &original);

        for export in 0..rng.usize(1..4) {
            let version = versions[(seed as usize + export) % 2];
            assert!(
                export_settles(version, &places),
                "seed {seed}: a second export changes {original:?}"
            );
        }
        let removal = export::remove(&[], Scope::Project, &places).unwrap();
        removal.apply().unwrap();

        assert_eq!(scratch.read(SETTINGS), original, "seed {seed}");
    }
}
