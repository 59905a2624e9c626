pub mod base;
pub mod protocol;
pub mod shell;
