//! The hook's flags, which `install` also takes and hands on.

use std::ffi::OsString;

use clap::{Args, ValueEnum};

use crate::host::Host;

#[derive(Args, Clone, Debug, Default, PartialEq, Eq)]
pub struct HookFlags {
    /// The coding agent that calls the hook, if it is not Claude Code
    #[arg(long, value_name = "NAME")]
    pub host: Option<Host>,
    /// Use this policy, trusted, in place of the user's and the project's
    #[arg(long, value_name = "FILE", value_parser = not_empty)]
    pub policy: Option<String>,
    /// Judge every call as this agent's, as well as that of the agent that the host names
    #[arg(long, value_name = "NAME", value_parser = not_empty)]
    pub agent: Option<String>,
    /// Where the host gives no sign either way, take the session to be one that `defer` can park
    #[arg(long)]
    pub headless: bool,
    /// Also approve the host's own prompts for calls that the policy allows
    #[arg(long)]
    pub approve_prompts: bool,
}

fn not_empty(value: &str) -> Result<String, &'static str> {
    if value.is_empty() { Err("it is empty") } else { Ok(value.into()) }
}

impl HookFlags {
    /// Reads a command line that holds nothing but these flags, without the cost of starting clap.
    /// `None` leaves anything else, mistakes included, to clap.
    pub fn recognize(mut arguments: impl Iterator<Item = OsString>) -> Option<Self> {
        let mut flags = Self::default();
        while let Some(argument) = arguments.next() {
            let argument = argument.to_str()?;
            let (name, attached) =
                argument.split_once('=').map_or((argument, None), |(name, value)| (name, Some(value)));
            let mut value = || match attached {
                Some(value) => not_empty(value).ok(),
                None => not_empty(arguments.next()?.to_str().filter(|value| !value.starts_with('-'))?).ok(),
            };
            let repeated = match (name, attached) {
                ("--host", _) => flags.host.replace(Host::from_str(&value()?, false).ok()?).is_some(),
                ("--policy", _) => flags.policy.replace(value()?).is_some(),
                ("--agent", _) => flags.agent.replace(value()?).is_some(),
                ("--headless", None) => std::mem::replace(&mut flags.headless, true),
                ("--approve-prompts", None) => std::mem::replace(&mut flags.approve_prompts, true),
                _ => return None,
            };
            if repeated {
                return None;
            }
        }
        Some(flags)
    }

    /// The command line that gives these flags.
    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = Vec::new();
        arguments.extend(self.host.into_iter().flat_map(|host| ["--host".into(), host.name()]));
        for (name, value) in [("--policy", &self.policy), ("--agent", &self.agent)] {
            match value {
                Some(value) if value.starts_with('-') => arguments.push(format!("{name}={value}")),
                Some(value) => arguments.extend([name.into(), value.clone()]),
                None => {}
            }
        }
        arguments.extend(self.headless.then(|| "--headless".into()));
        arguments.extend(self.approve_prompts.then(|| "--approve-prompts".into()));
        arguments
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct ByClap {
        #[command(flatten)]
        flags: HookFlags,
    }

    fn recognize<'a>(words: impl IntoIterator<Item = &'a str>) -> Option<HookFlags> {
        HookFlags::recognize(words.into_iter().map(Into::into))
    }

    #[test]
    fn the_short_cut_agrees_with_clap_and_with_its_own_output() {
        for line in [
            "",
            "--policy p.toml --agent a --headless --approve-prompts",
            "--approve-prompts --agent=-a --policy=a=b",
            "--host codex",
            "--host=cursor --host=codex",
            "--host Codex",
            "--policy",
            "--policy=",
            "--policy --headless",
            "--policy a --policy b",
            "--headless --headless",
            "--headless=yes",
            "--head",
            "install",
        ] {
            let by_clap = ByClap::try_parse_from(["callvet"].into_iter().chain(line.split_whitespace())).ok();
            let flags = recognize(line.split_whitespace());
            assert_eq!(flags, by_clap.map(|parsed| parsed.flags), "{line}");
            if let Some(flags) = flags {
                assert_eq!(recognize(flags.arguments().iter().map(String::as_str)), Some(flags), "{line}");
            }
        }
    }
}
