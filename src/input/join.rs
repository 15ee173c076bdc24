//! Matches the rows of two files, so that none is lost or doubled.

use super::budget::Need;
use super::columns::pairing_ids;
use super::dictionary::{Dictionary, Texts, split_cells};
use super::load::{finished, read};
use super::table::select_rows;
use super::{About, Collapsed, Dataset, Input, Options, Overflow, Table, Task};
use crate::phrase::{counted, listed, quoted};
use crate::{Error, Result};

/// For each row of the first table, its row in the second: by id, or by position if they have none.
pub fn match_rows(tables: [(&Table, &str); 2], ids: &Texts, id_columns: usize) -> Result<Vec<u32>> {
    let [(left, left_name), (right, right_name)] = tables;
    if left.ids.is_empty() && right.ids.is_empty() {
        if left.rows != right.rows {
            let cause = format!(
                "{left_name} has {} and {right_name} has {}, so they cannot be matched by position",
                counted(left.rows as u64, "row"),
                counted(right.rows as u64, "row")
            );
            return Err(Error::new(cause).remedy("give both files the same rows, or an id column"));
        }
        return Ok((0..left.rows as u32).collect());
    }
    // With as many rows as there are ids on each side, no id is lacking unless another is repeated.
    let is_permutation = |table: &Table| {
        let mut seen = vec![0u64; ids.len().div_ceil(64)];
        table.ids.iter().for_each(|&id| seen[id as usize / 64] |= 1 << (id % 64));
        table.rows == ids.len() && seen.iter().map(|word| word.count_ones() as usize).sum::<usize>() == ids.len()
    };
    if !(is_permutation(left) && is_permutation(right)) {
        return Err(mismatch(tables, ids, id_columns));
    }
    if right.ids.is_sorted() {
        return Ok(left.ids.clone());
    }
    let mut row_of = vec![0; ids.len()];
    right.ids.iter().zip(0..).for_each(|(&id, row)| row_of[id as usize] = row);
    Ok(select_rows(&row_of, row_of.len(), &left.ids))
}

fn mismatch(tables: [(&Table, &str); 2], ids: &Texts, id_columns: usize) -> Error {
    let times = tables.map(|(table, _)| {
        let mut times = vec![0u8; ids.len()];
        table.ids.iter().for_each(|&id| times[id as usize] = times[id as usize].saturating_add(1));
        times
    });
    let mut faults = Vec::new();
    for (side, (_, name)) in tables.into_iter().enumerate() {
        let mut note = |verb: &str, is_fault: &dyn Fn(usize) -> bool| {
            let wrong: Vec<usize> = (0..ids.len()).filter(|&id| is_fault(id)).collect();
            let shown = |&id: &usize| {
                split_cells(ids.get(id), id_columns)
                    .map(|cell| quoted(&String::from_utf8_lossy(cell)))
                    .collect::<Vec<_>>()
                    .join("+")
            };
            if !wrong.is_empty() {
                faults.push(format!(
                    "{name} {verb} {} ({}{})",
                    counted(wrong.len() as u64, "id"),
                    listed(wrong.iter().take(3).map(shown)),
                    if wrong.len() > 3 { ", ..." } else { "" }
                ));
            }
        };
        note("repeats", &|id| times[side][id] > 1);
        note("lacks", &|id| times[side][id] == 0 && times[1 - side][id] > 0);
    }
    Error::new(format!("the rows do not match: {}", faults.join("; "))).remedy(
        "give each file every id exactly once (ids are text, so 01 is not 1), or choose other columns with --id",
    )
}

/// Several inputs with the same rows in the same order. A row that is missing in one is left out of all.
pub fn load_paired(inputs: &[Input], options: &Options) -> Result<Vec<Dataset>> {
    let open = |input: &Input| {
        if Collapsed::open(input, options)?.is_some() {
            return Err(Error::new("collapsed parts have no rows to pair")
                .in_file(&input.name())
                .remedy(Need::PAIRING.instead));
        }
        input.open(options)
    };
    let opened = inputs.iter().map(open).collect::<Result<Vec<_>>>()?;
    let id_columns = pairing_ids(&opened.iter().map(|parts| parts.sample()).collect::<Vec<_>>(), options)?;
    let (mut ids, mut files, id_count) = (Dictionary::default(), Vec::new(), id_columns[0].len());
    for (parts, columns) in opened.into_iter().zip(id_columns) {
        let name = parts.name.clone();
        files.push(
            read(parts, options, Overflow::Refuse(Need::PAIRING), &mut ids, Some(columns))
                .map_err(|error| error.in_file(&name))?,
        );
    }
    let ((about, baseline), others) = files.split_first_mut().expect("there is at least one input");
    for (other_about, other) in others.iter_mut() {
        // An id that repeats, such as a user's, still pairs rows that are in the same order.
        if other.ids != baseline.ids || other.ids.is_empty() {
            *other =
                other.select(&match_rows([(baseline, &about.file), (other, &other_about.file)], &ids.texts, id_count)?);
        }
        baseline.missing.iter_mut().zip(&other.missing).for_each(|(missing, &there)| *missing |= there);
    }
    for (other_about, other) in others {
        align_classes(about, other_about, other)?;
        check_same_truth((about, baseline), (other_about, other), &ids.texts, id_count)?;
        (other.missing, other.clusters) = (baseline.missing.clone(), baseline.clusters.clone());
        // Rows are later put in order of group code, so the codes must be the same too.
        (other.groups, other_about.groups) = (baseline.groups.clone(), about.groups.clone());
    }
    Ok(files.into_iter().map(|(about, table)| finished(about, table, options)).collect())
}

/// Puts a table's classes in the baseline's order.
fn align_classes(baseline: &About, about: &mut About, table: &mut Table) -> Result<()> {
    if table.shape.task == Task::Binary || about.names == baseline.names {
        return Ok(());
    }
    let places: foldhash::HashMap<&String, u32> = about.names.iter().zip(0..).collect();
    let order: Option<Vec<u32>> = baseline.names.iter().map(|name| places.get(name).copied()).collect();
    let Some(order) = order.filter(|order| order.len() == places.len()) else {
        let cause = format!(
            "its classes are {}, but those of {} are {}",
            listed(&about.names),
            baseline.file,
            listed(&baseline.names)
        );
        return Err(Error::new(cause).in_file(&about.file).remedy("compare models of the same classes"));
    };
    let width = order.len();
    table.keys = table.keys.chunks_exact(width).flat_map(|row| select_rows(row, width, &order)).collect();
    table.flags = table.flags.chunks_exact(width).flat_map(|row| select_rows(row, width, &order)).collect();
    let mut renumbered = vec![0; width];
    order.iter().zip(0..).for_each(|(&old, new)| renumbered[old as usize] = new);
    table.classes.iter_mut().for_each(|class| *class = renumbered.get(*class as usize).copied().unwrap_or(0));
    about.names = baseline.names.clone();
    Ok(())
}

fn check_same_truth(
    (about, a): (&About, &Table),
    (other, b): (&About, &Table),
    ids: &Texts,
    id_columns: usize,
) -> Result<()> {
    let refusal = |cause: String| {
        Error::new(cause).in_file(&other.file).remedy(
            "give both files the same rows, in the same order or with an id column; for different rows, add --unpaired",
        )
    };
    if a.shape.task != b.shape.task {
        return Err(refusal(format!("it is not the same kind of task as {}", about.file)));
    }
    let differs = |row: usize| {
        let (x, y) = (a.view(row..row + 1), b.view(row..row + 1));
        let same_group =
            || a.groups.is_empty() || about.groups.cells(a.groups[row]).eq(other.groups.cells(b.groups[row]));
        [
            (x.flags != y.flags || x.classes != y.classes, "label"),
            (x.weights != y.weights, "weight or count"),
            (!same_group(), "group"),
        ]
        .into_iter()
        .find(|check| check.0)
        .map(|check| (row, check.1))
    };
    let mut differences = (0..a.rows).filter(|&row| a.missing.get(row) != Some(&true)).filter_map(differs);
    let Some((row, what)) = differences.next() else { return Ok(()) };
    let place = match a.ids.get(row) {
        Some(&id) => format!(
            "id {}",
            listed(split_cells(ids.get(id as usize), id_columns).map(|cell| quoted(&String::from_utf8_lossy(cell))))
        ),
        None => format!("row {}", row + 1),
    };
    Err(refusal(format!(
        "its rows do not pair with those of {}: the {what} differs at {place}, and {} in all",
        about.file,
        counted(differences.count() as u64 + 1, "row")
    )))
}
