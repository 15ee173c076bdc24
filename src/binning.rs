//! Counts items into bins, and moves them there in their order.
//!
//! Where speculative store bypass is off, as in many virtual machines, a load waits until the address of every earlier
//! store is known. Reading a few items before writing any of them halves the time of these loops.

/// Visits the items in order.
#[inline(always)]
pub fn read_ahead<T: Copy>(items: &[T], mut visit: impl FnMut(T)) {
    let (eights, rest) = items.as_chunks::<8>();
    eights.iter().for_each(|&eight| eight.into_iter().for_each(&mut visit));
    rest.iter().copied().for_each(visit);
}

/// Where each of `count` bins will start, and then where the last ends.
pub fn starts<B: Copy + Into<u32>>(bins: &[B], count: usize) -> Vec<u32> {
    let mut starts = vec![0u32; count + 1];
    read_ahead(bins, |bin| starts[bin.into() as usize + 1] += 1);
    (1..starts.len()).for_each(|bin| starts[bin] += starts[bin - 1]);
    starts
}

/// Copies each item to the `next` place of its bin in `binned`.
pub fn deal<T: Copy, B: Copy + Into<u32>>(items: &[T], bins: &[B], next: &mut [u32], binned: &mut [T]) {
    let mut place = |bin: B| {
        let next = &mut next[bin.into() as usize];
        std::mem::replace(next, *next + 1) as usize
    };
    let ((fours, last_items), (four_bins, last_bins)) = (items.as_chunks::<4>(), bins.as_chunks::<4>());
    for (&four, &bins) in fours.iter().zip(four_bins) {
        let places = bins.map(&mut place);
        (0..4).for_each(|index| binned[places[index]] = four[index]);
    }
    last_items.iter().zip(last_bins).for_each(|(&item, &bin)| binned[place(bin)] = item);
}

/// Moves each item to its bin. `copy` is only room to work in.
pub fn scatter<T: Copy>(items: &mut [T], copy: &mut Vec<T>, bins: &[u16], starts: &[u32]) {
    items.clone_into(copy);
    deal(copy, bins, &mut starts.to_vec(), items);
}
