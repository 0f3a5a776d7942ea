//! Paths: links, globs, trees, and what the call itself changes.

use crate::support::World;

#[test]
fn links_are_followed() {
    let world = World::new("").link("key", "../.ssh/id_ed25519").link("out", "/etc").link("guide", "README.md");
    world.link("loop", "loop").link("/tmp/home", "/home/user").check(
        r#"
        ask:secrets.ssh cat key
        ask:secrets.ssh head k*
        ask:secrets.ssh Read {"file_path": "/home/user/project/key"}
        allow cat guide
        pass  cat out/hosts
        pass  cat out/../etc/hosts
        pass  cat loop
        pass  for d in k*/; do rm -rf "$d/build"; done
        pass  rm -rf /tmp/home
        deny:catastrophe.wipe-home rm -rf /tmp/home/
        ask:secrets.ssh cat /proc/self/root/home/user/.ssh/id_ed25519
        pass  cd /etc && cat /proc/self/cwd/hosts
        allow grep -r x .
        pass  grep -R x .
        pass  find . -name 'k*' | xargs cat
        "#,
    );
}

#[test]
fn a_linked_settings_file_is_guarded_where_it_really_is() {
    let world =
        World::new("extends = 'dev'").file("claude.json", "").link("~/.claude/settings.json", "../project/claude.json");
    world.file("aws/credentials", "").link("~/.aws", "project/aws").check(
        "ask:guard.settings echo > claude.json
         ask:secrets.cloud cat aws/credentials
         allow echo > other.json",
    );
}

#[test]
fn a_glob_is_judged_by_what_it_can_match() {
    World::new("").file("api/.env", "").file(".env.example", "").check(
        r#"
        allow cat api/*
        allow cat .env.ex*
        allow ls api/.e*
        allow wc -l src/**/*.rs
        ask:secrets.dotenv cat api/.e*
        ask:secrets.dotenv cat */.[e]nv
        ask:secrets.dotenv cat web/.env*
        ask:secrets.ssh cat ~/.ssh/id_ed$((25000 + 519))
        pass  echo /etc/*
        deny:catastrophe.wipe-project rm -rf *
        deny:catastrophe.wipe-home rm -rf ~/.[a-z]*/../*
        pass  rm -rf *.log src/*.rs
        ask:files.delete-work rm -rf src/*
        "#,
    );
}

#[test]
fn found_names_are_allowed_only_where_they_arrive_whole() {
    let world = World::new("").file("notes/my plan.md", "").file("web/.env ", "");
    world.file("api/.env", "x=1").file("docs/a\n../b.md", "").file(r"lib/.\./c.md", "").check(
        r#"
        allow cat $(find src -name '*.rs')
        pass  cat $(find . -name . -print0 -o -name README.md -print0)
        pass  cat "$(find src -printf '%p\0' | sort)"
        allow n=$(find src -type f -print0 | xargs -0 cat | wc -l); echo "$n"
        ask:secrets.dotenv cat $(find api -name .env -print0)
        allow find docs -type f -print0 | while IFS= read -r -d '' f; do cat "$f"; done
        allow find notes -type f | while IFS= read -r f; do cat "$f"; done
        pass  find web -name '* ' -print0 | while read -r -d '' f; do cat "$f"; done
        allow find src -type f -print0 | while IFS= read -r -d '' f; do n=$(echo "$f"); echo "$n"; done
        pass  cat $(grep -rlZ a src)
        pass  cat $(rg -l0 a src)
        pass  cat $(grep -l --null a README.md)
        allow grep -rlZ a src | while IFS= read -r -d '' f; do cat "$f"; done
        pass  find src -print0 | { read -r f; cat "$f"; }
        pass  find src -type f | while read -r -d . f; do cat "$f"; done
        pass  find src -type f | while IFS=s read -r f; do cat "$f"; done
        allow find src -type f | while read f; do cat "$f"; done
        pass  find docs -type f | while read -r f; do cat "$f"; done
        pass  find lib -type f -print0 | while read -d '' f; do cat "$f"; done
        "#,
    );
}

#[test]
fn a_recursive_read_is_allowed_only_where_it_meets_no_secret() {
    World::new("").file("api/.env", "x=1").file("docs/my notes.md", "").check(
        r#"
        allow grep -rn x src
        allow grep -rn x . --include='*.rs'
        allow grep -rn x . --exclude-dir=api
        allow rg x
        allow grep -r x api/.env.example
        allow ls src/*.rs missing/*.rs | xargs wc -l
        allow find src -type f -exec wc -l {} +
        allow find . -name '*.rs' | head -5 | xargs grep -n x
        allow find docs -type f -print0 | xargs -0 cat
        allow find src -name '*.rs' | while read -r f; do wc -l "$f"; done
        allow Grep {"pattern": "x", "glob": "*.{rs,md}"}
        ask:secrets.dotenv grep -rn x .
        ask:secrets.dotenv grep -r x . --exclude=a --include='*.rs'
        ask:secrets.dotenv rg --hidden x
        pass  find docs -type f | xargs cat
        ask:secrets.dotenv Grep {"pattern": "x"}
        ask:secrets.dotenv grep -r x . --include=.env
        ask:secrets.dotenv find . -name '.env*' -exec cat {} \;
        deny:guard.saved-files grep -r x ~
        ask:secrets.ssh Grep {"pattern": "x", "path": "~/project/../.ssh"}
        "#,
    );
}

#[test]
fn a_restriction_holds_in_any_unicode_spelling() {
    let policy = "extends = 'dev'\n[[deny]]\nwrite = ['donn\u{e9}es/**', 'cafe\u{301}?.txt', 'stra\u{df}e']\n\
                  [[deny]]\nread = '**/r\u{e9}sum\u{e9}'";
    World::new(policy).file("docs/RE\u{301}SUME\u{301}", "").check(
        "deny:line2 echo x > donne\u{301}es/a
         deny:line2 echo x > DONN\u{c9}ES/a
         deny:line2 echo x > caf\u{e9}e\u{301}.txt
         deny:line2 echo x > STRASSE
         deny:line4 grep -r x docs
         allow echo x > donnees/a",
    );
}

#[test]
fn a_link_that_is_copied_or_replaced_is_followed_by_later_commands() {
    let world = World::new("extends = ['dev']\n[[deny]]\nwrite = 'frozen/**'").file("frozen/a.sql", "");
    world.link("schema", "frozen/a.sql").link("current", "src").check(
        "
        deny:line2 cp -P schema copy; echo x > copy
        deny:line2 cp -a schema copy; echo x > copy
        allow cp schema copy; echo x > copy
        deny:line2 ln -sfn frozen current; echo x > current/a.sql
        allow ln -sfn README.md current
        ",
    );
}

#[test]
fn a_selective_delete_is_judged_by_what_it_selects() {
    World::new("[[deny]]\ndelete = 'src/**'").file("build/a.o", "").check(
        r#"
        pass find . -name '*.o' -delete
        ask:files.delete-work find build -type f -mtime +3 -delete
        deny:line1 find . -name '*.rs' -delete
        deny:line1 find . -name src -exec rm -r {} +
        deny:line1 find . -name '*.rs' | xargs rm
        deny:line1 find . -delete -name '*.o'
        deny:line1 mv src /tmp/old
        deny:line1 git clean -fd src
        ask:files.delete-outside find ~/notes -name '*.txt' -delete
        ask:line1? ls | xargs rm
        "#,
    );
}

#[test]
fn a_path_through_what_the_call_moved_or_linked_is_unknown() {
    World::new("extends = 'dev'").file("a.tar", "").check(
        r#"
        allow mkdir -p out && cp README.md out && cat out/README.md
        allow mv src/lib.rs src/core.rs && mv src/main.rs src/app.rs
        ask:guard.settings mkdir .codex && cp hooks.json .codex
        pass  ln -s src s && cat s/main.rs
        pass  tar xf a.tar -C /tmp/scratch && cat /tmp/scratch/x
        pass  for i in 1 2; do cat s; ln -s README.md s; done
        pass  cat s & ln -s README.md s
        pass  touch ./-oREADME.md; sort *
        pass  sort * | cat > ./-oREADME.md
        pass  sort * & touch ./-oREADME.md
        pass  cat <(sort *) <(touch ./-oREADME.md)
        allow wc -l src/*.rs | sort > sizes.txt
        allow wc -l *.md | sort > sizes.txt
        allow wc -l *.md | sort; touch new.md
        ask:files.git-hooks ln -s .git/hooks h && echo x > h/pre-commit
        ask:files.git-hooks ln .git/config c
        ask:guard.settings cp settings.json .claude/
        ask:guard.settings cp -r template/. .claude
        ask:files.shell-start-up tar cf ~/.zshrc -C /tmp scratch
        "#,
    );
}

#[test]
fn streams_are_no_files() {
    World::new("").check(
        "allow ls > /dev/null 2>&1
         allow echo x >&2
         allow diff <(ls src) <(ls) 2>/dev/stderr
         pass  echo x < README.md > /dev/stdin
         pass  echo x 1< README.md
         pass  ls > out.txt",
    );
}

#[test]
fn file_tools_and_shell_tools_give_the_same_actions() {
    World::new("[[deny]]\nhost = '*.example.com'\n[[deny]]\nwrite = '**/*.lock'").check(
        r#"
        allow Read {"file_path": "/home/user/project/README.md"}
        pass  Read {"file_path": "/etc/hosts"}
        ask:unreadable Read {"path": "/etc/hosts"}
        ask:secrets.dotenv Edit {"file_path": "/home/user/project/.env"}
        allow Glob {"pattern": "**/*.rs"}
        pass  Glob {"pattern": "/etc/*"}
        pass  Glob {"pattern": "*/../../*"}
        deny:line3 Write {"file_path": "/home/user/project/Cargo.LOCK", "content": ""}
        deny:line3 NotebookEdit {"notebook_path": "/tmp/a.lock"}
        deny:line3 apply_patch {"command": "*** Begin Patch\n*** Delete File: a.lock\n*** End Patch"}
        deny:line1 WebFetch {"url": "https://API.example.com./x"}
        deny:line1 curl -s api.example.com/"$page"
        ask:line1? curl "https://$host/"
        pass  WebFetch {"url": "https://example.org"}
        deny:catastrophe.wipe-home Monitor {"command": "rm -rf ~"}
        deny:line1 Monitor {"ws": {"url": "wss://a.example.com"}}
        pass  Bash {"command": "ls", "allowed_domains": ["example.org"]}
        deny:line1 Bash {"command": "ls", "allowed_domains": ["example.org", "api.example.com:443"]}
        deny:line1 Bash {"command": "ls", "allowed_domains": ["*.example.com"]}
        allow Bash {"command": "ls", "allowed_domains": []}
        pass  PowerShell {"command": "ls"}
        pass  Bash {"command": "ls", "dangerouslyDisableSandbox": true}
        "#,
    );
}

#[test]
fn shredding_a_link_overwrites_its_target() {
    World::new("[[deny]]\nid = 'keep'\nwrite = 'src/**'").link("shortcut", "src/main.rs").check(
        "
        deny:keep shred -u shortcut
        pass rm shortcut
        ",
    );
}
