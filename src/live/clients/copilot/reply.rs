//! The model's last message, which Copilot CLI gives only in its transcript.

use std::path::Path;
use std::thread;
use std::time::Duration;

use serde_json::Value;

use crate::base::files;

/// The transcript is written a moment after the event, so it is looked at this often.
const ATTEMPTS: usize = 40;
const PAUSE: Duration = Duration::from_millis(25);

/// `None` if the transcript does not reach the time of the Stop, since its last message may then
/// be an older one.
pub fn last(transcript: &Path, stop_time: &Value) -> Option<String> {
    for _ in 0..ATTEMPTS {
        let text = files::read(transcript).ok()?.unwrap_or_default();
        let lines = text.lines().rev();
        let mut records = lines.filter_map(|line| serde_json::from_str::<Value>(line).ok());

        let mut latest = records.clone().map(|record| record["timestamp"].clone());
        // Times in this format sort as text.
        if latest
            .next()
            .is_some_and(|time| time.as_str() >= stop_time.as_str())
        {
            let message = records.find(is_main_agents_message)?;
            return message["data"]["content"].as_str().map(String::from);
        }
        thread::sleep(PAUSE);
    }
    None
}

fn is_main_agents_message(record: &Value) -> bool {
    record["type"] == "assistant.message" && record["agentId"].is_null()
}
