//! `callvet --explain`: its page, its JSON, and each way to give it calls.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::Scratch;

/// It extends no preset, so that these snapshots show the page and do not follow the presets' wording.
const POLICY: &str = r#"extends = []

[[allow]]
id = "look"
command = ["cd", "cat", "echo", "wc"]

[[deny]]
id = "no-delete"
delete = "/**"
except = "{tmp}/**"
reason = "Leave clean-up to a person."

[[ask]]
id = "private"
read = "**/*.key"

[[defer]]
id = "release"
command = "ship"

[[deny]]
id = "critic"
command = "echo"
agent = "critic"
mode = "plan"
"#;

fn explain(arguments: &[&str]) -> String {
    let scratch = Scratch::with_policy(POLICY);
    scratch.write("src/main.rs", "");
    scratch.run(&[&["--explain"], arguments].concat()).success().into()
}

fn decisions(output: &str) -> Vec<String> {
    output
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["decision"].as_str().unwrap().into())
        .collect()
}

#[test]
fn each_verdict() {
    assert_snapshot!(explain(&["cd src && rm main.rs", "ship it", "cat tls.key | wc -l", "frobnicate", "echo hi"]));
}

#[test]
fn nested_parts() {
    assert_snapshot!(explain(&["echo \"$(timeout 5 rm a)\" > log", "bash -c 'cd src; rm main.rs'"]));
}

#[test]
fn a_command_in_either_of_two_folders_has_one_row_with_its_words_told_apart() {
    assert_snapshot!(explain(&["cd src; echo 'a b' '' \"$EDITOR\" '$x' plain"]));
}

#[test]
fn a_command_without_its_quotes_gets_a_note() {
    let run = Scratch::new().run(&["--explain", "rm", "notes.txt"]);
    assert_eq!(run.stderr, "note: each word was judged as a command. For one, write 'rm notes.txt'\n");
}

#[test]
fn several_lines() {
    let heredoc = format!("cat <<EOF\n{}$(rm late)\nEOF", "text\n".repeat(40));
    assert_snapshot!(explain(&["cd src\nif true; then\n\trm -f \\\n\t\tmain.rs\nfi\n", &heredoc]));
}

#[test]
fn wide_characters_and_long_lines() {
    let long = format!("echo {}{} && rm old.txt", "many words ".repeat(12), "x".repeat(120));
    assert_snapshot!(explain(&["echo 日本語 e\u{301} && rm 資料.txt", &long]));
}

#[test]
fn a_long_list_keeps_what_stops_the_call() {
    assert_snapshot!(explain(&["cat {1..30}.txt last.key"]));
}

#[test]
fn a_syntax_error() {
    assert_snapshot!(explain(&["echo ok && echo 'open", "echo ok &&"]));
}

#[test]
fn another_tool() {
    assert_snapshot!(explain(&["--tool", "Read", "--input", r#"{"file_path": "tls.key"}"#]));
}

#[test]
fn a_broken_policy() {
    let scratch = Scratch::with_policy("[[deny]]\ncomand = 'rm'");
    assert_snapshot!(scratch.run(&["--explain", "frobnicate"]).success());
}

#[test]
fn as_json() {
    let report: Value = serde_json::from_str(&explain(&["--json", "rm src/main.rs"])).unwrap();
    assert_snapshot!(format!("{report:#}"));
}

#[test]
fn no_text_of_a_call_reaches_the_terminal_raw() {
    let hostile = "a\x1b[2K\r\u{9b}\u{202e}b";
    let (command, input) = (format!("rm '{hostile}'"), json!({ "file_path": hostile }).to_string());
    let scratch = Scratch::with_policy(&format!("{POLICY}\n[[deny]]\ncommand = 'other'\nagent = 'a*'"));
    for format in [&[][..], &["--json"]] {
        let mut explain = scratch.command(&["--explain", &command, "--tool", hostile, "--input", &input]);
        // In a pipe escape sequences would be stripped anyway.
        explain.args(["--agent", hostile, "--cwd", hostile]).args(format).env("CLICOLOR_FORCE", "1");
        let run = scratch.feed(explain, "");
        assert!(run.success().contains("202e"));
        assert!(!run.stdout.contains("\x1b[2K") && !run.stdout.contains(['\r', '\u{9b}', '\u{202e}']));
        assert_eq!(run.stdout.contains("\x1b[31m"), format.is_empty());
    }
}

#[test]
fn samples_come_from_a_file_or_stdin_however_they_were_saved() {
    let scratch = Scratch::with_policy(POLICY);
    let payload = scratch.bash("echo a\nship");
    let samples = format!("# A comment\necho hi\n\n  {{ rm a; }}\n{payload}\n{payload:#}\ncat tls.key");
    for text in [samples.clone(), format!("\u{feff}{}\r\n", samples.replace('\n', "\r\n"))] {
        scratch.write("samples", &text);
        let from_file = scratch.run(&["--explain", "--json", "--file", "samples"]);
        assert_eq!(decisions(from_file.success()), ["allow", "deny", "defer", "defer", "ask"]);
        assert_eq!(scratch.feed(scratch.command(&["--explain", "--json"]), text).success(), from_file.stdout);
    }
}

#[test]
fn flags_set_the_scene_in_any_order() {
    let scratch = Scratch::with_policy(POLICY);
    scratch.write("other.toml", "unmatched = 'deny'");
    for (arguments, expected) in [
        (&["--explain", "--json", "--cwd", "/tmp", "rm a"][..], "pass"),
        (&["--explain", "--json", "--cwd", "../project", "rm a"], "deny"),
        (&["--json", "--explain", "echo", "--agent", "critic"], "allow"),
        (&["--agent", "critic", "--mode", "plan", "--explain", "echo", "--json"], "deny"),
        (&["--policy", "other.toml", "--explain", "--json", "uninstall"], "deny"),
    ] {
        assert_eq!(decisions(scratch.run(arguments).success()), [expected], "{arguments:?}");
    }
}

#[test]
fn bad_input_is_an_error_that_names_it() {
    let scratch = Scratch::new();
    scratch.write("samples", "ls\n\n{\"tool_name\": \"Bash\",\n");
    let messages = [
        &[][..],
        &["--file", "gone"],
        &["--file", "samples"],
        &["--tool", "Read", "--input", "[]"],
        &["ls", "--mode", "bypass"],
    ]
    .map(|arguments| scratch.run(&[&["--explain"], arguments].concat()).failure().to_owned());
    assert_snapshot!(messages.concat());
}
