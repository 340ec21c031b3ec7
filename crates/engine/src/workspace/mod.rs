//! The disk, git and the clock.

pub(crate) mod machine;
pub(crate) mod manifest;
