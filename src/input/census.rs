//! Watches the whole file's labels and scores, to bear out or refuse what its first rows suggested.

use foldhash::HashSet;

use super::cell::folded;
use super::columns::{Reading, hard_predictions, mentions};
use super::convert::{Sighting, no_column};
use super::labels::{Rule, known_pair, known_side};
use super::sample::Column;
use super::{Options, Table, Task};
use crate::phrase::{listed, nearest, quoted, shell_word};
use crate::{Error, Result};

pub struct Census<'a> {
    reading: &'a Reading,
    options: &'a Options,
    /// The label's values in the first rows, so that an early refusal can list them.
    preview: Vec<String>,
    /// Two-sided labels as first written, each with its folded form.
    labels: Vec<(String, String)>,
    forms: HashSet<String>,
    /// The classes that some row has.
    claimed: Vec<bool>,
    all_hard: bool,
}

/// Enough of the other labels to describe them.
const MOST_REMEMBERED: usize = 1000;

impl<'a> Census<'a> {
    pub fn new(reading: &'a Reading, options: &'a Options, label: Option<&Column>) -> Self {
        let preview = label.into_iter().flat_map(|label| label.values(9)).map(|(value, _)| value.to_owned()).collect();
        let classes = reading.doubts.maybe_models.as_ref().map_or(reading.shape.width, Vec::len);
        let all_hard = reading.doubts.hard_values.is_some();
        Self {
            reading,
            options,
            preview,
            labels: Vec::new(),
            forms: HashSet::default(),
            claimed: vec![false; classes],
            all_hard,
        }
    }

    pub fn meet(&mut self, sighting: Sighting) -> Result<()> {
        let form = folded(&sighting.label);
        let is_positive = match &self.reading.rule {
            Rule::Positive(positive) => form == *positive,
            _ => known_side(&form) == Some(true),
        };
        if (self.labels.len() >= MOST_REMEMBERED && !is_positive) || !self.forms.insert(form.clone()) {
            return Ok(());
        }
        self.labels.push((sighting.label.clone(), form.clone()));
        if matches!(self.reading.rule, Rule::Inferred) && known_pair(self.forms.iter().map(String::as_str)).is_none() {
            let error = self.no_known_positive(&sighting.label).in_column(&sighting.column);
            return Err(sighting.place.into_iter().fold(error, Error::at));
        }
        let scores_it = |name: &&String| {
            !is_positive && self.reading.doubts.unnamed_scores && self.reading.names.len() == 1 && mentions(name, &form)
        };
        match self.reading.names.iter().find(scores_it) {
            Some(name) => Err(Error::new(format!(
                "{} scores the class {}, which is not the positive one",
                quoted(name),
                quoted(&sighting.label)
            ))
            .remedy(format!(
                "add --positive {}, or --score {} --lower-is-positive",
                shell_word(&sighting.label),
                shell_word(name)
            ))),
            None => Ok(()),
        }
    }

    fn no_known_positive(&self, label: &str) -> Error {
        let mut forms = HashSet::default();
        let values: Vec<&String> = self
            .labels
            .iter()
            .map(|(label, _)| label)
            .chain(&self.preview)
            .filter(|value| forms.insert(folded(value)))
            .collect();
        let scored = values.iter().find(|value| self.reading.names.iter().any(|name| mentions(name, &folded(value))));
        let example = shell_word(scored.map_or(label, |value| value));
        if folded(label).parse::<f64>().is_ok_and(|number| number.fract() != 0.0) {
            return Error::new(format!("the label {} is a fraction, not a class", quoted(label)))
                .remedy("check that --label and --score are not swapped");
        }
        if values.len() <= 2 {
            return Error::new(format!("cannot tell which label is the positive one of {}", listed(values)))
                .remedy(format!("say which, as in: {} --positive {example}", self.options.command));
        }
        let or_classes = if self.reading.names.len() > 1 {
            "name each score column's class with --classes"
        } else {
            "give a score column for each class"
        };
        Error::new(format!("the label {} makes more than two classes: {}", quoted(label), listed(values)))
            .remedy(format!("mend it, test one class against the rest with --positive VALUE, or {or_classes}"))
    }

    pub fn observe(&mut self, batch: &Table) -> Result<()> {
        let doubts = &self.reading.doubts;
        let rows = || (0..batch.rows).filter(|&row| batch.missing.get(row) != Some(&true));
        if let (Some(values), true) = (&doubts.hard_values, self.all_hard && !batch.keys.is_empty()) {
            let is_hard = |&key| values.contains(&self.options.polarity.score(key));
            self.all_hard =
                rows().all(|row| batch.keys[row * batch.shape.width..][..batch.shape.width].iter().all(is_hard));
        }
        if !(doubts.unclaimed_classes || doubts.maybe_models.is_some())
            || (batch.classes.is_empty() && batch.flags.is_empty())
        {
            return Ok(());
        }
        for row in rows() {
            match batch.classes.get(row) {
                Some(&class) => self.claimed[class as usize] = true,
                None => self
                    .claimed
                    .iter_mut()
                    .zip(&batch.flags[row * batch.shape.width..])
                    .for_each(|(claimed, flag)| *claimed |= flag),
            }
        }
        let without_column = doubts
            .maybe_models
            .iter()
            .flatten()
            .zip(&self.claimed)
            .skip(batch.shape.width)
            .find(|(_, claimed)| **claimed);
        match without_column {
            Some((label, _)) if self.as_models().is_none() => {
                Err(no_column(label, &self.reading.names, &self.reading.rule))
            }
            _ => Ok(()),
        }
    }

    /// Whether each class is the positive one, while the labels so far leave the columns as models.
    pub fn as_models(&self) -> Option<Vec<bool>> {
        let forms: Vec<String> = self.reading.doubts.maybe_models.as_ref()?.iter().map(|class| folded(class)).collect();
        let pair = known_pair(
            forms.iter().zip(&self.claimed).filter(|(_, claimed)| **claimed).map(|(form, _)| form.as_str()),
        )?;
        Some(forms.iter().map(|form| form == pair[1]).collect())
    }

    /// The positive label and, if there are several, the others.
    pub fn finish(self) -> Result<(Option<String>, Vec<String>)> {
        let reading = self.reading;
        if self.all_hard {
            return Err(hard_predictions(
                &reading.score_columns.iter().take(100).cloned().collect::<Vec<_>>().join(","),
            ));
        }
        if reading.doubts.unclaimed_classes && self.claimed.contains(&false) {
            let those = |wanted: bool| {
                reading
                    .score_columns
                    .iter()
                    .zip(&self.claimed)
                    .filter(move |(_, claimed)| **claimed == wanted)
                    .map(|(name, _)| name.as_str())
            };
            let example = shell_word(&those(true).collect::<Vec<_>>().join(","));
            return Err(Error::new(format!(
                "no label names {}, which could be classes with no rows or other data",
                listed(those(false))
            ))
            .remedy(format!("say which columns are classes, as in: {} --score {example}", self.options.command)));
        }
        if let Some(positive) = self.as_models() {
            return Ok((
                reading
                    .doubts
                    .maybe_models
                    .iter()
                    .flatten()
                    .zip(positive)
                    .find(|(_, positive)| *positive)
                    .map(|(class, _)| class.clone()),
                Vec::new(),
            ));
        }
        let positive = match &reading.rule {
            Rule::Positive(positive) => positive.as_str(),
            Rule::Inferred if reading.shape.task == Task::Binary && !self.forms.is_empty() => {
                known_pair(self.forms.iter().map(String::as_str)).map_or("1", |pair| pair[1])
            }
            _ => return Ok((None, Vec::new())),
        };
        let (found, rest): (Vec<_>, Vec<_>) = self.labels.iter().partition(|(_, form)| form == positive);
        let mut rest: Vec<String> = rest.into_iter().map(|(label, _)| label.clone()).collect();
        rest.sort();
        match (found.first(), &self.options.positive) {
            (None, Some(given)) => {
                let remedy = nearest(given, rest.iter().map(String::as_str)).filter(|_| given.len() > 2).map_or_else(
                    || "choose one of them".to_owned(),
                    |near| format!("did you mean --positive {}?", shell_word(near)),
                );
                Err(Error::new(format!(
                    "no row has the --positive label {}; the labels are {}",
                    quoted(given),
                    listed(&rest)
                ))
                .remedy(remedy))
            }
            (_, given) => Ok((
                Some(given.clone().unwrap_or_else(|| positive.to_owned())),
                if rest.len() > 1 { rest } else { Vec::new() },
            )),
        }
    }
}
