//! The syntax model: only what bears on which commands run, with which words.

/// A byte range of the parsed text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// A program or a builtin, with its arguments.
    Command(Command),
    /// `a; b`
    Sequence(Vec<Node>),
    /// `a | b`
    Pipeline(Vec<Node>),
    /// `a && b || c`, flat so that a long chain costs no stack. The first link's condition is `Always`.
    Chain(Vec<(RunsIf, Node)>),
    /// `! a`
    Not(Box<Node>),
    /// Its changes to the directory and to variables end with it.
    Subshell(Box<Node>),
    /// A subshell that nothing waits for.
    Background(Box<Node>),
    /// The first branch whose condition succeeds runs.
    If { branches: Vec<(Node, Node)>, otherwise: Option<Box<Node>> },
    /// Any of the arms may run, in order.
    Case(Vec<Node>),
    /// Runs the body once for each item.
    For { variable: String, items: Vec<Word>, body: Box<Node> },
    /// Runs the body any number of times, each time after the condition succeeds.
    While { condition: Box<Node>, body: Box<Node> },
    /// A definition, which runs nothing yet.
    Function { name: String, body: std::sync::Arc<Node> },
    /// `a > file`
    Redirected { body: Box<Node>, redirects: Vec<Redirect> },
    /// Words that are expanded and then only compared, as in `[[ ]]`.
    Test(Vec<Word>),
    /// A PowerShell statement, which works on objects and not on words.
    Objects(Box<crate::objects::Statement>),
    /// Text that did not parse, with whatever could be read inside it.
    Unparsed { span: Span, readable: Vec<Node> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunsIf {
    Always,
    Succeeded,
    Failed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// `NAME=value` before the program.
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
    /// `NAME=value` after `export`, `local` and the like.
    pub declared: Vec<Assignment>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub name: String,
    pub value: Assigned,
    pub append: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Assigned {
    Scalar(Word),
    Array(Vec<Word>),
    /// Some elements of an array. The words are their subscripts and values.
    Elements(Vec<Word>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redirect {
    pub kind: RedirectKind,
    /// The descriptor, where the text names one.
    pub descriptor: Option<i32>,
    pub target: Word,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RedirectKind {
    Read,
    Write,
    Append,
    ReadWrite,
    /// A heredoc or here-string: the target is the text itself.
    Text,
    /// `>&`: a descriptor to copy or, failing that, a file to write.
    CopyOutput,
    CopyInput,
}

/// One word, after brace expansion.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    pub parts: Vec<Part>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// Quotes and escapes are already removed. Only unquoted text can hold a wildcard or a tilde.
    Text { text: String, quoted: bool },
    /// `$name` or `${name…}`
    Variable { name: String, modifier: Modifier, quoted: bool },
    /// `$( )` or backticks.
    Substitution { body: Box<Node>, quoted: bool },
    /// `<( )`, or `>( )` where the command `writes` to it.
    Process { body: Box<Node>, writes: bool },
    /// Yields a number. The shell evaluates each operand's value as an expression in turn.
    Arithmetic { operands: Vec<Word>, assigns: Vec<String> },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Modifier {
    /// `$name`
    Plain,
    /// `${name[@]}`
    Elements,
    /// `${name[*]}`
    Joined,
    /// `${#name}`
    Length,
    /// `${name:-word}`, or `${name:=word}` where it `assigns`.
    Default {
        word: Word,
        assigns: bool,
        /// Without the colon, an empty value stays.
        if_empty: bool,
    },
    /// `${name:+word}`
    Alternative(Word),
    /// `${name%pattern}` and its three relatives.
    Trim { pattern: Word, suffix: bool, longest: bool },
    /// Any other change to the value, with the words that it expands.
    Other(Vec<Word>),
    /// `${!name}` and `${name@P}`, which can run code that the value holds.
    Evaluated(Vec<Word>),
}

impl Word {
    pub(crate) fn of(part: Part, span: Span) -> Self {
        Self { parts: vec![part], span }
    }
}
