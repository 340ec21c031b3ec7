//! The gates and their wording. All in one binary, as each one more is linked anew.
#![cfg(test)]

mod classifier;
mod gates;
mod memory;
mod wording;
