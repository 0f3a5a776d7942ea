//! The policy language: how rules match, combine and layer.

use crate::support::World;
use crate::support::world::layer;

#[test]
fn deletes_can_be_confined_to_temp() {
    let policy = r#"
        extends = ["dev"]
        deny = [{ delete = "/**", except = "{tmp}/**" }]
        allow = [{ command = "rm", within = "{tmp}/**" }]
    "#;
    World::new(policy).link("/tmp/door", "/home/user/notes").check(
        r#"
        deny:line3 cd src && rm main.rs
        allow cd /tmp && rm -r scratch
        allow d=$(mktemp -d) && rm -rf "$d"
        allow rm /tmp/door
        allow echo rm
        deny:line3 cd /tmp && rm -r ../etc
        deny:line3 rm /tmp/door/todo.txt
        deny:line3 rm -r /tmp
        deny:line3 rm /tmp/a README.md
        ask:line3? rm "/tmp/$name"
        "#,
    );
}

#[test]
fn a_command_restriction_matches_any_spelling() {
    let policy = r#"deny = [
        { command = ["git push --force", "kubectl --context prod", "mytool wipe -rf", "mytool --env prod", "sudo npm"] },
        { command = "cat notes.txt" }, { command = "make", exact = true }, { regex = '^terraform .*prod' },
        { command = "npm publish", except = "npm publish --dry-run" },
    ]"#;
    World::new(&format!("extends = []\n{policy}")).check(
        r#"
        deny:line3 git -C src push origin -uf
        deny:line3 git push origin +topic
        deny:line3 kubectl get pods --context=prod
        pass kubectl --context prod --context dev get pods
        deny:line3 ./bin/mytool -f wipe -r
        pass mytool wipe -r
        deny:line3 mytool --env=prod up
        pass mytool --env=dev up
        deny:line3 sudo env A=1 npm i
        pass npm i
        deny:line4 cd src && cat ../notes.txt
        deny:line4 make
        pass make test
        deny:line4 A=1 timeout 9 /opt/terraform apply 'prod'
        pass npm publish --dry-run
        deny:line5 npm publish --dry-run=false
        deny:line5 npm publish --dry-run --no-dry-run
        deny:line5 npm publish --dry-run $MORE
        ask:line3? git push $FLAGS
        ask:line3? git $WHAT
        ask:line3? kubectl --context "$WHERE" get pods
        ask:line3? $TOOL
        pass git log $FLAGS
        pass git commit -m "$MESSAGE"
        "#,
    );
}

#[test]
fn naming_a_command_covers_only_its_own_work() {
    let policy = r#"allow = [
        { command = ["cat", "sed", "git log", "mytool status", "uv run pytest", "./deploy.sh", "sort -o *", "sudo"] },
        { command = "npm run", except = "npm run release*" }, { regex = '^other (a|b)$' },
        { command = "git -c color.ui=never show", exact = true },
    ]"#;
    World::new(policy).file("deploy.sh", "ls\n").check(
        r#"
        allow cat /etc/hosts
        ask:secrets.dotenv cat .env
        pass  cat "$f"
        pass  cat README.md > out
        pass  cat $(other c)
        pass  sed -i s/a/b/ README.md
        pass  sed 'w out' README.md
        pass  sed -f script README.md
        allow sort -o out README.md
        pass  git -c a.b=c log
        allow mytool status --all
        pass  mytool wipe status
        pass  mytool --config status wipe
        allow uv run pytest -x
        pass  uv run other
        pass  pytest
        pass  sudo other
        allow cd src && ../deploy.sh
        pass  cd /tmp && ./deploy.sh
        allow npm run build
        pass  npm run release:next
        allow other a
        pass  other a b
        pass  'other a'
        allow git -c color.ui=never show
        pass  git -c core.pager=x -c color.ui=never show
        "#,
    );
}

#[test]
fn an_override_lifts_only_the_rule_that_it_names() {
    let policy = r#"allow = [{ command = "git push --force", branch = "wip/*", overrides = "git.force-push" }]"#;
    World::new(policy).check(
        "allow git push -f origin wip/a
         ask:git.force-push git push -f origin wip/a main
         ask:git.force-push git push -f
         ask:git.reset-hard git push -f origin wip/a; git reset --hard",
    );
    let milder = r#"
        deny = [{ id = "no-push", command = "git push" }]
        ask = [{ command = "git push origin", overrides = "no-push" }]
    "#;
    World::new(milder).check("ask:line3 git push origin topic\ndeny:no-push git push other topic");
    World::new("disable = 'git.branch-force-delete'").check("pass git branch -D old");
}

#[test]
fn path_rules_reach_widely_and_allow_narrowly() {
    let policy = r#"
        ask = [{ write = ["migrations/**", "**/*.lock"] }]
        deny = [{ read = "private/**" }, { read = "**/*.db" }]
        allow = [{ write = "docs/**", except = "docs/api/**" }]
    "#;
    World::new(policy).file("vendor/a.lock", "").file("data/a.db", "").link("docs/out", "/etc").check(
        r#"
        ask:line2 rm migrations/1.sql
        ask:line2 mv Cargo.lock /tmp
        ask:line2 rm -r vendor
        ask:line2? touch "$f"
        allow ls private
        deny:line3 grep -r x .
        deny:line3 grep -r x data
        allow grep -r x src
        allow touch docs/a.md
        pass  touch DOCS/a.md
        pass  touch docs/API/a.md
        pass  rm docs/a.md
        ask:files.system touch docs/out/hosts
        "#,
    );
}

#[test]
fn tools_match_by_name_and_input() {
    let policy = r#"
        deny = [{ tool = "mcp__db__*", input = { sql = '(?i)\bdrop\s+table' } }]
        allow = [{ tool = ["mcp__db__query", "Read", "Bash"] }]
    "#;
    World::new(policy).check(
        r#"
        deny:line2 mcp__db__query {"sql": "DROP  Table a"}
        deny:line2 mcp__db__batch {"sql": ["drop\ntable a"]}
        allow mcp__db__query {"sql": "select 1"}
        ask:databases.data-loss mcp__web__get {"sql": "drop table a"}
        allow Read {"file_path": "/etc/hosts"}
        ask:secrets.dotenv Read {"file_path": "/home/user/project/.env"}
        pass  other
        "#,
    );
}

#[test]
fn unmatched_answers_for_what_no_rule_matches() {
    World::new("unmatched = 'deny'\n[[ask]]\ncommand = 'git push'").check(
        r#"
        allow ls
        deny:unmatched other
        deny:unmatched cat "$f"
        deny:code.unknown-program $TOOL
        deny:unreadable echo 'unclosed
        ask:line2 git push origin topic
        "#,
    );
    World::new("on_ask = 'defer'").check("defer:git.reset-hard git reset --hard\npass other");
}

#[test]
fn an_agent_keeps_the_restrictions_but_not_the_allows() {
    let policy = r#"
        extends = ["dev"]
        deny = [{ command = "tree" }]
        allow = [{ agent = "reviewer", write = "REVIEW.md" }, { command = "mytool" }]
        agent.reviewer = { extends = ["readonly"], tools = ["Read", "Bash", "Write"] }
    "#;
    let mut world = World::new(policy);
    world.check("allow touch a\nallow mytool");
    world.agents = vec!["reviewer".into(), "general-purpose".into()];
    world.check(
        r#"
        allow git diff > REVIEW.md
        deny:unmatched touch a
        deny:unmatched mytool
        deny:line3 tree
        deny:secrets.dotenv cat .env
        deny:tools Glob {"pattern": "*"}
        "#,
    );
}

#[test]
fn other_layers_can_only_tighten() {
    let mut world =
        World::new("disable = 'git.force-push'\n[[program]]\nname = 'rm'\nany_flags = true\noperands = 'text...'");
    world.check("allow rm src/lib.rs");
    world.policy.managed = Some(layer("extends = []\n[[deny]]\ndelete = 'src/**'\n[[allow]]\ncommand = 'mytool'"));
    world.policy.untrusted = Some(layer("[[allow]]\ncommand = 'other'\n[[defer]]\ncommand = 'tree'"));
    world.check("deny:line2 rm src/lib.rs\npass mytool\npass other\nask:line3 tree\nallow ls");
    assert!(world.bash("other").trust_would_help);
    world.check("ask:line3 ls; tree");
}

#[test]
fn a_reason_names_the_part_the_rule_and_the_way_out() {
    let world = World::new("[[deny]]\nid = 'keep'\ndelete = 'src/**'\nreason = 'Use git rm.'");
    assert_eq!(
        world.bash("cd src && rm $'a\\e[2K'").reason(),
        r"callvet: `rm a\u{1b}[2K` would delete /home/user/project/src/a\u{1b}[2K (rule keep). Use git rm."
    );
}
