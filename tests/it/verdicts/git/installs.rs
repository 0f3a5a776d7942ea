//! The pack `install`, which goes by lock files and by what git says of the manifests.

use super::real::Real;

const POLICY: &str = "extends = ['dev', 'install']";

fn with_files(names: &str) -> Real {
    Real::new(&format!("git init -q; mkdir -p web docs; touch {names}; git add -A; git commit -qm one"))
}

#[test]
fn each_manager_installs_what_its_lock_file_names() {
    let managers = [
        ("package-lock.json", "npm ci --omit dev && npm install --no-audit"),
        ("pnpm-lock.yaml", "pnpm install --frozen-lockfile && CI=true pnpm i"),
        ("yarn.lock", "yarn && yarn install --immutable"),
        ("bun.lock", "bun install"),
        ("deno.lock", "deno install --frozen"),
        ("uv.lock", "uv sync --locked --all-extras --group docs"),
        ("poetry.lock", "poetry install --with dev"),
        ("pdm.lock", "pdm sync"),
        ("Pipfile.lock", "pipenv sync --dev"),
        ("Cargo.lock", "cargo fetch --locked"),
        ("go.sum", "go mod download"),
        ("Gemfile.lock", "bundle install -j 4"),
        ("composer.lock", "composer install -n --no-dev"),
        ("packages.lock.json", "dotnet restore --locked-mode"),
        ("Package.resolved", "swift package resolve"),
        ("Podfile.lock", "pod install"),
        ("mix.lock", "mix deps.get"),
    ];
    let (locked, bare) = (with_files(&managers.map(|(lock, _)| lock).join(" ")), with_files("README.md"));
    for (_, command) in managers {
        locked.check(POLICY, "", &format!("allow {command}"));
        locked.check("extends = 'dev'", "", &format!("pass {command}"));
        bare.check(POLICY, "", &format!("pass {command}"));
    }
    locked.check(
        POLICY,
        "",
        "pass npm install left-pad
         pass npm install -g
         pass npm install --no-package-lock
         pass npm ci --registry https://example.com
         pass npm ci --prefix ~
         pass npm_config_global=true npm install
         pass echo global=true > .npmrc && npm install
         pass pnpm install --no-frozen-lockfile
         pass pnpm install --modules-dir ../x
         pass yarn add left-pad
         pass bun install -g
         pass deno install jsr:@a/b
         pass uv sync --upgrade
         pass uv sync --active
         pass UV_PROJECT_ENVIRONMENT=/usr uv sync
         pass pip install -r requirements.txt
         pass go mod download example.com/a@v1
         pass bundle update
         pass composer update
         pass dotnet restore --source https://example.com
         pass cd docs && npm install",
    );
}

#[test]
fn a_changed_manifest_needs_a_frozen_install() {
    let real = with_files("package.json web/package.json package-lock.json pnpm-lock.yaml yarn.lock");
    real.sh("printf 'importers:\\n  web:\\n' > pnpm-lock.yaml");
    real.check(
        POLICY,
        "",
        "allow cd web && pnpm install
         pass  echo {} > web/package.json && pnpm install
         pass  git stash pop && pnpm install
         pass  echo > pnpm-lock.yaml && pnpm install --frozen-lockfile",
    );
    for change in ["echo {} > web/package.json", "git add -A", "git reset -q --hard; touch docs/package.json"] {
        real.sh(change);
        real.check(
            POLICY,
            "",
            "allow pnpm install --frozen-lockfile && npm ci && yarn install --frozen-lockfile
             pass  pnpm install
             pass  pnpm install --frozen-lockfile=0
             pass  npm install
             pass  yarn install --immutable",
        );
    }
}
