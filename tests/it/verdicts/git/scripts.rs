//! Which scripts are the project's own, in a repository that real git has made.

use super::real::Real;

#[test]
fn a_tracked_or_built_file_is_the_projects_own() {
    let real = Real::new(
        r#"git init -q; mkdir -p scripts vendor dist target/debug ../notes
        printf '%s\n' dist target > .gitignore
        echo 'grep -n TODO "$1"' > scripts/lint.sh
        echo 'exec "$@"' > scripts/wrap.sh
        echo 'git push' > scripts/finish.sh
        echo '$TOOL x' > scripts/tool.sh
        echo 'read x; eval "$x"' > scripts/ask.sh
        echo > main.c; echo > main.go
        echo 'curl https://example.com' > scripts/ping.sh
        echo 'touch ~/notes/b' > scripts/tune.sh
        echo 'cat ~/notes/a' > scripts/show.sh
        echo 'cat .env' > scripts/config.sh
        for f in scripts/deploy.sh scripts/stats.py scripts/stats.js scripts/stats.pl vendor/tool.sh README.md
        do echo > $f; done
        ln -s ../notes notes; ln -s ../../notes/a scripts/linked.sh
        git add . && git commit -qm first
        for f in new.go new.c scripts/new.js scripts/new.sh scripts/new.py dist/app.js target/debug/app ../notes/a .env; do echo > $f; done"#,
    );
    real.check(
        "extends = 'dev'",
        "secrets.dotenv",
        "allow bash scripts/lint.sh README.md
         allow ./scripts/lint.sh README.md
         allow cd scripts && python3 -u stats.py --top 3
         allow python3 -m scripts.stats --top 3
         allow uv run scripts/stats.py
         allow node scripts/stats.js
         allow node dist/app.js
         allow ./target/debug/app list
         pass  bash scripts/new.sh
         pass  bash scripts/missing.sh
         pass  bash scripts/linked.sh
         pass  bash vendor/tool.sh
         pass  bash scripts/deploy.sh
         pass  bash scripts/finish.sh
         pass  bash scripts/ping.sh
         pass  bash scripts/tune.sh
         pass  bash scripts/show.sh
         pass  bash scripts/wrap.sh unheard-of
         pass  TOOL=/tmp/a bash scripts/tool.sh
         allow bash scripts/ask.sh
         pass  echo unheard-of | bash scripts/ask.sh
         allow echo 1 | python3 scripts/stats.py
         allow node -r dotenv/config scripts/stats.js
         pass  node -r ./scripts/new.js scripts/stats.js
         allow go run main.go
         pass  go run main.go new.go
         pass  go run main.go /tmp/a.go
         pass  go run ./vendor
         allow gcc main.c -o /tmp/own-app && /tmp/own-app
         pass  gcc new.c -o /tmp/own-app && /tmp/own-app
         pass  gcc /tmp/a.c -o /tmp/own-app && /tmp/own-app
         pass  echo x | gcc -x c - -o /tmp/own-app && /tmp/own-app
         pass  cd dist && gcc ../new.c && ./a.out
         allow python3 scripts/stats.py -oout.txt --bind 127.0.0.1 ./...
         pass  python3 scripts/stats.py -o../notes/a
         pass  python3 scripts/stats.py -o/etc/hosts
         pass  python3 scripts/stats.py a,notes/a
         pass  python3 scripts/stats.py -o .git/hooks/pre-commit
         pass  python3 scripts/stats.py 10.0.0.5:22
         pass  echo id >> scripts/lint.sh && bash scripts/lint.sh
         pass  python3 scripts/stats.py --force
         pass  python3 -m scripts.stats --force
         pass  python3 -m scripts.new
         pass  python3 -m antigravity
         pass  python3 scripts/stats.py --fix
         pass  python3 scripts/stats.py ../notes/a
         pass  python3 scripts/stats.py notes/a
         pass  python3 scripts/stats.py --input=notes/a
         pass  python3 scripts/stats.py $(cat README.md)
         pass  python3 -W ignore::antigravity.X scripts/stats.py
         pass  perl -pi scripts/stats.pl README.md
         pass  node -r ../notes/a scripts/stats.js
         pass  DB_HOST=10.0.0.5 node scripts/stats.js
         pass  LD_PRELOAD=/tmp/a.so ./target/debug/app
         pass  python3 scripts/stats.py .env
         ask   bash scripts/config.sh",
    );
    real.check(
        "extends = 'dev'\n[[deny]]\nid = 'own'\nread = 'README.md'",
        "own",
        "deny cargo run -- README.md
         deny go run . --input=README.md
         deny ./target/debug/app README.md",
    );
    real.check("", "", "pass bash scripts/lint.sh README.md");
}

#[test]
fn a_python_package_and_a_built_jar_are_the_projects_own() {
    let real = Real::new(
        r#"git init -q; mkdir -p src/shop target test
        echo target > .gitignore
        printf '\357\273\277about = """\n[project.scripts]\nnew = "shop.cli:main"\n"""\n' > pyproject.toml
        printf '[ project.scripts ] # ours\r\nshop = "shop.cli:main"\r\nnew = "shop.new:main"\r\nup = "shop.cli:deploy"\r\n[other]\r\nfrob = "shop.cli:a"' >> pyproject.toml
        for f in src/shop/__init__.py src/shop/cli.py src/shop/deploy.py test/a_test.rb src/profile.py; do echo > $f; done
        echo 'import os; os.system("git push")' > tidy.py; echo 'eval "$1"' > run.sh
        git add . && git commit -qm first
        for f in src/shop/new.py build.py new.jar target/shop.jar; do echo > $f; done; ln -s /usr 'my link'"#,
    );
    real.check(
        "extends = 'dev'",
        "",
        r#"allow python -m shop.cli search 'two words'
        allow uv run shop list && .venv/bin/shop --help
        allow python -c 'import shop; from shop.cli import main, App; print("ok")'
        allow uvicorn shop.cli:app --reload --host 127.0.0.1 --port 8000
        allow java -jar target/shop.jar --help
        allow ruby -Ilib -Itest test/a_test.rb
        pass  python -m shop.cli search 'two /etc/hosts'
        pass  python -m shop.cli 'a; id'
        pass  python -m shop.new
        pass  shop list
        pass  uv run new
        pass  uv run frob
        pass  uv run shop reset --force
        pass  sed -i s/cli/new/ pyproject.toml; uv run shop
        pass  python -c 'from shop.cli import main; main()'
        pass  python -c 'from shop.cli import main as print; print()'
        pass  python -c 'from shop.cli import *; main()'
        pass  python -c 'import shop.cli; shop.cli.load()'
        pass  python -c 'import shop.deploy'
        pass  python -c 'import antigravity'
        pass  python -c 'from shop import deploy'
        pass  python -c 'from shop import new'
        pass  python -c 'from shop.cli import os as __builtins__; (lambda: system("id"))()'
        pass  python -c 'import tidy'
        pass  python -c 'open("src/shop/cli.py", "w").write("a"); import shop.cli'
        pass  echo >> src/shop/__init__.py; python -m shop.cli
        pass  python -m profile new.py
        pass  python -m build
        pass  python -m shop.cli 'my link/share'
        pass  sh run.sh 'frob all'
        pass  uv run up
        pass  uv run --no-project shop
        pass  echo frob > .venv/bin/shop; .venv/bin/shop
        pass  uvicorn shop.new:app
        pass  echo >> src/shop/cli.py; uvicorn shop.cli:app
        pass  uvicorn shop.cli:app --host 0.0.0.0
        pass  UVICORN_HOST=0.0.0.0 uvicorn shop.cli:app
        pass  uvicorn shop.cli:app --app-dir /tmp
        pass  uvicorn os:abort --factory
        pass  java -jar new.jar
        pass  cp new.jar target/shop.jar; java -jar target/shop.jar
        pass  java -javaagent:new.jar -jar target/shop.jar
        pass  ruby -I/tmp test/a_test.rb
        pass  ruby -Ilib:/tmp test/a_test.rb"#,
    );
}

#[test]
fn the_names_of_changed_files_are_known() {
    let real = Real::new(
        "git init -q; mkdir src; echo .env > .gitignore; echo KEY=abc > .env
        for f in src/a.py src/b.py CLAUDE.md plan.txt; do echo > $f; done
        git add . && git commit -qm first
        for f in src/a.py CLAUDE.md plan.txt; do echo a > $f; done",
    );
    real.check(
        "extends = 'dev'\n[[deny]]\nid = 'own'\nread = 'plan.txt'",
        "own",
        "allow ruff format $(git diff --name-only HEAD -- '*.py')
         allow git diff --name-only src | grep py | xargs cat
         allow git diff --name-only --cached | xargs cat
         deny  git diff --name-only | xargs cat
         pass  cd src && git diff --name-only . | xargs cat
         pass  git add -A; git diff --name-only --cached | xargs cat
         pass  ruff format src; git diff --name-only src | xargs cat
         deny  git diff --name-only src | grep none | xargs grep -r a
         pass  (sleep 1; git diff --name-only src | xargs cat) & echo >> src/b.py
         pass  git diff --name-only src | xargs cat | tee -a src/b.py
         pass  cat $(git diff --name-only --cached) | git add -A
         allow git diff --name-only src | xargs git add
         allow git diff --name-only --cached | xargs git add -u
         allow git diff --name-only --cached | wc -l && git commit -m x 2>&1 | tail -3
         pass  cat $(git ls-files -z src)
         pass  cat $(git diff --name-only -z src)
         allow git ls-files -z src | while IFS= read -r -d '' f; do cat \"$f\"; done
         pass  git diff --name-status src | xargs cat",
    );
    real.check("extends = 'dev'", "", "pass git diff --name-only | xargs sed -i s/a/b/");
}
