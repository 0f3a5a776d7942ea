//! What names stand for: assignments, imports, and the parameters and loop variables that hide them.

use super::Language::{JavaScript, Perl, Python, Ruby};
use super::lexer::{Part, Token};
use super::library;
use super::reader::{Reader, Rest};
use super::value::Value;

/// Options hold lists, and nothing of interest lies deeper.
const MAX_LEVELS: usize = 2;

impl Reader {
    /// The value of a name. `after` is what follows it.
    pub(super) fn variable(&mut self, name: &str, after: Rest) -> Value {
        let changes = matches!(
            after,
            [Token::Operator("<<" | "=~" | "/=" | "||="), ..]
                | [Token::Operator("."), Token::Name("append" | "extend" | "insert" | "push" | "unshift" | "pop"), ..]
                | [Token::Group('[', _), Token::Operator("="), ..]
        );
        if changes {
            self.forget(name);
        }
        match self.variables.get(name).map(Value::size) {
            None => library::named(name),
            Some(size) if self.spend(size) => self.variables.get(name).cloned().unwrap_or_default(),
            Some(_) => Value::Unknown,
        }
    }

    fn bind(&mut self, name: &str, value: Value) {
        self.variables.insert(name.into(), value.flattened(MAX_LEVELS));
    }

    /// Forgets a constant. A module stays, since a parameter of the same name hides it only for a while.
    fn forget(&mut self, name: &str) {
        if let Some(value) = self.variables.get_mut(name).filter(|value| !matches!(value, Value::Name(_))) {
            *value = Value::Unknown;
        }
    }

    fn forget_all(&mut self, tokens: Rest) {
        for token in tokens {
            if let Token::Name(name) = token {
                self.forget(name);
            }
        }
    }

    /// Steps over the `a, b =` of an assignment to several names.
    pub(super) fn forget_targets(&mut self, rest: &mut Rest) {
        const MAX_TARGETS: usize = 8;
        let is_target = |pair: &&[Token]| matches!(pair, [Token::Name(_), Token::Operator(",")]);
        let count = rest.chunks(2).take(MAX_TARGETS).take_while(is_target).count();
        if let (Python | Ruby, 1.., Some((targets, [Token::Operator("="), after @ ..]))) =
            (self.language, count, rest.split_at_checked(2 * count + 1))
        {
            self.forget_all(targets);
            *rest = after;
        }
    }

    /// Reads what gives a name its meaning, if that comes next.
    pub(super) fn binding(&mut self, rest: &mut Rest) -> Option<Value> {
        match (self.language, *rest) {
            (_, [Token::Name(name), Token::Operator(operator @ ("=" | "+=" | ".=")), after @ ..]) => {
                *rest = after;
                let mut value = self.assigned(rest);
                if *operator != "=" {
                    value = self.variable(name, &[]).plus(value);
                }
                self.bind(name, value);
            }
            (JavaScript, [Token::Group('{', names), Token::Operator("="), after @ ..]) => {
                *rest = after;
                let owner = self.assigned(rest);
                self.bind_members(&owner, names);
            }
            (Python, [Token::Name("import"), after @ ..]) => {
                let names = statement(after, rest);
                self.import_modules(names);
            }
            (Python, [Token::Name("from"), after @ ..]) => {
                *rest = after;
                let module = dotted(rest);
                if let [Token::Name("import"), after @ ..] = *rest {
                    match statement(after, rest) {
                        [Token::Operator("*")] => self.import_all(&module),
                        [Token::Group('(', names)] => self.bind_members(&Value::Name(module), names),
                        names => self.bind_members(&Value::Name(module), names),
                    }
                }
            }
            (JavaScript, [Token::Name("import"), after @ ..]) if !matches!(after, [Token::Group('(', _), ..]) => {
                *rest = after;
                self.import_from(rest);
            }
            (_, [Token::Name("def" | "function" | "sub"), Token::Name(name), after @ ..]) => {
                self.bind(name, Value::Unknown);
                *rest = self.parameters(after);
            }
            (JavaScript, [Token::Name("function"), after @ ..]) => *rest = self.parameters(after),
            (JavaScript, [Token::Group('(', _), Token::Operator("=>"), ..]) => *rest = self.parameters(rest),
            (JavaScript, [Token::Name(name), Token::Operator("=>") | Token::Name("of" | "in"), after @ ..])
            | (Ruby, [Token::Operator("|"), Token::Name(name), after @ ..])
            | (_, [Token::Name("for" | "foreach"), Token::Name("my"), Token::Name(name), after @ ..])
            | (_, [Token::Name("for"), Token::Name(_), Token::Operator(","), Token::Name(name), after @ ..])
            | (_, [Token::Name("for" | "foreach" | "as" | "lambda"), Token::Name(name), after @ ..]) => {
                self.forget(name);
                *rest = after;
            }
            (Perl, [Token::Name("my"), Token::Name(name), after @ ..]) if self.ends_value(after) => {
                self.forget(name);
                *rest = after;
            }
            _ => return None,
        }
        Some(Value::Unknown)
    }

    fn assigned(&mut self, rest: &mut Rest) -> Value {
        let value = self.expression(rest);
        if self.ends_value(rest) { value } else { Value::Unknown }
    }

    fn parameters<'t, 'a>(&mut self, tokens: Rest<'t, 'a>) -> Rest<'t, 'a> {
        let [Token::Group('(', names), after @ ..] = tokens else { return tokens };
        self.forget_all(names);
        after
    }

    /// `a, b as c` or `a, b: c`, taken from `owner`.
    fn bind_members(&mut self, owner: &Value, names: Rest) {
        let owner = if let Value::Name(_) = owner { owner } else { &Value::Unknown };
        for entry in names.split(|token| matches!(token, Token::Operator("," | ";"))) {
            if let [Token::Name(member @ name)]
            | [Token::Name(member), Token::Name("as") | Token::Operator(":"), Token::Name(name)] = entry
            {
                let value = self.property(owner.clone(), member, &[]);
                self.bind(name, value);
            }
        }
    }

    /// Python's `import a.b, c as d`.
    fn import_modules(&mut self, names: Rest) {
        for mut entry in names.split(|token| matches!(token, Token::Operator(","))) {
            let module = dotted(&mut entry);
            if let [Token::Name("as"), Token::Name(alias)] = entry {
                self.bind(alias, Value::Name(module));
            }
        }
    }

    fn import_all(&mut self, module: &str) {
        for member in library::members(self.table, module) {
            self.bind(member, Value::Name(format!("{module}.{member}")));
        }
    }

    /// JavaScript's `import a, { b as c } from "m"` and `import * as a from "m"`, after the first word.
    fn import_from(&mut self, rest: &mut Rest) {
        const MAX_CLAUSE_TOKENS: usize = 7;
        let from = rest.iter().take(MAX_CLAUSE_TOKENS).position(|token| matches!(token, Token::Name("from")));
        let Some((clause, [_, Token::Text(parts), after @ ..])) = from.and_then(|from| rest.split_at_checked(from))
        else {
            return;
        };
        let [Part::Plain(module)] = parts.as_slice() else { return };
        let module = library::module(module);
        for token in clause {
            match token {
                Token::Name(name) if *name != "as" => self.bind(name, module.clone()),
                Token::Group(_, names) => self.bind_members(&module, names),
                _ => {}
            }
        }
        *rest = after;
    }
}

/// The start of `tokens` up to the end of the statement. `rest` becomes what follows.
fn statement<'t, 'a>(tokens: Rest<'t, 'a>, rest: &mut Rest<'t, 'a>) -> Rest<'t, 'a> {
    let end = tokens.iter().position(|token| matches!(token, Token::Operator(";")));
    let (statement, after) = tokens.split_at(end.unwrap_or(tokens.len()));
    *rest = after;
    statement
}

/// Takes a module's name, like `os.path`.
fn dotted(rest: &mut Rest) -> String {
    const MAX_PARTS: usize = 4;
    const MAX_PART_BYTES: usize = 32;
    let mut parts = Vec::new();
    while let [Token::Name(part), after @ ..] = *rest
        && parts.len() < MAX_PARTS
        && part.len() <= MAX_PART_BYTES
    {
        parts.push(*part);
        *rest = after;
        let [Token::Operator("."), after @ ..] = *rest else { break };
        *rest = after;
    }
    parts.join(".")
}
