//! Bounds on one assessment. Input past any of them is dangerous, since it was not read.

use std::time::Duration;

use warrant_shell::Limit;

pub const MAX_COMMAND_BYTES: usize = 1 << 20;
pub const MAX_SCRIPT_BYTES: usize = 1 << 20;

/// Counts compound commands, wrappers, function calls and scripts together.
pub const MAX_DEPTH: usize = 96;

/// Of one command, after expansion.
pub const MAX_ARGUMENTS: usize = 10_000;
pub const MAX_EXPANDED_BYTES: usize = 2 * MAX_COMMAND_BYTES;

/// These are read in one go, with no look at the clock: a command's flags, a sed, awk or jq program, and a query.
pub const MAX_FLAGS: usize = 2_000;
pub const MAX_SNIPPET_BYTES: usize = 32 << 10;
pub const MAX_QUERY_BYTES: usize = 64 << 10;

/// A task runner's file is also parsed in one go. A larger one is unknown.
pub const MAX_RECIPE_FILE_BYTES: usize = 128 << 10;

/// The steps and the processor time for a call. A step is one node of syntax, one program or one path, so a simple
/// command takes about three. The time leaves room under the 250 ms for which a reading may hold the event loop.
pub const CALL_BUDGET: (usize, Duration) = (32_000, Duration::from_millis(190));
/// The same for the reason that an agent gives for an escalation.
pub const REASON_BUDGET: (usize, Duration) = (4_000, Duration::from_millis(40));

/// A command costs one more step for each of these: bytes in its words, and variables that it may have to copy.
pub const BYTES_PER_STEP: usize = 512;
pub const VARIABLES_PER_STEP: usize = 64;

/// For all the Python and JavaScript of one call. Past these the rest is unknown and not dangerous, as an ordinary
/// script may be large. A step is one node of syntax or one value, and the time is part of the call's.
pub const MAX_CODE_BYTES: usize = 320 << 10;
pub const CODE_STEPS: usize = 400_000;
pub const CODE_TIME: Duration = Duration::from_millis(130);
pub const MAX_CODE_DEPTH: usize = 120;
pub const MAX_NESTED_PROGRAMS: usize = 3;
/// Code leaves this many of the call's steps to the commands after it.
pub const STEPS_KEPT_FROM_CODE: usize = 2_000;

pub const TOO_LARGE: &str = "it is over 1 MB";
pub const SLOW_PATTERN: &str = "a danger pattern takes too long to match it";

pub fn describe(limit: Limit) -> &'static str {
    match limit {
        Limit::Nesting => "it nests too deeply, or calls itself",
        Limit::Expansion => "it is too long, or expands to too much",
        Limit::Time => "it takes too long to read",
    }
}
