//! Shows progress on a terminal, once a run has passed a second.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::progress::{self, Stage};

/// `None` once it has been cleared.
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

pub fn show() {
    if !io::stderr().is_terminal() {
        return;
    }
    *BAR.lock().expect("no holder panics") = Some(ProgressBar::no_length());
    let _ = thread::Builder::new().spawn(|| {
        thread::sleep(Duration::from_secs(1));
        while BAR.lock().expect("no holder panics").as_ref().map(draw).is_some() {
            thread::sleep(Duration::from_millis(100));
        }
    });
}

pub fn clear() {
    if let Some(bar) = BAR.lock().expect("no holder panics").take() {
        bar.finish_and_clear();
    }
}

fn draw(bar: &ProgressBar) {
    let (stage, done) = progress::current();
    let (template, total) = match stage {
        Stage::Reading(Some(bytes)) => ("reading {wide_bar} {bytes}/{total_bytes}", bytes),
        Stage::Reading(None) => ("reading {spinner} {bytes}", done),
        Stage::Ranking => ("ranking {spinner} {elapsed}", done),
        Stage::Resampling(resamples) => ("resampling {wide_bar} {percent}%", resamples),
    };
    bar.set_style(ProgressStyle::with_template(template).expect("a valid template"));
    bar.update(|state| {
        state.set_len(total);
        state.set_pos(done.min(total));
    });
    bar.tick();
}
