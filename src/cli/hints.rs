//! Tips for the slips in usage that clap cannot see through.

use std::path::Path;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Command, CommandFactory};

use super::args::Cli;
use crate::phrase::shell_word;

pub fn added(mut error: clap::Error) -> clap::Error {
    let word = |kind| error.get(kind).map(ToString::to_string);
    let hint = match error.kind() {
        ErrorKind::InvalidSubcommand => word(ContextKind::InvalidSubcommand).and_then(for_file),
        ErrorKind::UnknownArgument => word(ContextKind::InvalidArg).and_then(for_flag),
        _ => None,
    };
    if let Some(hint) = hint {
        // A flag that only looks alike, as --max does beside --max-drop, means something else.
        error.remove(ContextKind::SuggestedArg);
        error.remove(ContextKind::Usage);
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![hint.into()]));
    }
    error
}

/// Someone who gives a file where the command belongs most likely wants it evaluated.
fn for_file(word: String) -> Option<String> {
    Path::new(&word).exists().then(|| format!("to evaluate that file, run: rocap eval {}", shell_word(&word)))
}

fn for_flag(flag: String) -> Option<String> {
    let spellings = |arg: &clap::Arg| {
        [arg.get_long().map(|long| format!("--{long}")), arg.get_short().map(|short| format!("-{short}"))]
    };
    let has_it = |command: &&Command| command.get_arguments().flat_map(spellings).flatten().any(|known| known == flag);
    let cli = Cli::command();
    let commands: Vec<&str> = cli.get_subcommands().filter(has_it).map(Command::get_name).collect();
    (!commands.is_empty()).then(|| format!("{flag} goes after one of these commands: {}", commands.join(", ")))
}
