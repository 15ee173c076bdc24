//! `eval`, `compare` and `threshold`.

use anyhow::Result;

use super::publisher::Publisher;
use super::session::Session;
use crate::cli::args::{Compare, Eval, Threshold};
use crate::evaluation::{Data, Findings, Request};

pub fn eval(args: Eval, typed: String) -> Result<bool> {
    let (session, request, output) = Session::measuring("eval", args, None, typed)?;
    let publisher = Publisher::new(&output, &session, &[])?;
    publisher.publish(Findings::of_each(&session.inputs, &session.options, &request)?, "", &session)
}

pub fn compare(args: Compare, typed: String) -> Result<bool> {
    let (session, request, output) = Session::measuring("compare", args.eval, Some(args.compare), typed)?;
    let publisher = Publisher::new(&output, &session, &[])?;
    publisher.publish(Findings::of_all(&session.load_all(&request)?, &request)?, "", &session)
}

pub fn threshold(args: Threshold, typed: String) -> Result<bool> {
    let session = Session::start("threshold", args.input, typed)?;
    let publisher = Publisher::new(&args.output, &session, &[])?;
    let mut request = Request { metrics: Some(Vec::new()), points: args.at, ..Request::default() };
    let sets = session.load_all(&request)?;
    sets.iter().try_for_each(Data::require_scores)?;
    if request.points.is_empty() {
        let probabilities = sets.iter().map(Data::has_probabilities).collect::<Result<Vec<_>, _>>()?;
        let usual =
            ["best:f1", "best:youden"].into_iter().chain((!probabilities.contains(&false)).then_some("threshold:0.5"));
        request.points = usual.map(str::parse).collect::<Result<_, _>>()?;
    }
    publisher.publish(Findings::of_all(&sets, &request)?, "", &session)
}
