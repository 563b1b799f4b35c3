//! Results about what a program asked for and did not get.

use hcl_compose::{Outcome, Program, Ready};
use krm_sdk::{Error, KubeObject, Result, Results};

pub(crate) fn tell(
    program: &Program,
    outcome: &Outcome,
    config: &KubeObject,
    results: &mut Results,
) -> Result<()> {
    let others = outcome.other_warnings(program);
    // The language gives such a local the text before that part, which would go into the package as if it were whole.
    if let Some(cut) = others
        .iter()
        .find(|warning| warning.ends_with("Invalid template interpolation value"))
    {
        return Err(
            Error::new(format!("{cut}; it is null, a list or an object")).at(config, "source"),
        );
    }
    let mut warn = |message: String| _ = results.warning(message).at(config, "source");
    let sources = program.sources();
    for deferral in &outcome.deferred {
        let errors = deferral.errors.iter().map(|error| {
            let advice = error
                .nearest
                .as_ref()
                .map(|nearest| format!(" Did you mean \"{nearest}\"?"));
            sources.describe(error) + &advice.unwrap_or_default()
        });
        let unknown = deferral
            .unknown
            .iter()
            .filter(|_| deferral.errors.is_empty());
        let unknown = unknown.map(|&span| {
            format!(
                "{}: {} is not known",
                sources.range(span),
                sources.text(span)
            )
        });
        let causes: Vec<String> = errors.chain(unknown).collect();
        let causes = if causes.is_empty() {
            sources.range(deferral.span)
        } else {
            causes.join("\n")
        };
        warn(format!(
            "{} is deferred: {causes}",
            format!("{} {}", deferral.kind, deferral.name).trim_end()
        ));
    }
    others
        .into_iter()
        .for_each(|warning| warn(warning.to_owned()));

    let has_ready = outcome
        .resources
        .values()
        .any(|desired| desired.ready != Ready::Unspecified);
    let blocks = [
        ("composite status", outcome.status.is_some()),
        ("composite connection", !outcome.connection.is_empty()),
        ("context", !outcome.context.is_empty()),
        ("ready", has_ready),
    ];
    for (block, _) in blocks.into_iter().filter(|(_, is_used)| *is_used) {
        warn(format!(
            "`{block}` blocks have no meaning outside Crossplane, and add nothing to the package"
        ));
    }
    Ok(())
}
