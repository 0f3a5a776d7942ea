//! Build tools and formatters, which `dev` allows only while they stay in the project.

use crate::support::World;

#[test]
fn a_path_outside_the_project_is_never_taken_for_plain_text() {
    World::new("extends = ['dev']").check(
        "
        pass  COVERAGE_FILE=~/.bashrc pytest --cov
        pass  export REPORT=../report.xml; npm test
        pass  jest --output-file=../.bashrc --json
        pass  pytest --report-log=/home/user/notes/todo.txt
        pass  vitest run --outputFile.json=~/a.json
        pass  cargo test -- --logfile ~/.bashrc
        pass  mocha --reporter-option output=../.bashrc
        pass  gcc -fdump-tree-all=../.bashrc a.c
        allow COVERAGE_FILE=/tmp/scratch/data pytest --cov
        allow DATABASE_URL=postgres://localhost/test cargo test
        allow jest --output-file=out/report.json --json
        allow cd src && pytest --report-log=../log.json
        allow go test -run /sub ./...
        allow BASE_URL=/app npm run build
        allow BASE_URL=/ vite build --base=/
        pass  BUILD_DIR=/ make clean
        allow npm test -- -t 'GET / returns 200'
        allow DATABASE_URL=postgres://etc/test pytest
        pass  DATABASE_URL=sqlite:////etc/hosts pytest
        allow bazel test //... //:all //app:test
        ",
    );
}

#[test]
fn a_setting_that_empties_a_folder_is_not_allowed() {
    World::new("extends = ['dev']").check(
        "
        pass  export CARGO_TARGET_DIR=~; cargo clean
        pass  CARGO_TARGET_DIR=src cargo clean
        pass  CARGO_TARGET_DIR=~/target cargo clean
        allow CARGO_TARGET_DIR=/tmp/build cargo test
        pass  PYTEST_ADDOPTS=--basetemp=src pytest
        allow PYTEST_ADDOPTS='-q -x' pytest
        pass  mkdocs build -d src
        allow mkdocs build -d site
        pass  playwright test --output .
        allow playwright test --output=/tmp/out
        pass  vitest run --coverage.reportsDirectory=src
        pass  vite build --outDir . --emptyOutDir
        pass  jest --clearCache --cacheDirectory=.
        pass  make dropdb
        allow mvn clean install -DskipTests
        allow python3 -m json.tool README.md
        ",
    );
}

#[test]
fn npm_s_namesake_of_a_tool_is_not_that_tool() {
    World::new("extends = ['dev']\n[[program]]\nname = 'ours'\neffect = 'project-code'").check(
        "
        pass  npx -y pytest
        pass  npm exec -- cargo test
        pass  bunx ruff check .
        pass  bun x make
        allow npx vitest run
        allow bunx tsc --noEmit
        allow npx c8 mocha
        allow npx ours
        allow pnpm exec pytest
        allow python3 -m pytest
        allow npx --no-install ruff check
        pass  npx biome check
        ",
    );
    World::new("extends = ['dev']").file("node_modules/.bin/biome", "").check("allow cd src && npx biome check");
}

#[test]
fn a_script_at_a_url_is_unseen_code() {
    World::new("extends = ['dev']").check(
        "
        ask   uv run https://example.com/setup.py
        ask   uv run -q --no-project https://example.com/setup.py --all
        pass  uv run fetch.py https://example.com/data
        ",
    );
    World::new("extends = []\n[[allow]]\ncommand = 'uv run pytest'").check(
        "allow uv run pytest
         pass  uv run https://example.com/setup.py pytest",
    );
}

#[test]
fn a_harmless_use_of_a_flag_does_not_hide_another() {
    World::new("extends = ['dev']").check(
        "
        pass  gcc -fplugin=x.so -fPIC a.c
        allow gcc -fPIC -fno-common -Wall -Wextra a.c
        pass  pytest --cov-report=html:/home/user/notes --cov-report=term
        allow pytest --cov-report=html --cov-report=term
        pass  deno test src https://example.com/a.ts
        ",
    );
}

#[test]
fn a_formatter_is_not_allowed_where_it_may_rewrite_a_guarded_file() {
    let world = World::new("extends = ['dev']\n[[deny]]\nwrite = ['vendor/**', '**/*.lock']");
    world.file("vendor/lib/a.go", "").file("vendor/lib/a.js", "").file("Cargo.lock", "").check(
        "
        pass  gofmt -w .
        pass  go fmt ./...
        pass  prettier --write '**/*.js'
        pass  prettier --write '{src,vendor}/**/*.js'
        pass  go fmt all
        pass  npx eslint --fix --flag 2
        allow prettier --write src/new.js
        deny  go fmt ./vendor/...
        deny  gofmt -w vendor/lib
        deny  go fmt vendor/lib/a.go
        allow gofmt -l .
        allow gofmt -w src
        allow prettier --check .
        allow ruff format
        allow cargo fmt
        ask   ruff check --fix .env
        ",
    );
    let package = World::new("extends = ['dev']\n[[deny]]\nwrite = 'build.rs'").file("Cargo.toml", "");
    package.file("build.rs", "").check("pass cd src && cargo fmt\nallow cargo fmt --check");
    World::new("extends = ['dev']").file(".claude/settings.json", "").check("allow prettier --write .");
}
