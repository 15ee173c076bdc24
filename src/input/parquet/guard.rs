//! The `parquet` crate panics on some damaged files, so its panics are turned into errors and not printed.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::errors::ParquetError;

use crate::{Error, Result};

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
}

pub fn guarded<T>(work: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    static QUIETEN: std::sync::Once = std::sync::Once::new();
    QUIETEN.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !GUARDED.get() {
                usual(panic)
            }
        }));
    });
    GUARDED.set(true);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    GUARDED.set(false);
    let cause = match outcome {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "its pages cannot be decoded".to_owned(),
    };
    Err(Error::new(format!("the Parquet file is cut off or damaged ({cause})")).remedy("copy or write it again"))
}
