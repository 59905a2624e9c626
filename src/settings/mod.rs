//! Reading, checking and editing `settings.json`, and the lock file beside it.
//!
//! Each part uses only those above it:
//!
//! | part | owns |
//! |---|---|
//! | `scope` | where the settings files and their locks are |
//! | `live_command` | the command that starts the live hook |
//! | `finding` | the kinds of fault, and how one is told |
//! | `splice` | editing JSON so that every other byte stays |
//! | `plan` | changes to files, worked out before any is made |
//! | `lock` | the rules as they were exported |
//! | `reach` | which files count in a session, by the folder in which it begins |
//! | `hooks` | reading the hooks that are installed |
//! | `groups` | the entries that a lock's rules need in the settings |
//! | `register` | putting those entries in, and taking them out |
//! | `docs` | the rules' reasons in CLAUDE.md and SKILL.md |
//! | `export` | the plan of an export or a removal |
//! | `doctor` | the checks of what is installed |

mod docs;
pub mod doctor;
pub mod export;
mod finding;
mod groups;
pub mod hooks;
mod live_command;
mod lock;
mod plan;
mod reach;
mod register;
mod scope;
mod splice;
mod switched_off;

pub use export::ScopedRule;
pub use finding::{Finding, FindingCode, Severity};
pub use live_command::is_registered;
pub use lock::{Lock, LockedRule};
pub use plan::{ClientNeed, FileChange, Plan};
pub use reach::Reach;
pub use scope::{Scope, ScopeFiles};
