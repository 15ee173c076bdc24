//! The columns that say which rows of two files belong together.

use super::select::{columns, select};
use super::{all_names, names};
use crate::input::Options;
use crate::input::sample::{Column, Sample};
use crate::{Error, Result};

/// The ids of the predictions and of the truth; none where rows are matched by position.
pub fn joining_ids(predictions: &Sample, truth: &Sample, options: &Options) -> Result<[Vec<usize>; 2]> {
    let ids = pairing_ids(&[predictions, truth], options)?;
    // Without an id, only files that hold nothing but labels and scores are safe to match by position.
    let bare = |sample: &Sample| {
        sample.columns.len() == 1
            || (same_headers(predictions, truth)
                && sample.columns.iter().all(|column| column.is_numeric() && !names::is_row_number(&column.header))
                && truth.columns.iter().all(|column| column.values(3).len() < 3))
    };
    if ids[0].is_empty() && !options.by_position && !(bare(predictions) && bare(truth)) {
        let like_trec =
            [predictions, truth].map(|sample| sample.columns.len()) == [6, 4] && truth.columns[0].header.is_empty();
        return Err(Error::new(format!(
            "cannot tell how its rows match the truth's: it has {}, and the truth has {}",
            all_names(predictions),
            all_names(truth)
        ))
        .remedy(match like_trec {
            true => "for a TREC run and its qrels, add --trec; otherwise name the id with --id, or add --by-position",
            false => "name the id with --id COLUMN, or add --by-position if the rows are in the same order",
        }));
    }
    Ok(ids.try_into().expect("one list for each file"))
}

fn same_headers(a: &Sample, b: &Sample) -> bool {
    a.columns.iter().map(|column| &column.header).eq(b.columns.iter().map(|column| &column.header))
}

/// For each file, the id columns that they all share.
pub fn pairing_ids(files: &[&Sample], options: &Options) -> Result<Vec<Vec<usize>>> {
    if options.by_position || !options.ids.is_empty() {
        return files.iter().map(|file| Ok(columns(&select(file, &options.ids, "--id")?))).collect();
    }
    let place = |file: &Sample, like: &Column| {
        file.columns.iter().position(|column| column.header.eq_ignore_ascii_case(&like.header))
    };
    let shared = |is_id: &dyn Fn(&Column) -> bool| -> Vec<Vec<usize>> {
        let ids = files[0].columns.iter().filter(|column| {
            is_id(column)
                && names::truthiness(&column.header) < names::Truthiness::Hint
                && !names::is_score(&column.header)
        });
        ids.filter_map(|column| {
            files.iter().map(|file| place(file, column).filter(|&index| is_id(&file.columns[index]))).collect()
        })
        .collect()
    };
    let named = shared(&|column| names::is_id(&column.header) && !names::is_row_number(&column.header));
    let textual = || {
        shared(&|column| {
            !column.is_numeric() && column.list_length().is_none() && column.cells.len() > 2 && column.is_all_distinct()
        })
    };
    let ids = if named.is_empty() { textual() } else { named };
    Ok((0..files.len()).map(|file| ids.iter().map(|places| places[file]).collect()).collect())
}
