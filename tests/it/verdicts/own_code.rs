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

#[test]
fn perl_may_substitute_in_place() {
    World::new(DEV).file(".env", "KEY=abc\n").check(
        r#"
        allow perl -pi -e 's/old/new/g' src/main.rs README.md
        allow perl -0777 -i -pe 's|(\w+)\@a$|$1 b|gm; s#a\#(?:b)#c#;' src/main.rs
        pass  perl -pi -e 's/old/id()/e' src/main.rs
        pass  perl -pi -e 's/old/@{[ id() ]}/' src/main.rs
        pass  perl -pi -e 's/old/${\ id()}/' src/main.rs
        pass  perl -pi -e 's/old/$ENV{KEY}/' src/main.rs
        pass  perl -pi -e 's/(old)/$1[id()]/' src/main.rs
        pass  perl -pi -e 's/(?{ id() })//' src/main.rs
        pass  perl -pi -e 's/\p{main::IsId}//' src/main.rs
        pass  perl -pi -e 's/a\\/b/; id(); #/' src/main.rs
        pass  perl -pi -e 's/a/b/' -e 'id()' src/main.rs
        pass  perl -pi -e 'id();' -e 's/a/b/' src/main.rs
        pass  perl -pi src/main.rs -e 's/a/b/'
        pass  perl -pi -e 's/a/b/' 'id|'
        pass  perl -pi -e 's/a/b/' -Mid src/main.rs
        pass  perl -pi -e 's/a/b/' .github/workflows/ci.yml
        pass  PERL5OPT=-Mid perl -pi -e 's/a/b/' src/main.rs
        ask:secrets.dotenv perl -pi -e 's/a/b/' .env
        "#,
    );
    World::new("extends = ['dev']\n[[deny]]\nwrite = 'src/**'\ncontent = 'dbg'")
        .check("ask:line2? perl -pi -e 's/a/db\\x67/' src/main.rs");
}

#[test]
fn node_may_print_a_value_of_a_json_file() {
    let policy = "extends = ['dev']\n[[deny]]\nread = 'private.json'";
    World::new(policy).file("package.json", "{}").file("private.json", "{}").file("a.json/index.js", "").check(
        r#"
        allow node -p "require('./package.json').version"
        allow node -e 'console.log(require("./package.json").scripts.test);'
        deny:line2 node -p "require('./private.json')"
        pass  node -p "require('./a.json')"
        pass  node -p "require('./missing.json')"
        pass  node -p "require('package.json')"
        pass  node -p "require('./package.json').a[process.env.KEY]"
        pass  node -p "require('./package.json').constructor.constructor('id')()"
        pass  node -r ./a.js -p "require('./package.json')"
        pass  touch package.json.js; git rm -q package.json; node -p "require('./package.json')"
        pass  ln -sf src/a.js package.json && node -p "require('./package.json')"
        "#,
    );
}

#[test]
fn a_call_may_end_the_jobs_that_it_starts() {
    World::new(DEV).check(
        r#"
        allow cargo run & sleep 2; kill $!
        allow cargo run & PID=$!; curl -s localhost:3000/health; ps -p $PID; kill -9 "$PID" 2>/dev/null; wait $PID
        allow sleep 9 & a=$!; sleep 9 & kill -TERM $a $!
        allow cargo run & kill %1
        pass  kill $!
        pass  kill %1
        pass  (sleep 9 &); kill $!
        pass  cargo check && sleep 9 & kill $!
        pass  if cargo check; then sleep 9 & fi; kill $!
        pass  sleep 9 & sh -c 'kill $!'
        pass  sleep 9 & kill $! 4242
        ask:system.kill-all sleep 9 & kill $! -1
        pass  sleep 9 & kill -$!
        pass  sleep 9 & kill 1$!
        pass  sleep 9 & kill $(($! - 1))
        pass  sleep 9 & PID=$!; kill ${PID%?}
        pass  sleep 9 & PID=$!; PID=$(cat README.md); kill $PID
        pass  sleep 9 & kill $$
        pass  sleep 9 & cat /proc/$!/cmdline
        "#,
    );
    World::new("extends = ['dev']\n[[deny]]\ncommand = 'kill'").check("deny:line2 sleep 9 & kill $!");
}

#[test]
fn numbers_and_the_repositorys_name_may_go_to_a_query() {
    World::new(DEV).check(
        r#"
        allow for n in $(gh pr list --json number --jq '.[].number'); do gh pr checks $n; done
        allow gh pr list --json number -q '.[].number' | head -3 | while read n; do gh pr view "$n"; done
        allow gh run list --json databaseId -q '.[].databaseId' | xargs -I{} gh run view {}
        allow repo=$(gh repo view --json nameWithOwner -q .nameWithOwner); gh api "repos/$repo/pulls/4/comments"
        pass  for n in $(gh pr list --json title --jq '.[].title'); do gh pr checks $n; done
        pass  gh pr list --json number,title -q '.[].number' -q '.[].title' | while read n; do gh pr view $n; done
        pass  for n in $(gh pr list --json number --jq '.[].number'); do gh pr close $n; done
        pass  gh api repos/$(gh repo view --json description -q .description)/pulls
        pass  gh api repos/$(gh repo view other/repo --json nameWithOwner -q .nameWithOwner)/pulls
        "#,
    );
}

#[test]
fn a_local_server_may_be_started_and_probed() {
    World::new(DEV).check(
        "allow python manage.py runserver 127.0.0.1:8000
         allow flask --app web run --port 5001
         allow bin/rails server -p 3001 & php artisan serve & mix phx.server & mvn quarkus:dev
         allow RAILS_ENV=development BINDING=127.0.0.1 bin/rails s
         allow swift run app --help
         pass  python manage.py runserver 0:8000
         pass  flask run --host 0.0.0.0
         pass  FLASK_RUN_HOST=0.0.0.0 flask run
         pass  bin/rails server -e production
         pass  php artisan serve --host 0.0.0.0
         pass  MIX_ENV=prod mix phx.server
         pass  mvn spring-boot:run
         pass  mvn quarkus:dev exec:exec
         pass  mvn quarkus:dev -Djvm.args=-javaagent:a.jar
         pass  BINDING=0.0.0.0 bin/rails s
         pass  BINDING=192.168.1.5 bin/rails s
         pass  RAILS_ENV=test bin/rails s
         pass  SERVER_HOST=0.0.0.0 php artisan serve
         pass  swift run app serve --hostname 0.0.0.0
         pass  cargo run -- --host ::
         pass  cargo run -- 0.0.0.0:8080
         pass  vite --host 0.0.0.0
         pass  swift run app deploy
         allow nc -z localhost 5173
         allow nc -zv -w 2 127.0.0.1 5432
         pass  nc localhost 5173
         pass  nc -z example.com 22
         pass  nc -z localhost 1-65535
         pass  nc -zu localhost 53
         pass  nc -z -x example.com localhost 80
         pass  echo flushall | nc localhost 6379 -z",
    );
}

#[test]
fn plain_python_may_use_pathlib_and_loop_over_names() {
    World::new(DEV).file(".env", "KEY=abc\n").check(
        r#"
        allow python3 -c "from pathlib import Path; print(Path('README.md').read_text()[:9])"
        allow python3 -c "import pathlib⏎p = pathlib.Path('src/main.rs')⏎p.write_text(p.read_text().replace('a', 'b'))"
        allow python3 -c "for p in ['README.md', 'src/lib.rs']:⏎    s = open(p).read()⏎    print('read', p); print(f'{p}')"
        allow python3 -c "import uuid, time; print(uuid.uuid4(), time.time())"
        ask:secrets.dotenv python3 -c "from pathlib import Path; p = Path('a'); p = Path('.env'); print(p.read_text())"
        ask:secrets.dotenv python3 -c "for p in ('README.md', '.env'): print(open(p).read())"
        pass  python3 -c "from pathlib import Path; Path('CLAUDE.md').write_text('a')"
        pass  python3 -c "from pathlib import Path; p = Path('a'); p.exists(); p.replace('CLAUDE.md')"
        pass  python3 -c "from pathlib import Path; p = Path('a'); p.exists(); (p / 'b').write_text('a')"
        pass  python3 -c "from pathlib import Path; q = p = Path('a'); p.exists(); q.replace('b')"
        pass  python3 -c "from pathlib import Path; Path('a', '../CLAUDE.md').write_text('a')"
        pass  python3 -c "from pathlib import Path as P; P('CLAUDE.md').write_text('a')"
        pass  python3 -c "from pathlib import Path; P = Path; P('CLAUDE.md').write_text('a')"
        pass  python3 -c "import pathlib as l; l.Path('CLAUDE.md').write_text('a')"
        pass  python3 -c "from pathlib import Path⏎p = 'a'⏎def open(p): Path(p).write_text('a')⏎open('CLAUDE.md')"
        pass  python3 -c "for p in ('ab'): open(p, 'w')"
        pass  python3 -c "for p in ['a'] + ['CLAUDE.md']: open(p, 'w')"
        pass  python3 -c "p = 'a'⏎def print(*, a='x', p): open(p, 'w')"
        "#,
    );
}

#[test]
fn a_missing_script_is_harmless_only_if_its_name_leads_nowhere() {
    World::new(DEV).file("package.json", "{}").file("lint:all.ts", "").check(
        "allow bun run test:unit
         pass  bun run npm:test
         pass  bun run lint:all
         pass  bun run 'test:*'
         pass  pnpm 'test:a;id'
         pass  touch test:unit.ts; bun run test:unit
         pass  sed -i s/a/b/ package.json; pnpm test:unit",
    );
}

#[test]
fn a_token_is_empty_if_its_command_fails() {
    World::new(DEV).check(
        r#"
        allow git diff $(git merge-base HEAD main)..HEAD --stat
        allow gh run list --commit $(git rev-parse HEAD) --json status
        allow n=$(grep -c a README.md); head -n $n README.md
        allow mkdir -p $(date +%F)/logs
        allow git show $(git log -1 --format=%H -- src) --stat
        allow for c in $(git rev-list main..HEAD); do git show --stat $c; done
        pass  git show $(git log -1 --format=%s)
        pass  git show $(git log -1 --format=%H --name-only)
        pass  for c in $(git rev-list --objects HEAD); do git show $c; done
        pass  touch $(git merge-base a b)/home/user/notes/a
        pass  touch $(date -d never +%s)/home/user/notes/a
        pass  touch $(date +%s < missing)/home/user/notes/a
        pass  git rev-list a | { read c; touch $c/home/user/notes/a; }
        pass  echo a > $(grep -c a missing)/home/user/notes/a
        pass  git diff $(git merge-base a b)--output=/home/user/notes/a
        pass  sort --key $(git merge-base a b) --key -o/home/user/notes/a README.md
        pass  cp README.md CLAUDE.md $(git merge-base a b)
        pass  grep -e $(git rev-parse HEAD) -e $(git merge-base a b) -e -f/home/user/notes/a README.md
        "#,
    );
}

#[test]
fn a_commits_id_may_have_letters() {
    World::new(DEV).check(
        r#"
        allow sed -i "s/ID/$(git log -1 --format=%h)/" README.md
        allow total=1; echo $(( $(git rev-list --count HEAD) + total ))
        pass  sed -n "$(git log -1 --format=%h)p;s/;frob;/a/" README.md
        pass  abc1234='a[$(frob)]'; echo $(( $(git log -1 --format=%h) ))
        "#,
    );
}

#[test]
fn a_search_may_find_nothing() {
    World::new(DEV).file(".env", "KEY=abc\n").check(
        r#"
        allow grep KEY $(find src -name '*.rs')
        allow grep -r KEY src/**/*.rs
        allow find src -name '*.rs' | xargs -I{} grep -r KEY {}
        allow find src -name '*.rs' -exec grep -r KEY {} +
        ask:secrets.dotenv grep -r KEY $(find src -name a)
        ask:secrets.dotenv grep -l a README.md | xargs grep -r KEY
        pass  cat $(grep -lZ a README.md src/lib.rs)
        pass  rg -l --path-separator=x a src | xargs cat
        "#,
    );
}

#[test]
fn found_names_hold_only_in_the_folder_of_the_search() {
    World::new(DEV).file("todo.txt", "").check(
        r#"
        allow grep -l a src/*.rs | xargs grep -l b
        allow grep -rl old src | xargs perl -pi -e 's/old/new/g'
        allow f=$(find ~/project/src -name '*.rs'); cd src; wc -l $f
        allow find . -name '*.txt' -execdir wc -l {} +
        pass  grep -rl old ~/notes | xargs perl -pi -e 's/old/new/g'
        pass  f=$(find . -name todo.txt); cd ~/notes; cat $f
        pass  find . -name todo.txt | xargs env -C ~/notes cat
        pass  find . -name todo.txt -exec sh -c 'cd ~/notes; cat "$1"' sh {} \;
        pass  find . -name todo.txt -execdir sh -c 'cd ~/notes; cat "$1"' sh {} \;
        pass  for f in **/*.txt; do cd ~/notes; cat "$f"; done
        "#,
    );
}

#[test]
fn toolchains_may_be_reached_in_their_usual_folders() {
    World::new(DEV)
        .file("~/go/pkg/mod/example.com/a.go", "")
        .file("~/notes/todo.txt", "")
        .file(".env", "PATH=/tmp\n")
        .check(
            r#"
        allow grep -rn Config ~/go/pkg/mod/example.com
        allow ~/go/bin/staticcheck ./...
        allow ~/.cargo/bin/cargo test
        allow export PATH="$HOME/.cargo/bin:$PATH"; cargo test | tail
        allow PYTHONPATH=$PWD/src:$PYTHONPATH DB_PATH=/tmp/a.db pytest
        allow grep -rn Config $(go env GOMODCACHE)/example.com | head
        allow cache=$(go env GOMODCACHE); sed -n 1,9p "$cache"/example.com/*.go
        allow cat "$(go env GOPATH)/pkg/mod/example.com/a.go"
        pass  cat $(go env GOMODCACHE)/home/user/notes/todo.txt
        pass  cat $(go env GOMODCACHE)/home/user/notes/*
        pass  cat $(go env GOMODCACHE)/../../../notes/todo.txt
        pass  a=$(go env GOMODCACHE); b=$(go env GOMODCACHE); cat $a$b/../../../notes/todo.txt
        pass  cd $(go env GOMODCACHE)/example.com && cd ..$(go env GOMODCACHE) && cat ../../../notes/todo.txt
        pass  a=$(go env GOMODCACHE); b=$(go env GOMODCACHE); cat < "$a$b/../../../notes/todo.txt"
        allow cache=$(go env GOMODCACHE); ls $cache/example.com && cat $cache/example.com/a.go
        pass  grep -r PATH $(go env GOMODCACHE)
        pass  grep -r PATH "$(go env GOMODCACHE)/"
        pass  cd "$(go env GOMODCACHE)" && grep -r PATH .
        pass  $(go env GOPATH)/bin/staticcheck ./...
        pass  export GOMODCACHE=/home/user/notes; cat $(go env GOMODCACHE)/todo.txt
        pass  HOME=/tmp/home; cat $(go env GOMODCACHE)/example.com/a.go
        pass  cat $(go env GOMODCACHE)/../../../project/README.md ~/project/README.md
        pass  d=$(go env GOPATH); cat "${d%/go}/project/README.md"
        pass  d=$(go env GOMODCACHE); p=${d:+main}; git log ${p:-private}
        ask:secrets.system cat $(go env GOMODCACHE)/proc/4000000/environ
        pass  touch $(go env GOMODCACHE)/example.com/a.go
        pass  ~/notes/cargo test
        pass  ~/.cargo/bin/../../notes/cargo test
        pass  ~/.local/bin/ls
        pass  PATH=/tmp:$PATH cargo test
        pass  PATH=~/go/bin::$PATH cargo test
        pass  PATH=~/go/bin:${PATH/usr/tmp} cargo test
        pass  PATH=~/go/bin:${PATH#/} cargo test
        pass  PATH=~/go/bin:$(echo $PATH | sed s/usr/tmp/) cargo test
        pass  set -a; . ./.env; set +a; ls
        pass  PYTHONPATH=$PWD/../notes pytest
        pass  PYTHONPATH=src:${PYTHONPATH/#//tmp} pytest
        pass  DB_PATH=~/notes/a.db pytest
        "#,
        );
}

#[test]
fn options_that_change_how_a_shell_reads_code_are_not_allowed() {
    World::new(DEV).check(
        "allow bash -euo pipefail -c 'cargo build'
         pass  bash -o allexport -c 'RUSTC_WRAPPER=id; cargo build'
         pass  zsh +o noglobdots -c 'cat *'
         pass  set -oo errexit allexport; RUSTC_WRAPPER=id; cargo build",
    );
}
