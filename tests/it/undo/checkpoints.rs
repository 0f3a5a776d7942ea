//! Calls that do not say what they change.

use serde_json::json;

use super::{Project, tree};

const SCRIPT: &str = "python3 tidy.py";

#[test]
fn what_unseen_code_or_git_does_to_the_project_comes_back() {
    for project in Project::both() {
        project.write("data/app.db", "rows\n");
        for command in
            [SCRIPT, "make clean", "./unknown", "rm \"$(cat list)\"", "git switch other", "cd src && git stash -a"]
        {
            project.round_trip(command, || {
                ["notes.md", "src/lib.rs", "data"].into_iter().for_each(|path| project.remove(path));
                ["src/app.rs", ".env", "new/deep/file"].into_iter().for_each(|path| project.write(path, command));
            });
        }
    }
}

#[test]
fn a_committed_file_is_not_copied_and_git_is_not_written_to() {
    let project = Project::new(true);
    let before = tree(&project.path(".git"));
    project.round_trip(SCRIPT, || project.remove("src/lib.rs"));
    project.round_trip("rm src/lib.rs", || project.remove("src/lib.rs"));
    assert_eq!((project.object("committed\n"), project.object("an idea\n").is_some()), (None, true));
    assert_eq!(tree(&project.path(".git")), before);
}

#[test]
fn a_file_is_copied_unless_a_commit_has_its_exact_bytes() {
    // With this many files git's index is consulted, and they are not all hashed.
    for others in [0, 1_100] {
        let project = Project::new(true);
        (0..others).for_each(|number| project.write(&format!("many/{number}"), ""));
        project.write("dos/.gitattributes", "*.txt text\n");
        project.write("dos/lines.txt", "a\r\nb\r\n");
        project.commit();
        project.git(&["update-index", "--assume-unchanged", "src/lib.rs"]);
        project.git(&["update-index", "--skip-worktree", "src/app.rs"]);
        project.write("src/lib.rs", "COMMITTED\n");
        project.write("src/app.rs", "hidden from git\n");
        project.write("staged", "only staged\n");
        project.git(&["add", "staged"]);
        project.round_trip(SCRIPT, || {
            ["dos", "src", "staged"].into_iter().for_each(|path| project.remove(path));
            project.git(&["rm", "-q", "--cached", "staged"]);
            project.git(&["prune"]);
        });
    }
}

#[test]
fn an_object_that_git_has_pruned_is_refused_by_name() {
    let project = Project::new(true);
    project.call(SCRIPT, || ["src/lib.rs", "notes.md"].into_iter().for_each(|path| project.remove(path)));
    project.remove(".git/objects");
    let run = project.run(&["undo"]);
    assert_eq!(run.code, 1);
    assert!(run.stdout.contains("src/lib.rs: it was committed, and git no longer has its bytes"), "{run:?}");
    assert_eq!(project.read("notes.md"), "an idea\n");
}

#[test]
fn a_file_that_is_no_longer_committed_is_copied_by_the_next_checkpoint() {
    let project = Project::new(true);
    project.call(SCRIPT, || ());
    project.call(SCRIPT, || project.remove(".git/refs"));
    project.remove(".git");
    project.round_trip(SCRIPT, || project.remove("src"));
}

#[test]
fn disposable_folders_and_other_worktrees_are_left_alone() {
    for project in Project::both() {
        project.write("node_modules/x/index.js", "installed\n");
        project.write("cache/CACHEDIR.TAG", "tag\n");
        project.write("cache/.gitignore", "*\n");
        project.git(&["worktree", "add", "-q", "trees/other"]);
        project.call(SCRIPT, || {
            ["node_modules/x/new.js", "cache/new", "trees/other/new"]
                .into_iter()
                .for_each(|path| project.write(path, ""))
        });
        project.call("rm -rf node_modules", || project.remove("node_modules"));
        assert_eq!((project.listed(), project.object("installed\n"), project.object("tag\n")), (vec![], None, None));
    }
}

#[test]
fn a_checkpoint_takes_the_smallest_files_and_names_what_it_left_out() {
    let project = Project::new(true);
    project.huge("a.db");
    let payload = project.next("Bash", json!({ "command": SCRIPT }));
    assert_eq!(project.hook(&[], &payload).verdict(), "pass");
    project.remove("notes.md");
    project.end(payload);
    let call = project.run(&["changes", &project.id(0), "--json"]).json();
    assert_eq!(
        call["left_out"],
        json!([{ "path": "/home/user/project/a.db", "reason": "it is over the size limit for one call" }])
    );
    assert_eq!(project.listed(), ["deleted notes.md"]);
}

#[test]
fn without_a_post_call_hook_the_next_snapshot_of_each_path_tells_what_changed() {
    let project = Project::new(false);
    project.call(SCRIPT, || ["a", "b"].into_iter().for_each(|path| project.write(path, "1")));
    project.call("echo 2 > a; echo 2 > c", || ["a", "c"].into_iter().for_each(|path| project.write(path, "2")));
    project.call(SCRIPT, || ());
    project.call(SCRIPT, || project.remove("b"));
    assert_eq!(project.listed(), ["deleted b", "modified a, created c", "created a, created b"]);
    assert!(project.undo(&[]).stderr.contains("the end of a call is not known"));
}

#[test]
fn with_a_post_call_hook_other_changes_are_not_the_calls() {
    let project = Project::new(true);
    let script = project.begin(SCRIPT);
    project.call("touch beside", || project.write("beside", ""));
    project.remove("notes.md");
    project.end(script);
    project.write("by-hand", "");
    assert_eq!(project.listed(), ["created beside", "deleted notes.md"]);
}

#[test]
fn a_background_command_may_act_after_its_reported_end() {
    let project = Project::new(true);
    project.call("python3 tidy.py &", || ());
    project.write("src/app.rs", "late\n");
    let mut payload = project.begin("python3 watch.py");
    payload["tool_response"] = json!({ "backgroundTaskId": "b1" });
    project.end(payload);
    project.call("make test", || project.remove(".env"));
    project.remove("notes.md");
    // Either of the two may have removed it.
    assert_eq!(project.listed(), ["deleted .env", "deleted notes.md", "deleted notes.md, modified src/app.rs"]);
}

#[test]
fn a_hook_that_is_registered_twice_lists_the_call_once() {
    for project in Project::both() {
        let payload = project.begin("rm notes.md && make");
        project.hook(&[], &payload).success();
        project.remove("notes.md");
        assert_eq!((project.end(payload.clone()).is_some(), project.end(payload)), (project.reports_ends, None));
        assert_eq!(project.listed(), ["deleted notes.md"]);
    }
}

#[test]
fn a_call_that_was_refused_at_the_prompt_is_not_what_undo_means() {
    let project = Project::new(true);
    project.call("rm notes.md", || project.remove("notes.md"));
    project.begin("git reset --hard");
    project.write("src/app.rs", "by hand\n");
    assert_eq!(project.listed(), ["deleted notes.md"]);
    assert!(project.run(&["changes"]).stderr.contains("was asked about and did not report back"));
    project.undo(&["--session"]);
    assert_eq!([project.read("notes.md"), project.read("src/app.rs")], ["an idea\n", "by hand\n"]);
}

#[test]
fn a_home_folder_that_serves_as_the_project_keeps_its_settings_out_of_it() {
    let project = Project::new(false);
    project.write("~/letter.txt", "Dear\n");
    let mut payload = project.next("Bash", json!({ "command": SCRIPT }));
    payload["cwd"] = json!(project.home);
    project.hook(&[], &payload).success();
    project.remove("~/letter.txt");
    project.write("~/.browser/history", "another program's\n");
    let mut undo = project.command(&["undo"]);
    undo.current_dir(&project.home);
    assert_eq!(project.feed(undo, "").code, 0);
    assert_eq!([project.read("~/letter.txt"), project.read("~/.browser/history")], ["Dear\n", "another program's\n"]);
}

#[test]
fn committed_files_are_found_however_head_is_kept_and_a_moved_head_is_named() {
    for arguments in [&["gc", "-q"][..], &["checkout", "-q", "--detach"], &["checkout", "-qb", "a/b"]] {
        let project = Project::new(true);
        project.git(arguments);
        project.call("./release", || {
            project.remove("src/lib.rs");
            project.commit();
        });
        assert_eq!((project.listed(), project.object("committed\n")), (vec!["deleted src/lib.rs".to_owned()], None));
        assert!(project.undo(&[]).stderr.contains("git's HEAD moved from"));
        assert_eq!(project.read("src/lib.rs"), "committed\n");
    }
}

#[test]
fn a_command_that_changes_no_file_takes_a_checkpoint_only_for_git_s_hooks() {
    let git = ["git add -A", "git commit -m Mend", "git push origin topic", "git checkout -b new", "git switch -c new"];
    let project = Project::new(true);
    for command in git.into_iter().chain(["kill 4321", "gh pr comment 1 --body Done"]) {
        project.call(command, || {});
        assert!(!project.store().exists(), "{command}");
    }
    let others = ["git checkout -b new other", "git -c core.hooksPath=x commit", "cp x .git/hooks/pre-push; git push"];
    others.into_iter().for_each(|command| project.round_trip(command, || project.remove("notes.md")));
    for (file, text) in [("~/.gitconfig", "[hook \"lint\"]\ncommand = lint\n"), (".git/hooks/pre-commit", "lint\n")] {
        project.write(file, text);
        git.into_iter().for_each(|command| project.round_trip(command, || project.remove("notes.md")));
        project.remove(file);
    }
}
