//! The manual stays true: its rules run, its links lead somewhere, and its tables are those of
//! the code.

use std::path::PathBuf;
use std::{env, fs};

use dryhook::base::files;
use dryhook::rule::keys::{self, Key};
use dryhook::tui::keys::KEY_GROUPS;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::{in_repository, scratch};

struct ManualPage {
    path: PathBuf,
    text: String,
}

fn pages() -> Vec<ManualPage> {
    let mut paths = files::entries(&in_repository("docs"));
    paths.push(in_repository("README.md"));

    let mut pages = Vec::new();
    for path in paths {
        let text = fs::read_to_string(&path).unwrap();
        pages.push(ManualPage { path, text });
    }
    pages
}

/// The table of this name as the code has it, with the comments that mark it in a page.
fn generated_table(name: &str) -> String {
    let table = match name {
        "rule" => key_table(keys::RULE),
        "conditions" => key_table(keys::CONDITION),
        "seen" => key_table(keys::SEEN),
        "test" => key_table(keys::TEST),
        "keys" => binding_tables(),
        "commands" => command_tables(),
        other => panic!("there is no table `{other}`"),
    };
    format!("<!-- table: {name} -->\n{table}<!-- end -->")
}

fn key_table(keys: &[Key]) -> String {
    let mut table = String::from("| key | meaning | takes | example |\n|---|---|---|---|\n");
    for key in keys {
        let values = key.values().replace('|', "\\|");
        let example = key.example().replace('|', "\\|");
        table += &format!(
            "| `{}` | {} | {values} | `{example}` |\n",
            key.name, key.about
        );
    }
    table
}

fn group_head(title: &str, column: &str) -> String {
    format!("\n**{title}**\n\n| {column} | meaning |\n|---|---|\n")
}

fn binding_tables() -> String {
    let mut tables = String::new();
    for (job, bindings) in KEY_GROUPS {
        tables += &group_head(job.title(), "key");
        for binding in *bindings {
            let keys = binding.keys.replace(' ', "` `");
            let keys_and_place = format!("`{keys}` {}", binding.place.name());
            tables += &format!("| {} | {} |\n", keys_and_place.trim(), binding.about);
        }
    }
    tables
}

/// The groups of `--help`, which are its paragraphs between the usage and the arguments.
fn command_tables() -> String {
    let help = scratch().run("--help").stdout;
    let groups = help
        .split("\n\n")
        .skip_while(|paragraph| !paragraph.starts_with("Usage:"))
        .skip(1)
        .take_while(|paragraph| !paragraph.starts_with("Arguments"));

    let mut tables = String::new();
    for group in groups {
        let (title, commands) = group.split_once(":\n").unwrap();
        tables += &group_head(title, "command");
        for line in commands.lines() {
            let (name, about) = line.trim().split_once(' ').unwrap();
            tables += &format!("| `{name}` | {} |\n", about.trim());
        }
    }
    tables
}

#[test]
fn tables_are_those_of_the_code() {
    let table = Regex::new(r"(?s)<!-- table: (\w+) -->\n.*?<!-- end -->").unwrap();
    for ManualPage { path, text } in pages() {
        let current = table.replace_all(&text, |found: &Captures| generated_table(&found[1]));
        if current == text {
            continue;
        }

        assert!(
            env::var_os("DRYHOOK_UPDATE").is_some(),
            "{} is outdated; run this test with DRYHOOK_UPDATE=1",
            path.display()
        );
        files::write(&path, &current).unwrap();
    }
}

#[test]
#[cfg(unix)]
fn every_rule_is_valid_passes_its_tests_and_can_be_exported() {
    let scratch = scratch();
    // The example of a script rule names this file.
    scratch.write(".claude/dryhook/check.sh", "#!/bin/sh\n");
    let block = Regex::new(r"(?s)```toml\n(.*?)```").unwrap();
    for page in pages() {
        let name = files::stem(&page.path).to_lowercase();
        for (number, found) in block.captures_iter(&page.text).enumerate() {
            scratch.rule(&format!("{name}-{number}"), &found[1]);
        }
    }

    scratch
        .run("test --run-scripts")
        .exits(0)
        .says("readme-0")
        .says("rules-2");
    scratch.run("export --yes --run-scripts").exits(0);
    scratch.run("export --check --run-scripts").exits(0);
}

#[test]
fn links_lead_to_files() {
    // A target with a colon is a web address.
    let link = Regex::new(r"\]\(([^):#]+)[)#]").unwrap();
    for ManualPage { path, text } in pages() {
        for found in link.captures_iter(&text) {
            let target = &found[1];
            assert!(
                path.with_file_name(target).exists(),
                "{}: {target}",
                path.display()
            );
        }
    }
}

#[test]
fn completions_are_printed_for_each_shell() {
    let scratch = scratch();
    for shell in ["bash", "zsh", "fish"] {
        scratch
            .run(&format!("completions {shell}"))
            .exits(0)
            .says("min-client");
    }
}

#[test]
fn the_man_page_is_printed() {
    scratch()
        .run("man")
        .exits(0)
        .says(".TH dryhook 1")
        .says("replay");
}

#[test]
fn the_schema_gives_a_key_its_type() {
    let ran = scratch().run("schema").exits(0);
    let schema: Value = serde_json::from_str(&ran.stdout).unwrap();

    let skip_idle = &schema["$defs"]["rule"]["properties"]["skip_idle"];
    assert_eq!(skip_idle["type"], "boolean");
}
