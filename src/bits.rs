//! Words used as sets of up to 64 places.

/// The places in the set, lowest first.
#[inline]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// The set of places whose byte is 1. The others must be 0.
#[inline(always)]
pub fn ones(bytes: &[u8; 64]) -> u64 {
    // The multiplication gathers the lowest bits of eight bytes into one.
    let gathered = |&eight: &[u8; 8]| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    bytes.as_chunks().0.iter().map(gathered).rev().fold(0, |bits, eight| bits << 8 | eight)
}
