//! Reads the usual decimal numbers with no branch on their length. Whatever it is unsure of, it declines.

use std::arch::x86_64::*;
use std::ops::Range;

use bytemuck::{cast, pod_read_unaligned};

pub fn available() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
}

/// The correctly rounded value of `text[span]`, if it has at most 19 significant digits and is not huge or tiny.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt")]
pub fn parse(text: &[u8], span: Range<usize>) -> Option<f64> {
    let negative = *text.get(span.start)? == b'-';
    let start = span.start + usize::from(negative);
    let (digits, places) = match mantissa(text, start, span.end) {
        Some(plain) => plain,
        None => {
            let (end, exponent) = exponent(text, span)?;
            let (digits, places) = mantissa(text, start, end)?;
            (digits, places.checked_add_signed(-exponent)?)
        }
    };
    Some(f64::from_bits(rounded(digits, places)? | u64::from(negative) << 63))
}

/// Where an ending such as `e-5` or `E+00` starts, and its value.
#[inline]
fn exponent(text: &[u8], span: Range<usize>) -> Option<(usize, isize)> {
    let digit = |byte: u8| isize::from(byte - b'0');
    let (length, sign, value) = match *text.get(span.clone())? {
        [.., b'e' | b'E', sign @ (b'-' | b'+'), ones @ b'0'..=b'9'] => (3, sign, digit(ones)),
        [.., b'e' | b'E', sign @ (b'-' | b'+'), tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => {
            (4, sign, 10 * digit(tens) + digit(ones))
        }
        _ => return None,
    };
    Some((span.end - length, if sign == b'-' { -value } else { value }))
}

/// The digits of `text[start..end]` as a whole number, and how many of them follow the point.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt")]
fn mantissa(text: &[u8], start: usize, end: usize) -> Option<(u64, usize)> {
    let length = end.wrapping_sub(start);
    if !(1..=31).contains(&length) {
        return None;
    }
    // The cell lies at the right-hand end of the window, after whatever preceded it.
    let window = text.get(end.checked_sub(33)?..end)?;
    let zero = _mm256_set1_epi8(b'0' as i8);
    let bytes: __m256i = pod_read_unaligned(&window[1..]);
    let values = _mm256_sub_epi8(bytes, zero);
    let inside = u32::MAX << (32 - length);
    let others = !(_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_min_epu8(values, _mm256_set1_epi8(9)), values))
        as u32)
        & inside;
    let points = _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(b'.' as i8))) as u32 & inside;
    if others != points & points.wrapping_neg() || others == inside {
        return None;
    }
    // The digits before the point move one place to the right, over it.
    let after_point = points.leading_zeros() as usize;
    let moved = _mm256_sub_epi8(pod_read_unaligned(&window[..32]), zero);
    let digits = _mm256_and_si256(
        _mm256_blendv_epi8(moved, values, last_bytes(after_point)),
        last_bytes(length - usize::from(points != 0)),
    );
    let pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    let fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
    let eights = _mm256_madd_epi16(_mm256_packus_epi32(fours, fours), _mm256_set1_epi32(1 << 16 | 10_000));
    let [upper, _, lower, _]: [u64; 4] = cast(eights);
    // With the first eight digits moved above the next eight, one comparison checks that all fit in 64 bits.
    let upper = upper.rotate_left(32);
    (upper < 1844).then(|| {
        (upper * 10_000_000_000_000_000 + (lower & 0xffff_ffff) * 100_000_000 + (lower >> 32), after_point % 32)
    })
}

/// A mask of the last `count` bytes, up to 32.
#[inline]
fn last_bytes(count: usize) -> __m256i {
    static EDGE: [[u8; 32]; 2] = [[0; 32], [0xff; 32]];
    pod_read_unaligned(&EDGE.as_flattened()[count..count + 32])
}

/// The bits of `digits / 10^places`, after Eisel and Lemire.
#[inline]
fn rounded(digits: u64, places: usize) -> Option<u64> {
    let &(reciprocal, power) = RECIPROCALS.get(places)?;
    if digits == 0 {
        return Some(0);
    }
    let shift = digits.leading_zeros();
    let product = ((u128::from(digits << shift) * u128::from(reciprocal)) >> 64) as u64;
    let spare = 10 + (product >> 63);
    // The true product is up to two units more, so this close to a half it could round either way.
    let half = 1 << (spare - 1);
    if (product & (2 * half - 1)).wrapping_sub(half - 1) <= 1 {
        return None;
    }
    let significand = ((product >> (spare - 1)) + 1) >> 1;
    // The significand's leading bit, and any carry from rounding, add to the exponent.
    Some(((1023 + 51 + 64 + spare - u64::from(shift) - power) << 52) + significand)
}

/// For each `n`, the top 64 bits of `10^-n`, rounded down, and the power of two to divide them by.
static RECIPROCALS: [(u64, u64); 54] = {
    let mut table = [(0, 0); 54];
    let mut places = 0;
    while places < table.len() {
        let divisor = 5u128.pow(places as u32);
        let (mut quotient, mut remainder, mut power) = ((1 / divisor) as u64, 1 % divisor, places as u64);
        while quotient < 1 << 63 {
            remainder *= 2;
            quotient = 2 * quotient + (remainder / divisor) as u64;
            remainder %= divisor;
            power += 1;
        }
        table[places] = (quotient, power);
        places += 1;
    }
    table
};
