//! The library's front door: two slices in, two numbers out.

use crate::error::Place;
use crate::metrics::{Base, Battery};
use crate::ranking::Cells;
use crate::score::Polarity;
use crate::{Error, Result};

/// The two usual measures of a ranking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AucAp {
    /// The area under the ROC curve, with a tie counting half.
    pub auc: f64,
    /// Average precision, with no interpolation.
    pub ap: f64,
}

/// The AUC and the average precision of `scores`, where higher means that the label is more likely `true`.
///
/// # Errors
///
/// The slices differ in length, a score is NaN, or the labels are all the same.
pub fn auc_ap(scores: &[f64], labels: &[bool]) -> Result<AucAp> {
    if scores.len() != labels.len() {
        return Err(Error::new(format!("there are {} scores but {} labels", scores.len(), labels.len())));
    }
    if let Some(index) = scores.iter().position(|score| score.is_nan()) {
        return Err(Error::new("the score is NaN").at(Place::Row(index as u64 + 1)));
    }
    let polarity = Polarity::HigherIsPositive;
    let cells = Cells {
        keys: scores.iter().map(|&score| polarity.key(score)).collect(),
        positive: labels.into(),
        ..Cells::default()
    };
    let values = Battery::new(["auc", "ap"].map(Base::known), [], polarity).measure(&cells.rank())?.values;
    let number = |index: usize| values[index].number.map_err(|why| Error::new(format!("the labels have {why}")));
    Ok(AucAp { auc: number(0)?, ap: number(1)? })
}
