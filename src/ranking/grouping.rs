//! Brings each group's rows together.

use crate::input::Table;
use crate::{binning, parallel};

/// The table in order of group code, with where each group starts and the last ends.
pub fn by_group(mut table: Table, groups: usize) -> (Table, Vec<usize>) {
    fn moved<T: Copy + Default>(column: &mut Vec<T>, places: &[u32]) {
        let mut moved = vec![T::default(); column.len()];
        match column.len() / places.len().max(1) {
            0 => {}
            1 => column.iter().zip(places).for_each(|(&cell, &place)| moved[place as usize] = cell),
            stride => (column.chunks_exact(stride).zip(places))
                .for_each(|(row, &place)| moved[place as usize * stride..][..stride].copy_from_slice(row)),
        }
        *column = moved;
    }
    let mut places = std::mem::take(&mut table.groups);
    let mut next = binning::starts(&places, groups);
    let ends = next.iter().map(|&end| end as usize).collect();
    if places.is_sorted() {
        return (table, ends);
    }
    for place in &mut places {
        let next = &mut next[*place as usize];
        *place = *next;
        *next += 1;
    }
    let keys = || moved(&mut table.keys, &places);
    let others = || {
        moved(&mut table.flags, &places);
        moved(&mut table.classes, &places);
        moved(&mut table.weights, &places);
        moved(&mut table.clusters, &places);
    };
    parallel::join(places.len(), keys, others);
    (table, ends)
}
