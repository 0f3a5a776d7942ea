//! A tree as one line of text, close to the shell's own, with each simple command between `‹` and `›`.

use crate::shell::tree::{
    Assignment, Command, Connector, Descriptor, Form, Item, Operator, Parameter, Part, Pipeline, Redirect, Target, Word,
};

fn join<T>(items: &[T], separator: &str, render: impl Fn(&T) -> String) -> String {
    items.iter().map(render).collect::<Vec<_>>().join(separator)
}

fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

pub fn list(items: &[Item]) -> String {
    join(items, "; ", |item| {
        let rest = join(&item.rest, "", |(connector, next)| {
            format!(" {} {}", if *connector == Connector::And { "&&" } else { "||" }, pipeline(next))
        });
        format!("{}{rest}{}", pipeline(&item.first), when(item.background, " &"))
    })
}

fn pipeline(pipeline: &Pipeline) -> String {
    format!("{}{}", when(pipeline.negated, "! "), join(&pipeline.commands, " | ", command))
}

fn command(command: &Command) -> String {
    form(&command.form) + &join(&command.redirects, "", redirect)
}

fn form(form: &Form) -> String {
    match form {
        Form::Simple { assignments, words } => {
            format!("{}‹{}›", join(assignments, "", assignment), join(words, "·", word))
        }
        Form::Subshell(body) => format!("({})", list(body)),
        Form::Group(body) => format!("{{{}}}", list(body)),
        Form::If { branches, otherwise } => {
            let branches = join(branches, " el", |(test, body)| format!("if {} {{{}}}", list(test), list(body)));
            branches + &join(otherwise.as_slice(), "", |body| format!(" else {{{}}}", list(body)))
        }
        Form::While { until, condition, body } => {
            format!("{} {} {{{}}}", if *until { "until" } else { "while" }, list(condition), list(body))
        }
        Form::For { select, name, words, body } => {
            let words = join(words.as_slice(), "", |words| format!(" in {}", join(words, "·", word)));
            format!("{} {name}{words} {{{}}}", if *select { "select" } else { "for" }, list(body))
        }
        Form::ArithmeticFor { header, body } => format!("for (({})) {{{}}}", word(header), list(body)),
        Form::Case { subject, arms } => {
            let arms = join(arms, "", |arm| {
                format!(" {}) {{{}}}{}", join(&arm.patterns, "|", word), list(&arm.body), when(arm.falls_through, "&"))
            });
            format!("case {}{arms}", word(subject))
        }
        Form::Arithmetic(expression) => format!("math({})", word(expression)),
        Form::Test(words) => format!("test({})", join(words, "·", word)),
        Form::Function { name, body } => format!("{name}() {}", command(body)),
        Form::Coproc { name, body } => format!("coproc({}) {}", name.as_deref().unwrap_or_default(), command(body)),
    }
}

fn subscript(subscript: &Option<Word>) -> String {
    join(subscript.as_slice(), "", |inside| format!("[{}]", word(inside)))
}

fn assignment(it: &Assignment) -> String {
    format!("{}{}{}={} ", it.name, subscript(&it.subscript), when(it.append, "+"), word(&it.value))
}

fn redirect(redirect: &Redirect) -> String {
    let descriptor = match &redirect.descriptor {
        Descriptor::Default => String::new(),
        Descriptor::Number(number) => number.to_string(),
        Descriptor::Variable(name) => format!("{{{name}}}"),
        Descriptor::Both => "&".to_owned(),
    };
    let (operator, target) = match &redirect.target {
        Target::Read(target) => ("<", target),
        Target::Write(target) => (">", target),
        Target::Append(target) => (">>", target),
        Target::ReadWrite(target) => ("<>", target),
        Target::CopyInput(target) => ("<&", target),
        Target::CopyOutput(target) => (">&", target),
        Target::HereString(target) => ("<<<", target),
        Target::Heredoc(body) => ("<<", body.get().expect("every heredoc gets a body")),
    };
    format!(" {descriptor}{operator}{}", word(target))
}

pub fn word(word: &Word) -> String {
    join(&word.parts, "", part)
}

fn part(it: &Part) -> String {
    match it {
        Part::Bare(text) => text.clone(),
        Part::Quoted(text) => format!("'{text}'"),
        Part::Bytes => "bytes".to_owned(),
        Part::Double(parts) => format!("\"{}\"", join(parts, "", part)),
        Part::Parameter(it) => parameter(it),
        Part::MayFail => String::new(),
        Part::Command(body) => format!("$({})", list(body)),
        Part::Process { output, list: body } => format!("{}({})", if *output { ">" } else { "<" }, list(body)),
        Part::Arithmetic(expression) => format!("$math({})", word(expression)),
        Part::Array(elements) => {
            format!("array({})", join(elements, "·", |it| subscript(&it.subscript) + &word(&it.value)))
        }
        Part::Invalid(_, parts) => format!("invalid({})", join(parts, "", part)),
    }
}

fn parameter(it: &Parameter) -> String {
    let operator = join(it.operator.as_slice(), "", |operator| match operator {
        Operator::Length => " length".to_owned(),
        Operator::Names => " names".to_owned(),
        Operator::Fallback { sign, colon, word: with } => format!(" {}{sign} {}", when(*colon, ":"), word(with)),
        Operator::Trim { suffix, longest, pattern } => {
            format!(" {} {}", if *suffix { "%" } else { "#" }.repeat(1 + usize::from(*longest)), word(pattern))
        }
        Operator::Replace { mode, pattern, with } => {
            format!(" /{} {} to {}", String::from_iter(*mode), word(pattern), word(with))
        }
        Operator::Slice { offset, length } => {
            format!(" from {}{}", word(offset), join(length.as_slice(), "", |it| format!(" for {}", word(it))))
        }
        Operator::LetterCase { pattern } => format!(" case {}", word(pattern)),
        Operator::Transform(letter) => format!(" @{letter}"),
    });
    format!("${{{}{}{}{operator}}}", when(it.indirect, "!"), it.name, subscript(&it.subscript))
}
