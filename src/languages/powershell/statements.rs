//! Scripts, and the statements that start with a keyword.

use std::rc::Rc;

use super::commands::{chain, value};
use super::expressions::{element, expression, type_name};
use super::parser::{Parser, ends_word, is_dash};
use super::strings::variable_name;
use super::tree::{Argument, Command, Kind, Node, Parameter, Script};
use crate::languages::cursor::is_name;

pub fn script(parser: &mut Parser, close: Option<&str>) -> Script {
    let mut script = Script::default();
    let statements = parser.sequence(";", close, |parser| {
        if !parser.keyword(&["param"]) {
            return Some(statement(parser));
        }
        if parser.expect("(") {
            script.parameters = parameters(parser);
        }
        None
    });
    Script { body: statements.into_iter().flatten().collect(), ..script }
}

/// What follows the `(` of a list of parameters.
fn parameters(parser: &mut Parser) -> Vec<Parameter> {
    parser.sequence(",", Some(")"), |parser| {
        let (mut is_switch, text, start) = (false, parser.cursor.rest(), parser.at());
        while parser.eat_ahead("[") {
            is_switch |= type_name(parser).starts_with("switch");
        }
        let attributes = text.get(..parser.at() - start).unwrap_or_default();
        let takes_input = attributes.to_ascii_lowercase().contains("valuefrompipeline");
        let name = if parser.expect("$") { variable_name(parser).to_lowercase() } else { String::new() };
        Parameter { name, is_switch, takes_input, default: parser.eat_ahead("=").then(|| element(parser)) }
    })
}

/// The statements up to `close`, whose opening bracket has been read.
pub fn block(parser: &mut Parser, close: &str) -> Node {
    let start = parser.at();
    let statements = parser.sequence(";", Some(close), statement);
    parser.node(start, Kind::Block(statements))
}

fn bracketed(parser: &mut Parser, open: &str, close: &str) -> Node {
    if parser.expect(open) { block(parser, close) } else { parser.node(parser.at(), Kind::Block(Vec::new())) }
}

fn body(parser: &mut Parser) -> Node {
    bracketed(parser, "{", "}")
}

fn condition(parser: &mut Parser) -> Node {
    silent(bracketed(parser, "(", ")"))
}

fn wrap(node: Node, kind: impl FnOnce(Box<Node>) -> Kind) -> Node {
    Node { span: node.span, kind: kind(node.into()) }
}

pub fn silent(node: Node) -> Node {
    wrap(node, |node| Kind::Unary("void".into(), node))
}

pub fn maybe(node: Node) -> Node {
    wrap(node, Kind::Maybe)
}

pub fn statement(parser: &mut Parser) -> Node {
    parser.skip_lines();
    // A loop's label.
    if parser.sees(":") && parser.second().is_some_and(is_name) {
        parser.cursor.take_while(|letter| !ends_word(letter));
        parser.skip_lines();
    }
    let start = parser.at();
    match parser.attempt(|parser| keyword_statement(parser, start)) {
        Some(kind) => parser.node(start, kind),
        None => chain(parser),
    }
}

fn keyword_statement(parser: &mut Parser, start: usize) -> Option<Kind> {
    let keyword = parser.word()?.to_ascii_lowercase();
    Some(match keyword.as_str() {
        "if" => if_statement(parser),
        "while" => {
            let both = vec![condition(parser), maybe(body(parser))];
            Kind::Loop(parser.node(start, Kind::Block(both)).into())
        }
        "for" => for_statement(parser, start),
        "do" => {
            let first = maybe(body(parser));
            parser.keyword(&["while", "until"]);
            let both = vec![first, condition(parser)];
            Kind::Loop(parser.node(start, Kind::Block(both)).into())
        }
        "foreach" => foreach(parser),
        "switch" => switch(parser),
        "try" => try_statement(parser),
        "trap" => {
            parser.eat_ahead("[").then(|| type_name(parser));
            let handler = Rc::new(Script { parameters: Vec::new(), body: vec![body(parser)] });
            // It is judged here, and also as a block that anything may call later.
            let call = || {
                let name = parser.node(start, Kind::Script(handler.clone())).into();
                maybe(parser.node(start, Kind::Command(Command { dotted: false, name, arguments: Vec::new() })))
            };
            let later = Script { parameters: Vec::new(), body: vec![call()] };
            Kind::Block(vec![call(), silent(parser.node(start, Kind::Script(later.into())))])
        }
        "function" | "filter" => function(parser, keyword == "filter"),
        "class" | "enum" => class(parser),
        "process" => each_input(body(parser)).kind,
        "begin" | "end" | "clean" | "dynamicparam" => body(parser).kind,
        "return" | "throw" | "exit" | "break" | "continue" => {
            let value = (!parser.at_statement_end()).then(|| parser.nested(chain));
            Kind::Jump(value.map(|value| if keyword == "return" { value } else { silent(value) }.into()))
        }
        _ => return None,
    })
}

fn for_statement(parser: &mut Parser, start: usize) -> Kind {
    parser.expect("(");
    let mut header = parser.sequence(";", Some(")"), |parser| silent(statement(parser)));
    let first = (header.len() == 3).then(|| header.remove(0));
    // The test and the step may each come before or after any pass.
    let pass = header.into_iter().chain([body(parser)]).map(maybe).collect();
    Kind::Block(first.into_iter().chain([wrap(parser.node(start, Kind::Block(pass)), Kind::Loop)]).collect())
}

fn if_statement(parser: &mut Parser) -> Kind {
    let mut arms = vec![(condition(parser), body(parser))];
    while parser.keyword(&["elseif"]) {
        arms.push((condition(parser), body(parser)));
    }
    Kind::If(arms, parser.keyword(&["else"]).then(|| body(parser).into()))
}

fn foreach(parser: &mut Parser) -> Kind {
    parser.expect("(");
    let variable = if parser.expect("$") { variable_name(parser) } else { String::new() };
    if !parser.keyword(&["in"]) {
        parser.fail("`in` is missing");
    }
    Kind::Each { variable, items: block(parser, ")").into(), body: body(parser).into() }
}

fn each_input(body: Node) -> Node {
    let items = Node { kind: Kind::Variable("input".into()), span: body.span }.into();
    wrap(body, |body| Kind::Each { variable: "_".into(), items, body })
}

fn switch(parser: &mut Parser) -> Kind {
    let mut file = None;
    parser.skip_lines();
    while parser.cursor.sees(is_dash) {
        let start = parser.at();
        parser.cursor.bump();
        let reads_file = parser.cursor.take_while(is_name).starts_with(['f', 'F']);
        parser.skip_lines();
        if reads_file {
            let name = parser.node(start, Kind::Literal("Get-Content".into())).into();
            let arguments = vec![Argument::Value { value: value(parser), quoted: true }];
            file = Some(parser.node(start, Kind::Command(Command { dotted: false, name, arguments })));
            parser.skip_lines();
        }
    }
    let items = file.unwrap_or_else(|| bracketed(parser, "(", ")")).into();
    let start = parser.at();
    parser.expect("{");
    let clauses = parser.sequence(";", Some("}"), |parser| {
        let test = if parser.cursor.eat("{") { block(parser, "}") } else { value(parser) };
        [silent(test), maybe(body(parser))]
    });
    let body = parser.node(start, Kind::Block(clauses.into_iter().flatten().collect())).into();
    Kind::Each { variable: "_".into(), items, body }
}

fn try_statement(parser: &mut Parser) -> Kind {
    let mut parts = vec![maybe(body(parser))];
    while parser.keyword(&["catch", "finally"]) {
        while parser.eat_ahead("[") {
            type_name(parser);
            parser.eat_ahead(",");
        }
        parts.push(maybe(body(parser)));
    }
    Kind::Block(parts)
}

fn function(parser: &mut Parser, is_filter: bool) -> Kind {
    parser.skip_lines();
    let name = parser.cursor.take_while(|letter| !ends_word(letter)).into();
    let mut script = function_body(parser);
    if is_filter {
        let body = parser.node(parser.at(), Kind::Block(script.body));
        script.body = vec![each_input(body)];
    }
    Kind::Function(name, script.into())
}

fn function_body(parser: &mut Parser) -> Script {
    let listed = if parser.eat_ahead("(") { parameters(parser) } else { Vec::new() };
    // A constructor's `: base(...)`.
    let base = parser.eat_ahead(":").then(|| {
        parser.keyword(&["base"]);
        condition(parser)
    });
    let mut script = if parser.expect("{") { script(parser, Some("}")) } else { Script::default() };
    script.parameters.extend(listed);
    script.body.extend(base);
    script
}

/// The methods and initial values of a class, as script blocks that anything may call.
fn class(parser: &mut Parser) -> Kind {
    parser.cursor.take_while(|letter| letter != '{');
    parser.expect("{");
    let members = parser.sequence(";", Some("}"), |parser| {
        let start = parser.at();
        let script = if parser.cursor.eat("[") {
            type_name(parser);
            return None;
        } else if parser.cursor.eat("=") {
            Script { parameters: Vec::new(), body: vec![expression(parser)] }
        } else if parser.sees("(") {
            function_body(parser)
        } else {
            parser.cursor.take_while(|letter| is_name(letter) || letter == '$');
            return None;
        };
        Some(silent(parser.node(start, Kind::Script(script.into()))))
    });
    Kind::Block(members.into_iter().flatten().collect())
}
