//! What DSH's file tools make of a file. It must agree with `dsh-fs-local` and `dsh-tool-str-replace-editor`.

use std::path::{Component, Path, PathBuf};

use warrant_authority::AgentCall;
use warrant_policy::{Context, Cwd};

pub(crate) const MAX_FILE_BYTES: usize = 1 << 20;
/// How much of a file DSH looks at to tell its line endings, in UTF-16 code units.
const SAMPLE_UNITS: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Edit<'a> {
    Write(&'a str),
    Replace {
        old: &'a str,
        new: &'a str,
        everywhere: bool,
        /// `edit` takes CRLF for LF, and gives the result the file's own line endings.
        keeps_line_endings: bool,
    },
    Insert {
        text: &'a str,
        after_line: Option<usize>,
    },
}

impl<'a> Edit<'a> {
    /// `None` for a call that writes nothing, or lacks an argument.
    pub fn of(call: &'a AgentCall) -> Option<Self> {
        let argument = |name| call.arguments().get(name);
        Some(match (call.tool(), call.text("command")) {
            ("write", _) => Self::Write(call.text("content")?),
            ("edit", _) => Self::Replace {
                old: call.text("old_string")?,
                new: call.text("new_string")?,
                everywhere: argument("replace_all").is_some_and(|flag| flag == true),
                keeps_line_endings: true,
            },
            ("str_replace_editor", Some("create")) => Self::Write(call.text("file_text")?),
            ("str_replace_editor", Some("str_replace")) => Self::Replace {
                old: call.text("old_str")?,
                new: call.text("new_str").unwrap_or_default(),
                everywhere: false,
                keeps_line_endings: false,
            },
            ("str_replace_editor", Some("insert")) => Self::Insert {
                text: call.text("new_str")?,
                after_line: argument("insert_line").and_then(|line| line.as_u64()?.try_into().ok()),
            },
            _ => return None,
        })
    }

    /// The file's text afterwards. `None` if the edit does not fit `present`, or needs it and has none.
    pub fn apply(self, present: Option<&str>) -> Option<String> {
        // DSH's decoder drops a byte order mark.
        let present = present.map(|text| text.strip_prefix('\u{FEFF}').unwrap_or(text));
        match self {
            Self::Write(content) => Some(content.to_owned()),
            Self::Replace { old, new, everywhere, keeps_line_endings: false } => {
                replace(present?, old, new, everywhere)
            }
            Self::Replace { old, new, everywhere, keeps_line_endings: true } => {
                let result = replace(&with_lf(present?), &with_lf(old), &with_lf(new), everywhere)?;
                Some(if is_mostly_crlf(present?) { with_lf(&result).replace('\n', "\r\n") } else { result })
            }
            Self::Insert { text, after_line } => {
                let lines: Vec<&str> = present?.split('\n').collect();
                let (before, after) = lines.split_at_checked(after_line?)?;
                Some([before, &[text], after].concat().join("\n"))
            }
        }
    }
}

/// The path that a file tool shows and observes: absolute, with `..` taken out by the text alone.
pub(crate) fn display_path(path: &str, context: &Context) -> String {
    let directory = if let Cwd::At(directory) = &context.cwd { directory } else { &context.workspace };
    let mut resolved = PathBuf::new();
    for component in Path::new(directory).join(path).components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            name => resolved.push(name),
        }
    }
    resolved.to_string_lossy().into_owned()
}

fn replace(text: &str, old: &str, new: &str, everywhere: bool) -> Option<String> {
    let count = if old.is_empty() { 0 } else { text.matches(old).count() };
    let fits = (count == 1 || count > 1 && everywhere) && count.saturating_mul(new.len()) <= MAX_FILE_BYTES;
    fits.then(|| text.replace(old, new))
}

fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n")
}

fn is_mostly_crlf(text: &str) -> bool {
    let sample = String::from_utf16_lossy(&text.encode_utf16().take(SAMPLE_UNITS).collect::<Vec<_>>());
    sample.matches("\r\n").count() * 2 > sample.matches('\n').count()
}
