//! The Node binding. It converts types and decides nothing.
//!
//! A type is defined where it lives, with serde, and crosses as [`json::Json`]. One is defined here only if JavaScript
//! sees another shape than the engine holds or stores.
//!
//! Every export is marked `catch_unwind`, since a panic that reaches Node aborts the process.

pub mod assessment;
pub mod audit;
pub mod authority;
pub mod bounds;
pub mod engine;
pub mod exact;
pub mod governance;
pub mod host;
pub mod issue;
pub mod job;
pub mod json;
pub mod lifecycle;
mod log;
pub mod panel;
mod policy;
pub mod replay;
pub mod report;
pub mod review;
pub mod rules;
pub mod task_book;
pub mod text;
pub mod types;
pub mod undo;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn js_error(error: impl ToString) -> napi::Error {
    napi::Error::from_reason(error.to_string())
}
