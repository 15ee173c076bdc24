//! Bootstrap intervals for a problem, for a task with classes, and for a mean over groups.

use super::across::Samples;
use super::outcome::Spread;
use super::plan::{Plan, Source};
use super::sheet::Sheet;
use super::{Estimate, Line};
use crate::inference::bootstrap::{Adjustments, Replicates, Units, resample};
use crate::inference::{Interval, Method, Settings, enough_rows};
use crate::input::Rows;
use crate::metrics::{Base, OneVsOne, Undefined, Value, mean};
use crate::ranking::{Cells, Part, Placed, Step};
use crate::{Result, parallel};

/// One sequence of draws.
#[derive(Clone, Copy)]
pub struct Resampler<'a> {
    pub plan: &'a Plan<'a>,
    pub settings: &'a Settings,
    pub stream: u64,
}

#[derive(Default)]
struct Scratch {
    amounts: Vec<f64>,
    steps: Vec<Step>,
}

/// What the resamples were made of.
enum Drawn<'a> {
    /// Rows or clusters, on which the base was measured again.
    Rows(&'a Units<'a>, &'a Base),
    Groups,
}

fn or_nan(value: Value) -> f64 {
    value.number.unwrap_or(f64::NAN)
}

/// One of the values that each draw gave.
fn column(draws: &[Vec<f64>], index: usize) -> Replicates {
    Replicates(draws.iter().map(|draw| draw[index]).collect())
}

impl Resampler<'_> {
    /// Gives intervals to the `bases` of one model's line.
    pub fn problem(&self, rows: &Rows, model: usize, line: &mut Line, bases: &[usize]) {
        if bases.is_empty() {
            return;
        }
        let units = Units::of(rows);
        let draws = enough_rows(&line.totals).and_then(|()| units.enough()).map(|()| {
            let placed = self.placed(rows, Part::Column(model));
            resample(&units, self.settings, self.stream, |scratch, weights| {
                let drawn = self.reweighed(&placed, weights, scratch);
                bases.iter().map(|&base| or_nan(drawn.estimates[base].value)).collect()
            })
        });
        for (index, &base) in bases.iter().enumerate() {
            let replicates = draws.as_ref().map(|draws| column(draws, index)).map_err(|&why| why);
            self.attach(
                &mut line.estimates[base],
                replicates,
                Drawn::Rows(&units, &self.plan.battery.bases[base]),
                true,
            );
        }
    }

    /// Gives intervals to every metric of `summary`, and to the `bases` of each class. A row's cells stay together.
    pub fn classes(&self, rows: &Rows, sheet: &mut Sheet, summary: &mut Line, bases: &[usize]) -> Result<()> {
        let (plan, units) = (self.plan, Units::of(rows));
        let needs_members = !bases.is_empty()
            || plan.sources.iter().any(|source| matches!(source, Source::Mean { .. } | Source::OneVsOne));
        let classes = if needs_members { rows.shape.width } else { 0 };
        let placed = parallel::map(classes, rows.keys.len(), |class| self.placed(rows, Part::Column(class)));
        let micro = sheet.whole.is_some().then(|| self.placed(rows, Part::Micro));
        let (samples, included) = (Samples::new(&plan.across, rows)?, sheet.included());
        let one_draw = |scratch: &mut Scratch, weights: &[f64]| {
            let pairs = sheet.one_vs_one.map(|_| OneVsOne::new(rows, |row| weights[row], &included));
            let (mut drawn, mut wins) = (Sheet::default(), Vec::new());
            for (class, placed) in placed.iter().enumerate() {
                drawn.members.push(Line { left_out: !included[class], ..self.reweighed(placed, weights, scratch) });
                wins.extend(pairs.as_ref().map(|pairs| pairs.against_others(class, placed, &scratch.amounts)));
            }
            drawn.whole = micro.as_ref().map(|micro| self.reweighed(micro, weights, scratch));
            drawn.samples = samples.means(weights, plan.request.policy);
            drawn.one_vs_one = pairs.map(|pairs| pairs.finish(wins));
            let overall = plan.sources.iter().map(|&source| drawn.estimate(plan, source).value);
            overall
                .chain(drawn.members.iter().flat_map(|line| bases.iter().map(|&base| line.estimates[base].value)))
                .map(or_nan)
                .collect()
        };
        let draws = units.enough().map(|()| resample(&units, self.settings, self.stream, one_draw));
        let mut columns = (0..).map(|index| draws.as_ref().map(|draws| column(draws, index)).map_err(|&why| why));
        for ((estimate, metric), replicates) in summary.estimates.iter_mut().zip(&plan.metrics).zip(&mut columns) {
            self.attach(estimate, replicates, Drawn::Rows(&units, &metric.base), true);
        }
        for line in &mut sheet.members {
            for (&base, replicates) in bases.iter().zip(&mut columns) {
                let replicates = enough_rows(&line.totals).and(replicates);
                self.attach(
                    &mut line.estimates[base],
                    replicates,
                    Drawn::Rows(&units, &plan.battery.bases[base]),
                    false,
                );
            }
        }
        Ok(())
    }

    /// Gives an interval to a mean over groups, by drawing whole groups.
    pub fn groups(&self, sheet: &Sheet, base: usize, weighted: bool, estimate: &mut Estimate) {
        let members: Vec<(Value, f64)> =
            sheet.weighed(weighted).map(|(line, weight)| (line.estimates[base].value, weight)).collect();
        let units = Units::plain(members.len());
        let one_draw = |(): &mut (), times: &[f64]| {
            or_nan(mean(
                members.iter().zip(times).map(|(&(value, weight), times)| (value, weight * times)),
                self.plan.request.policy,
            ))
        };
        let replicates = units.enough().map(|()| Replicates(resample(&units, self.settings, self.stream, one_draw)));
        self.attach(estimate, replicates, Drawn::Groups, true);
    }

    fn placed(&self, rows: &Rows, part: Part) -> Placed {
        Placed::new(&Cells::of(rows, part), &self.plan.battery.cuts)
    }

    fn reweighed(&self, placed: &Placed, weights: &[f64], scratch: &mut Scratch) -> Line {
        placed.weigh(weights, &mut scratch.amounts);
        let totals = placed.steps(&scratch.amounts, &mut scratch.steps);
        self.plan.battery.read(totals, &scratch.steps).into()
    }

    /// An interval in closed form stays. The replicates are kept if a comparison may need them.
    fn attach(&self, estimate: &mut Estimate, replicates: Result<Replicates, Undefined>, drawn: Drawn, compared: bool) {
        let level = self.settings.level;
        let resampled = || match (estimate.value.number, &replicates) {
            (Err(why), _) | (_, &Err(why)) => {
                Interval { bounds: Err(why), level, method: Method::Bootstrap, undefined_draws: 0 }
            }
            (Ok(value), Ok(replicates)) => replicates.interval(
                level,
                match drawn {
                    Drawn::Rows(units, base) => Adjustments {
                        for_skew: units.clusters().is_some(),
                        for_optimism: base.optimistic().then_some(value),
                    },
                    Drawn::Groups => Adjustments { for_skew: true, for_optimism: None },
                },
            ),
        };
        let interval = estimate.interval().copied().unwrap_or_else(resampled);
        let replicates = replicates.ok().filter(|_| compared && self.plan.request.pairing.is_some());
        estimate.spread = Some(Box::new(Spread { interval, variance: None, replicates }));
    }
}
