//! Measures one binary problem.

use std::sync::Arc;

use super::Line;
use super::outcome::Spread;
use super::plan::Plan;
use crate::Result;
use crate::inference::delong::Delong;
use crate::inference::{Interval, Jackknife, Method};
use crate::ranking::{Part, Pattern, Ranking, Scope, Totals};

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

/// Measures the problems of many groups. Those with the same pattern share a line.
#[derive(Default)]
pub struct Patterns(foldhash::HashMap<Pattern, Arc<Line>>);

impl Patterns {
    const MOST_KEPT: usize = 1 << 14;

    pub fn measure(&mut self, plan: &Plan, group: Scope, part: Part, relevant: Option<u64>) -> Result<Arc<Line>> {
        // A point's threshold is a score, which a pattern does not hold.
        let rows = group.rows().filter(|_| plan.request.points.is_empty() && relevant.is_none());
        let pattern = rows.and_then(|rows| Pattern::of(&rows, part, &plan.battery.cuts));
        if let Some(line) = pattern.and_then(|pattern| self.0.get(&pattern)) {
            return Ok(line.clone());
        }
        let line = Arc::new(group.ranked(part, |ranking| measure(plan, ranking, relevant))?);
        if let Some(pattern) = pattern.filter(|_| self.0.len() < Self::MOST_KEPT) {
            self.0.insert(pattern, line.clone());
        }
        Ok(line)
    }
}
