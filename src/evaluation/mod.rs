//! Rankings to findings: which metrics on which rows, their intervals, comparisons and gates.

mod across;
mod breakdown;
mod comparison;
mod data;
mod gates;
mod histogram;
mod notes;
mod outcome;
mod plan;
mod problem;
mod request;
mod resampling;
mod series;
mod sheet;
mod subject;
mod trace;

pub use breakdown::{Breakdown, Kind};
pub use comparison::Comparison;
pub use data::Data;
pub use gates::{Check, Failure, Gate, Rule, Verdict};
pub use histogram::Histogram;
pub use outcome::{Estimate, Line, Outcome};
pub use request::{NamedPoint, Pairing, Request};
pub use series::Series;
pub use trace::{Trace, Tracing};

use crate::input::{Input, Options};
use crate::{Error, Result};
use subject::Subject;

/// Everything that a run found, ready to be shown.
#[derive(Default)]
pub struct Findings {
    pub outcomes: Vec<Outcome>,
    pub points: Vec<NamedPoint>,
    pub comparisons: Vec<Comparison>,
    pub verdicts: Vec<Verdict>,
    pub notes: Vec<String>,
}

impl Findings {
    /// Evaluates each input on its own, holding one at a time.
    pub fn of_each(inputs: &[Input], options: &Options, request: &Request) -> Result<Self> {
        let mut outcomes = Vec::new();
        for input in inputs {
            let data = Data::load(input, inputs.len(), options, request)?;
            for subject in Subject::all(&data, request, inputs.len())? {
                outcomes.push(subject.evaluate(0)?);
            }
        }
        Self::concluded(outcomes, Vec::new(), request)
    }

    /// Evaluates data sets that are all at hand, and compares their models if the request pairs them.
    pub fn of_all(sets: &[Data], request: &Request) -> Result<Self> {
        let mut subjects = Vec::new();
        for data in sets {
            subjects.extend(Subject::all(data, request, sets.len())?);
        }
        if request.pairing.is_some() && subjects.len() < 2 {
            return Err(Error::new("there is only one model, and so nothing to compare")
                .remedy("give two files, or two score columns with --score A,B"));
        }
        // Paired models must meet the same draws, and unpaired ones must not.
        let stream = |index: usize| if request.pairing == Some(Pairing::Unpaired) { index as u64 } else { 0 };
        let evaluate = |(index, subject): (usize, &Subject)| subject.evaluate(stream(index));
        let outcomes = subjects.iter().enumerate().map(evaluate).collect::<Result<Vec<_>>>()?;
        let comparisons = match request.pairing {
            Some(pairing) => comparison::against_first(&subjects, &outcomes, pairing)?,
            None => Vec::new(),
        };
        Self::concluded(outcomes, comparisons, request)
    }

    fn concluded(outcomes: Vec<Outcome>, comparisons: Vec<Comparison>, request: &Request) -> Result<Self> {
        let verdicts = gates::judge(request, &outcomes, &comparisons)?;
        let notes = notes::about(&outcomes, request);
        Ok(Self { outcomes, points: request.points.clone(), comparisons, verdicts, notes })
    }

    /// Without those that serve only a gate.
    pub fn shown_comparisons(&self) -> impl Iterator<Item = &Comparison> + Clone {
        self.comparisons.iter().filter(|comparison| comparison.metric < self.outcomes[0].shown)
    }

    pub fn passed(&self) -> bool {
        self.verdicts.iter().all(Verdict::passed)
    }
}
