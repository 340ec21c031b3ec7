//! The user's and the project's rules files: finding them, keeping them current, and saying what is wrong with them.

mod book;
mod file;
mod history;
mod source;

pub use book::RuleBook;
pub use file::RuleFile;
