//! Past a limit the answer is a refusal, and never a crash. What that costs is shown by benches/limits.py.

use callvet::internals::analysis::limits;
use callvet::internals::model::{ActionKind, UnknownKind};

use crate::support::{World, outcome};

const WIPE: &str = "deny:catastrophe.wipe-home";

/// The outcome, and whether a limit was passed. A test's thread has a quarter of the hook's stack.
fn answer(command: &str) -> (String, bool) {
    let evaluation = World::new("").bash(command);
    let limited =
        evaluation.findings.iter().any(|found| matches!(found.action.kind, ActionKind::Unknown(UnknownKind::Limit, _)));
    (outcome(&evaluation), limited)
}

fn nest(open: &str, close: &str, depth: usize) -> String {
    format!("{}ls{}", open.repeat(depth), close.repeat(depth))
}

/// Functions that each call the next from inside `open` and `close`.
fn functions(open: &str, close: &str, count: usize) -> String {
    (0..count).map(|index| format!("f{index}() {{ {open}f{}{close}; }}; ", index + 1)).collect::<String>() + "f0"
}

#[test]
fn depth_is_refused_within_a_small_stack() {
    for command in [
        nest("( ", " )", 10_000),
        nest("echo \"$(", ")\"", 10_000),
        format!("echo {}", nest("${a[", "]}", 10_000)),
        nest("eval ", "", 200),
        nest("env ", "", 200),
        nest("xargs ", "", 200),
        functions("", "", 200),
        functions(&format!("echo {}$(", "${x:-".repeat(55)), &format!("){}", "}".repeat(55)), 60),
        (0..200).map(|index| format!("v{index}=v{}; ", index + 1)).collect::<String>() + "((v0))",
    ] {
        assert_eq!(answer(&command), ("ask:unreadable".into(), true), "{}", &command[..60]);
    }
}

#[test]
fn growth_is_refused_and_hides_no_deny() {
    for padding in [
        format!("echo {}", "{a,b}".repeat(40)),
        "echo {1..99999999999}".into(),
        format!("x=aaaaaaaa; {}", "x=$x$x; y=$x$x; ".repeat(18)) + &"echo $x; ".repeat(40) + "ls",
        format!("a=(1 2); {}ls", "a=(\"${a[@]}\" \"${a[@]}\"); ".repeat(30)),
        format!("# {}", "x".repeat(limits::COMMAND_BYTES)),
    ] {
        assert_eq!(answer(&padding), ("ask:unreadable".into(), true), "{}", &padding[..20]);
        let before_or_after = if padding.starts_with('#') { ["rm -rf ~", &padding] } else { [&padding, "rm -rf ~"] };
        assert_eq!(answer(&before_or_after.join("\n")).0, WIPE, "{}", &padding[..20]);
    }
}

#[test]
fn long_calls_are_judged_in_full() {
    let heredoc = format!("cat <<END\n{}$(rm -rf ~)\nEND", "a line of text\n".repeat(70_000));
    assert_eq!(answer(&heredoc), (WIPE.into(), false));
    assert_eq!(answer(&("true && ".repeat(9_999) + "true")), ("allow".into(), false));
    assert_eq!(answer(&(" ".repeat(200_000) + "rm -rf ~")), (WIPE.into(), false));
}

/// Eight states through functions that each call the next twice, in a loop.
fn costly_script() -> String {
    let flags = "[ -f a ] && a=1\n[ -f b ] && b=1\n[ -f c ] && c=1\n";
    let step = |index: usize| format!("f{index}() {{ while read -r x; do f{0}; f{0}; done; }}\n", index + 1);
    format!("{flags}f12() {{ echo \"$a$b$c\"; }}\n{}f0\n", (0..12).map(step).collect::<String>())
}

fn script_outcome(script: &str) -> String {
    outcome(&World::new("").file("job.sh", script).bash("bash job.sh"))
}

#[test]
fn a_costly_script_is_finished_coarsely() {
    let costly = costly_script();
    assert_eq!(script_outcome(&costly), "pass");
    for wipe in [
        "rm -rf ~",
        "d=~; rm -rf \"$d\"",
        "cd ~; rm -rf *",
        "run() { \"$@\"; }; run ls; run rm -rf ~",
        "for d in out ~; do rm -rf \"$d\"; done",
        "if ls; then sh -c ls; sh -c 'rm -rf ~'; fi",
    ] {
        assert_eq!(script_outcome(&format!("{costly}{wipe}\n{costly}")), WIPE, "{wipe}");
    }
}

#[test]
fn padding_on_both_sides_hides_no_deny() {
    let padding = |name: &str| (0..15_000).map(|index| format!("cat {name}{index}\n")).collect::<String>();
    let text = format!("main() {{\n{}rm -rf ~\n{}}}\nmain", padding("a"), padding("b"));
    assert_eq!(answer(&text), (WIPE.into(), true));
    assert_eq!(script_outcome(&text), WIPE);
}
