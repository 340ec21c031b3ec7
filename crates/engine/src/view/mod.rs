//! What people are shown. Nothing here decides or changes anything.

pub(crate) mod card;
pub(crate) mod diff;
mod protect_status;
pub(crate) mod report;
pub(crate) mod status;
