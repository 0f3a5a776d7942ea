//! Syntax that a plain POSIX `sh` such as dash lacks. To it, `((rm x))` is two subshells and `a &>f b` is two commands.

use super::parser::Parser;
use super::tree::{Command, Descriptor, Form, Operator, Part, Redirect, Target};
use super::word::bare_text;

pub(super) fn note_bash_only(parser: &mut Parser, start: usize) {
    if parser.bash_only.is_none() {
        parser.bash_only = Some(parser.span_from(start));
    }
}

pub(super) fn check_posix_command(parser: &mut Parser, start: usize, command: &Command) {
    if !(is_posix_form(&command.form) && command.redirects.iter().all(is_posix_redirect)) {
        note_bash_only(parser, start);
    }
}

/// After a part of a word.
pub(super) fn check_posix_part(parser: &mut Parser, start: usize, part: &Part) {
    let is_posix = match part {
        Part::Process { .. } => false,
        Part::Parameter(parameter) => {
            let operator = parameter.operator.as_ref();
            !parameter.indirect
                && parameter.subscript.is_none()
                && matches!(operator, None | Some(Operator::Length | Operator::Fallback { .. } | Operator::Trim { .. }))
        }
        _ => true,
    };
    if !is_posix {
        note_bash_only(parser, start);
    }
}

fn is_posix_form(form: &Form) -> bool {
    match form {
        Form::Simple { assignments, .. } => assignments.iter().all(|each| !each.append && each.subscript.is_none()),
        Form::For { select, .. } => !select,
        Form::Case { arms, .. } => !arms.iter().any(|arm| arm.falls_through),
        Form::Subshell(_) | Form::Group(_) | Form::If { .. } | Form::While { .. } | Form::Function { .. } => true,
        Form::Arithmetic(_) | Form::ArithmeticFor { .. } | Form::Test(_) | Form::Coproc { .. } => false,
    }
}

fn is_posix_redirect(redirect: &Redirect) -> bool {
    let has_target = match &redirect.target {
        Target::HereString(_) => false,
        Target::CopyInput(word) | Target::CopyOutput(word) => {
            bare_text(word).is_some_and(|text| matches!(text.as_bytes(), [b'0'..=b'9' | b'-']))
        }
        Target::Read(_) | Target::Write(_) | Target::Append(_) | Target::ReadWrite(_) | Target::Heredoc(_) => true,
    };
    has_target && matches!(redirect.descriptor, Descriptor::Default | Descriptor::Number(0..=9))
}
