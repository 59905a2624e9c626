//! A stand-in for the Messages API on loopback, which plays back scripted turns.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{io, thread};

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

use crate::isolation::HOME;
use crate::turn::{Turn, say};

/// How long a real model takes at the least. With less, the transcript lags more than it ever
/// does in use.
const THINKING: Duration = Duration::from_millis(250);
/// The tokens in a context before its first message.
const EMPTY_DEPTH: u32 = 3_000;
/// As a call's `file_path`, it stands for the plan file, whose name the client makes up.
pub const PLAN_FILE: &str = "(the plan file)";

pub struct Model {
    pub port: u16,
    playback: Arc<Mutex<Playback>>,
}

impl Model {
    /// Starts the server, which runs until the process ends.
    pub fn start() -> Result<Self> {
        let server = Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?;
        let model = Self {
            port: server.server_addr().to_ip().context("no port")?.port(),
            playback: Arc::default(),
        };

        let playback = Arc::clone(&model.playback);
        thread::spawn(move || {
            for request in server.incoming_requests() {
                // A delayed answer to a subagent must not hold up the main agent.
                let playback = Arc::clone(&playback);
                thread::spawn(move || respond(request, &playback));
            }
        });
        Ok(model)
    }

    /// Answers the prompt with these turns, one for each request, and after them with "Done."
    pub fn script(&self, prompt: &str, turns: Vec<Turn>) {
        let mut playback = self.playback.lock().unwrap();
        playback.turns.insert(prompt.into(), turns.into());
    }

    /// Makes the ids of messages and calls differ from those of other recordings.
    pub fn prefix_ids(&self, prefix: &'static str) {
        self.playback.lock().unwrap().id_prefix = prefix;
    }

    pub fn has_heard(&self, text: &str) -> bool {
        self.playback.lock().unwrap().heard.contains(text)
    }
}

fn respond(mut request: Request, playback: &Mutex<Playback>) -> io::Result<()> {
    let body = ApiRequest(serde_json::from_reader(request.as_reader()).unwrap_or_default());
    if request.url().split('?').next() != Some("/v1/messages") {
        return request.respond(Response::from_string("{}").with_status_code(404));
    }

    let (message, delay) = playback.lock().unwrap().answer(&body);
    thread::sleep(THINKING + delay);

    let (content_type, text) = if body.wants_stream() {
        ("text/event-stream", event_stream(&message))
    } else {
        ("application/json", message.to_string())
    };
    let header = Header::from_bytes("Content-Type", content_type).unwrap();
    request.respond(Response::from_string(text).with_header(header))
}

/// The body of a request to the Messages API.
struct ApiRequest(Value);

impl ApiRequest {
    fn wants_stream(&self) -> bool {
        self.0["stream"] == true
    }

    /// The messages, other than the model's own.
    fn sent(&self) -> impl Iterator<Item = &Value> {
        items(&self.0["messages"]).filter(|message| message["role"] != "assistant")
    }

    /// The texts of the sent messages, oldest first.
    fn texts(&self) -> Vec<&str> {
        let mut texts = Vec::new();
        for message in self.sent() {
            match &message["content"] {
                Value::String(text) => texts.push(text.as_str()),
                blocks => texts.extend(items(blocks).filter_map(|block| block["text"].as_str())),
            }
        }
        texts
    }

    /// The client also asks the model on its own account, as for a title, and then offers no
    /// tool of its own.
    fn is_from_an_agent(&self) -> bool {
        items(&self.0["tools"]).any(|tool| tool["input_schema"].is_object())
    }

    /// A subagent cannot start another.
    fn is_from_the_main_agent(&self) -> bool {
        items(&self.0["tools"]).any(|tool| tool["name"] == "Agent")
    }
}

/// What the model has yet to say, and what it has been told.
#[derive(Default)]
struct Playback {
    /// By the prompt that they answer.
    turns: BTreeMap<String, VecDeque<Turn>>,
    /// Everything that the model was sent, other than its own words.
    heard: String,
    id_prefix: &'static str,
    messages: u32,
    main_depth: Option<u32>,
    /// The depth of all other contexts, which are not told apart.
    side_depth: Option<u32>,
}

impl Playback {
    /// The next message, and how long to hold it back.
    fn answer(&mut self, request: &ApiRequest) -> (Value, Duration) {
        self.heard.extend(request.sent().map(Value::to_string));
        self.messages += 1;
        let turn = self.next_turn(request).unwrap_or_else(|| say("Done."));
        let depth = self.deepen(request, turn.depth);

        let id = format!("{}{:03}", self.id_prefix, self.messages);
        let mut content = turn.blocks;
        let mut stop_reason = "end_turn";
        for (index, block) in content.iter_mut().enumerate() {
            if block["type"] == "tool_use" {
                block["id"] = format!("toolu_{id}{index}").into();
                stop_reason = "tool_use";
            }
            if block["input"]["file_path"] == PLAN_FILE {
                block["input"]["file_path"] = self.plan_file().into();
            }
        }

        let message = json!({
            "id": format!("msg_{id}"),
            "type": "message",
            "role": "assistant",
            "model": request.0["model"],
            "content": content,
            "stop_reason": stop_reason,
            // The three counts add up to the depth.
            "usage": {
                "input_tokens": 10,
                "cache_read_input_tokens": depth - 90,
                "output_tokens": 80,
            },
        });
        (message, turn.delay)
    }

    /// The next turn for the latest scripted prompt in the conversation.
    fn next_turn(&mut self, request: &ApiRequest) -> Option<Turn> {
        if !request.is_from_an_agent() {
            return None;
        }
        let mut texts = request.texts().into_iter().map(str::trim);
        let prompt = texts.rfind(|text| self.turns.contains_key(*text))?;
        self.turns.get_mut(prompt)?.pop_front()
    }

    /// The plan file that the model was last told of.
    fn plan_file(&self) -> &str {
        let folder = format!("{HOME}/.claude/plans/");
        let named = &self.heard[self.heard.rfind(&folder).unwrap_or(self.heard.len())..];
        named.split_inclusive(".md").next().unwrap_or_default()
    }

    /// The new depth of the request's context.
    fn deepen(&mut self, request: &ApiRequest, scripted: Option<u32>) -> u32 {
        let depth = if request.is_from_the_main_agent() {
            &mut self.main_depth
        } else {
            &mut self.side_depth
        };

        // Uneven steps look more like a real session.
        let step = 350 * (self.messages % 4 + 1);
        let grown = depth.unwrap_or(EMPTY_DEPTH) + step;
        *depth.insert(scripted.unwrap_or(grown))
    }
}

/// The message as server-sent events.
fn event_stream(message: &Value) -> String {
    let mut opening = message.clone();
    opening["content"] = json!([]);
    opening["stop_reason"] = Value::Null;

    let mut events = vec![json!({ "type": "message_start", "message": opening })];
    for (index, block) in items(&message["content"]).enumerate() {
        events.extend(block_events(index, block));
    }
    events.push(json!({
        "type": "message_delta",
        "delta": { "stop_reason": message["stop_reason"] },
        "usage": message["usage"],
    }));
    events.push(json!({ "type": "message_stop" }));

    events.iter().map(server_sent).collect()
}

/// A streamed block starts empty, and gets its whole text or input in one delta.
fn block_events(index: usize, block: &Value) -> [Value; 3] {
    let mut empty = block.clone();
    let delta = if block["text"].is_string() {
        empty["text"] = json!("");
        json!({ "type": "text_delta", "text": block["text"] })
    } else {
        empty["input"] = json!({});
        json!({ "type": "input_json_delta", "partial_json": block["input"].to_string() })
    };

    [
        json!({ "type": "content_block_start", "index": index, "content_block": empty }),
        json!({ "type": "content_block_delta", "index": index, "delta": delta }),
        json!({ "type": "content_block_stop", "index": index }),
    ]
}

pub fn server_sent(event: &Value) -> String {
    let name = event["type"].as_str().unwrap_or_default();
    format!("event: {name}\ndata: {event}\n\n")
}

/// The items of an array. Any other value has none.
fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
