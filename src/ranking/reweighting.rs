//! New weights for the rows, for several resamples side by side.

use crate::sum::Sum;

/// The resamples that one pass over the rows serves.
pub const LANES: usize = 16;

/// A number for each resample.
pub type Lanes = [f64; LANES];

pub enum Reweighting<'a> {
    /// How often each row was drawn, which multiplies its weight if there are `weights`.
    Times { times: &'a [[u8; LANES]], weights: &'a [f64] },
    /// How many of each row's individuals were drawn, in the first lane alone.
    Counts(&'a [f64]),
}

impl Reweighting<'_> {
    /// Replaces `row_weights` by those of one lane.
    pub fn lane(&self, lane: usize, row_weights: &mut Vec<f64>) {
        row_weights.clear();
        match *self {
            Self::Times { times, weights } => {
                row_weights.extend(times.iter().map(|times| f64::from(times[lane])));
                row_weights.iter_mut().zip(weights).for_each(|(times, weight)| *times *= weight);
            }
            Self::Counts(counts) => row_weights.extend(counts),
        }
    }

    /// The weight of `rows` in each lane.
    #[inline(always)]
    pub(super) fn sum(&self, rows: &[u32]) -> Lanes {
        let mut sums = [0.0; LANES];
        match *self {
            Self::Times { times, weights: [] } => {
                for some in rows.chunks(256) {
                    let mut counts = [0u16; LANES];
                    for &row in some {
                        counts
                            .iter_mut()
                            .zip(times[row as usize])
                            .for_each(|(count, times)| *count += u16::from(times));
                    }
                    // Left to itself, the compiler keeps the counts in four narrow vectors to suit this step.
                    sums.iter_mut().zip(std::hint::black_box(counts)).for_each(|(sum, count)| *sum += f64::from(count));
                }
            }
            Self::Times { times, weights } => {
                // A plain sum of so few terms loses nothing that matters.
                let weigh = |some: &[u32], sums: &mut Lanes| {
                    for &row in some {
                        let (times, weight) = (times[row as usize], weights[row as usize]);
                        sums.iter_mut().zip(times).for_each(|(sum, times)| *sum += f64::from(times) * weight);
                    }
                };
                if rows.len() <= 32 {
                    weigh(rows, &mut sums);
                    return sums;
                }
                let mut compensated = [Sum::default(); LANES];
                for some in rows.chunks(32) {
                    sums = [0.0; LANES];
                    weigh(some, &mut sums);
                    compensated.iter_mut().zip(sums).for_each(|(all, some)| all.add(some));
                }
                sums = compensated.map(Sum::value);
            }
            Self::Counts(counts) => sums[0] = rows.iter().map(|&row| counts[row as usize]).sum(),
        }
        sums
    }
}

/// Some resamples of one set of rows.
pub struct Resamples<'a> {
    pub reweighting: Reweighting<'a>,
    /// The lanes that are in use.
    pub lanes: usize,
    /// The weight of all the rows, where that is a whole number and so can be subtracted from.
    pub total: Option<Lanes>,
}
