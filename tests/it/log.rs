//! The decision log, as the hook writes it and `callvet log` shows it.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::Scratch;

const LOG: &str = "~/.local/state/callvet/log.jsonl";
const OLDER: &str = "~/.local/state/callvet/log.1.jsonl";
const FULL: usize = 4 << 20;
const POLICY: &str = "[[deny]]\nid = 'no-tool'\ncommand = 'tool'\n[[ask]]\nid = 'notes'\nwrite = 'notes/**'";

const VERSION_1: &str = r#"{"callvet":1,"time":"2026-03-01T09:00:00Z","verdict":"deny","rule":"no-tool","tool":"Bash","input":{"command":"tool \u001b[2K\nx"},"reason":"No.","cwd":"/a","project":"/a","mode":"default"}
{"callvet":1,"time":"2026-03-02T09:00:00Z","verdict":"ask","rule":"notes","tool":"Write","input":{"file_path":"/a/notes/x"},"cwd":"/a","project":"/a","agents":["writer"]}
{"callvet":1,"time":"2026-03-03T09:00:00Z","verdict":"pass","tool":"Bash","input":{"command":"make"},"cut":true,"project":"/b"}
"#;

fn entries(scratch: &Scratch) -> Vec<Value> {
    scratch.run(&["log", "--json"]).success().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_policy_says_what_is_logged() {
    let all = ["allow", "pass", "deny"];
    for (setting, expected) in [("", &all[2..]), ("log = 'all'", &all[..]), ("log = 'none'", &[])] {
        let scratch = Scratch::with_policy(&format!("{setting}\n{POLICY}"));
        assert_eq!(["ls", "other", "tool"].map(|command| scratch.verdict(command)), all);
        assert_eq!(entries(&scratch).iter().map(|entry| &entry["verdict"]).collect::<Vec<_>>(), expected);
        assert_eq!(scratch.path("~/.local/state/callvet/log.jsonl").exists(), !expected.is_empty());
    }
}

#[test]
fn an_entry_is_private_and_holds_no_secret_or_contents() {
    let scratch = Scratch::with_policy(POLICY);
    scratch.verdict("tool x");
    scratch.verdict("tool --password 'hunter 2'");
    scratch.verdict("cat > notes/a <<'END'\nprivate\nEND\nls");
    scratch.hook(&[], &scratch.payload("Write", json!({ "file_path": "notes/a", "content": "private" })));
    let untimed = |mut entry: Value| {
        let varying = ["time", "machine", "version"].map(|key| entry.as_object_mut().unwrap().shift_remove(key));
        varying.iter().all(Option::is_some).then(|| format!("{entry}\n"))
    };
    insta::assert_snapshot!(entries(&scratch).into_iter().filter_map(untimed).collect::<String>());
    assert_eq!(fs::metadata(scratch.path(LOG)).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_line_is_bounded() {
    let scratch = Scratch::with_policy("[[deny]]\ntool = '*'");
    scratch.verdict(&format!("echo {}", "é".repeat(50_000)));
    scratch.hook(&[], &scratch.payload("Other", json!({ "list": vec!["\u{1}".repeat(999); 99] })));
    assert!(scratch.read(LOG).lines().all(|line| line.len() < 16 << 10));
    assert_eq!(entries(&scratch).iter().map(|entry| &entry["cut"]).collect::<Vec<_>>(), [true, true]);
}

#[test]
fn concurrent_hooks_lose_nothing_while_the_file_is_set_aside() {
    let scratch = Scratch::with_policy(POLICY);
    scratch.write(LOG, " ".repeat(FULL - 20_000) + "\n");
    let command = |index| format!("tool {index:02} {}", "x".repeat(5000));
    std::thread::scope(|scope| {
        for index in 0..24 {
            let scratch = &scratch;
            scope.spawn(move || assert_eq!(scratch.verdict(&command(index)), "deny"));
        }
    });
    scratch.verdict(&command(24));
    let mut logged: Vec<_> =
        entries(&scratch).iter().map(|entry| entry["input"]["command"].as_str().unwrap().to_owned()).collect();
    logged.sort();
    assert_eq!(logged, (0..25).map(command).collect::<Vec<_>>());
    assert!(scratch.read(OLDER).len() >= FULL && scratch.read(LOG).len() < FULL);
}

#[test]
fn a_log_that_cannot_be_written_changes_no_verdict() {
    let obstacles: [fn(&Scratch); 4] = [
        |scratch| scratch.write("~/.local/state", ""),
        |scratch| scratch.write(&format!("{LOG}/file"), ""),
        |scratch| scratch.link(LOG, scratch.path("elsewhere")),
        |scratch| {
            scratch.write(OLDER, "");
            assert!(Command::new("mkfifo").arg(scratch.path(LOG)).status().unwrap().success());
        },
    ];
    for obstacle in obstacles {
        let scratch = Scratch::with_policy(POLICY);
        obstacle(&scratch);
        assert_eq!(scratch.verdict("tool"), "deny");
        assert!(entries(&scratch).is_empty() && !scratch.path("elsewhere").exists());
    }

    let scratch = Scratch::with_policy(POLICY);
    let mut limited = Command::new("sh");
    limited.args(["-c", "ulimit -f 0; exec \"$0\"", Scratch::BINARY]).env_clear().env("HOME", &scratch.home);
    assert_eq!(scratch.feed(limited, scratch.bash("tool").to_string()).verdict(), "deny");
}

#[test]
fn a_held_lock_neither_delays_the_hook_nor_lifts_the_cap() {
    for (size, kept) in [(FULL, 1), (2 * FULL, 0)] {
        let scratch = Scratch::with_policy(POLICY);
        scratch.write(LOG, " ".repeat(size) + "\n");
        let holder = File::open(scratch.path(LOG)).unwrap();
        holder.lock().unwrap();
        assert_eq!((scratch.verdict("tool").as_str(), entries(&scratch).len()), ("deny", kept));
    }
}

#[test]
fn version_1_is_shown_filtered_and_replayed() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run(&["log"]).stderr, "note: nothing has been logged yet\n");
    scratch.write(LOG, VERSION_1);
    insta::assert_snapshot!(scratch.run(&["log"]).success());
    assert_eq!(scratch.run(&["log", "--json"]).success(), VERSION_1);
    for (filter, days) in [
        ("--verdict ask,deny", "12"),
        ("--rule no-*", "1"),
        ("--tool Bash", "13"),
        ("--agent writer", "2"),
        ("--since 2026-03-02", "23"),
        ("--since 50y", "123"),
        ("--tool Bash -n 1", "3"),
        ("notes/", "2"),
        ("--here", ""),
    ] {
        let shown = scratch.run(&["log"].into_iter().chain(filter.split(' ')).collect::<Vec<_>>()).stdout;
        assert_eq!(shown.lines().map(|line| &line[9..10]).collect::<String>(), days, "{filter}");
    }
    let report = scratch.run(&["replay", "--json", scratch.path(LOG).to_str().unwrap()]).json();
    assert_eq!([&report["calls"], &report["not_judged"], &report["damaged_lines"]], [3, 1, 0]);

    scratch.write(OLDER, "{\"callvet\":1,\"ti\n");
    assert_eq!(scratch.run(&["log"]).stderr, "note: skipped 1 damaged line\n");
}

#[test]
fn a_torn_line_swallows_no_other_entry() {
    let scratch = Scratch::with_policy(POLICY);
    let torn = b"{\"callvet\":1,\"time\":\"2026-03-01T09:00:00Z\",\"verdict\":\"deny\",\"tool\":\"caf\xc3";
    scratch.write(LOG, torn);
    scratch.verdict("tool next");
    assert!(scratch.read(LOG).lines().nth(1).unwrap().starts_with("{\"callvet\":1,"));

    // Entries that were appended to a torn line, and to one that lacked only its newline.
    scratch.write(OLDER, [torn, VERSION_1.replacen('\n', "", 1).as_bytes()].concat());
    let shown = scratch.run(&["log", "--json"]);
    assert!(shown.stdout.starts_with(VERSION_1) && shown.stdout.contains("tool next"), "{}", shown.stdout);
    assert_eq!(shown.stderr, "note: skipped 2 damaged lines\n");
    assert_eq!(scratch.run(&["replay", "--json", scratch.path(OLDER).to_str().unwrap()]).json()["calls"], 3);
}

#[test]
fn neither_the_reason_nor_the_log_holds_a_secret() {
    let scratch = Scratch::with_policy("unmatched = 'deny'");
    let long = format!("tool {} ghp_{}", "x".repeat(140), "hunter2".repeat(5));
    for command in [
        "psql -c \"ALTER ROLE app PASSWORD 'hunter2'\"",
        "mysql -e \"CREATE USER app IDENTIFIED BY 'a hunter2'\"",
        "redis-cli AUTH hunter2",
        "curl -H 'Cookie: a=1; b=hunter2' https://example.com",
        "curl 'https://example.com/a?key=hunter2'",
        "git clone https://hunter2hunter2@example.com/a",
        "tool --password 'a hunter2'",
        "API_TOKEN=hunter2 sh -c 'tool --token $API_TOKEN'",
        &long,
    ] {
        let run = scratch.hook(&[], &scratch.bash(command));
        assert_eq!(run.verdict(), "deny", "{command}");
        assert!(!(run.stdout.clone() + &scratch.read(LOG)).contains("hunter"), "{}{}", run.stdout, scratch.read(LOG));
    }
}
