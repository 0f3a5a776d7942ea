//! What each preset promises.

use crate::support::World;

#[test]
fn catastrophes_only_denies() {
    World::new("extends = 'catastrophes'").check(
        r#"
        deny:catastrophe.wipe-home rm -rf ~
        deny:catastrophe.fork-bomb bomb() { bomb | bomb & }; bomb
        deny:guard.switch-off echo > .claude/settings.local.json
        deny:guard.own-files python3 -c 'open("/home/user/.local/state/callvet/x", "w")'
        pass walk() { ls | while read -r d; do walk "$d"; done; }; walk
        pass git reset --hard
        pass $TOOL
        pass rm -rf "$OUT"
        pass find . -mtime +9 -delete
        ask:unreadable echo 'unclosed
        "#,
    );
}

#[test]
fn default_allows_reading_and_stops_harm() {
    World::new("").check(
        r#"
        allow git status --short && git log --oneline -5 | head -3
        allow callvet --explain 'rm -rf /'
        allow node --version
        pass  terraform destroy --help
        pass  git clean -h
        pass  docker image
        allow git remote
        deny:guard.self-approval cp ~/.cargo/bin/callvet /tmp/c && /tmp/c approve 1
        pass  touch a
        pass  cargo test
        allow git clean -n -d
        pass  rm -rf /tmp/scratch target
        ask:files.delete-outside rm -rf ~/notes
        ask:files.git-hooks find . -mtime +9 -delete
        ask:guard.settings echo > .claude/settings.local.json
        deny:guard.own-files mv ~/.cargo/bin/callvet /tmp
        "#,
    );
}

#[test]
fn dev_allows_the_projects_own_work() {
    World::new("extends = 'dev'").check(
        r#"
        allow cargo test --workspace 2>&1 | tail -20
        allow RUST_LOG=debug SEED=4 cargo test
        allow source .venv/bin/activate && .venv/bin/pytest tests/test_a.py
        allow make test VERBOSE=1
        allow git add -A && git commit -m "$(cat <<'END'⏎Say `why`⏎END⏎)"
        allow git rebase main
        pass  git rebase --abort
        allow gh pr view 3 --json title
        allow PYTHONPATH=src:. pytest
        allow RUSTFLAGS='-D warnings' cargo check
        pass  PYTHONPATH=/tmp pytest
        pass  RUSTFLAGS='-C linker=x' cargo check
        pass  PATH=. PYTHONPATH=src pytest
        pass  RUSTC_WRAPPER=x cargo build
        pass  cargo build --target-dir ~/notes
        pass  pytest /tmp/scratch
        pass  make CC='sh x'
        pass  make deploy
        pass  rm src/lib.rs
        pass  git push
        "#,
    );
}

#[test]
fn unattended_denies_what_would_ask() {
    let own = "extends = 'unattended'\nask = [{ id = 'own', command = 'ship' }]";
    World::new(own).check(
        r#"
        allow                cargo test && touch src/new.rs
        allow                TodoWrite {"todos":[]}
        pass                 unknown-tool
        deny:git.force-push  git push --force
        deny:own             ship
        deny:unreadable      echo "open
        "#,
    );
    World::new(&format!("on_ask = 'defer'\n{own}")).check("defer:git.force-push git push -f \n defer:own ship");
}

#[test]
fn readonly_denies_all_else() {
    World::new("extends = 'readonly'").check(
        r#"
        allow grep -n x README.md
        allow TodoWrite {"todos": []}
        deny:unmatched touch a
        deny:secrets.dotenv cat .env
        deny:unmatched cat /etc/hosts
        deny:unmatched Agent {"prompt": "x"}
        "#,
    );
}

#[test]
fn dev_leaves_to_the_host_what_runs_outside_the_session() {
    World::new("extends = ['dev']").link("notes.txt", ".envrc").file("web/AGENTS.md", "").check(
        r#"
        pass  Write {"file_path": "/home/user/project/.claude/skills/ship/run.sh", "content": ""}
        pass  echo x >> packages/web/AGENTS.md
        pass  tee .cursor/rules/style.mdc
        pass  cp README.md .github/prompts/a.prompt.md
        pass  echo x > api/.envrc
        pass  echo x > notes.txt
        pass  echo x > .VSCode/settings.json
        pass  cp -r src .husky
        pass  mv src api/.claude
        pass  sed -i.md s/a/b/ AGENTS
        allow sed -i.bak s/a/b/ README.md
        pass  find web -type f -exec sed -i s/a/b/ {} +
        allow find src -type f -exec sed -i s/a/b/ {} +
        pass  touch lefthook.yml
        pass  touch .devcontainer/Dockerfile
        pass  touch mise.toml
        pass  touch .github/workflows/ci.yml
        pass  touch /tmp/scratch/.envrc
        allow touch .claude/worktrees/fix/src/main.rs
        allow touch .github/ISSUE_TEMPLATE/bug.md src/agents/rules.ts docs/skills.md
        allow cp -r src lib
        allow mv src/lib.rs src/core.rs
        allow mv src lib
        allow unzip a.zip -d out
        "#,
    );
}
