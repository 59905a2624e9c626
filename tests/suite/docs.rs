//! The manual stays true: its rules run, its links lead somewhere, and its tables are those of the code.

use std::fs;
use std::path::PathBuf;

use dryhook::base::files;
use dryhook::rule::keys::{self, Key};
use dryhook::tui::keys::BINDINGS;
use regex::{Captures, Regex};

use crate::{in_repository, scratch};

fn pages() -> Vec<(PathBuf, String)> {
    let paths = files::entries(&in_repository("docs"))
        .into_iter()
        .chain([in_repository("README.md")]);
    paths
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn rows(name: &str) -> Vec<(String, String)> {
    let of_keys = |keys: &[Key]| {
        keys.iter()
            .map(|key| (format!("`{}`", key.name), key.about.into()))
            .collect()
    };
    match name {
        "rule" => of_keys(keys::RULE),
        "conditions" => of_keys(keys::CONDITION),
        "seen" => of_keys(keys::SEEN),
        "test" => of_keys(keys::TEST),
        "keys" => BINDINGS
            .iter()
            .map(|binding| {
                let keys = format!(
                    "`{}` {}",
                    binding.keys.replace(' ', "` `"),
                    binding.place.name()
                );
                (keys.trim().into(), binding.about.into())
            })
            .collect(),
        "commands" => {
            let help = scratch().run("--help").stdout;
            let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
            let commands = listed
                .map_while(|line| line.trim().split_once(' '))
                .filter(|(name, _)| *name != "help");
            commands
                .map(|(name, about)| (format!("`{name}`"), about.trim().into()))
                .collect()
        }
        other => panic!("there is no table `{other}`"),
    }
}

#[test]
fn tables_are_those_of_the_code() {
    let table = Regex::new(r"(?s)<!-- table: (\w+) -->\n.*?<!-- end -->").unwrap();
    for (path, text) in pages() {
        let current = table.replace_all(&text, |found: &Captures| {
            let head = if &found[1] == "commands" {
                "command"
            } else {
                "key"
            };
            let rows = rows(&found[1])
                .into_iter()
                .map(|(name, about)| format!("| {name} | {about} |\n"));
            let rows: String = rows.collect();
            format!(
                "<!-- table: {} -->\n| {head} | meaning |\n|---|---|\n{rows}<!-- end -->",
                &found[1]
            )
        });
        if std::env::var_os("DRYHOOK_UPDATE").is_some() && current != text {
            files::write(&path, &current).unwrap();
        } else {
            assert!(
                current == text,
                "{} is outdated; run this test with DRYHOOK_UPDATE=1",
                path.display()
            );
        }
    }
}

#[test]
fn every_rule_is_valid_passes_its_tests_and_can_be_exported() {
    let (scratch, block) = (scratch(), Regex::new(r"(?s)```toml\n(.*?)```").unwrap());
    scratch.write(".claude/dryhook/check.sh", "#!/bin/sh\n");
    for (path, text) in pages() {
        for (number, found) in block.captures_iter(&text).enumerate() {
            scratch.rule(
                &format!("{}-{number}", files::stem(&path).to_lowercase()),
                &found[1],
            );
        }
    }
    scratch
        .run("test")
        .exits(0)
        .says("readme-0")
        .says("rules-2");
    scratch.run("export --yes").exits(0);
    scratch.run("export --check").exits(0);
}

#[test]
fn links_lead_to_files() {
    let link = Regex::new(r"\]\(([^):#]+)[)#]").unwrap();
    for (path, text) in pages() {
        for found in link.captures_iter(&text) {
            assert!(
                path.with_file_name(&found[1]).exists(),
                "{}: {}",
                path.display(),
                &found[1]
            );
        }
    }
}

#[test]
fn completions_the_man_page_and_the_schema_are_printed() {
    let scratch = scratch();
    for shell in ["bash", "zsh", "fish"] {
        scratch
            .run(&format!("completions {shell}"))
            .exits(0)
            .says("min-client");
    }
    scratch
        .run("man")
        .exits(0)
        .says(".TH dryhook 1")
        .says("replay");
    let schema: serde_json::Value =
        serde_json::from_str(&scratch.run("schema").exits(0).stdout).unwrap();
    assert_eq!(
        schema["$defs"]["rule"]["properties"]["skip_idle"]["type"],
        "boolean"
    );
}
