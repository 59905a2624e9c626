//! Runs hook scripts: as Claude Code would for the live hook, and inside a sandbox for replay.
//!
//! - `process` is one run of a command, with its limits on time and output. `pipes` reads that.
//! - `named` finds the script files of a command without running it, and `reached` those that they
//!   load. `consent` keeps which of them the user has agreed to replay.
//! - `sandbox` starts a confined copy of dryhook, the `runner`, for each `session`. `view` lists
//!   what it may read, `survey` what that holds, and `mirror` copies it into a `scratch` folder.
//! - `placed` puts the session's own files there. `paths` tells where, and `moves` replaces the
//!   paths in a text. `read_watch` tells whether a script read one.
//! - `platform` and `linux` hold all that differs between systems.

pub mod consent;
#[cfg(target_os = "linux")]
mod linux;
mod mirror;
mod moves;
pub mod named;
mod paths;
mod pipes;
mod placed;
mod platform;
mod process;
mod reached;
mod read_watch;
mod runner;
mod sandbox;
mod scratch;
mod session;
mod survey;
mod view;

pub use paths::{OutsidePaths, PathMapping, RecordedPlaces, ScratchPaths};
pub use placed::{ChangedFile, PlacedFile, PlacedKind};
pub use platform::ensure_scripts_replay;
pub use process::{Launch, ScriptRun};
pub use runner::{RUNNER_COMMAND, ScriptIsolation, serve};
pub use sandbox::Sandbox;
pub use scratch::{clean_up, clean_up_on_signals};
pub use session::SandboxProcess;
