//! Room for one kind of work, so that slow scripts or a slow upstream cannot hold up the built-ins.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};
use tonic::Status;

use crate::Settings;

/// Built-ins, child processes and the upstream.
pub(crate) const LANES: usize = 3;

pub(crate) const BUSY: &str = "the server is busy; retry, add replicas, or raise --queue";

pub(crate) struct Lane {
    places: Semaphore,
    slots: Arc<Semaphore>,
}

impl Lane {
    pub(crate) fn new(settings: &Settings) -> Self {
        Self {
            places: Semaphore::new(settings.concurrency + settings.queue),
            slots: Arc::new(Semaphore::new(settings.concurrency)),
        }
    }

    /// A place among the calls that run or wait, if one is left.
    pub(crate) fn enter(&self) -> Option<SemaphorePermit<'_>> {
        self.places.try_acquire().ok()
    }

    /// Waits for the turn to run.
    pub(crate) async fn slot(&self) -> Result<OwnedSemaphorePermit, Status> {
        Arc::clone(&self.slots)
            .acquire_owned()
            .await
            .map_err(|_| Status::unavailable("the server is stopping"))
    }
}
