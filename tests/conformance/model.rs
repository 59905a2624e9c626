//! A stand-in for the Messages API on loopback, which plays back scripted turns.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

/// How long a real model takes at the least. With less, the transcript lags more than it ever does in use.
const THINKING: Duration = Duration::from_millis(250);

/// One assistant message.
#[derive(Clone, Default)]
pub struct Turn {
    blocks: Vec<Value>,
    depth: Option<u32>,
    delay: Duration,
}

pub fn say(text: &str) -> Turn {
    Turn {
        blocks: vec![json!({ "type": "text", "text": text })],
        ..Turn::default()
    }
}

pub fn call(tool: &str, input: Value) -> Turn {
    Turn {
        blocks: vec![json!({ "type": "tool_use", "name": tool, "input": input })],
        ..Turn::default()
    }
}

pub fn bash(command: &str) -> Turn {
    call("Bash", json!({ "command": command }))
}

pub fn read(file: &str) -> Turn {
    call(
        "Read",
        json!({ "file_path": format!("{}/{file}", crate::rig::PROJECT) }),
    )
}

pub fn write(file: &str, content: &str) -> Turn {
    call(
        "Write",
        json!({ "file_path": format!("{}/{file}", crate::rig::PROJECT), "content": content }),
    )
}

pub fn edit(file: &str, old: &str, new: &str) -> Turn {
    call(
        "Edit",
        json!({ "file_path": format!("{}/{file}", crate::rig::PROJECT), "old_string": old, "new_string": new }),
    )
}

pub fn agent(kind: &str, description: &str, prompt: &str, in_background: bool) -> Turn {
    call(
        "Agent",
        json!({ "subagent_type": kind, "description": description, "prompt": prompt, "run_in_background": in_background }),
    )
}

impl Turn {
    /// Both in one message.
    pub fn and(mut self, other: Self) -> Self {
        self.blocks.extend(other.blocks);
        self
    }

    /// With the context this many tokens deep.
    pub fn at(self, depth: u32) -> Self {
        Self {
            depth: Some(depth),
            ..self
        }
    }

    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }
}

#[derive(Default)]
pub struct Script {
    /// By the prompt that they answer.
    pub turns: BTreeMap<String, VecDeque<Turn>>,
    /// Everything that the model was sent, other than its own words.
    pub heard: String,
    /// Makes ids differ between recordings.
    pub id_prefix: &'static str,
    depths: BTreeMap<bool, u32>,
    messages: usize,
}

/// Starts the server, and returns its port.
pub fn serve(script: Arc<Mutex<Script>>) -> Result<u16> {
    let server = Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?;
    let port = server.server_addr().to_ip().context("no port")?.port();
    thread::spawn(move || {
        for mut request in server.incoming_requests() {
            let script = script.clone();
            thread::spawn(move || {
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                if request.url().split('?').next() != Some("/v1/messages") {
                    return request.respond(Response::from_string("{}").with_status_code(404));
                }
                let (message, delay) = script.lock().unwrap().answer(&body);
                thread::sleep(THINKING + delay);
                let (kind, text) = if body["stream"] == true {
                    ("text/event-stream", stream(&message))
                } else {
                    ("application/json", message.to_string())
                };
                request.respond(
                    Response::from_string(text)
                        .with_header(Header::from_bytes("Content-Type", kind).unwrap()),
                )
            });
        }
    });
    Ok(port)
}

impl Script {
    fn answer(&mut self, request: &Value) -> (Value, Duration) {
        let sent = || {
            request["messages"]
                .as_array()
                .into_iter()
                .flatten()
                .filter(|message| message["role"] != "assistant")
        };
        self.heard.extend(sent().map(Value::to_string));
        let texts = sent().flat_map(|message| {
            let blocks = message["content"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|block| block["text"].as_str());
            message["content"].as_str().into_iter().chain(blocks)
        });
        let has_tools = request["tools"]
            .as_array()
            .is_some_and(|tools| tools.iter().any(|tool| tool["input_schema"].is_object()));
        let prompt = texts
            .map(str::trim)
            .rfind(|text| has_tools && self.turns.contains_key(*text));
        let turn = prompt
            .and_then(|prompt| self.turns.get_mut(prompt)?.pop_front())
            .unwrap_or_else(|| say("Done."));
        self.messages += 1;
        let can_delegate = request["tools"]
            .as_array()
            .into_iter()
            .flatten()
            .any(|tool| tool["name"] == "Agent");
        let depth = self.depths.entry(can_delegate).or_insert(3_000);
        *depth = turn
            .depth
            .unwrap_or(*depth + 350 * (self.messages as u32 % 4 + 1));
        let mut content = turn.blocks;
        let mut stop_reason = "end_turn";
        for (index, block) in content
            .iter_mut()
            .enumerate()
            .filter(|(_, block)| block["type"] == "tool_use")
        {
            block["id"] = format!("toolu_{}{:03}{index}", self.id_prefix, self.messages).into();
            stop_reason = "tool_use";
        }
        let message = json!({
            "id": format!("msg_{}{:03}", self.id_prefix, self.messages),
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": content,
            "stop_reason": stop_reason,
            "usage": { "input_tokens": 10, "cache_read_input_tokens": *depth - 90, "output_tokens": 80 },
        });
        (message, turn.delay)
    }
}

fn stream(message: &Value) -> String {
    let mut opening = message.clone();
    (opening["content"], opening["stop_reason"]) = (json!([]), Value::Null);
    let mut events = vec![json!({ "type": "message_start", "message": opening })];
    for (index, block) in message["content"]
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
    {
        let mut empty = block.clone();
        let delta = match block["text"].is_string() {
            true => {
                json!({ "type": "text_delta", "text": std::mem::replace(&mut empty["text"], json!("")) })
            }
            false => {
                json!({ "type": "input_json_delta", "partial_json": std::mem::replace(&mut empty["input"], json!({})).to_string() })
            }
        };
        events
            .push(json!({ "type": "content_block_start", "index": index, "content_block": empty }));
        events.push(json!({ "type": "content_block_delta", "index": index, "delta": delta }));
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    events.push(json!({ "type": "message_delta", "delta": { "stop_reason": message["stop_reason"] }, "usage": message["usage"] }));
    events.push(json!({ "type": "message_stop" }));
    events
        .iter()
        .map(|event| {
            format!(
                "event: {}\ndata: {event}\n\n",
                event["type"].as_str().unwrap_or_default()
            )
        })
        .collect()
}
