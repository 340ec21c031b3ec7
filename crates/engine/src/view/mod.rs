//! What people are shown. Nothing here decides, and only the panel's Undo changes anything.

pub(crate) mod card;
pub(crate) mod decisions;
pub(crate) mod diff;
pub(crate) mod listing;
mod marks;
pub(crate) mod period;
pub(crate) mod report;
pub(crate) mod status;
pub(crate) mod task;
pub(crate) mod work;
