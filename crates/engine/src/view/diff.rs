//! Diffs, as the card and the panel draw them.

use std::time::Duration;

use serde::Serialize;
use serde_json::json;
use similar::{ChangeTag, TextDiff};
use warrant_authority::{EditOutline, MAX_EDITED_BYTES, NamedFile};
use warrant_policy::{Action, Context, FileOperation, FileUse, Files, ToolCall};
use warrant_secrets::{Known, mask, secrets_in};

use crate::Assessor;
use crate::gate::reader::{CallReader, Reading};

const MAX_LINES: usize = 2000;
const MAX_LINE_BYTES: usize = 2000;
const CONTEXT_LINES: usize = 2;
/// Past this, the diff is still right, but may be longer than it need be.
const DIFF_TIME: Duration = Duration::from_millis(50);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    pub basis: Basis,
    pub lines: Vec<DiffLine>,
    /// The counts include omitted lines.
    pub added: usize,
    pub removed: usize,
    pub omitted_lines: usize,
}

/// What the new text is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    File,
    NewFile,
    /// An empty text, although the file exists. It is not shown, as it may hold credentials, is too large, or is not
    /// text.
    Withheld,
    /// The passage that the call names, because the file cannot be shown or the edit does not fit it.
    Passage,
    /// The same, and it is replaced wherever it occurs.
    EveryPassage,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
pub struct DiffLine {
    pub kind: LineKind,
    pub text: String,
    /// How many characters are left out of its end.
    pub cut: usize,
    pub ending: LineEnding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum LineEnding {
    Lf,
    Crlf,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum LineKind {
    Added,
    Removed,
    Kept,
    /// Stands for the unchanged lines between two changes.
    Gap,
}

impl Diff {
    /// `None` for a call that writes nothing, or lacks an argument.
    pub(crate) fn of(file: &NamedFile, Reading { context, survey, .. }: &Reading, reader: &CallReader) -> Option<Self> {
        let (edit, path) = (file.edit.as_ref()?, file.absolute_path(context));
        let present = present_text(&path, context, reader);
        if let Some((present, result)) = present.as_deref().zip(edit.apply(present.as_deref())) {
            return Some(Self::between(present, &result, Basis::File).masking(present, &survey.known));
        }
        Some(match edit.outline() {
            EditOutline::WholeFile(new) if reader.machine.kind(&path).is_none() => {
                Self::between("", new, Basis::NewFile)
            }
            EditOutline::WholeFile(new) => Self::between("", new, Basis::Withheld),
            EditOutline::Passage { old, new, everywhere: true } => Self::between(old, new, Basis::EveryPassage),
            EditOutline::Passage { old, new, everywhere: false } => Self::between(old, new, Basis::Passage),
        })
    }

    /// Of two texts from the disk, whose known secrets are masked already.
    pub(super) fn of_saved(before: &str, after: &str) -> Self {
        let [before, after] = [before, after].map(|text| mask(text, text.len(), &secrets_in(text, text.len())));
        Self::between(&before, &after, Basis::File)
    }

    /// The same, from unified hunks.
    pub(super) fn of_hunks(hunks: &str) -> Self {
        let mut change = Self::empty(Basis::File);
        for line in mask(hunks, hunks.len(), &secrets_in(hunks, hunks.len())).split_inclusive('\n') {
            match line.split_at_checked(1) {
                Some(("+", text)) => change.push(LineKind::Added, text),
                Some(("-", text)) => change.push(LineKind::Removed, text),
                Some((" ", text)) => change.push(LineKind::Kept, text),
                Some(("@", _)) if !change.lines.is_empty() => change.push(LineKind::Gap, ""),
                _ => {}
            }
        }
        change
    }

    fn empty(basis: Basis) -> Self {
        Self { basis, lines: Vec::new(), added: 0, removed: 0, omitted_lines: 0 }
    }

    fn between(old: &str, new: &str, basis: Basis) -> Self {
        let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old, new);
        let mut change = Self::empty(basis);
        for (index, hunk) in diff.grouped_ops(CONTEXT_LINES).iter().enumerate() {
            if index > 0 && change.lines.len() < MAX_LINES {
                change.push(LineKind::Gap, "");
            }
            for line in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
                let kind = match line.tag() {
                    ChangeTag::Insert => LineKind::Added,
                    ChangeTag::Delete => LineKind::Removed,
                    ChangeTag::Equal => LineKind::Kept,
                };
                change.push(kind, line.value());
            }
        }
        change
    }

    fn push(&mut self, kind: LineKind, line: &str) {
        self.added += usize::from(kind == LineKind::Added);
        self.removed += usize::from(kind == LineKind::Removed);
        if self.lines.len() == MAX_LINES {
            self.omitted_lines += 1;
            return;
        }
        // A carriage return that ends no line stays, for the card to show.
        let (line, ending) = match (line.strip_suffix("\r\n"), line.strip_suffix('\n')) {
            (Some(line), _) => (line, LineEnding::Crlf),
            (None, Some(line)) => (line, LineEnding::Lf),
            (None, None) => (line, LineEnding::None),
        };
        let (kept, rest) = line.split_at(line.floor_char_boundary(MAX_LINE_BYTES));
        self.lines.push(DiffLine { kind, text: kept.to_owned(), cut: rest.chars().count(), ending });
    }

    /// Masks what comes from the disk. An added line can too, when an edit changes only a part of it.
    fn masking(mut self, present: &str, known: &Known) -> Self {
        let on_disk = secrets_in(present, present.len());
        for line in &mut self.lines {
            let text = known.mask(&line.text);
            line.text = match line.kind {
                LineKind::Added => on_disk.iter().fold(text.into_owned(), |text, secret| text.replace(secret, "***")),
                _ => mask(&text, text.len(), &on_disk),
            };
        }
        self
    }
}

/// `None` unless the file is text that can be shown. Asking to write a file must not be a way to read its secrets.
fn present_text(path: &str, context: &Context, reader: &CallReader) -> Option<String> {
    let is_shown = may_be_shown(path, context, &reader.assessor, &*reader.machine);
    is_shown.then(|| reader.machine.text(path, MAX_EDITED_BYTES))?.filter(|text| is_plain_text(text))
}

/// Whether an agent could read the file unasked.
pub(super) fn may_be_shown(path: &str, context: &Context, assessor: &Assessor, files: &dyn Files) -> bool {
    let action = Action::Files(vec![FileUse { path: path.to_owned(), operation: FileOperation::Read }]);
    // The user's danger patterns are matched against the arguments.
    let call = ToolCall { arguments: json!({ "path": path }), ..ToolCall::of("", action) };
    assessor.assess_on(files, &call, context).reasons.is_empty()
}

pub(super) fn is_plain_text(text: &str) -> bool {
    !text.contains('\0') && !text.contains("PRIVATE KEY")
}
