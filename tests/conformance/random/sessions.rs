//! Random sessions: what the person sends, and what the scripted model does about it.

use serde_json::{Value, json};

use super::commands::{self, WORDS};
use super::dice::Dice;
use super::plan::{Plan, Process, Start};
use crate::isolation::PROJECT;
use crate::model::PLAN_FILE;
use crate::rig::{Exchange, exchange};
use crate::turn::{Turn, bash, call, edit, grep, read, say, silence, write};

/// The tools that need no permission.
pub const TOOLS: &str = "Bash,Read,Edit,Write,NotebookEdit,Grep,Glob,Agent,Monitor,SendMessage,\
    EnterWorktree,ExitWorktree";
const FILES: [&str; 5] = ["a.py", "src/a.py", "docs/b.md", "src/new.py", "vendor/v.py"];
const IDE_BLOCK: &str = "<ide_opened_file>The user opened deploy.py in the IDE.</ide_opened_file>";
const SCHEMA: &str = r#"{"type":"object","properties":{"done":{"type":"boolean"}}}"#;

/// A plan that has no rules yet.
pub fn generate(dice: &mut Dice) -> Plan {
    let start = match dice.roll() {
        0..82 => Start::Root,
        82..90 => Start::SubfolderWithLocalScope,
        90..92 => Start::SubfolderWithProjectScope,
        _ => Start::Worktree,
    };
    let mut writer = SessionWriter {
        dice,
        prompts: 0,
        subagents: Vec::new(),
    };

    let mut processes = vec![writer.process(3)];
    if start != Start::Worktree && writer.dice.percent(25) {
        processes.push(writer.process(1));
    }
    Plan {
        rules: Vec::new(),
        start,
        processes,
        subagents: writer.subagents,
    }
}

struct SessionWriter<'a> {
    dice: &'a mut Dice,
    /// The model knows a prompt by its text, so each has a number.
    prompts: usize,
    subagents: Vec<Exchange>,
}

impl SessionWriter<'_> {
    fn process(&mut self, most_prompts: usize) -> Process {
        let mode = self.dice.pick(&["default", "default", "acceptEdits"]);
        let mut args = vec!["--permission-mode", mode];
        let is_structured = self.dice.percent(6);
        if is_structured {
            args.extend(["--json-schema", SCHEMA]);
        }

        let mut exchanges = Vec::new();
        for _ in 0..self.dice.between(1, most_prompts) {
            let mut next = self.exchange();
            if is_structured {
                next.turns.pop();
                let output = call("StructuredOutput", json!({ "done": true }));
                next.turns.push(output);
            }
            exchanges.push(next);
            if self.dice.percent(15) {
                exchanges.push(exchange("/compact", []));
            }
        }
        Process {
            forks: self.dice.percent(30),
            args: args.into_iter().map(String::from).collect(),
            exchanges,
        }
    }

    fn exchange(&mut self) -> Exchange {
        let mut turns = Vec::new();
        for _ in 0..self.dice.pick(&[0, 2, 3, 4, 5, 6]) {
            turns.extend(self.main_work());
        }
        turns.extend(self.ending());

        Exchange {
            ide_block: self.dice.percent(20).then(|| IDE_BLOCK.into()),
            prompt: self.prompt(),
            turns,
        }
    }

    fn prompt(&mut self) -> String {
        self.prompts += 1;
        let words = self
            .dice
            .pick(&["deploy it", "fix it", "look, then deploy"]);
        format!("{words} ({})", self.prompts)
    }

    fn ending(&mut self) -> Vec<Turn> {
        // The client asks once more after an empty message, and stops after the second.
        match self.dice.roll() {
            0..6 => vec![say(""), say("")],
            6..10 => vec![silence(), silence()],
            10..14 => vec![say(""), say("All done.")],
            14..40 => vec![say("Shall I go on?")],
            _ => vec![say("All done.")],
        }
    }

    /// What only the main agent can do, or else plain work.
    fn main_work(&mut self) -> Vec<Turn> {
        match self.dice.roll() {
            0..12 => vec![self.subagent()],
            12..16 => vec![self.background_command()],
            16..20 => vec![self.monitor()],
            20..24 => self.in_worktree(),
            24..28 => self.in_plan_mode(),
            _ => self.work(),
        }
    }

    fn work(&mut self) -> Vec<Turn> {
        let file = self.dice.pick(&FILES);
        match self.dice.roll() {
            0..10 => vec![read(file), edit(file, "1", self.dice.pick(&WORDS))],
            10..13 => {
                let input = json!({
                    "notebook_path": format!("{PROJECT}/n.ipynb"),
                    "new_source": self.dice.pick(&WORDS),
                    "cell_type": "code",
                    "edit_mode": "insert",
                });
                vec![read("n.ipynb"), call("NotebookEdit", input)]
            }
            13..33 => {
                let mut parallel = self.one_call();
                for _ in 0..self.dice.between(1, 2) {
                    parallel = parallel.and(self.one_call());
                }
                vec![parallel]
            }
            _ => vec![self.one_call()],
        }
    }

    fn one_call(&mut self) -> Turn {
        let file = self.dice.pick(&FILES);
        let word = self.dice.pick(&WORDS);
        match self.dice.roll() {
            0..12 => read(file),
            12..22 => write(file, word),
            22..27 => edit(file, "1", word),
            27..30 => grep(word),
            30..33 => call("Grep", json!({ "pattern": word, "path": "src" })),
            33..36 => call("Glob", json!({ "pattern": "*.py" })),
            36..42 => {
                let command = commands::line(self.dice);
                call("Bash", json!({ "command": command, "timeout": 9000 }))
            }
            _ => bash(&commands::line(self.dice)),
        }
    }

    fn subagent(&mut self) -> Turn {
        let in_background = self.dice.percent(45);
        let mut turns = Vec::new();
        for _ in 0..self.dice.between(0, 2) {
            turns.extend(self.work());
        }
        if in_background && self.dice.percent(50) {
            let message = json!({ "to": "main", "summary": "news", "message": "deploy is ready" });
            turns.push(call("SendMessage", message));
        }
        turns.extend(self.ending());

        let prompt = self.prompt();
        let mut input = json!({
            "subagent_type": self.dice.pick(&["general-purpose", "general-purpose", "Explore"]),
            "description": "Help",
            "prompt": prompt,
            "run_in_background": in_background,
        });
        if self.dice.percent(25) {
            input["isolation"] = "worktree".into();
        }
        self.subagents.push(exchange(&prompt, turns));
        call("Agent", input)
    }

    fn background_command(&mut self) -> Turn {
        let command = format!("sleep 1; {}", commands::line(self.dice));
        let input = json!({ "command": command, "run_in_background": true });
        call("Bash", input)
    }

    fn monitor(&mut self) -> Turn {
        let input = json!({
            "command": format!("{}; sleep 1", commands::line(self.dice)),
            "description": "Watch",
            "timeout_ms": 5000,
            "persistent": false,
        });
        call("Monitor", input)
    }

    fn in_worktree(&mut self) -> Vec<Turn> {
        let name = format!("tree-{}", self.dice.between(1, 99));
        let mut turns = vec![call("EnterWorktree", json!({ "name": name }))];
        turns.extend(self.work());
        turns.push(bash(&commands::line(self.dice)));
        if self.dice.percent(70) {
            turns.push(call("ExitWorktree", json!({ "action": "keep" })));
        }
        turns
    }

    fn in_plan_mode(&mut self) -> Vec<Turn> {
        let no_input = Value::Object(Default::default());
        vec![
            call("EnterPlanMode", no_input.clone()),
            read(self.dice.pick(&FILES)),
            call(
                "Write",
                json!({ "file_path": PLAN_FILE, "content": "Do it." }),
            ),
            call("ExitPlanMode", no_input),
        ]
    }
}
