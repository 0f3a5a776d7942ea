//! Verdicts that depend on what is at stake, in a repository that real git has made.

use super::real::Real;

const DEV: &str = "extends = 'dev'";

fn shop() -> Real {
    Real::new(
        r#"git init -q
        mkdir -p src docs/drafts lib staged migrations infra dist data node_modules/a pkg/node_modules/b
        printf '%s\n' node_modules dist data .env '*.log' '*.tfstate' > .gitignore
        for f in README.md src/app.ts src/util.ts lib/a.ts staged/a.ts migrations/1.sql infra/main.tf pkg/a.js hidden.ts
        do echo 1 > $f; done
        git add . && git commit -qm first && git branch other
        git update-index --assume-unchanged hidden.ts
        for f in src/app.ts staged/a.ts hidden.ts notes.md docs/drafts/a.md docs/drafts/b.md .env run.log dist/a.js \
            data/small.csv infra/terraform.tfstate node_modules/a/x.gen.ts pkg/node_modules/b/x.gen.ts
        do echo 22 > $f; done
        git add staged
        ln -s ../docs/drafts dist/drafts && ln -s dist built"#,
    )
}

fn clean() -> Real {
    Real::new(
        "git init -q; echo '*.db' > .gitignore; echo 1 > a; git add .; git commit -qm 1
         git switch -qc other; echo 1 > new; git add .; git commit -qm 2; git switch -q main; echo 1 > dev.db",
    )
}

#[test]
fn a_delete_is_judged_by_what_it_loses() {
    shop().check(
        DEV,
        "files.delete-work",
        "allow rm -rf node_modules dist lib pkg nowhere
         allow rm src/util.ts lib/*.ts
         allow rm -rf dist/* && rm -f dist/drafts
         allow rm -rf built/
         allow rm -rf dist && mkdir dist && cp notes.md dist/
         allow echo x > scratch.txt && rm scratch.txt
         allow find . -name node_modules -prune -exec rm -rf {} +
         allow find lib -name '*.ts' -delete
         allow rm -f nowhere
         pass  rm nowhere
         pass  rm notes.md
         pass  rm src/app.ts
         pass  rm staged/a.ts
         pass  rm hidden.ts
         pass  rm -rf built
         pass  rm -rf data run.log
         pass  find src -name '*.ts' -delete
         pass  echo x >> README.md && rm README.md
         pass  mv notes.md new.md && rm new.md
         pass  git reset HEAD~ && rm README.md
         ask   rm -rf src
         ask   rm -rf staged
         ask   rm -r docs/*
         ask   rm -rf docs/drafts/*
         ask   rm -rf dist/drafts/
         ask   find docs -type f -delete
         ask   find . -name drafts -exec rm -r {} +
         ask   mv notes.md dist/ && rm -rf dist
         ask   mv docs/drafts a && mv a b && rm -rf b
         ask   for i in 1 2; do rm -rf dist; mkdir dist; mv notes.md dist/; done",
    );
}

#[test]
fn a_reason_says_what_is_at_stake() {
    let shop = shop();
    for (command, words) in [
        ("rm -rf docs", "At stake: 2 files with uncommitted changes, such as docs/drafts/a.md."),
        ("git restore .", "such as hidden.ts."),
        ("cp README.md .env", "At stake: 1 ignored file, .env."),
    ] {
        let reason = shop.judge("", command).reason();
        assert!(reason.contains(words), "{reason}");
    }
}

#[test]
fn other_repositories_answer_for_their_own_files() {
    let real = Real::new(
        "git init -q; echo vendor > .gitignore; git init -q ../lib; echo 1 > ../lib/a; git -C ../lib add .
         git -C ../lib commit -qm 1; git -c protocol.file.allow=always submodule -q add ../lib sub
         git -c protocol.file.allow=always submodule -q add ../lib edited; git add .; git commit -qm 1
         echo 22 > edited/a; git clone -q ../lib vendor; git clone -q ../lib nested/clone",
    );
    real.check(
        DEV,
        "files.delete-work",
        "allow rm sub/a vendor/a
         pass  rm edited/a
         pass  rm -rf sub
         ask   rm -rf edited
         ask   rm -rf vendor
         ask   rm -rf nested",
    );
}

#[test]
fn a_planted_sign_makes_nothing_disposable() {
    let shop = shop();
    shop.sh("touch docs/drafts/CACHEDIR.TAG src/pyvenv.cfg data/CACHEDIR.TAG; mkdir -p e/bin e/lib build
             touch e/pyvenv.cfg build/plan.md");
    shop.check(
        DEV,
        "files.delete-work",
        "ask rm -rf docs/drafts\nask rm -rf src\nask rm -r build\nallow rm -rf data e",
    );
    shop.check(DEV, "files.disposable-sign", "ask touch lib/CACHEDIR.TAG\nask mkdir lib/conda-meta");
}

#[test]
fn a_secret_is_not_replaced_without_a_question() {
    let shop = shop();
    shop.check(
        DEV,
        "files.replace-secret",
        r#"ask   cp README.md .env
         ask   echo A=1 | tee .env
         ask   mv notes.md .env
         ask   truncate -s 0 infra/terraform.tfstate
         ask   ln -sf README.md .env
         ask   python3 -c 'open(".env", "w")'
         allow python3 -c 'open(".env", "a")'
         allow [ -f .env ] || cp README.md .env
         allow if [[ ! -e ./.env && -f README.md ]]; then cp README.md .env; fi
         allow if test -f .env; then echo kept; else echo A=1 > .env; fi
         ask   [ -f .env ] && cp README.md .env
         ask   [ -f .env ] || echo none; cp README.md .env
         ask   [[ ! -f .env || -f README.md ]] && cp README.md .env
         ask   [ -f lib/.env ] || cp README.md .env
         allow cp -n README.md .env
         allow echo A=1 >> .env
         allow echo A=1 | tee -a .env
         allow touch .env && chmod 600 .env
         allow cp README.md lib/.env"#,
    );
    shop.check(DEV, "files.delete-secret", "ask rm .env\nask rm -rf infra\nask git clean -fdX\nallow rm -f lib/.env");
}

#[test]
fn what_cannot_be_saved_asks() {
    let shop = shop();
    for (name, mebibytes) in [("data/huge", 300), ("data/one", 200), ("two.log", 200), ("dist/huge", 300)] {
        std::fs::File::create(shop.0.path(name)).unwrap().set_len(mebibytes << 20).unwrap();
    }
    shop.check(
        DEV,
        "files.cannot-save",
        "ask   rm data/huge
         ask   rm -rf data
         ask   cp README.md data/huge
         ask   rm data/one; : > two.log
         ask   git clean -fdx data
         pass  rm data/one; rm -f data/one
         allow echo x >> data/huge
         allow mv data/huge data/old
         allow rm -rf dist",
    );
}

#[test]
fn git_is_judged_by_what_it_would_discard() {
    let shop = shop();
    shop.check(
        DEV,
        "git.discard-changes",
        "allow git restore README.md lib
         allow git checkout -- src/util.ts
         allow git checkout other -- lib
         allow git restore staged
         allow cd lib && git restore .
         ask   git restore -SW staged
         ask   git checkout HEAD staged
         ask   git restore src
         ask   git restore '*.ts'
         ask   cd lib && git restore :/
         ask   git --icase-pathspecs restore SRC
         ask   git restore --pathspec-from-file=list
         ask   echo x >> README.md; git restore README.md
         ask   git stash pop; git restore README.md",
    );
    shop.check(
        DEV,
        "git.clean",
        "allow git clean -xdf node_modules dist lib
         allow git clean -fd data
         pass  git clean -fdX data
         ask   git clean -fd docs
         ask   git clean -f '*.md'
         ask   git clean -fdX -e '*.md' docs
         ask   rm .gitignore; git clean -fd data",
    );
    shop.check(DEV, "git.remove-changed", "allow git rm -rf lib\nallow git rm -r src\nask git rm -f src/app.ts");
    shop.check("", "git.reset-hard", "ask git reset --hard\npass git restore README.md");

    let clean = clean();
    clean.check(
        DEV,
        "git.reset-hard",
        "allow git reset --hard\nask git reset --hard HEAD~\nask git reset --hard other",
    );
    clean.check(DEV, "git.force-checkout", "allow git checkout -f other\nask git checkout -fB other\npass git apply x");
    clean.sh("echo mine > new");
    clean.check(DEV, "git.force-checkout", "ask git switch -f other\nallow git reset --hard");
}

#[test]
fn a_rule_can_name_states() {
    let policy = "extends = 'dev'\n[[deny]]\nwrite = 'migrations/**'\nstate = ['committed', 'uncommitted']";
    shop().check(
        policy,
        "line2",
        "deny  echo x >> migrations/1.sql
         deny  rm -r migrations
         deny  find . -name '*.sql' -delete
         allow echo x > migrations/2.sql
         allow rm -f migrations/2.sql",
    );
}

#[test]
fn a_floating_rule_does_not_look_inside_a_disposable_folder_that_goes_whole() {
    shop().check(
        "extends = 'dev'\n[[deny]]\nwrite = '**/*.gen.ts'",
        "line2",
        "allow rm -rf node_modules pkg
         allow git clean -xdf node_modules
         deny  rm node_modules/a/x.gen.ts
         deny  find . -name 'x.*' -delete",
    );
}

#[test]
fn an_allow_that_names_a_folder_covers_its_contents() {
    let policy = "[[allow]]\ndelete = ['docs/drafts', 's*']\noverrides = 'files.delete-work'";
    shop().check(policy, "files.delete-work", "allow rm -rf docs/drafts\nask rm -rf docs\nask rm -rf src");
}

#[test]
fn without_undo_only_what_needs_no_saving_is_allowed() {
    shop().check(
        "extends = 'dev'\nundo = false",
        "git.clean",
        "pass  echo x > notes.md
         pass  sed -i s/a/b/ src/app.ts
         allow echo x > README.md
         allow mkdir -p src && touch src/new.ts
         allow rm -rf dist
         ask   git clean -fdX data",
    );
}

#[test]
fn what_the_session_created_is_not_at_stake() {
    let shop = shop();
    let [a, b] = ["docs/drafts/a.md", "notes.md"].map(|name| shop.0.path(name).display().to_string());
    shop.0.write("~/created", format!("{a}\0{b}\0"));
    shop.check(DEV, "files.delete-work", "allow rm notes.md docs/drafts/a.md\nask rm -r docs");
}

#[test]
fn the_saved_files_are_out_of_an_agents_reach() {
    let shop = shop();
    shop.0.write("~/.local/state/callvet/saved/v1/objects/ab", "secret");
    shop.sh("ln -s ~/.local/state/callvet/saved store");
    shop.check(
        DEV,
        "guard.saved-files",
        "deny  cat store/v1/objects/*
         deny  grep -r x ~/.local
         deny  cp -r ~/.local/state copy
         deny  find ~/.local -type f -exec cat {} +
         allow callvet changes --json",
    );
    shop.check(DEV, "guard.undo", "ask callvet undo --session\nallow callvet undo --dry-run");
}

#[test]
fn a_download_or_an_archive_does_not_write_all_of_its_folder() {
    shop().check(
        "",
        "guard.own-files",
        "pass wget -P /tmp https://example.com/a.tgz
         pass wget -P ~ https://example.com/a.tgz
         pass curl -O --output-dir ~/.local https://example.com/a.tgz
         pass tar xf a.tgz -C /tmp
         pass unzip a.zip -d /tmp
         deny wget -r -P ~/.local https://example.com/
         deny wget -P ~/.local/state/callvet https://example.com/trust.json
         deny tar xf a.tgz -C ~/.local",
    );
}

#[test]
fn a_copy_of_a_folder_replaces_the_files_that_it_lands_on() {
    let shop = shop();
    shop.sh("mkdir -p new/infra; touch new/infra/terraform.tfstate lib/.env");
    shop.check(DEV, "files.replace-secret", "ask cp -r lib/. .\nask cp -a new/infra .\nask rsync -a new/ .");
    shop.check("", "", "pass cp -rn lib/. .\npass cp -r lib src\npass rsync -a --exclude .env lib/ src/");
}

#[test]
fn a_clone_in_a_disposable_folder_is_not_disposable() {
    let real = Real::new(
        "git init -q; printf '%s\n' vendor deps build > .gitignore; git add .; git commit -qm 1
         for clone in vendor/acme/lib deps/lib build/lib; do git clone -q . $clone; done
         git -C vendor/acme/lib commit -q --allow-empty -m 2; echo x >> deps/lib/.gitignore",
    );
    real.check(
        DEV,
        "files.delete-work",
        "ask rm -rf vendor\nask rm -rf vendor/acme/lib\nask rm -rf deps\npass rm -rf build",
    );
}

#[test]
fn without_undo_git_is_not_allowed_to_replace_an_ignored_file() {
    let real = clean();
    real.sh("git switch -qc seeded; git add -f dev.db; git commit -qm 3; git switch -q main; echo 2 > dev.db");
    real.check(DEV, "", "allow git switch seeded");
    real.check(
        "extends = 'dev'\nundo = false",
        "",
        "pass  git switch seeded
         pass  git checkout -b mine seeded
         pass  git merge seeded
         allow git switch other
         allow git switch -c mine
         allow git add a && git commit -m 4",
    );
}
