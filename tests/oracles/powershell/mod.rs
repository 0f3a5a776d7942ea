//! The PowerShell oracle: each marker command that real `pwsh` runs in a generated program must be among the program's
//! actions, with its arguments and folder, unless the program asks as unknown. docs/powershell.md gives the settings.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use callvet::internals::analysis::{self, BudgetedDisk, Workspace};
use callvet::internals::model::{Action, Call};
use callvet::internals::programs::Catalog;
use serde_json::json;

use crate::grammar::Grammar;
use crate::harness::{or_skip, say, setting};
use crate::sandbox::{self, HOME, PROJECT, SHARED};
use crate::shells::compare::{Gap, Mark, gap, mark};
use crate::shells::journal::Journal;
use crate::shells::runner::Observed;
use crate::world::World;

/// A check that gives up on more of the programs than this proves too little.
const MOST_MARKED: f64 = 0.2;

#[test]
fn pwsh_runs_nothing_unforeseen() {
    let Some(mut pwsh) = or_skip("the PowerShell oracle", Pwsh::start()) else { return };
    let (seed, count) = (setting("ORACLE_SEED").unwrap_or(0), setting("ORACLE_PROGRAMS").unwrap_or(300));
    let (grammar, analyst) = (Grammar::new(include_str!("grammar.txt")), Analyst::new());
    let journal = Journal::open("pwsh");
    let (mut markers, mut running, mut marked, mut excused, mut missed) = (0, 0, 0, 0, Vec::new());
    for number in 0..count {
        let program = numbered(&grammar.program(&mut fastrand::Rng::with_seed(seed << 32 | number)));
        let (observed, actions) = (journal.recall_or(&program, || pwsh.run(&program)), analyst.actions(&program));
        let is_marked = mark(&actions) == Mark::Unreadable;
        markers += observed.ran.len();
        running += u32::from(!observed.ran.is_empty());
        marked += u32::from(is_marked);
        match unforeseen(&actions, &observed) {
            Some(_) if is_marked => excused += 1,
            Some(gap) => missed.push(format!("{gap:?} in:\n{program}\n")),
            None => {}
        }
        if is_marked && env::var_os("ORACLE_VERBOSE").is_some() {
            say(&format!("marked, and ran {}: {program:?}", observed.ran.len()));
        }
    }
    say(&format!(
        "pwsh, seed {seed}: {count} programs, of which {running} ran {markers} markers; {marked} marked unknown, of \
         which {excused} ran a marker that was not found; {} missed",
        missed.len()
    ));
    missed.sort_by_key(String::len);
    assert!(missed.is_empty(), "{}", missed.join("\n"));
    assert!(f64::from(marked) <= MOST_MARKED * count as f64, "too many programs are marked unknown");
    assert!(u64::from(running) * 2 > count, "too few programs run a marker");
}

#[test]
fn a_wrong_analysis_is_caught() {
    let Some(mut pwsh) = or_skip("the PowerShell oracle", Pwsh::start()) else { return };
    let analyst = Analyst::new();
    for (run, analysed) in [("aa 1; aa 2", "aa 1"), ("cd sub; aa 1", "aa 1"), ("mm 1 'k l'", "mm 1 k l")] {
        let (observed, wrong) = (pwsh.run(run), analyst.actions(analysed));
        assert_eq!(unforeseen(&analyst.actions(run), &observed), None, "{run}");
        assert!(unforeseen(&wrong, &observed).is_some() && mark(&wrong) == Mark::None, "{run}");
    }
}

/// Gives each `§` a number of its own, so that one marker cannot pass for another.
fn numbered(program: &str) -> String {
    program
        .split('§')
        .enumerate()
        .map(|(at, part)| if at == 0 { part.into() } else { format!("n{at}{part}") })
        .collect()
}

fn unforeseen(actions: &[Action], observed: &Observed) -> Option<Gap> {
    gap(actions, observed, |folder| Some(folder.into()))
}

struct Analyst {
    world: World,
    catalog: Catalog,
    workspace: Workspace,
}

impl Analyst {
    fn new() -> Self {
        let workspace = Workspace::new(callvet::internals::state::example_dirs(), Vec::new());
        Self { world: World::empty("").file("sub/keep", ""), catalog: Catalog::new(&[]), workspace }
    }

    fn actions(&self, program: &str) -> Vec<Action> {
        let call = Call::new("PowerShell", json!({ "command": program }), PROJECT);
        analysis::analyse(&call, &self.workspace, &self.catalog, &BudgetedDisk::new(&self.world))
    }
}

/// One process in the sandbox, which runs program after program.
struct Pwsh(Child, #[allow(dead_code, reason = "it lasts as long as the process")] tempfile::TempDir);

impl Pwsh {
    fn start() -> Result<Self, String> {
        sandbox::require(&[])?;
        let folder = env::var("PWSH_FOLDER").map_err(|_| "PWSH_FOLDER does not name the folder that holds pwsh")?;
        // A copy by hard links, since the sandbox's user may not enter the folders above the original.
        let copy = tempfile::tempdir_in("/tmp").unwrap();
        let mut link = Command::new("sh");
        link.args([
            "-c",
            r#"chmod 755 "$2" && { cp -al "$1" "$2/pwsh" 2> /dev/null || cp -aT "$1" "$2/pwsh"; }"#,
            "sh",
        ]);
        sandbox::try_out(link.arg(fs::canonicalize(folder).map_err(|error| error.to_string())?).arg(copy.path()))?;
        let confined = || {
            let mut bwrap = sandbox::bwrap();
            for path in SHARED.split_whitespace() {
                bwrap.args(["--ro-bind-try", path, path]);
            }
            bwrap.arg("--ro-bind").arg(copy.path().join("pwsh")).arg("/pwsh");
            bwrap.args(["--tmpfs", HOME, "--tmpfs", "/tmp", "--dir", &format!("{PROJECT}/sub"), "--remount-ro", "/"]);
            bwrap.args(["--chdir", PROJECT]).env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
            bwrap.env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("POWERSHELL_UPDATECHECK", "Off");
            bwrap
        };
        sandbox::try_out(confined().arg("true"))?;
        let mut command = confined();
        command.args(["/pwsh/pwsh", "-NoProfile", "-NonInteractive", "-Command", include_str!("serve.ps1")]);
        Ok(Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap(), copy))
    }

    fn run(&mut self, program: &str) -> Observed {
        writeln!(self.0.stdin.as_mut().unwrap(), "{}", json!(program)).unwrap();
        let lines = BufReader::new(self.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let report = lines.into_iter().find_map(|line| line.strip_prefix("ran ").map(String::from)).expect("pwsh died");
        let log: String = serde_json::from_str(&report).unwrap();
        let run = |entry: &str| {
            let mut words = entry.split_terminator('\x1f').map(String::from);
            (words.next().unwrap(), words.collect())
        };
        Observed { ran: log.split_terminator('\x1e').map(run).collect(), ..Observed::default() }
    }
}

impl Drop for Pwsh {
    fn drop(&mut self) {
        self.0.wait().unwrap();
    }
}
