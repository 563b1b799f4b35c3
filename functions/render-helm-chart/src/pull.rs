//! Downloads a chart into helm's temporary folder.

use std::path::PathBuf;

use krm_sdk::{Error, Result};

use crate::config::{self, ChartArgs, host_of, non_empty};
use crate::helm::Helm;

/// What helm calls the repository. Each chart has a list of repositories to itself.
const ALIAS: &str = "repository";
const DESTINATION: &str = "pulled";

/// Returns the folder of the chart. It logs in if `helm` has credentials.
pub(crate) fn pull(helm: &Helm<'_>, chart: &ChartArgs) -> Result<PathBuf> {
    let login = match &helm.credentials {
        Some(user) => vec!["--username", &user.username, "--password-stdin"],
        None => Vec::new(),
    };
    if !chart.repo.starts_with("oci://") {
        helm.run("repo add", &[&[ALIAS, &chart.repo], &login[..]].concat())?;
        return download(helm, ALIAS, chart);
    }
    let repo = chart.repo.trim_end_matches('/');
    if login.is_empty() {
        return download(helm, repo, chart);
    }
    let registry = host_of(non_empty(&chart.registry).unwrap_or(repo));
    config::refuse_flag("registry", registry)?;
    helm.run("registry login", &[&[registry], &login[..]].concat())?;
    let folder = download(helm, repo, chart);
    let logout = helm.run("registry logout", &[registry]);
    folder.and_then(|folder| logout.map(|_| folder))
}

fn download(helm: &Helm<'_>, repo: &str, chart: &ChartArgs) -> Result<PathBuf> {
    let reference = format!("{repo}/{}", chart.name);
    let mut arguments = vec![reference.as_str(), "--untar", "--untardir", DESTINATION];
    if let Some(version) = non_empty(&chart.version) {
        arguments.extend(["--version", version]);
    }
    helm.run("pull", &arguments)?;
    // The folder has the name that the chart gives itself, which need not be the repository's.
    for entry in helm.folder().join(DESTINATION).read_dir()? {
        let folder = entry?.path();
        if folder.join("Chart.yaml").is_file() {
            return Ok(folder);
        }
    }
    Err(Error::new("`helm pull` passed, but unpacked no chart"))
}
