//! Random globs, judged by the `globset` crate.

use dryhook::base::glob;
use dryhook::facts::Project;
use dryhook::rule::{Certainty, Paths};
use dryhook::shell::{Access, Target};
use fastrand::Rng;
use globset::{GlobBuilder, GlobMatcher};

use super::random::pick;
use super::seeds;

/// `globset` matches bytes, so these stay within ASCII. No two of them make a `**`.
const GLOB_PIECES: &[&str] = &[
    "a",
    "b",
    "-",
    "a*",
    "*b",
    "?",
    "[ab]",
    "[!a]",
    "[^b]",
    "[a-c]",
    "[!0-9]",
    "[a-]",
    "[-b]",
    "[]a]",
    "[,{]",
    "{a,b}",
    "{a,b?}",
    "{a,{b,1}}",
    "{[,a],-}",
    r"{a\,,b}",
    r"\*",
    r"\{a,b\}",
];
const NAME_PIECES: &[&str] = &["a", "a", "b", "b", "c", "1", "-", ",", "]", "*", "{a,b}"];

fn name(rng: &mut Rng, pieces: &[&str]) -> String {
    let name: String = (0..rng.usize(1..3)).map(|_| pick(rng, pieces)).collect();
    name.replace("**", "*")
}

fn random_glob(rng: &mut Rng) -> String {
    let mut glob = String::new();
    for _ in 0..rng.usize(..3) {
        match rng.u8(..4) {
            0 => glob.push_str("**"),
            1 => glob.push('*'),
            _ => glob.push_str(&name(rng, GLOB_PIECES)),
        }
        glob.push('/');
    }
    glob + &name(rng, GLOB_PIECES)
}

fn random_path(rng: &mut Rng) -> String {
    let names: Vec<String> = (0..rng.usize(1..4))
        .map(|_| name(rng, NAME_PIECES))
        .collect();
    names.join("/")
}

fn oracle(builder: &mut GlobBuilder) -> GlobMatcher {
    let glob = builder.backslash_escape(true).build().unwrap();
    glob.compile_matcher()
}

#[test]
fn a_glob_on_a_word_agrees_with_globset() {
    for seed in seeds(300) {
        let mut rng = Rng::with_seed(seed);
        let source = random_glob(&mut rng);
        let spellings = glob::word_spellings(&source).unwrap();
        let expected = oracle(&mut GlobBuilder::new(&source));

        for _ in 0..200 {
            let word = random_path(&mut rng);
            let found = spellings.iter().any(|each| glob::matches(each, &word));
            assert_eq!(found, expected.is_match(&word), "{source} on {word}");
        }
    }
}

#[test]
fn a_glob_on_a_path_agrees_with_globset() {
    let project = Project::new("/shop", [].into()).made_up();
    for seed in seeds(300) {
        let mut rng = Rng::with_seed(seed);
        // As in `.gitignore`, no class takes a slash. In `globset` a negated one does.
        let source = random_glob(&mut rng);
        let mut without_slash = source.replace("[!", "[!/").replace("[^", "[^/");
        if !source.contains('/') {
            without_slash.insert_str(0, "**/");
        }
        let expected = oracle(GlobBuilder::new(&without_slash).literal_separator(true));
        let mut paths = Paths::default();
        paths.add(&source).unwrap();

        for _ in 0..200 {
            let path = random_path(&mut rng);
            let target = Target {
                path: format!("/shop/{path}"),
                access: Access::Write,
                is_glob: false,
                is_tree: false,
                content: None,
            };
            let found = paths.matches(&target, &project, "/home/me", Certainty::Sure);

            // A folder stands for all that is in it.
            let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
            let is_met = expected.is_match(&path) || folders.any(|each| expected.is_match(each));
            assert_eq!(found, is_met, "{source} on {path}");
        }
    }
}
