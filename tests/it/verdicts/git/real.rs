//! A scratch repository that real git has made.

use std::process::Command;

use callvet::internals::analysis::BudgetedDisk;
use callvet::internals::git::{Repositories, Repository};
use callvet::internals::model::{BaseDirs, Call};
use callvet::internals::policy::{self, Evaluation, Policy};
use callvet::internals::state::{Machine, RealDisk};

use crate::support::Scratch;
use crate::support::world::layer;

pub struct Real(pub Scratch);

impl Real {
    /// Runs `script` in an empty project folder.
    pub fn new(script: &str) -> Self {
        let real = Self(Scratch::new());
        std::fs::remove_dir_all(real.0.path(".git")).unwrap();
        real.0.write("~/.gitconfig", "[user]\nname = a\nemail = a@example.com\n[init]\ndefaultBranch = main\n");
        // A recent git would go on writing to .git in the background.
        real.0.write("~/.config/git/config", "[maintenance]\nauto = false\n");
        real.sh(script);
        real
    }

    /// All that a script prints, and whether it succeeded.
    pub fn run(&self, script: &str) -> (String, bool) {
        let mut command = Command::new("sh");
        command.args(["-ec", script]).current_dir(&self.0.project).env_clear().env("HOME", &self.0.home);
        let output = command.env("PATH", std::env::var("PATH").unwrap()).output().unwrap();
        (String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(), output.status.success())
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let (output, succeeded) = self.run(script);
        assert!(succeeded, "{script}: {output}");
        output
    }

    pub fn lines(&self, script: &str) -> Vec<String> {
        self.sh(script).lines().map(String::from).collect()
    }

    fn dirs(&self) -> BaseDirs {
        let dirs = Machine::with_home(self.0.home.to_str().unwrap()).dirs(self.0.project.to_str().unwrap());
        BaseDirs { created: Some(format!("{}/created", dirs.home)), ..dirs }
    }

    pub fn read<T>(&self, read: impl FnOnce(&Repository) -> T) -> T {
        let (dirs, mut disk) = (self.dirs(), BudgetedDisk::new(&RealDisk));
        disk.git = Repositories::new(&RealDisk, Some(&dirs));
        read(&disk.repository(&dirs.project).unwrap())
    }

    pub fn judge(&self, policy: &str, command: &str) -> Evaluation {
        let (dirs, policy) = (self.dirs(), Policy { trusted: layer(policy), ..Policy::default() });
        policy::judge(&Call::bash(command, &dirs.project), &policy, &dirs, &RealDisk)
    }

    /// Each line is a verdict and a command. `rule` must decide every stop.
    #[track_caller]
    pub fn check(&self, policy: &str, rule: &str, table: &str) {
        let wrong = table.lines().filter_map(|line| {
            let (expected, command) = line.trim().split_once(' ')?;
            let found = self.judge(policy, command.trim());
            let expected = if matches!(expected, "allow" | "pass") { expected } else { &format!("{expected}:{rule}") };
            let is_right = crate::support::outcome(&found).trim_end_matches('?') == expected;
            (!is_right).then(|| format!("{}\n    got {}: {}", line.trim(), found.verdict, found.reason()))
        });
        let wrong: Vec<_> = wrong.collect();
        assert!(wrong.is_empty(), "wrong verdicts:\n{}", wrong.join("\n"));
    }
}
