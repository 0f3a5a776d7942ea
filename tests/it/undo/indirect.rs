//! Calls that change more than the paths which they name.

use std::fs;

use super::Project;

#[test]
fn files_that_are_named_after_an_operand_are_saved() {
    for project in Project::both() {
        project.write("notes.md.gz", "packed\n");
        project.round_trip("gunzip -f notes.md.gz", || project.rename("notes.md.gz", "notes.md"));
        project.round_trip("gzip src/app.rs", || project.rename("src/app.rs", "src/app.rs.gz"));
        project.round_trip("split -l 1 notes.md part-", || project.write("part-aa", "an idea\n"));
        project.round_trip("tar cf notes.md.gz --remove-files notes.md", || project.rename("notes.md", "notes.md.gz"));
        project.round_trip("cp -b src/lib.rs notes.md", || {
            project.rename("notes.md", "notes.md~");
            project.write("notes.md", "committed\n");
        });

        project.call("gzip src/app.rs", || {
            project.rename("src/app.rs", "src/app.rs.gz");
            project.write("src/lib.rs", "a person's edit\n");
        });
        assert_eq!(project.listed()[0], "deleted src/app.rs, created src/app.rs.gz");
    }
}

#[test]
fn a_write_to_one_name_of_a_hard_link_saves_the_other() {
    for project in Project::both() {
        fs::hard_link(project.path("notes.md"), project.path("src/twin.md")).unwrap();
        project.round_trip("chmod 600 notes.md", || project.chmod("notes.md", 0o600));
        project.round_trip("echo x > notes.md", || project.write("notes.md", "x\n"));
    }
}

#[test]
fn a_write_to_a_tree_saves_the_targets_of_its_symlinks() {
    for project in Project::both() {
        project.link("src/idea.md", "../notes.md");
        project.write("new/idea.md", "x\n");
        project.round_trip("cp -r new/. src", || project.write("notes.md", "x\n"));
        project.round_trip("find src -name '*.md' -exec truncate -s 0 {} +", || project.write("notes.md", ""));
    }
}

#[test]
fn a_symlink_to_a_folder_comes_back_after_it_is_replaced() {
    for project in Project::both() {
        project.link("current", "src");
        project.round_trip("ln -sfn notes.md current", || {
            project.remove("current");
            project.link("current", "notes.md");
        });
        project.round_trip("rm current; mkdir current; echo x > current/app.rs", || {
            project.remove("current");
            project.write("current/app.rs", "x\n");
        });
    }
}

#[test]
fn the_known_folder_of_an_unknown_path_is_saved_outside_the_project_too() {
    for project in Project::both() {
        project.write("~/notes/diary.txt", "dear diary\n");
        project.link("diary", "../notes/diary.txt");
        for command in ["rm ~/notes/$(cat name)", "ln -s ../notes n && rm n/*", "cp -P diary d; echo x > d"] {
            project.call(command, || project.remove("~/notes/diary.txt"));
            project.undo(&[]);
            assert_eq!(fs::read_to_string(project.path("~/notes/diary.txt")).unwrap(), "dear diary\n", "{command}");
        }
    }
}

#[test]
fn a_repository_inside_a_tree_comes_back_with_its_commits() {
    for project in Project::both() {
        project.inner_repository("lib");
        project.round_trip("git clean -ffd lib", || project.remove("lib"));
        project.round_trip("find lib -mtime -9 -delete", || project.remove("lib"));

        let before = project.tree();
        project.call("mv lib moved", || project.rename("lib", "moved"));
        project.call("make", || project.remove("notes.md"));
        project.undo(&["--session"]);
        assert_eq!(project.tree(), before);
    }
}

#[test]
fn a_folder_that_find_starts_in_and_matches_is_saved_whole() {
    for project in Project::both() {
        project.round_trip("find src -name src -exec rm -r {} +", || project.remove("src"));
    }
}

#[test]
fn the_parents_that_rmdir_takes_come_back_with_their_modes() {
    for project in Project::both() {
        fs::create_dir_all(project.path("a/b")).unwrap();
        project.chmod("a", 0o710);
        project.round_trip("rmdir -p a/b", || project.remove("a"));
    }
}

#[test]
fn a_folder_that_a_path_only_passes_through_is_removed_again() {
    for project in Project::both() {
        project.round_trip("mkdir -p a/b/../../c", || fs::create_dir_all(project.path("a/b/../../c")).unwrap());
    }
}
