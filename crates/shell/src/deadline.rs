//! Bounds the time of work that cannot be interrupted.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Reserved, not touched. The parser recurses once for each link of a chain.
const STACK_BYTES: usize = 256 << 20;

/// A thread cannot be killed, so late ones are counted, and no more start while this many still run.
const MAX_LATE_THREADS: usize = 2;

/// Starting a thread costs more than most work, so one is kept. Longer work may have touched much of its stack.
const KEPT_AFTER_AT_MOST: Duration = Duration::from_millis(10);

static LATE_THREADS: AtomicUsize = AtomicUsize::new(0);
static IDLE_THREAD: Mutex<Option<Worker>> = Mutex::new(None);

/// Its thread ends once this is dropped and its work is done.
type Worker = Sender<Box<dyn FnOnce() + Send>>;

/// Runs `work` on a thread with a large stack. `None` means that it was late, panicked or could not start.
pub fn run_before<T: Send + 'static>(deadline: Instant, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    if LATE_THREADS.load(Ordering::Relaxed) >= MAX_LATE_THREADS {
        return None;
    }
    let began = Instant::now();
    let (sender, receiver) = mpsc::sync_channel(1);
    let lateness = Arc::new(Mutex::new(None));
    let held_while_working = Arc::clone(&lateness);
    let job = move || {
        let _held = held_while_working;
        // The receiver is gone if the work was late.
        let _ = sender.send(work());
    };
    let idle = locked(&IDLE_THREAD).take();
    let worker = idle.or_else(start_worker)?;
    worker.send(Box::new(job)).ok()?;
    let result = receiver.recv_timeout(deadline.saturating_duration_since(began)).ok();
    if result.is_none() {
        *locked(&lateness) = Some(Late::count());
    } else if began.elapsed() <= KEPT_AFTER_AT_MOST {
        *locked(&IDLE_THREAD) = Some(worker);
    }
    result
}

fn start_worker() -> Option<Worker> {
    let (worker, jobs): (Worker, _) = mpsc::channel();
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| jobs.into_iter().for_each(|job| job())).ok()?;
    Some(worker)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
