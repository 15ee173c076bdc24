//! Tests each model against the first.

use super::plan::Source;
use super::subject::{Subject, rows_of};
use super::{Estimate, Kind, Line, Outcome, Pairing};
use crate::inference::delong::paired_variance;
use crate::inference::{Method, Test, holm};
use crate::input::Task;
use crate::metrics::Undefined;
use crate::ranking::{Cells, Part};
use crate::{Error, Result, parallel};

#[derive(Clone, Debug)]
pub struct Comparison {
    /// The outcome that is compared with the first.
    pub model: usize,
    /// A place in the outcomes' metrics.
    pub metric: usize,
    /// A line of the outcomes' groups.
    pub group: Option<usize>,
    /// Model minus baseline.
    pub difference: Result<f64, Undefined>,
    pub test: Result<Test, Undefined>,
    /// Holm's, over the models.
    pub p_adjusted: Option<f64>,
    pub method: Method,
    pub pairing: Pairing,
    pub level: f64,
    pub undefined_draws: usize,
}

pub fn against_first(subjects: &[Subject], outcomes: &[Outcome], pairing: Pairing) -> Result<Vec<Comparison>> {
    let (baseline, plan) = (&outcomes[0], &subjects[0].plan);
    // A mean over groups has no test within one group.
    let within_groups =
        |metric: usize| baseline.task != Task::Binary || matches!(plan.sources[metric], Source::Whole(_));
    let metrics = 0..plan.metrics.len();
    let needs_same_groups = pairing == Pairing::Paired || metrics.clone().any(within_groups);
    outcomes[1..].iter().try_for_each(|model| check_comparable(baseline, model, needs_same_groups))?;
    let groups = baseline.breakdown(Kind::Group).map_or(0, |groups| groups.lines.len());
    let overall = metrics.map(|metric| (metric, None));
    let by_group = (0..groups).flat_map(|group| {
        (0..plan.shown).filter(|&metric| within_groups(metric)).map(move |metric| (metric, Some(group)))
    });
    let families: Vec<(usize, Option<usize>)> = overall.chain(by_group).collect();
    let family = |index: usize| {
        let (metric, group) = families[index];
        let mut family: Vec<_> =
            (1..outcomes.len()).map(|model| compare(subjects, outcomes, model, metric, group, pairing)).collect();
        let adjusted =
            holm(&family.iter().map(|comparison| comparison.test.ok().map(|test| test.p)).collect::<Vec<_>>());
        family.iter_mut().zip(adjusted).for_each(|(comparison, p)| comparison.p_adjusted = p);
        family
    };
    Ok(parallel::map(families.len(), baseline.overall.rows as usize, family).concat())
}

fn check_comparable(baseline: &Outcome, model: &Outcome, needs_same_groups: bool) -> Result<()> {
    let groups = |outcome: &Outcome| {
        let codes = outcome.breakdown(Kind::Group).map_or(&[][..], |groups| &groups.codes);
        codes.iter().map(|&code| outcome.about.groups.label(code)).collect::<Vec<_>>()
    };
    let (cause, remedy) = if model.task != baseline.task {
        ("it is not the same kind of task as", "compare models of one task")
    } else if needs_same_groups
        && !std::sync::Arc::ptr_eq(&model.about, &baseline.about)
        && groups(model) != groups(baseline)
    {
        ("its groups are not those of", "give both the same groups, or compare a mean such as map with --unpaired")
    } else {
        return Ok(());
    };
    Err(Error::new(format!("{cause} {}", baseline.about.file)).in_file(&model.about.file).remedy(remedy))
}

fn find(outcome: &Outcome, metric: usize, group: Option<usize>) -> (&Line, &Estimate) {
    match group.zip(outcome.breakdown(Kind::Group)) {
        Some((group, groups)) => (
            &groups.lines[group],
            &groups.lines[group].estimates[groups.of_metric[metric].expect("groups have every metric")],
        ),
        None => (&outcome.overall, &outcome.overall.estimates[metric]),
    }
}

fn compare(
    subjects: &[Subject],
    outcomes: &[Outcome],
    model: usize,
    metric: usize,
    group: Option<usize>,
    pairing: Pairing,
) -> Comparison {
    let [(line_a, a), (line_b, b)] = [0, model].map(|index| find(&outcomes[index], metric, group));
    let [spread_a, spread_b] =
        [a, b].map(|estimate| estimate.spread.as_deref().expect("a comparison asks for intervals"));
    let (level, mut undefined_draws) = (spread_a.interval.level, 0);
    let method = if spread_a.interval.method == Method::Delong { Method::Delong } else { Method::Bootstrap };
    let difference = a.value.number.and_then(|baseline| Ok(b.value.number? - baseline));
    let cells = |index: usize| {
        let (store, column) = (&subjects[index].data.store, subjects[index].column);
        Cells::of(&rows_of(store.scope(group.map(|group| store.groups[group]))), Part::Column(column))
    };
    let test = difference.and_then(|difference| match (method, pairing, &spread_a.replicates, &spread_b.replicates) {
        (Method::Delong, Pairing::Paired, ..) => paired_variance([cells(0), cells(model)])
            .map_or(Ok(Test::ALIKE), |variance| Test::paired(difference, variance?, level)),
        (Method::Delong, Pairing::Unpaired, ..) => {
            let [of_a, of_b] =
                [spread_a, spread_b].map(|spread| spread.variance.expect("DeLong's interval has a variance"));
            Test::unpaired(difference, [(of_a?, line_a.rows), (of_b?, line_b.rows)], level)
        }
        (_, _, Some(baseline), Some(replicates)) => {
            let differences = replicates.minus(baseline);
            undefined_draws = differences.undefined();
            let alike = pairing == Pairing::Paired
                && difference == 0.0
                && differences.0.iter().all(|&drawn| drawn == 0.0 || drawn.is_nan());
            if alike { Ok(Test::ALIKE) } else { Test::resampled(difference, &differences, level) }
        }
        // There were too few rows to resample, but an unchanged model is still unchanged.
        (_, Pairing::Paired, ..)
            if difference == 0.0 && outcomes[0].task == Task::Binary && rank_alike([cells(0), cells(model)]) =>
        {
            Ok(Test::ALIKE)
        }
        _ => Err(spread_a.interval.bounds.and(spread_b.interval.bounds).err().unwrap_or(Undefined::TooFewRows)),
    });
    Comparison { model, metric, group, difference, test, p_adjusted: None, method, pairing, level, undefined_draws }
}

fn rank_alike(models: [Cells; 2]) -> bool {
    models[0].positive == models[1].positive && paired_variance(models).is_none()
}
