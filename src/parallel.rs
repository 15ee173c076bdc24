//! Runs jobs on all threads, unless they are too small to repay waking one.

use std::ops::Range;

use rayon::prelude::*;

/// Jobs over fewer cells than this, all together, run on the calling thread.
pub const WORTH_SHARING: usize = if cfg!(test) { 200 } else { 1 << 15 };

/// `job(0)` to `job(count - 1)`, in order. `cells` is the size of all the jobs together.
pub fn map<T: Send>(count: usize, cells: usize, job: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
    map_with(count, cells, |(), index| job(index))
}

/// As [`map`], over consecutive ranges of at most `size` that cover `0..len`. Threads never change the ranges.
pub fn map_ranges<T: Send>(
    len: usize,
    size: usize,
    cells: usize,
    job: impl Fn(Range<usize>) -> T + Send + Sync,
) -> Vec<T> {
    map(len.div_ceil(size), cells, |index| job(index * size..len.min((index + 1) * size)))
}

/// As [`map`], with a state that neighbouring jobs share.
pub fn map_with<S: Default, T: Send>(
    count: usize,
    cells: usize,
    job: impl Fn(&mut S, usize) -> T + Send + Sync,
) -> Vec<T> {
    if count < 2 || cells < WORTH_SHARING {
        let mut state = S::default();
        (0..count).map(|index| job(&mut state, index)).collect()
    } else {
        (0..count).into_par_iter().map_init(S::default, job).collect()
    }
}

/// As [`map`], for jobs that can fail.
pub fn try_map<T: Send, E: Send>(
    count: usize,
    cells: usize,
    job: impl Fn(usize) -> Result<T, E> + Send + Sync,
) -> Result<Vec<T>, E> {
    map(count, cells, job).into_iter().collect()
}

/// What `job` makes of each of the items. `cells` is the size of them all.
pub fn each<T: Send, U: Send>(items: Vec<T>, cells: usize, job: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    if items.len() < 2 || cells < WORTH_SHARING {
        items.into_iter().map(job).collect()
    } else {
        items.into_par_iter().map(job).collect()
    }
}

/// The standard library's sort on each thread, which for integers is twice as fast as rayon's.
pub fn sort<T: Ord + Send>(items: &mut [T]) {
    fn halve<T: Ord + Send>(items: &mut [T], threads: usize) {
        if threads < 2 {
            return items.sort_unstable();
        }
        let (low, _, high) = items.select_nth_unstable(items.len() / 2);
        rayon::join(|| halve(low, threads / 2), || halve(high, threads - threads / 2));
    }
    match items.len() / WORTH_SHARING {
        _ if items.is_sorted() => {}
        0 | 1 => items.sort_unstable(),
        shares => halve(items, shares.min(rayon::current_num_threads())),
    }
}

/// Makes the text of `items` lines, some to a job, and hands it to `write` in order and on the calling thread.
pub fn write_lines<T: Send, E>(
    items: usize,
    text: impl Fn(Range<usize>) -> T + Send + Sync,
    mut write: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    const SHARE: usize = WORTH_SHARING / 16;
    const WAVE: usize = 32 * SHARE;
    (0..items).step_by(WAVE).try_for_each(|first| {
        let len = WAVE.min(items - first);
        map_ranges(len, SHARE, 8 * len, |some| text(first + some.start..first + some.end))
            .into_iter()
            .try_for_each(&mut write)
    })
}

/// Hands each job's product to `consume`, in order, holding only a few at a time.
pub fn stream<T: Send, E: Send>(
    count: usize,
    cells: usize,
    job: impl Fn(usize) -> T + Send + Sync,
    mut consume: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    if count < 2 || cells < WORTH_SHARING {
        return (0..count).map(job).try_for_each(consume);
    }
    // One entry into the pool for all the waves, since waking a sleeping thread is slow.
    rayon::scope(|_| {
        let wave = 4 * rayon::current_num_threads();
        let mut ready = Vec::new();
        for start in (0..count + wave).step_by(wave) {
            let next =
                || (start.min(count)..(start + wave).min(count)).into_par_iter().with_max_len(1).map(&job).collect();
            let (consumed, products) = rayon::join(|| ready.into_iter().try_for_each(&mut consume), next);
            consumed?;
            ready = products;
        }
        Ok(())
    })
}
