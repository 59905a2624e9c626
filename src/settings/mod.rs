//! Reading, checking and editing `settings.json`, and the lock file beside it.

mod commands;
mod docs;
pub mod doctor;
pub mod export;
pub mod hooks;
mod lock;
mod plan;
mod register;
mod scope;
mod splice;

pub use lock::{Lock, LockedRule};
pub use plan::{FileChange, Plan};
pub use register::is_registered;
pub use scope::{Scope, ScopeFiles};
