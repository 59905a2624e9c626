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
//! | `switched_off` | the settings that keep all hooks from running |
//! | `obstacles` | why an export would have no effect |
//! | `groups` | the entries that a lock's rules need in the settings |
//! | `register` | putting those entries in, and taking them out |
//! | `registration` | a lock and its settings together, and the relay for subfolders |
//! | `codex` | the registration for Codex |
//! | `client_gaps` | what another client cannot do of a rule |
//! | `docs` | the rules' reasons in CLAUDE.md and SKILL.md |
//! | `compare` | how the settings and the docs differ from the lock |
//! | `recovery` | what earlier exports did, if their lock is damaged or gone |
//! | `leftovers` | what an export or a removal leaves at work |
//! | `min_client` | the oldest client that the project's settings promise to work with |
//! | `export` | the plan of an export or a removal |
//! | `check` | how an installation differs from the drafts |
//! | `doctor` | the checks of what is installed |

mod check;
pub mod client_gaps;
pub mod codex;
mod compare;
mod docs;
pub mod doctor;
pub mod export;
mod finding;
mod groups;
pub mod hooks;
mod leftovers;
pub mod live_command;
mod lock;
mod min_client;
mod obstacles;
mod plan;
mod reach;
mod recovery;
mod register;
mod registration;
mod scope;
mod splice;
mod switched_off;

pub use check::{InstallationCheck, check_installation};
pub use compare::StaleFile;
pub use export::ScopedRule;
pub use finding::{Finding, FindingCode, Severity};
pub use live_command::is_registered;
pub use lock::{Lock, LockedRule};
pub use obstacles::{find as find_obstacles, in_session as find_obstacles_in_session};
pub use plan::{ClientNeed, FileChange, Plan};
pub use reach::Reach;
pub use registration::Subfolders;
pub use scope::{Scope, ScopeFiles};
