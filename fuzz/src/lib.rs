//! One module for each fuzz target. Its `check` panics if an input breaks a law. No input is ever run.

pub mod assess;
pub mod authority;
pub mod code;
pub mod logs;
pub mod rules;

/// An input that runs into a limit takes hundreds of times as long as a usual one, and reaches loop counts that no
/// other does. libFuzzer would keep it for that, favour it for being new, and soon make little else.
const WORTH_KEEPING: std::time::Duration = std::time::Duration::from_millis(10);

/// Checks an input. Returns whether it was quick enough to make others from.
pub fn is_quick(check: fn(&[u8]), input: &[u8]) -> bool {
    let start = std::time::Instant::now();
    check(input);
    start.elapsed() < WORTH_KEEPING
}

/// The text as Notepad would save it. `None` if it has a byte order mark or a carriage return already.
fn from_notepad(text: &str) -> Option<String> {
    (!text.contains(['\r', '\u{FEFF}'])).then(|| format!("\u{FEFF}{}", text.replace('\n', "\r\n")))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;

    /// So that a change which makes a check untrue shows at once, and not in the next long run.
    #[test]
    fn the_seeds_pass() {
        type Check = fn(&[u8]);
        let targets: &[(&str, Check)] = &[
            ("assess", assess::check),
            ("authority", authority::check),
            ("javascript", code::check_javascript),
            ("logs", logs::check),
            ("python", code::check_python),
            ("rules", rules::check),
        ];
        for (name, check) in targets {
            let seeds = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds").join(name)).unwrap();
            seeds.for_each(|seed| check(&fs::read(seed.unwrap().path()).unwrap()));
        }
    }
}
