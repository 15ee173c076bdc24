//! What a column's name suggests.

use std::ops::Range;

use crate::input::cell::folded;

const TRUTH: &[&str] = &[
    "true",
    "truth",
    "groundtruth",
    "gt",
    "gold",
    "actual",
    "actuals",
    "obs",
    "observed",
    "ytrue",
    "real",
    "reference",
    "expected",
];
const LABEL: &[&str] = &["label", "labels", "lbl", "target", "targets", "y", "outcome"];
const FILLER: &[&str] =
    &["ground", "class", "classes", "value", "values", "test", "val", "valid", "binary", "is", "standard"];
const CATEGORY: &[&str] =
    &["class", "classes", "category", "status", "response", "tags", "tag", "relevance", "relevant", "rel"];
const PROBABILITY: &[&str] = &["p", "pr", "posterior", "softmax", "sigmoid", "likelihood", "phat"];
const PREDICTION: &[&str] = &["hat", "yhat", "ypred", "output", "estimate", "forecast", "oof", "guess"];
const SCORE: &[&str] =
    &["score", "scores", "yscore", "logit", "logits", "decision", "risk", "model", "similarity", "llr", "margin"];
const CONFIDENCE: &[&str] = &["confidence", "conf", "max", "top", "certainty"];
const ID: &[&str] = &[
    "id", "ids", "uid", "uuid", "guid", "idx", "index", "key", "rownames", "rowid", "unnamed", "filename", "file",
    "path", "qid", "docid",
];
const ALONE_AN_ID: &[&str] =
    &["name", "image", "img", "row", "sample", "inst", "instance", "case", "item", "patient", "subject"];
const BOOKKEEPING: &[&str] = &[
    "fold",
    "kfold",
    "split",
    "epoch",
    "seed",
    "step",
    "weight",
    "weights",
    "threshold",
    "loss",
    "correct",
    "error",
    "timestamp",
];

/// Where the words of a name lie: they part at punctuation, between letters and digits, and in `camelCase`.
fn word_ranges(name: &str) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let mut previous = ' ';
    for (at, c) in name.char_indices() {
        let continues = previous.is_alphanumeric()
            && previous.is_numeric() == c.is_numeric()
            && !(previous.is_lowercase() && c.is_uppercase());
        match ranges.last_mut() {
            _ if !c.is_alphanumeric() => {}
            Some(word) if continues => word.end = at + c.len_utf8(),
            _ => ranges.push(at..at + c.len_utf8()),
        }
        previous = c;
    }
    ranges
}

pub fn words(name: &str) -> Vec<String> {
    word_ranges(name).into_iter().map(|word| name[word].to_lowercase()).collect()
}

fn has(name: &str, kind: impl Fn(&str) -> bool) -> bool {
    words(name).iter().any(|word| kind(word))
}

fn is_probability_word(word: &str) -> bool {
    PROBABILITY.contains(&word)
        || word.starts_with("prob") && !word.starts_with("proble") && !word.starts_with("probe")
        || word.ends_with("prob")
        || word.ends_with("proba")
}

fn is_prediction_word(word: &str) -> bool {
    PREDICTION.contains(&word) || word.starts_with("pred") && !word.starts_with("predictor")
}

fn is_score_word(word: &str) -> bool {
    is_probability_word(word) || is_prediction_word(word) || SCORE.contains(&word) || CONFIDENCE[..2].contains(&word)
}

fn is_label_word(word: &str) -> bool {
    TRUTH.contains(&word) || LABEL.contains(&word)
}

pub fn is_probability(name: &str) -> bool {
    has(name, is_probability_word)
}

pub fn is_prediction(name: &str) -> bool {
    has(name, is_prediction_word)
}

/// It names something that a model put out.
pub fn is_score(name: &str) -> bool {
    has(name, is_score_word)
}

/// It may be the probability of whichever class was predicted.
pub fn is_confidence(name: &str) -> bool {
    has(name, |word| CONFIDENCE.contains(&word))
}

pub fn is_class(name: &str) -> bool {
    has(name, |word| word == "class" || word == "c" || is_label_word(word))
}

pub fn is_id(name: &str) -> bool {
    match &words(name)[..] {
        [only] if ALONE_AN_ID.contains(&only.as_str()) => true,
        [.., last] if ID.contains(&last.as_str()) => true,
        [first, rest @ ..] => {
            ID.contains(&first.as_str()) || (ALONE_AN_ID.contains(&first.as_str()) && rest == ["name"])
        }
        [] => false,
    }
}

/// A row number that a library wrote, which need not mean the same row in another file.
pub fn is_row_number(header: &str) -> bool {
    header.is_empty() || header.starts_with("Unnamed: ") || header.starts_with("__index_level_")
}

pub fn is_weight(name: &str) -> bool {
    matches!(words(name).concat().as_str(), "weight" | "weights" | "sampleweight" | "sampleweights")
}

/// Neither a label nor a score, whatever it holds.
pub fn is_bookkeeping(name: &str) -> bool {
    is_id(name) || has(name, |word| BOOKKEEPING.contains(&word))
}

/// How surely a name is the truth's, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truthiness {
    None,
    /// `class`, or `has_label`.
    Hint,
    /// `label`, `target`, `y`.
    Label,
    /// `y_true`, `actual`: beside one of these, a plain `label` is the prediction.
    Truth,
}

pub fn truthiness(name: &str) -> Truthiness {
    let words = words(name);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let plain = words.iter().all(|word| is_label_word(word) || FILLER.contains(word));
    if words.iter().any(|word| is_score_word(word)) {
        Truthiness::None
    } else if plain && words.iter().any(|word| TRUTH.contains(word)) && words[0] != "is" {
        Truthiness::Truth
    } else if plain && words.iter().any(|word| LABEL.contains(word)) {
        Truthiness::Label
    } else if words.iter().any(|word| is_label_word(word) || CATEGORY.contains(word)) {
        Truthiness::Hint
    } else {
        Truthiness::None
    }
}

/// It says that it is the truth, if among other things: `true_diagnosis`, `label_cat`, but not `y_cat`.
pub fn says_truth(name: &str) -> bool {
    !is_score(name) && has(name, |word| word != "y" && is_label_word(word))
}

pub fn says_true(name: &str) -> bool {
    !is_score(name) && has(name, |word| TRUTH.contains(&word))
}

/// Typical of a header, and of a whole name rather than a sentence.
pub fn is_known_name(name: &str) -> bool {
    name.len() < 40
        && name.contains(char::is_alphabetic)
        && !["true", "real"].contains(&name.to_lowercase().as_str())
        && words(name).len() <= 3
        && !name.ends_with(':')
        && (truthiness(name) > Truthiness::None || is_score(name) || words(name) == ["id"])
}

/// The name without the words at its ends that say label or score: `cat` for `y_cat` and for `cat_prob`.
pub fn stem(name: &str) -> &str {
    let ranges = word_ranges(name);
    let tells = |word: &&Range<usize>| {
        let word = name[(*word).clone()].to_lowercase();
        !(is_label_word(&word) || is_score_word(&word) || word == "is" || word == "has")
    };
    ranges.iter().find(tells).zip(ranges.iter().rfind(tells)).map_or("", |(first, last)| &name[first.start..last.end])
}

/// Each stretch of the name that could be a class.
pub fn stretches(name: &str) -> Vec<Range<usize>> {
    let mut edges: Vec<usize> = word_ranges(name).into_iter().flat_map(|word| [word.start, word.end]).collect();
    edges.extend(name.char_indices().filter(|(_, c)| !c.is_alphanumeric()).flat_map(|(at, c)| [at, at + c.len_utf8()]));
    edges.sort_unstable();
    edges.dedup();
    // A class may be long, but what stands before and after it is short.
    let ends = &edges[edges.len().saturating_sub(8)..];
    edges
        .iter()
        .take(12)
        .flat_map(|&start| ends.iter().filter(move |&&end| end > start).map(move |&end| start..end))
        .collect()
}

/// Whether a score column is named as the probability of this folded label, like `prob_0` or `P(ok)`.
pub fn mentions(name: &str, label: &str) -> bool {
    let around = |class: Range<usize>| format!("{} {}", &name[..class.start], &name[class.end..]);
    let only_says_score = |rest: String| {
        let numbered = label.parse::<f64>().is_ok();
        words(&rest).iter().all(|word| {
            is_probability_word(word)
                || is_prediction_word(word)
                || ["y", "class", "of"].contains(&word.as_str())
                || (!numbered && is_score_word(word))
        })
    };
    stretches(name).into_iter().any(|class| folded(&name[class.clone()]) == label && only_says_score(around(class)))
}
