//! Helm charts, whose files are not resources.

use std::path::Path;

use crate::input;

pub(crate) const CHART_FILE: &str = "Chart.yaml";

/// Whether a folder has a Chart.yaml. One that has a `kind` is a resource which happens to have that name.
pub(crate) fn is_chart(folder: &Path) -> bool {
    let file = folder.join(CHART_FILE);
    let has_a_kind = |bytes: Vec<u8>| {
        let documents = krm_core::KubeObject::parse_all(input::yaml(bytes));
        documents.is_ok_and(|all| all.iter().any(|it| !it.kind().is_empty()))
    };
    file.is_file() && !input::read_file(&file).is_ok_and(has_a_kind)
}
