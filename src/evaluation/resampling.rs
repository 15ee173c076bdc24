//! Bootstrap intervals for a problem, for a task with classes, and for a mean over groups.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::across::OneVsOnePlaces;
use super::outcome::Spread;
use super::plan::Plan;
use super::sheet::Sheet;
use super::{Estimate, Line, Pairing};
use crate::inference::{Adjustments, Interval, Method, Replicates, Settings, Units, enough_rows};
use crate::input::{Budget, Rows};
use crate::metrics::{Base, Pass, Readings, Undefined, Value, mean};
use crate::parallel;
use crate::ranking::{Lineup, Part, Resamples};

/// From this many groups on, it may repay counting those that are alike.
const MANY_GROUPS: usize = if cfg!(test) { 100 } else { 100_000 };

/// One sequence of draws.
#[derive(Clone, Copy)]
pub struct Resampler<'a> {
    pub plan: &'a Plan<'a>,
    pub settings: &'a Settings,
    pub budget: Budget,
    pub stream: u64,
}

/// What the resamples were made of.
enum Drawn<'a> {
    /// Rows or clusters, on which the base was measured again.
    Rows(&'a Units<'a>, &'a Base),
    Groups,
}

/// A group's value, and its weight in a mean.
type Member = (Value, f64);

fn or_nan(value: Value) -> f64 {
    value.number.unwrap_or(f64::NAN)
}

/// The replicates of each of the values that a draw gave, in turn.
fn columns(draws: &Result<Vec<Vec<f64>>, Undefined>) -> impl Iterator<Item = Result<Replicates, Undefined>> {
    (0..).map(|index| Ok(Replicates(draws.as_ref().map_err(|&why| why)?.iter().map(|draw| draw[index]).collect())))
}

impl Resampler<'_> {
    /// Gives intervals to the `bases` of one model's line.
    pub fn problem(&self, rows: &Rows, model: usize, line: &mut Line, bases: &[usize]) {
        let units = Units::of(rows);
        let draws = enough_rows(&line.totals).and_then(|()| units.enough()).map(|()| {
            let lineup = self.lineup(rows, Part::Column(model));
            let values = |drawn: Readings| bases.iter().map(|&base| or_nan(drawn.values[base])).collect();
            self.resample(&units, |resamples| self.reweighed(&lineup, resamples).map(values).collect())
        });
        for (&base, replicates) in bases.iter().zip(columns(&draws)) {
            let drawn = Drawn::Rows(&units, &self.plan.battery.bases[base]);
            self.attach(&mut line.estimates[base], replicates, drawn, true);
        }
    }

    /// Gives intervals to every metric of `summary`, and to the `bases` of each class. A row's cells stay together.
    pub fn classes(&self, rows: &Rows, sheet: &mut Sheet, summary: &mut Line, bases: &[usize]) {
        let (plan, units) = (self.plan, Units::of(rows));
        let values = |drawn: Sheet| {
            let overall = plan.sources.iter().map(|&source| drawn.estimate(plan, source).value);
            let of_classes = drawn.members.iter().flat_map(|line| bases.iter().map(|&base| line.estimates[base].value));
            overall.chain(of_classes).map(or_nan).collect()
        };
        let draws = units.enough().map(|()| {
            let sheets = self.sheets(rows, sheet, !bases.is_empty() || plan.means() > 0);
            self.resample(&units, |resamples| sheets(resamples).into_iter().map(values).collect())
        });
        let mut columns = columns(&draws);
        for ((estimate, metric), replicates) in summary.estimates.iter_mut().zip(&plan.metrics).zip(&mut columns) {
            self.attach(estimate, replicates, Drawn::Rows(&units, &metric.base), true);
        }
        for line in sheet.members.iter_mut().filter(|_| !bases.is_empty()).map(Arc::make_mut) {
            for (&base, replicates) in bases.iter().zip(&mut columns) {
                let drawn = Drawn::Rows(&units, &plan.battery.bases[base]);
                self.attach(&mut line.estimates[base], enough_rows(&line.totals).and(replicates), drawn, false);
            }
        }
    }

    /// The means to measure `sheet` again on resamples of its rows.
    fn sheets(&self, rows: &Rows, sheet: &Sheet, with_classes: bool) -> impl Fn(&Resamples) -> Vec<Sheet> {
        let (classes, included) = (if with_classes { rows.shape.width } else { 0 }, sheet.included());
        let micro = sheet.whole.is_some().then(|| self.lineup(rows, Part::Micro));
        let classes = parallel::map(classes, rows.keys.len(), |class| self.lineup(rows, Part::Column(class)));
        let pairs = sheet.one_vs_one.map(|_| OneVsOnePlaces::new(rows));
        move |resamples| {
            let mut sheets: Vec<Sheet> = (0..resamples.lanes).map(|_| Sheet::default()).collect();
            for (lineup, &included) in classes.iter().zip(&included) {
                for (drawn, readings) in sheets.iter_mut().zip(self.reweighed(lineup, resamples)) {
                    drawn.members.push(Arc::new(Line { left_out: !included, ..readings.into() }));
                }
            }
            let wholes = micro.iter().flat_map(|micro| self.reweighed(micro, resamples));
            sheets.iter_mut().zip(wholes).for_each(|(drawn, readings)| drawn.whole = Some(readings.into()));
            let (mut weights, needs_rows) = (Vec::new(), pairs.is_some() || !sheet.sample_means.is_empty());
            for (lane, drawn) in sheets.iter_mut().enumerate().filter(|_| needs_rows) {
                resamples.reweighting.lane(lane, &mut weights);
                drawn.sample_means = sheet.samples.means(&weights, self.plan.request.policy);
                drawn.one_vs_one = pairs.as_ref().map(|pairs| pairs.value(rows, &weights, &included));
            }
            sheets
        }
    }

    /// Gives an interval to a mean over groups, by drawing whole groups.
    pub fn groups(&self, sheet: &Sheet, base: usize, weighted: bool, estimate: &mut Estimate) {
        let members: Vec<Member> =
            sheet.weighed(weighted).map(|(line, weight)| (line.estimates[base].value, weight)).collect();
        // A paired test needs the same groups drawn for both models, and not just as many of each kind.
        let kinds = (self.plan.request.pairing != Some(Pairing::Paired)).then(|| kinds(&members)).flatten();
        let (members, units) = match &kinds {
            Some((kinds, counts)) => (kinds, Units::counted(counts)),
            None => (&members, Units::plain(members.len())),
        };
        let means = |resamples: &Resamples| {
            let mut times = Vec::new();
            let of_lane = |lane| {
                resamples.reweighting.lane(lane, &mut times);
                let drawn = members.iter().zip(&times).map(|(&(value, weight), times)| (value, weight * times));
                or_nan(mean(drawn, self.plan.request.policy))
            };
            (0..resamples.lanes).map(of_lane).collect()
        };
        let replicates = units.enough().map(|()| Replicates(self.resample(&units, means)));
        self.attach(estimate, replicates, Drawn::Groups, true);
    }

    fn resample<T: Send>(&self, units: &Units, measure: impl Fn(&Resamples) -> Vec<T> + Sync) -> Vec<T> {
        units.resample(self.settings, self.stream, self.budget, measure)
    }

    fn lineup(&self, rows: &Rows, part: Part) -> Lineup {
        Lineup::new(rows, part, &self.plan.battery.cuts)
    }

    fn reweighed(&self, lineup: &Lineup, resamples: &Resamples) -> impl Iterator<Item = Readings> {
        lineup.scan(resamples, |totals| self.plan.battery.start(totals), Pass::feed).map(Pass::finish)
    }

    /// An interval in closed form stays. The replicates are kept if a comparison may need them.
    fn attach(&self, estimate: &mut Estimate, replicates: Result<Replicates, Undefined>, drawn: Drawn, compared: bool) {
        let level = self.settings.level;
        let adjustments = |value: f64| match drawn {
            Drawn::Rows(units, base) => {
                Adjustments { for_skew: units.clusters().is_some(), for_optimism: base.optimistic().then_some(value) }
            }
            Drawn::Groups => Adjustments { for_skew: true, for_optimism: None },
        };
        let resampled = || match (estimate.value.number, &replicates) {
            (Err(why), _) | (_, &Err(why)) => {
                Interval { bounds: Err(why), level, method: Method::Bootstrap, undefined_draws: 0 }
            }
            (Ok(value), Ok(replicates)) => replicates.interval(level, adjustments(value)),
        };
        let interval = estimate.interval().copied().unwrap_or_else(resampled);
        let replicates = replicates.ok().filter(|_| compared && self.plan.request.pairing.is_some());
        estimate.spread = Some(Box::new(Spread { interval, variance: None, replicates }));
    }
}

/// The distinct members and how many there are of each, if that is far less to draw from.
fn kinds(members: &[Member]) -> Option<(Vec<Member>, Vec<f64>)> {
    if members.len() < MANY_GROUPS {
        return None;
    }
    let mut kinds = BTreeMap::new();
    for &(value, weight) in members {
        kinds.entry([or_nan(value), weight].map(f64::to_bits)).or_insert(((value, weight), 0.0)).1 += 1.0;
        if 16 * kinds.len() > members.len() {
            return None;
        }
    }
    Some(kinds.into_values().unzip())
}
