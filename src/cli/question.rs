//! Questions for a person at a terminal.

use std::io::{self, IsTerminal, Write};

use super::outcome::{Context, Error, Outcome};
use super::print::{self, STRONG, paint};

pub fn is_possible() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// Asks until the reply is one of `answers` or its first letter. Enter gives `default`.
pub fn choose<'a>(question: &str, answers: &[&'a str], default: &'a str) -> Outcome<&'a str> {
    let question = format!("{} [{}, Enter for {default}] ", paint(STRONG, question), answers.join("/"));
    loop {
        let (mut stdout, mut reply) = (anstream::stdout(), String::new());
        stdout.write_all(question.as_bytes()).and_then(|()| stdout.flush()).context("cannot write the output")?;
        if io::stdin().read_line(&mut reply).context("cannot read the answer")? == 0 {
            print::line("")?;
            return Err(Error::new("there was no answer, so nothing changed"));
        }
        let reply = reply.trim().to_lowercase();
        match answers.iter().find(|answer| answer.starts_with(&reply)) {
            _ if reply.is_empty() => return Ok(default),
            Some(answer) => return Ok(answer),
            None => {}
        }
    }
}

pub fn confirm(question: &str, default: bool) -> Outcome<bool> {
    Ok(choose(question, &["yes", "no"], if default { "yes" } else { "no" })? == "yes")
}
