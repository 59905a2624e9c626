//! One process of Claude Code, driven in JSON lines over its stdin and stdout.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

/// What the person in front of the client would have seen.
#[derive(Default)]
pub struct UserView {
    pub printed: String,
    /// The inputs of the calls that needed permission. Only a plan is ever approved.
    pub asked: Vec<Value>,
}

pub struct Client<'a> {
    child: Child,
    stdin: ChildStdin,
    stdout: Lines<BufReader<ChildStdout>>,
    user: &'a mut UserView,
}

impl<'a> Client<'a> {
    pub fn start(
        mut command: Command,
        allowed_tools: &str,
        user: &'a mut UserView,
    ) -> Result<Self> {
        let mut child = command
            .args(["--allowedTools", allowed_tools])
            .args(["--permission-prompt-tool", "stdio"])
            .args(["-p", "--verbose"])
            .args(["--input-format", "stream-json"])
            .args(["--output-format", "stream-json"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;

        let stdin = child.stdin.take().context("no stdin")?;
        let stdout = BufReader::new(child.stdout.take().context("no stdout")?).lines();
        Ok(Self {
            child,
            stdin,
            stdout,
            user,
        })
    }

    /// Sends a prompt, and returns once its turn has ended.
    pub fn prompt(&mut self, ide_block: Option<&str>, text: &str) -> Result<()> {
        let content = match ide_block {
            Some(block) => [block, text]
                .map(|text| json!({ "type": "text", "text": text }))
                .into(),
            None => Value::from(text),
        };
        self.send(&json!({ "type": "user", "message": { "role": "user", "content": content } }))?;

        loop {
            let line = self.stdout.next().context("the client ended early")??;
            let event: Value = serde_json::from_str(&line)?;
            self.user.printed += &line;

            match event["type"].as_str() {
                Some("control_request") => self.decide(&event)?,
                Some("result") => return Ok(()),
                _ => {}
            }
        }
    }

    pub fn finish(mut self) -> Result<()> {
        // The client leaves when its input ends.
        drop(self.stdin);
        self.user.printed.extend(self.stdout.map_while(Result::ok));
        let status = self.child.wait()?;
        let printed = &self.user.printed;
        // Leaving plan mode can enter auto mode, whose refusals fail a session that is complete.
        let is_complete = status.success() || printed.contains("[auto_mode_unchecked]");
        let last_words = printed.get(printed.len().saturating_sub(2000)..);
        ensure!(
            is_complete,
            "the client ended with {status}: {}",
            last_words.unwrap_or(printed)
        );
        Ok(())
    }

    fn decide(&mut self, question: &Value) -> Result<()> {
        let request = &question["request"];
        self.user.asked.push(request["input"].clone());
        let decision = if request["tool_name"] == "ExitPlanMode" {
            json!({ "behavior": "allow", "updatedInput": request["input"] })
        } else {
            json!({ "behavior": "deny", "message": "No." })
        };
        self.send(&json!({
            "type": "control_response",
            "response": {
                "subtype": "success",
                "request_id": question["request_id"],
                "response": decision,
            },
        }))
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        Ok(writeln!(self.stdin, "{message}")?)
    }
}
