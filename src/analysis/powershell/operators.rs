//! The operators and casts that build commands and paths. Any other gives an unknown value.

use super::PowerShell;
use super::eval::{assign, eval};
use super::value::{Item, Value, joined};
use crate::languages::powershell::tree::Node;
use crate::model::{Hole, Text};

pub fn unary(ps: &mut PowerShell, operator: &str, operand: &Node) -> Value {
    let value = eval(ps, operand);
    match operator {
        "++" | "--" => {
            assign(ps, operand, number());
            number().or(Value::null())
        }
        // Whatever gets the reference may change the variable.
        "ref" => {
            super::eval::change_in_place(ps, operand, Value::any());
            Value::any()
        }
        "-join" => value.map(|items| joined(items, "").into()),
        "-split" => value.map(|items| match joined(items, " ").known() {
            Some(text) => text.split_whitespace().map(|word| Item::Text(word.into())).collect::<Vec<_>>().into(),
            None => Value::any(),
        }),
        _ => cast(operator, value),
    }
}

fn number() -> Value {
    Item::Scalar(Hole::Token.into()).into()
}

pub fn cast(name: &str, value: Value) -> Value {
    match name {
        "void" => Value::null(),
        "int" | "int32" | "int64" | "long" => number(),
        "," | "array" => value.into_array(true),
        "string" => value.map(|items| joined(items, " ").into()),
        "object" | "hashtable" | "ordered" | "pscustomobject" | "scriptblock" | "fileinfo" | "directoryinfo"
        | "uri" => value,
        _ => Value::any(),
    }
}

pub fn binary(ps: &mut PowerShell, operator: &str, left: Value, right: Value) -> Value {
    // `-f` and `-join` may repeat one side for each part of the other.
    let cost =
        if matches!(operator, "f" | "join") { left.size().saturating_mul(right.size()) / 64 } else { left.size() };
    if !ps.cx.recorder.spend(cost.min(usize::MAX / 4)) {
        return Value::any();
    }
    match operator {
        "+" if left.is_array => Value::concat(&[left, right]).into_array(true),
        "?" => right,
        ":" | "??" => left.or(right),
        _ => Value::product(&[left, right], |sides| match (operator, sides) {
            ("+", [left, right]) => add(left, right),
            ("join", [left, right]) if let Some(separator) = joined(right, " ").known() => {
                joined(left, separator).into()
            }
            ("f", [left, right]) => format(&joined(left, " "), right).into(),
            ("..", _) => Value::concat(&[number(), number()]),
            _ => Value::any(),
        }),
    }
}

fn add(left: &[Item], right: &[Item]) -> Value {
    match left {
        [Item::Text(text)] => Text::join([text, &joined(right, " ")], "").into(),
        [Item::Scalar(_)] if matches!(right, [Item::Scalar(_)]) => number(),
        [] | [_, _, ..] => Value::from([left, right].concat()).into_array(left.len() > 1),
        [_] => Value::any(),
    }
}

/// `'{0}-{1}' -f $a, $b`
fn format(template: &Text, values: &[Item]) -> Text {
    let Some(template) = template.known().filter(|template| !template.contains("{{")) else { return Text::any() };
    let mut pieces = template.split('{');
    let mut text = Text::from(pieces.next().unwrap_or_default());
    for (field, after) in pieces.map(|piece| piece.split_once('}').unwrap_or_default()) {
        text.push(&field.parse().ok().and_then(|index: usize| values.get(index)).map_or_else(Text::any, Item::text));
        text.push_str(after);
    }
    text
}
