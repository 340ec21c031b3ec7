//! Finds secrets in text, and masks them. Nothing here touches the disk.
//!
//! There are two ways. [`mask`] goes by patterns, such as `PASSWORD=…`, and so finds secrets that it has never seen.
//! [`Known`] holds the very values that [`values_in`] took from credential files, and finds them wherever they stand.

mod known;
mod patterns;
mod values;
mod words;

pub use known::{Known, Secret};
pub use patterns::{mask, mask_command, secrets_in};
pub use values::{Holds, private_keys_in, values_in};
