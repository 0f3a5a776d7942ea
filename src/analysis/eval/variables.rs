//! Assignments, and what setting a variable means for later commands.

use std::rc::Rc;

use super::conditions::is_literal;
use super::simple::arguments;
use crate::analysis::expand::Tildes;
use crate::analysis::state::{State, Variable, is_number};
use crate::analysis::{Analyser, limits};
use crate::model::{Hole, Span, Text};
use crate::programs::environment;
use crate::shell::tree::{Assignment, Element, Part};

impl Analyser<'_> {
    pub(in crate::analysis) fn set(&mut self, state: &mut State, name: &str, value: Text, span: Span) {
        if state.typed || environment::is_numeric(name) {
            self.embedded_code(state, &value, span);
        }
        let value = if value.size() > limits::VALUE_BYTES { Text::any() } else { value };
        let integer = state.variable(name).is_some_and(|was| was.integer);
        if integer && !is_number(&value) {
            self.doubt(span, format!("arithmetic created `{name}`, so zsh evaluates this value"));
        }
        // In bash this replaces an array's first element, and in zsh the whole array.
        let variable = match state.variable(name) {
            Some(was) if was.array => Variable { values: [value, Text::any()].into(), counted: false, ..was.clone() },
            _ => Variable { integer, ..Variable::list([value]) },
        };
        self.set_all(state, name, variable, span);
    }

    pub(super) fn set_all(&mut self, state: &mut State, name: &str, mut variable: Variable, span: Span) {
        self.spend(state.cost_of_change() + limits::COMMAND_COST);
        if environment::is_numeric(name) && name != "OPTIND" {
            return self.doubt(span, format!("the shell gives `{name}` a meaning of its own"));
        }
        self.note_assignment(state, name);
        variable.export_varies |= !variable.exported && state.variable(name).is_some_and(|was| was.export_varies);
        variable.exported |= state.variable(name).is_some_and(|was| was.exported);
        let steers = environment::is_live(name) || (variable.exported && environment::redirects_programs(name));
        if steers && !environment::is_inert(name, variable.first().known()) {
            state.disguise = Some(format!("`{name}` was changed").into());
        }
        if name == "PS4" {
            self.embedded_code(state, &variable.first(), span);
        }
        state.put(name, Some(variable));
    }

    pub(in crate::analysis) fn export(&mut self, state: &mut State, name: &str, value: Text, span: Span) {
        self.set(state, name, value, span);
        self.mark_exported(state, name, span);
    }

    pub(super) fn mark_exported(&mut self, state: &mut State, name: &str, span: Span) {
        let variable = Variable { exported: true, export_varies: false, ..self.lookup(state, name) };
        if state.variable(name).is_some() {
            self.set_all(state, name, variable, span);
        } else if !environment::is_live(name) && !environment::is_numeric(name) {
            // It keeps its value for now, and whatever it is given later is exported.
            state.put(name, Some(variable));
        }
    }

    /// Makes an assignment, and gives it as one word.
    pub(super) fn assign(&mut self, state: &mut State, assignment: &Assignment, export: bool) -> Text {
        let Assignment { name, subscript, append, value, span } = assignment;
        let mut word = Text::from(format!("{name}="));
        if let [Part::Array(elements)] = value.parts.as_slice() {
            let mut array = self.array(state, elements);
            if *append {
                let was = state.variable(name).cloned().unwrap_or_else(|| Variable::uncounted(Text::any()));
                let values = was.values.iter().chain(array.values.iter()).cloned();
                array = Variable { counted: was.counted && array.counted, values: values.collect(), ..array };
            }
            self.spend(array.values.iter().map(|value| value.size() + limits::WORD_COST).sum());
            self.set_all(state, name, array, *span);
            return word;
        }
        let before = export.then(|| Rc::clone(&state.variables));
        let mut text = self.assigned(state, value, Tildes::InValue);
        if before.is_some_and(|before| before != state.variables) {
            self.doubt(*span, "this value assigns a variable, which outlasts the command in some shells");
        }
        if *append {
            if self.frame.zsh && state.variable(name).is_some_and(|was| was.array || was.integer) {
                self.doubt(*span, "bash appends this as text, and zsh adds an element or a number");
            }
            text = Text::join([&self.value(state, name, *span), &text], "");
        }
        word.push(&text);
        if let Some(subscript) = subscript {
            self.arithmetic_word(state, subscript);
            self.set_element(state, name, *span);
        } else if export {
            self.export(state, name, text, *span);
        } else {
            self.set(state, name, text, *span);
            if let Some(variable) =
                state.variable(name).filter(|variable| !variable.array && !append && is_literal(value))
            {
                state.put(name, Some(Variable { literal: true, ..variable.clone() }));
            }
        }
        word
    }

    /// Elements are counted from 0 in bash and from 1 in zsh, so after this none of them is known.
    fn set_element(&mut self, state: &mut State, name: &str, span: Span) {
        self.set_all(state, name, Variable::uncounted(Hole::variable(name).into()), span);
    }

    pub(in crate::analysis) fn array(&mut self, state: &mut State, elements: &[Element]) -> Variable {
        let mut words = Vec::new();
        for element in elements {
            element.subscript.iter().for_each(|subscript| self.arithmetic_word(state, subscript));
            words.extend(self.words(state, std::slice::from_ref(&element.value)));
        }
        let array = arguments(&words);
        Variable { counted: array.counted && elements.iter().all(|element| element.subscript.is_none()), ..array }
    }

    /// Reads an operand that names a variable, whose subscript bash runs as code.
    pub(super) fn variable_name(&mut self, state: &mut State, text: &Text, span: Span) -> Option<String> {
        let Some(known) = text.known() else {
            self.doubt(span, "an unknown word names a variable, and bash may run part of it");
            self.embedded_code(state, text, span);
            return None;
        };
        let Some((name, subscript)) = known.split_once('[') else { return Some(known.into()) };
        self.arithmetic(state, &subscript.trim_end_matches(']').into(), span);
        self.set_element(state, name, span);
        None
    }
}
