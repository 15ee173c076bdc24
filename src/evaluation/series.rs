//! The binary problems that get a curve each.

use super::Data;
use crate::Result;
use crate::input::Task;
use crate::metrics::{Corners, CurveKind, Needs, Sketch, Vertex, simplified};
use crate::ranking::{Detail, Part, Ranking, Scope, Totals};

/// A model or a class, on all rows or on one group's.
#[derive(Clone, Copy)]
pub struct Series<'a> {
    pub data: &'a Data,
    pub part: Part,
    pub group: Option<u32>,
    /// How many inputs the run has.
    files: usize,
}

impl<'a> Series<'a> {
    /// Each model and class, within each group if there are groups.
    pub fn all(sets: &'a [Data]) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for data in sets {
            data.require_scores()?;
            let groups =
                data.store.groups.iter().copied().map(Some).chain(data.store.groups.is_empty().then_some(None));
            for column in 0..data.store.shape.width {
                all.extend(groups.clone().map(|group| Self {
                    data,
                    part: Part::Column(column),
                    group,
                    files: sets.len(),
                }));
            }
        }
        Ok(all)
    }

    fn scope(&self) -> Scope<'a> {
        self.data.store.scope(self.group)
    }

    pub(super) fn ranked<T>(&self, work: impl FnOnce(&dyn Ranking) -> Result<T>) -> Result<T> {
        self.scope().ranked(self.part, work).map_err(|error| error.in_file(&self.data.about.file))
    }

    /// The same model on all rows, and with classes on all cells.
    pub(super) fn whole(self) -> Self {
        Self { group: None, part: if self.data.task() == Task::Binary { self.part } else { Part::Micro }, ..self }
    }

    pub(super) fn micro(self) -> Self {
        Self { group: self.group, ..self.whole() }
    }

    pub fn totals(&self) -> Totals {
        self.scope().totals(self.part)
    }

    pub fn has_curve(&self, kind: CurveKind) -> bool {
        if kind == CurveKind::Pr { Needs::POSITIVES } else { Needs::BOTH }.check(&self.totals()).is_ok()
    }

    /// The model's name, if the run has several.
    pub fn model(&self) -> Option<String> {
        let column = if let Part::Column(column) = self.part { column } else { 0 };
        (self.files > 1 || (self.data.task() == Task::Binary && self.data.store.shape.width > 1))
            .then(|| self.data.model_name(column, self.files))
    }

    pub fn class(&self) -> Option<&'a str> {
        match self.part {
            Part::Column(column) if self.data.task() != Task::Binary => Some(&self.data.about.names[column]),
            _ => None,
        }
    }

    pub fn label(&self) -> String {
        let about = &self.data.about;
        let class = self.class().or((self.part == Part::Micro).then_some("micro average")).map(str::to_owned);
        let group = match self.group {
            Some(code) => Some(about.groups.label(code)),
            None => (!about.groups.columns.is_empty()).then(|| "all groups".to_owned()),
        };
        let parts: Vec<String> = [self.model(), class, group].into_iter().flatten().collect();
        if parts.is_empty() { about.names[0].clone() } else { parts.join(" · ") }
    }

    /// Hands over the curve's points in order, a slice at a time: all its corners, or the `most` that best keep its
    /// shape.
    pub fn curve(
        &self,
        kind: CurveKind,
        most: Option<usize>,
        take: &mut (dyn FnMut(&[Vertex], &Totals) -> Result<()> + Send),
    ) -> Result<()> {
        self.scope().ranked(self.part, |ranking| {
            let (totals, mut kept) = (ranking.totals(), Vec::from_iter(kind.start()));
            let mut corners = Corners::new(kind);
            // The sketch takes over only when the corners prove too many.
            let mut sketch = most.map(|most| (most, Sketch::new(&totals, (0.1 / most as f64).min(1e-4))));
            ranking.scan(Detail::RunEnds, &mut |steps| {
                sketch.iter_mut().for_each(|(_, sketch)| sketch.feed(steps));
                if most.is_none_or(|most| kept.len() <= most) {
                    corners.feed(steps, &mut kept);
                }
                if most.is_none() && kept.len() >= 1 << 16 {
                    take(&kept, &totals)?;
                    kept.clear();
                }
                Ok(())
            })?;
            kept.extend(corners.finish());
            if let Some((most, sketch)) = sketch.filter(|&(most, _)| kept.len() > most) {
                let sketched: Vec<Vertex> = kind.start().into_iter().chain(sketch.finish()).collect();
                let positions: Vec<_> = sketched.iter().map(|vertex| kind.position(vertex, &totals)).collect();
                kept = simplified(&positions, most, 0.0).into_iter().map(|index| sketched[index]).collect();
            }
            take(&kept, &totals)
        })
    }
}
