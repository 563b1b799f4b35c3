//! Writes a render's outcome as results.yaml, as the Kptfile's status, and as Porch's renderStatus.

use krm_core::kptfile::{Condition, ConditionStatus, Kptfile, Stage};
use krm_core::yaml::{Node, NodeRef};
use krm_core::{Finding, KubeObject, Result};
use krm_package::{KPTFILE, Package};
use serde::Serialize;

use crate::StepOutcome;
use crate::job::Run;
use crate::pipeline::step::Record;
use crate::pipeline::validate::kptfile_of;

const CONDITION: &str = "Rendered";

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct StepStatus<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    image: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exec: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    execution_error: Option<&'a str>,
    #[serde(skip_serializing_if = "String::is_empty")]
    stderr: String,
    exit_code: i32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    results: Vec<Finding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    error_results: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    when: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    skipped: bool,
}

impl<'a> StepStatus<'a> {
    /// As a list of results has it, where only stderr can tell why the step's output was refused.
    fn brief(record: &'a Record) -> Self {
        let mut stderr = record.log.clone();
        if let Some(refusal) = record.error() {
            stderr.extend([&refusal.finding().message, "\n"]);
        }
        Self {
            image: record.step.written.image.as_deref(),
            exec: record.step.written.exec.as_deref(),
            stderr,
            exit_code: record.exit_code(),
            skipped: matches!(record.outcome, StepOutcome::Skipped(_)),
            results: record.results.iter().map(with_text_values).collect(),
            ..Self::default()
        }
    }

    fn full(record: &'a Record) -> Self {
        let mut status = Self {
            name: record.step.written.name.as_deref(),
            execution_error: record.error().map(|error| error.finding().message.as_str()),
            stderr: record.log.clone(),
            error_results: record.results.errors().map(with_text_values).collect(),
            when: record.step.written.when.as_deref(),
            ..Self::brief(record)
        };
        // kpt refuses a Kptfile with a field that it does not know.
        for result in status.results.iter_mut().chain(&mut status.error_results) {
            result.tags.clear();
        }
        status
    }
}

/// kpt and Porch decode a field's values as strings.
fn with_text_values(result: &Finding) -> Finding {
    let mut result = result.clone();
    if let Some(field) = &mut result.field {
        let values = [&mut field.current_value, &mut field.proposed_value];
        for value in values.into_iter().flatten() {
            let text = value.view().text().map(str::to_owned);
            *value = text.unwrap_or_else(|| format!("{value:?}")).into();
        }
    }
    result
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ResultList<'a> {
    exit_code: i32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    items: Vec<StepStatus<'a>>,
}

impl<'a> ResultList<'a> {
    fn of(run: &'a Run<'_>) -> Self {
        Self {
            exit_code: run.failure.is_some().into(),
            items: run.records.iter().map(StepStatus::brief).collect(),
        }
    }
}

/// The `results.yaml` of kpt's `--results-dir`.
pub(crate) fn results_file(run: &Run<'_>) -> Result<String> {
    let header = KubeObject::new("kpt.dev/v1", "FunctionResultList", "fnresults");
    Ok(header.to_yaml()? + &Node::encode(&ResultList::of(run))?.to_yaml()?)
}

/// The `renderStatus` of Porch's PackageRevisionResources.
pub(crate) fn porch_status(run: &Run<'_>) -> Result<String> {
    #[derive(Serialize)]
    struct Status<'a> {
        error: String,
        result: ResultList<'a>,
    }
    let failure = run.failure.as_ref();
    let error = failure.map(ToString::to_string).unwrap_or_default();
    let result = ResultList::of(run);
    Ok(Node::encode(&Status { error, result })?.to_yaml()?)
}

/// Whether the top Kptfile has the status of a render. Older kpt refuses one, so none is added unasked.
pub(crate) fn is_in_kptfile(package: &Package) -> bool {
    kptfile_of(package, 0).is_ok_and(|(kptfile, _)| {
        kptfile.at("status.renderStatus").is_some()
            || conditions_of(kptfile).any(is_rendered_condition)
    })
}

fn conditions_of(kptfile: &KubeObject) -> impl Iterator<Item = NodeRef<'_>> {
    kptfile
        .at("status.conditions")
        .into_iter()
        .flat_map(NodeRef::items)
}

fn is_rendered_condition(condition: NodeRef<'_>) -> bool {
    condition.get("type").and_then(NodeRef::text) == Some(CONDITION)
}

/// Puts the outcome in the top Kptfile, unless its status has the same outcome in other words.
/// Otherwise kpt and krm would rewrite it in turn for ever.
///
/// A status that has only the condition gets the steps too if `adds_steps`.
pub(crate) fn keep_current(
    package: &Package,
    run: &Run<'_>,
    items: &mut [KubeObject],
    adds_steps: bool,
) -> Result<()> {
    let is_top = |item: &&mut KubeObject| item.is_kptfile() && package.path_of(item) == KPTFILE;
    let Some(new) = items
        .iter_mut()
        .find(is_top)
        .filter(|_| kptfile_of(package, 0).is_ok())
    else {
        return Ok(());
    };
    let old = new.clone();
    set_in_kptfile(run, new)?;
    let has_no_steps_to_compare = old.at("status.renderStatus").is_none() && !adds_steps;
    if verdict_in(&old) == verdict_in(new)
        && (has_no_steps_to_compare || steps_in(&old) == steps_in(new))
    {
        *new = old;
    }
    Ok(())
}

fn verdict_in(kptfile: &KubeObject) -> Option<&str> {
    conditions_of(kptfile)
        .find(|each| is_rendered_condition(*each))?
        .get("status")?
        .text()
}

/// A step in a status and how it ended, without its messages.
#[derive(PartialEq)]
struct StepOutline<'a> {
    list: &'a str,
    image: &'a str,
    /// Its `name`, `exec`, `when` and `skipped`.
    fields: [&'a str; 4],
    has_passed: bool,
}

fn steps_in(kptfile: &KubeObject) -> Vec<StepOutline<'_>> {
    let mut outlines = Vec::new();
    for list in ["mutationSteps", "validationSteps"] {
        let steps = kptfile.at(["status", "renderStatus", list]);
        for step in steps.into_iter().flat_map(NodeRef::items) {
            let field = |key| step.get(key).and_then(NodeRef::text).unwrap_or_default();
            let image = field("image").trim_start_matches(krm_engine::DEFAULT_PREFIX);
            outlines.push(StepOutline {
                list,
                image: image.trim_start_matches('/').trim_end_matches(":latest"),
                fields: ["name", "exec", "when", "skipped"].map(field),
                has_passed: matches!(field("exitCode"), "" | "0"),
            });
        }
    }
    outlines
}

/// Puts the outcome in the `status` of a Kptfile.
fn set_in_kptfile(run: &Run<'_>, object: &mut KubeObject) -> Result<()> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Status<'a> {
        #[serde(skip_serializing_if = "Vec::is_empty")]
        mutation_steps: Vec<StepStatus<'a>>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        validation_steps: Vec<StepStatus<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        error_summary: Option<String>,
    }
    let condition = match &run.failure {
        None => Condition::new(CONDITION, ConditionStatus::True).because("RenderSuccess", ""),
        Some(error) => Condition::new(CONDITION, ConditionStatus::False)
            .because("RenderFailed", &error.finding().message),
    };
    let mut kptfile = Kptfile::new(&mut *object)?;
    if conditions_of(kptfile.object())
        .last()
        .is_some_and(|last| !is_rendered_condition(last))
    {
        kptfile.remove_condition(CONDITION);
    }
    kptfile.set_condition(&condition)?;

    let steps = |stage| {
        run.records
            .iter()
            .filter(|record| record.step.stage == stage)
            .map(StepStatus::full)
            .collect()
    };
    let Some(last) = run.records.last() else {
        object.remove("status.renderStatus");
        return Ok(());
    };
    let status = Status {
        mutation_steps: steps(Stage::Mutators),
        validation_steps: steps(Stage::Validators),
        error_summary: last.failure_line(),
    };
    object.set("status.renderStatus", &status)
}
