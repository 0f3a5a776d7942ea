//! `callvet sandbox`: what it derives, what it leaves alone, and what `doctor` says of it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::Scratch;

const LOCAL: &str = ".claude/settings.local.json";
const RECORD: &str = ".claude/callvet-sandbox.json";
const EXCLUDE: &str = ".git/info/exclude";
const POLICY: &str = "~/.config/callvet/policy.toml";

fn with_files(policy: &str, files: &str) -> Scratch {
    let scratch = Scratch::with_policy(policy);
    files.split_whitespace().for_each(|file| scratch.write(file, "text\n"));
    scratch
}

fn git(scratch: &Scratch, line: &str) -> String {
    let mut git = Command::new("git");
    git.args(line.split(' ')).current_dir(&scratch.project).env_clear().env("HOME", &scratch.home);
    git.env("PATH", std::env::var_os("PATH").unwrap());
    scratch.feed(git, "").stdout
}

/// A list of the settings, without the machine's own files and callvet's. The project's paths are relative.
fn list(report: &Value, pointer: &str) -> String {
    let all = report["sandbox"].pointer(pointer).and_then(Value::as_array).into_iter().flatten();
    let short = all.map(|entry| entry.as_str().unwrap().replace("/home/user/project/", "").replace("/home/user", "~"));
    let is_usual =
        |entry: &String| ["/", ".claude/", ".git/", ".mcp", "~/.local"].iter().any(|it| entry.starts_with(it));
    short.filter(|entry| !is_usual(entry)).collect::<Vec<_>>().join(" ")
}

fn reasons(report: &Value, rule: &str) -> String {
    let gaps = report["gaps"].as_array().unwrap().iter().filter(|gap| gap["rule"] == rule);
    gaps.map(|gap| gap["reason"].as_str().unwrap()).collect::<Vec<_>>().join("\n")
}

/// Each row is a rule with the id `r`, the list that it must give, and a part of its gap's reason.
fn assert_derived(files: &str, pointer: &str, rows: &[(&str, &str, &str)]) {
    let scratch = with_files("", files);
    for (rule, expected, gap) in rows {
        scratch.write(POLICY, format!("extends = []\n{}", rule.replacen("]]", "]]\nid = 'r'", 1)));
        let report = scratch.run(&["sandbox", "--json"]).json();
        assert_eq!(list(&report, pointer), *expected, "{rule}");
        let reasons = reasons(&report, "r");
        assert!(reasons.contains(gap) && reasons.is_empty() == gap.is_empty(), "{rule}: {reasons}");
    }
}

#[test]
fn reads_are_hidden() {
    assert_derived(
        "~/diary ~/b.lic keys/a.lic keys/open/c",
        "/filesystem/denyRead",
        &[
            ("[[deny]]\nread = ['~/diary', '~/later']", "~/diary ~/later", ""),
            ("[[ask]]\nread = 'keys/**'", "keys", ""),
            ("[[deny]]\nread = 'keys'", "", "add `/**`"),
            ("[[deny]]\nread = 'keys/*.lic'", "keys/*.lic keys/a.lic", ""),
            ("[[deny]]\nread = '**/?.lic'", "keys/a.lic ~/b.lic", "only the project"),
            ("[[deny]]\nread = 'keys/**'\nexcept = 'keys/open/**'", "keys/a.lic", "exists now"),
            ("[[deny]]\nread = 'keys/**'\nexcept = '**/c'", "keys/a.lic", "exists now"),
            ("[[deny]]\nread = 'keys/**'\n[[allow]]\nread = 'keys/a.lic'\noverrides = 'r'", "keys/open", "exists now"),
            ("[[deny]]\nread = '~/diary'\nagent = 'a'", "", "condition"),
            ("[[deny]]\nread = '~/diary'\nmode = 'plan'", "", "condition"),
            ("[[deny]]\ncommand = 'cat'", "", "only paths and hosts"),
        ],
    );
}

#[test]
fn writes_are_denied_wherever_they_would_be_possible() {
    assert_derived(
        "vendor/a vendor/cache/b x.lock ~/notes/keep",
        "/filesystem/denyWrite",
        &[
            ("[[deny]]\nwrite = ['vendor/**', 'later/**', '~/notes/**']", "later vendor", ""),
            ("[[deny]]\nwrite = '*.lock'", "x.lock", "exists now"),
            ("[[deny]]\nwrite = 'vendor/**'\nexcept = 'vendor/cache/**'", "vendor/a", "exists now"),
            ("[[deny]]\nwrite = '~/**'", "~/project", ""),
            ("[[deny]]\nwrite = '~/**'\nexcept = '{project}/**'", "", ""),
            ("[[deny]]\nwrite = '~/notes/keep'\n[[allow]]\nwrite = '~/notes/**'", "~/notes/keep", ""),
            ("[[deny]]\nwrite = '.git/**'", "", "git cannot work"),
            ("[[ask]]\nwrite = 'vendor/**'", "", "cannot ask"),
            ("[[deny]]\nwrite = 'vendor/**'\ncontent = 'x'", "", "condition"),
            ("[[deny]]\ndelete = 'vendor/**'", "", "deleting"),
        ],
    );
}

#[test]
fn no_more_is_writable_than_the_policy_allows() {
    assert_derived(
        "~/notes/a.md",
        "/filesystem/allowWrite",
        &[
            ("[[allow]]\nwrite = ['~/notes/**', 'src/**']", "~/notes", ""),
            ("[[allow]]\nwrite = '~/notes/a.md'", "~/notes/a.md", ""),
            ("[[allow]]\nwrite = '~/notes'", "", "add `/**`"),
            ("[[allow]]\nwrite = '~/notes/*.md'", "", "whole folder"),
            ("[[allow]]\nwrite = '~/notes/**'\nexcept = '~/notes/a.md'", "", "whole folder"),
            ("[[allow]]\nwrite = '~/notes/**'\nagent = 'a'", "", "condition"),
            ("[[allow]]\nwrite = '~/notes/**'\n[[ask]]\nwrite = '~/**'", "", "another rule"),
        ],
    );
}

#[test]
fn no_more_hosts_are_open_than_the_policy_allows() {
    let wide = |more: &str| format!("[[allow]]\nhost = '*.a.test'\n{more}");
    assert_derived(
        "",
        "/network/allowedDomains",
        &[
            ("[[allow]]\nhost = ['a.test', '*.b.test']", "*.b.test a.test", ""),
            ("[[allow]]\nhost = ['*', 'a-*.test']", "", "only a name"),
            (&wide("except = 'x.a.test'"), "", "all of it"),
            (&wide("[[ask]]\nhost = 'x.a.test'"), "", "all of it"),
            (&wide("[[deny]]\nhost = 'db-*'"), "", "all of it"),
            (&wide("[[deny]]\nhost = 'x.a.test'"), "*.a.test", ""),
            (&wide("[[deny]]\nhost = '*'\nexcept = '*.a.test'"), "*.a.test", ""),
            (&wide("mode = 'plan'"), "", "condition"),
        ],
    );
    assert_derived("", "/network/deniedDomains", &[("[[deny]]\nhost = ['x.test', 'db-*']", "x.test", "left off")]);
}

#[test]
fn the_presets_hide_secrets_and_spare_what_builds_and_git_need() {
    let files =
        ".env .env.example api/.env venv/.env/x tls/test.key go.mod ~/.netrc ~/.ssh/id_rsa ~/.ssh/id_rsa.pub ~/lib/x";
    let scratch =
        with_files("extends = 'dev'\nroots = '~/lib'", &format!("{files} ~/.npmrc ~/dotfiles/aws/credentials"));
    scratch.link("~/.aws", "dotfiles/aws");
    scratch.link("~/.bash_history", "/dev/null");
    scratch.write("~/.gitconfig", "[github]\ntoken = q7Lm2ZxV9tRb4KcW8nYd3HsJ\n");
    git(&scratch, "init -q");
    git(&scratch, "add tls");
    let report = scratch.run(&["sandbox", "--json"]).json();
    assert_eq!(
        list(&report, "/filesystem/denyRead"),
        "~/.netrc ~/.ssh/id_rsa ~/dotfiles/aws/credentials .env api/.env"
    );
    assert!(list(&report, "/filesystem/allowWrite").replace("~/lib", "").trim().ends_with("/go-build"));
    assert!(list(&report, "/filesystem/allowWrite").contains("~/lib"));
    assert!(reasons(&report, "secrets.private-key").contains("test.key stays readable"));
    assert!(reasons(&report, "secrets.tokens").contains(".gitconfig stays readable"));
    let text = report["sandbox"].to_string();
    for own in ["state/callvet/saved", "project/.claude/callvet.toml", RECORD, "project/.git/hooks"] {
        assert!(text.contains(&format!("{own}\"")), "{own}");
    }
    assert!(!text.contains(".git/objects") && !text.contains("/dev/null"), "{text}");
}

#[test]
fn an_untrusted_policy_only_narrows_the_sandbox() {
    let scratch = with_files("extends = 'dev'", ".env ~/lib/x");
    let allows = "roots = '~/lib'\ndisable = 'secrets.dotenv'\n[[allow]]\nhost = 'a.test'\n[[allow]]\nwrite = '~/**'";
    scratch.write(".claude/callvet.toml", format!("{allows}\n[[deny]]\nread = '~/diary'"));
    let report = scratch.run(&["sandbox", "--json"]).json();
    let lists =
        ["/filesystem/denyRead", "/filesystem/allowWrite", "/network/allowedDomains"].map(|it| list(&report, it));
    assert_eq!(lists, ["~/diary .env", "", ""]);
}

#[test]
fn the_registration_s_own_policy_is_the_one_enforced() {
    let scratch = with_files("[[deny]]\nread = '~/unused'", "");
    scratch.write("~/named.toml", "[[deny]]\nread = '~/diary'");
    scratch.run(&["install", "--policy", "../named.toml"]).success();
    assert_eq!(list(&scratch.run(&["sandbox", "--json"]).json(), "/filesystem/denyRead"), "~/diary");
}

#[test]
fn the_files_of_a_tracked_folder_are_hidden_one_by_one() {
    let scratch = with_files("[[deny]]\nid = 'r'\nread = 'private/**'", "private/a private/b");
    git(&scratch, "init -q");
    git(&scratch, "add private");
    let report = scratch.run(&["sandbox", "--json"]).json();
    assert_eq!(list(&report, "/filesystem/denyRead"), "private/a private/b");
    assert!(reasons(&report, "r").contains("committed text"));
}

#[test]
fn own_entries_outlive_a_change_of_policy_and_removal() {
    let scratch = with_files("[[deny]]\nread = ['~/both', '~/old']\n[[allow]]\nhost = 'a.test'", "");
    let own = json!({
        "model": "m",
        "sandbox": { "enabled": false, "filesystem": { "denyRead": ["mine", scratch.path("~/both")], "denyWrite": [] } },
    });
    let pretty = serde_json::to_string_pretty(&own).unwrap();
    for text in [format!("\u{feff}{}\r\n", pretty.replace('\n', "\r\n")), pretty.replace("  ", "\t")] {
        scratch.write(POLICY, "[[deny]]\nread = ['~/both', '~/old']\n[[allow]]\nhost = 'a.test'");
        scratch.write(LOCAL, &text);
        scratch.write(EXCLUDE, "*.mine");
        let first = scratch.run(&["sandbox", "--json"]).json();
        assert_eq!(list(&first, "/filesystem/denyRead"), "mine ~/both ~/old");
        for key in ["enabled", "autoAllowBashIfSandboxed", "failIfUnavailable"] {
            assert_eq!(first["sandbox"][key], true);
        }
        let files = || [LOCAL, RECORD, EXCLUDE].map(|file| scratch.read(file));
        let written = files();
        assert_eq!((&scratch.run(&["sandbox", "--json"]).json()["changed"], files()), (&json!(false), written));

        scratch.write(POLICY, "[[deny]]\nread = '~/new'");
        let second = scratch.run(&["sandbox", "--json"]).json();
        assert_eq!(
            (&*list(&second, "/filesystem/denyRead"), second["sandbox"].get("network")),
            ("mine ~/both ~/new", None)
        );

        scratch.write(POLICY, "broken");
        scratch.run(&["sandbox", "--remove"]).success();
        assert_eq!(fs::read_to_string(scratch.path(LOCAL)).unwrap(), text);
        assert_eq!((&*scratch.read(EXCLUDE), scratch.path(RECORD).exists()), ("*.mine", false));
    }
}

#[test]
fn what_the_person_changes_later_is_theirs() {
    let scratch = Scratch::new();
    scratch.run(&["sandbox"]).success();
    assert_eq!(fs::metadata(scratch.path(LOCAL)).unwrap().permissions().mode() & 0o777, 0o600);
    edit(&scratch, LOCAL, |settings| {
        settings["sandbox"]["autoAllowBashIfSandboxed"] = false.into();
        settings["sandbox"]["filesystem"]["denyRead"].as_array_mut().unwrap().push("mine".into());
    });
    assert!(scratch.run(&["sandbox"]).success().contains("confined commands still prompt"));
    let left = json!({ "autoAllowBashIfSandboxed": false, "filesystem": { "denyRead": ["mine"] } });
    assert_eq!(scratch.run(&["sandbox", "--remove", "--json"]).json()["sandbox"], left);
}

#[test]
fn printing_and_removing_nothing_write_nothing() {
    let scratch = Scratch::with_policy("[[deny]]\nid = 'r'\ncommand = 'ship'");
    let run = scratch.run(&["sandbox", "--print"]);
    assert!(run.stderr.contains("r: the sandbox knows only paths and hosts"));
    scratch.run(&["sandbox", "--remove"]).success();
    assert!(!scratch.path(".claude").exists() && !scratch.path(EXCLUDE).exists());
    scratch.run(&["sandbox"]).success();
    assert_eq!(run.stdout, scratch.read(LOCAL));
}

#[test]
fn bad_input_is_an_error_and_changes_nothing() {
    for (file, text, message) in [
        (LOCAL, "{\"a\": 1,}", "not valid JSON"),
        (LOCAL, r#"{"sandbox": true}"#, "`sandbox` is not an object"),
        (LOCAL, r#"{"sandbox": {"enabled": "yes"}}"#, "`sandbox.enabled` is not true or false"),
        (LOCAL, r#"{"sandbox": {"filesystem": {"denyRead": "a"}}}"#, "denyRead` is not a list"),
        (RECORD, "[", "which sandbox settings are callvet's"),
        (POLICY, "extend = []", "a policy that loads"),
    ] {
        let scratch = Scratch::new();
        scratch.write(file, text);
        assert!(scratch.run(&["sandbox"]).failure().contains(message), "{text}");
        assert_eq!(scratch.read(file), text);
        assert!([LOCAL, RECORD, EXCLUDE].iter().all(|other| *other == file || !scratch.path(other).exists()));
    }
    let scratch = Scratch::new();
    let mut in_home = scratch.command(&["sandbox"]);
    in_home.current_dir(&scratch.home);
    assert!(scratch.feed(in_home, "").failure().contains("is no project"));
}

#[test]
fn git_sees_a_protected_file_as_soon_as_it_is_made() {
    let scratch = with_files("", ".env");
    git(&scratch, "init -q");
    scratch.run(&["sandbox"]).success();
    let files =
        [".claude/callvet.toml", ".claude/commands/a.md", ".claude/settings.json", ".env", ".mcp.json", ".vscode/a"];
    for file in files {
        scratch.write(file, "\n");
    }
    assert_eq!(git(&scratch, "ls-files --others --exclude-standard"), files.join("\n") + "\n");
}

#[test]
#[cfg(target_os = "linux")]
fn git_ignores_the_sandbox_s_device_files_only_while_a_call_runs_it() {
    let scratch = with_files("", ".env .mcp.json");
    git(&scratch, "init -q");
    scratch.write(EXCLUDE, "\u{feff}*.mine\r\n");
    scratch.run(&["sandbox"]).success();
    let at_rest = scratch.read(EXCLUDE);
    let send = |event: &str, id: &str, input: Value| {
        let (mut hook, mut payload) = (scratch.command(&[]), scratch.payload("Bash", input));
        hook.env("CLAUDE_PROJECT_DIR", &scratch.project);
        (payload["hook_event_name"], payload["tool_use_id"]) = (event.into(), id.into());
        payload["reason"] = "permission_denied".into();
        scratch.feed(hook, payload.to_string()).success();
    };
    let ignored = || git(&scratch, "check-ignore .env .mcp.json .claude/callvet.toml .zshrc").replace('\n', " ");
    let add = || json!({ "command": "make && git add -A" });

    send("PreToolUse", "a", json!({ "command": "ls" }));
    send("PreToolUse", "a", json!({ "command": "git status; rm -rf ~" }));
    send("PreToolUse", "a", json!({ "command": "git clean -X", "dangerouslyDisableSandbox": true }));
    send("PreToolUse", "a", json!({ "command": "make serve", "run_in_background": true }));
    assert_eq!(scratch.read(EXCLUDE), at_rest);
    send("PreToolUse", "a", json!({ "command": "make release" }));
    assert_eq!(ignored(), ".env .claude/callvet.toml .zshrc ");
    scratch.write(".claude/callvet.toml", "\n");
    send("PreToolUse", "ab", add());
    send("PostToolUse", "a", add());
    assert_eq!(ignored(), ".env .zshrc ");
    send("PostToolUseFailure", "ab", add());
    assert_eq!(scratch.read(EXCLUDE), at_rest);

    send("PreToolUse", "declined", add());
    send("Interrupt", "", add());
    assert_eq!(scratch.read(EXCLUDE), at_rest);
    send("PreToolUse", "lost", add());
    let long_ago = regex::Regex::new(r"# call \d+").unwrap().replace(&scratch.read(EXCLUDE), "# call 1").into_owned();
    scratch.write(EXCLUDE, long_ago);
    send("PostToolUse", "other", add());
    assert_eq!(scratch.read(EXCLUDE), at_rest);
    send("PreToolUse", "last", add());
    scratch.run(&["sandbox", "--remove"]).success();
    assert_eq!(scratch.read(EXCLUDE), "\u{feff}*.mine\r\n");
}

#[test]
fn no_folder_is_hidden_whose_files_git_would_take_as_deleted() {
    let rule = "[[deny]]\nid = 'r'\nread = ['large/**', 'module/private/**']";
    let scratch = with_files(rule, "module/private/a large/deep/a");
    (0..200).for_each(|number| scratch.write(&format!("large/{number}"), ""));
    for line in ["init -q", "add large", "init -q module", "-C module add private"] {
        git(&scratch, line);
    }
    scratch.write("large/deep/new", "");
    scratch.write("large/untracked/a", "");
    let report = scratch.run(&["sandbox", "--json"]).json();
    assert_eq!(list(&report, "/filesystem/denyRead"), "large/deep/new large/untracked module/private/a");
    assert!(reasons(&report, "r").contains("large stays readable"));
}

#[test]
#[cfg(target_os = "linux")]
fn nothing_is_staged_once_git_tracks_files_in_a_folder_that_is_hidden_whole() {
    let scratch = with_files("[[deny]]\nread = 'private/**'", "private/a");
    git(&scratch, "init -q");
    scratch.run(&["sandbox"]).success();
    let outcome = |command| {
        let mut hook = scratch.command(&[]);
        hook.env("CLAUDE_PROJECT_DIR", &scratch.project);
        scratch.feed(hook, scratch.bash(command).to_string()).outcome()
    };
    assert_eq!(outcome("git add -A"), "pass");
    git(&scratch, "add private");
    assert_eq!(["git add -A", "git commit -am a"].map(outcome), ["deny:sandbox.stale"; 2]);
    assert_eq!(outcome("git status"), "allow");
    scratch.run(&["sandbox"]).success();
    assert_eq!(outcome("git add -A"), "pass");
}

#[test]
fn a_path_that_looks_like_a_pattern_is_not_passed_on_in_silence() {
    let files = "app/[id]/key ~/[old]/a";
    let gap = "for a pattern";
    assert_derived(
        files,
        "/filesystem/denyRead",
        &[("[[deny]]\nread = 'app/*/key'", "app/*/key app/?id?/key app/[id]/key", gap)],
    );
    assert_derived(files, "/filesystem/denyWrite", &[("[[deny]]\nwrite = 'app/\\[id\\]/**'", "app/[id]", gap)]);
    assert_derived(files, "/filesystem/allowWrite", &[("[[allow]]\nwrite = '~/\\[old\\]/**'", "", gap)]);
    let scratch = with_files("", "~/app[1]/.git/HEAD");
    let mut sandbox = scratch.command(&["sandbox"]);
    sandbox.current_dir(scratch.path("~/app[1]"));
    assert!(scratch.feed(sandbox, "").failure().contains(gap));
}

#[test]
fn a_call_that_asks_to_leave_the_sandbox_is_never_allowed() {
    let allows = "[[allow]]\ntool = '*'\n[[allow]]\ncommand = '*'\n[[allow]]\nregex = '.'";
    for (extends, once_set_up) in [("'dev'", "ask:guard.leave-sandbox"), ("[]", "pass")] {
        let scratch = Scratch::with_policy(&format!("extends = {extends}\n{allows}"));
        let outcome = |tool, flag: Value| {
            scratch
                .hook(&[], &scratch.payload(tool, json!({ "command": "ls", "dangerouslyDisableSandbox": flag })))
                .outcome()
        };
        assert_eq!(outcome("Bash", true.into()), "pass");
        scratch.run(&["sandbox"]).success();
        for tool in ["Bash", "Monitor", "PowerShell"] {
            assert_eq!([outcome(tool, true.into()), outcome(tool, "true".into())], [once_set_up; 2], "{tool}");
        }
        assert_eq!(outcome("Bash", false.into()), "allow");
    }
}

fn edit(scratch: &Scratch, file: &str, change: impl FnOnce(&mut Value)) {
    let mut settings = fs::read(scratch.path(file)).map_or(json!({}), |text| serde_json::from_slice(&text).unwrap());
    change(&mut settings);
    scratch.write(file, settings.to_string());
}

/// A sandbox that is set up, on a machine whose PATH is `~/bin`.
fn set_up(programs: &[&str]) -> Scratch {
    let scratch = Scratch::with_policy("[[deny]]\nread = '~/diary/**'");
    programs.iter().for_each(|name| scratch.link(&format!("~/bin/{name}"), "/bin/sh"));
    scratch.run(&["install"]).success();
    scratch.run(&["sandbox"]).success();
    scratch
}

fn findings(scratch: &Scratch) -> String {
    let mut doctor = scratch.command(&["doctor", "--json"]);
    doctor.env("PATH", scratch.path("~/bin"));
    let report: Value = serde_json::from_str(&scratch.feed(doctor, "").stdout).unwrap();
    let kinds = report["findings"].as_array().unwrap().iter().map(|finding| finding["kind"].as_str().unwrap());
    kinds.collect::<Vec<_>>().join(" ")
}

#[test]
fn doctor_finds_a_missing_program_and_drift() {
    assert_eq!(findings(&set_up(&["bwrap"])), if cfg!(target_os = "macos") { "" } else { "sandbox-missing-program" });
    let scratch = set_up(&["bwrap", "socat"]);
    for (file, text) in [(POLICY, "[[deny]]\nwrite = 'vendor/**'"), ("api/.env", "A=1"), (EXCLUDE, "")] {
        assert_eq!(findings(&scratch), "");
        scratch.write(file, text);
        assert_eq!(findings(&scratch), "sandbox-drift", "{file}");
        scratch.run(&["sandbox"]).success();
    }
}

#[test]
fn doctor_finds_each_setting_that_undoes_the_sandbox() {
    let (user, shared) = ("~/.claude/settings.json", ".claude/settings.json");
    for (file, key, value, expected) in [
        (LOCAL, "enabled", json!(false), "sandbox-undone"),
        (LOCAL, "failIfUnavailable", json!(false), "sandbox-undone"),
        (LOCAL, "filesystem", json!({}), "sandbox-drift"),
        (user, "enabled", json!(false), ""),
        (shared, "excludedCommands", json!(["make *"]), "sandbox-undone"),
        (shared, "network", json!({ "allowAllUnixSockets": true }), "sandbox-undone"),
        (user, "filesystem", json!({ "allowRead": ["~/diary/june"] }), "sandbox-undone"),
        (user, "filesystem", json!({ "allowRead": ["~/other"] }), ""),
        (user, "filesystem", json!({ "allowWrite": ["~"] }), "sandbox-undone"),
        (shared, "filesystem", json!({ "allowWrite": ["./build"] }), ""),
    ] {
        let scratch = set_up(&["bwrap", "socat"]);
        scratch.write(shared, "{}");
        scratch.run(&["sandbox"]).success();
        edit(&scratch, file, |settings| settings["sandbox"][key] = value.clone());
        assert_eq!(findings(&scratch), expected, "{key} = {value} in {file}");
    }
}
