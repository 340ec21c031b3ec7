//! Snapshots and undo, on a real disk and with the real git.
#![cfg(test)]
#![cfg(unix)]

mod faults;
mod files;
mod format;
mod git;
mod limits;
mod project;
mod random;
mod sessions;
