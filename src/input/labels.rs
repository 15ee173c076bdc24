//! What a label's text says about its row.

use foldhash::HashMap;

use super::cell::{folded, is_missing, list_items};

/// The only labels whose positive class goes without saying: (negative, positive).
const PAIRS: [[&str; 2]; 6] =
    [["0", "1"], ["-1", "1"], ["false", "true"], ["no", "yes"], ["negative", "positive"], ["nontarget", "target"]];

/// The pair that holds all of these folded values.
pub fn known_pair<'a>(values: impl IntoIterator<Item = &'a str> + Clone) -> Option<[&'static str; 2]> {
    PAIRS.into_iter().find(|pair| values.clone().into_iter().all(|value| pair.contains(&value)))
}

/// Whether a folded value is a known positive, a known negative, or neither.
pub fn known_side(value: &str) -> Option<bool> {
    known_pair([value]).map(|pair| pair[1] == value)
}

#[derive(Clone, Debug)]
pub enum Rule {
    /// Labels are one of the known pairs.
    Inferred,
    /// This folded value against the rest.
    Positive(String),
    /// A label names one class.
    Class(Classes),
    /// A label lists classes, in brackets or parted by a separator.
    List(Classes, Option<String>),
    /// A label is a list of this many 0s and 1s.
    Flags(usize),
}

/// Finds a class by its exact name, or else by its folded one.
#[derive(Clone, Debug)]
pub struct Classes {
    exact: HashMap<String, u32>,
    /// `None` where two classes fold alike.
    loose: HashMap<String, Option<u32>>,
}

impl Classes {
    pub fn new(names: &[String]) -> Self {
        let mut loose = HashMap::default();
        for (name, index) in names.iter().zip(0..) {
            loose.entry(folded(name)).and_modify(|taken| *taken = None).or_insert(Some(index));
        }
        Self { exact: names.iter().cloned().zip(0..).collect(), loose }
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.exact.get(name).copied().or_else(|| *self.loose.get(&folded(name))?)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    Flag(bool),
    Class(u32),
    Classes(Vec<u32>),
}

pub enum Unusable {
    Missing,
    /// This label, or this item of it, fits no class.
    Unknown(String),
}

impl Rule {
    pub fn two_sided(positive: Option<&str>) -> Self {
        positive.map_or(Self::Inferred, |positive| Self::Positive(folded(positive)))
    }

    pub fn meaning(&self, text: &[u8]) -> Result<Meaning, Unusable> {
        let label = String::from_utf8_lossy(text);
        let unknown =
            |name: &str| if is_missing(text) { Unusable::Missing } else { Unusable::Unknown(name.to_owned()) };
        let items = || {
            list_items(text)
                .map(|items| items.map(|item| String::from_utf8_lossy(item).into_owned()).collect::<Vec<_>>())
        };
        match self {
            // Any other value is refused by the census, which can name all that it has seen.
            Self::Inferred if !is_missing(text) => Ok(Meaning::Flag(known_side(&folded(&label)) == Some(true))),
            Self::Positive(positive) if folded(&label) == *positive => Ok(Meaning::Flag(true)),
            Self::Positive(_) if !is_missing(text) => Ok(Meaning::Flag(false)),
            Self::Inferred | Self::Positive(_) => Err(Unusable::Missing),
            Self::Class(classes) => classes.find(&label).map(Meaning::Class).ok_or_else(|| unknown(&label)),
            Self::List(classes, separator) => {
                let parted = || {
                    separator.as_ref().map_or_else(
                        || vec![label.to_string()],
                        |separator| label.split(separator).map(|name| name.trim().to_owned()).collect(),
                    )
                };
                let names = items().unwrap_or_else(parted);
                // An empty cell is missing, like any other; `[]` or a lone separator says that no class applies.
                let names = names.iter().filter(|name| !name.is_empty() || text.is_empty());
                names
                    .map(|name| classes.find(name).ok_or_else(|| unknown(name)))
                    .collect::<Result<_, _>>()
                    .map(Meaning::Classes)
            }
            Self::Flags(width) => {
                let flags: Option<Vec<bool>> =
                    items().and_then(|items| items.iter().map(|item| known_side(&folded(item))).collect());
                let flags = flags.filter(|flags| flags.len() == *width).ok_or_else(|| unknown(&label))?;
                Ok(Meaning::Classes((0..).zip(flags).filter(|&(_, flag)| flag).map(|(class, _)| class).collect()))
            }
        }
    }
}
