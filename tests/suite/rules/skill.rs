//! `dryhook skill`, and the rules that the skill gives as examples.

use crate::scratch;

const SKILL: &str = ".claude/skills/dryhook/SKILL.md";

#[test]
fn the_skill_can_be_installed_twice() {
    let scratch = scratch();

    scratch.run("skill").exits(0);
    scratch.run("skill").exits(0).says(SKILL);
    assert_eq!(scratch.read(SKILL), scratch.run("skill --print").stdout);
}

#[test]
fn an_edited_skill_is_replaced_only_on_request() {
    let scratch = scratch();
    scratch.write(SKILL, "My own words.");

    scratch.run("skill").exits(2).says("--force");
    assert_eq!(scratch.read(SKILL), "My own words.");
    scratch.run("skill --force").exits(0);
    assert!(scratch.read(SKILL).contains("name: dryhook"));
}

#[test]
fn the_examples_of_the_skill_pass_their_tests() {
    let scratch = scratch();
    let skill = scratch.run("skill --print").stdout;
    for (number, rest) in skill.split("```toml\n").skip(1).enumerate() {
        let (example, _) = rest.split_once("```").unwrap();
        scratch.rule(&format!("example-{number}"), example);
    }

    let report = scratch.run("test").exits(0).stdout;
    assert_eq!(report.matches("2/2 pass").count(), 4, "{report}");
    assert!(!report.contains("warning"), "{report}");
}
