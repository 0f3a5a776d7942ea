//! Applies a spec's cases, and gives each operand its role.

use super::Arg;
use super::invocation::{Invocation, Value, is_path, takes_rest};
use crate::format::{Case, Operand, Role, Spec, Traits};
use crate::model::{Flag, Hole, Via};
use crate::text::glob;

/// The role that the next operand would have, going by the flags seen so far. Only roles that end the flags matter.
pub(super) fn next_role(spec: &Spec, found: &Invocation, arg: &Arg) -> Option<Operand> {
    let ends_flags = |operand: &Operand| takes_rest(operand.role) || operand.role == Role::Shell;
    let behaviours = std::iter::once(&spec.behaviour).chain(spec.cases.iter().map(|case| &case.behaviour));
    if !behaviours.filter_map(|behaviour| behaviour.operands.as_ref()).flatten().any(ends_flags) {
        return None;
    }
    let first = found.operands.first().unwrap_or(arg);
    let cases = spec.cases.iter().rev().filter(|case| holds(case, found, Some(first), found.operands.len() + 1));
    let roles = cases.map(|case| &case.behaviour).chain([&spec.behaviour]).find_map(|own| own.operands.as_ref())?;
    let mut index = 0;
    let mut role = None;
    for operand in found.operands.iter().chain([arg]) {
        let passed = |role: &Operand| match role.role {
            Role::Assign => operand.assignment().is_none(),
            // `text... command`: the command is what follows `--`.
            _ => role.repeats && found.dashes.is_some() && std::ptr::eq(operand, arg),
        };
        if roles.get(index).is_some_and(passed) && index + 1 < roles.len() {
            index += 1;
        }
        role = roles.get(index).copied();
        index += usize::from(role.is_some_and(|role| !role.repeats));
    }
    role
}

fn given<'a>(found: &'a Invocation, (name, pattern): &(String, Option<String>)) -> Option<&'a Flag> {
    let fits = |flag: &&Flag| match (pattern, &flag.value) {
        (None, value) => !value.as_ref().is_some_and(|value| value.is("false")),
        (Some(pattern), Some(value)) => glob::stars(pattern, &value.to_string()),
        (Some(_), None) => false,
    };
    found.flag(name).filter(fits)
}

fn holds(case: &Case, found: &Invocation, first: Option<&Arg>, operands: usize) -> bool {
    let first_fits = |pattern: &String| first.is_some_and(|arg| glob::stars(pattern, &arg.text.to_string()));
    let fits = |patterns: &[String], arg: &Arg| patterns.iter().any(|own| glob::stars(own, &arg.text.to_string()));
    (case.flags.is_empty() || case.flags.iter().any(|flag| given(found, flag).is_some()))
        && case.without.iter().all(|flag| given(found, flag).is_none())
        && (case.operand.is_empty() || case.operand.iter().any(first_fits))
        && (case.some_operand.is_empty() || found.operands.iter().any(|arg| fits(&case.some_operand, arg)))
        && (case.every_operand.is_empty() || found.operands.iter().all(|arg| fits(&case.every_operand, arg)))
        && case.only_flags.as_ref().is_none_or(|names| found.has_only(names))
        && (case.min_operands..=case.max_operands.unwrap_or(usize::MAX)).contains(&operands)
}

/// Whether something unknown or doubtful could change whether the case holds.
fn in_doubt(case: &Case, found: &Invocation, first: Option<&Arg>) -> bool {
    let doubtful = |(name, pattern): &(String, Option<String>)| {
        let negated = name.strip_prefix("--").is_some_and(|name| found.flag(&format!("--no-{name}")).is_some());
        let open = |flag: &Flag| pattern.is_some() && flag.value.as_ref().is_some_and(|value| value.is_open());
        // Some programs take a flag's last value, and others each of them.
        let fits = |flag: &Flag| {
            pattern.as_ref().zip(flag.value.as_ref()).is_some_and(|(own, value)| glob::stars(own, &value.to_string()))
        };
        found.flag(name).is_some_and(|last| {
            let mut uses = found.flags.iter().filter(|flag| flag.name == last.name);
            last.doubtful || negated || uses.any(|flag| open(flag) || fits(flag) != fits(last))
        })
    };
    case.flags.iter().chain(&case.without).any(doubtful)
        || (!case.operand.is_empty() && first.is_some_and(|arg| arg.text.is_open()))
        || (case.some_operand.len() + case.every_operand.len() > 0
            && found.operands.iter().any(|arg| arg.text.is_open()))
}

pub(super) fn roles(spec: &Spec, found: &mut Invocation) {
    let rest = found.rest.as_ref().map_or(&[][..], |rest| &rest.words);
    let first = found.operands.first().or(rest.first());
    let count = found.operands.len() + rest.len();
    let mut behaviour = spec.behaviour.clone();
    let mut traits = Traits::default();
    found.chain.iter().for_each(|spec| traits.overlay(&spec.traits));
    let (mut operands_via, mut effects_via) = (Via::Itself, Via::Itself);
    for case in spec.cases.iter().filter(|case| holds(case, found, first, count)) {
        let flag = case.flags.iter().find_map(|flag| given(found, flag));
        let via = flag.map_or(Via::Itself, |flag| Via::Flag(flag.name.clone()));
        if case.behaviour.operands.is_some() {
            operands_via = via.clone();
        }
        if case.behaviour.effect.is_some() {
            effects_via = via;
        }
        behaviour.overlay(&case.behaviour);
        traits.overlay(&case.traits);
    }
    let doubtful = || spec.cases.iter().filter(|case| in_doubt(case, found, first));
    traits.prints.take_if(|_| doubtful().any(|case| case.traits.prints.is_some()));
    if doubtful().any(|case| !case.only_sets_traits()) {
        found.cannot_explain(|| "what it does depends on an argument that is unknown or ambiguous".into());
    }
    // What the command does anyway is not brought in by a flag, even where a case says it again.
    let usual = &spec.behaviour;
    for &effect in behaviour.effect.iter().flatten() {
        let is_usual = usual.effect.iter().flatten().any(|&own| effect.is(own));
        let via = if is_usual { &Via::Itself } else { &effects_via };
        found.effects.push((effect, via.clone()));
    }
    let roles: Vec<_> = behaviour.operands.iter().flatten().copied().take_while(|own| !takes_rest(own.role)).collect();
    let via = |role| {
        if usual.operands.iter().flatten().any(|own| own.role == role) { Via::Itself } else { operands_via.clone() }
    };
    let mut has_path = false;
    for (position, arg) in found.operands.iter().enumerate() {
        match role_at(&roles, position, found.operands.len()) {
            Some(role) => {
                has_path |= is_path(role);
                found.open |= arg.splits && !roles.iter().all(|own| own.role == Role::Text);
                let position = Some(position);
                found.values.push(Value { role, arg: arg.clone(), via: via(role), position, implied: false });
            }
            None => drop(
                found.unexplained.get_or_insert_with(|| format!("the spec of `{}` lacks `{}`", spec.name, arg.text)),
            ),
        }
    }
    if let Some((default, own)) = behaviour.default.as_deref().zip(roles.iter().find(|own| is_path(own.role)))
        && !has_path
    {
        let arg = Arg::new(default, Default::default());
        found.values.push(Value { role: own.role, arg, via: via(own.role), position: None, implied: true });
    }
    if found.rest.as_ref().is_some_and(|rest| rest.doubtful && rest.role != Role::PackageScript) {
        found.cannot_explain(|| "an unknown flag comes before the command that it runs".into());
    }
    if let Some(why) = found.values.iter().find_map(role_mismatch) {
        found.cannot_explain(|| why);
    }
    (found.behaviour, found.traits) = (behaviour, traits);
}

fn role_at(roles: &[Operand], position: usize, count: usize) -> Option<Role> {
    let index = match roles.iter().position(|operand| operand.repeats) {
        // The repeating role takes at least one word before those after it take theirs from the end.
        Some(repeating) if position > repeating => {
            let trailing = (roles.len() - repeating - 1).min(count - repeating - 1);
            repeating + (position + trailing + 1).saturating_sub(count)
        }
        _ => position,
    };
    roles.get(index).map(|operand| operand.role)
}

/// Why a value is not what its role promises.
fn role_mismatch(Value { role, arg, .. }: &Value) -> Option<String> {
    let fits = match role {
        Role::Opaque => false,
        Role::Number => {
            let text = arg.text.fill(|hole| if matches!(hole, Hole::Token | Hole::Job) { "0" } else { "/" });
            let digits = text.trim().trim_start_matches(['+', '-', '.']);
            // A BSD tool takes `-n 1.env` for two files if an operand came before.
            digits.split('.').all(|part| part.starts_with(|letter: char| letter.is_ascii_digit()))
                && !digits.contains('/')
        }
        Role::Suffix => arg.known().is_some_and(|suffix| !suffix.contains(['/', '*'])),
        _ => true,
    };
    (!fits).then(|| format!("what it does with `{}` cannot be followed", arg.text))
}
