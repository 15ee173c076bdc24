//! Numbers the distinct texts of a column: ids, groups, clusters and labels.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use foldhash::fast::{FixedState, RandomState};

/// A text of up to 13 bytes with its length in the last byte, or the hash and place of a longer one.
/// Most comparisons then need no second trip to memory. The two bytes before the last are free for a tag.
pub type Packed = [u64; 2];

const LONG: u64 = 0xff << 56;
const TAG_SHIFT: u32 = 40;

pub fn tagged([low, high]: Packed, tag: u16) -> Packed {
    [low, high | u64::from(tag) << TAG_SHIFT]
}

pub fn untagged([low, high]: Packed) -> (Packed, u16) {
    ([low, high & !(0xffff << TAG_SHIFT)], (high >> TAG_SHIFT) as u16)
}

/// A column of texts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texts {
    pub(super) packed: Vec<Packed>,
    /// The longer texts, each after its length.
    long: Vec<u8>,
}

impl Texts {
    pub fn len(&self) -> usize {
        self.packed.len()
    }

    pub fn clear(&mut self) {
        self.packed.clear();
        self.long.clear();
    }

    #[inline]
    pub fn push(&mut self, text: &[u8]) {
        let packed = short(text).unwrap_or_else(|| self.store(FixedState::default().hash_one(text), text));
        self.packed.push(packed);
    }

    fn store(&mut self, hash: u64, text: &[u8]) -> Packed {
        let packed = [hash, LONG | self.long.len() as u64];
        self.long.extend((text.len() as u32).to_le_bytes());
        self.long.extend(text);
        packed
    }

    pub fn bytes(&self) -> usize {
        16 * self.len() + self.long.len()
    }

    pub fn append(&mut self, other: &Self) {
        let moved = |&[low, high]: &Packed| [low, if high < LONG { high } else { high + self.long.len() as u64 }];
        self.packed.extend(other.packed.iter().map(moved));
        self.long.extend(&other.long);
    }

    /// A hash that is the same for the same text in any column.
    #[inline]
    pub fn digest(packed: Packed) -> u64 {
        hashed(&FixedState::default(), packed)
    }

    pub fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        let rows = self.packed.len();
        super::table::retain_rows(&mut self.packed, rows, keep);
    }

    /// The given texts, laid out in the given order.
    pub fn select(&self, indices: &[u32]) -> Self {
        let packed = super::table::select_rows(&self.packed, self.len(), indices);
        let mut selected = Self { packed, long: Vec::with_capacity(self.long.len()) };
        for index in 0..if self.long.is_empty() { 0 } else { indices.len() } {
            selected.packed.get(index + 16).into_iter().for_each(|&later| self.prefetch_long(later));
            let packed = selected.packed[index];
            if packed[1] >= LONG {
                selected.packed[index] = selected.store(packed[0], self.unpacked(&packed));
            }
        }
        selected
    }

    #[inline]
    fn prefetch_long(&self, packed: Packed) {
        let start = (packed[1] % (1 << TAG_SHIFT)) as usize;
        [start, start + 40].into_iter().for_each(|byte| prefetch(&self.long, byte));
    }

    pub fn get(&self, index: usize) -> &[u8] {
        self.unpacked(&self.packed[index])
    }

    fn unpacked<'a>(&'a self, packed: &'a Packed) -> &'a [u8] {
        let bytes: &[u8] = bytemuck::cast_slice(packed);
        if packed[1] < LONG {
            return &bytes[..usize::from(bytes[15])];
        }
        let (length, text) =
            self.long[(packed[1] % (1 << TAG_SHIFT)) as usize..].split_first_chunk().expect("a length was stored");
        &text[..u32::from_le_bytes(*length) as usize]
    }
}

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn prefetch<T>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, wherever it points.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
            items.as_ptr().wrapping_add(index).cast(),
        );
    }
}

#[inline]
fn hashed(hasher: &impl BuildHasher, packed: Packed) -> u64 {
    hasher.hash_one((packed[0], packed[1].min(LONG))).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

const _: () = assert!(cfg!(target_endian = "little"), "packed texts are read back as bytes");

#[inline]
fn short(text: &[u8]) -> Option<Packed> {
    let length = text.len();
    let (low, high) = match length {
        0 => (0, 0),
        1..4 => (
            u64::from(text[0])
                | u64::from(text[length / 2]) << (length / 2 * 8)
                | u64::from(text[length - 1]) << ((length - 1) * 8),
            0,
        ),
        4..8 => (
            u64::from(u32::from_le_bytes(*text.first_chunk()?))
                | u64::from(u32::from_le_bytes(*text.last_chunk()?)) << ((length - 4) * 8),
            0,
        ),
        8..14 => (
            u64::from_le_bytes(*text.first_chunk()?),
            u64::from_le_bytes(*text.last_chunk()?) >> 8 >> ((15 - length) * 8),
        ),
        _ => return None,
    };
    Some([low, high | (length as u64) << 56])
}

/// Gives each distinct text a code, in order of first appearance.
#[derive(Debug, Default)]
pub struct Dictionary {
    pub texts: Texts,
    /// Open addressing. A slot holds 32 bits of hash above a code plus one, or 0.
    slots: Vec<u64>,
    hasher: RandomState,
    one: Texts,
}

impl Dictionary {
    pub fn bytes(&self) -> usize {
        self.texts.bytes() + 8 * self.slots.len()
    }

    /// Forgets the texts and keeps the memory.
    pub fn clear(&mut self) {
        self.texts.clear();
        self.slots.fill(0);
    }

    #[inline]
    pub fn code(&mut self, text: &[u8]) -> u32 {
        self.reserve(1);
        if let Some(packed) = short(text) {
            return self.find_or_add(packed, self.hash(packed), || text);
        }
        let mut one = std::mem::take(&mut self.one);
        one.clear();
        one.push(text);
        let code = self.find_or_add(one.packed[0], self.hash(one.packed[0]), || text);
        self.one = one;
        code
    }

    /// Appends the code of each text.
    pub fn codes(&mut self, texts: &Texts, codes: &mut Vec<u32>) {
        self.codes_of(&texts.packed, texts, codes);
    }

    /// As [`Self::codes`], for some of `texts`.
    pub fn codes_of(&mut self, packed: &[Packed], texts: &Texts, codes: &mut Vec<u32>) {
        const BATCH: usize = 128;
        let mut many_known = true;
        for some in packed.chunks(BATCH) {
            self.reserve(BATCH);
            let (mut hashes, known) = ([0; BATCH], self.texts.len());
            // Asking early for what the lookups will read lets their cache misses overlap.
            for (hash, &packed) in hashes.iter_mut().zip(some) {
                *hash = self.hash(packed);
                prefetch(&self.slots, self.home(*hash));
                prefetch(&self.slots, self.home(*hash) + 3);
            }
            if !texts.long.is_empty() {
                some.iter().for_each(|&packed| texts.prefetch_long(packed));
            }
            if many_known && known > 1 << 14 {
                let likely = hashes.map(|hash| self.likely_code(hash));
                likely.iter().for_each(|&code| prefetch(&self.texts.packed, code));
                if !self.texts.long.is_empty() {
                    let known = likely.iter().filter_map(|&code| self.texts.packed.get(code));
                    known.for_each(|&packed| self.texts.prefetch_long(packed));
                }
            }
            codes.extend(
                some.iter()
                    .zip(hashes)
                    .map(|(packed, hash)| self.find_or_add(*packed, hash, || texts.unpacked(packed))),
            );
            many_known = self.texts.len() - known < BATCH * 3 / 4;
        }
    }

    #[inline]
    fn likely_code(&self, hash: u32) -> usize {
        let near = self.slots[self.home(hash)..].first_chunk().unwrap_or(&[0; 4]);
        near.iter()
            .fold(0, |code, &slot| select_unpredictable((slot >> 32) as u32 == hash, slot as u32, code))
            .wrapping_sub(1) as usize
    }

    #[inline]
    fn hash(&self, packed: Packed) -> u32 {
        (hashed(&self.hasher, packed) >> 32) as u32
    }

    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline]
    fn next(&self, index: usize) -> usize {
        (index + 1) & (self.slots.len() - 1)
    }

    #[inline(always)]
    fn find_or_add<'a>(&mut self, packed: Packed, hash: u32, text: impl Fn() -> &'a [u8]) -> u32 {
        let mut index = self.home(hash);
        while let slot @ 1.. = self.slots[index] {
            let code = slot as u32 - 1;
            if (slot >> 32) as u32 == hash
                && if packed[1] < LONG {
                    self.texts.packed[code as usize] == packed
                } else {
                    self.texts.get(code as usize) == text()
                }
            {
                return code;
            }
            index = self.next(index);
        }
        let packed = if packed[1] < LONG { packed } else { self.texts.store(packed[0], text()) };
        self.texts.packed.push(packed);
        self.slots[index] = u64::from(hash) << 32 | self.texts.len() as u64;
        self.texts.len() as u32 - 1
    }

    #[inline]
    fn reserve(&mut self, more: usize) {
        // Small tables are kept sparse, since a second probe is a mispredicted branch.
        let room = if self.slots.len() < 1 << 18 { self.slots.len() / 4 } else { self.slots.len() / 2 };
        if self.texts.len() + more > room {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let size = (2 * self.slots.len()).max(512);
        for slot in std::mem::replace(&mut self.slots, vec![0; size]).into_iter().filter(|&slot| slot != 0) {
            let mut index = self.home((slot >> 32) as u32);
            while self.slots[index] != 0 {
                index = self.next(index);
            }
            self.slots[index] = slot;
        }
    }
}

/// Appends one cell of a text that is made of several, so that [`split_cells`] can part them again.
pub fn push_cell(joined: &mut Vec<u8>, cell: &[u8]) {
    match u8::try_from(cell.len()) {
        Ok(length) if length < u8::MAX => joined.push(length),
        _ => joined.extend([u8::MAX].into_iter().chain((cell.len() as u32).to_le_bytes())),
    }
    joined.extend(cell);
}

/// The cells of a text that `count` columns made.
pub fn split_cells(mut joined: &[u8], count: usize) -> impl Iterator<Item = &[u8]> + Clone {
    (0..count).map(move |_| {
        let (length, rest) = match joined {
            _ if count == 1 => (joined.len(), joined),
            [u8::MAX, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]) as usize, rest),
            _ => (usize::from(joined[0]), &joined[1..]),
        };
        joined = &rest[length..];
        &rest[..length]
    })
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::checks::seeded(64))]

        #[test]
        fn equal_texts_and_no_others_share_a_code(
            texts in vec(vec(prop_oneof![9 => Just(0u8), 1 => Just(255)], 0..24), 0..600),
        ) {
            let (mut column, mut dictionary, mut codes) = (Texts::default(), Dictionary::default(), Vec::new());
            texts.iter().for_each(|text| column.push(text));
            dictionary.codes(&column, &mut codes);
            for (text, code) in texts.iter().zip(codes) {
                prop_assert_eq!(dictionary.texts.get(code as usize), text);
                prop_assert_eq!(dictionary.code(text), code);
            }
            prop_assert_eq!(dictionary.texts.len(), texts.iter().collect::<std::collections::HashSet<_>>().len());
        }
    }
}
