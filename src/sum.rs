//! Float sums that do not drift.

/// A compensated sum. Adding zero never changes it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum {
    rounded: f64,
    lost: f64,
}

impl Sum {
    #[inline]
    pub fn add(&mut self, term: f64) {
        // Knuth's two-sum finds the rounding error without a branch.
        let rounded = self.rounded + term;
        let kept = rounded - self.rounded;
        self.lost += (self.rounded - (rounded - kept)) + (term - kept);
        self.rounded = rounded;
    }

    #[inline]
    pub fn add_all(&mut self, terms: impl IntoIterator<Item = f64>) {
        let mut sum = *self;
        terms.into_iter().for_each(|term| sum.add(term));
        *self = sum;
    }

    #[inline]
    pub fn value(self) -> f64 {
        self.rounded + self.lost
    }

    pub fn of(terms: impl IntoIterator<Item = f64>) -> f64 {
        let mut sum = Self::default();
        sum.add_all(terms);
        sum.value()
    }
}

/// The mean and spread of weighted values, summed as offsets from the first so that equal values have no spread.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    origin: f64,
    count: f64,
    offsets: Sum,
    squares: Sum,
}

impl Moments {
    #[inline]
    pub fn add(&mut self, value: f64, times: f64) {
        if self.count == 0.0 {
            self.origin = value;
        }
        let offset = value - self.origin;
        self.count += times;
        self.offsets.add(times * offset);
        self.squares.add(times * offset * offset);
    }

    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.add(value, 1.0));
        moments
    }

    pub fn count(&self) -> f64 {
        self.count
    }

    pub fn mean(&self) -> f64 {
        self.origin + self.offsets.value() / self.count
    }

    /// The sum of squared distances from the mean.
    pub fn scatter(&self) -> f64 {
        (self.squares.value() - self.offsets.value().powi(2) / self.count).max(0.0)
    }

    pub fn sample_variance(&self) -> f64 {
        self.scatter() / (self.count - 1.0)
    }
}
