//! x
#![allow(dead_code)]
mod error; mod inference; mod input; mod metrics; mod parallel; mod phrase; mod progress; mod ranking; mod score; mod sum;
pub use error::{Error, Result};
