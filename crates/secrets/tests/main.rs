#![cfg(test)]

mod commands;
mod known;
mod values;
