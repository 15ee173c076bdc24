//! Holds results to the bounds that the user set.

use super::{Comparison, Estimate, Kind, Outcome, Request};
use crate::metrics::{Better, Metric, Undefined};
use crate::phrase::quoted;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    Min,
    Max,
    MinEach,
    MaxDrop,
}

impl Rule {
    pub fn name(self) -> &'static str {
        match self {
            Self::Min => "min",
            Self::Max => "max",
            Self::MinEach => "min-each",
            Self::MaxDrop => "max-drop",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Gate {
    pub rule: Rule,
    pub metric: Metric,
    pub bound: f64,
}

/// One gate on one model.
pub struct Verdict {
    pub gate: Gate,
    pub outcome: usize,
    pub confident: bool,
    /// One, or for `--min-each` one for each class and group.
    pub checks: Vec<Check>,
}

#[derive(Clone, Copy)]
pub struct Check {
    /// A line of the outcome's classes or groups.
    pub member: Option<(Kind, usize)>,
    /// The metric, or for `--max-drop` its drop.
    pub value: Option<f64>,
    /// The value or, with `--confident`, the unfavourable end of its interval.
    pub tested: Option<f64>,
    pub failure: Option<Failure>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Beyond,
    Undefined(Undefined),
    NoInterval(Undefined),
    /// No threshold met the target of the metric's point.
    Unmet,
}

impl Gate {
    /// Reads `METRIC=VALUE`.
    pub fn parse(rule: Rule, text: &str) -> Result<Self> {
        let Some((metric, bound)) = text.rsplit_once('=').filter(|(metric, _)| !metric.ends_with(['<', '>'])) else {
            return Err(Error::new(format!("{} is not METRIC=VALUE", quoted(text))).remedy("write it like auc=0.9"));
        };
        let Some(bound) = bound.trim().parse().ok().filter(|bound: &f64| bound.is_finite()) else {
            return Err(Error::new(format!("the bound {} is not a finite number", quoted(bound)))
                .remedy("write it like auc=0.9"));
        };
        Ok(Self { rule, metric: metric.parse()?, bound })
    }

    pub fn is_floor(&self) -> bool {
        matches!(self.rule, Rule::Min | Rule::MinEach)
    }

    /// `ends` are those of the value's interval, if it is one of them that must pass.
    fn check(&self, value: Result<f64, Undefined>, ends: Option<Result<[f64; 2], Undefined>>, unmet: bool) -> Check {
        let tested = value.map_err(Failure::Undefined).and_then(|value| match ends {
            Some(ends) => ends
                .map(|[low, high]| if self.is_floor() { low.min(value) } else { high.max(value) })
                .map_err(Failure::NoInterval),
            None => Ok(value),
        });
        let failure = match tested {
            _ if unmet => Some(Failure::Unmet),
            Ok(tested) => {
                (!if self.is_floor() { tested >= self.bound } else { tested <= self.bound }).then_some(Failure::Beyond)
            }
            Err(failure) => Some(failure),
        };
        Check { member: None, value: value.ok(), tested: tested.ok(), failure }
    }

    fn check_estimate(&self, estimate: &Estimate, confident: bool) -> Check {
        let bounds = estimate.interval().map_or(Err(Undefined::TooFewUnits), |interval| interval.bounds);
        self.check(
            estimate.value.number,
            confident.then(|| bounds.map(|bounds| [bounds.low, bounds.high])),
            estimate.value.unmet,
        )
    }

    fn check_drop(&self, comparison: &Comparison, unmet: bool, confident: bool) -> Check {
        let better = self.metric.base.better();
        let drop = |difference: f64| 0.0 - better.sign() * difference;
        let ends = comparison.test.map(|test| [test.bounds.low, test.bounds.high].map(drop));
        let ends = ends.map(|[a, b]| if better == Better::Higher { [b, a] } else { [a, b] });
        self.check(comparison.difference.map(drop), confident.then_some(ends), unmet)
    }

    fn check_each(&self, outcome: &Outcome, metric: usize, confident: bool) -> Result<Vec<Check>> {
        let mut checks = Vec::new();
        for (breakdown, column) in
            outcome.breakdowns.iter().filter_map(|breakdown| Some((breakdown, breakdown.of_metric[metric]?)))
        {
            let counted = breakdown.lines.iter().enumerate().filter(|(_, line)| !line.left_out);
            checks.extend(counted.map(|(index, line)| Check {
                member: Some((breakdown.kind, index)),
                ..self.check_estimate(&line.estimates[column], confident)
            }));
        }
        if checks.is_empty() {
            let remedy = match outcome.breakdowns.iter().find(|breakdown| breakdown.of_metric[metric].is_some()) {
                Some(_) => "lower --min-support, which leaves them all out",
                None => "use --min for the overall value, or --by to form groups",
            };
            let cause = format!("--min-each {} has no class or group to test", self.metric.name);
            return Err(Error::new(cause).in_file(&outcome.about.file).remedy(remedy));
        }
        Ok(checks)
    }
}

impl Verdict {
    pub fn passed(&self) -> bool {
        self.failures().next().is_none()
    }

    pub fn failures(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| check.failure.is_some())
    }

    /// The check that is furthest from passing.
    pub fn worst(&self) -> &Check {
        let rank = |check: &Check| (check.failure.is_none(), check.tested.unwrap_or(f64::NEG_INFINITY));
        self.checks
            .iter()
            .min_by(|a, b| rank(a).partial_cmp(&rank(b)).expect("no value is NaN"))
            .expect("a verdict has a check")
    }
}

pub fn judge(request: &Request, outcomes: &[Outcome], comparisons: &[Comparison]) -> Result<Vec<Verdict>> {
    let (mut verdicts, confident) = (Vec::new(), request.confident);
    for gate in &request.gates {
        if gate.rule == Rule::MaxDrop && comparisons.is_empty() {
            return Err(Error::new("--max-drop has no second model to test")
                .remedy("give two files, or two score columns with --score A,B"));
        }
        for (index, outcome) in outcomes.iter().enumerate() {
            let metric = outcome
                .metrics
                .iter()
                .position(|metric| metric.name == gate.metric.name)
                .expect("each gate's metric is measured");
            let estimate = &outcome.overall.estimates[metric];
            let checks = match gate.rule {
                Rule::Min | Rule::Max => vec![gate.check_estimate(estimate, confident)],
                Rule::MinEach => gate.check_each(outcome, metric, confident)?,
                Rule::MaxDrop => match comparisons
                    .iter()
                    .find(|found| (found.model, found.metric, found.group) == (index, metric, None))
                {
                    Some(comparison) => vec![gate.check_drop(comparison, estimate.value.unmet, confident)],
                    None => continue,
                },
            };
            verdicts.push(Verdict { gate: gate.clone(), outcome: index, confident, checks });
        }
    }
    Ok(verdicts)
}
