//! Writes statuses and finalizers. It is a task of its own, so a slow write holds up no config.

use std::collections::HashMap;
use std::time::Duration;

use kube::api::{Api, DynamicObject, Patch, PatchParams};
use tokio::sync::watch;

use super::{Trouble, Verdicts, with_causes};
use crate::configs::status::{Write, next_write};

const TIME_LIMIT: Duration = Duration::from_secs(10);

/// `verdicts` are sent again after each pause, which repeats a write that failed.
pub(super) async fn keep_written(api: Api<DynamicObject>, mut verdicts: watch::Receiver<Verdicts>) {
    let mut trouble = Trouble::default();
    // The verdict that the status of each config has shown last, and for which revision.
    let mut told = HashMap::new();
    while verdicts.changed().await.is_ok() {
        let current = verdicts.borrow_and_update().clone();
        told.retain(|name, _| current.contains_key(name));
        let mut faults = Vec::new();
        for (name, (object, verdict)) in &current {
            let revision = ["uid", "generation"].map(|key| object["metadata"][key].clone());
            let news = (revision, verdict.clone());
            let Some(write) = next_write(object, verdict, told.get(name) == Some(&news)) else {
                told.insert(name.clone(), news);
                continue;
            };
            match tokio::time::timeout(TIME_LIMIT, send(&api, name, &write)).await {
                Ok(Ok(_)) if matches!(write, Write::Status(_)) => {
                    drop(told.insert(name.clone(), news))
                }
                Ok(Ok(_)) => {}
                // Somebody else was first. The watch brings what they wrote.
                Ok(Err(kube::Error::Api(status))) if [404, 409].contains(&status.code) => {}
                Ok(Err(error)) => faults.push(with_causes(&error)),
                Err(late) => faults.push(late.to_string()),
            }
        }
        if let Some(fault) = faults.pop() {
            trouble.log(
                "cannot write the status or the finalizer of a FunctionConfig",
                fault,
            );
        }
    }
}

async fn send(api: &Api<DynamicObject>, name: &str, write: &Write) -> kube::Result<DynamicObject> {
    let options = PatchParams {
        field_manager: Some("krm-serve".to_owned()),
        ..PatchParams::default()
    };
    match write {
        Write::Finalizers(patch) => api.patch(name, &options, &Patch::Merge(patch)).await,
        Write::Status(patch) => api.patch_status(name, &options, &Patch::Merge(patch)).await,
    }
}
