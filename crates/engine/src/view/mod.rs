//! What people are shown. Nothing here decides or changes anything.

pub(crate) mod card;
pub(crate) mod diff;
pub(crate) mod listing;
pub(crate) mod period;
pub(crate) mod report;
pub(crate) mod status;
