//! The registry of base metrics. It feeds the grammar, `--help` and `rocap metrics`.

mod accuracy;
mod ap;
mod ap_at_k;
mod ap_coco101;
mod ap_interp;
mod ap_voc11;
mod auc;
mod eer;
mod f1;
mod fpr;
mod ks;
mod mcc;
mod pauc;
mod pauc_raw;
mod pr_trapezoid;
mod precision;
mod recall;
mod specificity;

use super::{Confusion, Definition, Formula};
use crate::ranking::Totals;

pub static BASES: &[&Definition] = &[
    &auc::DEFINITION,
    &ap::DEFINITION,
    &ap_at_k::DEFINITION,
    &ap_interp::DEFINITION,
    &ap_voc11::DEFINITION,
    &ap_coco101::DEFINITION,
    &pr_trapezoid::DEFINITION,
    &pauc::DEFINITION,
    &pauc_raw::DEFINITION,
    &eer::DEFINITION,
    &ks::DEFINITION,
    &recall::DEFINITION,
    &fpr::DEFINITION,
    &precision::DEFINITION,
    &specificity::DEFINITION,
    &f1::DEFINITION,
    &accuracy::DEFINITION,
    &mcc::DEFINITION,
];

/// Each rate's name, and its value on a confusion matrix that has the sides it needs.
pub fn rates() -> impl Iterator<Item = (&'static str, impl Fn(&Confusion) -> Option<f64>)> {
    BASES.iter().filter_map(|base| {
        let Formula::Rate(rate) = base.formula else { return None };
        Some((base.name, move |confusion: &Confusion| {
            let totals = Totals { positives: confusion.positives, negatives: confusion.negatives, ..Totals::default() };
            base.needs.check(&totals).ok().map(|()| rate(confusion))
        }))
    })
}
