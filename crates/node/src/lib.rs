//! The Node binding. It converts types and decides nothing.
//!
//! Every export is marked `catch_unwind`, since a panic that reaches Node aborts the process.

pub mod assessment;
pub mod audit;
pub mod authority;
pub mod card;
pub mod engine;
pub mod exact;
pub mod features;
pub mod governance;
pub mod host;
pub mod issue;
mod json;
pub mod lifecycle;
mod packed;
pub mod policy;
pub mod replay;
pub mod review;
pub mod rules;
pub mod task_book;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn js_error(error: impl ToString) -> napi::Error {
    napi::Error::from_reason(error.to_string())
}
