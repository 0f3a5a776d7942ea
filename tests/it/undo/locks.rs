//! Modes that keep the owner out. Root is never kept out, so the loss oracle also tries these as an ordinary user.

use std::fs;

use super::Project;

#[test]
fn a_session_is_undone_inside_a_folder_that_a_later_call_locked() {
    for project in Project::both() {
        project.write("drafts/idea.md", "only here\n");
        let before = project.tree();
        project.call("echo x > drafts/idea.md", || project.write("drafts/idea.md", "x\n"));
        project.call("chmod 600 drafts", || project.chmod("drafts", 0o600));
        project.undo(&["--session"]);
        assert_eq!(project.tree(), before);
    }
}

#[test]
fn a_changed_file_comes_back_after_it_is_made_unreadable() {
    for project in Project::both() {
        let before = project.tree();
        project.call("echo x > notes.md", || project.write("notes.md", "x\n"));
        project.call("chmod 000 notes.md", || project.chmod("notes.md", 0));
        project.undo(&["--session"]);
        assert_eq!((project.tree(), project.object("x\n").is_some()), (before, true));
    }
}

#[test]
fn what_was_moved_into_a_folder_is_seen_before_that_is_locked() {
    for project in Project::both() {
        let before = project.tree();
        project.call("mv notes.md src", || project.rename("notes.md", "src/notes.md"));
        project.call("chmod u-x src", || project.chmod("src", 0o655));
        assert_eq!(project.listed()[1], "deleted notes.md, created src/notes.md");
        project.undo(&["--session"]);
        assert_eq!(project.tree(), before);
    }
}

#[test]
fn a_change_comes_back_from_behind_the_same_calls_lock() {
    for project in Project::both() {
        let before = project.tree();
        project.call("echo x > src/app.rs; chmod 600 src", || {
            project.write("src/app.rs", "x\n");
            project.chmod("src", 0o600);
        });
        project.undo(&[]);
        assert_eq!(project.tree(), before);
    }
}

#[test]
fn a_mode_that_locks_nothing_saves_no_files() {
    let project = Project::new(true);
    for mode in ["700", "0555", "go-rwx", "a-w,+X", "g=,o="] {
        project.call(&format!("chmod {mode} src"), || ());
        assert_eq!(project.object("one\ntwo\n"), None, "{mode}");
    }
    project.call("chmod a=rw src", || ());
    assert!(project.object("one\ntwo\n").is_some());
}

#[test]
fn moving_a_locked_folder_asks() {
    let project = Project::new(true);
    project.write("drafts/inner/idea.md", "only here\n");
    project.chmod("drafts/inner", 0o600);
    let is_locked = fs::read(project.path("drafts/inner/idea.md")).is_err();
    let reply = project.hook(&[], &project.bash("mv drafts fresh"));
    project.chmod("drafts/inner", 0o700);
    assert_eq!(reply.stdout.contains("files.cannot-save"), is_locked, "{reply:?}");
}
