//! The ways round a user's own rule on a path, a host or a command.

use crate::support::World;

#[test]
fn a_write_rule_holds_through_pathspecs_patches_and_default_destinations() {
    let world = World::new("extends = 'dev'\n[[deny]]\nwrite = 'vendor/**'")
        .file("vendor/z/a.c", "")
        .file("vendor.patch", "--- a/vendor/z/a.c\t2020\r\n+++ b/vendor/z/a.c\t2021\r\n")
        .file("rename.patch", "diff --git a/vendor/z/a.c b/a.c\nrename from vendor/z/a.c\nrename to a.c\n")
        .file("src.patch", "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -1 +1 @@\n--- a/vendor/z/a.c\n+x\n");
    world.check(
        r#"
        deny:line2 git restore .
        deny:line2 git checkout HEAD~1 -- '*.c'
        deny:line2 git rm 'ven*/z/a.c'
        deny:line2 cd src && git rm -r :/vendor
        deny:line2 git rm ':(top)vendor/z/a.c'
        pass  cd ../other && git rm gone.md
        deny:line2 git stash -u -- vendor
        allow git stash push src
        allow git stash push -- . ':!vendor'
        allow git stash save vendor
        deny:line2 git apply vendor.patch
        deny:line2 git am < rename.patch
        deny:line2 patch -p1 -i vendor.patch
        deny:line2 printf -- '--- a/vendor/b\n+++ b/vendor/b\n' | git apply
        deny:line2 git apply --directory=vendor src.patch
        deny:line2 patch -d vendor -p1 < missing.patch
        pass  patch -p1 < src.patch
        allow git apply --check vendor.patch
        deny:line2 cd vendor && unzip ../a.zip
        deny:line2 cd vendor && 7z x ../a.7z
        deny:line2 cd vendor && split ../README.md
        deny:line2 cd vendor && ln -s ../README.md
        deny:line2 git clone https://a.test/vendor.git
        deny:line2 git submodule add https://a.test/x vendor/x
        deny:line2 git config -f vendor/config a.b c
        pass  cd src && unzip ../a.zip
        deny:line2 sd a b vendor/z/a.c
        allow sd -p a b vendor/z/a.c
        allow sd vendor/z b README.md
        deny:line2 rename 's/a/b/' vendor/z/*.c
        deny:line2 rename s/ven/in/ vendor
        ask:guard.settings rename 's/$/.old/' .claude
        ask:secrets.dotenv rename s/env/txt/ .env
        pass  rename s/a/b/ ~/notes
        deny:line2 cat vendor.patch | git apply
        deny:line2 rename -v .c .h vendor/z/a.c
        pass  rename -n 's/a/b/' vendor/z/a.c
        "#,
    );
}

#[test]
fn a_write_rule_holds_for_a_database_file_and_lets_queries_through() {
    World::new("[[deny]]\nwrite = '**/*.db'").file("seed.sql", "INSERT INTO t VALUES (1);\r\n").check(
        r#"
        deny:line1 sqlite3 app.db 'insert into t values (1)'
        deny:line1 sqlite3 app.db 'select 1' 'UPDATE t SET a = 1 WHERE b = 2'
        deny:line1 sqlite3 app.db 'with n as (select 1) insert into t select * from n'
        deny:line1 sqlite3 app.db 'pragma user_version = 2'
        deny:line1 sqlite3 app.db '.import rows.csv t'
        deny:line1 sqlite3 app.db < seed.sql
        deny:line1 echo 'create table t (a)' | sqlite3 app.db
        deny:line1 cat seed.sql | sqlite3 app.db
        deny:line1 sqlite3 'file:app.db?mode=rw' 'pragma main.user_version=2'
        deny:line1 sqlite3 app.db "$SQL"
        deny:line1 duckdb app.db "copy t from 'a.csv'"
        pass duckdb app.db "copy t to 'a.csv'"
        pass duckdb app.db 'create or replace temp table n as select 1'
        deny:line1 duckdb app.db -f seed.sql
        pass sqlite3 app.db "select replace(a, 'insert', 'b') from t"
        pass sqlite3 app.db .schema 'pragma table_info(t)' 'pragma user_version'
        pass sqlite3 app.db 'create temp table n as select 1'
        pass sqlite3 app.db "vacuum into '/tmp/copy.sqlite'"
        pass sqlite3 -readonly app.db < seed.sql
        "#,
    );
}

#[test]
fn a_read_rule_holds_through_git_and_yields_to_a_filter() {
    let world = World::new("extends = 'dev'\n[[deny]]\nread = 'private/**'").file("private/a.txt", "");
    world.check(
        "deny:line2 git grep x
         deny:line2 git grep x HEAD -- '*.txt'
         deny:line2 git archive HEAD
         deny:line2 git clone . /tmp/copy
         deny:line2 git clone file://$PWD /tmp/copy
         deny:line2 cd /tmp && git clone ~/project/.git copy
         pass  git clone https://a.test/private.git /tmp/copy
         allow git grep x src
         allow git grep x -- ':!private'
         allow rg x -g '!private'
         allow rg x -g '!private/**'
         deny:line2 rg x -g '!private' -g '*'
         deny:line2 cd .. && rg x project -g '!private/**'
         deny:line2 grep -r x --include='!private' --include='*.txt'
         allow tar cf /tmp/a.tar --exclude=private .
         deny:line2 tar cf /tmp/a.tar . --exclude=private
         pass  rsync -a --exclude private/ . /tmp/copy
         deny:line2 rsync -a --include private --exclude private . /tmp/copy",
    );
    world.file(".gitignore", "# ours\r\n/private\r\n").check("allow git grep x");
}

#[test]
fn a_host_rule_holds_for_a_url_given_to_any_program() {
    World::new("extends = 'dev'\n[[deny]]\nhost = 'bad.test'").check(
        "deny:line2 git clone bad.test:x
         deny:line2 git push --repo=https://bad.test/x
         deny:line2 git remote add mirror https://bad.test/x
         deny:line2 pip install 'lib @ git+https://bad.test/lib'
         deny:line2 npm install https://bad.test/a.tgz
         deny:line2 npx https://bad.test/a.tgz
         deny:line2 cargo install --git https://bad.test/a
         deny:line2 kubectl apply -f https://bad.test/a.yml
         deny:line2 gh pr view https://bad.test/a/b/pull/1
         deny:line2 gh pr list -R bad.test/a/b
         allow gh pr list -R bad.test/a
         deny:line2 docker push bad.test:5000/app:1
         deny:line2 podman image pull bad.test/team/app
         deny:line2 docker run --rm bad.test/app ls
         deny:line2 docker login bad.test
         pass  docker login -u me@bad.test good.test
         deny:line2 docker buildx build --push -t bad.test/app -t app .
         pass  docker build -t bad.test/app .
         deny:line2 gh pr list -R git@bad.test:a/b.git
         deny:line2 gh repo view bad.test/a/b
         deny:line2 GH_REPO=bad.test/a/b gh pr list
         deny:line2 gh auth status -h bad.test
         allow gh pr view bad.test/a/b
         pass  docker pull bad.test:1
         pass  docker run --rm alpine ls bad.test/app
         deny:line2 uv run -q https://bad.test/a.py
         deny:line2 some-browser https://bad.test
         deny:line2 ssh -o HostName=bad.test box
         deny:line2 https_proxy=http://bad.test curl https://good.test
         ask:line2? curl -K options https://good.test
         allow git commit -m https://bad.test
         allow grep https://bad.test README.md
         pass  gh pr comment 1 --body https://bad.test",
    );
}

#[test]
fn a_local_image_has_no_registry() {
    World::new("[[deny]]\nhost = '*'").check(
        "pass podman push localhost/app oci-archive:/tmp/a.tar
         pass docker run --rm team/app:1.2
         deny:line1 docker push localhost:5000/app",
    );
}

#[test]
fn statements_are_read_from_the_files_that_cat_pipes_in() {
    World::new("").file("db/1.sql", "select 1;").file("db/2.sql", "DROP TABLE users;").check(
        "ask:databases.data-loss cat db/2.sql | sqlite3 app.db
         ask:databases.data-loss cat db/*.sql | psql shop
         ask:databases.data-loss cat db/2.sql | docker exec -i db mysql shop
         pass cat db/1.sql | psql shop
         pass cat db/2.sql | grep -v DROP | psql shop
         pass cat db/2.sql | wc -l; echo 'select 1' | psql shop",
    );
}

#[test]
fn a_command_rule_holds_through_short_forms_and_wrappers() {
    World::new("[[deny]]\ncommand = ['npm publish', 'npm install', 'docker run', 'docker compose up']\n[[deny]]\nregex = '^STAGE=live '").check(
        "deny:line1 npm pub
         deny:line1 npm isntall
         deny:line1 docker container run box
         deny:line1 docker-compose up
         deny:line1 corepack npm publish
         deny:line1 ssh-agent -t 60 npm publish
         deny:line1 tini -- npm publish
         deny:line1 systemd-cat -t release npm publish
         deny:line3 env STAGE=live rails console",
    );
}

#[test]
fn what_only_looks_harmless_is_not_allowed() {
    World::new("").check(
        "pass  pre-commit
         allow git --version
         pass  while true; do sleep 9 & done
         pass  for ((;;)); do sleep 9 & done
         ask:guard.unguarded-agent CLAUDE_CONFIG_DIR=/tmp/x claude -p hi",
    );
}
