//! Where the words of a command begin and end, so that a mask can stay within one.

use std::collections::BTreeSet;
use std::time::Duration;

use warrant_shell::{Assigned, Command, Deadline, Node, Part, RedirectKind, Span, Word, parse_bash};

const PATIENCE: Duration = Duration::from_millis(50);
const MAX_NESTING: usize = 4;

/// They run an argument, or their input, as shell text.
const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh", "eval", "ssh", "su", "watch", "pwsh", "powershell"];

/// The offsets of the edges of words, those of substitutions and of text that is handed to a shell included.
pub(crate) fn edges(command: &str) -> BTreeSet<usize> {
    let mut walk =
        Walk { text: command, base: 0, nesting: 0, edges: BTreeSet::new(), deadline: Deadline::after(PATIENCE) };
    walk.source(Span { start: 0, end: command.len() });
    walk.edges
}

struct Walk<'t> {
    text: &'t str,
    /// Where the text that is being walked starts.
    base: usize,
    nesting: usize,
    edges: BTreeSet<usize>,
    deadline: Deadline,
}

impl Walk<'_> {
    fn source(&mut self, Span { start, end }: Span) {
        let text = self.text.get(start..end).filter(|_| self.nesting < MAX_NESTING);
        let Some(node) = text.and_then(|text| parse_bash(text, &self.deadline).ok()) else { return };
        let outer = std::mem::replace(&mut self.base, start);
        self.nesting += 1;
        self.node(&node);
        self.nesting -= 1;
        self.base = outer;
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::Command(command) => self.command(command),
            Node::Sequence(nodes)
            | Node::Pipeline(nodes)
            | Node::Case(nodes)
            | Node::Unparsed { readable: nodes, .. } => {
                nodes.iter().for_each(|node| self.node(node));
            }
            Node::Chain(links) => links.iter().for_each(|(_, node)| self.node(node)),
            Node::Not(body) | Node::Subshell(body) | Node::Background(body) | Node::For { body, .. } => self.node(body),
            Node::Function { body, .. } => self.node(body),
            Node::While { condition, body } => [condition, body].into_iter().for_each(|node| self.node(node)),
            Node::If { branches, otherwise } => {
                let nodes = branches.iter().flat_map(|(condition, body)| [condition, body]);
                nodes.chain(otherwise.as_deref()).for_each(|node| self.node(node));
            }
            Node::Redirected { body, redirects } => {
                self.node(body);
                let is_fed = matches!(&**body, Node::Command(command) if runs_text(command));
                for redirect in redirects {
                    self.word(&redirect.target, is_fed && redirect.kind == RedirectKind::Text);
                }
            }
            Node::Test(words) => words.iter().for_each(|word| self.word(word, false)),
            Node::Objects(_) => {}
        }
    }

    fn command(&mut self, command: &Command) {
        self.edges.insert(self.base + command.span.start);
        for assignment in command.assignments.iter().chain(&command.declared) {
            match &assignment.value {
                Assigned::Scalar(word) => self.word(word, false),
                Assigned::Array(words) | Assigned::Elements(words) => words.iter().for_each(|it| self.word(it, false)),
            }
        }
        let is_shell = runs_text(command);
        command.words.iter().for_each(|word| self.word(word, is_shell));
    }

    fn word(&mut self, word: &Word, is_code: bool) {
        let (start, end) = (self.base + word.span.start, self.base + word.span.end);
        self.edges.extend([start, end]);
        let written = self.text.get(start..end).unwrap_or_default();
        for part in &word.parts {
            if let Part::Substitution { body, .. } | Part::Process { body, .. } = part {
                self.node(body);
                // What stands in backticks is parsed apart, so its words have no place in this text.
                self.edges.extend(written.find('`').map(|at| start + at + 1));
            }
        }
        if is_code && written.contains([' ', '\n']) {
            let quotes = usize::from(written.starts_with(['"', '\'']));
            self.source(Span { start: start + quotes, end: end - quotes });
        }
    }
}

fn runs_text(command: &Command) -> bool {
    let is_shell = |word: &Word| match word.parts.as_slice() {
        [Part::Text { text, .. }] => SHELLS.contains(&text.rsplit('/').next().unwrap_or_default()),
        _ => false,
    };
    command.words.iter().any(is_shell)
}
