//! Bounds the time of work that cannot be interrupted.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Instant;

/// Reserved, not touched. The parser recurses once for each link of a chain.
const STACK_BYTES: usize = 256 << 20;

/// A thread cannot be killed, so late ones are counted, and no more start while this many still run.
const MAX_LATE_THREADS: usize = 2;

static LATE_THREADS: AtomicUsize = AtomicUsize::new(0);

/// Runs `work` on a thread with a large stack. `None` means that it was late, panicked or could not start.
pub fn run_before<T: Send + 'static>(deadline: Instant, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    if LATE_THREADS.load(Ordering::Relaxed) >= MAX_LATE_THREADS {
        return None;
    }
    let (sender, receiver) = mpsc::channel();
    let lateness = Arc::new(Mutex::new(None));
    let held_while_working = Arc::clone(&lateness);
    let worker = move || {
        let _held = held_while_working;
        // The receiver is gone if the work was late.
        let _ = sender.send(work());
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(worker).ok()?;
    let result = receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
    if result.is_none() {
        *lateness.lock().unwrap_or_else(PoisonError::into_inner) = Some(Late::count());
    }
    result
}

/// Counts one late thread until both it and its caller have let go.
struct Late;

impl Late {
    fn count() -> Self {
        LATE_THREADS.fetch_add(1, Ordering::Relaxed);
        Self
    }
}

impl Drop for Late {
    fn drop(&mut self) {
        LATE_THREADS.fetch_sub(1, Ordering::Relaxed);
    }
}
