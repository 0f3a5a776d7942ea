//! What callvet reads in a repository, against what git itself says.

use callvet::internals::git::FileState;

use super::real::Real;

const NAMES: [&str; 6] = ["a", "b.log", "C.txt", ".env", "d e", "keep.log"];
const FOLDERS: [&str; 5] = ["", "src/", "src/gen/", "build/", "build/src/"];
const PATTERNS: [&str; 16] = [
    "*.log",
    "!keep.log",
    "/a",
    "build/",
    "!build/",
    "src/gen",
    "**/gen/*",
    "!**/gen/a",
    "c.txt",
    ".*",
    "!.env",
    "d\\ e",
    "# a",
    "src/**",
    "!src/*.txt",
    "[ab]*  ",
];

#[test]
fn generated_repositories_are_read_as_git_reads_them() {
    let variants = [
        ("", "true"),
        ("", "git update-index --index-version 4"),
        ("", "git update-index --split-index"),
        ("--object-format=sha256", "true"),
        ("", "git config core.ignoreCase true"),
        ("", "git config core.excludesFile '~/other'"),
    ];
    for (seed, (init, change)) in (0..18).zip(variants.iter().cycle()) {
        let mut dice = fastrand::Rng::with_seed(seed);
        let real = Real::new(&format!("git init -q {init}"));
        let files: Vec<_> = FOLDERS.iter().flat_map(|folder| NAMES.map(|name| [folder, name].concat())).collect();
        files.iter().filter(|_| dice.bool()).for_each(|file| real.0.write(file, "old"));
        real.sh(&format!("ln -s a link; git add -A; git commit -qm one; {change}"));
        for file in &files {
            match dice.u8(..6) {
                0 => real.0.write(file, "old"),
                1 | 2 => real.0.write(file, "new"),
                3 => drop(std::fs::remove_file(real.0.path(file))),
                _ => {}
            }
        }
        for file in
            [".gitignore", "src/.gitignore", "build/.gitignore", ".git/info/exclude", "~/.config/git/ignore", "~/other"]
        {
            let (start, end) = if dice.bool() { ("", "\n") } else { ("\u{feff}", "\r\n") };
            let lines: Vec<_> = (0..3).map(|_| [dice.choice(PATTERNS).unwrap(), end].concat()).collect();
            real.0.write(file, [start, &lines.concat()].concat());
        }
        real.read(|repository| {
            let tracked: Vec<_> = repository.tracked("src").unwrap().collect();
            assert_eq!(tracked, real.lines("git ls-files src"), "seed {seed}");
            assert_eq!(
                repository.untracked().unwrap(),
                real.lines("git ls-files -o --exclude-standard"),
                "seed {seed}"
            );
            assert_eq!(repository.changed(|_| true).unwrap(), real.lines("git diff --name-only"), "seed {seed}");
            for file in real.lines("git ls-files -oi --exclude-standard") {
                assert_eq!(repository.state(&file), Some(FileState::Ignored), "{file}, seed {seed}");
            }
            let id = real.sh("git rev-parse :link").trim().parse().unwrap();
            assert_eq!(repository.state("link"), Some(FileState::Unchanged(id)));
        });
    }
}

#[test]
fn configuration_is_read_as_git_reads_it() {
    let real = Real::new("git init -q; git remote add origin https://example.com/team/shop");
    let conditions = [
        "gitdir:~/project/",
        "gitdir:PROJECT/",
        "gitdir/i:PROJECT/",
        "gitdir:./project/.git",
        "onbranch:ma*",
        "onbranch:topic/",
        "hasconfig:remote.*.url:https://example.com/team/**",
        "hasconfig:remote.*.url:ssh:*",
        "new:x",
    ];
    let mut text = "\u{feff}[Include]\r\n\tPath = \"more/a b\" ; why\r\n[include]\npath = missing\n".to_owned();
    for (number, condition) in conditions.iter().enumerate() {
        text += &format!("[IncludeIf \"{condition}\"]\npath = ~/if{number}\n");
        real.0.write(&format!("~/if{number}"), format!("[met]\nn = {number}\n"));
    }
    real.0.write("~/.gitconfig", text);
    real.0.write("~/more/a b", "[PUSH] Default = \"up\"\\\nstream # x\n[a \"B.c\"]\nbare\nempty =\n[Old.Style]\nk = \"#\\t\"\n[include]\npath = c");
    real.0.write("~/more/c", "[last]\nk = 1");
    real.0.write("~/.config/git/config", "[first]\nk = 1");
    real.sh("git config extensions.worktreeConfig true; git config --worktree own.k 1");
    let listed = real.read(|repository| {
        let line = |own: &callvet::internals::git::Setting| {
            format!(
                "{}\t{}{}",
                own.scope,
                own.key,
                own.value.as_ref().map(|value| format!("={value}")).unwrap_or_default()
            )
        };
        repository.config().unwrap().settings.iter().filter(|own| own.scope != "system").map(line).collect::<Vec<_>>()
    });
    assert_eq!(listed, real.lines("GIT_CONFIG_NOSYSTEM=1 git config -l --show-scope"));
}

#[test]
fn a_push_goes_where_git_sends_it() {
    let policy = "[[deny]]\nid = 'no-main'\ncommand = 'git push'\nbranch = 'main'";
    let real = Real::new(
        "git init -q; git init -q --bare ../remote; git remote add origin ../remote; git commit -qm one --allow-empty
         git push -q origin main; git checkout -qb topic origin/main; git commit -qm two --allow-empty
         git config include.path ../../included; git config alias.ship push; git config alias.sh '!git push'",
    );
    for settings in [
        "",
        "[push]\ndefault = current",
        "[Push]\nDEFAULT = \"upstream\" # as the team does",
        "[push]\ndefault = upstream\ndefault = current",
        "[remote \"origin\"]\npush = HEAD:refs/heads/main",
        "[remote \"origin\"]\npush = refs/heads/topic:refs/heads/main",
        "[remote \"other\"]\npush = HEAD:refs/heads/main",
        "[remote \"other\"]\nurl = ../remote\npush = HEAD:main\n[remote]\npushDefault = other",
    ] {
        real.0.write("~/included", settings);
        for push in
            ["git push", "git push origin", "git push origin topic", "git push origin HEAD", "git ship", "git sh"]
        {
            let reaches_main = real.run(&format!("{push} --dry-run --porcelain")).0.contains(":refs/heads/main");
            let verdict = crate::support::outcome(&real.judge(policy, push));
            assert_eq!(verdict, if reaches_main { "deny:no-main" } else { "pass" }, "{push} with {settings}");
        }
    }
    real.0.write("~/included", "[push");
    real.check(policy, "no-main", "ask git push\nask git push origin topic\npass git push origin topic:topic");
    real.0.write("~/included", "");
    real.check(policy, "no-main", "ask git config push.default upstream && git push\nask GIT_CONFIG_GLOBAL=x git push");
}

#[test]
fn a_name_that_git_knows_as_a_ref_is_no_path() {
    let real = Real::new(
        "git init -q; touch old.js docs; git add .; git commit -qm one; echo x > old.js; git tag docs
         git update-ref refs/remotes/origin/bump/chart.js HEAD; mkdir bump; touch bump/chart.js",
    );
    let table = "allow git checkout bump/chart.js \n allow git checkout docs \n ask git checkout old.js
                 allow git fetch && git checkout bump/vue.js";
    real.check("extends = 'dev'", "git.discard-changes", table);
    real.sh("git pack-refs --all");
    real.check("extends = 'dev'", "git.discard-changes", table);
}

#[test]
fn a_reftable_is_unknown() {
    let real = Real::new("git init -q; mkdir .git/reftable; echo 'ref: refs/heads/.invalid' > .git/HEAD");
    assert_eq!(real.read(|repository| (repository.branch(), repository.has_ref("main"))), (None, None));
    real.check("[[deny]]\nid = 'mine'\nread = 'private/**'", "mine", "ask git show");
    real.check("", "", "allow git show");
}

#[test]
fn no_program_that_the_repository_names_is_started() {
    let real = Real::new(
        r#"git init -q; echo a > a; echo '* filter=x diff=x' > .gitattributes; git add .; git commit -qm one; echo b > a
           printf '#!/bin/sh\ntouch ~/started\n' > ~/mark; chmod +x ~/mark
           for key in filter.x.clean filter.x.smudge filter.x.process diff.x.textconv diff.x.command diff.external \
             core.fsmonitor core.pager core.sshCommand core.alternateRefsCommand credential.helper; do
             git config $key ~/mark; done"#,
    );
    assert_eq!(real.read(|repository| repository.uncommitted()).unwrap(), ["a"]);
    let table = "deny git diff \n deny git diff HEAD \n deny git log -p \n deny git grep x \n deny git archive HEAD";
    real.check("[[deny]]\nid = 'mine'\nread = 'a'", "mine", table);
    assert!(!real.0.path("~/started").exists());
    real.run("git diff");
    assert!(real.0.path("~/started").exists(), "git itself starts it");
}

#[test]
fn a_fifo_in_the_repository_is_an_unknown() {
    let commit = "objects/$(git rev-parse HEAD | sed 's,..,&/,')";
    for file in ["index", "config", "packed-refs", "shallow", "refs/heads/main", commit] {
        let real =
            Real::new(&format!("git init -q; git commit -qm one --allow-empty; f=.git/{file}; rm -f $f; mkfifo $f"));
        real.check("[[deny]]\nid = 'mine'\nread = 'private/**'", "mine", "ask git diff HEAD");
    }
}
