//! Bounds the time of work whose steps cannot be counted.

use std::cell::{Cell, OnceCell};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use cpu_time::{ProcessTime, ThreadTime};

/// Most readings end sooner than this, and so never pay for reading the processor's clock.
const TICK: Duration = Duration::from_millis(5);

/// A disk that hangs uses no processor time, so the wall clock has the last word, at this multiple of the allowance.
const WALL_CLOCK_FACTOR: u32 = 25;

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

/// An allowance of processor time. A busy machine makes the work take longer, but does not make it late.
#[derive(Debug)]
pub struct Deadline {
    began: Instant,
    allowance: Duration,
    /// This thread's clock, read at the first look after one tick.
    start: OnceCell<Option<ThreadTime>>,
    /// What [`run_before`] has used on another thread.
    used_elsewhere: Cell<Duration>,
}

impl Deadline {
    pub fn after(allowance: Duration) -> Self {
        Self { began: Instant::now(), allowance, start: OnceCell::new(), used_elsewhere: Cell::default() }
    }

    pub fn is_past(&self) -> bool {
        let elapsed = self.began.elapsed();
        let start = (elapsed >= TICK).then(|| *self.start.get_or_init(|| ThreadTime::try_now().ok())).flatten();
        let used =
            || start.and_then(|it| it.try_elapsed().ok()).map_or(elapsed, |here| here + self.used_elsewhere.get());
        elapsed > self.allowance && (elapsed > self.allowance * WALL_CLOCK_FACTOR || used() + TICK > self.allowance)
    }
}

/// Runs `work` on a thread with a large stack. `None` means that it was late, panicked or could not start.
pub fn run_before<T: Send + 'static>(
    deadline: &Deadline,
    work: impl FnOnce(&Deadline) -> T + Send + 'static,
) -> Option<T> {
    if LATE_THREADS.load(Ordering::Relaxed) >= MAX_LATE_THREADS {
        return None;
    }
    let (began, allowance) = (Instant::now(), deadline.allowance);
    let (sender, receiver) = mpsc::sync_channel(1);
    let lateness = Arc::new(Mutex::new(None));
    let held_while_working = Arc::clone(&lateness);
    let job = move || {
        let _held = held_while_working;
        // The receiver is gone if the work was late.
        let _ = sender.send(work(&Deadline::after(allowance)));
    };
    let idle = locked(&IDLE_THREAD).take();
    let worker = idle.or_else(start_worker)?;
    worker.send(Box::new(job)).ok()?;
    // Another thread's clock cannot be read, so the whole process's stands in for it.
    let (process, used_before) = (ProcessTime::try_now(), deadline.used_elsewhere.get());
    let result = loop {
        let received = receiver.recv_timeout(TICK);
        let used = process.as_ref().ok().and_then(|start| start.try_elapsed().ok()).unwrap_or(Duration::MAX);
        deadline.used_elsewhere.set(used_before + used.min(began.elapsed()));
        match received {
            Err(RecvTimeoutError::Timeout) if !deadline.is_past() => {}
            result => break result.ok(),
        }
    };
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
