//! The input of the `apply_patch` tool: one text that adds, updates, moves and deletes files.
//!
//! Which lines are headers, and where a path ends, must agree with DSH's `dsh-fs-patch`, or a file would go unseen.
//! Whether a hunk fits its file is left to the tool.

const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";
const ADD: &str = "*** Add File: ";
const DELETE: &str = "*** Delete File: ";
const UPDATE: &str = "*** Update File: ";
const MOVE: &str = "*** Move to: ";
const END_OF_FILE: &str = "*** End of File";

/// Models copy the heredoc that other agents wrap a patch in, and DSH takes it off.
const HEREDOCS: [&str; 3] = ["<<EOF", "<<'EOF'", "<<\"EOF\""];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Patch<'a> {
    /// In order. Those of a malformed patch are the ones that could be made out.
    pub operations: Vec<Operation<'a>>,
    /// The first line, from 1, that does not belong in a patch.
    pub malformed_at: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operation<'a> {
    /// As written: absolute, or relative to the session's directory.
    pub path: &'a str,
    pub action: Action<'a>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action<'a> {
    /// Replaces the file if there is one.
    Add { content: String },
    /// Removes the file.
    Delete,
    /// `hunks` has the number of lines in each.
    Update { move_to: Option<&'a str>, hunks: Vec<usize> },
}

impl<'a> Patch<'a> {
    /// Returns for any text.
    pub fn parse(text: &'a str) -> Self {
        let lines = unwrapped(text);
        let mut patch = Self::default();
        let mut body = lines.as_slice();
        match body.split_first() {
            Some(((_, first), rest)) if first.trim() == BEGIN => body = rest,
            first => patch.fault(first.map_or(1, |((number, _), _)| *number)),
        }
        let is_closed = body.split_off_last().filter(|(_, last)| last.trim() == END).is_some();
        let last = lines.last().map_or(1, |(number, _)| *number);
        for (number, line) in body.iter().chain(lines.last().filter(|_| !is_closed)) {
            if !patch.read(*number, line) {
                patch.fault(*number);
            }
        }
        if !is_closed || !patch.operations.last().is_some_and(Operation::is_whole) {
            patch.fault(last);
        }
        patch
    }

    /// Whether the line belongs where it stands.
    fn read(&mut self, number: usize, line: &'a str) -> bool {
        let current = self.operations.last_mut().map(|operation| &mut operation.action);
        // Within an update, an indented header is a line of context.
        let header = if matches!(current, Some(Action::Update { .. })) { line.trim_end() } else { line.trim() };
        if let Some(next) = Operation::opened_by(header) {
            if self.operations.last().is_some_and(|previous| !previous.is_whole()) {
                self.fault(number);
            }
            self.operations.push(next);
            return true;
        }
        match current {
            Some(Action::Add { content }) => line.strip_prefix('+').map(|text| content.extend([text, "\n"])).is_some(),
            Some(Action::Update { move_to, hunks }) => match header.strip_prefix(MOVE) {
                Some(path) if move_to.is_none() => {
                    *move_to = Some(path);
                    hunks.is_empty()
                }
                _ => read_hunk_line(hunks, line),
            },
            Some(Action::Delete) | None => false,
        }
    }

    fn fault(&mut self, line: usize) {
        self.malformed_at.get_or_insert(line);
    }
}

impl<'a> Operation<'a> {
    pub fn move_to(&self) -> Option<&'a str> {
        match self.action {
            Action::Update { move_to, .. } => move_to,
            Action::Add { .. } | Action::Delete => None,
        }
    }

    fn opened_by(header: &'a str) -> Option<Self> {
        let actions = [
            (ADD, Action::Add { content: String::new() }),
            (DELETE, Action::Delete),
            (UPDATE, Action::Update { move_to: None, hunks: Vec::new() }),
        ];
        actions.into_iter().find_map(|(prefix, action)| Some(Self { path: header.strip_prefix(prefix)?, action }))
    }

    /// An update has to say what changes.
    fn is_whole(&self) -> bool {
        match &self.action {
            Action::Update { move_to, hunks } => (move_to.is_some() || !hunks.is_empty()) && !hunks.contains(&0),
            Action::Add { .. } | Action::Delete => true,
        }
    }
}

/// The numbered lines, less the blank ones and the heredoc around the patch.
fn unwrapped(text: &str) -> Vec<(usize, &str)> {
    let lines = (1..).zip(text.trim_end().lines()).skip_while(|(_, line)| line.trim().is_empty());
    let lines: Vec<_> = lines.collect();
    match lines.as_slice() {
        [(_, first), inner @ .., (_, last)] if HEREDOCS.contains(&first.trim_start()) && last.ends_with("EOF") => {
            inner.to_vec()
        }
        _ => lines,
    }
}

/// Whether the line can be part of an update.
fn read_hunk_line(hunks: &mut Vec<usize>, line: &str) -> bool {
    match line.trim_end() {
        END_OF_FILE => {}
        marker if marker == "@@" || marker.starts_with("@@ ") => hunks.push(0),
        _ if line.is_empty() || line.starts_with([' ', '-', '+']) => {
            // The first hunk needs no `@@`.
            let lines = hunks.pop().unwrap_or_default();
            hunks.push(lines + 1);
        }
        _ => return false,
    }
    true
}
