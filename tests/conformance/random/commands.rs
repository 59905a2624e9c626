//! Random command lines. They are harmless, and many fail: a file or folder may not be there.

use super::dice::Dice;

pub const WORDS: [&str; 3] = ["alpha", "beta", "TODO"];
const FILES: [&str; 6] = ["a.py", "a.py", "b.md", "new.py", "src/a.py", "docs/b.md"];
const FOLDERS: [&str; 8] = [
    "src", "src", "lib", "docs", "..", "src/lib", "vendor", "/tmp",
];

/// One to three commands, joined as agents join them.
pub fn line(dice: &mut Dice) -> String {
    let mut line = command(dice);
    for _ in 0..dice.pick(&[0, 0, 1, 1, 2]) {
        line.push_str(dice.pick(&[" && ", " && ", " && ", "; ", " || "]));
        line.push_str(&command(dice));
    }
    line
}

fn command(dice: &mut Dice) -> String {
    match dice.roll() {
        0..30 => change(dice),
        30..55 => look(dice),
        55..72 => format!("cd {}", dice.pick(&FOLDERS)),
        72..94 => git(dice),
        _ => "false".into(),
    }
}

fn change(dice: &mut Dice) -> String {
    let file = dice.pick(&FILES);
    let word = dice.pick(&WORDS);
    match dice.roll() {
        0..25 => format!("echo {word} >> {file}"),
        25..40 => format!("sed -i s/1/2/ {file}"),
        40..55 => format!("touch {file}"),
        55..65 => format!("env A=1 touch {file}"),
        65..75 => format!("echo {word} | tee {file}"),
        75..85 => "mkdir -p out".into(),
        _ => "rm -f new.py".into(),
    }
}

fn look(dice: &mut Dice) -> String {
    let file = dice.pick(&FILES);
    match dice.roll() {
        0..25 => format!("cat {file}"),
        25..40 => format!("cat {file} | wc -l"),
        40..65 => format!("stat {file}"),
        65..80 => "timeout 5 ls".into(),
        80..86 => format!("A=2 bash -c 'stat {file}'"),
        _ => "ls".into(),
    }
}

fn git(dice: &mut Dice) -> String {
    let branch = dice.pick(&["main", "feat"]);
    match dice.roll() {
        0..25 => format!("git switch {branch}"),
        25..37 => format!("git checkout -q {branch}"),
        37..47 => format!("git switch -c fix-{}", dice.between(1, 3)),
        47..52 => "git switch -".into(),
        52..57 => "git switch nowhere".into(),
        57..88 => format!("git commit -q --allow-empty -m {}", dice.pick(&WORDS)),
        _ => "git status --short".into(),
    }
}
