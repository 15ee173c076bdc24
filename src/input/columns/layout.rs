//! Where each role's columns are in one file.

use foldhash::HashMap;

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub labels: Vec<usize>,
    pub scores: Vec<usize>,
    /// The one score column holds lists.
    pub list: Option<List>,
    /// A weight, or the counts of positives and of negatives.
    pub weights: Vec<usize>,
    pub groups: Vec<usize>,
    pub clusters: Vec<usize>,
    pub ids: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct List {
    pub length: usize,
    /// The only item that is wanted.
    pub only: Option<usize>,
}

impl Layout {
    /// In order, each once.
    pub fn used(&self) -> Vec<usize> {
        let mut used =
            [&self.labels[..], &self.scores, &self.weights, &self.groups, &self.clusters, &self.ids].concat();
        used.sort_unstable();
        used.dedup();
        used
    }

    /// The same columns in a file with the header `to`, or the name of one that it lacks.
    pub fn moved(&self, from: &[String], to: &[String]) -> Result<Self, String> {
        let mut moved = self.clone();
        if from != to {
            let places: HashMap<&String, usize> = to.iter().zip(0..).collect();
            for column in [
                &mut moved.labels,
                &mut moved.scores,
                &mut moved.weights,
                &mut moved.groups,
                &mut moved.clusters,
                &mut moved.ids,
            ]
            .into_iter()
            .flatten()
            {
                *column = *places.get(&from[*column]).ok_or(&from[*column])?;
            }
        }
        Ok(moved)
    }
}
