//! How sure a number is: variances, resampling, intervals and tests.

pub mod delong;
mod draws;
mod jackknife;
mod replicates;
mod significance;

pub use draws::Units;
pub use jackknife::Jackknife;
pub use replicates::{Adjustments, Replicates};
pub use significance::{Test, holm};

use statrs::distribution::{ContinuousCDF, Normal};

use crate::metrics::Undefined;
use crate::ranking::Totals;

/// How intervals are to be made.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub level: f64,
    /// Symmetric intervals, in place of those on the logit scale.
    pub wald: bool,
    /// Resample even where there is a closed form.
    pub always_resample: bool,
    pub resamples: usize,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Delong,
    Jackknife,
    Bootstrap,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Delong => "delong",
            Self::Jackknife => "jackknife",
            Self::Bootstrap => "bootstrap",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: f64,
    pub high: f64,
    pub se: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub bounds: Result<Bounds, Undefined>,
    pub level: f64,
    pub method: Method,
    /// Resamples on which the metric had no value.
    pub undefined_draws: usize,
}

impl Interval {
    /// The interval of a proportion `value` with the given variance.
    pub fn closed_form(value: f64, variance: Result<f64, Undefined>, method: Method, settings: &Settings) -> Self {
        let bounds = variance.and_then(varies).and_then(|se| {
            let reach = normal_quantile(0.5 + settings.level / 2.0) * se;
            let [low, high] = match settings.wald {
                true => [(value - reach).max(0.0), (value + reach).min(1.0)],
                false if value <= 0.0 || value >= 1.0 => return Err(Undefined::NoVariation),
                false => [-reach, reach]
                    .map(|reach| 1.0 / (1.0 + (1.0 - value) / value * (-reach / (value * (1.0 - value))).exp())),
            };
            Ok(Bounds { low, high, se })
        });
        Self { bounds, level: settings.level, method, undefined_draws: 0 }
    }
}

pub fn normal_quantile(probability: f64) -> f64 {
    Normal::standard().inverse_cdf(probability)
}

/// A variance needs two rows of each side.
pub fn enough_rows(totals: &Totals) -> Result<(), Undefined> {
    if totals.support() < 2 { Err(Undefined::TooFewRows) } else { Ok(()) }
}

/// The standard error, unless it is only rounding.
fn varies(variance: f64) -> Result<f64, Undefined> {
    if variance > 1e-30 { Ok(variance.sqrt()) } else { Err(Undefined::NoVariation) }
}
