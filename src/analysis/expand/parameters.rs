//! `$name` and `${name...}`: which values they stand for, and how those become fields.

use super::fields::Fields;
use super::operators::blurred;
use crate::analysis::state::{ARGUMENTS, State, Variable};
use crate::analysis::{Analyser, limits};
use crate::model::{External, Hole, Span, Text};
use crate::programs::{Arg, environment};
use crate::shell::tree::{Operator, Parameter, Part, Word};

fn subscript_is(parameter: &Parameter, sign: &str) -> bool {
    fn is(parts: &[Part], sign: &str) -> bool {
        match parts {
            [Part::Bare(text) | Part::Quoted(text)] => text == sign,
            [Part::Double(parts)] => is(parts, sign),
            _ => false,
        }
    }
    parameter.subscript.as_ref().map_or(parameter.name == sign, |word| is(&word.parts, sign))
}

/// Whether it gives one word for each element, even in quotes.
pub(super) fn spreads(parameter: &Parameter) -> bool {
    subscript_is(parameter, "@")
}

/// Whether a word holds something that [`spreads`].
pub(super) fn has_list(parts: &[Part]) -> bool {
    parts.iter().any(|part| {
        matches!(part, Part::Parameter(parameter) if spreads(parameter))
            || matches!(part, Part::Double(inside) if has_list(inside))
    })
}

impl Analyser<'_> {
    /// A variable's first value.
    pub(in crate::analysis) fn value(&mut self, state: &State, name: &str, span: Span) -> Text {
        let value = self.lookup(state, name).first();
        self.note_secret(&value, span);
        value
    }

    /// Each value of an array as a word.
    pub(in crate::analysis) fn elements(&mut self, state: &State, name: &str, span: Span) -> Vec<Arg> {
        let variable = self.lookup(state, name);
        let word = |value: &Text| Arg { many: !variable.counted, ..Arg::new(value.clone(), span) };
        variable.values.iter().inspect(|value| self.note_secret(value, span)).map(word).collect()
    }

    pub(super) fn note_secret(&mut self, value: &Text, span: Span) {
        for hole in value.holes() {
            if let Hole::Inherited(External::Variable(name)) = hole
                && !environment::is_public(name)
            {
                self.doubt(span, format!("`${name}` may come from the environment, and be a secret"));
            }
        }
    }

    pub(in crate::analysis) fn lookup(&self, state: &State, name: &str) -> Variable {
        let name = if name == "*" { ARGUMENTS } else { name };
        if let Some(variable) = state.variable(name) {
            return variable.clone();
        }
        if let Some(position) = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1)) {
            let arguments = self.lookup(state, ARGUMENTS);
            return if arguments.counted {
                Variable::list(arguments.values.get(position).cloned())
            } else {
                Variable::list([Text::any()])
            };
        }
        let dirs = &self.workspace.dirs;
        let value = match name {
            ARGUMENTS => return Variable::uncounted(Text::any()),
            "HOME" if self.frame.remote => "~".into(),
            "HOME" => dirs.home.as_str().into(),
            "IFS" => " \t\n".into(),
            // Whichever shell it is, it reads a command much as sh does.
            "SHELL" => Text::join([&Hole::setting("SHELL%/*").into(), &"sh".into()], "/"),
            "PWD" => state.cwd.as_deref().map_or_else(Text::any, Text::from),
            "TMPDIR" if let Some(tmp) = dirs.tmpdir.as_deref().filter(|_| !self.frame.remote) => tmp.into(),
            "BASH_SOURCE" if let Some(script) = state.variable("0") => script.first(),
            "0" | "!" | "-" | "_" => Text::any(),
            _ if environment::is_numeric(name) => Hole::Token.into(),
            _ => Hole::variable(name).into(),
        };
        Variable::list([value])
    }

    pub(super) fn parameter(&mut self, state: &mut State, parameter: &Parameter, quoted: bool, fields: &mut Fields) {
        let all = subscript_is(parameter, "@") || subscript_is(parameter, "*");
        let joined = all && !spreads(parameter) && quoted;
        let mut variable = self.selected(state, parameter, all);
        if let Some(Operator::Fallback { sign, colon, word }) = &parameter.operator {
            if let Some(text) = self.fallback(state, parameter, &variable, (*sign, *colon, word), quoted) {
                if spreads(parameter) && text.known().is_none_or(str::is_empty) {
                    return self.spread(&Variable::uncounted(blurred(&text)), quoted, false, parameter.span, fields);
                }
                return fields.expansion(&text, quoted);
            }
        } else if state.nounset && variable.values.first().is_none_or(Text::is_open) {
            self.jumps.may_exit(state);
        }
        if let Some(operator) = &parameter.operator {
            // zsh joins the elements first, and bash after changing each.
            if joined && self.frame.zsh && variable.values.len() > 1 {
                variable = Variable::list([blurred(&Text::join(variable.values.iter(), " "))]);
            }
            variable = self.operate(state, operator, variable, all, parameter.span);
        }
        if (joined || !fields.is_splitting()) && all && state.variable("IFS").is_some() {
            variable = Variable::list([Text::any()]);
        }
        // A variable that is not known may be unset, and then gives no word.
        if spreads(parameter) && fields.is_splitting() && !variable.array && variable.first().is_open() {
            variable.counted = false;
        }
        if variable.values.is_empty() && !all {
            fields.expansion(&Text::default(), quoted);
        }
        self.spread(&variable, quoted, joined || !fields.is_splitting(), parameter.span, fields);
    }

    /// The values that a name and its subscript pick.
    fn selected(&mut self, state: &mut State, parameter: &Parameter, all: bool) -> Variable {
        let span = parameter.span;
        let mut variable = self.lookup(state, &parameter.name);
        // Of an unset variable, zsh makes one empty word and bash none.
        if all && self.frame.zsh && variable.values.is_empty() && !variable.array {
            variable = Variable::uncounted(Text::any());
        }
        if let Some(subscript) = parameter.subscript.as_ref().filter(|_| !all) {
            self.arithmetic_word(state, subscript);
            variable = self.element(&parameter.name, &variable, subscript);
        } else if !all && (variable.values.len() > 1 || !variable.counted) {
            if self.frame.zsh {
                self.doubt(span, "zsh takes every element of this array and bash only the first");
            }
            variable = Variable::list([variable.first()]);
        }
        if parameter.indirect {
            self.doubt(span, "it expands a variable named by another");
            let name = variable.first();
            self.embedded_code(state, &name, span);
            variable = name.known().map_or_else(|| Variable::list([Text::any()]), |name| self.lookup(state, name));
        }
        variable
    }

    /// Adds each value as a field of its own, unless they are `joined`.
    fn spread(&mut self, variable: &Variable, quoted: bool, joined: bool, span: Span, fields: &mut Fields) {
        if joined && !variable.counted {
            variable.values.iter().for_each(|value| self.note_secret(value, span));
            return fields.expansion(&Text::any(), quoted);
        }
        if !variable.counted && variable.values.len() > 1 && !fields.is_blank() {
            self.doubt(span, "which element of this array joins the text before it is not known");
        }
        for (index, value) in variable.values.iter().enumerate() {
            if !self.spend(value.size() + limits::WORD_COST) {
                return fields.expansion(&Text::any(), quoted);
            }
            self.note_secret(value, span);
            if index > 0 {
                if joined { fields.quoted(&" ".into()) } else { fields.next() }
            }
            fields.zsh_differs |= !quoted && fields.would_split(value);
            fields.expanded_glob |= !quoted && fields.would_glob(value);
            fields.expansion(value, quoted);
            if !variable.counted {
                fields.repeat(value.is_open() || variable.values.len() > 1);
            }
        }
    }

    fn element(&mut self, name: &str, variable: &Variable, subscript: &Word) -> Variable {
        if environment::is_numeric(name) {
            return variable.clone();
        }
        if self.frame.zsh {
            variable.values.iter().for_each(|value| self.note_secret(value, subscript.span));
            return Variable::list([Text::any()]);
        }
        let index = match subscript.parts.as_slice() {
            [Part::Double(parts)] => parts.as_slice(),
            parts => parts,
        };
        match index {
            [Part::Bare(digit) | Part::Quoted(digit)]
                if variable.counted
                    && digit.len() == 1
                    && let Ok(index) = digit.parse::<usize>() =>
            {
                Variable::list(variable.values.get(index).cloned())
            }
            _ => {
                variable.values.iter().for_each(|value| self.note_secret(value, subscript.span));
                Variable::list([Text::any()])
            }
        }
    }

    pub(super) fn quoted_string(&mut self, state: &mut State, word: &Word) -> Text {
        let mut fields = Fields::whole();
        word.parts.iter().for_each(|part| self.part(state, part, true, &mut fields));
        fields.finish().pop().unwrap_or_default().text
    }
}
