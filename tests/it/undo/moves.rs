//! Moves that carry more than a snapshot holds, or than their words name.

use super::Project;

const MODULE: &str = "node_modules/x/index.js";

#[test]
fn a_disposable_folder_goes_back_with_the_folder_around_it() {
    for project in Project::both() {
        ["a", "b"].into_iter().for_each(|app| project.write(&format!("src/{app}/{MODULE}"), app));
        let before = project.tree();
        project.call("mv src web", || project.rename("src", "web"));
        let after = project.tree();
        let id = project.undo(&["--json"]).json()["id"].as_str().unwrap().to_owned();
        assert_eq!((project.tree(), project.object("a")), (before, None));
        project.undo(&[&id]);
        assert_eq!(project.tree(), after);
    }
}

#[test]
fn a_disposable_folder_is_moved_back_out_of_a_new_folder() {
    for project in Project::both() {
        project.write(MODULE, "installed\n");
        let before = project.tree();
        project.call("mkdir old", || std::fs::create_dir(project.path("old")).unwrap());
        project.call("mv node_modules old", || project.rename("node_modules", "old/node_modules"));
        project.undo(&["--session"]);
        assert_eq!(project.tree(), before);
    }
}

#[test]
fn a_new_disposable_folder_is_saved_and_goes_with_the_new_folder_around_it() {
    for project in Project::both() {
        project.round_trip("npm create app", || project.write(&format!("app/{MODULE}"), "installed\n"));
        assert!(project.object("installed\n").is_some());
    }
}

#[test]
fn a_usual_name_does_not_make_a_folder_disposable_inside_an_ignored_one() {
    for project in Project::both() {
        project.write(".gitignore", "data\n");
        project.write("data/out/results.csv", "a week's work\n");
        project.round_trip("mv src data/build", || project.rename("src", "data/build"));
        project.round_trip("rm -r data/out", || project.remove("data/out"));
    }
}

#[test]
fn a_glob_may_move_a_file_that_an_earlier_command_named() {
    for project in Project::both() {
        project.write("~/old/kept", "");
        project.round_trip("gzip src/app.rs; mv src/* ~/old", || {
            project.rename("src/app.rs", "~/old/app.rs.gz");
            project.rename("src/lib.rs", "~/old/lib.rs");
        });
        project.round_trip("mv src new; cp new/* ~/old", || {
            project.rename("src", "new");
            project.write("~/old/lib.rs", "committed\n");
        });
    }
}

#[test]
fn a_folder_may_take_a_files_place_when_that_is_backed_up() {
    for project in Project::both() {
        project.round_trip("mv -b src notes.md", || {
            project.rename("notes.md", "notes.md~");
            project.rename("src", "notes.md");
        });
    }
}

#[test]
fn a_folder_may_become_the_missing_one_that_it_seemed_to_go_into() {
    for project in Project::both() {
        project.round_trip("mv src new/", || project.rename("src", "new"));
        project.round_trip("cp -r src new/", || project.write("new/lib.rs", "committed\n"));
    }
}

#[test]
fn the_file_that_find_starts_at_may_be_renamed() {
    for project in Project::both() {
        project.write("~/diary", "dear diary\n");
        project.round_trip(r"find ~/diary -exec mv {} {}.old \;", || project.rename("~/diary", "~/diary.old"));
    }
}

/// Where the file system ignores letter case, as on macOS, the old and the new path are one file.
#[test]
fn a_name_comes_back_in_its_old_letter_case() {
    for project in Project::both() {
        project.round_trip("python3 tidy.py", || project.rename("notes.md", "NOTES.md"));
        project.round_trip("python3 tidy.py", || {
            project.rename("src", "Src");
            project.rename("Src/lib.rs", "Src/Lib.rs");
            ["Src/app.rs", "Src/new.rs"].into_iter().for_each(|path| project.write(path, "x\n"));
        });
    }
    let project = Project::new(true);
    let before = project.tree();
    project.call("mv notes.md draft", || project.rename("notes.md", "draft"));
    project.call("mv draft Notes.md", || project.rename("draft", "Notes.md"));
    project.undo(&["--session"]);
    assert_eq!(project.tree(), before);
}

#[test]
fn a_hard_link_in_another_letter_case_is_a_name_of_its_own() {
    let project = Project::new(true);
    if project.path("NOTES.md").exists() {
        return eprintln!("SKIPPED: this file system ignores letter case");
    }
    project.round_trip("python3 tidy.py", || {
        project.write("notes.md", "x\n");
        std::fs::hard_link(project.path("notes.md"), project.path("NOTES.md")).unwrap();
    });
}
