//! awk programs: their commands, redirects, and sight of the environment.

mod lexer;

use std::collections::HashMap;

use self::lexer::{KEYWORDS, Token};
use super::{Step, is_standard_stream, plain_path};
use crate::model::Effect;

const COMPUTED: &str = "${unknown}";
/// A variable's text is copied at each use, so only a short one is remembered.
const MAX_REMEMBERED_BYTES: usize = 1024;

pub(super) fn steps(code: &str) -> Vec<Step> {
    let Some(tokens) = lexer::tokens(code) else { return vec![Step::Unknown("the awk program cannot be parsed")] };
    let mut reader = Reader::default();
    reader.group(&tokens);
    reader.steps
}

/// The text of an expression, with [`COMPUTED`] for the parts that are not literal.
struct Template {
    text: String,
    exact: bool,
}

#[derive(Default)]
struct Reader<'a> {
    steps: Vec<Step>,
    /// What each variable was last given, for `cmd = "date -d " $1; cmd | getline`. It is never taken as certain.
    variables: HashMap<&'a str, String>,
}

impl<'a> Reader<'a> {
    fn group(&mut self, tokens: &[Token<'a>]) {
        // Only in a `print` is `>` a redirect, and only after a `getline` is `<` one.
        let (mut printing, mut getting) = (false, false);
        for (index, token) in tokens.iter().enumerate() {
            let before = tokens.get(..index).unwrap_or_default();
            let after = tokens.get(index + 1..).unwrap_or_default();
            match token {
                Token::Name("print" | "printf") => printing = true,
                Token::Name("getline") => getting = true,
                Token::Name(name) => self.name(name, before, after),
                Token::Operator(";") => (printing, getting) = (false, false),
                Token::Operator("&&" | "||" | ",") => getting = false,
                Token::Operator(">" | ">>") if printing => self.file(after, false),
                Token::Operator("<") if getting => {
                    getting = false;
                    self.file(after, true);
                }
                Token::Operator("|" | "|&") => self.pipe(before, after),
                Token::Operator("=") => self.assign(before, after),
                Token::Operator("@") => self.directive(after),
                Token::Group(_, inner) => self.group(inner),
                Token::Operator(_) | Token::Text { .. } | Token::Number | Token::Regex => {}
            }
        }
    }

    fn name(&mut self, name: &str, before: &[Token], after: &[Token<'a>]) {
        match (name, after) {
            ("system", [Token::Group('(', argument), ..]) => self.run(argument),
            ("system", _) => self.steps.push(Step::Effect(Effect::UnknownProgram)),
            ("ENVIRON", _) => self.steps.push(Step::Effect(Effect::Environment)),
            ("SYMTAB", _) => self.steps.push(Step::Unknown("awk uses SYMTAB, which can change any variable")),
            ("extension", [Token::Group('(', _), ..]) => self.steps.push(Step::Effect(Effect::Code)),
            ("ARGV", [Token::Group('[', _), after @ ..]) | ("ARGC", after) if is_only_read(before, after) => {}
            ("ARGV" | "ARGC", _) => {
                self.steps.push(Step::Unknown("awk uses ARGV or ARGC, which can change which files it reads"))
            }
            _ => {}
        }
    }

    fn directive(&mut self, after: &[Token]) {
        match after {
            [Token::Regex, ..] => {}
            [Token::Name("include"), Token::Text { value, .. }, ..] => {
                self.steps.extend([Step::Read(plain_path(value)), Step::Effect(Effect::Code)]);
            }
            [Token::Name("load"), ..] => self.steps.push(Step::Effect(Effect::Code)),
            _ => self.steps.push(Step::Unknown("awk calls a function by a computed name")),
        }
    }

    fn assign(&mut self, before: &[Token<'a>], after: &[Token<'a>]) {
        if let [.., Token::Name(name)] = before {
            let text = self.template(leading(after)).text;
            self.variables.insert(name, if text.len() <= MAX_REMEMBERED_BYTES { text } else { COMPUTED.into() });
        }
    }

    fn file(&mut self, after: &[Token<'a>], reads: bool) {
        let step = if reads { Step::Read } else { Step::Write };
        let computed = if reads { "awk reads a computed file name" } else { "awk writes to a computed file name" };
        let Template { text, exact } = self.template(leading(after));
        if text.starts_with("/inet") {
            self.steps.push(Step::Effect(Effect::Network));
        } else if !(text.contains(COMPUTED) || is_standard_stream(&text) || (reads && text == "-")) {
            self.steps.push(step(plain_path(&text)));
        }
        // Awks differ on whether `getline < "a" "b"` reads `a` or `ab`.
        let is_whole = matches!(after, [_] | [_, Token::Operator(";"), ..]) || (reads && leading(after).len() == 1);
        if !exact || !is_whole {
            self.steps.push(Step::Unknown(computed));
        }
    }

    fn pipe(&mut self, before: &[Token<'a>], after: &[Token<'a>]) {
        if let [Token::Name("getline"), ..] = after {
            let start = before.iter().rposition(ends_expression).map_or(0, |end| end + 1);
            // The condition in `if (x) "date" | getline` is no part of the command.
            let has_condition =
                matches!(start.checked_sub(1).and_then(|at| before.get(at)), Some(Token::Name("if" | "while" | "for")));
            let command = before.get(start + usize::from(has_condition)..).unwrap_or_default();
            self.run(command);
            if command.len() > 1 {
                // Some awks run only the last part of a concatenation.
                self.steps.push(Step::Unknown("awk runs a computed command"));
            }
        } else if is_bare_shell(&self.template(leading(after)).text) {
            self.steps.push(Step::Effect(Effect::UnknownProgram));
        } else {
            self.run(leading(after));
        }
    }

    fn run(&mut self, command: &[Token<'a>]) {
        let Template { text, exact } = self.template(command);
        if text.starts_with("/inet") {
            self.steps.push(Step::Effect(Effect::Network));
        } else if text.split_whitespace().next().is_some_and(|program| program.contains(COMPUTED)) {
            self.steps.push(Step::Effect(Effect::UnknownProgram));
        } else {
            self.steps.push(Step::Shell(text));
            self.steps.extend((!exact).then_some(Step::Unknown("awk runs a computed command")));
        }
    }

    fn template(&self, tokens: &[Token<'a>]) -> Template {
        let mut whole = Template { text: String::new(), exact: !tokens.is_empty() };
        if tokens.is_empty() || tokens.iter().any(ends_expression) {
            return Template { text: COMPUTED.into(), exact: false };
        }
        let mut rest = tokens;
        while let [first, after @ ..] = rest {
            rest = after;
            let part = match (first, after) {
                (Token::Text { value, exact }, _) => Template { text: value.clone(), exact: *exact },
                (Token::Group('(', inner), _) => self.template(inner),
                (Token::Name("sprintf"), [Token::Group('(', arguments), after @ ..]) => {
                    rest = after;
                    Template { text: formatted(&self.template(leading(arguments)).text), exact: false }
                }
                (Token::Name(_), [Token::Group(..), after @ ..])
                | (Token::Operator("$"), [Token::Group(..) | Token::Name(_), after @ ..]) => {
                    rest = after;
                    Template { text: COMPUTED.into(), exact: false }
                }
                (Token::Name(name), _) if whole.text.is_empty() => {
                    Template { text: self.variables.get(name).map_or(COMPUTED, String::as_str).into(), exact: false }
                }
                _ => Template { text: COMPUTED.into(), exact: false },
            };
            if !(part.text == COMPUTED && whole.text.ends_with(COMPUTED)) {
                whole.text.push_str(&part.text);
            }
            whole.exact &= part.exact && !part.text.contains(COMPUTED);
        }
        whole
    }
}

/// Whether it binds less tightly than concatenation.
fn ends_expression(token: &Token) -> bool {
    match token {
        Token::Operator(operator) => !matches!(*operator, "$" | "+" | "-" | "*" | "/" | "%" | "^" | "**" | "++" | "--"),
        Token::Name(name) => KEYWORDS.contains(name),
        Token::Group(opener, _) => *opener == '{',
        Token::Text { .. } | Token::Number | Token::Regex => false,
    }
}

/// The concatenation at the start of `tokens`. Nothing if it is only the test of `a ? b : c` or the like.
fn leading<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let (leading, rest) = tokens.split_at(tokens.iter().position(ends_expression).unwrap_or(tokens.len()));
    if matches!(rest, [Token::Operator("?"), ..]) { &[] } else { leading }
}

/// Whether the value between `before` and `after` is compared or printed, and so not assigned to.
fn is_only_read(before: &[Token], after: &[Token]) -> bool {
    let compares =
        |token: Option<&Token>| matches!(token, Some(Token::Operator("==" | "!=" | "<" | "<=" | ">" | ">=")));
    let changes =
        matches!(after.first(), Some(Token::Operator(next)) if next.ends_with('=') || matches!(*next, "++" | "--"));
    match before.last() {
        Some(Token::Name("getline") | Token::Operator("++" | "--")) => false,
        _ if compares(after.first()) => true,
        Some(Token::Name("print") | Token::Text { .. } | Token::Operator("=")) => !changes,
        last => compares(last) && !changes,
    }
}

/// Whether the command is a shell that takes its code from its input.
fn is_bare_shell(command: &str) -> bool {
    let mut words = command.split_whitespace();
    let program = words.next().and_then(|path| path.rsplit('/').next());
    matches!(program, Some("sh" | "bash" | "zsh" | "dash" | "ksh")) && words.all(|word| word.starts_with('-'))
}

/// A `sprintf` format with [`COMPUTED`] for each conversion.
fn formatted(format: &str) -> String {
    let mut text = String::new();
    let mut letters = format.chars();
    while let Some(letter) = letters.next() {
        if letter != '%' {
            text.push(letter);
        } else if letters.find(|&letter| letter.is_ascii_alphabetic() || letter == '%') == Some('%') {
            text.push('%');
        } else {
            text.push_str(COMPUTED);
        }
    }
    text
}
