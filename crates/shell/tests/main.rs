//! The parsers and their fence. All in one binary, as each one more is linked anew.
#![cfg(test)]

mod bash;
mod powershell;
