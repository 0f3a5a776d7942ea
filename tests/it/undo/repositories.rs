//! A repository inside the project, and a project inside a repository.

use serde_json::json;

use super::Project;

const SCRIPT: &str = "python3 tidy.py";

#[test]
fn an_inner_repository_comes_back_after_unseen_code_removes_or_moves_it() {
    for project in Project::both() {
        project.inner_repository("lib");
        project.round_trip(SCRIPT, || project.remove("lib"));
        project.round_trip(SCRIPT, || project.rename("lib", "moved"));
        project.round_trip(SCRIPT, || project.git(&["clone", "-q", "lib", "copy"]));
    }
}

#[test]
fn a_committed_file_outlasts_the_inner_repository_that_a_later_call_removes() {
    for project in Project::both() {
        project.inner_repository("lib");
        let before = project.tree();
        project.call("rm lib/own.txt", || project.remove("lib/own.txt"));
        project.call("rm -rf lib", || project.remove("lib"));
        project.undo(&["--session"]);
        assert_eq!(project.tree(), before);
    }
}

#[test]
fn commits_in_an_inner_repository_are_not_undone() {
    for project in Project::both() {
        project.call(SCRIPT, || project.inner_repository("lib"));
        project.call(SCRIPT, || project.git(&["-C", "lib", "commit", "-q", "--allow-empty", "-m", "More"]));
        assert_eq!(project.changes().len(), 1);
        project.undo(&["--session"]);
        project.git(&["--git-dir=lib/.git", "show", "HEAD~:own.txt"]);
    }
}

#[test]
fn a_large_inner_repository_is_not_copied() {
    let project = Project::new(true);
    project.inner_repository("lib");
    project.huge("lib/.git/large");
    project.round_trip(SCRIPT, || project.remove("lib/own.txt"));
    assert_eq!(project.object("only here\n"), None);
}

#[test]
fn a_project_in_an_ignored_or_disposable_folder_of_a_repository_is_saved() {
    for project in Project::both() {
        project.write(".gitignore", "target\nscratch\n");
        for (folder, is_named, command) in [
            ("target/a", false, SCRIPT),
            ("target/b", true, "git status; git stash; python3 tidy.py"),
            ("node_modules/c", false, "rm -r build"),
            ("target/d", true, "git clean -fdx"),
            ("scratch/e", true, SCRIPT),
        ] {
            let file = format!("{folder}/build/notes.md");
            project.write(&file, folder);
            let mut payload = project.next("Bash", json!({ "command": command }));
            payload["cwd"] = json!(project.path(folder));
            let mut hook = project.command(&[]);
            hook.envs(is_named.then(|| ("CLAUDE_PROJECT_DIR", project.path(folder))));
            assert_ne!(project.feed(hook, payload.to_string()).verdict(), "deny");
            project.remove(&format!("{folder}/build"));
            project.end(payload);
            let mut undo = project.command(&["undo"]);
            undo.current_dir(project.path(folder));
            assert_eq!(project.feed(undo, "").code, 0);
            assert_eq!(std::fs::read_to_string(project.path(&file)).ok().as_deref(), Some(folder));
        }
    }
}
