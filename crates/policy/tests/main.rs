//! The policy, on disks that exist only in memory or in a scratch folder. All in one binary, as each one more is linked anew.
#![cfg(test)]

mod bash;
mod cases;
mod catalogue;
mod chinese;
mod code;
mod disk;
mod effects;
mod filters;
mod guesses;
mod laws;
mod limits;
mod patch;
mod powershell;
mod protect;
mod recipes;
mod rules;
mod scope;
mod shell;
mod support;
mod tools;
mod windows;
