//! Decides the task where there is one label column.

use super::family::{self, Family};
use super::label::is_flag;
use super::{Choice, Doubts, Finder, List, names};
use crate::input::Task;
use crate::input::cell::{folded, list_items};
use crate::input::labels::{Classes, Rule, known_pair, known_side};
use crate::input::sample::Column;
use crate::phrase::{counted, listed, quoted};
use crate::{Error, Result};

impl Finder<'_> {
    pub(super) fn single_label(&self, label: usize, given: Vec<usize>) -> Result<Choice> {
        let column = &self.labels.sample.columns[label];
        let classes = &self.options.classes;
        if let Some((score, length)) = self.list_column(&given)? {
            let numbered = (0..length).map(|class| class.to_string()).collect();
            return self.of_classes(
                label,
                vec![score],
                Some(length),
                if classes.is_empty() { numbered } else { classes.clone() },
            );
        }
        if !classes.is_empty() {
            let scores = if given.is_empty() { self.columns_for_classes(column)? } else { given };
            return self.of_classes(label, scores, None, classes.clone());
        }
        let given = match family::of(self, column, &given)? {
            Some(family) => match self.of_family(label, &family, given.is_empty())? {
                Some(choice) => return Ok(choice),
                None => given,
            },
            None => given,
        };
        if self.lists_classes(column) {
            return Err(Error::new(format!(
                "no score columns are named after the classes in {}",
                quoted(&column.name)
            ))
            .remedy("name the columns with --score, and their classes with --classes"));
        }
        let (scores, doubts) =
            self.model_scores(Some(column), given).map_err(|error| self.or_lack_of_labels(column, error))?;
        self.binary(vec![label], scores, doubts)
    }

    /// A submission often calls its scores `target`, which explains more than that no others were found.
    fn or_lack_of_labels(&self, label: &Column, error: Error) -> Error {
        let (name, has_fractions) =
            (quoted(&label.name), |&index: &usize| self.scores.sample.columns[index].is_fractional());
        if !label.is_fractional() || self.scores.free.iter().any(has_fractions) {
            error
        } else if self.two_files {
            Error::new(format!("the truth's column {name} holds fractions, which are scores and not labels"))
                .remedy("give the scores as FILE and the labels as --truth")
        } else {
            Error::new(format!("the column {name} holds fractions, so there are scores but no labels"))
                .remedy("name the file that has the labels with --truth, or their column with --label")
        }
    }

    pub(super) fn binary(&self, labels: Vec<usize>, scores: Vec<usize>, doubts: Doubts) -> Result<Choice> {
        let rule = Rule::two_sided(self.options.positive.as_deref());
        Ok(Choice {
            task: Task::Binary,
            rule,
            labels,
            names: self.scores.sample.names(&scores),
            scores,
            list: None,
            doubts,
        })
    }

    fn lists_classes(&self, label: &Column) -> bool {
        self.options.label_separator.is_some()
            || label.present().next().is_some_and(|cell| cell.starts_with('[') && cell.ends_with(']'))
    }

    fn list_column(&self, given: &[usize]) -> Result<Option<(usize, usize)>> {
        let sample = self.scores.sample;
        let named = |index: usize| names::is_score(&sample.columns[index].header);
        let pool = if given.is_empty() { &self.scores.free } else { given };
        let mut lists: Vec<(usize, usize)> =
            pool.iter().filter_map(|&index| Some((index, sample.columns[index].list_length()?))).collect();
        // An embedding or a box is a list too.
        if given.is_empty()
            && pool.iter().any(|&index| {
                named(index) && (sample.columns[index].is_fractional() || lists.iter().any(|list| list.0 == index))
            })
        {
            lists.retain(|list| named(list.0));
        }
        match lists[..] {
            [] => Ok(None),
            [only] if given.len() < 2 => Ok(Some(only)),
            [(first, _), ..] => Err(self.ask(
                format!("{} holds lists, so it must be the only score", quoted(&sample.columns[first].name)),
                "--score",
                sample,
                &[first],
            )),
        }
    }

    /// The columns that `--classes` speaks of.
    fn columns_for_classes(&self, label: &Column) -> Result<Vec<usize>> {
        let sample = self.scores.sample;
        let fractional: Vec<usize> =
            self.scores.free.iter().copied().filter(|&index| sample.columns[index].is_fractional()).collect();
        if fractional.len() == self.options.classes.len() {
            Ok(fractional)
        } else {
            Ok(self.model_scores(Some(label), Vec::new())?.0)
        }
    }

    /// `None` if the columns are models after all.
    fn of_family(&self, label: usize, family: &Family, searched: bool) -> Result<Option<Choice>> {
        let column = &self.labels.sample.columns[label];
        let forms: Vec<String> = family.classes.iter().map(|class| folded(class)).collect();
        let has_pair = |pair: [&str; 2]| pair.iter().all(|side| forms.iter().any(|form| form == side));
        let whole_pair = forms
            .iter()
            .any(|form| known_side(form) == Some(false) && known_pair([form.as_str()]).is_some_and(has_pair));
        let numbered = forms.iter().all(|form| form.parse::<f64>().is_ok());
        let could_be_models = !self.lists_classes(column)
            && (is_flag(column) || (numbered && column.values(3).len() <= 2 && self.options.positive.is_some()));
        let plainly_classes =
            family.sums_to_one || family.bare || (family.named_as_probabilities && (whole_pair || !is_flag(column)));
        let choice = || self.of_classes(label, family.columns.clone(), None, family.classes.clone());
        if !could_be_models || (plainly_classes && family.covers) {
            let mut choice = choice()?;
            choice.doubts.unclaimed_classes =
                searched && family.bare && !family.sums_to_one && choice.task != Task::Binary;
            return Ok(Some(choice));
        }
        if self.labels.sample.complete || !family.covers || forms.len() < 3 || self.options.positive.is_some() {
            return Ok(None);
        }
        let sides = ["0", "-1", "1", "false", "true", "no", "yes"]
            .into_iter()
            .filter(|side| !forms.iter().any(|form| form == side));
        let all: Vec<String> = family.classes.iter().cloned().chain(sides.map(str::to_owned)).collect();
        Ok(Some(Choice {
            rule: Rule::Class(Classes::new(&all)),
            doubts: Doubts { maybe_models: Some(all), ..Doubts::default() },
            ..choice()?
        }))
    }

    /// The task where each score, or each item of a list of `length`, belongs to one of `classes`.
    fn of_classes(
        &self,
        label: usize,
        scores: Vec<usize>,
        length: Option<usize>,
        classes: Vec<String>,
    ) -> Result<Choice> {
        let (column, width) = (&self.labels.sample.columns[label], length.unwrap_or(scores.len()));
        check_classes(&classes, width)?;
        let index = Classes::new(&classes);
        let list = |only| length.map(|length| List { length, only });
        let of_task = |task, rule| Choice {
            task,
            rule,
            labels: vec![label],
            scores: scores.clone(),
            list: list(None),
            names: classes.clone(),
            doubts: Doubts::default(),
        };
        if self.lists_classes(column) {
            let is_flags = |cell: &str| {
                list_items(cell.as_bytes()).is_some_and(|items| {
                    items.filter(|item| known_side(&folded(&String::from_utf8_lossy(item))).is_some()).count() == width
                })
            };
            let rule = if column.present().all(is_flags) && column.present().next().is_some() {
                Rule::Flags(width)
            } else {
                Rule::List(index, self.options.label_separator.clone())
            };
            return Ok(of_task(Task::Multilabel, rule));
        }
        let forms: Vec<String> = classes.iter().map(|class| folded(class)).collect();
        // A list's classes are 0 and 1, whichever pair the labels use.
        let pair = known_pair(forms.iter().map(String::as_str));
        let positive = match &self.options.positive {
            _ if width == 1 && self.options.classes.is_empty() => Some(0),
            Some(positive) => Some(index.find(positive).ok_or_else(|| {
                Error::new(format!(
                    "--positive {} has no score column; the classes are {}",
                    quoted(positive),
                    listed(&classes)
                ))
                .remedy("name each column's class with --classes")
            })?),
            None => pair.and_then(|pair| index.find(pair[1])),
        };
        match positive.map(|positive| positive as usize) {
            Some(positive) => {
                let score = if length.is_some() { scores[0] } else { scores[positive] };
                Ok(Choice { list: list(Some(positive)), ..self.binary(vec![label], vec![score], Doubts::default())? })
            }
            None if width == 1 => Err(Error::new("one score column is a binary task, which has no --classes")
                .remedy("name the class that it scores with --positive")),
            None => Ok(of_task(Task::Multiclass, Rule::Class(index))),
        }
    }
}

pub fn check_classes(classes: &[String], scores: usize) -> Result<()> {
    if classes.len() != scores {
        let cause = format!(
            "--classes names {}, but there are {}",
            counted(classes.len() as u64, "class"),
            counted(scores as u64, "score")
        );
        return Err(Error::new(cause).remedy("give one class for each score, in the same order"));
    }
    let mut seen = foldhash::HashSet::default();
    match classes.iter().find(|class| !seen.insert(*class)) {
        Some(twice) => {
            Err(Error::new(format!("the class {} has two score columns", quoted(twice)))
                .remedy("choose one with --score"))
        }
        None => Ok(()),
    }
}
