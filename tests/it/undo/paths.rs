//! Calls that name the paths which they change.

use std::fs;

use serde_json::json;

use super::Project;

#[test]
fn what_a_call_names_comes_back_with_its_modes_links_and_folders() {
    for project in Project::both() {
        project.write("drafts/deep/run.sh", "#!/bin/sh\n");
        project.write("drafts/a \"b\"\n$c", "odd\n");
        project.link("drafts/dangling", "../nowhere");
        fs::create_dir(project.path("drafts/empty")).unwrap();
        project.chmod("drafts/deep/run.sh", 0o750);
        project.chmod("drafts/deep", 0o710);

        project.round_trip("rm notes.md", || project.remove("notes.md"));
        project.round_trip("rm -rf drafts src", || ["drafts", "src"].into_iter().for_each(|path| project.remove(path)));
        project.round_trip("rm src/*.rs", || {
            ["src/app.rs", "src/lib.rs"].into_iter().for_each(|path| project.remove(path))
        });
        project.round_trip("find . -name '*.sh' -delete", || project.remove("drafts/deep/run.sh"));
        project.round_trip("echo x > src/app.rs", || project.write("src/app.rs", "x\n"));
        project.round_trip("mv notes.md src/app.rs", || project.rename("notes.md", "src/app.rs"));
        project.round_trip("mv drafts src", || project.rename("drafts", "src/drafts"));
        project.round_trip("chmod 600 notes.md", || project.chmod("notes.md", 0o600));
        project.round_trip("mkdir -p a/b && touch a/b/c", || project.write("a/b/c", ""));
        project.round_trip("rm -r drafts && echo x > drafts", || {
            project.remove("drafts");
            project.write("drafts", "x\n");
        });
        project.round_trip("rm notes.md && mkdir notes.md && touch notes.md/x", || {
            project.remove("notes.md");
            project.write("notes.md/x", "");
        });
    }
}

#[test]
fn both_a_link_and_its_target_are_saved() {
    for project in Project::both() {
        project.link("link", "notes.md");
        project.round_trip("echo x > link", || project.write("link", "x\n"));
        project.round_trip("sed -i s/an/no/ link", || {
            project.remove("link");
            project.write("link", "no idea\n");
        });
    }
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "macOS refuses a name that is not UTF-8")]
fn a_name_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;

    for project in Project::both() {
        let file = project.path("src").join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
        fs::write(&file, "latin\n").unwrap();
        project.round_trip("rm -r src", || project.remove("src"));
        project.round_trip("rm src/caf*", || fs::remove_file(&file).unwrap());
        assert_eq!(project.listed()[1], r"deleted src/caf\xe9");
    }
}

#[test]
fn a_file_outside_any_repository_is_saved_too() {
    let project = Project::new(false);
    project.write("~/letters/one.txt", "Dear\n");
    let write = project.next("Write", json!({ "file_path": project.path("~/letters/one.txt"), "content": "" }));
    project.hook(&[], &write).success();
    project.write("~/letters/one.txt", "");
    project.undo(&[]);
    assert_eq!(project.read("~/letters/one.txt"), "Dear\n");
}

#[test]
fn a_repository_that_is_removed_whole_is_not_relied_on() {
    let project = Project::new(true);
    project.write("clone/file", "committed in the clone\n");
    for arguments in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "Work"]] {
        project.git(&[&["-C", "clone"], arguments].concat());
    }
    project.round_trip("mv clone moved", || project.rename("clone", "moved"));
    project.round_trip("rm -rf clone", || project.remove("clone"));
}

#[test]
fn a_file_too_large_to_save_is_moved_back_and_never_lost() {
    for project in Project::both() {
        project.huge("video.mov");
        project.round_trip("mv video.mov notes.md", || project.rename("video.mov", "notes.md"));

        project.call("truncate -s 2G notes.md", || project.huge("notes.md"));
        assert!(project.run(&["undo"]).stdout.contains("notes.md: what is there now cannot be saved first"));
        project.call("rm video.mov", || project.remove("video.mov"));
        let run = project.run(&["undo"]);
        assert_eq!(run.code, 1);
        assert!(run.stdout.contains("video.mov: it was not saved, because it is over the size limit"), "{run:?}");
    }
}

#[test]
fn undo_never_follows_a_link_that_has_appeared_since() {
    for project in Project::both() {
        project.write("~/elsewhere/app.rs", "not yours\n");
        project.call("rm src/app.rs notes.md", || {
            ["src/app.rs", "notes.md"].into_iter().for_each(|path| project.remove(path))
        });
        project.remove("src");
        project.link("src", project.path("~/elsewhere"));
        project.link("notes.md", project.path("~/elsewhere/app.rs"));

        let run = project.run(&["undo"]);
        assert_eq!(run.code, 1);
        assert!(run.stdout.contains("src/app.rs: /home/user/project/src is now a symlink"), "{run:?}");
        assert_eq!(project.read("~/elsewhere/app.rs"), "not yours\n");
        assert_eq!(project.read("notes.md"), "an idea\n");

        project.remove("src");
        project.undo(&[]);
        assert_eq!(project.read("src/app.rs"), "one\ntwo\n");
    }
}

#[test]
fn a_folder_that_the_call_made_stays_if_it_holds_other_files() {
    for project in Project::both() {
        project.call("mkdir out && touch out/made", || project.write("out/made", ""));
        project.write("out/mine", "by hand\n");
        assert!(project.undo(&[]).stdout.contains("out/: it holds other files"));
        assert_eq!((project.path("out/made").exists(), project.read("out/mine").as_str()), (false, "by hand\n"));
    }
}

#[test]
fn every_host_saves_from_its_pre_call_hook() {
    let project = Project::new(false);
    let (cwd, input) = (&project.project, json!({ "command": "rm notes.md" }));
    for (session, payload) in [
        ("a", json!({ "turn_id": "1", "session_id": "a", "cwd": cwd, "tool_name": "Bash", "tool_input": input })),
        (
            "b",
            json!({ "hook_event_name": "BeforeTool", "session_id": "b", "cwd": cwd, "tool_name": "run_shell_command", "tool_input": input }),
        ),
        ("c", json!({ "sessionId": "c", "cwd": cwd, "toolName": "bash", "toolArgs": input })),
        ("d", json!({ "conversation_id": "d", "workspace_roots": [cwd], "tool_name": "Shell", "tool_input": input })),
    ] {
        project.hook(&[], &payload).success();
        project.remove("notes.md");
        assert_eq!(project.changes()[0]["session"], session);
        project.undo(&["--session"]);
        assert_eq!(project.read("notes.md"), "an idea\n");
    }
}

#[test]
fn what_an_mcp_tool_overwrites_outside_the_project_is_saved() {
    let project = Project::new(true);
    project.write("~/diary.txt", "mine\n");
    let call = project.next("mcp__fs__write_file", serde_json::json!({ "path": "~/diary.txt", "content": "" }));
    assert_eq!(project.hook(&[], &call).verdict(), "pass");
    project.write("~/diary.txt", "");
    project.end(call);
    project.undo(&[]);
    assert_eq!(std::fs::read_to_string(project.path("~/diary.txt")).unwrap(), "mine\n");
}

#[test]
fn the_hook_knows_what_its_session_created_and_whether_it_saves() {
    let project = Project::new(true);
    let verdict = |command: &str| {
        let call = project.next("Bash", serde_json::json!({ "command": command }));
        project.hook(&[], &call).verdict()
    };
    project.write("~/.config/callvet/policy.toml", "extends = 'dev'\nundo = false\n");
    assert_eq!(verdict("echo x > notes.md"), "pass");
    assert_eq!(project.object("an idea\n"), None);

    project.write("~/.config/callvet/policy.toml", "extends = 'dev'\n");
    project.call("echo x > trial.txt", || project.write("trial.txt", "x\n"));
    assert_eq!(verdict("rm trial.txt"), "allow");
    project.session.set(2);
    assert_eq!(verdict("rm trial.txt"), "pass");
}
