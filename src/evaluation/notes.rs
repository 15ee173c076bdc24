//! What a reader must know before trusting the numbers.

use super::sheet::Sheet;
use super::subject::Subject;
use super::{Breakdown, Gate, Line, Outcome, Request};
use crate::inference::Units;
use crate::input::Task;
use crate::metrics::{Better, Policy};
use crate::phrase::{counted, listed};

/// With fewer positives, negatives, groups or clusters than this, a 95% interval covers too seldom.
const FEW: u64 = 30;
const UNRELIABLE: &str = "so intervals and tests may be too confident";

fn fate(policy: Policy) -> &'static str {
    if policy == Policy::Zero { "counted as 0 in" } else { "left out of" }
}

/// The notes that need more than the outcome holds.
pub fn while_measuring(subject: &Subject, sheet: &Sheet) -> Vec<String> {
    let (plan, mut notes) = (&subject.plan, Vec::new());
    for (base, rows) in plan.across.bases.iter().zip(sheet.samples.undefined_rows()).filter(|&(_, rows)| rows > 0) {
        notes.push(format!(
            "samples-{} is undefined for {}, {} the mean",
            base.name,
            counted(rows as u64, "row"),
            fate(plan.request.policy)
        ));
    }
    if plan.request.intervals.is_some() {
        let clusters = subject.data.store.pooled().rows().and_then(|rows| Units::of(&rows).clusters());
        let over_groups = subject.data.task() == Task::Binary && plan.means() > 0;
        for (units, noun) in [(clusters, "cluster"), (over_groups.then(|| sheet.weighed(false).count()), "group")] {
            if let Some(units) = units.filter(|&units| (units as u64) < FEW) {
                notes.push(format!("only {} to resample, {UNRELIABLE}", counted(units as u64, noun)));
            }
        }
    }
    notes
}

pub fn about(outcomes: &[Outcome], request: &Request) -> Vec<String> {
    let several_files = outcomes.iter().any(|outcome| outcome.about.file != outcomes[0].about.file);
    let (mut notes, mut seen) = (Vec::from_iter(request.gates.iter().filter_map(slip)), foldhash::HashSet::default());
    for outcome in outcomes {
        let of_data = [outcome.about.notes.clone(), outcome.notes.clone(), scarcity(outcome, request)].concat();
        let of_members = outcome.breakdowns.iter().flat_map(|breakdown| members(outcome, breakdown, request));
        let prefixed = |name: &str, wanted: bool, note: String| if wanted { format!("{name}: {note}") } else { note };
        let of_data =
            of_data.into_iter().chain(of_members).map(|note| prefixed(&outcome.about.file, several_files, note));
        let of_model =
            overall(outcome, request).into_iter().map(|note| prefixed(&outcome.name, outcomes.len() > 1, note));
        notes.extend(of_data.chain(of_model).filter(|note| seen.insert(note.clone())));
    }
    notes
}

/// A gate that is most likely not what was meant.
fn slip(gate: &Gate) -> Option<String> {
    let (flag, name) = (gate.rule.name(), &gate.metric.name);
    if gate.bound > 1.0 {
        return Some(format!(
            "--{flag} {name}={} is above 1, which {name} never is; bounds are shares, not percentages",
            gate.bound
        ));
    }
    let is_backward = gate.is_floor() && gate.metric.base.better() == Better::Lower;
    is_backward
        .then(|| format!("{name} is better when lower, so --{flag} fails the better models; --max holds it down"))
}

fn overall(outcome: &Outcome, request: &Request) -> Vec<String> {
    let mut notes = Vec::new();
    for (metric, estimate) in outcome.metrics.iter().zip(&outcome.overall.estimates) {
        let name = &metric.name;
        if metric.base.is("auc") && estimate.number().is_some_and(|auc| auc < 0.5) && request.policy != Policy::Zero {
            notes.push(format!(
                "{name} is below 0.5, worse than chance; if the scores run the other way, check \
             --positive and --lower-is-positive"
            ));
        }
        if estimate.value.unmet {
            notes.push(format!("{name}: where no threshold meets the target, nothing is called positive"));
        }
        match estimate.interval().map(|interval| (interval.bounds, interval.undefined_draws)) {
            Some((Err(why), _)) => notes.push(format!("{name} has no interval: {why}")),
            Some((_, draws @ 1..)) => notes.push(format!(
                "{name} is undefined in {}, left out of its interval",
                counted(draws as u64, "resample")
            )),
            _ => {}
        }
    }
    notes
}

fn is_scarce(line: &Line) -> bool {
    line.totals.support() < FEW
}

fn scarcity(outcome: &Outcome, request: &Request) -> Vec<String> {
    if request.intervals.is_none() || outcome.about.relevant.is_some() {
        return Vec::new();
    }
    let totals = &outcome.overall.totals;
    let side = if totals.positive_rows <= totals.negative_rows { "positive" } else { "negative" };
    if is_scarce(&outcome.overall) {
        return vec![format!("only {}, fewer than {FEW}, {UNRELIABLE}", counted(totals.support(), side))];
    }
    let of_breakdown = |breakdown: &Breakdown| {
        let scarce = breakdown.lines.iter().filter(|line| is_scarce(line)).count() as u64;
        (scarce > 0).then(|| {
            format!(
                "{} with fewer than {FEW} positives or negatives, where intervals may be too confident",
                counted(scarce, breakdown.kind.noun())
            )
        })
    };
    outcome.breakdowns.iter().filter_map(of_breakdown).collect()
}

fn members(outcome: &Outcome, breakdown: &Breakdown, request: &Request) -> Vec<String> {
    let those = |count: usize, holds: &dyn Fn(&Line) -> bool| {
        let codes = breakdown.lines.iter().zip(&breakdown.codes).filter(|(line, _)| holds(line)).take(5);
        let names = listed(codes.map(|(_, &code)| breakdown.kind.label(&outcome.about, code)));
        format!("{} ({names}{})", counted(count as u64, breakdown.kind.noun()), if count > 5 { ", ..." } else { "" })
    };
    let mut notes = Vec::new();
    for (index, column) in breakdown.columns.iter().enumerate().filter(|(_, column)| column.undefined > 0) {
        let those = those(column.undefined, &|line| !line.left_out && line.estimates[index].number().is_none());
        notes.push(format!("{} is undefined for {those}, {} the mean", column.name, fate(request.policy)));
    }
    if request.min_support > 0
        && let count @ 1.. = breakdown.lines.iter().filter(|line| line.left_out).count()
    {
        notes.push(format!("--min-support {} leaves out {}", request.min_support, those(count, &|line| line.left_out)));
    }
    notes
}
