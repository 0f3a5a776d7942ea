//! Tables of find command lines.

use super::{FindStep, parse};
use crate::model::{Search, Text};

/// `+a` includes, `-a` excludes, `/a` prunes, `~` is narrowed and `@` follows links.
fn describe(search: &Search) -> String {
    let lists = [("+", &search.include), ("-", &search.exclude), ("/", &search.prune)];
    let mut parts: Vec<String> =
        lists.iter().flat_map(|(mark, names)| names.iter().map(move |name| format!("{mark}{name}"))).collect();
    parts.extend(search.narrowed.then(|| "~".into()));
    parts.extend(search.follows_links.then(|| "@".into()));
    format!("[{}]", parts.join(" "))
}

/// Words are separated by spaces, and a `$` in one is unknown text.
fn summary(line: &str) -> String {
    let words: Vec<&str> = line.split_whitespace().collect();
    let args: Vec<Text> = words.iter().map(|word| Text::from(*word).replace("$", &Text::any())).collect();
    let find = parse(&args);
    let mut parts: Vec<String> = find.roots.iter().map(|&root| words[root].into()).collect();
    parts.extend(find.steps.iter().map(|step| match step {
        FindStep::Delete(search) => format!("delete{}", describe(search)),
        FindStep::Exec { words: range, search, in_folder } => {
            format!(
                "{}({}){}",
                if *in_folder { "execdir" } else { "exec" },
                words[range.clone()].join(" "),
                describe(search)
            )
        }
        FindStep::Path(access, index) => format!("{}({})", access.name(), words[*index]),
    }));
    parts.extend(find.printed.map(|search| format!("print{}", describe(&search))));
    parts.extend(find.unexplained.map(|_| "?".into()));
    parts.join(" ")
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let wrong: Vec<String> = cases
        .iter()
        .filter(|(line, wanted)| summary(line) != *wanted)
        .map(|(line, wanted)| format!("{line:?} gave {:?}, not {wanted:?}", summary(line)))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn roots_and_options() {
    check(&[
        ("", "print[]"),
        ("a b -type f -maxdepth 2 -xdev", "a b print[]"),
        ("-L -O2 -D tree a", "a print[@]"),
        ("-Ex -f a b -follow", "a b print[@]"),
        ("-name x a", "a print[+x]"),
        ("a/$ -depth 1", "a/$ print[]"),
    ]);
}

#[test]
fn operators_decide_what_reaches_an_action() {
    check(&[
        ("-name x -delete", "delete[+x]"),
        ("-delete -name x", "delete[]"),
        ("-name x -o -delete", "delete[-x]"),
        ("-name x , -delete", "delete[]"),
        ("( -type f , -name x ) -delete", "delete[]"),
        ("-name x -o -name y -delete", "delete[+y -x]"),
        ("( -name x -o -iname y ) -type f -delete", "delete[+x +y]"),
        ("( -name x -o -type f ) -delete", "delete[]"),
        ("( -name x -o ! -name x ) -delete", "delete[]"),
        ("( -name x -o -empty ) -delete", "delete[~]"),
        ("( -empty -o -true ) -delete", "delete[]"),
        ("! ( -name x -o -name y ) -delete", "delete[-x -y]"),
        ("! ( -name x -empty ) -delete", "delete[]"),
        ("! -not -name x -a -mtime +1 -delete", "delete[+x ~]"),
        ("-name * -path ./* -regex .* -delete", "delete[]"),
        ("-name $ -delete", "delete[~]"),
        ("-name -delete", "print[+-delete]"),
        ("-name x -print -o -name y -print0", "print[+x +y]"),
    ]);
}

#[test]
fn paths_and_pruning() {
    check(&[
        ("-path */src/*.rs", "print[+*.rs ~]"),
        ("-path ./a*b", "print[+*b ~]"),
        ("-path */src/*", "print[~]"),
        ("-not -path */x/*", "print[/x]"),
        ("-not -path *x*", "print[-*x* /*x*]"),
        ("-not -path ./x/*", "print[~]"),
        ("-name x -prune -o -print", "print[-x /x]"),
        ("-name x -prune -o -name y", "print[+x +y /x]"),
        ("-type d ( -name x -o -name y ) -prune -o -type f -print", "print[/x /y]"),
        ("-name x -prune -o -name y -prune -o -print", "print[-x -y /x /y]"),
        ("-path */x -prune -o -print", "print[-x /x]"),
        ("-name x -empty -prune -o -print", "print[]"),
        ("-type f -name x -prune -o -print", "print[]"),
        ("-name x -prune -o -delete", "delete[-x]"),
        ("-name x -prune -o -print -depth", "print[-x]"),
        ("-mindepth 2 -name x -prune -o -print", "print[-x]"),
    ]);
}

#[test]
fn actions() {
    check(&[
        ("-name x -exec rm {} + -print", "exec(rm {})[+x]"),
        ("-execdir expr 1 + -delete ; -delete", "execdir(expr 1 + -delete)[] delete[]"),
        ("-ok a {} + b ;", "exec(a {} + b)[]"),
        ("-fprint a -fprintf b %p -fls c", "write(a) write(b) write(c)"),
        ("-newer a -newermt today", "list(a) print[~]"),
        ("-printf -delete", ""),
        ("-ls -print", ""),
    ]);
}

#[test]
fn what_is_not_understood() {
    check(&[
        ("$ -name x -delete", "$ delete[+x] ?"),
        (". -name x $ -delete", ". delete[~] ?"),
        (". -odd -exec rm {} ;", ". exec(rm {})[] ?"),
        ("-exec echo $ ;", "exec(echo $)[] ?"),
        ("-exec echo a$ ;", "exec(echo a$)[]"),
        ("-exec rm {}", "exec(rm {})[] ?"),
        ("-files0-from a", "read(a) print[] ?"),
        (") -delete", "delete[] ?"),
        ("-name", "print[~] ?"),
        (&format!("{} -delete", "( ".repeat(10_000)), "delete[] ?"),
    ]);
}
