//! The conditions `content`, `if_exists` and `branch`, and the files given to a program with no spec.

use crate::support::World;

#[test]
fn content_is_the_text_that_is_added() {
    World::new("extends = 'dev'\n[[deny]]\nid = 'dbg'\nwrite = 'src/**'\ncontent = ['dbg!', '^todo$']")
        .file("src/old.rs", "dbg!(1);\r\nlet a;\r\n")
        .file("src/log.rs", "log!(1);\n")
        .file("bad.rs", "dbg!(2);\n")
        .file("good.rs", "let b;\n")
        .check(
            r#"
            deny:dbg Write {"file_path": "src/a.rs", "content": "dbg!(1)"}
            deny:dbg Write {"file_path": "src/a.rs", "content": "a\r\ntodo\r\nb"}
            allow Write {"file_path": "docs/a.rs", "content": "dbg!(1)"}
            allow Write {"file_path": "src/old.rs", "content": "dbg!(1);\nlet b;\n"}
            deny:dbg Write {"file_path": "src/old.rs", "content": "dbg!(1);\ndbg!(1);\n"}
            deny:dbg Edit {"file_path": "src/old.rs", "old_string": "let a;", "new_string": "dbg!(a);"}
            allow Edit {"file_path": "src/old.rs", "old_string": "dbg!(1);", "new_string": ""}
            allow Edit {"file_path": "src/old.rs", "old_string": "dbg!(1);\nlet a;", "new_string": "dbg!(1);\nlet b;"}
            deny:dbg MultiEdit {"file_path": "src/old.rs", "edits": [{"new_string": "a"}, {"new_string": "dbg!()"}]}
            deny:dbg Edit {"file_path": "src/log.rs", "old_string": "log", "new_string": "dbg"}
            deny:dbg MultiEdit {"file_path": "src/log.rs", "edits": [{"old_string": "l", "new_string": "d"}, {"old_string": "o", "new_string": "b"}]}
            deny:dbg mcp__a__edit_file {"path": "src/log.rs", "edits": [{"oldText": "log", "newText": "dbg"}]}
            deny:dbg sed -i s/log/dbg/ src/log.rs
            allow sed -i s/log/info/ src/log.rs
            deny:dbg NotebookEdit {"notebook_path": "src/a.ipynb", "new_source": "dbg!()"}
            deny:dbg apply_patch {"command": "*** Begin Patch\n*** Add File: src/a.rs\n+dbg!()\n*** End Patch"}
            allow apply_patch {"command": "*** Begin Patch\n*** Update File: src/old.rs\n-dbg!(1);\n+a\n*** Add File: b.rs\n+dbg!()\n*** End Patch"}
            deny:dbg git apply <<'E'⏎--- a/src/lib.rs⏎+++ b/src/lib.rs⏎@@ -0,0 +1 @@⏎+dbg!()⏎E
            deny:dbg echo 'dbg!(1);' >> src/old.rs
            deny:dbg for a in x 'dbg!'; do printf '%s\n' "$a" >> src/a.rs; done
            deny:dbg cat > src/a.rs <<'E'⏎dbg!()⏎E
            deny:dbg echo 'dbg!' | tee -a src/a.rs
            deny:dbg cp bad.rs src/
            deny:dbg echo 'dbg!' > good.rs; mv good.rs src/a.rs
            deny:dbg sed -i 's/let a/dbg\!(a)/' src/old.rs
            deny:dbg sed -i '1a dbg!()' src/old.rs
            allow sed -i '/dbg!/d; s/dbg!/log/' src/old.rs
            allow echo fine > src/a.rs
            allow cp good.rs src/a.rs
            allow mkdir src/a && touch src/a/b.rs
            ask:dbg? sort bad.rs > src/a.rs
            ask:dbg? echo "$TEXT" > src/a.rs
            ask:dbg? exec > src/a.rs; echo 'dbg!'
            ask:dbg? sed -i 's/dbg/&!/' src/old.rs
            "#,
        );
}

#[test]
fn if_exists_looks_at_the_disk() {
    let world = |pattern| World::new(&format!("[[deny]]\nid = 'lock'\ncommand = 'npm'\nif_exists = '{pattern}'"));
    for (pattern, file) in [("yarn.lock", "yarn.lock"), ("*/*.lock", "web/a.lock"), ("**/yarn.lock", "a/b/yarn.lock")] {
        world(pattern).check("pass npm install");
        world(pattern).file(file, "").check("deny:lock npm install");
    }
    world("yarn.lock").check("ask:lock? touch yarn.lock && npm install");
}

#[test]
fn branch_is_the_one_checked_out() {
    let policy = "extends = 'dev'
        [[deny]]\nid = 'edit'\nwrite = '**'\nbranch = 'main'
        [[deny]]\nid = 'make'\ncommand = 'make'\nbranch = 'main'
        [[deny]]\nid = 'push'\nregex = 'git push'\nbranch = 'main'";
    World::new(policy).file("other/.git/HEAD", "ref: refs/heads/topic\n").check(
        r#"
        deny:edit touch a
        deny:edit Write {"file_path": "src/new/a.rs", "content": ""}
        deny:make make
        allow git switch -c topic && touch a && make
        allow touch other/a /tmp/a
        pass timeout 9 git push origin topic
        ask:edit? git switch -c topic && (git switch main) && touch a
        ask:make? git switch -c topic; git switch main 2>&1 | tail -1; make
        ask:edit? git switch "$NAME" && echo > a
        "#,
    );
}

#[test]
fn a_program_with_no_spec_may_read_the_files_that_it_is_given() {
    World::new("[[deny]]\nid = 'private'\nread = 'private/**'")
        .file(".env", "A=1")
        .file("private/plan.txt", "")
        .file("api/.env/pyvenv.cfg", "")
        .check(
            r#"
            ask:secrets.dotenv viewer .env
            ask:secrets.dotenv viewer --input=.env
            ask:secrets.dotenv viewer -d @.env
            ask:secrets.dotenv f=.env; viewer "$f"
            ask:secrets.dotenv viewer .en*
            ask:secrets.dotenv viewer "$DIR/.env"
            ask:secrets.cloud viewer --from=~/.aws/credentials
            deny:private viewer private/plan.txt
            deny:private viewer -fprivate/plan.txt
            deny:private viewer private
            pass viewer process.env user.key https://example.com/.env 'see .env' . src api/.env "$A"
            "#,
        );
}
