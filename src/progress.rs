//! How far the current stage has come, for a front end to show.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A long piece of work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// Counted in bytes. A pipe has no total.
    Reading(Option<u64>),
    Ranking,
    /// Counted in resamples.
    Resampling(u64),
}

static STAGE: Mutex<Stage> = Mutex::new(Stage::Reading(None));
static DONE: AtomicU64 = AtomicU64::new(0);

pub fn begin(stage: Stage) {
    *STAGE.lock().expect("no holder panics") = stage;
    DONE.store(0, Relaxed);
}

pub fn advance(amount: u64) {
    DONE.fetch_add(amount, Relaxed);
}

pub fn current() -> (Stage, u64) {
    (*STAGE.lock().expect("no holder panics"), DONE.load(Relaxed))
}
