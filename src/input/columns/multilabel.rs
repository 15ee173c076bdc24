//! Pairs several label columns with their scores.

use foldhash::HashMap;

use super::label::is_flag;
use super::names::{self, Truthiness};
use super::score::{decides, is_hard};
use super::select::{Selected, columns};
use super::single_label::check_classes;
use super::{Choice, Doubts, Finder};
use crate::input::Task;
use crate::input::labels::Rule;
use crate::phrase::{counted, listed, quoted};
use crate::{Error, Result};

/// A label column, its score column and their class.
type Pair = (usize, usize, String);

impl Finder<'_> {
    /// `None` if there is only one label column.
    pub(super) fn multilabel(&self, labels: &[Selected], scores: &[Selected]) -> Result<Option<Choice>> {
        let pairs = match labels.len() {
            1 => return Ok(None),
            0 => match self.unasked_pairs(&columns(scores))? {
                Some(pairs) => pairs,
                None => return Ok(None),
            },
            _ => self.asked_pairs(labels, scores)?,
        };
        let (labels, chosen): (Vec<usize>, Vec<usize>) = pairs.iter().map(|pair| (pair.0, pair.1)).unzip();
        let names = if self.options.classes.is_empty() {
            pairs.into_iter().map(|pair| pair.2).collect()
        } else {
            self.options.classes.clone()
        };
        check_classes(&names, chosen.len())?;
        let all_hard =
            scores.is_empty() && chosen.iter().all(|&index| is_hard(&self.scores.sample.columns[index], None));
        let doubts = Doubts { hard_values: all_hard.then(|| vec![0.0, 1.0, -1.0]), ..Doubts::default() };
        let rule = Rule::two_sided(self.options.positive.as_deref());
        Ok(Some(Choice { task: Task::Multilabel, rule, labels, scores: chosen, list: None, names, doubts }))
    }

    fn asked_pairs(&self, labels: &[Selected], scores: &[Selected]) -> Result<Vec<Pair>> {
        let label_name = |column: usize| &self.labels.sample.columns[column].name;
        let by_name = self.pairs_by_name(&columns(labels), &columns(scores));
        let patterned = |side: &[Selected]| !side.is_empty() && side.iter().all(|selected| selected.capture.is_some());
        let pairs: Vec<Pair> = if patterned(labels) && patterned(scores) {
            let by_capture: HashMap<_, _> = scores.iter().map(|score| (&score.capture, score.column)).collect();
            labels
                .iter()
                .filter_map(|label| Some((label.column, *by_capture.get(&label.capture)?, label.capture.clone()?)))
                .collect()
        } else if scores.is_empty()
            || (by_name.len() == labels.len() && (self.two_files || patterned(labels) || patterned(scores)))
        {
            by_name
        } else if labels.len() == scores.len() {
            let crossed = by_name.iter().find(|pair| {
                labels.iter().zip(scores).any(|(label, score)| label.column == pair.0 && score.column != pair.1)
            });
            if let Some((label, score, _)) = crossed {
                let (label, score) = (quoted(label_name(*label)), quoted(&self.scores.sample.columns[*score].name));
                return Err(Error::new(format!("lists pair by order, which would part {label} from {score}"))
                    .remedy("give --label and --score in the same order"));
            }
            let stems: HashMap<usize, String> = by_name.into_iter().map(|pair| (pair.0, pair.2)).collect();
            labels
                .iter()
                .zip(scores)
                .map(|(label, score)| {
                    (label.column, score.column, stems.get(&label.column).unwrap_or(label_name(label.column)).clone())
                })
                .collect()
        } else {
            let cause = format!(
                "there are {} but {}",
                counted(labels.len() as u64, "label column"),
                counted(scores.len() as u64, "score column")
            );
            return Err(Error::new(cause).remedy("give one score column for each label column"));
        };
        self.check_all_paired(&columns(labels), &columns(scores), &pairs)?;
        Ok(pairs)
    }

    fn unasked_pairs(&self, scores: &[usize]) -> Result<Option<Vec<Pair>>> {
        let column = |index: usize| &self.labels.sample.columns[index];
        let is_single_label = |&index: &usize| names::truthiness(&column(index).header) >= Truthiness::Label;
        if self.labels.free.iter().any(is_single_label) || self.options.label_separator.is_some() || scores.len() == 1 {
            return Ok(None);
        }
        let could_be = |&index: &usize| {
            is_flag(column(index))
                && !column(index).header.is_empty()
                && (self.two_files || !names::is_score(&column(index).header))
        };
        let flags: Vec<usize> = self.labels.free.iter().copied().filter(could_be).collect();
        let pairs = self.pairs_by_name(&flags, scores);
        if pairs.len() < 2 {
            return Ok(None);
        }
        let (paired, stated): (foldhash::HashSet<usize>, bool) = (
            pairs.iter().map(|pair| pair.0).collect(),
            pairs.iter().all(|pair| names::says_truth(&column(pair.0).header)),
        );
        let others: Vec<usize> = flags
            .into_iter()
            .filter(|index| !paired.contains(index) && !names::is_bookkeeping(&column(*index).header))
            .collect();
        let forgotten: Vec<usize> =
            others.iter().copied().filter(|&index| self.two_files || names::is_class(&column(index).header)).collect();
        self.check_all_paired(&forgotten, scores, &pairs)?;
        // Each model's calls beside its probabilities look just like labels beside scores, and would score 1.
        let decided = |pair: &Pair| decides(&self.scores.sample.columns[pair.1], column(pair.0));
        let all_calls =
            pairs.iter().all(|pair| decided(pair) != Some(false)) && pairs.iter().any(|pair| decided(pair).is_some());
        if !self.two_files && !stated && (all_calls || !others.is_empty()) {
            let labels: Vec<usize> = pairs.iter().map(|pair| pair.0).collect();
            let cause = format!(
                "{} could be the labels, or predictions made from the scores",
                listed(self.labels.sample.names(&labels))
            );
            return Err(self.ask(
                cause,
                "--label",
                self.labels.sample,
                if others.is_empty() { &labels } else { &others[..1] },
            ));
        }
        Ok(Some(pairs))
    }

    /// Each label that has exactly one score of the same name, or else of the same stem, among `given` or the free
    /// columns.
    fn pairs_by_name(&self, labels: &[usize], given: &[usize]) -> Vec<Pair> {
        let sample = self.scores.sample;
        let is_label: foldhash::HashSet<usize> = labels.iter().copied().filter(|_| !self.two_files).collect();
        let could_score = |index: &usize| sample.columns[*index].is_numeric() && !is_label.contains(index);
        let mut pool: Vec<usize> = if given.is_empty() {
            self.scores.free.iter().copied().filter(could_score).collect()
        } else {
            given.to_vec()
        };
        if given.is_empty() && pool.iter().any(|&index| sample.columns[index].is_fractional()) {
            pool.retain(|&index| {
                !names::is_prediction(&sample.columns[index].header) || !is_hard(&sample.columns[index], None)
            });
        }
        let index_by = |form: fn(&str) -> &str| {
            let mut found: HashMap<String, Option<usize>> = HashMap::default();
            for &index in &pool {
                found
                    .entry(form(&sample.columns[index].header).to_lowercase())
                    .and_modify(|taken| *taken = None)
                    .or_insert(Some(index));
            }
            found
        };
        let (by_name, by_stem) = (index_by(|name| name), index_by(names::stem));
        let pair = |&label: &usize| {
            let name = self.labels.sample.columns[label].header.as_str();
            let found = |index: &HashMap<String, Option<usize>>, class: &str| {
                Some((label, (*index.get(&class.to_lowercase())?)?, class.to_owned())).filter(|_| !class.is_empty())
            };
            found(&by_name, name).or_else(|| found(&by_stem, names::stem(name)))
        };
        labels.iter().filter_map(pair).collect()
    }

    fn check_all_paired(&self, labels: &[usize], scores: &[usize], pairs: &[Pair]) -> Result<()> {
        let (paired_labels, paired_scores): (foldhash::HashSet<usize>, foldhash::HashSet<usize>) =
            pairs.iter().map(|pair| (pair.0, pair.1)).unzip();
        let lone_label = labels
            .iter()
            .find(|label| !paired_labels.contains(label))
            .map(|&label| (&self.labels.sample.columns[label].name, "score"));
        let lone_score = || {
            scores
                .iter()
                .find(|score| !paired_scores.contains(score))
                .map(|&score| (&self.scores.sample.columns[score].name, "label"))
        };
        match lone_label.or_else(lone_score) {
            Some((name, lacking)) => Err(Error::new(format!("{} has no {lacking} column to pair with", quoted(name)))
                .remedy("list the columns with --label and --score, in the same order")),
            None => Ok(()),
        }
    }
}
