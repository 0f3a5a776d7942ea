//! Whether one SQL statement throws data away wholesale.

use super::lexer::Token;

/// Longer conditions, and deeper ones, are taken to select something.
const MAX_CONDITION_TOKENS: usize = 64;

pub(super) fn loses_data(statement: &[Token]) -> bool {
    match statement {
        [first, rest @ ..] if first.is("explain describe desc") => {
            let mut options = rest.iter().take_while(|token| !token.is("select insert update delete with"));
            options.any(|option| option.is("analyze analyse"))
                && !options.next().is_some_and(|value| value.is("false off 0"))
                && changes_every_row(rest)
        }
        [first, or, replace, kind, ..] if first.is("create") && or.is("or") && replace.is("replace") => {
            kind.is("database schema table")
        }
        [first, ..] if first.is("create grant revoke show") => false,
        [first, kind, rest @ ..] if first.is("alter") => kind.is("table") && alter_loses(rest),
        _ => drops(statement) || changes_every_row(statement),
    }
}

/// Whether a statement may start after `before`: in a `WITH`, a block, an `EXPLAIN` or a `PREPARE`.
fn may_start(before: Option<&Token>) -> bool {
    before.is_none_or(|token| {
        matches!(token, Token::Mark('(' | ')')) || token.is("begin then else loop as analyze analyse verbose go")
    })
}

fn drops(statement: &[Token]) -> bool {
    let cascades = statement.last().is_some_and(|last| last.is("cascade"));
    let mut before = None;
    statement.iter().zip(statement.iter().skip(1)).any(|(verb, next)| {
        if !may_start(before.replace(verb)) {
            false
        } else if verb.is("drop") {
            // With CASCADE, a type takes the columns that use it along.
            next.is("database schema table tables tablespace keyspace owned user role")
                || (cascades && next.is("type domain extension"))
        } else {
            verb.is("truncate") && !matches!(next, Token::Mark(_))
        }
    })
}

/// The word `COLUMN` is optional, so every `DROP` counts but those that name something else.
fn alter_loses(rest: &[Token]) -> bool {
    rest.iter().zip(rest.iter().skip(1)).any(|(verb, next)| {
        (verb.is("drop") && !next.is("constraint index key primary foreign check default not identity expression"))
            || (verb.is("truncate") && next.is("partition"))
    })
}

/// Whether it holds a `DELETE` or `UPDATE` with no `WHERE` of its own that selects anything.
fn changes_every_row(statement: &[Token]) -> bool {
    let merges = statement.iter().any(|token| token.is("merge"));
    // For the current parentheses and each around them: whether a change there still lacks its condition.
    let mut unguarded = false;
    let mut outer = Vec::new();
    let mut before = None;
    for (index, token) in statement.iter().enumerate() {
        let after = statement.get(index + 1..).unwrap_or_default();
        match token {
            Token::Mark('(') => outer.push(std::mem::take(&mut unguarded)),
            Token::Mark(')') if unguarded => return true,
            Token::Mark(')') => unguarded = outer.pop().unwrap_or_default(),
            _ if token.is("delete update") && may_start(before) => {
                let is_branch = merges && before.is_some_and(|before| before.is("then"));
                let needs = if token.is("delete") { "from" } else { "set" };
                unguarded |= !is_branch && after.iter().take(MAX_CONDITION_TOKENS).any(|next| next.is(needs));
            }
            _ if unguarded && token.is("where") => unguarded = always_holds(after),
            _ => {}
        }
        before = Some(token);
    }
    unguarded
}

/// Whether the condition at the start of `tokens` is like `1 = 1` or `x = 2 OR true`.
fn always_holds(tokens: &[Token]) -> bool {
    let mut condition = Vec::new();
    let mut depth = 0_usize;
    for (index, token) in tokens.iter().enumerate() {
        match token {
            _ if index == MAX_CONDITION_TOKENS => return false,
            Token::Mark('(') => depth += 1,
            Token::Mark(')') if depth == 0 => break,
            Token::Mark(')') => depth -= 1,
            _ if depth == 0 && token.is("returning order limit") => break,
            _ => {}
        }
        condition.push((depth, *token));
    }
    holds(&condition, 0)
}

/// Each token comes with the number of parentheses that are open after it.
fn holds(condition: &[(usize, Token)], level: usize) -> bool {
    let is = |keyword| move |(depth, token): &(usize, Token)| *depth == level && token.is(keyword);
    condition.split(is("or")).any(|branch| {
        branch.split(is("and")).all(|term| match term {
            [(_, Token::Mark('(')), inner @ .., (_, Token::Mark(')'))]
                if inner.iter().all(|(depth, _)| *depth > level) =>
            {
                holds(inner, level + 1)
            }
            _ => is_truism(&term.iter().map(|(_, token)| *token).collect::<Vec<_>>()),
        })
    })
}

fn is_truism(term: &[Token]) -> bool {
    let number = |token: &Token| if let Token::Word(word) = token { word.parse::<u64>().ok() } else { None };
    match term {
        [only] => only.is("true") || number(only).is_some_and(|value| value != 0),
        [not, value] => not.is("not") && value.is("false 0"),
        [left, Token::Mark('='), right] | [left, Token::Mark('=' | '<' | '>'), Token::Mark('='), right]
            if left == right =>
        {
            !matches!(left, Token::Mark(_))
        }
        [left, operator @ .., right] => number(left).zip(number(right)).is_some_and(|(left, right)| match operator {
            [Token::Mark('<')] | [Token::Mark('<'), Token::Mark('=')] => left < right,
            [Token::Mark('>')] | [Token::Mark('>'), Token::Mark('=')] => left > right,
            [Token::Mark('<'), Token::Mark('>')] | [Token::Mark('!'), Token::Mark('=')] => left != right,
            _ => false,
        }),
        [] => false,
    }
}
