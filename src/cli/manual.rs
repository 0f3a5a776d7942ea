//! `callvet completions` and `callvet man`, both made from the definition that parses the command line.

use clap::{Args, Command};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::outcome::{Context, Outcome};
use super::print;

#[derive(Args)]
pub struct Completions {
    /// The shell that is to load the script
    shell: Shell,
}

pub fn completions(Completions { shell }: &Completions, mut definition: Command) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(*shell, &mut definition, env!("CARGO_PKG_NAME"), &mut script);
    show(&script)
}

/// One page for all, since no package manager is there to install a page for each command.
pub fn man(definition: Command) -> Outcome {
    let mut definition = definition.disable_help_subcommand(true);
    definition.build();
    show(&page(&definition).context("cannot make the page")?)
}

fn page(definition: &Command) -> std::io::Result<Vec<u8>> {
    let (mut page, whole) = (Vec::new(), Man::new(definition.clone()));
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    whole.render_synopsis_section(&mut page)?;
    whole.render_description_section(&mut page)?;
    whole.render_options_section(&mut page)?;
    Roff::new().control("SH", ["COMMANDS"]).to_writer(&mut page)?;
    for command in definition.get_subcommands().filter(|command| !command.is_hide_set()) {
        let about = command.get_long_about().or(command.get_about()).map(ToString::to_string).unwrap_or_default();
        Roff::new().control("SS", [command.get_name()]).text([roman(about)]).control("PP", []).to_writer(&mut page)?;
        let (mut sections, part) = (Vec::new(), Man::new(command.clone()));
        part.render_synopsis_section(&mut sections)?;
        part.render_options_section(&mut sections)?;
        let lines = sections.split_inclusive(|byte| *byte == b'\n');
        page.extend(lines.filter(|line| !line.starts_with(b".SH")).flatten());
    }
    whole.render_extra_section(&mut page)?;
    Ok(page)
}

fn show(text: &[u8]) -> Outcome {
    print::line(String::from_utf8_lossy(text).trim_end())
}
