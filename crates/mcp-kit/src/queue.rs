//! First-come queues. Joining never waits, so the order of joining is the order of turns.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use parking_lot::Mutex;
use tokio::sync::Notify;

/// One queue for each key that someone is waiting on.
#[derive(Debug, Clone, Default)]
pub(crate) struct Queues(Arc<Mutex<HashMap<String, VecDeque<Arc<Notify>>>>>);

/// A place in a queue. Dropping it, at the front or before, lets the others move up.
#[derive(Debug)]
pub(crate) struct Place {
    queues: Queues,
    key: String,
    bell: Arc<Notify>,
}

impl Queues {
    pub(crate) fn join(&self, key: &str) -> Place {
        let bell = Arc::new(Notify::new());
        let mut queues = self.0.lock();
        let queue = queues.entry(key.to_owned()).or_default();
        if queue.is_empty() {
            bell.notify_one();
        }
        queue.push_back(Arc::clone(&bell));
        Place {
            queues: self.clone(),
            key: key.to_owned(),
            bell,
        }
    }
}

impl Place {
    /// Waits for the front of the queue.
    pub(crate) async fn turn(self) -> Self {
        self.bell.notified().await;
        self
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut queues = self.queues.0.lock();
        let Some(queue) = queues.get_mut(&self.key) else {
            return;
        };
        let Some(position) = queue.iter().position(|bell| Arc::ptr_eq(bell, &self.bell)) else {
            return;
        };
        queue.remove(position);
        match queue.front() {
            Some(next) if position == 0 => next.notify_one(),
            Some(_) => {}
            None => drop(queues.remove(&self.key)),
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn leaving_from_the_middle_lets_nobody_overtake() {
        let queues = Queues::default();
        let (first, second) = (queues.join("pad"), queues.join("pad"));
        let mut third = Box::pin(queues.join("pad").turn());
        assert!(queues.join("other").turn().now_or_never().is_some());

        drop(second);
        assert!((&mut third).now_or_never().is_none());
        drop(first);
        assert!(third.now_or_never().is_some());
        assert!(queues.0.lock().is_empty());
    }
}
