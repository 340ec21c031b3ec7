//! Tells a call that is slow to read from a machine that stalled while reading it.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use warrant_policy::Reason;

/// Far more than an ordinary call takes, and far less than any deadline.
const LITTLE_WORK: Duration = Duration::from_millis(15);
const MAX_TRIES: usize = 4;

/// Deadlines are in wall-clock time, which a busy machine spends for us. So a reading that ran out of time with little
/// work done is taken again.
pub(crate) fn despite_stalls<T>(read: impl Fn() -> T, reasons: impl Fn(&T) -> &[Reason]) -> T {
    for _ in 1..MAX_TRIES {
        let (began, worked) = (Instant::now(), ProcessTime::try_now());
        let reading = read();
        let was_stalled = reasons(&reading).iter().any(Reason::is_limit)
            && began.elapsed() > 2 * LITTLE_WORK
            && worked.and_then(|start| start.try_elapsed()).is_ok_and(|work| work < LITTLE_WORK);
        if !was_stalled {
            return reading;
        }
    }
    read()
}
