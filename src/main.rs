//! The `rocap` command.

#[cfg(target_os = "linux")]
mod huge_pages;

fn main() -> std::process::ExitCode {
    rocap::cli::run(std::env::args_os())
}
