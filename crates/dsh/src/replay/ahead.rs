//! Unpacks and parses a log on another thread, while its calls are judged on this one.

use std::sync::mpsc;
use std::{mem, panic, thread};

use crate::logs::{Log, LogEntry, Skipped, Unread};

/// Enough that the threads seldom wait for each other, and little to hold.
const BATCH: usize = 32;
const BATCHES_AHEAD: usize = 2;

pub(super) fn read_ahead(log: &Log, skipped: &mut Skipped, each: impl FnMut(LogEntry)) -> Result<(), Unread> {
    let (sender, batches) = mpsc::sync_channel(BATCHES_AHEAD);
    thread::scope(|scope| {
        let reader = scope.spawn(move || {
            let mut batch = Vec::new();
            // A send fails only if the judging has panicked.
            let read = log.read(skipped, |entry| {
                batch.push(entry);
                if batch.len() == BATCH {
                    _ = sender.send(mem::take(&mut batch));
                }
            });
            _ = sender.send(batch);
            read
        });
        batches.into_iter().flatten().for_each(each);
        reader.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}
