//! One module for each fuzz target. Its `check` panics if an input breaks a law. No input is ever run.

pub mod assess;
pub mod authority;
pub mod logs;
pub mod rules;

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
            ("logs", logs::check),
            ("rules", rules::check),
        ];
        for (name, check) in targets {
            let seeds = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds").join(name)).unwrap();
            seeds.for_each(|seed| check(&fs::read(seed.unwrap().path()).unwrap()));
        }
    }
}
