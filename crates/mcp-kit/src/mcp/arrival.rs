//! Carries a call's place in the order of arrival from the stdio transport to the dispatcher.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::queue::Place;

/// rmcp wants a request's extensions to be `Clone`. A request that is refused early drops its place.
#[derive(Clone)]
pub(super) struct Arrival(Arc<Mutex<Option<Place>>>);

impl Arrival {
    pub(super) fn new(place: Place) -> Self {
        Self(Arc::new(Mutex::new(Some(place))))
    }

    pub(super) fn take(&self) -> Option<Place> {
        self.0.lock().take()
    }
}
