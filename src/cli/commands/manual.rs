//! `metrics`, `completions` and `man`: the commands that describe rocap itself.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;

use crate::cli::args::Cli;
use crate::cli::console;
use crate::output::catalogue;

pub fn metrics(name: Option<String>) -> Result<()> {
    let style = console::style();
    let text = name.map_or_else(|| Ok(catalogue::overview(&style)), |name| catalogue::entry(&name, &style))?;
    console::print(|out| writeln!(out, "{text}"))
}

pub fn completions(shell: clap_complete::Shell) -> Result<()> {
    // The generator panics if its writer fails, as a closed pipe would.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "rocap", &mut script);
    console::print(|out| out.write_all(&script))
}

pub fn man(directory: Option<PathBuf>) -> Result<()> {
    let with_examples = |command: clap::Command| {
        let sections =
            [command.get_before_help(), command.get_after_help()].into_iter().flatten().map(ToString::to_string);
        // A line break alone would be filled over.
        let text = sections.collect::<Vec<_>>().join("\n").replace('\n', "\n\n");
        if text.is_empty() { command } else { command.after_long_help(text) }
    };
    let cli = with_examples(Cli::command()).mut_subcommands(with_examples);
    match directory {
        Some(directory) => std::fs::create_dir_all(&directory)
            .and_then(|()| clap_mangen::generate_to(cli, &directory))
            .with_context(|| format!("cannot write the man pages to {}", directory.display())),
        None => console::print(|out| clap_mangen::Man::new(cli).render(out)),
    }
}
