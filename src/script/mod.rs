//! Runs hook scripts: as Claude Code would for the live hook, and inside a sandbox for replay.
//!
//! - `process` is one run of a command, with its limits on time and output.
//! - `named` finds the script files of a command without running it, and `reached` those that they
//!   load. `consent` keeps which of them the user has agreed to replay.
//! - `sandbox` starts a confined copy of dryhook, the `runner`, in a `scratch` folder with a `home`
//!   of its own.
//! - `platform` holds all that differs between systems.

pub mod consent;
mod home;
pub mod named;
mod platform;
mod process;
mod reached;
mod runner;
mod sandbox;
mod scratch;

pub use process::{Launch, ScriptRun};
pub use runner::{RUNNER_COMMAND, SandboxProcess, ScriptIsolation, serve};
pub use sandbox::Sandbox;
pub use scratch::{clean_up, clean_up_on_signals};
