//! A user's spec with a trait is judged like the built-in program that has it.

use callvet::internals::format::Document;

use crate::support::{self, World};

const RULES: &str = r#"
extends = "dev"
[[deny]]
id = "locked"
write = ["locked/**", "kept.txt"]
[[deny]]
id = "private"
read = "private/**"
[[deny]]
id = "elsewhere"
host = "*.test"
[[deny]]
id = "halt"
command = ["halt", "docker compose down", "docker rm --all", "mine --all", "claude --bare", "gsutil rm -r"]
[[deny]]
id = "no-deleting"
delete = "notes/a.txt"
"#;

/// A built-in command; the spec of `mine`; its trait; the verdict with any deciding rule; a call that uses `{}`.
/// Without the trait, `mine` must be judged otherwise.
const CASES: &str = r#"
tee | operands = "write..." | copies_stdin = "overwrite" | deny:halt | echo halt ¦ {} run.sh; sh run.sh
tee | | prints = "stdin" | deny:halt | echo halt ¦ {} ¦ sh
nice | operands = "command" | keeps_output = true | deny:halt | {} echo halt ¦ sh
echo | operands = "text..." | prints = "arguments" | deny:halt | {} halt ¦ sh
cat | operands = "read..." | prints = "files" | deny:halt | echo halt > a.sh; {} a.sh ¦ sh
true | | prints = "nothing" | allow | cat "README.md$({})"
nproc | | prints = "token" | allow | head -n "$({})" README.md
pwd | | prints = "cwd" | deny:private | cat "$({})/private/a.txt"
dirname | operands = "text" | prints = "dirname" | deny:locked | touch "$({} locked/a)/b"
mktemp | | prints = "temp-path" | allow | echo a > "$({})"
sort | | prints = "all-lines" | deny:locked | find locked -type f ¦ {} ¦ xargs touch
pyenv init | | prints = "shell-setup" | pass | eval "$({})"
rg | operands = "text read..."; default = "."; recursive = true | prefers_stdin = true | allow | echo a ¦ {} a
split | operands = "read" | default_output = "files" | deny:locked | cd locked && {} ../README.md
ln | flags = "-s"; operands = "opaque" | default_output = "basename" | deny:locked | {} -s /tmp/scratch/kept.txt
sqlite3 | operands = "read sql..."; effect = "code" | database_file = true | deny:locked | {} locked/a.db 'insert into t values (1)'
patch | flags = "-p=number" | applies_diff = true | deny:locked | {} -p1 < fix.diff
rename | operands = "text move..."; effect = "code" | renames = true | deny:no-deleting | {} s/a/b/ notes
rsync | flags = "-r --exclude="; operands = "read... dest"; recursive = true; effect = "network" | filter_syntax = "rsync" | pass | {} -r --exclude=private . /tmp/scratch
docker-compose | operands = "text..."; effect = "code" | same_as = "docker compose" | deny:halt | {} down
docker rm | flags = "--all"; operands = "text..."; effect = "code" | implied_flags = "--all=all-ids" | deny:halt | {} $(docker ps -aq)
gsutil rm | flags = "--all"; operands = "text..."; effect = "code" | implied_flags = "--all=wildcard" | deny:halt | {} 'gs://a/**'
claude | flags = "--all"; effect = "code" | implied_flags = "--all=$HOME" | deny:halt | HOME=/tmp {}
docker pull | operands = "text"; effect = "network" | hosts_in = "images" | deny:elsewhere | {} registry.test/app
go get | operands = "text"; effect = "install" | hosts_in = "go-modules" | deny:elsewhere | {} code.test/lib@v1
curl | flags = "-K=opaque"; effect = "network" | opaque_host = true | ask:elsewhere? | {} -K README.md
cargo fmt | effect = "project-code"; rewrites = "*.rs" | package_manifest = "Cargo.toml" | pass | cd src && {}
bash | flags = "-c"; operands = "shell"; stdin = "shell" | shell_dialect = "bash" | allow | {} -c 'cat "$(echo -n README.md)"'
pytest | effect = "project-code" | npm_package = false | pass | npx {}
"#;

fn world(spec: &str) -> World {
    World::new(&format!("{RULES}\n[[program]]\n{}", spec.replace("; ", "\n")))
        .file("private/a.txt", "")
        .file("notes/a.txt", "")
        .file("locked/a.rs", "")
        .file("Cargo.toml", "")
        .file("fix.diff", "--- a/locked/a.rs\n+++ b/locked/a.rs\n@@ -0,0 +1 @@\n+a\n")
}

fn outcome(world: &World, call: &str) -> String {
    support::outcome(&world.bash(&call.replace('¦', "|")))
}

#[test]
fn each_trait_makes_a_users_program_behave_like_the_built_in_one() {
    let wrong = CASES.trim().lines().filter_map(|line| {
        let [builtin, spec, key, expected, call] = line.split('|').map(str::trim).collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let (with, without) =
            (world(&format!("name = 'mine'; {spec}; {key}")), world(&format!("name = 'mine'; {spec}")));
        let got = [(&with, builtin), (&with, "mine"), (&without, "mine")]
            .map(|(world, program)| outcome(world, &call.replace("{}", program)));
        (got.each_ref().map(|got| got == expected) != [true, true, false]).then(|| format!("{line}\n    got {got:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn subcommands_inherit_traits() {
    let world = world(
        "name = 'mine'; forge = 'github'; [[program]]; name = 'mine repo view'; operands = 'text'; effect = 'query'",
    );
    for program in ["gh", "mine"] {
        assert_eq!(outcome(&world, &format!("{program} repo view code.test/a/b")), "deny:elsewhere");
    }
}

#[test]
fn a_spec_that_replaces_a_built_in_one_keeps_its_traits_unless_it_gives_some() {
    let call = "echo halt | tee run.sh; sh run.sh";
    assert_eq!(outcome(&world("name = 'tee'; operands = 'write...'"), call), "deny:halt");
    assert_ne!(outcome(&world("name = 'tee'; operands = 'write...'; prints = 'nothing'"), call), "deny:halt");
}

#[test]
fn a_case_can_be_limited_by_name_flags_and_operand_count() {
    let case = "{ name = 'one', only_flags = '-a', max_operands = 1, prints = 'token' }";
    world(&format!("name = ['one', 'two']; flags = '-a -b'; operands = 'text...'; when = [{case}]")).check(
        r#"
        allow head -n "$(one -a x)" README.md
        pass head -n "$(two -a x)" README.md
        pass head -n "$(one -b x)" README.md
        pass head -n "$(one x y)" README.md
        "#,
    );
}

#[test]
fn a_wrong_trait_is_reported() {
    for (line, expected) in [
        ("prints = 'tokn'", "token"),
        ("implied_flags = '--all'", "what implies a flag"),
        ("when = [{ name = 'min', prints = 'token' }]", "name of this spec"),
    ] {
        let (_, problems) = Document::read("", &format!("[[program]]\nname = 'mine'\n{line}"));
        assert!(format!("{problems:?}").contains(expected), "{line}: {problems:?}");
    }
}

#[test]
fn output_of_a_known_kind_is_shown_as_unknown_text() {
    let evaluation = world("name = 'mine'").bash("docker rm $(docker ps -aq)");
    assert!(
        evaluation.reason().contains("docker rm") && !evaluation.reason().contains("${"),
        "{}",
        evaluation.reason()
    );
}
