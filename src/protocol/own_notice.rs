//! The messages by which dryhook's registered command tells of its own trouble. It always exits 0,
//! so a transcript has no other sign of that.

const FAILURE_PREFIX: &str = "dryhook hook: ";

/// How the live hook words a failure.
pub fn failure(cause: &str) -> String {
    format!("{FAILURE_PREFIX}{cause}")
}

/// Whether it is the message that the registered command gives without the binary.
pub fn tells_of_missing_binary(message: &str) -> bool {
    message.contains("dryhook is not installed") && message.contains("so the rules")
}

pub fn tells_of_failure(message: &str) -> bool {
    message.starts_with(FAILURE_PREFIX) || tells_of_missing_binary(message)
}
