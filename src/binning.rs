//! Orders a cache-sized slice by small bin numbers, keeping the order within each bin.

/// Where each of `count` bins will start, and then where the last ends.
pub fn starts(bins: &[u16], count: usize) -> Vec<u32> {
    let mut starts = vec![0u32; count + 1];
    bins.iter().for_each(|&bin| starts[usize::from(bin) + 1] += 1);
    (1..starts.len()).for_each(|bin| starts[bin] += starts[bin - 1]);
    starts
}

/// Moves each item to its bin. `copy` is only room to work in.
pub fn scatter<T: Copy>(items: &mut [T], copy: &mut Vec<T>, bins: &[u16], starts: &[u32]) {
    let mut next = starts.to_vec();
    copy.clear();
    copy.extend_from_slice(items);
    for (&item, &bin) in copy.iter().zip(bins) {
        let place = &mut next[usize::from(bin)];
        items[*place as usize] = item;
        *place += 1;
    }
}
