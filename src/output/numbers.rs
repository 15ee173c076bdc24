//! Numbers as text.

use crate::phrase::grouped;

/// The shortest text that reads back as the same number.
pub fn exact(number: f64) -> String {
    zmij::Buffer::new().format(number).to_owned()
}

/// As [`exact`], without a `.0`.
pub fn plain(number: f64) -> String {
    let text = exact(number);
    text.strip_suffix(".0").map(str::to_owned).unwrap_or(text)
}

/// A number near 0 or 1 keeps enough digits not to pass for it.
pub fn rounded(number: f64, digits: usize) -> String {
    let false_extreme =
        |text: &String| text.parse().is_ok_and(|shown: f64| shown != number && (shown == 0.0 || shown == 1.0));
    let mut texts = (digits..digits + 4).map(|digits| format!("{number:.digits$}"));
    texts
        .find(|text| digits == 0 || !false_extreme(text))
        .unwrap_or_else(|| if number.abs() < 0.5 { format!("{number:.1e}") } else { exact(number) })
}

pub fn signed(number: f64, digits: usize) -> String {
    format!("{}{}", if number > 0.0 { "+" } else { "" }, rounded(number, digits))
}

/// Enough digits to show on which side of `bound` the number lies.
pub fn beside(number: f64, bound: f64, digits: usize) -> String {
    let same_side =
        |text: &String| text.parse().is_ok_and(|shown: f64| shown.partial_cmp(&bound) == number.partial_cmp(&bound));
    (digits..17).map(|digits| rounded(number, digits)).find(same_side).unwrap_or_else(|| exact(number))
}

/// The count that a number is, unless it is a weight with a fraction.
pub fn whole(number: f64) -> Option<u64> {
    (number.fract() == 0.0 && (0.0..9e15).contains(&number)).then_some(number as u64)
}

/// A count or a weight.
pub fn amount(number: f64, digits: usize) -> String {
    match whole(number) {
        Some(count) => grouped(count),
        None if number < 1e15 => rounded(number, digits),
        None => format!("{number:.digits$e}"),
    }
}

pub fn p_value(p: f64) -> String {
    if p < 1e-4 { format!("{p:.1e}") } else { format!("{p:.4}") }
}

pub fn percent(share: f64) -> String {
    format!("{}%", plain((share * 1e10).round() / 1e8))
}

/// Never rounded, so that it can be fed back in.
pub fn threshold(threshold: Option<f64>) -> String {
    threshold.map_or_else(|| "none".to_owned(), exact)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_hides_neither_a_flaw_nor_a_failure() {
        assert_eq!(rounded(0.99999, 4), "0.99999");
        assert_eq!(rounded(1.0, 4), "1.0000");
        assert_eq!(rounded(3e-12, 4), "3.0e-12");
        assert_eq!(beside(0.899_996, 0.9, 4), "0.899996");
        assert_eq!(beside(0.9, 0.9, 4), "0.9000");
    }
}
