//! Says that a run was interrupted, and never lets that leave half a file.

use std::sync::{Mutex, MutexGuard, PoisonError};

static PUBLISHING: Mutex<()> = Mutex::new(());

/// An interrupt waits until this is dropped.
pub fn deferred() -> MutexGuard<'static, ()> {
    PUBLISHING.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
pub fn watch() {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
    // Catching SIGXFSZ turns a file-size limit into an error that the writer can report.
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ]) else { return };
    let _ = std::thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            let _no_more_files = deferred();
            super::progress_bar::clear();
            super::console::tell("error", "interrupted before the work was done");
            // Dying of the signal itself lets a shell loop stop too.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

#[cfg(not(unix))]
pub fn watch() {}
