//! What reading an input yields.

use super::natural_order::natural_order;
use super::table::{places_in, select_rows};
use super::texts::{Texts, split_cells};
use super::{Collapsed, Shape, Table};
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
        let renumbered = places_in(&order);
        table.groups.iter_mut().for_each(|group| *group = renumbered[*group as usize]);
        about.groups.texts = about.groups.texts.select(&order);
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
        match self.is_sorted {
            true => (0..self.texts.len() as u32).collect(),
            false => natural_order(&self.texts, self.columns.len()),
        }
    }
}
