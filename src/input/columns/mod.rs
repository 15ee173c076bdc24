//! Decides which columns hold what, from their names and first values. It is pure, and picks only when one
//! reading is plausible. A sample may be the start of a sorted file, so what it cannot settle becomes a
//! [`Doubts`] for the whole file to answer.

mod family;
mod ids;
mod label;
mod layout;
mod multilabel;
mod names;
mod score;
mod select;
mod single_label;
#[cfg(test)]
mod tests;

pub use ids::pairing_ids;
pub use layout::{Layout, List};
pub use names::{is_known_name, mentions};

use super::labels::Rule;
use super::sample::Sample;
use super::{Options, Shape, Task, Weighting};
use crate::phrase::{listed, quoted, shell_word};
use crate::{Error, Result};
use select::select;

/// How a data set is to be understood.
#[derive(Clone, Debug)]
pub struct Reading {
    pub shape: Shape,
    pub rule: Rule,
    /// The model or the class of each score.
    pub names: Vec<String>,
    pub label_columns: Vec<String>,
    pub score_columns: Vec<String>,
    pub group_columns: Vec<String>,
    pub doubts: Doubts,
    pub notes: Vec<String>,
}

/// Guesses that stand only if the rest of the file bears them out.
#[derive(Clone, Debug, Default)]
pub struct Doubts {
    /// The scores may be hard predictions: nothing but these values has been seen.
    pub hard_values: Option<Vec<f64>>,
    /// Each column is a class only if some label names it.
    pub unclaimed_classes: bool,
    /// If the labels stay two-valued, the columns are models. `rule` has further classes past the last column.
    pub maybe_models: Option<Vec<String>>,
    /// The scores were not named by the user, and so must not belong to a negative class.
    pub unnamed_scores: bool,
}

#[derive(Clone, Debug)]
pub struct Found {
    pub reading: Reading,
    pub predictions: Layout,
    pub truth: Option<Layout>,
}

/// A file's columns, and which of them have no role yet.
struct Side<'a> {
    sample: &'a Sample,
    free: Vec<usize>,
}

struct Finder<'a> {
    options: &'a Options,
    /// The same file as `scores`, unless there is a truth file.
    labels: Side<'a>,
    scores: Side<'a>,
    two_files: bool,
}

/// The labels and scores, and what they mean.
struct Choice {
    task: Task,
    rule: Rule,
    labels: Vec<usize>,
    scores: Vec<usize>,
    list: Option<List>,
    names: Vec<String>,
    doubts: Doubts,
}

pub fn find(predictions: &Sample, truth: Option<&Sample>, options: &Options) -> Result<Found> {
    let (mut layouts, group_columns) = other_roles(predictions, truth, options)?;
    let side = |sample, layout: &Layout| {
        let used = layout.used();
        Side { sample, free: (0..sample.columns.len()).filter(|column| used.binary_search(column).is_err()).collect() }
    };
    let labels = truth.map_or_else(|| side(predictions, &layouts[0]), |truth| side(truth, &layouts[1]));
    let mut finder = Finder { options, labels, scores: side(predictions, &layouts[0]), two_files: truth.is_some() };
    let choice = finder.choose()?;
    let weighting = match (&options.counts, &options.weight) {
        (Some(_), _) => Weighting::Counts,
        (_, Some(_)) => Weighting::Weights,
        _ => Weighting::None,
    };
    let unused_weights = finder
        .scores
        .free
        .iter()
        .map(|&column| &predictions.columns[column].name)
        .filter(|name| names::is_weight(name) && weighting == Weighting::None);
    let reading = Reading {
        shape: Shape { task: choice.task, width: choice.names.len(), weighting },
        rule: choice.rule,
        names: choice.names,
        label_columns: finder.labels.sample.names(if options.counts.is_some() {
            &layouts[0].weights
        } else {
            &choice.labels
        }),
        score_columns: predictions.names(&choice.scores),
        group_columns,
        doubts: choice.doubts,
        notes: unused_weights
            .map(|name| {
                format!(
                    "the column {} is not used; --weight {} would weight the rows by it",
                    quoted(name),
                    shell_word(name)
                )
            })
            .collect(),
    };
    (layouts[0].scores, layouts[0].list) = (choice.scores, choice.list);
    layouts[usize::from(truth.is_some())].labels = choice.labels;
    let [predictions, truth_layout] = layouts;
    Ok(Found { reading, predictions, truth: truth.map(|_| truth_layout) })
}

/// The weights, groups, clusters and ids of the predictions and of the truth, and the groups' names.
fn other_roles(predictions: &Sample, truth: Option<&Sample>, options: &Options) -> Result<([Layout; 2], Vec<String>)> {
    let mut layouts = [Layout::default(), Layout::default()];
    // A segment or a weight belongs with the truth, so that file is tried first.
    let locate = |specs: &[String], flag: &str, count: Option<usize>| {
        let in_truth = truth.map(|truth| select(truth, specs, flag).map(|found| (1, found)));
        let (file, found) = match in_truth {
            Some(Err(error)) => select(predictions, specs, flag).map(|found| (0, found)).map_err(|_| error)?,
            Some(found) => found?,
            None => (0, select(predictions, specs, flag)?),
        };
        match count {
            Some(count) if !specs.is_empty() && found.len() != count => {
                Err(Error::new(format!("{flag} takes {}", ["one column", "two columns: POS,NEG"][count - 1])))
            }
            _ => Ok((file, select::columns(&found))),
        }
    };
    let (file, columns) = match &options.counts {
        Some(_) => locate(options.counts.as_slice(), "--counts", Some(2))?,
        None => locate(options.weight.as_slice(), "--weight", Some(1))?,
    };
    layouts[file].weights = columns;
    let (file, columns) = locate(options.cluster.as_slice(), "--cluster", None)?;
    layouts[file].clusters = columns;
    let (file, columns) = locate(&options.by, "--by", None)?;
    let group_columns = truth.filter(|_| file == 1).unwrap_or(predictions).names(&columns);
    layouts[file].groups = columns;
    if let Some(truth) = truth {
        [layouts[0].ids, layouts[1].ids] = ids::joining_ids(predictions, truth, options)?;
    }
    Ok((layouts, group_columns))
}

impl Side<'_> {
    fn take(&mut self, columns: &[usize]) {
        let taken: foldhash::HashSet<usize> = columns.iter().copied().collect();
        self.free.retain(|column| !taken.contains(column));
    }
}

impl Finder<'_> {
    fn choose(&mut self) -> Result<Choice> {
        let mut labels = select(self.labels.sample, &self.options.labels, "--label")?;
        let mut scores = select(self.scores.sample, &self.options.scores, "--score")?;
        if !self.two_files {
            select::separate(&mut labels, &mut scores, self.scores.sample, self.options)?;
            self.labels.take(&select::columns(&scores));
        }
        if self.options.counts.is_some() {
            let (scores, doubts) = self.model_scores(None, select::columns(&scores))?;
            return self.binary(Vec::new(), scores, doubts);
        }
        if let Some(choice) = self.multilabel(&labels, &scores)? {
            return Ok(choice);
        }
        let label = match labels.first() {
            Some(given) => given.column,
            None => self.label(&select::columns(&scores))?,
        };
        if !self.two_files {
            self.scores.take(&[label]);
        }
        self.single_label(label, select::columns(&scores))
    }

    /// A refusal that ends in a command to paste.
    fn ask(&self, cause: String, flag: &str, sample: &Sample, example: &[usize]) -> Error {
        let unique = |column: usize| {
            sample.columns.iter().filter(|other| other.name == sample.columns[column].name).count() == 1
        };
        let word = |&column: &usize| {
            if unique(column) && !sample.columns[column].name.contains(',') {
                sample.columns[column].name.clone()
            } else {
                (column + 1).to_string()
            }
        };
        let value = if example.is_empty() {
            "COLUMN".to_owned()
        } else {
            shell_word(&example.iter().take(100).map(word).collect::<Vec<_>>().join(","))
        };
        Error::new(cause).remedy(format!("say which you mean, as in: {} {flag} {value}", self.options.command))
    }
}

fn all_names(sample: &Sample) -> String {
    listed(sample.columns.iter().map(|column| &column.name))
}

pub fn hard_predictions(column: &str) -> Error {
    Error::new(format!("{} holds predicted labels, not scores, and these metrics need scores", quoted(column))).remedy(
        format!(
            "save the probabilities (predict_proba); to rank by it all the same, add --score {}",
            shell_word(column)
        ),
    )
}
