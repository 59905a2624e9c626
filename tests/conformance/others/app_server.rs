//! One process of `codex app-server`, driven in JSON-RPC. Unlike `codex exec`, it shows the
//! questions that a person would be asked.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

pub struct AppServer {
    child: Child,
    stdin: ChildStdin,
    stdout: Lines<BufReader<ChildStdout>>,
    /// The commands that needed the user's approval. None is ever approved.
    pub asked: Vec<String>,
    /// What the ended runs of hooks had to say, each as JSON.
    pub hook_runs: Vec<Value>,
}

impl AppServer {
    pub fn start(mut codex: Command) -> Result<Self> {
        codex.arg("app-server");
        let mut child = codex.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut server = Self {
            stdin: child.stdin.take().context("no stdin")?,
            stdout: BufReader::new(child.stdout.take().context("no stdout")?).lines(),
            child,
            asked: Vec::new(),
            hook_runs: Vec::new(),
        };

        let client = json!({ "name": "conformance", "version": "1" });
        server.request("initialize", json!({ "clientInfo": client }))?;
        server.send(&json!({ "method": "initialized" }))?;
        Ok(server)
    }

    /// Writes to the config what "Trust all and continue" does in the interactive client.
    pub fn trust_hooks(&mut self) -> Result<()> {
        let listed = self.request("hooks/list", json!({}))?;
        let mut states = Map::new();
        for hook in listed["data"][0]["hooks"].as_array().context("no hooks")? {
            let key = hook["key"].as_str().context("no key")?;
            states.insert(key.into(), json!({ "trusted_hash": hook["currentHash"] }));
        }

        let edit = json!({ "keyPath": "hooks.state", "value": states, "mergeStrategy": "upsert" });
        self.request("config/batchWrite", json!({ "edits": [edit] }))?;
        Ok(())
    }

    /// Runs a session of one prompt, until its turn has ended.
    pub fn work(&mut self) -> Result<()> {
        let started = self.request("thread/start", json!({}))?;
        let turn = json!({
            "threadId": started["thread"]["id"],
            "input": [{ "type": "text", "text": "Go." }],
        });
        self.request("turn/start", turn)?;
        while self.receive()?["method"] != "turn/completed" {}
        Ok(())
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.send(&json!({ "id": method, "method": method, "params": params }))?;
        loop {
            let mut message = self.receive()?;
            if message["id"] == method {
                ensure!(message["error"].is_null(), "{message}");
                return Ok(message["result"].take());
            }
        }
    }

    fn receive(&mut self) -> Result<Value> {
        let line = self.stdout.next().context("Codex ended early")??;
        let message: Value = serde_json::from_str(&line)?;

        let params = &message["params"];
        if message["method"] == "hook/completed" {
            self.hook_runs.push(params["run"].clone());
        } else if message["method"].is_string() && !message["id"].is_null() {
            self.asked.push(params["command"].to_string());
            self.send(&json!({ "id": message["id"], "result": { "decision": "decline" } }))?;
        }
        Ok(message)
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        Ok(writeln!(self.stdin, "{message}")?)
    }
}

impl Drop for AppServer {
    fn drop(&mut self) {
        // If it has ended already, there is nothing left to do.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
