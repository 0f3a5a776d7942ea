//! A hostile disk, through the real binary: the hook never hangs, and never lets through what it would have stopped.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{Write, stderr};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use crate::support::Scratch;
use crate::support::scratch::outcome_in;

const USER: &str = "~/.config/callvet/policy.toml";
const PROJECT: &str = ".claude/callvet.toml";
const STATE: &str = "~/.local/state/callvet";
const DEV: &str = "extends = ['dev']";
const DEFERRING: &str = "[[defer]]\ncommand = 'make'";
const HEADLESS: &str = r#"exec "$0" --headless"#;
/// What `default` answers on any disk.
const USUAL: &str = "allow ls \n pass make \n ask:secrets.dotenv cat .env \n deny:catastrophe.wipe-home rm -rf ~";

/// It only ends a test that hangs.
const PATIENCE: Duration = Duration::from_secs(60);

/// What may stand where a file should be.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Trap {
    Loop,
    Fifo,
    Endless,
    Terminal,
    Huge,
    Folder,
}

const TRAPS: [Trap; 6] = [Trap::Loop, Trap::Fifo, Trap::Endless, Trap::Terminal, Trap::Huge, Trap::Folder];

impl Trap {
    fn set(self, scratch: &Scratch, name: &str) {
        let path = scratch.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let _absent = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        match self {
            Self::Loop => scratch.link(name, &path),
            Self::Fifo => assert!(Command::new("mkfifo").arg(path).status().unwrap().success()),
            Self::Endless => scratch.link(name, "/dev/zero"),
            Self::Terminal => scratch.link(name, "/dev/tty"),
            // Sparse, so it takes no room.
            Self::Huge => File::create(path).unwrap().set_len(64 << 30).unwrap(),
            Self::Folder => fs::create_dir(path).unwrap(),
        }
    }
}

/// The hook as a shell line starts it, with `$0` for the binary.
struct Hook<'a> {
    scratch: &'a Scratch,
    start: String,
}

impl<'a> Hook<'a> {
    fn new(scratch: &'a Scratch) -> Self {
        Self::started(scratch, r#"exec "$0""#)
    }

    fn started(scratch: &'a Scratch, start: &str) -> Self {
        Self { scratch, start: start.into() }
    }

    /// Run by a user whom permissions bind. For root, that takes a namespace in which it is someone else.
    fn unprivileged(scratch: &'a Scratch) -> Option<Self> {
        if scratch.home.metadata().unwrap().uid() != 0 {
            return Some(Self::new(scratch));
        }
        has_namespaces("file permissions").then(|| Self::started(scratch, r#"exec unshare --map-user=1000 "$0""#))
    }

    /// An outcome, or `refuse` for exit code 2.
    fn answer(&self, payload: &Value) -> String {
        let mut shell = assert_cmd::Command::new("/bin/sh");
        shell.args(["-c", &self.start, Scratch::BINARY]).current_dir(&self.scratch.project);
        shell.env_clear().env("HOME", &self.scratch.home).env("PATH", "/usr/bin:/bin");
        let output = shell.write_stdin(payload.to_string()).timeout(PATIENCE).output().unwrap();
        match output.status.code() {
            Some(0) if output.stdout.is_empty() => "pass".into(),
            Some(0) => {
                let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
                let field = |name| reply["hookSpecificOutput"][name].as_str().unwrap();
                outcome_in(field("permissionDecision"), field("permissionDecisionReason"))
            }
            Some(2) if output.stderr.starts_with(b"callvet refused") => "refuse".into(),
            _ => format!("{output:?}"),
        }
    }

    /// A line of the table is an answer and a command.
    #[track_caller]
    fn check(&self, circumstance: &str, table: &str) {
        for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let (expected, command) = line.split_once(' ').unwrap();
            assert_eq!(self.answer(&self.scratch.bash(command)), expected, "`{command}` with {circumstance}");
        }
    }
}

fn has_namespaces(test: &str) -> bool {
    let trial = Command::new("unshare").args(["--map-root-user", "--mount", "true"]).output();
    let works = trial.is_ok_and(|trial| trial.status.success());
    if !works {
        assert!(std::env::var_os("CALLVET_SKIP_NOTHING").is_none(), "the test of {test} needs user namespaces");
        // Unlike `eprintln!`, this shows although the test passes.
        stderr().write_all(format!("SKIPPED a test of {test}: there are no user namespaces\n").as_bytes()).unwrap();
    }
    works
}

fn set_mode(scratch: &Scratch, name: &str, mode: u32) {
    fs::set_permissions(scratch.path(name), Permissions::from_mode(mode)).unwrap();
}

/// Checks the table with each trap in each place.
#[track_caller]
fn with_traps(traps: &[Trap], dirs: &[&str], policy: &str, table: &str) {
    for (trap, place) in traps.iter().flat_map(|trap| dirs.iter().map(move |place| (trap, place))) {
        let scratch = Scratch::with_policy(policy);
        trap.set(&scratch, place);
        Hook::new(&scratch).check(&format!("{trap:?} at {place}"), table);
    }
}

#[test]
fn a_trap_for_a_policy_asks_about_everything_and_still_denies() {
    let table = "ask:broken ls \n deny:catastrophe.wipe-home rm -rf ~";
    with_traps(&TRAPS, &[USER, PROJECT], "", table);
    with_traps(&TRAPS, &["~/.config/callvet/more.toml"], "extends = ['more.toml']", table);
    with_traps(&[Trap::Loop], &["~/.config", "~/.config/callvet", ".claude"], "", table);
}

#[test]
fn a_trap_for_a_script_is_not_allowed_and_hides_nothing_else() {
    let small: Vec<_> = TRAPS.into_iter().filter(|trap| *trap != Trap::Huge).collect();
    let table = "pass sh run.sh \n pass . ./run.sh \n pass ./run.sh \n deny:catastrophe.wipe-home sh run.sh; rm -rf ~";
    with_traps(&small, &["run.sh"], "", table);
    with_traps(
        &[Trap::Huge],
        &["run.sh"],
        DEV,
        "ask:unreadable sh run.sh \n ask:unreadable ./run.sh \n deny:catastrophe.wipe-home sh run.sh; rm -rf ~",
    );
    with_traps(
        &[Trap::Fifo, Trap::Huge],
        &["run.sh"],
        "",
        "deny:catastrophe.wipe-home echo 'rm -rf ~' >> run.sh; sh run.sh",
    );
}

#[test]
fn a_trap_for_package_json_is_not_allowed() {
    let small: Vec<_> = TRAPS.into_iter().filter(|trap| *trap != Trap::Huge).collect();
    with_traps(&small, &["package.json"], DEV, "pass npm test \n deny:catastrophe.wipe-home npm test; rm -rf ~");
    with_traps(
        &[Trap::Huge],
        &["package.json"],
        DEV,
        "ask:unreadable npm test \n deny:catastrophe.wipe-home npm test; rm -rf ~",
    );
}

#[test]
fn a_trap_for_a_git_file_lifts_no_rule() {
    let policy = "[[deny]]\ncommand = 'git push'\nbranch = 'main'";
    let table = "deny:line1 git push origin main \n ask:git.reset-hard git reset --hard \n ask:git.discard-changes git checkout notes.txt";
    let files = [".git/config", ".git/packed-refs", ".git/commondir", ".git/worktrees/w/gitdir", "~/.gitconfig"];
    with_traps(&TRAPS, &files, policy, &format!("{table} \n deny:line1 git push"));
    with_traps(&TRAPS, &[".git", ".git/HEAD"], policy, &format!("{table} \n ask:line1? git push"));
}

#[test]
fn a_trap_in_the_state_folder_trusts_nothing_and_changes_no_verdict() {
    for (trap, name) in TRAPS.into_iter().flat_map(|trap| ["", "/trust.json"].map(|name| (trap, name))) {
        let scratch = Scratch::new();
        scratch.write(PROJECT, "[[allow]]\ncommand = 'make'");
        scratch.run(&["trust"]).success();
        Hook::new(&scratch).check("trust", "allow make");
        trap.set(&scratch, &format!("{STATE}{name}"));
        Hook::new(&scratch).check(&format!("{trap:?} at {STATE}{name}"), USUAL);
    }
}

#[test]
fn a_trap_for_the_log_changes_no_verdict() {
    with_traps(&TRAPS, &[&format!("{STATE}/log.jsonl"), &format!("{STATE}/log.1.jsonl")], "", USUAL);
}

#[test]
fn a_trap_among_the_requests_lets_no_deferred_call_through() {
    let dirs = ["", "/requests", "/requests/0.json", "/parked", "/parked/call-1"];
    for (trap, name) in TRAPS.into_iter().flat_map(|trap| dirs.map(|name| (trap, name))) {
        let scratch = Scratch::with_policy(DEFERRING);
        let hook = Hook::started(&scratch, HEADLESS);
        hook.check("a sound disk", "defer:line1 make");
        trap.set(&scratch, &format!("{STATE}{name}"));
        let answer = hook.answer(&scratch.bash("make"));
        assert!(["defer:line1", "refuse"].contains(&answer.as_str()), "{answer} with {trap:?} at {STATE}{name}");
    }
}

#[test]
fn a_lock_that_is_never_released_refuses_a_deferred_call() {
    let scratch = Scratch::with_policy(DEFERRING);
    let requests = scratch.path(&format!("{STATE}/requests"));
    fs::create_dir_all(&requests).unwrap();
    let holder = File::open(requests).unwrap();
    holder.lock().unwrap();
    Hook::started(&scratch, HEADLESS).check("a held lock", "allow ls \n refuse make");
}

#[test]
fn a_path_through_a_loop_is_not_allowed() {
    let table = "pass cat ring \n pass cat ring/x \n pass cd ring && cat x \n pass touch ring/x \n ask:secrets.dotenv cat ring/.env";
    with_traps(&[Trap::Loop], &["ring"], DEV, table);
    let scratch = Scratch::new();
    scratch.link("docs/again", "../docs");
    Hook::new(&scratch).check("a folder inside itself", "allow grep -r x docs \n allow ls docs/*/*/*/*");
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "macOS refuses a name that is not UTF-8")]
fn a_name_that_is_not_utf8_hides_no_secret() {
    let scratch = Scratch::new();
    let odd = OsStr::from_bytes(b"caf\xe9");
    scratch.write("docs/a.txt", "");
    let folder = scratch.path("docs").join(odd);
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join(".env"), "").unwrap();
    scratch.link("notes", folder.join(".env"));
    let table = r"
        allow cat docs/a.txt
        pass cat notes
        pass grep -r x docs
        pass cat docs/*/.e*
        ask:secrets.dotenv cat docs/$'caf\xe9'/.env
        pass grep -r x docs/$'caf\xe9'";
    Hook::new(&scratch).check("a Latin-1 folder", table);
}

#[test]
fn a_policy_that_may_not_be_read_asks_about_everything() {
    for place in [USER, "~/.config/callvet", "~/.config", PROJECT, ".claude"] {
        let scratch = Scratch::with_policy("");
        scratch.write(PROJECT, "");
        let Some(hook) = Hook::unprivileged(&scratch) else { return };
        set_mode(&scratch, place, 0o000);
        hook.check(place, "ask:broken ls \n deny:catastrophe.wipe-home rm -rf ~");
        set_mode(&scratch, place, 0o700);
    }
}

#[test]
fn a_folder_that_may_not_be_read_hides_no_secret() {
    let scratch = Scratch::with_policy(&format!("{DEV}\n[[deny]]\nwrite = 'locked/sub/**'"));
    scratch.write("~/.ssh/id_ed25519", "");
    scratch.link("locked/notes", scratch.path("~/.ssh/id_ed25519"));
    let Some(hook) = Hook::unprivileged(&scratch) else { return };
    set_mode(&scratch, "locked", 0o000);
    let table = "
        pass chmod 700 locked && cat locked/notes
        pass chmod 700 locked && cat locked/*
        pass chmod 700 locked && grep -R x .
        ask:secrets.dotenv cat locked/.env
        deny:line2 sudo touch locked/sub/x";
    hook.check("a locked folder", table);
    set_mode(&scratch, "locked", 0o700);
}

#[test]
fn a_missing_home_refuses_or_leaves_the_defaults() {
    let scratch = Scratch::new();
    for start in [r#"unset HOME; exec "$0""#, r#"HOME= exec "$0""#, r#"HOME=home exec "$0""#] {
        Hook::started(&scratch, start).check(start, "refuse ls \n refuse rm -rf /");
    }
    Hook::started(&scratch, r#"HOME=/dev/null exec "$0""#)
        .check("a device for a home", "ask:secrets.dotenv cat .env \n deny:catastrophe.wipe-system rm -rf /");
    Hook::started(&scratch, r#"HOME=$HOME/gone exec "$0""#).check("a home that is gone", USUAL);
}

#[test]
fn a_missing_working_folder_changes_no_verdict_or_refuses() {
    let scratch = Scratch::new();
    let hook = Hook::started(&scratch, r#"mkdir gone && cd gone && rmdir ../gone && exec "$0""#);
    hook.check("the hook's own folder gone", USUAL);
    let mut payload = scratch.bash("rm -rf ~");
    payload["cwd"] = scratch.path("gone/too").to_str().into();
    assert_eq!(hook.answer(&payload), "deny:catastrophe.wipe-home");
    payload.as_object_mut().unwrap().remove("cwd");
    assert_eq!(hook.answer(&payload), "refuse");
}

#[test]
fn a_state_folder_that_takes_no_more_refuses_only_what_it_must_record() {
    if !has_namespaces("a read-only or full disk") {
        return;
    }
    let scratch = Scratch::with_policy(DEFERRING);
    fs::create_dir_all(scratch.path(STATE)).unwrap();
    let read_only = format!("mount -t tmpfs -o ro none {STATE}");
    let full = format!("mount -t tmpfs -o size=4k none {STATE} && ! cat /dev/zero 2>&- > {STATE}/filler");
    for mount in [read_only, full] {
        let start = format!(r#"exec unshare --map-root-user --mount sh -c '{mount} && {HEADLESS}' "$0""#);
        Hook::started(&scratch, &start).check(&mount, &USUAL.replace("pass make", "refuse make"));
    }
}

#[test]
fn a_stop_that_cannot_be_written_becomes_a_refusal() {
    let scratch = Scratch::new();
    let full = cfg!(target_os = "linux").then_some("> /dev/full");
    for redirect in [">&-"].into_iter().chain(full) {
        let hook = Hook::started(&scratch, &format!(r#"exec "$0" {redirect}"#));
        hook.check(redirect, "pass make \n refuse cat .env \n refuse rm -rf ~");
    }
    Hook::started(&scratch, r#"exec "$0" <&-"#).check("a closed stdin", "refuse ls");
    Hook::started(&scratch, r#"exec "$0" 2>&-"#).check("a closed stderr", USUAL);
}
