//! Measures binary problems, and combines them into the metrics that were asked for.

use std::collections::hash_map::Entry;

use super::across::{Samples, one_vs_one};
use super::outcome::Spread;
use super::plan::{Plan, Source};
use super::{Estimate, Line};
use crate::inference::delong::Delong;
use crate::inference::{Interval, Jackknife, Method};
use crate::input::Weighting;
use crate::metrics::{Base, Value, mean};
use crate::ranking::{Part, Ranking, Scope, Totals};
use crate::{Result, parallel};

/// The binary problems of one set of rows.
#[derive(Default)]
pub struct Sheet {
    pub whole: Option<Line>,
    /// The classes or, on a binary task, the groups.
    pub members: Vec<Line>,
    pub samples: Vec<Value>,
    /// For each of `samples`, the rows that have no value.
    pub undefined_rows: Vec<usize>,
    pub one_vs_one: Option<Value>,
}

/// One pass over a ranking, for every base and point and the closed-form intervals.
/// `relevant` counts a TREC query's relevant documents.
pub fn measure(plan: &Plan, ranking: &dyn Ranking, relevant: Option<u64>) -> Result<Line> {
    let (request, battery) = (plan.request, &plan.battery);
    let totals = match relevant {
        Some(relevant) => Totals { positives: relevant as f64, retrieval: true, ..ranking.totals() },
        None => ranking.totals(),
    };
    let place =
        |method| battery.bases.iter().position(|base| relevant.is_none() && request.closed_form(base) == Some(method));
    let mut delong = place(Method::Delong).map(|base| (base, Delong::new(&totals)));
    let mut jackknife = place(Method::Jackknife).map(|base| (base, Jackknife::new(&totals)));
    let mut pass = battery.start(totals);
    ranking.scan(plan.detail(), &mut |steps| {
        pass.feed(steps);
        delong.iter_mut().for_each(|(_, delong)| delong.feed(steps));
        jackknife.iter_mut().for_each(|(_, jackknife)| jackknife.feed(steps));
        Ok(())
    })?;
    let readings = pass.finish();
    let points = request.points.iter().map(|named| readings.points[battery.point_index(named.point)]).collect();
    let mut line = Line { points, left_out: totals.support() < request.min_support, ..Line::from(readings) };
    let Some(settings) = &request.intervals else { return Ok(line) };
    let number = |base: usize| line.estimates[base].value.number;
    let variances = [
        delong.map(|(base, delong)| (base, Method::Delong, number(base).and_then(|_| delong.variance()))),
        jackknife
            .map(|(base, jackknife)| (base, Method::Jackknife, number(base).and_then(|ap| jackknife.variance(ap)))),
    ];
    for (base, method, variance) in variances.into_iter().flatten() {
        let estimate = &mut line.estimates[base];
        let interval = Interval::closed_form(estimate.number().unwrap_or(f64::NAN), variance, method, settings);
        estimate.spread = Some(Box::new(Spread { interval, variance: Some(variance), replicates: None }));
    }
    Ok(line)
}

/// The lines of very small groups, which can be ranked in only a few ways, by the counts in their steps.
#[derive(Default)]
pub struct Patterns(foldhash::HashMap<u64, Line>);

impl Patterns {
    const MOST_ROWS: u64 = 6;

    /// As [`measure`], but once for each pattern.
    pub fn measure(&mut self, plan: &Plan, ranking: &dyn Ranking, relevant: Option<u64>) -> Result<Line> {
        let totals = ranking.totals();
        let needs_scores = !plan.battery.cuts.is_empty() || !plan.request.points.is_empty();
        if totals.rows() > Self::MOST_ROWS
            || totals.weighting == Weighting::Weights
            || needs_scores
            || relevant.is_some()
        {
            return measure(plan, ranking, relevant);
        }
        let mut pattern = 0;
        ranking.walk(plan.detail(), &mut |steps| {
            pattern = steps
                .iter()
                .fold(pattern, |pattern, step| pattern << 8 | (16.0 * step.positives + step.negatives) as u64);
            Ok(())
        })?;
        Ok(match self.0.entry(pattern) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(measure(plan, ranking, None)?).clone(),
        })
    }
}

impl Sheet {
    /// The sheet of a task with classes.
    pub fn of_classes(plan: &Plan, scope: Scope) -> Result<Self> {
        let line = |ranking: &dyn Ranking| measure(plan, ranking, None);
        let members = scope.each_class(line)?;
        let mut whole = plan.needs_whole().then(|| scope.ranked(Part::Micro, line)).transpose()?;
        // The cells of a row are not independent, so the closed forms do not hold for them.
        whole.iter_mut().flat_map(|line| &mut line.estimates).for_each(|estimate| estimate.spread = None);
        let mut sheet = Self { whole, members, ..Self::default() };
        if let Some(rows) = scope.rows() {
            let samples = Samples::new(&plan.across, &rows)?;
            (sheet.samples, sheet.undefined_rows) =
                (samples.means(rows.weights, plan.request.policy), samples.undefined_rows());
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
            .map(move |line| (line, if weighted { line.totals.positives } else { 1.0 }))
    }

    pub fn estimate(&self, plan: &Plan, source: Source) -> Estimate {
        match source {
            Source::Whole(base) => self.whole.as_ref().expect("the plan needs it").estimates[base].clone(),
            Source::Mean { base, weighted } => mean(
                self.weighed(weighted).map(|(line, weight)| (line.estimates[base].value, weight)),
                plan.request.policy,
            )
            .into(),
            Source::Samples(base) => self.samples[base].into(),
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
