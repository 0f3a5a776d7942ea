//! Symlinks and hard links that lead a call somewhere else than its words say.

use std::fs;

use super::Project;

#[test]
fn a_write_is_followed_through_a_link_that_the_same_call_puts_in_place() {
    for project in Project::both() {
        // From its new folder, it leads out of the project.
        project.link("src/later", "../later.txt");
        for command in ["ln src/later new", "mv src/later new", "cp -P src/later new", "cp -a src/later new"] {
            project.round_trip(&format!("{command} && echo x > new"), || {
                project.link("new", "../later.txt");
                project.write("new", "x\n");
            });
        }
    }
}

#[test]
fn a_backup_is_found_beside_a_path_that_the_same_call_replaced() {
    for project in Project::both() {
        project.write("~/notes/diary.txt", "dear diary\n");
        project.round_trip("mv notes.md ../notes/diary.txt; mv -b src/lib.rs ../notes/diary.txt", || {
            project.remove("~/notes/diary.txt");
            project.rename("notes.md", "~/notes/diary.txt~");
            project.rename("src/lib.rs", "~/notes/diary.txt");
        });
    }
}

#[test]
fn a_link_is_saved_when_its_path_leads_through_another_and_back_up() {
    for project in Project::both() {
        project.link("links/src", "../src");
        project.link("idea", "notes.md");
        project.round_trip("sed -i 1d links/src/../idea", || {
            project.remove("idea");
            project.write("idea", "");
        });
    }
}

#[test]
fn unzip_is_followed_into_a_linked_folder() {
    for project in Project::both() {
        project.write("~/notes/diary.txt", "dear diary\n");
        project.link("src/notes", "../../notes");
        for command in ["unzip -o backup.zip", "unzip -o backup.zip -d src"] {
            project.round_trip(command, || project.write("src/notes/diary.txt", "packed\n"));
        }
    }
}

#[test]
fn shredding_one_name_of_a_file_saves_the_other() {
    for project in Project::both() {
        fs::hard_link(project.path("notes.md"), project.path("src/twin.md")).unwrap();
        project.round_trip("shred -u notes.md", || {
            project.write("notes.md", "noise");
            project.remove("notes.md");
        });
    }
}

#[test]
fn a_name_that_an_earlier_call_moved_out_of_the_project_is_saved() {
    for project in Project::both() {
        fs::hard_link(project.path("notes.md"), project.path("src/twin.md")).unwrap();
        project.call("mv src ~/old", || project.rename("src", "~/old"));
        project.round_trip("echo x > notes.md", || project.write("notes.md", "x\n"));
    }
}

#[test]
fn a_mode_is_not_restored_through_a_hard_link_that_the_call_made() {
    for project in Project::both() {
        project.write("copy.md", "an idea\n");
        project.chmod("copy.md", 0o700);
        project.round_trip("ln -f notes.md copy.md", || {
            project.remove("copy.md");
            fs::hard_link(project.path("notes.md"), project.path("copy.md")).unwrap();
        });
    }
}

#[test]
fn names_that_are_not_known_are_followed_through_the_calls_own_links() {
    for project in Project::both() {
        project.write("~/notes/diary.txt", "dear diary\n");
        project.link("src/diary", "../../notes/diary.txt");
        project.write("docs/guide.md", "");
        project.round_trip("mv src new; chmod 600 new/*", || {
            project.rename("src", "new");
            project.chmod("new/diary", 0o600);
        });
        project.round_trip("mv src/diary docs/diary; find docs -type l -exec chmod 600 {} +", || {
            project.rename("src/diary", "docs/diary");
            project.chmod("docs/diary", 0o600);
        });
        project.round_trip("ln -s ../notes new; touch new/$(cat name)", || {
            project.link("new", "../notes");
            project.write("new/made", "");
        });
    }
}
