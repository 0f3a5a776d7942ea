//! What the operators of `${name...}` make of a value.

use super::Tildes;
use super::fields::pattern;
use crate::analysis::Analyser;
use crate::analysis::state::{State, Variable};
use crate::model::{Effect, Hole, Span, Text, Via};
use crate::programs::environment;
use crate::shell::tree::{Operator, Parameter, Part, Word};
use crate::text::glob::{self, Case};

/// Patterns are applied only to values up to this size, since each cut point is tried.
const PATTERN_BYTES: usize = 512;

impl Analyser<'_> {
    /// `${name:-word}` and its kin. `None` if the result is the variable's own value.
    pub(super) fn fallback(
        &mut self,
        state: &mut State,
        parameter: &Parameter,
        variable: &Variable,
        (sign, colon, word): (char, bool, &Word),
        quoted: bool,
    ) -> Option<Text> {
        let span = parameter.span;
        let value = Text::join(variable.values.iter(), " ");
        self.spend(value.size());
        let used = is_set(variable, &value, colon).map(|is_set| is_set == (sign == '+'));
        let before = state.clone();
        // The word is judged even where it is not used.
        let text = if quoted { self.quoted_string(state, word) } else { self.string(state, word) };
        if sign == '=' {
            self.set(state, &parameter.name, text.clone(), span);
        } else if sign == '?' && used != Some(false) {
            self.jumps.may_exit(state);
        }
        match used {
            Some(true) => self.check_default(word, &text, quoted, span),
            Some(false) => *state = before,
            None => state.merge(&before),
        }
        match (sign, used) {
            ('?', _) | ('-' | '=', Some(false)) => None,
            (_, Some(false)) => Some(Text::default()),
            (_, Some(true)) => Some(text),
            // Whichever temp folder it is, it is no cause for a prompt.
            ('-', None) if parameter.name == "TMPDIR" => {
                self.doubt(span, "`$TMPDIR` is not known");
                Some(text)
            }
            ('+', None) => Some(blurred(&text)),
            (_, None) if blurred(&value) == Text::any() => Some(blurred(&text)),
            (_, None) => {
                // An unknown start keeps it from being allowed, and the default after it can still restrict.
                self.doubt(
                    span,
                    format!("`${}` may come from the environment in place of its default", parameter.name),
                );
                let start = Hole::setting(format!("{}:-", parameter.name));
                Some(Text::join([&start.into(), &text], ""))
            }
        }
    }

    /// A default is expanded here as one string, which it is not always.
    fn check_default(&mut self, word: &Word, text: &Text, quoted: bool, span: Span) {
        let known = text.fill(|_| "");
        let has_list = super::parameters::has_list(&word.parts);
        let splits = known.contains([' ', '\t', '\n', '{']) || glob::is_wild(&known) || text.is("");
        if has_list || (!quoted && splits && !word.parts.is_empty()) || (quoted && known.contains('~')) {
            self.doubt(span, "what this default gives depends on its quotes and on the shell");
        }
    }

    pub(super) fn operate(
        &mut self,
        state: &mut State,
        operator: &Operator,
        variable: Variable,
        all: bool,
        span: Span,
    ) -> Variable {
        let from_end = matches!(operator, Operator::Slice { length: Some(length), .. }
            if matches!(length.parts.first(), Some(Part::Quoted(text)) if text.trim_start().starts_with('-')));
        if from_end || matches!(operator, Operator::LetterCase { .. } | Operator::Transform(_)) {
            // These are errors to bash 3.2, and some of them to zsh.
            self.jumps.may_abort(state);
        }
        let before = state.clone();
        let unknown = |variable: &Variable| Variable {
            values: variable.values.iter().map(blurred).collect(),
            ..variable.clone()
        };
        let each = |change: &dyn Fn(&str) -> Option<String>| {
            let changed = |value: &Text| {
                value.known().filter(|text| text.len() <= PATTERN_BYTES).and_then(change).map(Text::from)
            };
            let values = variable.values.iter().map(|value| changed(value).unwrap_or_else(|| blurred(value)));
            Variable { values: values.collect(), ..variable.clone() }
        };
        let result = match operator {
            Operator::Fallback { .. } => variable,
            Operator::Length => Variable::list([Hole::Token.into()]),
            Operator::Names => {
                self.effect(Effect::Environment, None, span, Via::Aside);
                Variable::uncounted(Text::any())
            }
            Operator::Trim { suffix, longest, pattern } => {
                let pattern = self.pattern_of(state, pattern, &variable);
                each(&|text| Some(trim(text, pattern.as_deref()?, *suffix, *longest).into()))
            }
            Operator::Replace { mode, pattern, with } => {
                let pattern = self.pattern_of(state, pattern, &variable).filter(|pattern| !glob::is_wild(pattern));
                let pattern = pattern
                    .map(|pattern| glob::unescape(&pattern))
                    .filter(|text| !text.is_empty() && !text.starts_with(['#', '%']));
                let plain =
                    with.parts.iter().all(|part| matches!(part, Part::Bare(text) if !text.contains(['&', '~'])));
                let with = self.string(state, with);
                each(&|text| {
                    let (from, to) =
                        (pattern.as_deref()?, with.known().filter(|to| plain && to.len() <= PATTERN_BYTES)?);
                    match mode {
                        None => Some(text.replacen(from, to, 1)),
                        Some('/') => Some(text.replace(from, to)),
                        Some(_) => None,
                    }
                })
            }
            Operator::Slice { offset, length } => {
                [offset].into_iter().chain(length).for_each(|word| self.arithmetic_word(state, word));
                Variable { counted: !all, ..Variable::list([blurred(&Text::join(variable.values.iter(), " "))]) }
            }
            Operator::LetterCase { pattern } => {
                self.string(state, pattern);
                unknown(&variable)
            }
            Operator::Transform(letter) => {
                if *letter == 'P' {
                    self.doubt(span, "`@P` runs the substitutions in a value");
                    variable.values.iter().for_each(|value| self.embedded_code(state, value, span));
                }
                unknown(&variable)
            }
        };
        state.merge(&before);
        result
    }

    /// The glob of `${name#pattern}`, if both shells read it alike.
    fn pattern_of(&mut self, state: &mut State, word: &Word, subject: &Variable) -> Option<String> {
        let field = self.unsplit(state, word, Tildes::AtStart);
        let size = field.text.known()?.len();
        let from_variable =
            word.parts.iter().any(|part| !matches!(part, Part::Bare(_) | Part::Quoted(_) | Part::Double(_)));
        let odd = field.text.prefix().contains(['(', '|', '<', '\\']) || (from_variable && field.pattern.is_some());
        let cost: usize = subject.values.iter().map(|value| value.size().min(PATTERN_BYTES).pow(2) * size / 8).sum();
        (!odd && self.spend(cost)).then(|| field.pattern.unwrap_or_else(|| pattern(&field.text)))
    }
}

/// Something made from a value: unknown, and as much a secret as the value was.
pub(in crate::analysis) fn blurred(value: &Text) -> Text {
    let secret = value.holes().find(|hole| environment::may_be_secret(hole));
    secret.cloned().unwrap_or(Hole::Any).into()
}

fn trim<'a>(text: &'a str, pattern: &str, suffix: bool, longest: bool) -> &'a str {
    let mut cuts = (0..=text.len()).filter_map(|at| text.split_at_checked(at)).filter_map(|(head, tail)| {
        let (cut, kept) = if suffix { (tail, head) } else { (head, tail) };
        glob::matches(pattern, cut, Case::Exact).then_some(kept)
    });
    if suffix == longest { cuts.next() } else { cuts.next_back() }.unwrap_or(text)
}

/// Whether a variable counts as set, if that is known. With `colon`, an empty one does not.
fn is_set(variable: &Variable, value: &Text, colon: bool) -> Option<bool> {
    let has_text = !value.fill(|hole| if *hole == Hole::Token { "0" } else { "" }).is_empty();
    match value.known() {
        _ if !variable.counted => None,
        _ if has_text => Some(true),
        // The shells disagree about arrays that are empty, or hold one empty value.
        Some(_) if !variable.array || (colon && variable.values.is_empty()) => {
            Some(!colon && !variable.values.is_empty())
        }
        _ => None,
    }
}
