pub mod base;
pub mod facts;
pub mod protocol;
pub mod rule;
pub mod shell;
pub mod transcript;
