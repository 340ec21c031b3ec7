//! The disk, git and the clock.

pub(crate) mod git;
pub(crate) mod ignores;
pub(crate) mod machine;
pub(crate) mod manifest;
