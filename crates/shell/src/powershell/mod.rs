//! PowerShell, read by tree-sitter-powershell behind a fence.
//!
//! The grammar knows statements and expressions well, but not where an argument or a string ends: it takes `a>b`,
//! `a"$(b)"` and typographic quotes otherwise than PowerShell, and refuses `@types/node`. So those are read first, and
//! the grammar gets an outline of the text with a placeholder for each. Where the two disagree, the text is unparsed.

mod commands;
mod expressions;
mod outline;
mod statements;
mod words;

use std::cell::{Cell, RefCell};
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use outline::Outline;
use tree_sitter::{Node as Branch, ParseOptions, ParseState, Parser, Tree};

use crate::objects::{Block, Statement};
use crate::{Deadline, Limit, Node, Span};

/// Of brackets. A level of brackets is up to three levels of the model.
const MAX_NESTING: usize = 24;
const MAX_DEPTH: usize = 4 * MAX_NESTING;

/// Parses `text` as a script. What does not parse comes back as [`Node::Unparsed`].
pub fn parse_powershell(text: &str, deadline: &Deadline) -> Result<Arc<Block>, Limit> {
    let mut parser = Parser::new();
    // Without a language the parser yields no tree, and all is unparsed.
    let _ = parser.set_language(&tree_sitter_powershell::LANGUAGE.into());
    let reader =
        Reader { text, parser: RefCell::new(parser), deadline, depth: Cell::new(0), exceeded: Cell::new(None) };
    let script = reader.script(0..text.len());
    reader.exceeded.get().map_or(Ok(Arc::new(script)), Err)
}

struct Reader<'a> {
    text: &'a str,
    parser: RefCell<Parser>,
    deadline: &'a Deadline,
    depth: Cell<usize>,
    exceeded: Cell<Option<Limit>>,
}

/// A stretch of the text that is being lowered. Its methods give `None` for what they do not understand.
struct Source<'a> {
    reader: &'a Reader<'a>,
    outline: &'a Outline<'a>,
    /// How many of the outline's commands and strings the tree has accounted for.
    placed: Cell<usize>,
}

impl Reader<'_> {
    fn script(&self, range: Range<usize>) -> Block {
        let plain = |body| Block { parameters: Vec::new(), body, source: String::new() };
        let read = || {
            let outline = Outline::of(self.text, range.clone(), self.deadline);
            if outline.exceeded.is_some() {
                self.exceeded.set(outline.exceeded);
                return None;
            }
            let source = Source { reader: self, outline: &outline, placed: Cell::new(0) };
            let whole = source.whole().filter(|_| !self.text.get(range.clone()).is_some_and(requires_code));
            Some(whole.unwrap_or_else(|| plain(source.salvage(range.clone()))))
        };
        self.deeper(read).unwrap_or_else(|| plain(Node::Sequence(Vec::new())))
    }

    fn deeper<T>(&self, read: impl FnOnce() -> Option<T>) -> Option<T> {
        if self.depth.get() >= MAX_DEPTH {
            self.exceeded.set(Some(Limit::Nesting));
        } else if self.deadline.is_past() {
            self.exceeded.set(self.exceeded.get().or(Some(Limit::Time)));
        }
        if self.exceeded.get().is_some() {
            return None;
        }
        self.depth.set(self.depth.get() + 1);
        let result = read();
        self.depth.set(self.depth.get() - 1);
        result
    }

    fn tree(&self, text: &[u8]) -> Option<Tree> {
        // Recovering from an error is the parser's slow path, and its result would not be used.
        let mut progress = |state: &ParseState| match state.has_error() || self.deadline.is_past() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let mut parser = self.parser.borrow_mut();
        parser.reset();
        let tree = parser.parse_with_options(&mut |at, _| text.get(at..).unwrap_or_default(), None, Some(options));
        // Notes a deadline that has passed.
        self.deeper(|| tree.filter(|tree| !tree.root_node().has_error()))
    }
}

/// `#Requires -Modules` looks like a comment, but loads code. So do `-Assembly` and `-PSSnapin`.
fn requires_code(text: &str) -> bool {
    text.split('#').skip(1).filter_map(|rest| rest.split_at_checked("requires".len())).any(|(word, rest)| {
        let parameters = rest.lines().next().unwrap_or_default().split(['-', '–', '—', '―']).skip(1);
        word.eq_ignore_ascii_case("requires")
            && parameters.map(str::to_ascii_lowercase).any(|it| it.starts_with(['m', 'a']) || it.starts_with("pss"))
    })
}

impl Source<'_> {
    fn whole(&self) -> Option<Block> {
        if self.outline.is_broken {
            return None;
        }
        let tree = self.reader.tree(&self.outline.masked)?;
        let block = self.block(tree.root_node())?;
        (self.placed.get() == self.outline.commands.len() + self.outline.strings.len()).then_some(block)
    }

    /// What can be read of text that does not parse: its statements, or else its commands and its lines.
    fn salvage(&self, range: Range<usize>) -> Node {
        let read = |cuts: Vec<usize>| {
            let starts = std::iter::once(range.start).chain(cuts.iter().map(|cut| cut + 1));
            let pieces = starts.zip(cuts.iter().copied().chain([range.end]));
            Node::Sequence(pieces.map(|(start, end)| self.reader.script(start..end).body).collect())
        };
        let mut readable = Vec::new();
        if self.outline.breaks.is_empty() {
            readable.push(self.loose_commands());
            let text = self.reader.text.get(range.clone()).unwrap_or_default();
            let line_ends: Vec<usize> = text.match_indices('\n').map(|(index, _)| range.start + index).collect();
            readable.extend((!line_ends.is_empty()).then(|| read(line_ends)));
        } else {
            readable.push(read(self.outline.breaks.clone()));
        }
        Node::Unparsed { span: Span { start: range.start, end: range.end }, readable }
    }

    fn loose_commands(&self) -> Node {
        let pipelines = self.outline.commands.chunk_by(|one, next| {
            self.reader.text.get(one.span.end..next.span.start).is_some_and(|between| between.trim() == "|")
        });
        let commands =
            pipelines.map(|stages| Statement::Pipeline(stages.iter().map(|it| self.invocation(it)).collect()));
        let strings = self.outline.strings.iter().map(|string| Statement::Value(self.word(string)));
        Node::Sequence(commands.chain(strings).map(Node::from).collect())
    }

    fn span(&self, branch: Branch) -> Span {
        let within = |offset: usize| (self.outline.start + offset).min(self.outline.end());
        Span { start: within(branch.start_byte()), end: within(branch.end_byte()) }
    }

    /// The text that a branch of the outline stands for.
    fn text(&self, branch: Branch) -> &str {
        let Span { start, end } = self.span(branch);
        self.reader.text.get(start..end).unwrap_or_default()
    }
}

fn children(branch: Branch<'_>) -> Vec<Branch<'_>> {
    branch.children(&mut branch.walk()).collect()
}

fn named(branch: Branch<'_>) -> Vec<Branch<'_>> {
    branch.named_children(&mut branch.walk()).collect()
}

fn child<'t>(branch: Branch<'t>, kind: &str) -> Option<Branch<'t>> {
    branch.named_children(&mut branch.walk()).find(|it| it.kind() == kind)
}
