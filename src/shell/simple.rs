//! Simple commands: assignments, arrays and words.

use super::arithmetic::parse_subscript;
use super::compound::{at_empty_parentheses, expect_closing_parenthesis, parse_function_after_name};
use super::cursor::{continues_name, is_delimiter, starts_name};
use super::parser::{Parser, push};
use super::posix::note_bash_only;
use super::redirect::parse_redirect;
use super::tree::{Assignment, Command, Element, Form, Part, Word};
use super::word::{Syntax, bare_text, extend_word, has_quoted_code, parse_bracketed_group, parse_word, push_bare};
use super::zsh::{COUNTS_FROM_ONE, check_zsh_program, note_zsh_difference};

/// The commands whose operands may be written `name=(...)`.
const ARRAY_BUILTINS: [&str; 8] = ["alias", "declare", "eval", "export", "let", "local", "readonly", "typeset"];

/// A simple command, or a function definition that starts with its name.
pub(super) fn parse_simple_command(parser: &mut Parser) -> Option<Command> {
    let start = parser.position;
    let mut end = start;
    let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::new(), Vec::new());
    let mut interrupted = false;
    loop {
        if let Some(redirect) = parse_redirect(parser) {
            interrupted = !assignments.is_empty();
            push(&mut redirects, redirect);
        } else if !parser.at_word() {
            break;
        } else if let Some(program) = words.first() {
            let operand = parse_command_operand(parser, program);
            words.push(operand);
        } else {
            if !redirects.is_empty() {
                check_word_after_redirect(parser, start, interrupted);
            }
            match parse_assignment(parser) {
                Some(assignment) => push(&mut assignments, assignment),
                None => push(&mut words, parse_program_word(parser)),
            }
        }
        end = parser.position;
    }
    if end == start {
        parser.expected("a command");
        return None;
    }
    if let ([], [name], []) = (assignments.as_slice(), words.as_slice(), redirects.as_slice())
        && at_empty_parentheses(parser)
    {
        return parse_function_after_name(parser, start, name);
    }
    Some(Command { form: Form::Simple { assignments, words }, redirects, span: parser.span(start, end) })
}

/// Before an assignment or the program's name. `interrupted` if an assignment stood before the redirect.
fn check_word_after_redirect(parser: &mut Parser, start: usize, interrupted: bool) {
    if interrupted && byte_after_name(parser) == Some(b'[') {
        // After `a=1 >f`, a blank or a `;` ends the word even within the brackets.
        parser.ambiguous(start, "subscript after a redirect");
    }
    if parser.keyword().is_some() || parser.at_keyword("time") {
        note_zsh_difference(parser, start, "zsh honours a reserved word after a redirect");
        if parser.in_substitution {
            // Bash runs a substitution from a printed copy, with redirects last: `$(>f ! x)` runs x.
            parser.ambiguous(start, "reserved word after a redirect");
        }
    }
}

/// The byte that follows the name that comes next.
fn byte_after_name(parser: &Parser) -> Option<u8> {
    let mut ahead = parser.ahead();
    ahead.next().filter(|&byte| starts_name(byte))?;
    ahead.find(|&byte| !continues_name(byte))
}

fn parse_program_word(parser: &mut Parser) -> Word {
    let start = parser.position;
    let word = if byte_after_name(parser) == Some(b'[') { parse_bracketed_word(parser) } else { parse_word(parser) };
    check_zsh_program(parser, start, &word);
    word
}

/// A word that began like `a[1 + 2]=x` but has no `=`. Its brackets hold it together all the same.
fn parse_bracketed_word(parser: &mut Parser) -> Word {
    let start = parser.position;
    let mut parts = Vec::new();
    push_bare(&mut parts, &parser.eat_while(continues_name));
    parse_bracketed_group(parser, b'[', b']', &mut parts);
    if parser.slice(start, parser.position).bytes().any(is_delimiter) {
        note_zsh_difference(parser, start, "zsh ends a word inside brackets");
    }
    extend_word(parser, Syntax::Command, &mut parts);
    Word { parts, span: parser.span_from(start) }
}

fn parse_command_operand(parser: &mut Parser, program: &Word) -> Word {
    let start = parser.position;
    let named = matches!(byte_after_name(parser), Some(b'=' | b'+' | b'['));
    let mut word = parse_word(parser);
    if named
        && parser.at("(")
        && bare_text(program).is_some_and(|program| ARRAY_BUILTINS.contains(&program))
        && matches!(word.parts.last(), Some(Part::Bare(text)) if text.ends_with('='))
    {
        parse_array(parser, &mut word.parts);
        word.span = parser.span_from(start);
    }
    word
}

fn parse_assignment(parser: &mut Parser) -> Option<Assignment> {
    byte_after_name(parser).filter(|byte| b"=+[".contains(byte))?;
    let start = parser.position;
    let checkpoint = parser.checkpoint();
    let name = parser.eat_while(continues_name);
    let subscript = parser.at("[").then(|| parse_subscript(parser));
    let append = parser.eat("+=");
    if !append && !parser.eat("=") && parser.rewind(&checkpoint) {
        return None;
    }
    if subscript.is_some() {
        note_zsh_difference(parser, start, COUNTS_FROM_ONE);
    }
    parser.count_node();
    let value_start = parser.position;
    let mut parts = Vec::new();
    if parser.at("(") {
        parse_array(parser, &mut parts);
    } else {
        extend_word(parser, Syntax::Command, &mut parts);
    }
    let value = Word { parts, span: parser.span_from(value_start) };
    Some(Assignment { name, subscript, append, value, span: parser.span_from(start) })
}

fn parse_array(parser: &mut Parser, parts: &mut Vec<Part>) {
    let start = parser.position;
    parser.advance(1);
    note_bash_only(parser, start);
    let elements = parser.nested(parse_elements);
    push(parts, Part::Array(elements));
    expect_closing_parenthesis(parser);
    if parser.at_word() {
        extend_word(parser, Syntax::Command, parts);
        parser.ambiguous(start, "text after an array");
    }
}

fn parse_elements(parser: &mut Parser) -> Vec<Element> {
    let mut elements = Vec::new();
    loop {
        if parser.skip_blanks() == Some(b'\n') && !parser.heredocs.is_empty() {
            parser.ambiguous(parser.position, "heredoc inside an array");
        }
        parser.skip_lines();
        if !parser.at_word() {
            return elements;
        }
        elements.push(parse_element(parser));
    }
}

fn parse_element(parser: &mut Parser) -> Element {
    if !parser.at("[") {
        return Element { subscript: None, value: parse_word(parser) };
    }
    let start = parser.position;
    let checkpoint = parser.checkpoint();
    let subscript = parse_subscript(parser);
    if !parser.eat("=") && !parser.eat("+=") && parser.rewind(&checkpoint) {
        return Element { subscript: None, value: parse_bracketed_word(parser) };
    }
    if has_quoted_code(&subscript.parts) {
        // Bash expands this subscript twice: `a=([\$(x)]=1)` runs x.
        parser.ambiguous(start, "quoting in a subscript");
    }
    Element { subscript: Some(subscript), value: parse_word(parser) }
}
