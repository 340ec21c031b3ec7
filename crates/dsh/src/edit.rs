//! What DSH's file tools make of a file. It must agree with `dsh-fs-local` and `dsh-tool-str-replace-editor`.

use serde_json::Value;
use warrant_authority::{Edit, EditOutline, MAX_EDITED_BYTES, NamedFile, NamedFiles};

use crate::patch::{Action, Operation, Patch};

/// How much of a file DSH looks at to tell its line endings, in UTF-16 code units.
const SAMPLE_UNITS: usize = 4096;

#[derive(Debug)]
enum TextEdit {
    Write(String),
    Replace {
        old: String,
        new: String,
        everywhere: bool,
        /// `edit` takes CRLF for LF, and gives the result the file's own line endings.
        keeps_line_endings: bool,
    },
    Insert {
        text: String,
        after_line: Option<usize>,
    },
}

/// `patch` is the parsed input of an `apply_patch` call.
pub(crate) fn named_files(tool: &str, arguments: &Value, patch: Option<Patch>) -> NamedFiles {
    let text = |name| arguments.get(name).and_then(Value::as_str);
    let one = |name| NamedFiles::One(file(text(name).unwrap_or_default(), TextEdit::of(tool, arguments)));
    match tool {
        "read" | "write" | "edit" => one("file_path"),
        "str_replace_editor" => one("path"),
        "apply_patch" => NamedFiles::Patch {
            text: text("input").map(str::to_owned),
            files: patch.into_iter().flat_map(|patch| patch.operations).flat_map(files_of).collect(),
        },
        _ => NamedFiles::None,
    }
}

fn files_of(operation: Operation) -> impl Iterator<Item = NamedFile> {
    let destination = operation.move_to().map(|path| file(path, None));
    let edit = if let Action::Add { content } = operation.action { Some(TextEdit::Write(content)) } else { None };
    std::iter::once(file(operation.path, edit)).chain(destination)
}

fn file(path: &str, edit: Option<TextEdit>) -> NamedFile {
    NamedFile { path: path.to_owned(), edit: edit.map(|edit| Box::new(edit) as Box<dyn Edit>) }
}

impl TextEdit {
    /// `None` for a call that writes nothing, or lacks an argument.
    fn of(tool: &str, arguments: &Value) -> Option<Self> {
        let text = |name| arguments.get(name)?.as_str().map(str::to_owned);
        Some(match (tool, text("command").as_deref()) {
            ("write", _) => Self::Write(text("content")?),
            ("edit", _) => Self::Replace {
                old: text("old_string")?,
                new: text("new_string")?,
                everywhere: arguments.get("replace_all").is_some_and(|flag| flag == true),
                keeps_line_endings: true,
            },
            ("str_replace_editor", Some("create")) => Self::Write(text("file_text")?),
            ("str_replace_editor", Some("str_replace")) => Self::Replace {
                old: text("old_str")?,
                new: text("new_str").unwrap_or_default(),
                everywhere: false,
                keeps_line_endings: false,
            },
            ("str_replace_editor", Some("insert")) => Self::Insert {
                text: text("new_str")?,
                after_line: arguments.get("insert_line").and_then(|line| line.as_u64()?.try_into().ok()),
            },
            _ => return None,
        })
    }
}

impl Edit for TextEdit {
    /// `present` has no byte order mark. DSH drops it too, and does not write it back.
    fn apply(&self, present: Option<&str>) -> Option<String> {
        match self {
            Self::Write(content) => Some(content.clone()),
            Self::Replace { old, new, everywhere, keeps_line_endings: false } => {
                replace(present?, old, new, *everywhere)
            }
            Self::Replace { old, new, everywhere, keeps_line_endings: true } => {
                let result = replace(&with_lf(present?), &with_lf(old), &with_lf(new), *everywhere)?;
                Some(if is_mostly_crlf(present?) { with_lf(&result).replace('\n', "\r\n") } else { result })
            }
            Self::Insert { text, after_line } => {
                let lines: Vec<&str> = present?.split('\n').collect();
                let (before, after) = lines.split_at_checked((*after_line)?)?;
                Some([before, &[text], after].concat().join("\n"))
            }
        }
    }

    fn outline(&self) -> EditOutline<'_> {
        match self {
            Self::Write(content) => EditOutline::WholeFile(content),
            Self::Replace { old, new, everywhere, .. } => EditOutline::Passage { old, new, everywhere: *everywhere },
            Self::Insert { text, .. } => EditOutline::Passage { old: "", new: text, everywhere: false },
        }
    }
}

fn replace(text: &str, old: &str, new: &str, everywhere: bool) -> Option<String> {
    let count = if old.is_empty() { 0 } else { text.matches(old).count() };
    let fits = (count == 1 || count > 1 && everywhere) && count.saturating_mul(new.len()) <= MAX_EDITED_BYTES;
    fits.then(|| text.replace(old, new))
}

fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n")
}

fn is_mostly_crlf(text: &str) -> bool {
    let sample = String::from_utf16_lossy(&text.encode_utf16().take(SAMPLE_UNITS).collect::<Vec<_>>());
    sample.matches("\r\n").count() * 2 > sample.matches('\n').count()
}
