//! Labels. Each distinct text is interpreted once, and looked up after that.

use super::{Block, Converter, Sighting};
use crate::Error;
use crate::input::Task;
use crate::input::dictionary::Dictionary;
use crate::input::labels::{Meaning, Rule, Unusable};
use crate::phrase::{listed, nearest, quoted};

/// What the labels that a worker has met stand for: a flag, a class, or an index into `lists`.
pub struct LabelCache {
    by_byte: [u32; 256],
    dictionary: Dictionary,
    by_code: Vec<u32>,
    lists: Vec<Vec<u32>>,
}

const UNSEEN: u32 = u32::MAX;

impl Default for LabelCache {
    fn default() -> Self {
        Self { by_byte: [UNSEEN; 256], dictionary: Dictionary::default(), by_code: Vec::new(), lists: Vec::new() }
    }
}

impl LabelCache {
    #[inline(always)]
    fn entry(&mut self, text: &[u8]) -> &mut u32 {
        match *text {
            [byte @ 1..=u8::MAX] => &mut self.by_byte[usize::from(byte)],
            _ => self.longer_entry(text),
        }
    }

    fn longer_entry(&mut self, text: &[u8]) -> &mut u32 {
        let code = self.dictionary.code(text) as usize;
        if code == self.by_code.len() {
            self.by_code.push(UNSEEN);
        }
        &mut self.by_code[code]
    }
}

impl Converter<'_> {
    pub(super) fn read_labels(&mut self, block: &impl Block) {
        // A column in which every label differs must not fill the memory.
        if self.labels.by_code.len() > 1 << 18 {
            self.labels = LabelCache::default();
        }
        let (rows, width) = (block.rows(), self.reading.shape.width);
        let mut table = std::mem::take(&mut self.batch.table);
        match (&self.layout.labels[..], &self.reading.rule) {
            ([], _) => {}
            (&[column], Rule::List(..) | Rule::Flags(_)) => {
                table.flags.resize(rows * width, false);
                for (row, flags) in table.flags.chunks_exact_mut(width).enumerate() {
                    let list = self.label(block, row, column) as usize;
                    self.labels.lists.get(list).into_iter().flatten().for_each(|&class| flags[class as usize] = true);
                }
            }
            (columns, _) if self.reading.shape.task == Task::Multiclass => {
                self.each_label(block, columns, &mut table.classes, |class| class)
            }
            (columns, _) => self.each_label(block, columns, &mut table.flags, |flag| flag == 1),
        }
        self.batch.table = table;
    }

    /// Labels are mostly one byte long, and those are looked up in bulk.
    fn each_label<T>(
        &mut self,
        block: &impl Block,
        columns: &[usize],
        labels: &mut Vec<T>,
        meaning: impl Fn(u32) -> T,
    ) {
        self.bytes.clear();
        block.bytes(columns, &mut self.bytes);
        let (by_byte, mut any_bits) = (&self.labels.by_byte, 0);
        labels.extend(self.bytes.iter().map(|&byte| {
            any_bits |= by_byte[usize::from(byte)];
            meaning(by_byte[usize::from(byte)])
        }));
        if any_bits == UNSEEN {
            for (row, labels) in labels.chunks_exact_mut(columns.len()).enumerate() {
                labels
                    .iter_mut()
                    .zip(columns)
                    .for_each(|(label, &column)| *label = meaning(self.label(block, row, column)));
            }
        }
    }

    #[inline(always)]
    fn label(&mut self, block: &impl Block, row: usize, column: usize) -> u32 {
        match *self.labels.entry(block.text(row, column, &mut self.scratch)) {
            UNSEEN => self.interpret(block, row, column),
            known => known,
        }
    }

    #[cold]
    fn interpret(&mut self, block: &impl Block, row: usize, column: usize) -> u32 {
        if row >= self.faults.sound_rows || self.faults.skips(block, row) {
            return UNSEEN;
        }
        let text = block.text(row, column, &mut self.scratch);
        let known = match self.reading.rule.meaning(text) {
            Ok(Meaning::Flag(flag)) => {
                // A handful of sightings is enough to refuse a file whose labels are not a known pair.
                let placed = matches!(self.reading.rule, Rule::Inferred) && self.batch.new_labels.len() < 256;
                let (label, name) = (String::from_utf8_lossy(text).into_owned(), self.faults.names[column].clone());
                self.batch.new_labels.push(Sighting {
                    label,
                    column: name,
                    place: placed.then(|| block.place(row, column)),
                });
                u32::from(flag)
            }
            Ok(Meaning::Class(class)) => class,
            Ok(Meaning::Classes(classes)) => {
                self.labels.lists.push(classes);
                self.labels.lists.len() as u32 - 1
            }
            Err(Unusable::Missing) => {
                self.faults.lacks(block, row, column, "label", text);
                return UNSEEN;
            }
            Err(Unusable::Unknown(label)) => {
                self.faults.refuse(block, row, column, || no_column(&label, &self.reading.names, &self.reading.rule));
                return UNSEEN;
            }
        };
        *self.labels.entry(text) = known;
        known
    }
}

pub fn no_column(label: &str, classes: &[String], rule: &Rule) -> Error {
    if let Rule::Flags(width) = rule {
        return Error::new(format!("the label {} is not a list of {width} zeros and ones", quoted(label)))
            .remedy("give every row one flag for each class");
    }
    let remedy = match (label.chars().find(|c| ";|,".contains(*c)), nearest(label, classes.iter().map(String::as_str)))
    {
        (Some(separator), _) if matches!(rule, Rule::Class(_)) => {
            format!("if it lists several classes, add --label-separator '{separator}'")
        }
        (_, Some(near)) if label.len() > 2 => {
            format!("if it is a slip for {}, mend it; otherwise add its column to --score", quoted(near))
        }
        _ => "add its column to --score, or name each column's class with --classes".to_owned(),
    };
    Error::new(format!("the label {} has no score column; the classes are {}", quoted(label), listed(classes)))
        .remedy(remedy)
}
