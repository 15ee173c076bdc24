//! Works on a stream's items on all threads, and uses the results in the stream's order.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::{Error, Result};

/// A stream that can be cut into items that are independent of one another.
pub trait Feed: Send {
    /// Reused from one item to the next, so that reading allocates nothing.
    type Item: Default;

    /// Puts the next item in `item`; false if there is none.
    fn next(&mut self, item: &mut Self::Item) -> bool;

    /// Whether there may be enough left to repay starting threads.
    fn is_long(&self) -> bool;
}

/// Gives a worker the sink once all earlier items are done with it.
pub struct Turn<'a, S> {
    shared: &'a Shared<S>,
    index: u64,
}

struct Shared<S> {
    order: Mutex<Order<S>>,
    changed: Condvar,
}

struct Order<S> {
    sink: S,
    next: u64,
    failure: Option<Error>,
    stopped: bool,
}

impl<S> Turn<'_, S> {
    /// Waits for this item's turn. Fails at once if an earlier item has.
    pub fn with(&self, act: impl FnOnce(&mut S) -> Result<()>) -> Result<()> {
        let mut order = self.wait();
        if order.stopped { Err(Error::new("an earlier part failed")) } else { act(&mut order.sink) }
    }

    fn wait(&self) -> MutexGuard<'_, Order<S>> {
        let order = self.shared.order.lock().unwrap_or_else(PoisonError::into_inner);
        self.shared
            .changed
            .wait_while(order, |order| order.next != self.index && !order.stopped)
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Passes the turn on; false if the work is to stop.
    fn end(self, outcome: Result<()>) -> bool {
        let mut order = self.wait();
        if let (Err(error), false) = (outcome, order.stopped) {
            (order.failure, order.stopped) = (Some(error), true);
        }
        order.next += 1;
        !order.stopped
    }
}

impl<S> Drop for Turn<'_, S> {
    fn drop(&mut self) {
        // The others must not wait for a worker that is gone.
        if std::thread::panicking() {
            self.shared.order.lock().unwrap_or_else(PoisonError::into_inner).stopped = true;
        }
        self.shared.changed.notify_all();
    }
}

/// Runs `work` on each item, with a worker's own `state`. The error is always that of the first item that fails.
pub fn run<F: Feed, S: Send, W>(
    feed: F,
    sink: S,
    state: impl Fn() -> W + Sync,
    work: impl Fn(&mut W, &mut F::Item, &Turn<S>) -> Result<()> + Sync,
) -> Result<()> {
    let helpers = if feed.is_long() { rayon::current_num_threads() - 1 } else { 0 };
    let feed = Mutex::new((feed, 0..));
    let shared =
        Shared { order: Mutex::new(Order { sink, next: 0, failure: None, stopped: false }), changed: Condvar::new() };
    let worker = || {
        let (mut state, mut item) = (state(), F::Item::default());
        let take = |item: &mut F::Item| {
            let (feed, indices) = &mut *feed.lock().ok()?;
            feed.next(item).then(|| indices.next())?
        };
        while let Some(index) = take(&mut item) {
            let turn = Turn { shared: &shared, index };
            let outcome = work(&mut state, &mut item, &turn);
            if !turn.end(outcome) {
                break;
            }
        }
    };
    // These threads block on one another, so they are not rayon's: the sink may need that pool to spill.
    std::thread::scope(|scope| {
        for _ in 0..helpers {
            // With fewer threads than hoped for, the work still gets done.
            let _ = std::thread::Builder::new().spawn_scoped(scope, worker);
        }
        worker();
    });
    shared.order.into_inner().unwrap_or_else(PoisonError::into_inner).failure.map_or(Ok(()), Err)
}
