//! Each gate's verdict, as a sentence.

use super::Block;
use crate::evaluation::{Check, Failure, Findings, Rule, Verdict};
use crate::output::Style;
use crate::output::numbers::{beside, plain, rounded};
use crate::phrase::{grouped, quoted};

pub fn blocks(findings: &Findings, style: &Style) -> Vec<Block> {
    let block = |verdict: &Verdict| Block::Verdict {
        passed: verdict.passed(),
        text: sentence(verdict, findings, style.digits),
    };
    findings.verdicts.iter().map(block).collect()
}

pub fn sentence(verdict: &Verdict, findings: &Findings, digits: usize) -> String {
    const MOST_NAMED: usize = 5;
    let outcome = &findings.outcomes[verdict.outcome];
    let model = if findings.outcomes.len() > 1 { format!("{}: ", outcome.name) } else { String::new() };
    let about = |check: &Check| explanation(verdict, check, findings, digits);
    let (all, failed) = (grouped(verdict.checks.len() as u64), verdict.failures().count());
    match (verdict.gate.rule, failed) {
        (Rule::MinEach, 0) => format!("{model}all {all} pass; the lowest: {}", about(verdict.worst())),
        (Rule::MinEach, _) => {
            let mut failures: Vec<&Check> = verdict.failures().collect();
            failures.sort_by(|a, b| a.tested.partial_cmp(&b.tested).expect("no value is NaN"));
            let mut named: Vec<String> = failures.into_iter().take(MOST_NAMED).map(about).collect();
            named.extend((failed > MOST_NAMED).then(|| format!("and {} more", grouped((failed - MOST_NAMED) as u64))));
            format!("{model}{} of {all} fail: {}", grouped(failed as u64), named.join("; "))
        }
        _ => format!("{model}{}", about(verdict.worst())),
    }
}

/// Why one check passed or failed.
pub fn explanation(verdict: &Verdict, check: &Check, findings: &Findings, digits: usize) -> String {
    let (gate, bound) = (&verdict.gate, plain(verdict.gate.bound));
    let subject = match check.member {
        Some((kind, line)) => format!(
            "{} of {} {}",
            gate.metric.name,
            kind.noun(),
            quoted(&findings.outcomes[verdict.outcome].member(kind, line))
        ),
        None if gate.rule == Rule::MaxDrop => format!("the drop in {}", gate.metric.name),
        None => gate.metric.name.to_string(),
    };
    let tested = beside(check.tested.unwrap_or_default(), gate.bound, digits);
    let standing = match (check.failure, gate.is_floor()) {
        (Some(Failure::Undefined(why)), _) => return format!("{subject} is undefined ({why})"),
        (Some(Failure::NoInterval(why)), _) => {
            return format!("{subject} has no interval for --confident to test ({why})");
        }
        (Some(Failure::Unmet), _) => return format!("{subject} has no threshold that meets its target"),
        (Some(Failure::Beyond), true) => format!("below the minimum of {bound}"),
        (Some(Failure::Beyond), false) => format!("above the maximum of {bound}"),
        (None, true) => format!("at least {bound}"),
        (None, false) => format!("at most {bound}"),
    };
    match verdict.confident {
        true => {
            let (value, end) =
                (rounded(check.value.unwrap_or_default(), digits), if gate.is_floor() { "low" } else { "high" });
            format!("{subject} is {value} and the {end} end of its interval is {tested}, {standing}")
        }
        false => format!("{subject} is {tested}, {standing}"),
    }
}
