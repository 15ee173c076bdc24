//! `report`.

use anyhow::Result;

use super::publisher::Publisher;
use super::session::Session;
use crate::Error;
use crate::cli::args::Compare;
use crate::evaluation::{Data, Findings, Request, Tracing};
use crate::output::{Style, report};

/// Rows in all the class and group tables together, which keeps the page small.
const MOST_ROWS: usize = 3000;

pub fn run(args: Compare, typed: String) -> Result<bool> {
    let (session, mut request, output) = Session::measuring("report", args.eval, Some(args.compare), typed)?;
    let publisher = Publisher::new(&output, &session, &["html", "htm"])?;
    if !publisher.has_page() {
        return Err(Error::new("the report needs a file to go to")
            .remedy(format!("name one, as in: {} -o report.html", session.options.command))
            .into());
    }
    let sets = session.load_all(&request)?;
    if sets.iter().map(Data::models).sum::<usize>() == 1 {
        request = Request { pairing: None, ..request };
    }
    let findings = Findings::of_all(&sets, &request)?;
    let tracing = Tracing {
        ranked_by: "ap",
        points: &["best:f1".parse()?],
        histograms: sets.iter().all(Data::has_every_score),
        thresholds: true,
    };
    let (traces, remark) = if session.options.trec { Default::default() } else { tracing.of(&sets)? };
    let tables = findings.outcomes.iter().map(|outcome| outcome.breakdowns.len()).sum::<usize>()
        + usize::from(request.pairing.is_some());
    let style = output.applied_to(Style { most_rows: (MOST_ROWS / tables.max(1)).clamp(10, 1000), ..Style::PLAIN });
    let page = report::html(&findings, &traces, remark, &session.options.command, &style);
    publisher.publish(findings, &page, &session)
}
