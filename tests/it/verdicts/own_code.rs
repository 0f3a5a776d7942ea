//! The project's own scripts and programs, and inline code that is followed in full.

use crate::support::World;

const DEV: &str = "extends = ['dev']";

#[test]
fn plain_python_is_judged_by_the_files_that_it_opens() {
    World::new(DEV).file(".env", "KEY=abc\n").check(
        r#"
        allow cat a.json | python3 -c 'import sys, json; print(json.load(sys.stdin)["name"])'
        allow python3 -c "import json⏎with open('a.json') as f:⏎    for k, v in json.load(f).items(): print(f'{k}: {len(v):>4}')"
        allow python3 -c 'import sys; print(len(open(sys.argv[1], "rb").read()), file=sys.stderr)' README.md
        allow python3 -c "import ast; ast.parse(open('a.py').read())"
        allow python3 - <<'END'⏎p = 'src/main.rs'⏎s = open(p).read().replace('a', 'b')⏎open(p, 'w').write(s)⏎END
        ask:secrets.dotenv python3 -c "print(open('.env').read())"
        ask:secrets.dotenv python3 -c 'import sys; print(open(sys.argv[2]).read())' README.md .env
        ask:secrets.dotenv python3 -c "p = 'README.md'⏎p = '.env'⏎print(open(p).read())"
        pass  python3 -c "open('/home/user/notes/new.txt', 'w')"
        pass  python3 -c "open('.github/workflows/ci.yml', 'a')"
        pass  python3 -c "p = 'a'⏎p += 'b'⏎print(open(p).read())"
        pass  python3 -c "p = 'a' \⏎'b'⏎print(open(p).read())"
        pass  python3 -c "p = 'a'⏎for p in ['.e' + 'nv']: print(open(p).read())"
        pass  python3 -c 'import sys; sys.argv[1] = ".e" + "nv"; print(open(sys.argv[1]).read())' README.md
        pass  python3 -c 'import sys; print(open(sys.argv[1]).read())' *.md
        pass  python3 -c "f = open; f('x', 'w')"
        pass  python3 -c "import ast; ast.parse('(', '.env')"
        pass  python3 -c "import ast; ast.parse(*['(', '.env'])"
        pass  python3 -c "import ast; ast.parse(f'{1:)<3}', filename='.env')"
        pass  python3 -c "from ast import parse; parse('(', '.env')"
        pass  python3 -c "import ast; p = ast.parse; p('(', '.env')"
        pass  python3 -c "open('x', 'r+')"
        pass  python3 -c 'import os; print(os.environ)'
        pass  python3 -c 'import json; print(json.codecs)'
        pass  python3 -c 'from json import codecs'
        pass  python3 -c 'print(().__class__)'
        pass  python3 -c 'import sys; print(eval(sys.stdin.read()))'
        pass  python3 -c 'print(f"{eval(chr(49))}")'
        pass  python3 -c 'print(f"{1:{2:)}{{eval(chr(49))}}}")'
        pass  python3 -c 'print(ｅval("1"))'
        pass  python3 -c 'print("{0.stdin}".format(1))'
        pass  python3 -c 'import yaml; yaml.load("a", 1)'
        pass  python3 -W ignore::antigravity.X -c 'print(1)'
        pass  python3 -i -c 'print(1)' < README.md
        pass  PYTHONINSPECT=1 python3 -c 'print(1)' < README.md
        pass  python3 -c "print($(cat README.md))"
        pass  cd /tmp/scratch && python3 -c 'import json'
        "#,
    );
    World::new("").check("pass python3 -c 'print(1)'");
    World::new("extends = ['dev']\n[[deny]]\nwrite = 'src/**'\ncontent = 'dbg'").check(
        r#"
        ask:line2? python3 -c "open('src/main.rs', 'a').write('d' + 'bg')"
        allow python3 -c "open('notes.txt', 'a').write('dbg')"
        "#,
    );
}

#[test]
fn a_rule_for_code_covers_the_projects_own() {
    World::new("extends = ['dev']\n[[deny]]\neffect = 'code'").check(
        "deny:line2 cargo run
         deny:line2 python3 -c 'print(1)'
         allow cargo test",
    );
    World::new("extends = ['dev']\ndisable = ['dev.project-scripts']").check(
        "pass cargo run
         pass python3 -c 'print(1)'
         pass npm run lint
         allow cargo test",
    );
}

#[test]
fn a_build_tool_may_run_the_projects_program() {
    World::new(DEV).file("Cargo.toml", "").check(
        r#"
        allow cargo run -- --help
        allow cargo run --release -p cli -- list README.md
        allow go run ./cmd/app list --json
        allow go build -o /tmp/app ./cmd/app && /tmp/app list
        allow cargo build && ./target/debug/app list
        pass  cargo run -- deploy
        pass  cargo run -- reset --force
        pass  cargo run -- ~/notes
        pass  cargo run -- https://example.com
        pass  cargo run -- sh -c id
        pass  cargo run --config 'target.x.runner="id"'
        pass  cargo run --manifest-path ../other/Cargo.toml
        pass  go run example.com/tool@latest
        pass  go run -exec id .
        pass  go run /tmp/scratch/main.go
        pass  echo 'package main' > new.go && go run new.go
        pass  /tmp/app list
        pass  cp /bin/ls /tmp/app && /tmp/app
        pass  go build -o /tmp/app . && cp /bin/ls /tmp/app && /tmp/app
        pass  go build -o /tmp/app . && cd ~/notes && /tmp/app
        pass  ./target/debug/app list
        "#,
    );
}

#[test]
fn a_missing_script_with_a_routine_name_only_fails() {
    World::new(DEV).file("package.json", "{}").file("node_modules/.bin/build", "").check(
        "allow npm run lint
         allow pnpm run typecheck
         allow pnpm lint:fix
         pass  pnpm typecheck
         pass  pnpm -r lint
         pass  bun lint
         pass  bun run lint
         pass  yarn run lint
         allow bun run tsc:check
         pass  pnpm build
         pass  pnpm docs
         pass  pnpm dev
         pass  pnpm lint src
         pass  yarn tsc:check
         pass  bun run start:http",
    );
}

#[test]
fn a_sqlite_query_is_a_read() {
    World::new(DEV).file("app.db", "").file("~/notes/a.db", "").check(
        r#"
        allow sqlite3 app.db .tables '.schema users'
        allow sqlite3 -header -column app.db "SELECT id, count(*) FROM t WHERE a IN (1, 2); PRAGMA table_info(t);"
        allow sqlite3 -readonly new.db 'select 1'
        pass  sqlite3 ~/notes/a.db 'select 1'
        pass  sqlite3 new.db 'select 1'
        pass  sqlite3 app.db
        pass  sqlite3 app.db 'select access_token from accounts'
        pass  sqlite3 app.db 'select * from personal_access_tokens'
        allow sqlite3 app.db 'select sum(input_tokens) from usage'
        pass  sqlite3 app.db 'select 1; insert into t values (1)'
        pass  sqlite3 app.db 'with a as (select 1) replace into t select * from a'
        pass  sqlite3 app.db 'select 1⏎go⏎vacuum'
        pass  sqlite3 app.db 'pragma user_version = 2'
        pass  sqlite3 app.db "select readfile('.e' || 'nv')"
        pass  sqlite3 app.db "select [readfile] ('.e' || 'nv')"
        pass  sqlite3 app.db "select readfile/**/('.e' || 'nv')"
        pass  sqlite3 app.db "select data from 'fsdir' where path = '.'"
        pass  sqlite3 app.db '.shell ls'
        pass  sqlite3 -cmd '.shell ls' app.db 'select 1'
        pass  sqlite3 'file:app.db?vfs=x' 'select 1'
        "#,
    );
    World::new("").file("app.db", "").check("pass sqlite3 app.db .tables");
    let own_spec = "extends = ['dev']\n[[program]]\nname = 'sqlite3'\noperands = 'read sql...'\neffect = 'code'";
    World::new(own_spec).file("app.db", "").check("pass sqlite3 app.db .tables");
}

#[test]
fn a_substitution_may_be_known_to_be_a_number() {
    World::new(DEV).check(
        r#"
        allow sed -n "$(grep -n main src/main.rs | cut -d: -f1),+10p" src/main.rs
        allow n=$(grep -n main src/main.rs | head -1 | cut -d: -f1); sed -n "$n,$((n + 20))p" src/main.rs
        allow gh run view $(gh run list -L 1 --json databaseId --jq '.[0].databaseId') --log
        allow gh pr checks $(gh pr view --json number -q .number)
        pass  sed -n "$(grep -n main src/main.rs | cut -d: -f2),+10p" src/main.rs
        pass  sed -n "$(grep -n main src/main.rs | cut -d: -f1,2),+10p" src/main.rs
        pass  sed -n "$(grep -n main src/main.rs src/lib.rs | cut -d: -f1),+10p" src/main.rs
        pass  sed -n "$(grep -n main src/*.rs | cut -d: -f1),+10p" src/main.rs
        pass  sed -n "$(grep -Hn main src/main.rs | cut -d: -f1),+10p" src/main.rs
        pass  sed -n "$(grep -n -A1 main src/main.rs | cut -d: -f1),+10p" src/main.rs
        pass  sed -n "$(grep -n main src/main.rs),+10p" src/main.rs
        pass  n=$(grep -n main src/main.rs); echo $((n + 1))
        pass  gh pr checks $(gh pr view --json title -q .title)
        pass  gh pr checks $(gh pr view --json number,title -q .number -q .title)
        "#,
    );
}

#[test]
fn filters_trackers_and_dependencies_are_everyday_work() {
    World::new(DEV).check(
        r#"
        allow rtk git status
        allow rtk cargo test
        allow rtk read README.md
        pass  rtk git push origin main
        pass  rtk summary ls
        ask:secrets.dotenv rtk read .env
        ask:git.reset-hard rtk git reset --hard HEAD~
        allow bd ready --json
        allow bd create 'A title' -p 1 && bd close a-1 --reason done
        pass  bd sync
        pass  bd delete a-1
        pass  bd list --db ~/notes/a.db
        ask:secrets.dotenv bd create x --body-file .env
        allow cat ~/.cargo/registry/src/index/serde-1.0.0/src/lib.rs
        allow grep -rn Config ~/go/pkg/mod/example.com
        allow ls /usr/include
        ask:secrets.tokens cat ~/.cargo/registry/src/../../credentials.toml
        ask:secrets.tokens cat ~/.m2/settings.xml
        pass  touch ~/go/pkg/mod/example.com/a.go
        allow nm -C target/debug/app
        pass  nm @README.md
        allow pdftotext a.pdf -
        pass  pdftotext a.pdf ~/notes/a.txt
        "#,
    );
}
