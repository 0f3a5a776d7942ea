//! Every command in a tree, however deeply it is nested.

use std::iter::once;

use super::tree::{Command, Form, Item, Part, Word};

/// The commands of a list in source order, each before those in its body and its words' substitutions.
pub fn commands(list: &[Item]) -> Vec<&Command> {
    let mut found = Vec::new();
    in_list(list, &mut found);
    found
}

fn in_list<'a>(list: &'a [Item], found: &mut Vec<&'a Command>) {
    let pipelines = list.iter().flat_map(|item| once(&item.first).chain(item.rest.iter().map(|(_, next)| next)));
    pipelines.flat_map(|pipeline| &pipeline.commands).for_each(|command| in_command(command, found));
}

fn in_command<'a>(command: &'a Command, found: &mut Vec<&'a Command>) {
    found.push(command);
    match &command.form {
        Form::Simple { assignments, words } => {
            let words = assignments.iter().map(|assignment| &assignment.value).chain(words);
            words.for_each(|Word { parts, .. }| in_parts(parts, found));
        }
        Form::Subshell(body) | Form::Group(body) | Form::For { body, .. } | Form::ArithmeticFor { body, .. } => {
            in_list(body, found);
        }
        Form::If { branches, otherwise } => {
            let lists = branches.iter().flat_map(|(condition, body)| [condition, body]).chain(otherwise);
            lists.for_each(|list| in_list(list, found));
        }
        Form::While { condition, body, .. } => [condition, body].into_iter().for_each(|list| in_list(list, found)),
        Form::Case { arms, .. } => arms.iter().for_each(|arm| in_list(&arm.body, found)),
        Form::Function { body, .. } => in_command(body, found),
        Form::Coproc { body, .. } => in_command(body, found),
        Form::Arithmetic(_) | Form::Test(_) => {}
    }
}

fn in_parts<'a>(parts: &'a [Part], found: &mut Vec<&'a Command>) {
    for part in parts {
        match part {
            Part::Command(list) | Part::Process { list, .. } => in_list(list, found),
            Part::Double(parts) | Part::Invalid(_, parts) | Part::Arithmetic(Word { parts, .. }) => {
                in_parts(parts, found);
            }
            Part::Array(elements) => elements.iter().for_each(|element| in_parts(&element.value.parts, found)),
            Part::Bare(_) | Part::Quoted(_) | Part::Bytes | Part::Parameter(_) | Part::MayFail => {}
        }
    }
}
