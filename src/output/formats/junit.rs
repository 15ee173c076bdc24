//! JUnit XML: a suite for each model, and a test case for each gate, class and group.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::evaluation::{Findings, Outcome, Verdict};
use crate::output::Style;
use crate::output::document::gates::explanation;
use crate::output::numbers::{exact, plain};
use crate::phrase::printable;

pub fn write(findings: &Findings, style: &Style, out: &mut dyn Write) -> io::Result<()> {
    let suite = |(index, outcome): (usize, &Outcome)| {
        let mut suite = TestSuite::new(&*printable(&outcome.name));
        for (metric, estimate) in outcome.shown_metrics() {
            suite.add_properties(estimate.number().map(|number| (metric.name.to_string(), exact(number))));
        }
        for verdict in findings.verdicts.iter().filter(|verdict| verdict.outcome == index) {
            suite.add_test_cases(cases(verdict, findings, style));
        }
        suite
    };
    let mut report = Report::new("rocap");
    report.add_test_suites(findings.outcomes.iter().enumerate().map(suite));
    out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
}

fn cases(verdict: &Verdict, findings: &Findings, style: &Style) -> impl Iterator<Item = TestCase> {
    let (gate, outcome) = (&verdict.gate, &findings.outcomes[verdict.outcome]);
    verdict.checks.iter().map(move |check| {
        let why = printable(&explanation(verdict, check, findings, style.digits)).into_owned();
        let mut status = check
            .failure
            .map_or_else(TestCaseStatus::success, |_| TestCaseStatus::non_success(NonSuccessKind::Failure));
        status.set_message(&why);
        let member = check
            .member
            .map_or_else(String::new, |(kind, line)| format!(" for {} {}", kind.noun(), outcome.member(kind, line)));
        let name = format!("{} {}={}{member}", gate.rule.name(), gate.metric.name, plain(gate.bound));
        let mut case = TestCase::new(&*printable(&name), status);
        case.set_classname(&*printable(&outcome.name)).set_system_out(why);
        case
    })
}
