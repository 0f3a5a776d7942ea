//! Compound commands, function definitions and coprocesses.

use std::rc::Rc;

use super::arithmetic::{parse_arithmetic_command, parse_arithmetic_header};
use super::bash3::note_bash3_rejection;
use super::condition::parse_condition;
use super::cursor::{continues_name, is_delimiter};
use super::keyword::{Keyword, Opener};
use super::list::{parse_body, parse_command, parse_list};
use super::parser::{Parser, push};
use super::posix::{check_posix_command, note_bash_only};
use super::redirect::parse_redirect;
use super::tree::{Arm, Command, Form, List, Word};
use super::word::{bare_text, parse_required_word, parse_word};
use super::zsh::note_zsh_difference;

fn at_compound(parser: &mut Parser) -> bool {
    parser.skip_blanks() == Some(b'(') || matches!(parser.keyword(), Some(Keyword::Compound(_)))
}

/// A compound command with its redirects.
pub(super) fn parse_compound_command(parser: &mut Parser) -> Option<Command> {
    let start = parser.position;
    let form = parser.nested(parse_compound_form)?;
    let mut command = Command { form, redirects: Vec::new(), span: parser.span_from(start) };
    while let Some(redirect) = parse_redirect(parser) {
        command.span.end = redirect.span.end;
        push(&mut command.redirects, redirect);
    }
    Some(command)
}

fn parse_compound_form(parser: &mut Parser) -> Option<Form> {
    if parser.at("(") {
        return Some(parse_arithmetic_command(parser).map_or_else(|| parse_subshell(parser), Form::Arithmetic));
    }
    let Some(Keyword::Compound(opener)) = parser.keyword() else {
        parser.expected("`{`");
        return None;
    };
    parser.skip_keyword();
    Some(match opener {
        Opener::Brace => Form::Group(parse_body_until(parser, "}")),
        Opener::If => parse_if_clause(parser),
        Opener::While | Opener::Until => parse_while_clause(parser, opener == Opener::Until),
        Opener::For | Opener::Select => parse_for_clause(parser, opener == Opener::Select),
        Opener::Case => parse_case_clause(parser),
        Opener::Test => Form::Test(parse_condition(parser)),
    })
}

fn parse_subshell(parser: &mut Parser) -> Form {
    parser.advance(1);
    let list = parse_body(parser);
    expect_closing_parenthesis(parser);
    Form::Subshell(list)
}

pub(super) fn expect_closing_parenthesis(parser: &mut Parser) {
    parser.skip_blanks();
    if !parser.eat(")") {
        parser.expected("`)`");
    }
}

fn parse_body_until(parser: &mut Parser, closer: &str) -> List {
    let list = parse_body(parser);
    parser.expect_keyword(closer);
    list
}

fn parse_if_clause(parser: &mut Parser) -> Form {
    let mut branches = Vec::new();
    loop {
        push(&mut branches, (parse_body_until(parser, "then"), parse_body(parser)));
        if !parser.eat_keyword("elif") {
            break;
        }
    }
    let otherwise = parser.eat_keyword("else").then(|| parse_body(parser));
    parser.expect_keyword("fi");
    Form::If { branches, otherwise }
}

fn parse_while_clause(parser: &mut Parser, until: bool) -> Form {
    Form::While { until, condition: parse_body_until(parser, "do"), body: parse_body_until(parser, "done") }
}

fn parse_for_clause(parser: &mut Parser, select: bool) -> Form {
    parser.skip_blanks();
    if !select && parser.at("((") {
        return Form::ArithmeticFor { header: parse_arithmetic_header(parser), body: parse_loop_body(parser) };
    }
    let name = parse_required_word(parser);
    let name = check_name(parser, &name);
    parser.skip_lines();
    let words = parser.eat_keyword("in").then(|| parse_loop_words(parser));
    Form::For { select, name, words, body: parse_loop_body(parser) }
}

fn parse_loop_words(parser: &mut Parser) -> Vec<Word> {
    let mut words = Vec::new();
    while parser.skip_blanks().is_some() && parser.at_word() {
        words.push(parse_word(parser));
    }
    words
}

fn parse_loop_body(parser: &mut Parser) -> List {
    parser.skip_blanks();
    parser.eat(";");
    parser.skip_lines();
    if parser.eat_keyword("{") {
        return parse_body_until(parser, "}");
    }
    parser.expect_keyword("do");
    parse_body_until(parser, "done")
}

fn parse_case_clause(parser: &mut Parser) -> Form {
    let subject = parse_required_word(parser);
    parser.skip_lines();
    parser.expect_keyword("in");
    let mut arms = Vec::new();
    while parser.skip_lines().is_some() && !parser.at_keyword("esac") {
        let patterns = parse_patterns(parser);
        let body = parse_list(parser);
        let falls_through = parser.eat(";;&") || parser.eat(";&");
        if falls_through {
            note_bash3_rejection(parser, parser.position.saturating_sub(2));
        }
        arms.push(Arm { patterns, body, falls_through });
        if !falls_through && !parser.eat(";;") {
            break;
        }
    }
    parser.expect_keyword("esac");
    Form::Case { subject, arms }
}

fn parse_patterns(parser: &mut Parser) -> Vec<Word> {
    parser.eat("(");
    let start = parser.position;
    if parser.in_substitution && parser.at_keyword("esac") {
        // Bash prints a substitution back without the `(` and parses that, where this word ends the `case`.
        parser.ambiguous(start, "`esac` as a pattern");
    }
    let mut patterns = vec![parse_required_word(parser)];
    while parser.skip_blanks() == Some(b'|') {
        parser.advance(1);
        patterns.push(parse_required_word(parser));
    }
    expect_closing_parenthesis(parser);
    patterns
}

/// Bash expands no name, and refuses a quoted one. It would take the `(b)` of `function a@(b)` for the body.
fn check_name(parser: &mut Parser, word: &Word) -> String {
    let name = bare_text(word).filter(|name| !name.bytes().any(is_delimiter));
    if name.is_none() {
        parser.report(word.span, "not a valid name", false);
    }
    name.unwrap_or_default().to_owned()
}

/// A definition that starts with the `function` keyword.
pub(super) fn parse_function(parser: &mut Parser) -> Option<Command> {
    let start = parser.position;
    parser.skip_keyword();
    note_bash_only(parser, start);
    let name = parse_required_word(parser);
    parser.skip_blanks();
    parse_function_after_name(parser, start, &name)
}

pub(super) fn at_empty_parentheses(parser: &Parser) -> bool {
    parser.at("(") && parser.ahead().skip(1).find(|byte| !matches!(byte, b' ' | b'\t')) == Some(b')')
}

pub(super) fn parse_function_after_name(parser: &mut Parser, start: usize, name: &Word) -> Option<Command> {
    let name = check_name(parser, name);
    if at_empty_parentheses(parser) {
        parser.advance(1);
        expect_closing_parenthesis(parser);
    }
    parser.skip_lines();
    let body = Rc::new(parse_compound_command(parser)?);
    check_posix_command(parser, start, &body);
    let mut span = parser.span_from(start);
    span.end = body.span.end;
    Some(Command { form: Form::Function { name, body }, redirects: Vec::new(), span })
}

pub(super) fn parse_coproc(parser: &mut Parser) -> Option<Command> {
    let start = parser.position;
    parser.skip_keyword();
    note_zsh_difference(parser, start, "zsh's `coproc` takes no name and runs a whole pipeline");
    let name = if at_compound(parser) { None } else { parse_coproc_name(parser) };
    let body = Box::new(parse_command(parser)?);
    if let Form::Simple { words, .. } = &body.form
        && (parser.in_substitution || words.iter().take(2).any(|word| parser.source_of(word).contains(['(', '['])))
    {
        // Bash reads the second word as if it began a command, and prints a substitution back with a name added.
        parser.ambiguous(start, "`coproc`");
    }
    Some(Command { form: Form::Coproc { name, body }, redirects: Vec::new(), span: parser.span_from(start) })
}

/// The first word is a name only if a compound command follows.
fn parse_coproc_name(parser: &mut Parser) -> Option<String> {
    let start = parser.position;
    let name = parser.eat_while(continues_name);
    if !parser.at_word() && at_compound(parser) {
        return Some(name);
    }
    parser.position = start;
    None
}
