//! What a person sees and types.

use super::{Project, masked};

fn shown(project: &Project, arguments: &[&str]) -> String {
    let run = project.run(arguments);
    masked(&format!("{}{}", run.stdout, run.stderr))
}

#[test]
fn a_loss_is_listed_shown_and_undone() {
    let project = Project::new(true);
    project.call("echo three >> src/app.rs", || project.write("src/app.rs", "one\ntwo\nthree\n"));
    let message = project.call("python3 tidy.py", || {
        project.remove("notes.md");
        project.write("src/app.rs", "one\n2\nthree\n");
        project.write("out/data.bin", b"\0\x01");
    });
    let id = project.id(0);
    project.write("src/app.rs", "by hand\n");
    let runs: [&[&str]; 5] = [&["changes"], &["changes", &id], &["undo", "--dry-run"], &["undo"], &["changes"]];
    let runs =
        runs.map(|arguments| format!("$ callvet {}\n{}", masked(&arguments.join(" ")), shown(&project, arguments)));
    insta::assert_snapshot!(format!("{}\n\n{}", message.unwrap(), runs.join("\n")));
}

#[test]
fn only_a_loss_of_uncommitted_work_is_announced() {
    let project = Project::new(true);
    assert_eq!(project.call("rm src/lib.rs", || project.remove("src/lib.rs")), None);
    assert_eq!(project.call("sed -i s/one/1/ src/app.rs", || project.write("src/app.rs", "1\ntwo\n")), None);
    assert_eq!(project.call("mv notes.md ideas.md", || project.rename("notes.md", "ideas.md")), None);
    assert_eq!(project.call("echo x > scratch", || project.write("scratch", "x\n")), None);
    assert_eq!(project.call("rm scratch", || project.remove("scratch")), None);
    assert_eq!(
        project.call("echo something else > ideas.md", || project.write("ideas.md", "something else\n")).unwrap(),
        "callvet saved ideas.md before this call replaced it. To undo: callvet undo ID"
    );
    assert_eq!(
        project
            .call("rm ideas.md .env", || ["ideas.md", ".env"].into_iter().for_each(|path| project.remove(path)))
            .unwrap(),
        "callvet saved .env and 1 other file before this call removed them. To undo: callvet undo ID"
    );
}

#[test]
fn undo_steps_back_one_call_at_a_time_and_can_itself_be_undone() {
    for project in Project::both() {
        for text in ["1", "2"] {
            project.call("cp src/app.rs notes.md", || project.write("notes.md", text));
        }
        project.call("make test", || ());
        project.undo(&[]);
        assert_eq!(project.read("notes.md"), "1");
        let undo = project.undo(&["--json"]).json();
        assert_eq!(project.read("notes.md"), "an idea\n");
        assert_eq!(project.undo(&[]).stdout, "Nothing to undo.\n");
        project.undo(&[undo["id"].as_str().unwrap()]);
        assert_eq!(project.read("notes.md"), "1");
        project.undo(&[]);
        assert_eq!(project.read("notes.md"), "an idea\n");
    }
}

#[test]
fn a_session_is_undone_whole_and_no_other_with_it() {
    for project in Project::both() {
        project.call("touch earlier", || project.write("earlier", ""));
        project.session.set(2);
        let before = project.tree();
        project.call("echo x > notes.md", || project.write("notes.md", "x\n"));
        project.call("mv notes.md src", || project.rename("notes.md", "src/notes.md"));
        project.call("make clean", || project.remove("src"));
        assert_eq!(project.run(&["changes", "--session", "--json"]).stdout.lines().count(), 3);
        for _ in 0..2 {
            project.undo(&["--session"]);
            assert_eq!(project.tree(), before);
        }
        project.undo(&["--session", "session-1"]);
        assert!(!project.path("earlier").exists());
    }
}

#[test]
fn paths_limit_an_undo_and_choose_its_call() {
    for project in Project::both() {
        project.chmod("src", 0o750);
        let before = project.tree();
        project.call("rm -r src", || project.remove("src"));
        project.call("rm notes.md", || project.remove("notes.md"));
        let older = project.id(1);
        assert!(project.run(&["undo", &older, "notes.md"]).failure().contains("notes.md is not among those changes"));
        assert!(project.run(&["undo", "0123abcd"]).failure().contains("no saved call has the id 0123abcd"));
        project.undo(&["src/app.rs"]);
        assert_eq!(
            ["src/app.rs", "src/lib.rs", "notes.md"].map(|path| project.path(path).exists()),
            [true, false, false]
        );
        project.undo(&[&older[..6], "./src/../src/"]);
        project.undo(&[]);
        assert_eq!(project.tree(), before);
    }
}

#[test]
fn no_secret_is_shown_and_text_stays_text() {
    let project = Project::new(true);
    project.write(".npmrc", "//registry.example.com/:_authToken=marlin\nkey=barracuda\n");
    project.write("a\x1b[2Jb", "line\x1b]0;title\x07\n");
    let command = "API_TOKEN=halibut python3 tidy.py '\x1b[31m'";
    let message =
        project.call(command, || [".env", ".npmrc", "a\x1b[2Jb"].into_iter().for_each(|path| project.remove(path)));
    let id = project.id(0);
    let runs: [&[&str]; 4] = [&["changes"], &["changes", &id], &["changes", &id, "--json"], &["undo"]];
    let all = runs.map(|arguments| shown(&project, arguments)).concat() + &message.unwrap();
    for hidden in ["swordfish", "marlin", "barracuda", "halibut", "\x1b", "\x07"] {
        assert!(!all.contains(hidden), "{hidden:?} in {all}");
    }
    assert!(all.contains(r"-line\u{1b}]0;title\u{7}") && all.contains("its contents are secret"), "{all}");
}

#[test]
fn another_projects_calls_are_not_this_ones() {
    let project = Project::new(true);
    project.call("rm notes.md", || project.remove("notes.md"));
    project.write("~/other/.git/HEAD", "ref: refs/heads/main\n");
    let mut undo = project.command(&["undo"]);
    undo.current_dir(project.path("~/other"));
    assert_eq!(project.feed(undo, "").stdout, "Nothing to undo.\n");
}
