//! A stand-in for OpenAI's Responses API on loopback, which plays back scripted moves.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::{io, thread};

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

/// One answer of the model, as an output item that still lacks its id.
pub struct Move(Value);

impl Move {
    pub fn say(text: &str) -> Self {
        let content = json!([{ "type": "output_text", "text": text }]);
        Self(json!({ "type": "message", "role": "assistant", "content": content }))
    }

    pub fn call(tool: &str, input: Value) -> Self {
        Self(json!({ "type": "function_call", "name": tool, "arguments": input.to_string() }))
    }

    /// A call of a tool that takes free text.
    pub fn call_with_text(tool: &str, text: &str) -> Self {
        Self(json!({ "type": "custom_tool_call", "name": tool, "input": text }))
    }

    /// A patch that adds these files, each with one line.
    pub fn add_files(files: &[(&str, &str)]) -> Self {
        let mut patch = String::from("*** Begin Patch\n");
        for (path, line) in files {
            patch += &format!("*** Add File: {path}\n+{line}\n");
        }
        Self::call_with_text("apply_patch", &format!("{patch}*** End Patch\n"))
    }
}

pub struct ResponsesModel {
    pub url: String,
    script: Arc<Mutex<MoveScript>>,
}

#[derive(Default)]
struct MoveScript {
    moves: VecDeque<Move>,
    requests: usize,
    /// The conversation as the last request had it.
    conversation: String,
}

impl ResponsesModel {
    /// Starts the server, which runs until the process ends. After the moves, it says "Done."
    pub fn start(moves: Vec<Move>) -> Result<Self> {
        let server = Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?;
        let address = server.server_addr().to_ip().context("no port")?;
        let script = Arc::new(Mutex::new(MoveScript {
            moves: moves.into(),
            ..MoveScript::default()
        }));

        let served = Arc::clone(&script);
        thread::spawn(move || {
            for request in server.incoming_requests() {
                // A client that hangs up shows in the scenario's checks.
                let _ = served.lock().unwrap().respond(request);
            }
        });
        let url = format!("http://{address}/v1");
        Ok(Self { url, script })
    }

    /// How often the text stands in the conversation.
    pub fn times_heard(&self, text: &str) -> usize {
        self.conversation().matches(text).count()
    }

    pub fn conversation(&self) -> String {
        self.script.lock().unwrap().conversation.clone()
    }
}

impl MoveScript {
    fn respond(&mut self, mut request: Request) -> io::Result<()> {
        if !request.url().ends_with("/responses") {
            return request.respond(Response::empty(404));
        }
        let body: Value = serde_json::from_reader(request.as_reader())?;
        self.conversation = body["input"].to_string();

        let header = Header::from_bytes("Content-Type", "text/event-stream").unwrap();
        request.respond(Response::from_string(self.next_events()).with_header(header))
    }

    fn next_events(&mut self) -> String {
        self.requests += 1;
        let number = self.requests;
        let Move(mut item) = self.moves.pop_front().unwrap_or_else(|| Move::say("Done."));
        if item["type"] == "message" {
            item["id"] = json!(format!("msg_{number}"));
        } else {
            item["call_id"] = json!(format!("call_{number}"));
        }

        let id = format!("resp_{number}");
        let whole = json!({
            "id": id,
            "status": "completed",
            "output": [item],
            "usage": { "input_tokens": 9, "output_tokens": 1, "total_tokens": 10 },
        });
        let events = [
            json!({ "type": "response.created", "response": { "id": id } }),
            json!({ "type": "response.output_item.done", "item": item }),
            json!({ "type": "response.completed", "response": whole }),
        ];
        events.iter().map(crate::model::server_sent).collect()
    }
}
