//! The three accounts of a render that kpt and Porch keep.

use krm_sdk::kptfile::{Condition, ConditionStatus, Kptfile, Stage};
use krm_sdk::yaml::{Node, NodeRef};
use krm_sdk::{Finding, KubeObject, Result};
use serde::Serialize;

use crate::tree::KPTFILE;
use crate::{Record, Rendered, Tree};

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
        let refusal = record
            .error
            .iter()
            .map(|error| format!("{}\n", error.finding().message));
        Self {
            image: record.step.written.image.as_deref(),
            exec: record.step.written.exec.as_deref(),
            stderr: [record.stderr.clone()].into_iter().chain(refusal).collect(),
            exit_code: record.exit_code,
            skipped: record.is_skipped,
            results: record.results.iter().map(with_text_values).collect(),
            ..Self::default()
        }
    }

    fn full(record: &'a Record) -> Self {
        Self {
            name: record.step.written.name.as_deref(),
            execution_error: record
                .error
                .as_ref()
                .map(|error| error.finding().message.as_str()),
            stderr: record.stderr.clone(),
            error_results: record.results.errors().map(with_text_values).collect(),
            when: record.step.written.when.as_deref(),
            ..Self::brief(record)
        }
    }
}

/// kpt and Porch decode a field's values as strings.
fn with_text_values(result: &Finding) -> Finding {
    let mut result = result.clone();
    for value in result
        .field
        .iter_mut()
        .flat_map(|field| [&mut field.current_value, &mut field.proposed_value])
        .flatten()
    {
        *value = value
            .view()
            .text()
            .map_or_else(|| format!("{value:?}"), str::to_owned)
            .into();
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
    fn of(rendered: &'a Rendered) -> Self {
        Self {
            exit_code: rendered.failure.is_some().into(),
            items: rendered.records.iter().map(StepStatus::brief).collect(),
        }
    }
}

/// The `results.yaml` of kpt's `--results-dir`.
pub fn results_file(rendered: &Rendered) -> Result<String> {
    let header = KubeObject::new("kpt.dev/v1", "FunctionResultList", "fnresults");
    Ok(header.to_yaml()? + &Node::encode(&ResultList::of(rendered))?.to_yaml()?)
}

/// The `renderStatus` of Porch's PackageRevisionResources.
pub fn porch_status(rendered: &Rendered) -> Result<String> {
    #[derive(Serialize)]
    struct Status<'a> {
        error: String,
        result: ResultList<'a>,
    }
    let error = rendered
        .failure
        .as_ref()
        .map(ToString::to_string)
        .unwrap_or_default();
    Ok(Node::encode(&Status {
        error,
        result: ResultList::of(rendered),
    })?
    .to_yaml()?)
}

/// Whether the top Kptfile has the status of a render. Older kpt refuses one, so none is added unasked.
pub fn is_in_kptfile(tree: &Tree) -> bool {
    tree.kptfile(0).is_ok_and(|(kptfile, _)| {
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

/// As [`set_in_kptfile`], but a status that records the same outcome in other words is left alone.
/// Otherwise kpt and krm would rewrite it in turn for ever.
///
/// A status that has only the condition gets the steps too if `adds_steps`.
pub(crate) fn keep_current(
    tree: &Tree,
    rendered: &Rendered,
    items: &mut [KubeObject],
    adds_steps: bool,
) -> Result<()> {
    let Some(position) = items.iter().position(|item| is_top_kptfile(tree, item)) else {
        return Ok(());
    };
    let old = items[position].clone();
    set_in_kptfile(tree, rendered, &mut items[position..=position])?;
    let new = &items[position];
    let has_no_steps_to_compare = old.at("status.renderStatus").is_none() && !adds_steps;
    if verdict_in(&old) == verdict_in(new)
        && (has_no_steps_to_compare || steps_in(&old) == steps_in(new))
    {
        items[position] = old;
    }
    Ok(())
}

fn is_top_kptfile(tree: &Tree, item: &KubeObject) -> bool {
    item.is_kptfile() && tree.path_of(item) == KPTFILE
}

fn verdict_in(kptfile: &KubeObject) -> Option<&str> {
    conditions_of(kptfile)
        .find(|each| is_rendered_condition(*each))?
        .get("status")?
        .text()
}

/// Which steps a status records, and how each ended, without their messages.
fn steps_in(kptfile: &KubeObject) -> [Vec<[&str; 6]>; 2] {
    fn outline(step: NodeRef<'_>) -> [&str; 6] {
        let field = |key| step.get(key).and_then(NodeRef::text).unwrap_or_default();
        let image = field("image").trim_start_matches(krm_engine::DEFAULT_PREFIX);
        let image = image.trim_start_matches('/').trim_end_matches(":latest");
        let ending = if matches!(field("exitCode"), "" | "0") {
            "passed"
        } else {
            "failed"
        };
        [
            field("name"),
            image,
            field("exec"),
            field("when"),
            field("skipped"),
            ending,
        ]
    }
    ["mutationSteps", "validationSteps"].map(|list| {
        let steps = kptfile.at(["status", "renderStatus", list]);
        steps
            .into_iter()
            .flat_map(NodeRef::items)
            .map(outline)
            .collect()
    })
}

/// Puts the outcome in the `status` of the top Kptfile among the items.
pub fn set_in_kptfile(tree: &Tree, rendered: &Rendered, items: &mut [KubeObject]) -> Result<()> {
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
    let is_top = |item: &&mut KubeObject| is_top_kptfile(tree, item);
    let Some(object) = items
        .iter_mut()
        .find(is_top)
        .filter(|_| tree.kptfile(0).is_ok())
    else {
        return Ok(());
    };

    let condition = match &rendered.failure {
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
        rendered
            .records
            .iter()
            .filter(|record| record.step.stage == stage)
            .map(StepStatus::full)
            .collect()
    };
    let Some(last) = rendered.records.last() else {
        object.remove("status.renderStatus");
        return Ok(());
    };
    let status = Status {
        mutation_steps: steps(Stage::Mutators),
        validation_steps: steps(Stage::Validators),
        error_summary: last.failure(),
    };
    object.set("status.renderStatus", &status)
}
