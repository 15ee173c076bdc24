//! Reads `[AVERAGE-]BASE[@ARGUMENT]`. No other code takes a metric's name apart.

use std::str::FromStr;
use std::sync::Arc;

use super::{Average, BASES, Better, Definition, Formula, Needs, POINTS, Point};
use crate::phrase::{listed, nearest, quoted};
use crate::{Error, Result};

/// A metric as the user asked for it.
#[derive(Clone, Debug)]
pub struct Metric {
    /// As it was spelt.
    pub name: Arc<str>,
    pub average: Option<Average>,
    pub base: Base,
}

/// A metric of one binary problem.
#[derive(Clone, Debug)]
pub struct Base {
    /// The definition's own name, and the argument as it was spelt.
    pub name: Arc<str>,
    pub definition: &'static Definition,
    pub argument: Argument,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument {
    None,
    Number(f64),
    Point(Point),
}

impl PartialEq for Base {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Base {
    /// A base that the code itself names.
    pub fn known(name: &str) -> Self {
        name.parse::<Metric>().expect("a registered metric").base
    }

    pub fn is(&self, name: &str) -> bool {
        *self.name == *name
    }

    pub fn better(&self) -> Better {
        self.definition.better
    }

    pub fn point(&self) -> Option<Point> {
        match self.argument {
            Argument::Point(point) => Some(point),
            _ => None,
        }
    }

    pub(super) fn needs(&self) -> [Needs; 2] {
        [self.definition.needs, self.point().map_or(Needs::NEITHER, Point::needs)]
    }

    /// It is the best value over all thresholds.
    pub fn optimistic(&self) -> bool {
        self.definition.optimistic || self.point().and_then(Point::maximises) == Some(self.definition.name)
    }
}

impl Metric {
    /// The same metric under another average, or none.
    pub fn averaged(&self, average: Option<Average>) -> String {
        match (average, &*self.base.name) {
            (None, base) => base.to_owned(),
            (Some(Average::Macro), base) if self.base.definition.name == "ap" => format!("m{base}"),
            (Some(average), base) => format!("{}-{base}", average.name()),
        }
    }

    /// The definitions that a name could mean, with or without its argument, and its average.
    pub fn look_up(text: &str) -> Result<(Option<Average>, Vec<&'static Definition>)> {
        let plain = normal(text);
        let head = plain.split('@').next().unwrap_or_default();
        let prefixed = Average::ALL
            .into_iter()
            .find_map(|average| Some((average, head.strip_prefix(average.name())?.strip_prefix('-')?)));
        let (average, name) = match prefixed {
            Some((average, name)) => (Some(average), name),
            None if head == "map" => (Some(Average::Macro), "ap"),
            None => (None, head),
        };
        let named: Vec<_> =
            BASES.iter().copied().filter(|base| base.name == name || base.aliases.contains(&name)).collect();
        if named.is_empty() {
            return Err(unknown(text, head, average, name));
        }
        Ok((average, named))
    }
}

impl FromStr for Metric {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (average, named) = Self::look_up(text)?;
        let plain = normal(text);
        let (head, given) = plain.split_once('@').map_or((&*plain, None), |(head, argument)| (head, Some(argument)));
        let fits = |definition: &&Definition| matches!(definition.formula, Formula::Whole(_)) == given.is_none();
        let Some(definition) = named.iter().copied().find(fits) else {
            let (cause, instead) = match (named[0].formula, named[0].name) {
                (Formula::Whole(_), "auc") => {
                    ("takes nothing after @", format!("{head}, or pauc@0.1 for a part of the curve"))
                }
                (Formula::Whole(_), _) => ("takes nothing after @", head.to_owned()),
                (Formula::Rate(_), _) => {
                    ("needs a point", format!("{head}@threshold:0.5, {head}@best:f1 or {head}@100"))
                }
                _ => ("needs a false positive rate", format!("{head}@0.1")),
            };
            return Err(Error::new(format!("the metric {} {cause}", quoted(head))).remedy(format!("use {instead}")));
        };
        let argument = match (definition.formula, given) {
            (Formula::UpToRank(_), Some(given)) => Argument::Number(rank(given.strip_prefix("top:").unwrap_or(given))?),
            (Formula::UpToFpr(_), Some(given)) => {
                Argument::Number(number(given, "a rate above 0 and at most 1", |rate| rate > 0.0 && rate <= 1.0)?)
            }
            (Formula::Rate(_), Some(given)) => Argument::Point(given.parse()?),
            _ => Argument::None,
        };
        let name = given.map_or_else(|| definition.name.to_owned(), |given| format!("{}@{given}", definition.name));
        if average == Some(Average::OneVsOne) && name != "auc" {
            return Err(Error::new(format!(
                "{} has no meaning: only auc is averaged over pairs of classes",
                quoted(text)
            ))
            .remedy(format!("use ovo-auc or macro-{name}")));
        }
        Ok(Self { name: text.trim().into(), average, base: Base { name: name.into(), definition, argument } })
    }
}

impl FromStr for Point {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = normal(text);
        let share = |value| number(value, "a rate from 0 to 1", |rate| (0.0..=1.0).contains(&rate));
        Ok(match plain.split_once(':') {
            Some(("threshold", value)) => Self::Threshold(number(value, "a score", |score| !score.is_nan())?),
            Some(("top", value)) => Self::Top(rank(value)?),
            Some(("fpr", value)) => Self::Fpr(share(value)?),
            Some(("recall" | "tpr", value)) => Self::Recall(share(value)?),
            Some(("precision", value)) => Self::Precision(share(value)?),
            Some(("cost", value)) => {
                Self::Cost(number(value, "a cost above 0", |cost| cost > 0.0 && cost.is_finite())?)
            }
            Some(("best", "f1")) => Self::BestF1,
            Some(("best", "youden")) => Self::BestYouden,
            Some(("best", "accuracy")) => Self::BestAccuracy,
            Some(("best", "mcc")) => Self::BestMcc,
            None if plain.parse::<f64>().is_ok() => Self::Top(
                rank(&plain).map_err(|error| error.remedy(format!("for a threshold, use threshold:{plain}")))?,
            ),
            _ => {
                let all = POINTS.map(|(usage, _)| usage);
                let remedy = nearest(&plain, all).map_or_else(
                    || format!("the points are {}", all.join(", ")),
                    |near| format!("did you mean {near}?"),
                );
                return Err(Error::new(format!("{} is not a point", quoted(text))).remedy(remedy));
            }
        })
    }
}

fn normal(text: &str) -> String {
    text.trim().to_lowercase().replace('_', "-")
}

fn rank(text: &str) -> Result<f64> {
    number(text, "a whole number of rows, from 1", |rank| rank >= 1.0 && rank.fract() == 0.0)
}

fn number(text: &str, wanted: &str, valid: impl Fn(f64) -> bool) -> Result<f64> {
    text.parse()
        .ok()
        .filter(|&number| valid(number))
        .ok_or_else(|| Error::new(format!("{} is not {wanted}", quoted(text))))
}

fn unknown(text: &str, head: &str, average: Option<Average>, name: &str) -> Error {
    let bases = || BASES.iter().flat_map(|base| base.aliases.iter().chain([&base.name])).copied();
    let prefix = average.map_or_else(String::new, |average| format!("{}-", average.name()));
    let averaged: Vec<String> =
        Average::ALL.iter().flat_map(|average| bases().map(move |base| format!("{}-{base}", average.name()))).collect();
    let reversed = head
        .rsplit_once('-')
        .map(|(base, average)| format!("{average}-{base}"))
        .filter(|swapped| averaged.contains(swapped));
    let remedy = if ["pr-auc", "prauc", "auprc", "aupr", "auc-pr", "aucpr"].contains(&name) {
        format!(
            "tools mean different things by it; use {prefix}ap (scikit-learn), \
             {prefix}pr-trapezoid (Spark) or {prefix}ap-interp (PASCAL VOC)"
        )
    } else if head.is_empty() || head.contains([' ', ';']) {
        "put one comma between metrics, as in auc,ap".to_owned()
    } else if name == "map" {
        format!("did you mean {prefix}ap?")
    } else if let Some(near) =
        reversed.as_deref().or_else(|| nearest(head, bases().chain(["map"]).chain(averaged.iter().map(String::as_str))))
    {
        format!("did you mean {near}? `rocap metrics` lists them all")
    } else {
        format!("the metrics are {}; `rocap metrics` lists them all", listed(BASES.iter().map(|base| base.usage())))
    };
    Error::new(format!("there is no metric {}", quoted(text))).remedy(remedy)
}
