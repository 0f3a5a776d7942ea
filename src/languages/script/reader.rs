//! Walks the tokens as expressions, working out the values that are constant and making each call that it meets.
//!
//! It knows no grammar of statements. Whatever it cannot read it steps over, and goes on with the next token.

use std::collections::HashMap;

use super::Language::{self, JavaScript, Perl, Python, Ruby};
use super::MAX_NESTING;
use super::lexer::{Lexer, Part, Token};
use super::library::{self, Table};
use super::patterns;
use super::value::{Items, Value};
use crate::format::Role;
use crate::languages::Step;
use crate::model::Effect;
use crate::text::lists;

/// The bytes that copies of values may take, beyond a multiple of the code's own size.
const SPARE_BYTES: usize = 1 << 16;

/// The tokens that are still to be read.
pub(super) type Rest<'t, 'a> = &'t [Token<'a>];

#[derive(Default)]
pub(super) struct Reader {
    pub(super) language: Language,
    pub(super) table: Table,
    /// Whether methods like `drop` are MongoDB's.
    pub(super) mongo: bool,
    pub(super) steps: Vec<Step>,
    pub(super) variables: HashMap<String, Value>,
    /// It changed to a computed folder, so relative paths are no longer known.
    pub(super) cwd_unknown: bool,
    /// It set `HOME`, as a test does before it cleans up.
    pub(super) home_changed: bool,
    /// It opened a database in memory, which has nothing to lose.
    pub(super) in_memory_database: bool,
    pub(super) opened_socket: bool,
    /// It sent a request to a URL that is not a constant.
    pub(super) computed_request: bool,
    pub(super) written_urls: Vec<String>,
    budget: usize,
    depth: usize,
    over_limit: bool,
}

pub fn steps(role: Role, code: &str) -> Vec<Step> {
    let (language, table) = library::of(role);
    let budget = code.len().saturating_mul(16).saturating_add(SPARE_BYTES);
    let mut reader = Reader { language, table, mongo: role == Role::Mongo, budget, ..Reader::default() };
    reader.read(code);
    let mut steps = reader.steps;
    if reader.opened_socket && steps.iter().any(patterns::starts_open_shell) {
        steps.push(Step::Effect(Effect::UnknownProgram));
    }
    if reader.computed_request {
        steps.extend(reader.written_urls.into_iter().map(Step::Host));
    }
    steps.extend(reader.over_limit.then_some(Step::Unknown("the code is too complex to analyse")));
    steps
}

impl Reader {
    pub(super) fn read(&mut self, code: &str) {
        let mut lexer = Lexer::new(code, self.language, self.depth);
        let tokens = lexer.group(None);
        self.over_limit |= lexer.too_deep;
        self.steps.extend(patterns::is_fork_bomb(&tokens).then_some(Step::Effect(Effect::ForkBomb)));
        self.items(&tokens, false);
    }

    /// Takes `bytes` from the budget that keeps the work linear, if there are that many left.
    pub(super) fn spend(&mut self, bytes: usize) -> bool {
        let left = self.budget.checked_sub(bytes);
        self.budget = left.unwrap_or(0);
        self.over_limit |= left.is_none();
        left.is_some()
    }

    /// Reads statements, or the contents of any kind of brackets. With `keywords`, `a=b` is an argument.
    fn items(&mut self, mut rest: Rest, keywords: bool) -> Items {
        let mut items = Items::default();
        while !rest.is_empty() {
            if let [Token::Operator("," | ";"), after @ ..] = rest {
                rest = after;
                continue;
            }
            if !keywords {
                self.forget_targets(&mut rest);
            }
            let key = self.key(&mut rest, keywords);
            let mut value = self.expression(&mut rest);
            while !matches!(rest, [] | [Token::Operator("," | ";"), ..]) {
                value = Value::Unknown;
                self.expression(&mut rest);
            }
            items.add(key, value);
        }
        items
    }

    /// The arguments of a call without parentheses.
    fn bare_arguments(&mut self, rest: &mut Rest) -> Items {
        let starts_argument = |token: &Token| match token {
            Token::Group(opener, _) => *opener == '[',
            Token::Operator(operator) => *operator == "*",
            Token::Name(_) | Token::Text(_) | Token::Command(_) | Token::Other => true,
        };
        let mut items = Items::default();
        while !self.ends_value(rest) && rest.first().is_some_and(starts_argument) {
            let key = self.key(rest, false);
            let value = self.expression(rest);
            items.add(key, if self.ends_value(rest) { value } else { Value::Unknown });
            let [Token::Operator(","), after @ ..] = rest else { break };
            *rest = after;
        }
        items
    }

    fn key(&self, rest: &mut Rest, keywords: bool) -> Option<String> {
        let (key, mark, after) = match *rest {
            [Token::Name(key), Token::Operator(mark), after @ ..]
            | [Token::Operator(":"), Token::Name(key), Token::Operator(mark @ "=>"), after @ ..] => {
                (*key, *mark, after)
            }
            [Token::Text(parts), Token::Operator(mark), after @ ..] => match parts.as_slice() {
                [Part::Plain(key)] => (key.as_str(), *mark, after),
                _ => return None,
            },
            _ => return None,
        };
        (mark == ":" || (mark == "=" && keywords) || (mark == "=>" && self.language.is_perlish())).then(|| {
            *rest = after;
            key.into()
        })
    }

    /// Whether an expression that stopped here was read whole.
    pub(super) fn ends_value(&self, rest: Rest) -> bool {
        match rest {
            [] | [Token::Operator("," | ";"), ..] => true,
            [Token::Operator("&&") | Token::Group('{', _), ..] => self.language.is_perlish(),
            [Token::Name(word), ..] => {
                self.language.is_perlish()
                    && matches!(*word, "if" | "unless" | "and" | "do" | "end" | "for" | "foreach" | "while" | "rescue")
            }
            _ => false,
        }
    }

    /// Reads at least one token, unless a separator comes next.
    pub(super) fn expression(&mut self, rest: &mut Rest) -> Value {
        if self.depth >= MAX_NESTING {
            self.over_limit = true;
            *rest = &[];
            return Value::Unknown;
        }
        self.depth += 1;
        let value = self.binding(rest).unwrap_or_else(|| self.operations(rest));
        self.depth -= 1;
        value
    }

    fn operations(&mut self, rest: &mut Rest) -> Value {
        let mut value = self.operand(rest);
        loop {
            match *rest {
                [Token::Operator(operator @ ("+" | "/" | ".")), after @ ..] => {
                    *rest = after;
                    let right = self.operand(rest);
                    value = match (*operator, value) {
                        ("/", Value::Text(left) | Value::Path(left)) => Value::Path(left).plus(right),
                        ("/", _) => Value::Unknown,
                        (_, left) => left.plus(right),
                    };
                }
                // `process.env.HOME || "/root"` is its left side wherever that is known.
                [Token::Operator("||" | "??") | Token::Name("or"), after @ ..] => {
                    *rest = after;
                    self.expression(rest);
                    return if value.text().is_some_and(str::is_empty) { Value::Unknown } else { value };
                }
                _ => return value,
            }
        }
    }

    fn operand(&mut self, rest: &mut Rest) -> Value {
        while let [Token::Name("await" | "new"), after @ ..] = *rest
            && matches!(after, [Token::Name(_), ..])
        {
            *rest = after;
        }
        let [first, after @ ..] = *rest else { return Value::Unknown };
        if matches!(first, Token::Operator("," | ";")) {
            return Value::Unknown;
        }
        *rest = after;
        let value = match first {
            Token::Name(name) if lists::SCRIPT_KEYWORDS.has(name) => return Value::Unknown,
            Token::Name(name) => self.variable(name, after),
            Token::Text(parts) => {
                let mut text = self.text(parts);
                while let (Python | Ruby, [Token::Text(parts), after @ ..]) = (self.language, *rest) {
                    *rest = after;
                    text = text.plus(self.text(parts));
                }
                text
            }
            Token::Command(parts) => {
                let command = self.text(parts);
                self.shell(&command, &Items::default());
                Value::Unknown
            }
            Token::Group(opener, inner) => {
                let mut items = self.items(inner, false);
                let is_one =
                    *opener == '(' && items.listed.len() == 1 && !matches!(inner.last(), Some(Token::Operator(",")));
                let value = if is_one { items.listed.pop().unwrap_or_default() } else { Value::Items(items) };
                if *opener == '{' {
                    return value;
                }
                value
            }
            // Ruby's `system(*words)`, whose arguments are spread anyway.
            Token::Operator("*") if self.language == Ruby => return self.expression(rest),
            Token::Operator(_) => return Value::Unknown,
            Token::Other => Value::Unknown,
        };
        self.suffixes(value, rest)
    }

    fn text(&mut self, parts: &[Part]) -> Value {
        if let [Part::Plain(start), computed @ ..] = parts {
            self.note_url(start, computed.is_empty());
        }
        parts.iter().fold(Value::Text(String::new()), |text, part| match part {
            Part::Plain(plain) => text.plus(Value::Text(plain.clone())),
            Part::Code(code) => {
                let mut items = self.items(code, false);
                text.plus(items.listed.pop().filter(|_| items.listed.is_empty()).unwrap_or_default())
            }
        })
    }

    /// Applies the members, calls and subscripts that follow a value.
    fn suffixes(&mut self, mut value: Value, rest: &mut Rest) -> Value {
        loop {
            value = match (value, *rest) {
                (owner, [Token::Operator(mark), Token::Name(member), after @ ..]) if self.is_member_mark(mark) => {
                    *rest = after;
                    self.member(owner, member, rest)
                }
                (Value::Name(name), [Token::Group('(', inner), after @ ..]) => {
                    *rest = after;
                    let arguments = self.items(inner, self.language == Python);
                    self.call(&name, arguments)
                }
                (Value::Name(name), [Token::Text(parts), after @ ..]) if self.language == JavaScript => {
                    *rest = after;
                    let listed = vec![self.text(parts)];
                    self.call(&name, Items { listed, named: Vec::new() })
                }
                (Value::Name(name), _)
                    if self.language.is_perlish() && library::function(self.table, &name).is_some() =>
                {
                    let arguments = self.bare_arguments(rest);
                    self.call(&name, arguments)
                }
                (owner, [Token::Group(opener, inner), after @ ..]) if *opener != '{' || self.language == Perl => {
                    *rest = after;
                    match (owner, self.items(inner, *opener == '(' && self.language == Python).listed.as_slice()) {
                        (owner @ Value::Name(_), [Value::Text(key)]) => self.property(owner, key, rest),
                        (owner @ Value::Name(_), [Value::Name(key)]) if self.language == Perl => {
                            self.property(owner, key, rest)
                        }
                        _ => Value::Unknown,
                    }
                }
                (value, _) => return value,
            };
        }
    }

    fn is_member_mark(&self, mark: &str) -> bool {
        match self.language {
            Python | JavaScript | Ruby => matches!(mark, "." | "?." | "::"),
            Perl => matches!(mark, "->" | "::"),
        }
    }

    fn member(&mut self, owner: Value, member: &str, rest: &mut Rest) -> Value {
        if let Value::Name(_) = owner {
            return self.property(owner, member, rest);
        }
        let arguments = match *rest {
            [Token::Group('(', inner), after @ ..] => {
                *rest = after;
                self.items(inner, self.language == Python)
            }
            [Token::Text(_), ..] if self.language == Ruby => self.bare_arguments(rest),
            _ if self.language.is_perlish() => Items::default(),
            _ if owner == Value::Fetched => return owner,
            _ => return Value::Unknown,
        };
        self.method(owner, member, arguments)
    }

    /// A member of something that the code did not define. `after` is what follows it.
    pub(super) fn property(&mut self, owner: Value, member: &str, after: Rest) -> Value {
        let Value::Name(owner) = owner else { return Value::Unknown };
        if member == "HOME" && lists::ENVIRONMENT_OBJECTS.has(&owner) {
            self.home_changed |= matches!(after, [Token::Operator("="), ..]);
            return self.home();
        }
        library::named(&format!("{owner}.{member}"))
    }
}
