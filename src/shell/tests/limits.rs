//! Depth and work are bounded; length is not.

use std::thread;

use super::render;
use crate::shell::parse;
use crate::shell::parser::MAX_DEPTH;

const STACK_BYTES: usize = 2 * 1024 * 1024;

const NESTINGS: [(&str, &str); 16] = [
    ("( ", " )"),
    ("{ ", "; }"),
    ("if a; then ", "; fi"),
    ("case a in a) ", ";; esac"),
    ("go() { ", "; }"),
    ("coproc ", ""),
    ("a \"$(", ")\""),
    ("a >\"$(", ")\""),
    ("a <(", ")"),
    ("[[ a =~ ($(", ")) ]]"),
    ("x=($(", "))"),
    ("\"${x:-", "}\""),
    ("${x[", "]}"),
    ("$((", "))"),
    ("$[", "]"),
    ("x[$(", ")]=1"),
];

fn nest((open, close): (&str, &str), depth: usize) -> String {
    format!("{}a{}", open.repeat(depth), close.repeat(depth))
}

fn passes_limit(text: &str) -> bool {
    parse(text).error.is_some_and(|error| error.limit)
}

#[test]
fn deep_nesting_is_refused_within_a_small_stack() {
    let check = || {
        for nesting in NESTINGS {
            assert!(!passes_limit(&nest(nesting, MAX_DEPTH / 2 - 1)), "{nesting:?}");
            assert!(passes_limit(&nest(nesting, 10_000)), "{nesting:?}");
        }
    };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(check).unwrap().join().unwrap();
}

#[test]
fn the_depth_limit_is_exact_and_reaches_into_backticks_and_heredocs() {
    let subshells = |depth| nest(("( ", " )"), depth);
    assert_eq!(parse(&subshells(MAX_DEPTH)).error, None);
    assert!(passes_limit(&subshells(MAX_DEPTH + 1)));
    assert!(passes_limit(&format!("`{}`", subshells(MAX_DEPTH))));
    assert!(passes_limit(&format!("{}\n$(a)\nX", subshells(MAX_DEPTH).replace('a', "a <<X"))));
}

#[test]
fn backtracking_is_bounded() {
    for nesting in [("$((", ") )"), ("x[$(", ")]"), ("(( : $( ", " ) ) )")] {
        assert!(passes_limit(&nest(nesting, 25)), "{nesting:?}");
    }
}

#[test]
fn the_line_after_a_limit_is_still_read() {
    let parsed = parse(&format!("{}\nlast", nest(("( ", " )"), 10_000)));
    assert_eq!(render::list(&parsed.list[parsed.list.len() - 1..]), "‹last›");
}

#[test]
fn long_text_is_read_in_full() {
    for link in ["a; ", "a && ", "a | ", "! ", "a $((1)) `b`\n", "a <<X\n$b\nX\n"] {
        let parsed = parse(&format!("{}last", link.repeat(10_000)));
        assert_eq!(parsed.error, None, "{link}");
        assert!(render::list(&parsed.list).ends_with("‹last›"), "{link}");
    }
    let parsed = parse(&format!("a \"$(b <<X\n{}$(last)\nX\n)\"", "a line of $text\n".repeat(65_536)));
    assert_eq!(parsed.error, None);
    assert!(render::list(&parsed.list).contains("‹last›"));
}
