//! Parameter expansions: `$name` and `${...}`.

use super::cursor::{continues_name, starts_name};
use super::parser::Parser;
use super::tree::{Operator, Parameter, Part, SyntaxError, Word};
use super::word::{Context, Quoting, parse_word_piece};
use super::zsh::{check_zsh_braced, check_zsh_parameter_flag, check_zsh_parameter_suffix};

const SPECIAL_NAMES: &[u8] = b"@*#?-$!";
const TRANSFORMS: &[u8] = b"AEKLPQUaku";

/// Reads the name after a `$`, if there is one.
pub(super) fn parse_plain_parameter(parser: &mut Parser, start: usize, context: Context) -> Option<Part> {
    let name = match parser.peek()? {
        byte if starts_name(byte) => parser.eat_while(continues_name),
        byte if byte.is_ascii_digit() || SPECIAL_NAMES.contains(&byte) => parser.raw_character().to_owned(),
        _ => {
            check_zsh_parameter_flag(parser, start);
            return None;
        }
    };
    let span = parser.span_from(start);
    check_zsh_parameter_suffix(parser, start, &name);
    if name == "$"
        && (context.operand || context.quoting == Quoting::Double)
        && matches!(parser.peek(), Some(b'(' | b'{'))
    {
        // While it looks for the closing quote or brace, bash takes the second `$` to start an expansion.
        parser.ambiguous(start, "`$$` before a bracket");
    }
    if context.operand && context.is_quoted() && name_resumes(parser, context) {
        // Bash strips the inner quotes first: `"${x:-"$a"b}"` expands `$ab`.
        parser.ambiguous(start, "end of a name: write `${name}`");
    }
    let parameter = Parameter { name, braced: false, indirect: false, subscript: None, operator: None, span };
    Some(Part::Parameter(Box::new(parameter)))
}

fn name_resumes(parser: &Parser, context: Context) -> bool {
    let is_stripped =
        |byte: &u8| *byte == b'"' || (*byte == b'\\' && (context.quoting == Quoting::Double || parser.at("\"")));
    parser.ahead().next().is_some_and(|byte| is_stripped(&byte))
        && parser.ahead().find(|byte| !is_stripped(byte)).is_some_and(continues_name)
}

/// Reads from `{` to `}`.
pub(super) fn parse_braced_parameter(parser: &mut Parser, start: usize, context: Context) -> Part {
    parser.advance(1);
    let length = at_length_sign(parser) && parser.eat("#");
    let indirect = !length && at_indirection(parser) && parser.eat("!");
    let name = parse_parameter_name(parser);
    let subscript =
        (name.bytes().next().is_some_and(starts_name) && parser.at("[")).then(|| parse_inner_subscript(parser));
    let span = parser.span_from(start);
    let mut parameter = Box::new(Parameter { name, braced: true, indirect, subscript, operator: None, span });
    if length {
        parameter.operator = Some(Operator::Length);
    } else if indirect && lists_names(parser, &parameter) {
        parameter.indirect = false;
        parameter.operator = Some(Operator::Names);
    } else if !parameter.name.is_empty() {
        parameter.operator = parse_parameter_operator(parser, context);
    }
    if parameter.name.is_empty() || !parser.eat("}") {
        return recover_bad_substitution(parser, start, parameter.subscript);
    }
    parameter.span = parser.span_from(start);
    check_zsh_braced(parser, start, &parameter, context);
    Part::Parameter(parameter)
}

/// `${#a}` and `${#?}` are lengths, but `${#}` and `${#:-0}` expand `$#`.
fn at_length_sign(parser: &Parser) -> bool {
    let mut ahead = parser.ahead();
    ahead.next() == Some(b'#')
        && ahead
            .next()
            .is_some_and(|byte| continues_name(byte) || (SPECIAL_NAMES.contains(&byte) && ahead.next() == Some(b'}')))
}

fn at_indirection(parser: &Parser) -> bool {
    parser.at("!") && parser.peek_second().is_some_and(|byte| continues_name(byte) || b"#?@*".contains(&byte))
}

fn parse_parameter_name(parser: &mut Parser) -> String {
    match parser.peek() {
        Some(b'0'..=b'9') => parser.eat_while(|byte| byte.is_ascii_digit()),
        Some(byte) if starts_name(byte) => parser.eat_while(continues_name),
        Some(b'$') if matches!(parser.peek_second(), Some(b'(' | b'{' | b'[' | b'\'')) => String::new(),
        _ => parser.eat_any(SPECIAL_NAMES).map(String::from).unwrap_or_default(),
    }
}

fn parse_inner_subscript(parser: &mut Parser) -> Word {
    let start = parser.position;
    parser.advance(1);
    let subscript = parse_until_unclaimed(parser, b'[', b']');
    if !parser.eat("]") {
        // The brace ends the expansion when bash reads the word, but not when it expands it.
        parser.ambiguous(start, "subscript without its `]`");
    }
    subscript
}

/// Whether this is `${!a[@]}` or `${!a*}`. Stops before the `}`.
fn lists_names(parser: &mut Parser, parameter: &Parameter) -> bool {
    match &parameter.subscript {
        Some(word) => {
            parser.at("}") && matches!(word.parts.as_slice(), [Part::Quoted(all)] if all == "@" || all == "*")
        }
        None => {
            parameter.name.bytes().next().is_some_and(starts_name)
                && parser.peek_second() == Some(b'}')
                && parser.eat_any(b"@*").is_some()
        }
    }
}

fn parse_parameter_operator(parser: &mut Parser, outer: Context) -> Option<Operator> {
    let unquoted = outer.quoting == Quoting::None;
    let pattern = Context { quoting: if unquoted { Quoting::None } else { Quoting::Pattern }, operand: true };
    if parser.at(":}") {
        return None;
    }
    let colon = parser.eat(":");
    if let Some(sign) = parser.eat_any(b"-=?+") {
        let word = parse_operand_until(parser, if outer.is_quoted() { Context::LOOSE } else { pattern }, |_| false);
        return Some(Operator::Fallback { sign, colon, word });
    }
    if colon {
        return Some(parse_slice_operator(parser));
    }
    if parser.at("@") {
        parser.peek_second().filter(|letter| TRANSFORMS.contains(letter))?;
        parser.advance(1);
        return parser.eat_any(TRANSFORMS).map(Operator::Transform);
    }
    let sign = parser.eat_any(b"#%/^,~")?;
    if sign == '/' {
        return Some(parse_replace_operator(parser, pattern));
    }
    let longest = parser.eat(sign.encode_utf8(&mut [0; 4]));
    let pattern = parse_operand_until(parser, pattern, |_| false);
    Some(match sign {
        '#' | '%' => Operator::Trim { suffix: sign == '%', longest, pattern },
        _ => Operator::LetterCase { pattern },
    })
}

fn parse_slice_operator(parser: &mut Parser) -> Operator {
    // Each `?` of `a ? b : c` claims a colon.
    let offset = parse_until_unclaimed(parser, b'?', b':');
    let length = parser.eat(":").then(|| parse_operand_until(parser, Context::LOOSE, |_| false));
    Operator::Slice { offset, length }
}

fn parse_replace_operator(parser: &mut Parser, context: Context) -> Operator {
    let mode = parser.eat_any(b"/#%");
    // The pattern of `${a////x}` is a slash.
    let mut may_end = mode != Some('/');
    let pattern = parse_operand_until(parser, context, |byte| std::mem::replace(&mut may_end, true) && byte == b'/');
    parser.eat("/");
    Operator::Replace { mode, pattern, with: parse_operand_until(parser, context, |_| false) }
}

/// Reads up to a `close` that no earlier `open` claims.
fn parse_until_unclaimed(parser: &mut Parser, open: u8, close: u8) -> Word {
    let mut depth = 0_isize;
    parse_operand_until(parser, Context::LOOSE, |byte| {
        depth += isize::from(byte == open) - isize::from(byte == close);
        depth < 0
    })
}

/// Reads up to the closing brace, or to a piece whose first byte `ends` it.
fn parse_operand_until(parser: &mut Parser, context: Context, mut ends: impl FnMut(u8) -> bool) -> Word {
    let is_punctuation = |byte| b"}[]/:?<>".contains(&byte);
    let start = parser.position;
    let mut parts = Vec::new();
    while parser.peek().is_some_and(|byte| byte != b'}' && !ends(byte)) {
        if context.is_quoted() && parser.at_process_substitution() {
            // Bash skips it as code when it looks for the brace, and then expands it as text.
            parser.ambiguous(parser.position, "process substitution in quotes");
        }
        parse_word_piece(parser, context, is_punctuation, &mut parts);
    }
    Word { parts, span: parser.span_from(start) }
}

fn recover_bad_substitution(parser: &mut Parser, start: usize, subscript: Option<Word>) -> Part {
    let mut parts = subscript.unwrap_or_default().parts;
    parts.extend(parse_operand_until(parser, Context::LOOSE, |_| false).parts);
    if !parser.eat("}") {
        parser.unclosed(start, "${");
    }
    let error = SyntaxError { span: parser.span_from(start), message: "bad substitution".to_owned(), limit: false };
    Part::Invalid(error, parts)
}
