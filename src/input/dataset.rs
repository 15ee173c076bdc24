//! What reading an input yields.

use std::cmp::Ordering;

use rayon::slice::ParallelSliceMut;

use super::dictionary::{Texts, split_cells};
use super::table::select_rows;
use super::{Collapsed, Shape, Table};
use crate::parallel::{self, WORTH_SHARING};
use crate::score::Polarity;

pub struct Dataset {
    pub about: About,
    pub contents: Contents,
}

pub enum Contents {
    /// The rows that were not spilled.
    Table(Table),
    Collapsed(Collapsed),
}

impl Dataset {
    /// Numbers the groups in the order of their names, so that reporting them walks memory in order.
    /// Rows that have been spilled would keep the old numbers.
    pub fn sort_groups(&mut self) {
        let Contents::Table(table) = &mut self.contents else { return };
        let (order, about) = (self.about.groups.sorted(), &mut self.about);
        let mut renumbered = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&old, new)| renumbered[old as usize] = new);
        table.groups.iter_mut().for_each(|group| *group = renumbered[*group as usize]);
        about.groups.texts.packed = select_rows(&about.groups.texts.packed, order.len(), &order);
        about.relevant = about.relevant.as_ref().map(|relevant| select_rows(relevant, order.len(), &order));
        about.groups.is_sorted = true;
    }
}

impl Contents {
    pub fn shape(&self) -> Shape {
        match self {
            Self::Table(table) => table.shape,
            Self::Collapsed(parts) => parts.shape,
        }
    }
}

/// Everything about a data set but its rows.
#[derive(Clone, Debug, Default)]
pub struct About {
    pub file: String,
    pub label_columns: Vec<String>,
    pub score_columns: Vec<String>,
    /// The model or the class of each score.
    pub names: Vec<String>,
    pub positive: Option<String>,
    /// The other labels, where there are several.
    pub rest: Vec<String>,
    pub polarity: Polarity,
    pub groups: GroupNames,
    /// For a TREC run, each query's relevant documents, by group code.
    pub relevant: Option<Vec<u64>>,
    pub dropped: u64,
    pub notes: Vec<String>,
}

/// The values of the `--by` columns, by group code.
#[derive(Clone, Debug, Default)]
pub struct GroupNames {
    pub columns: Vec<String>,
    pub(super) texts: Texts,
    is_sorted: bool,
}

impl GroupNames {
    pub(super) fn new(columns: Vec<String>, texts: Texts) -> Self {
        Self { columns, texts, is_sorted: false }
    }

    pub(super) fn cells(&self, code: u32) -> impl Iterator<Item = &[u8]> + Clone {
        split_cells(self.texts.get(code as usize), self.columns.len())
    }

    /// One value for each column.
    pub fn values(&self, code: u32) -> impl Iterator<Item = std::borrow::Cow<'_, str>> + Clone {
        self.cells(code).map(String::from_utf8_lossy)
    }

    pub fn label(&self, code: u32) -> String {
        self.values(code)
            .map(|value| if value.is_empty() { "(empty)".into() } else { value })
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Every code, in the order that a person would sort the names.
    pub fn sorted(&self) -> Vec<u32> {
        if self.is_sorted {
            return (0..self.texts.len() as u32).collect();
        }
        let key = |code: usize| (self.cells(code as u32).next().map_or([0; 2], leading_key), code as u32);
        let mut keyed: Vec<([u64; 2], u32)> = parallel::map(self.texts.len(), self.texts.len(), key);
        let whole = |code: u32| {
            self.cells(code).flat_map(|cell| natural(cell).chain([0]).chain(cell.iter().copied()).chain([0]))
        };
        let order = |a: &([u64; 2], u32), b: &([u64; 2], u32)| -> Ordering {
            (a.0[0], a.0[1]).cmp(&(b.0[0], b.0[1])).then_with(|| whole(a.1).cmp(whole(b.1)))
        };
        if keyed.len() < WORTH_SHARING {
            keyed.sort_unstable_by(order)
        } else {
            keyed.par_sort_unstable_by(order)
        }
        keyed.into_iter().map(|(_, code)| code).collect()
    }
}

/// Bytes that sort as the name should: each run of digits follows its length, so 9 comes before 10.
fn natural(name: &[u8]) -> impl Iterator<Item = u8> {
    name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).flat_map(|run| {
        run[0].is_ascii_digit().then(|| b'0' + run.len().min(16) as u8).into_iter().chain(run.iter().copied())
    })
}

fn leading_key(name: &[u8]) -> [u64; 2] {
    let mut key = [0; 16];
    key.iter_mut().zip(natural(name)).for_each(|(slot, byte)| *slot = byte);
    bytemuck::cast::<_, [[u8; 8]; 2]>(key).map(u64::from_be_bytes)
}
