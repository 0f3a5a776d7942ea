//! PowerShell's syntax tree, with only the distinctions that decide what runs and with which words.

use std::rc::Rc;

use crate::model::Span;
pub use crate::shell::tree::SyntaxError;

/// A script, and the first thing wrong with it.
#[derive(Debug)]
pub struct Parsed {
    pub script: Rc<Script>,
    pub error: Option<SyntaxError>,
}

/// A file, a function's body or a script block.
#[derive(Debug, Default)]
pub struct Script {
    pub parameters: Vec<Parameter>,
    pub body: Vec<Node>,
}

/// One entry of `param(...)`.
#[derive(Debug)]
pub struct Parameter {
    /// In lower case.
    pub name: String,
    pub is_switch: bool,
    /// It has the attribute `ValueFromPipeline`, or its like.
    pub takes_input: bool,
    pub default: Option<Node>,
}

/// A statement or an expression. In PowerShell each has a value.
#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
}

/// Names of types and operators are in lower case.
#[derive(Debug)]
pub enum Kind {
    Literal(String),
    Number(String),
    /// Quoted text or a word, as its literal and expanded parts.
    Template(Vec<Node>),
    /// The name with its scope or drive, as in `env:PATH`.
    Variable(String),
    /// `a, b`.
    List(Vec<Node>),
    Table(Vec<(Node, Node)>),
    /// Statements in a row: `(...)`, `$(...)`, `@(...)` or a body.
    Block(Vec<Node>),
    Script(Rc<Script>),
    /// `[System.IO.File]`, by its last name.
    Type(String),
    /// A cast or a unary operator, and its operand.
    Unary(String, Box<Node>),
    /// Operators of one precedence, from left to right.
    Binary(Box<Node>, Vec<(String, Node)>),
    /// A property or an index, or with `arguments` a method call.
    Member {
        target: Box<Node>,
        name: Box<Node>,
        arguments: Option<Vec<Node>>,
    },
    /// `operator` is empty for `=`, and `+` for `+=`.
    Assign {
        target: Box<Node>,
        operator: String,
        value: Box<Node>,
    },
    Command(Command),
    Pipeline(Vec<Node>),
    /// A command or expression, and the files that its streams go to.
    Redirect(Box<Node>, Vec<Redirect>),
    /// Conditions with their bodies, and the body for when none holds.
    If(Vec<(Node, Node)>, Option<Box<Node>>),
    /// It may not run, or may stop part of the way through: a `try` body, or the right side of `&&`.
    Maybe(Box<Node>),
    /// It runs any number of times.
    Loop(Box<Node>),
    /// `foreach`, `switch` or a `process` block.
    Each {
        variable: String,
        items: Box<Node>,
        body: Box<Node>,
    },
    Function(String, Rc<Script>),
    /// `return`, `break`, `continue`, `throw` or `exit`, with its value.
    Jump(Option<Box<Node>>),
}

/// A command with its arguments.
#[derive(Debug)]
pub struct Command {
    /// It follows the operator `.`, and so runs in the caller's scope.
    pub dotted: bool,
    pub name: Box<Node>,
    pub arguments: Vec<Argument>,
}

/// One argument of a command.
#[derive(Debug)]
pub enum Argument {
    /// `-Name`, without its dash, or `-Name:value`.
    Parameter(String, Option<Node>, Span),
    /// A native program gets `~` and wildcards expanded, unless the value is `quoted`.
    Value { value: Node, quoted: bool },
    /// `@name`.
    Splat(Node),
}

/// `> file` or `>> file`, for any stream.
#[derive(Debug)]
pub struct Redirect {
    pub file: Node,
    pub appends: bool,
}
