//! What the TUI remembers between frames. Each type keeps its fields to itself, and its methods
//! say what can happen to it. None starts any work: that is left to `jobs`.

mod picker;
mod rules;
mod screen;
mod sessions;
mod timeline;

pub use picker::{Picker, PickerRow};
pub use rules::RuleList;
pub use screen::{DrawnLayout, ScreenState, Typing};
pub use sessions::{LoadId, SessionList};
pub use timeline::{Comparison, Direction, Timeline};
