//! Computes many metrics and points in one pass over a ranking.

use super::point::Search;
use super::{Argument, Base, Formula, Found, Point, Scan, Undefined, Value};
use crate::ranking::{Detail, Ranking, Step, Totals};
use crate::score::{Key, Polarity};

/// What to compute on each binary problem. Rates that share a point share its search.
pub struct Battery {
    pub bases: Vec<Base>,
    pub points: Vec<Point>,
    /// The keys of fixed thresholds, which a run of negatives must not reach across.
    pub cuts: Vec<Key>,
    polarity: Polarity,
}

/// A battery's results for one problem, in the order of its bases and points.
#[derive(Clone, Debug)]
pub struct Readings {
    pub totals: Totals,
    pub values: Vec<Value>,
    pub points: Vec<Result<Found, Undefined>>,
}

/// A battery part of the way through a ranking.
pub struct Pass<'a> {
    battery: &'a Battery,
    totals: Totals,
    scans: Vec<Option<Box<dyn Scan>>>,
    searches: Vec<Result<Search, Undefined>>,
}

impl Battery {
    pub fn new(
        bases: impl IntoIterator<Item = Base>,
        points: impl IntoIterator<Item = Point>,
        polarity: Polarity,
    ) -> Self {
        fn unique<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
            items.into_iter().fold(Vec::new(), |mut kept, item| {
                if !kept.contains(&item) {
                    kept.push(item);
                }
                kept
            })
        }
        let bases = unique(bases);
        let points = unique(points.into_iter().chain(bases.iter().filter_map(Base::point)));
        let cuts = points
            .iter()
            .filter_map(|point| if let Point::Threshold(score) = point { Some(polarity.key(*score)) } else { None })
            .collect();
        Self { bases, points, cuts, polarity }
    }

    pub fn base_index(&self, base: &Base) -> usize {
        self.bases.iter().position(|known| known == base).expect("the battery was built from this base")
    }

    pub fn point_index(&self, point: Point) -> usize {
        self.points.iter().position(|&known| known == point).expect("the battery was built from this point")
    }

    pub fn start(&self, totals: Totals) -> Pass<'_> {
        let scan = |base: &Base| match (base.definition.formula, base.argument) {
            _ if base.definition.needs.check(&totals).is_err() => None,
            (Formula::Whole(start), _) => Some(start(&totals)),
            (Formula::UpToRank(start) | Formula::UpToFpr(start), Argument::Number(limit)) => {
                Some(start(&totals, limit))
            }
            _ => None,
        };
        let search = |&point: &Point| point.needs().check(&totals).map(|()| Search::new(point, &totals, self.polarity));
        Pass {
            battery: self,
            totals,
            scans: self.bases.iter().map(scan).collect(),
            searches: self.points.iter().map(search).collect(),
        }
    }

    /// The readings of a whole ranking.
    pub fn measure(&self, ranking: &dyn Ranking) -> crate::Result<Readings> {
        let mut pass = self.start(ranking.totals());
        ranking.scan(Detail::Runs { cuts: &self.cuts }, &mut |steps| {
            pass.feed(steps);
            Ok(())
        })?;
        Ok(pass.finish())
    }
}

impl Pass<'_> {
    pub fn feed(&mut self, steps: &[Step]) {
        // Slices that stay in the first-level cache while every metric reads them.
        for some in steps.chunks(512) {
            self.scans.iter_mut().flatten().for_each(|scan| scan.feed(some));
            self.searches.iter_mut().flatten().for_each(|search| search.feed(some));
        }
    }

    pub fn finish(self) -> Readings {
        let points: Vec<_> =
            self.searches.iter().map(|search| search.as_ref().map(Search::finish).map_err(|&why| why)).collect();
        let value = |(base, scan): (&Base, &Option<Box<dyn Scan>>)| {
            if let Err(why) = base.needs().into_iter().try_for_each(|needs| needs.check(&self.totals)) {
                // trec_eval scores a judged query with no relevant document as 0.
                return Value::from(if self.totals.retrieval { Ok(0.0) } else { Err(why) });
            }
            match (base.definition.formula, base.point()) {
                (Formula::Rate(rate), Some(point)) => {
                    let found = points[self.battery.point_index(point)].expect("its needs were checked");
                    Value { number: Ok(rate(&found.confusion)), unmet: found.unmet }
                }
                _ => Value::from(Ok(scan.as_ref().expect("its needs were checked").finish())),
            }
        };
        let values = self.battery.bases.iter().zip(&self.scans).map(value).collect();
        Readings { totals: self.totals, values, points }
    }
}
