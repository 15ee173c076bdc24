//! Finds score columns that are named after the label's values: `cat, dog`, `prob_cat, prob_dog`, `P(0), P(1)`.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::label::is_flag;
use super::{Finder, names};
use crate::Result;
use crate::input::cell::{folded, list_items};
use crate::input::labels::known_side;
use crate::input::sample::{Column, Sample};
use crate::phrase::listed;

pub struct Family {
    pub columns: Vec<usize>,
    pub classes: Vec<String>,
    /// Every label in the sample has a column.
    pub covers: bool,
    /// The columns are called just what the classes are.
    pub bare: bool,
    pub named_as_probabilities: bool,
    pub sums_to_one: bool,
}

/// The folded classes that a label column mentions.
fn classes_in(label: &Column, separator: Option<&str>) -> HashSet<String> {
    let items = |(cell, whole): (&str, String)| match (list_items(cell.as_bytes()), separator) {
        (Some(items), _) if cell.starts_with('[') => items.map(|item| folded(&String::from_utf8_lossy(item))).collect(),
        (_, Some(separator)) => cell.split(separator).filter(|item| !item.trim().is_empty()).map(folded).collect(),
        _ => vec![whole],
    };
    label.values(usize::MAX).into_iter().flat_map(items).collect()
}

/// The family among the `given` columns, all of which must belong to it, or else among the free ones.
pub fn of(finder: &Finder, label: &Column, given: &[usize]) -> Result<Option<Family>> {
    let sample = finder.scores.sample;
    let values = classes_in(label, finder.options.label_separator.as_deref());
    let could_score = |&index: &usize| {
        let column = &sample.columns[index];
        !names::is_row_number(&column.header) && (column.is_numeric() || column.present().next().is_none())
    };
    let pool: Vec<usize> = if given.is_empty() {
        finder.scores.free.iter().copied().filter(could_score).collect()
    } else {
        given.to_vec()
    };
    // Numbers and words such as "yes" turn up in many names, so with them the rest of the name must say score.
    let commonplace = values.iter().all(|value| value.parse::<f64>().is_ok() || known_side(value).is_some());
    let mut named: BTreeMap<(&str, &str), HashSet<String>> = BTreeMap::new();
    for column in pool.iter().map(|&index| &sample.columns[index]) {
        for class in names::stretches(&column.header) {
            let (value, affixes) =
                (folded(&column.header[class.clone()]), (&column.header[..class.start], &column.header[class.end..]));
            let rest = || format!("{} {}", affixes.0, affixes.1);
            let believable = || {
                !given.is_empty()
                    || names::is_score(&rest())
                    || (!is_flag(column) && (!commonplace || affixes == ("", "") || names::is_class(&rest())))
            };
            if values.contains(&value) && believable() {
                named.entry(affixes).or_default().insert(value);
            }
        }
    }
    let most = named.values().map(HashSet::len).max();
    let mut families: Vec<(usize, Family)> = (named.iter().filter(|(_, found)| Some(found.len()) == most).take(64))
        .map(|(&(prefix, suffix), _)| {
            (prefix.len() + suffix.len(), gather(sample, &pool, (prefix, suffix), &values, given.is_empty()))
        })
        .filter(|(_, family)| family.columns.len() > 1 && (given.is_empty() || family.columns.len() == given.len()))
        .collect();
    families.sort_by_key(|(affixes, family)| (std::cmp::Reverse(family.columns.len()), *affixes));
    let mut families = families.into_iter().map(|(_, family)| family);
    let Some(best) = families.next() else { return Ok(None) };
    let members: HashSet<usize> = best.columns.iter().copied().collect();
    match families.find(|other| {
        !other.columns.iter().all(|column| members.contains(column)) || (best.bare && other.named_as_probabilities)
    }) {
        Some(other) => {
            let [a, b] = [&best, &other].map(|family| listed(sample.names(&family.columns)));
            Err(finder.ask(
                format!("the scores could be {a}, or {b}"),
                "--score",
                sample,
                if other.named_as_probabilities { &other.columns } else { &best.columns },
            ))
        }
        None => Ok(Some(best)),
    }
}

fn gather(
    sample: &Sample,
    pool: &[usize],
    (prefix, suffix): (&str, &str),
    values: &HashSet<String>,
    searching: bool,
) -> Family {
    let class = |index: usize| {
        sample.columns[index].header.strip_prefix(prefix)?.strip_suffix(suffix).filter(|class| !class.is_empty())
    };
    let mut columns: Vec<usize> = pool.iter().copied().filter(|&index| class(index).is_some()).collect();
    let bare = prefix.is_empty() && suffix.is_empty();
    let claimed = |index: usize| class(index).is_some_and(|class| values.contains(&folded(class)));
    if searching {
        // With nothing around the class's name, any column could pass for a class that has no row yet.
        let is_probability =
            |index: usize| sample.columns[index].known_numbers().all(|number| (0.0..=1.0).contains(&number));
        let stands_apart = |index: usize| {
            let column = &sample.columns[index];
            let class = class(index).unwrap_or_default();
            match bare {
                true => {
                    !(column.is_fractional() || is_probability(index))
                        || (!column.is_fractional() && (names::is_bookkeeping(class) || names::is_score(class)))
                }
                false => !column.is_fractional() && names::truthiness(class) > names::Truthiness::None,
            }
        };
        columns.retain(|&index| claimed(index) || !stands_apart(index));
        columns = summing_run(sample, &columns, claimed).unwrap_or(columns);
    }
    let classes: Vec<String> = columns.iter().filter_map(|&index| class(index)).map(str::to_owned).collect();
    let forms: HashSet<String> = classes.iter().map(|class| folded(class)).collect();
    Family {
        covers: values.is_subset(&forms),
        bare,
        named_as_probabilities: names::is_probability(&format!("{prefix} {suffix}")),
        sums_to_one: distance_from_one(sample, &columns).is_some(),
        columns,
        classes,
    }
}

/// The run of columns, around all the claimed ones, that best sums to 1.
fn summing_run(sample: &Sample, columns: &[usize], claimed: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
    let (first, last) =
        (columns.iter().position(|&column| claimed(column))?, columns.iter().rposition(|&column| claimed(column))?);
    let runs = (0..=first.min(6)).flat_map(|start| {
        ((last + 1).max(columns.len().saturating_sub(6))..=columns.len()).rev().map(move |end| &columns[start..end])
    });
    // Of runs that differ only by rounding the widest wins, so a rare class with tiny scores keeps its column.
    let coarse = |distance: f64| (distance * 1e4) as u64;
    let (_, run) = runs
        .filter(|run| run.len() > 1)
        .filter_map(|run| Some(((coarse(distance_from_one(sample, run)?), usize::MAX - run.len()), run)))
        .min()?;
    Some(run.to_vec())
}

/// How far the rows' sums are from 1 (or from 100), if rounding could explain it.
fn distance_from_one(sample: &Sample, columns: &[usize]) -> Option<f64> {
    let sums =
        (0..sample.rows()).map(|row| columns.iter().map(|&column| sample.columns[column].numbers[row]).sum::<f64>());
    let distances = sums.filter(|sum| !sum.is_nan()).map(|sum| (sum - 1.0).abs().min((sum / 100.0 - 1.0).abs()));
    distances.reduce(f64::max).filter(|&distance| distance <= 0.021)
}
