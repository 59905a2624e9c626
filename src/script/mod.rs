//! Runs hook scripts: as Claude Code would for the live hook, and inside a sandbox for replay.

pub mod consent;
mod home;
pub mod named;
mod platform;
mod process;
mod room;

pub use platform::clean_up_on_signals;
pub use process::{Launch, ScriptRun};
pub use room::{RUNNER_COMMAND, Sandbox, SandboxProcess, clean_up, serve};
