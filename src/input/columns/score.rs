//! Finds the scores where they are not named after classes.

use super::{Doubts, Finder, all_names, names};
use crate::Result;
use crate::input::cell::folded;
use crate::input::labels::known_side;
use crate::input::sample::Column;
use crate::phrase::{listed, quoted};

/// Its values are only such as a predicted label would have.
pub fn is_hard(column: &Column, label: Option<&Column>) -> bool {
    let label_values: Vec<f64> = label.into_iter().flat_map(Column::known_numbers).collect();
    let same_kind =
        |number: f64| number.abs() == 1.0 || number == 0.0 || (number.fract() == 0.0 && label_values.contains(&number));
    let predicts_class = names::is_prediction(&column.header)
        && !names::is_probability(&column.header)
        && names::is_class(&column.header.replace("y_", ""));
    column.known_numbers().next().is_some()
        && (column.known_numbers().all(same_kind) || (predicts_class && !column.is_fractional()))
}

/// Whether some threshold on `score` gives exactly the calls of `calls`, both kinds of which are there.
pub fn decides(score: &Column, calls: &Column) -> Option<bool> {
    let [(first, _), _] = calls.values(3)[..] else { return None };
    let range = |wanted: bool| {
        let scores =
            calls.cells.iter().zip(&score.numbers).filter(|(call, _)| (folded(call) == folded(first)) == wanted);
        scores.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), (_, &score)| (low.min(score), high.max(score)))
    };
    let (a, b) = (range(true), range(false));
    let rises = a.1 <= b.0 && known_side(&folded(first)) != Some(true);
    Some(rises || (b.1 <= a.0 && known_side(&folded(first)) != Some(false)))
}

impl Finder<'_> {
    /// The `given` scores, or those that are plainly there.
    pub(super) fn model_scores(&self, label: Option<&Column>, given: Vec<usize>) -> Result<(Vec<usize>, Doubts)> {
        if !given.is_empty() {
            return Ok((given, Doubts::default()));
        }
        let sample = self.scores.sample;
        let column = |index: usize| &sample.columns[index];
        let among = |wanted: &dyn Fn(&Column) -> bool| -> Vec<usize> {
            self.scores.free.iter().copied().filter(|&index| wanted(column(index))).collect()
        };
        let ask = |cause: String, example: &[usize]| self.ask(cause, "--score", sample, example);
        let headed = sample.columns.iter().any(|column| !column.header.is_empty());
        // A submission often calls its scores what the solution calls its labels.
        let like_truth = |column: &Column| {
            self.two_files && label.is_some_and(|label| headed && label.header.eq_ignore_ascii_case(&column.header))
        };
        let is_named = |column: &Column| {
            (names::is_score(&column.header) && !names::is_bookkeeping(&column.header)) || like_truth(column)
        };
        let holds_numbers = |column: &Column| column.is_numeric() || column.present().next().is_none();
        let mut named = among(&|column| is_named(column) && holds_numbers(column));
        if named.iter().any(|&index| column(index).is_fractional()) {
            // A whole-numbered `model` or `credit_score` is no rival to a real score, unless that is all it is called.
            named.retain(|&index| {
                column(index).is_fractional()
                    || lost_its_scores(column(index))
                    || ["score", "scores"].contains(&names::words(&column(index).header).concat().as_str())
            });
        }
        if named.is_empty() {
            named = among(&|column| {
                column.is_numeric()
                    && !names::is_bookkeeping(&column.header)
                    && !(headed && names::is_row_number(&column.header))
            });
            named.retain(|&index| !is_hard(column(index), label) || self.scores.free.len() == 1);
            let unreadable = among(&|column| {
                is_named(column)
                    && (!names::is_prediction(&column.header) || named.is_empty())
                    && names::words(&column.header) != ["model"]
            });
            match (&named[..], &unreadable[..]) {
                // Reading it will name the first cell that is not a number.
                (_, &[only])
                    if !names::is_prediction(&column(only).header) || column(only).known_numbers().next().is_some() =>
                {
                    return Ok((unreadable, Doubts::default()));
                }
                ([], &[first, ..]) => return Err(self.hard_predictions(first)),
                ([], _) => {
                    return Err(ask(format!("cannot find the scores among the columns {}", all_names(sample)), &[]));
                }
                ([_], _) => {}
                _ => {
                    return Err(ask(format!("the scores could be in any of {}", listed(sample.names(&named))), &named));
                }
            }
        }
        let (hard, mut soft): (Vec<usize>, Vec<usize>) =
            named.iter().partition(|&&index| is_hard(column(index), label));
        let mut doubts = Doubts { unnamed_scores: true, ..Doubts::default() };
        if soft.is_empty() {
            let likeliest = hard
                .iter()
                .copied()
                .max_by_key(|&index| {
                    (names::is_probability(&column(index).header), !names::is_prediction(&column(index).header))
                })
                .unwrap_or_default();
            doubts.hard_values = Some(column(likeliest).known_numbers().chain([0.0, 1.0, -1.0]).collect());
            return if sample.complete { Err(self.hard_predictions(likeliest)) } else { Ok((vec![likeliest], doubts)) };
        }
        let is_call = |column: &Column| {
            (names::is_prediction(&column.header) || names::truthiness(&column.header) == names::Truthiness::Label)
                && !column.is_fractional()
        };
        if let Some(&calls) = among(&is_call).iter().find(|index| !soft.contains(index)) {
            let first = soft[0];
            soft.retain(|&index| !is_top_class_confidence(column(index), column(calls)));
            if soft.is_empty() {
                let (score, calls) = (quoted(&column(first).name), quoted(&column(calls).name));
                return Err(crate::Error::new(format!(
                    "{score} looks like the confidence in the class that {calls} names, which gives \
                 no curve for any one class"
                ))
                .remedy(format!(
                    "save a score for each class; if it does score the positive class, add --score {}",
                    crate::phrase::shell_word(&column(first).name)
                )));
            }
        }
        let mut headers = foldhash::HashSet::default();
        if !soft.iter().all(|&index| headers.insert(&column(index).name)) {
            return Err(ask("two score columns have the same name".to_owned(), &soft[..1]));
        }
        Ok((soft, doubts))
    }

    fn hard_predictions(&self, column: usize) -> crate::Error {
        super::hard_predictions(&self.scores.sample.columns[column].name)
    }
}

/// An empty `new_score` is a model that failed, which must not go unnoticed beside one that did not.
fn lost_its_scores(column: &Column) -> bool {
    let says_score =
        names::is_probability(&column.header) || names::words(&column.header).iter().any(|word| word == "score");
    says_score && column.present().next().is_none()
}

/// The probability of whichever class was called is never below a half with two classes, and does not decide the call.
fn is_top_class_confidence(score: &Column, calls: &Column) -> bool {
    let at_least_half = score.known_numbers().all(|number| (0.5..=1.0).contains(&number));
    match decides(score, calls) {
        Some(decides) => !decides && (at_least_half || names::is_confidence(&score.header)),
        None if calls.values(3).len() > 2 => names::is_confidence(&score.header),
        None => {
            at_least_half
                && (names::is_confidence(&score.header)
                    || calls.values(1).first().is_some_and(|(_, call)| known_side(call) == Some(false)))
        }
    }
}
