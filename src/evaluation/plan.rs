//! Turns a request into the work to do on one data set, and refuses what has no meaning there.

use super::{Data, NamedPoint, Request};
use crate::input::Task;
use crate::metrics::{Argument, Average, Battery, Better, Metric, Point, Policy};
use crate::phrase::quoted;
use crate::ranking::Detail;
use crate::{Error, Result};

/// Where a metric's value comes from. Each number is a place in a battery.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// One binary problem: the pooled rows or, with classes, all the cells.
    Whole(usize),
    /// A mean over the classes or, on a binary task, over the groups.
    Mean {
        base: usize,
        weighted: bool,
    },
    Samples(usize),
    OneVsOne,
}

pub struct Plan<'a> {
    pub request: &'a Request,
    pub metrics: Vec<Metric>,
    /// The rest of the metrics serve only gates.
    pub shown: usize,
    /// One for each metric.
    pub sources: Vec<Source>,
    /// For each class, group or whole.
    pub battery: Battery,
    /// For each row across its classes.
    pub across: Battery,
}

impl<'a> Plan<'a> {
    pub fn new(request: &'a Request, data: &Data) -> Result<Self> {
        let (metrics, shown) = request.metrics_for(data.task(), data.is_retrieval());
        let averages =
            metrics.iter().map(|metric| average_of(metric, data, request.policy)).collect::<Result<Vec<_>>>()?;
        let bases = |across: bool| {
            let chosen =
                metrics.iter().zip(&averages).filter(move |(_, average)| (**average == Average::Samples) == across);
            chosen.map(|(metric, _)| metric.base.clone())
        };
        let battery = Battery::new(bases(false), request.points.iter().map(|named| named.point), data.about.polarity);
        let across = Battery::new(bases(true), [], data.about.polarity);
        let source = |(metric, &average): (&Metric, &Average)| match average {
            Average::Micro => Source::Whole(battery.base_index(&metric.base)),
            Average::Macro | Average::Weighted => {
                Source::Mean { base: battery.base_index(&metric.base), weighted: average == Average::Weighted }
            }
            Average::Samples => Source::Samples(across.base_index(&metric.base)),
            Average::OneVsOne => Source::OneVsOne,
        };
        let sources = metrics.iter().zip(&averages).map(source).collect();
        Ok(Self { request, metrics, shown, sources, battery, across })
    }

    pub fn needs_whole(&self) -> bool {
        !self.request.points.is_empty() || self.sources.iter().any(|source| matches!(source, Source::Whole(_)))
    }

    pub fn detail(&self) -> Detail<'_> {
        match self.request.points.iter().any(NamedPoint::needs_every_score) {
            true => Detail::Every,
            false => Detail::Runs { cuts: &self.battery.cuts },
        }
    }

    /// How many of the metrics are means over classes or groups.
    pub fn means(&self) -> usize {
        self.sources.iter().filter(|source| matches!(source, Source::Mean { .. })).count()
    }

    /// The bases for which a binary problem must be resampled: for an interval or, if `compared`, for a test.
    pub fn resampled_bases(&self, compared: bool) -> Vec<usize> {
        let tested = |base| compared && self.request.pairing.is_some() && self.sources.contains(&Source::Whole(base));
        let resampled = |&base: &usize| self.request.resamples(&self.battery.bases[base], tested(base));
        (0..self.battery.bases.len()).filter(resampled).collect()
    }
}

/// The average that the metric amounts to on this data, with micro for a single problem.
fn average_of(metric: &Metric, data: &Data, policy: Policy) -> Result<Average> {
    let refusal =
        |why: &str, instead: String| Err(Error::new(format!("{} {why}", quoted(&metric.name))).remedy(instead));
    let (grouped, macro_name) = (!data.about.groups.columns.is_empty(), metric.averaged(Some(Average::Macro)));
    if policy == Policy::Zero && metric.base.better() == Better::Lower {
        return refusal(
            "is better when lower, so --undefined zero would reward a missing class",
            "use --undefined skip or error".to_owned(),
        );
    }
    match (data.task(), metric.average) {
        (_, None | Some(Average::Macro)) if data.is_retrieval() && is_trec_measure(metric) => Ok(Average::Macro),
        _ if data.is_retrieval() => refusal(
            "is not defined on a TREC run, which lists only some documents",
            "use map, map@K, precision@K, recall@K or f1@K".to_owned(),
        ),
        (Task::Binary, _) if !grouped => Ok(Average::Micro),
        (Task::Binary, Some(Average::Samples | Average::OneVsOne)) => refusal(
            "needs several classes",
            format!("use {macro_name} for the mean over groups, or {} for all rows", metric.averaged(None)),
        ),
        (Task::Binary, average) => Ok(average.unwrap_or(Average::Micro)),
        (Task::Multilabel, Some(Average::OneVsOne)) => {
            refusal("needs exactly one class for each row", format!("use {macro_name}"))
        }
        (_, average) => Ok(average.unwrap_or(Average::Macro)),
    }
}

fn is_trec_measure(metric: &Metric) -> bool {
    match metric.base.definition.name {
        "precision" | "recall" | "f1" => matches!(metric.base.argument, Argument::Point(Point::Top(_))),
        name => name == "ap",
    }
}
