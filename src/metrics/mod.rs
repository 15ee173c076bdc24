//! Steps to numbers. Every metric is written once, over steps, in a file of its own under `bases`.

mod average;
mod bases;
mod battery;
mod curve;
mod grammar;
mod one_vs_one;
mod point;
mod thinning;

pub use average::{Average, Policy, mean};
pub use bases::{BASES, rates};
pub use battery::{Battery, Pass, Readings};
pub use curve::{Corners, CurveKind, Vertex};
pub use grammar::{Argument, Base, Metric};
pub use one_vs_one::OneVsOne;
pub use point::{Confusion, Found, POINTS, Point};
pub use thinning::{Sketch, simplified};

use std::fmt;

use crate::ranking::{Step, Totals};

/// Everything that rocap knows about one base metric.
#[derive(Debug)]
pub struct Definition {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub meaning: &'static str,
    /// When to choose it.
    pub advice: &'static str,
    /// The tools or papers that give the same number.
    pub agrees: &'static str,
    pub better: Better,
    pub needs: Needs,
    /// It is the best of many thresholds, so it flatters the sample that it is measured on.
    pub optimistic: bool,
    pub formula: Formula,
}

impl Definition {
    /// The usual answers, for a definition to start from.
    const USUAL: Self = Self {
        name: "",
        aliases: &[],
        meaning: "",
        advice: "",
        agrees: "",
        better: Better::Higher,
        needs: Needs::BOTH,
        optimistic: false,
        formula: Formula::Rate(|_| f64::NAN),
    };

    /// How it is written, with a letter for its argument.
    pub fn usage(&self) -> String {
        let argument = match self.formula {
            Formula::Whole(_) => "",
            Formula::UpToRank(_) => "@K",
            Formula::UpToFpr(_) => "@F",
            Formula::Rate(_) => "@POINT",
        };
        format!("{}{argument}", self.name)
    }
}

/// How a metric is computed, and so which argument follows its `@`.
#[derive(Clone, Copy, Debug)]
pub enum Formula {
    Whole(fn(&Totals) -> Box<dyn Scan>),
    UpToRank(fn(&Totals, f64) -> Box<dyn Scan>),
    UpToFpr(fn(&Totals, f64) -> Box<dyn Scan>),
    Rate(fn(&Confusion) -> f64),
}

/// A metric part of the way through a ranking.
pub trait Scan: Send {
    /// Takes the next steps. Where a run of negatives is divided among steps must not change the result.
    fn feed(&mut self, steps: &[Step]);
    fn finish(&self) -> f64;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Better {
    Higher,
    Lower,
}

impl Better {
    /// Turns a change in the metric into a gain.
    pub fn sign(self) -> f64 {
        if self == Self::Higher { 1.0 } else { -1.0 }
    }
}

/// The sides without which a metric has no value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Needs {
    positives: bool,
    negatives: bool,
}

impl Needs {
    pub const BOTH: Self = Self { positives: true, negatives: true };
    pub const POSITIVES: Self = Self { positives: true, negatives: false };
    pub const NEGATIVES: Self = Self { positives: false, negatives: true };
    pub const NEITHER: Self = Self { positives: false, negatives: false };

    pub fn check(self, totals: &Totals) -> Result<(), Undefined> {
        if self.positives && totals.positives == 0.0 {
            Err(Undefined::NoPositives)
        } else if self.negatives && totals.negatives == 0.0 {
            Err(Undefined::NoNegatives)
        } else {
            Ok(())
        }
    }
}

/// Why there is no number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Undefined {
    NoPositives,
    NoNegatives,
    NothingToAverage,
    TooFewRows,
    TooFewUnits,
    NoVariation,
    TooFewDraws,
}

impl fmt::Display for Undefined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoPositives => "no positives",
            Self::NoNegatives => "no negatives",
            Self::NothingToAverage => "no class, group or row has a value to average",
            Self::TooFewRows => "fewer than two positives or two negatives",
            Self::TooFewUnits => "fewer than two groups or clusters to resample",
            Self::NoVariation => "the sample shows no variation, as with perfect separation",
            Self::TooFewDraws => "undefined in most resamples",
        })
    }
}

impl serde::Serialize for Undefined {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// What a metric came to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    pub number: Result<f64, Undefined>,
    /// No threshold met the target of its point, so nothing was called positive.
    pub unmet: bool,
}

impl From<Result<f64, Undefined>> for Value {
    fn from(number: Result<f64, Undefined>) -> Self {
        Self { number, unmet: false }
    }
}

/// The power of two that brings `total` near 1. Scaling by it is exact, and keeps products of extreme weights in range.
fn unit(total: f64) -> f64 {
    let exponent = (total.to_bits() >> 52).clamp(1, 2045);
    f64::from_bits((2046 - exponent) << 52)
}

/// A rate, where 0/0 is 0.
#[inline]
fn ratio(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}
