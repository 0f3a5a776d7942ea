//! Care for the store: privacy, damage, failures, parallel hooks and pruning.

use std::fs::{self, File};
use std::thread;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::{Project, tree};

#[test]
fn only_the_hook_saves_and_only_for_a_call_that_may_change_something() {
    let project = Project::new(true);
    for command in ["ls -la | grep x", "cat \"$file\"", "git status", "git diff", "rg TODO", "docker ps"] {
        project.call(command, || ());
    }
    assert_eq!(project.verdict("rm notes.md; rm -rf ~"), "deny");
    for arguments in [&["--explain", "rm notes.md"][..], &["changes"], &["undo"], &["undo", "--dry-run"]] {
        assert_eq!(project.run(arguments).code, 0);
    }
    assert!(!project.store().exists());
}

#[test]
fn looking_writes_nothing() {
    let project = Project::new(false);
    project.call("make", || project.write("notes.md", "new\n"));
    let before = tree(&project.home);
    assert!(project.run(&["changes", &project.id(0)]).stdout.contains("-an idea\n+new\n"));
    project.undo(&["--dry-run"]);
    assert_eq!(tree(&project.home), before);
}

#[test]
fn the_store_is_its_owners_alone() {
    let project = Project::new(true);
    project.write("large", vec![7; (1 << 20) + 1]);
    project.chmod("large", 0o777);
    project.round_trip("make", || project.remove("large"));
    for (path, (mode, _)) in tree(&project.path("~/.local/state")) {
        assert!(mode & 0o077 == 0 || path.is_symlink(), "{mode:o} {}", path.display());
    }
}

#[test]
fn a_damaged_copy_is_never_restored_and_the_next_save_mends_it() {
    let project = Project::new(true);
    project.call("rm notes.md src/app.rs", || {
        ["notes.md", "src/app.rs"].into_iter().for_each(|path| project.remove(path))
    });
    fs::write(project.object("an idea\n").unwrap(), "no idea\n").unwrap();
    let run = project.run(&["undo"]);
    assert_eq!(run.code, 1);
    assert!(run.stdout.contains("notes.md: its saved copy is damaged"), "{run:?}");
    assert_eq!((project.path("notes.md").exists(), project.read("src/app.rs").as_str()), (false, "one\ntwo\n"));

    project.write("notes.md", "an idea\n");
    project.round_trip("rm notes.md", || project.remove("notes.md"));
}

#[test]
fn whichever_file_of_the_store_is_damaged_no_wrong_bytes_come_back() {
    let project = Project::new(true);
    project.call("touch earlier", || project.write("earlier", ""));
    project.call("make", || project.remove("notes.md"));
    let (sound, id) = (tree(&project.store()), project.id(0));
    for (file, (_, bytes)) in sound.iter().filter(|(file, (_, bytes))| file.is_file() && !bytes.is_empty()) {
        fs::write(file, bytes.iter().map(|byte| byte ^ 1).collect::<Vec<_>>()).unwrap();
        let run = project.run(&["undo", &id]);
        match fs::read_to_string(project.path("notes.md")) {
            Ok(text) => assert_eq!(text, "an idea\n"),
            Err(_) => assert_ne!(run.code, 0, "{}: {run:?}", file.display()),
        }
        let _ = fs::remove_file(project.path("notes.md"));
        fs::write(file, bytes).unwrap();
    }
}

#[test]
fn a_save_that_fails_asks_only_where_something_would_be_lost() {
    let project = Project::new(true);
    project.write("~/.local/state/callvet/saved", "in the way");
    let temp = tempfile::NamedTempFile::new_in("/tmp").unwrap();
    fs::write(&temp, "scratch\n").unwrap();
    for command in ["rm notes.md", "echo x > src/app.rs", "mv src/lib.rs notes.md"] {
        let reply = project.hook(&[], &project.bash(command));
        assert_eq!(reply.verdict(), "ask", "{command}");
        assert!(reply.stdout.contains("files.cannot-save") && reply.stdout.contains("cannot be written"), "{reply:?}");
    }
    let logged = project.run(&["log", "--json", "--rule", "files.cannot-save", "notes.md", "-n", "1"]).json();
    assert!(logged["verdict"] == "ask" && logged["reason"].to_string().contains("cannot be written"), "{logged}");
    project.write("unattended.toml", "extends = 'unattended'");
    let unattended = project.hook(&["--policy", "unattended.toml"], &project.bash("echo x > src/app.rs"));
    assert_eq!(unattended.outcome(), "deny:files.cannot-save");
    let in_temp = format!("rm {}", temp.path().display());
    for command in [
        "rm src/lib.rs",
        "touch new",
        "make",
        "mv notes.md new",
        "echo x >> notes.md",
        "sed -i s/a/b/ notes.md",
        &in_temp,
    ] {
        assert_ne!(project.verdict(command), "ask", "{command}");
    }
    let mut codex = project.bash("rm notes.md");
    codex["turn_id"] = "1".into();
    assert_eq!(project.hook(&[], &codex).verdict(), "deny");
}

#[test]
fn a_post_call_event_never_fails() {
    let project = Project::new(true);
    project.write("~/.config/callvet/policy.toml", "not a policy");
    for payload in [
        json!({ "hook_event_name": "PostToolUse" }).to_string(),
        json!({ "hook_event_name": "PostToolUseFailure", "tool_use_id": 7, "cwd": "C:\\x" }).to_string(),
        r#"{"hook_event_name":"PostToolUse","tool_response":"cut sho"#.into(),
    ] {
        assert_eq!(project.feed(project.command(&[]), payload).success(), "");
    }
}

#[test]
fn parallel_hooks_and_pruning_lose_nothing() {
    let project = Project::new(false);
    let names = ["a", "b", "c", "d", "e", "f"];
    names.into_iter().for_each(|name| project.write(name, name));
    let (before, scratch) = (project.tree(), &project.scratch);
    thread::scope(|scope| {
        for name in names {
            scope.spawn(move || scratch.verdict(&format!("rm {name}")));
            scope.spawn(|| scratch.run(&["prune"]).success().len());
        }
    });
    names.into_iter().for_each(|name| project.remove(name));
    project.undo(&["--session"]);
    assert_eq!(project.tree(), before);
}

/// Dates every record of a call back.
fn age_calls(project: &Project, hours: u64) {
    for record in fs::read_dir(project.store().join("v1/calls")).unwrap() {
        let then = SystemTime::now() - Duration::from_secs(hours * 3_600);
        File::open(record.unwrap().path()).unwrap().set_modified(then).unwrap();
    }
}

#[test]
fn pruning_forgets_calls_after_14_days_and_keeps_what_newer_ones_need() {
    let project = Project::new(true);
    project.call("make", || project.remove("notes.md"));
    age_calls(&project, 14 * 24 - 1);
    project.run(&["prune"]).success();
    assert_eq!((project.listed().len(), project.object("an idea\n").is_some()), (1, true));

    age_calls(&project, 14 * 24 + 1);
    project.call("make", || project.remove("src/app.rs"));
    project.run(&["prune"]).success();
    assert_eq!((project.listed(), project.object("an idea\n")), (vec!["deleted src/app.rs".to_owned()], None));
    project.undo(&[]);
    assert_eq!(project.read("src/app.rs"), "one\ntwo\n");
}

#[test]
fn pruning_keeps_the_store_under_2_gib_by_forgetting_the_oldest_calls() {
    let project = Project::new(true);
    // A copy is made to count for more by a hole at its end, which takes no room.
    let remove = |name: &str, mebibytes: u64| {
        project.write(name, name);
        project.call(&format!("rm {name}"), || project.remove(name));
        let object = project.object(name).unwrap();
        File::options().write(true).open(&object).unwrap().set_len(mebibytes << 20).unwrap();
        project.run(&["prune"]).success();
        object
    };
    let (tiny, first, second) = (remove("tiny", 1), remove("first", 900), remove("second", 900));
    assert_eq!(project.listed(), ["deleted second", "deleted first", "deleted tiny"]);
    remove("third", 300);
    assert_eq!(project.listed(), ["deleted third", "deleted second"]);
    assert_eq!([tiny, first, second].map(|object| object.exists()), [false, false, true]);
    remove("latest", 3_000);
    assert_eq!(project.listed(), ["deleted latest"]);
}

#[test]
fn the_hook_starts_pruning_once_a_day_and_when_the_store_has_grown() {
    let project = Project::new(true);
    let (pruned, growth) = (project.store().join("v1/pruned"), project.store().join("v1/growth"));
    let is_started_after = |hours: u64, mebibytes: u64| {
        let then = SystemTime::now() - Duration::from_secs(hours * 3_600);
        File::open(&pruned).unwrap().set_modified(then).unwrap();
        File::create(&growth).unwrap().set_len((mebibytes << 20) / 4_096).unwrap();
        project.begin("rm notes.md");
        fs::metadata(&pruned).unwrap().modified().unwrap() > then + Duration::from_secs(60)
    };
    project.begin("rm notes.md");
    assert_eq!([is_started_after(23, 127), is_started_after(25, 0), is_started_after(1, 128)], [false, true, true]);
}

#[test]
fn doctor_and_uninstall_tell_of_the_store_and_an_older_registration_is_no_fault() {
    let project = Project::new(false);
    project.run(&["install"]).success();
    project.call("rm notes.md", || ());
    let file = "~/.claude/settings.json";
    let mut settings: serde_json::Value = serde_json::from_slice(&fs::read(project.path(file)).unwrap()).unwrap();
    settings["hooks"].as_object_mut().unwrap().retain(|event, _| !event.starts_with("PostToolUse"));
    project.write(file, settings.to_string());

    let report = project.run(&["doctor", "--json"]).json();
    assert!(report["passed"].to_string().contains("KiB is saved for undo in /home/user/.local/state/callvet/saved"));
    assert!(report["notes"][0].as_str().unwrap().contains("not told when a call ends"), "{report}");
    project.run(&["install"]).success();
    assert_eq!(project.run(&["doctor", "--json"]).json()["notes"], json!([]));
    assert!(project.run(&["uninstall"]).success().contains("stay in /home/user/.local/state/callvet/saved"));
}
