//! Results about what a program asked for and did not get.

use hcl_compose::{Deferral, Fatal, Outcome, Program, Ready, txtar};
use hcl_lang::{Diagnostic, Sources, Span};
use krm_sdk::yaml::NodeRef;
use krm_sdk::{Code, Error, Finding, KubeObject, Results, Severity};

const ADVICE: &str = "If a value may be missing, give it a default with try(VALUE, DEFAULT).";

pub(crate) fn tell(
    program: &Program,
    outcome: &Outcome,
    config: &KubeObject,
    results: &mut Results,
) {
    let (sources, withheld) = (program.sources(), program.withheld(&outcome.deferred));
    for deferral in &outcome.deferred {
        let block = format!("{} {}", deferral.kind, deferral.name);
        let (block, causes) = (block.trim_end(), causes(sources, deferral));
        // The requirements are answered, and no cluster will add anything, so what waits now waits
        // for ever. That is harmless only in a block that adds nothing to the package.
        if withheld.is_caused_by(deferral) {
            let message = format!("{block} cannot be evaluated: {causes}\n{ADVICE}");
            let cause = deferral.errors.iter().find_map(|error| error.span);
            let fault = results.fault(Code::NeverEvaluated, message);
            point_at(fault, config, sources, cause.or(Some(deferral.span)));
        } else {
            let message = format!("{block} is deferred: {causes}");
            results.warning(message).at(config, "source");
        }
    }
    let mut warn = |message: String| _ = results.warning(message).at(config, "source");
    for warning in outcome.other_warnings() {
        warn(describe(sources, warning));
    }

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
}

/// The error of a program that gives nothing at all.
pub(crate) fn fatal(fatal: &Fatal, config: &KubeObject) -> Error {
    let mut finding = Finding::new(Severity::Error, fatal.to_string());
    let span = fatal.errors.iter().find_map(|error| error.span);
    point_at(&mut finding, config, fatal.sources(), span);
    finding.into()
}

/// Names the config's `source`, and the span's line in the file that holds the config.
fn point_at(finding: &mut Finding, config: &KubeObject, sources: &Sources, span: Option<Span>) {
    finding.at(config, "source");
    if let (Some(span), Some(source)) = (span, config.at("source").and_then(NodeRef::text)) {
        let is_its_marker = |line| txtar::marker(line) == Some(sources.file_name(span));
        let lines_above = source
            .lines()
            .position(is_its_marker)
            .map_or(0, |marker| marker + 1);
        let (line, column) = sources.start(span);
        finding.inside_text(lines_above + line, column);
    }
}

fn causes(sources: &Sources, deferral: &Deferral) -> String {
    let mut causes = Vec::new();
    for error in &deferral.errors {
        causes.push(describe(sources, error));
    }
    if causes.is_empty() {
        for &span in &deferral.unknown {
            let (range, text) = (sources.range(span), sources.text(span));
            causes.push(format!("{range}: {text} is not known"));
        }
    }
    if causes.is_empty() {
        return sources.range(deferral.span);
    }
    causes.join("\n")
}

fn describe(sources: &Sources, error: &Diagnostic) -> String {
    match &error.nearest {
        Some(nearest) => format!("{} Did you mean \"{nearest}\"?", sources.describe(error)),
        None => sources.describe(error),
    }
}
