//! Combines binary problems into the metrics that were asked for.

use std::sync::Arc;

use super::across::{Samples, one_vs_one};
use super::plan::{Plan, Source};
use super::problem::{Patterns, measure};
use super::{Estimate, Line};
use crate::metrics::{Base, Value, mean};
use crate::ranking::{Part, Pattern, Scope, Totals};
use crate::{Result, parallel};

/// The binary problems of one set of rows.
#[derive(Default)]
pub struct Sheet {
    pub whole: Option<Line>,
    /// The classes or, on a binary task, the groups.
    pub members: Vec<Arc<Line>>,
    pub samples: Samples,
    pub sample_means: Vec<Value>,
    pub one_vs_one: Option<Value>,
}

impl Sheet {
    /// The sheet of a task with classes.
    pub fn of_classes(plan: &Plan, scope: Scope, patterns: &mut Patterns) -> Result<Self> {
        let mut line = |part| patterns.measure(plan, scope, part, None);
        let members = match scope.rows() {
            Some(rows) if rows.len <= Pattern::MOST_CELLS => {
                (0..rows.shape.width).map(Part::Column).map(&mut line).collect::<Result<_>>()?
            }
            _ => scope.each_class(|ranking| measure(plan, ranking, None).map(Arc::new))?,
        };
        let mut whole = plan.needs_whole().then(|| line(Part::Micro)).transpose()?.map(Arc::unwrap_or_clone);
        // The cells of a row are not independent, so the closed forms do not hold for them.
        whole.iter_mut().flat_map(|line| &mut line.estimates).for_each(|estimate| estimate.spread = None);
        let mut sheet = Self { whole, members, ..Self::default() };
        if let Some(rows) = scope.rows() {
            sheet.samples = Samples::new(&plan.across, &rows)?;
            sheet.sample_means = sheet.samples.means(rows.weights, plan.request.policy);
            sheet.one_vs_one = plan.sources.contains(&Source::OneVsOne).then(|| one_vs_one(&rows, &sheet.included()));
        }
        Ok(sheet)
    }

    pub fn included(&self) -> Vec<bool> {
        self.members.iter().map(|line| !line.left_out).collect()
    }

    /// Each member that counts, with its weight in a mean.
    pub fn weighed(&self, weighted: bool) -> impl Iterator<Item = (&Line, f64)> {
        self.members
            .iter()
            .filter(|line| !line.left_out)
            .map(move |line| (&**line, if weighted { line.totals.positives } else { 1.0 }))
    }

    pub fn estimate(&self, plan: &Plan, source: Source) -> Estimate {
        match source {
            Source::Whole(base) => self.whole.as_ref().expect("the plan needs it").estimates[base].clone(),
            Source::Mean { base, weighted } => mean(
                self.weighed(weighted).map(|(line, weight)| (line.estimates[base].value, weight)),
                plan.request.policy,
            )
            .into(),
            Source::Samples(base) => self.sample_means[base].into(),
            Source::OneVsOne => self.one_vs_one.expect("the plan needs it").into(),
        }
    }

    /// A line with an estimate for each metric. Each row is in `copies` of the members.
    pub fn summary(&self, plan: &Plan, copies: usize) -> Line {
        let totals = self.whole.as_ref().map(|whole| whole.totals).unwrap_or_else(|| {
            let mut totals = Totals::default();
            self.members.iter().for_each(|line| totals.add(&line.totals));
            totals
        });
        Line {
            rows: totals.rows() / copies as u64,
            totals,
            estimates: parallel::map(plan.sources.len(), self.members.len(), |metric| {
                self.estimate(plan, plan.sources[metric])
            })
            .into(),
            points: self.whole.as_ref().map(|whole| whole.points.clone()).unwrap_or_default(),
            left_out: totals.support() < plan.request.min_support,
        }
    }

    /// What a random ranking scores.
    pub fn chance(&self, plan: &Plan, metric: &Base, source: Source) -> Option<f64> {
        let of_line = |line: &Line, base: usize| {
            let level = if metric.is("auc") { 0.5 } else { line.totals.prevalence() };
            Value::from(line.estimates[base].value.number.map(|_| level))
        };
        let chance = match source {
            _ if !metric.is("auc") && !metric.is("ap") => return None,
            Source::Whole(base) => of_line(self.whole.as_ref()?, base),
            Source::Mean { base, weighted } => {
                mean(self.weighed(weighted).map(|(line, weight)| (of_line(line, base), weight)), plan.request.policy)
            }
            Source::Samples(_) | Source::OneVsOne => return metric.is("auc").then_some(0.5),
        };
        chance.number.ok()
    }
}
