//! The part of the syntax model that only PowerShell needs. Sequences, chains, branches and loops are shared.

use std::sync::Arc;

use crate::{Node, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    /// Its value is its output.
    Value(Expression),
    /// Unlike a shell's, the stages share variables and a directory.
    Pipeline(Vec<Node>),
    /// A call of a cmdlet, a function or a program.
    Invoke(CommandCall),
    /// `operator` is that of `+=` and its relatives. Defining a function assigns to `$function:name`.
    Assign { target: Expression, operator: Option<String>, value: Node },
    /// A condition, whose output is only tested.
    Test(Node),
    /// Runs the body once for each item.
    ForEach { variable: String, items: Node, body: Node },
    /// A handler may start after any of the body's statements.
    Try { body: Vec<Node>, handlers: Vec<Node>, cleanup: Node },
    /// `break`, `return`, `exit` and the like.
    Leave(Exit),
}

/// What a statement leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Loop,
    Function,
    Script,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CommandCall {
    /// `None` where an expression's output is only redirected.
    pub name: Option<Expression>,
    /// `. script`, which runs in the caller's scope.
    pub is_sourced: bool,
    pub arguments: Vec<Argument>,
    pub redirects: Vec<Redirection>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// `-Name`, with its dash, or `-Name:value`.
    Parameter {
        name: String,
        value: Option<Expression>,
        span: Span,
    },
    Value(Expression),
    /// `a,b` with no space: a list to a cmdlet, and one word to a program.
    Commas(Expression),
    /// `@name`
    Splat(Expression),
    /// What follows `--%`, which is read as Windows reads a command line.
    Verbatim(Expression),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redirection {
    pub target: Expression,
    /// False for errors, warnings and the like.
    pub takes_output: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expression {
    pub form: Form,
    pub span: Span,
}

/// Names of variables, types and operators are in lower case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// Quotes and escapes are already removed.
    Text(String),
    /// The pieces of a string or of an argument.
    Joined {
        pieces: Vec<Expression>,
        quoted: bool,
    },
    /// With its scope or drive, as in `env:path`.
    Variable(String),
    /// `( )` and `$( )`
    Output(Box<Node>),
    /// `@( )`
    Collected(Box<Node>),
    List(Vec<Expression>),
    Table(Vec<(Expression, Node)>),
    Block(Arc<Block>),
    Type(String),
    Cast(String, Box<Expression>),
    /// A property or, with `arguments`, a method call.
    Member {
        owner: Box<Expression>,
        name: Box<Expression>,
        is_static: bool,
        arguments: Option<Vec<Expression>>,
    },
    Index(Box<Expression>, Box<Expression>),
    Unary(String, Box<Expression>),
    /// Operators of one precedence, from left to right.
    Binary(Box<Expression>, Vec<(String, Expression)>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub parameters: Vec<Parameter>,
    pub body: Node,
    /// What it turns into as an argument of a program.
    pub source: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    /// Its type and its attributes.
    pub types: Vec<String>,
    pub default: Option<Expression>,
}

impl From<Statement> for Node {
    fn from(statement: Statement) -> Self {
        Self::Objects(Box::new(statement))
    }
}

impl Node {
    /// The expression, if the node is nothing more.
    pub fn as_expression(&self) -> Option<&Expression> {
        match self {
            Self::Objects(statement) => match &**statement {
                Statement::Value(expression) => Some(expression),
                _ => None,
            },
            _ => None,
        }
    }
}
