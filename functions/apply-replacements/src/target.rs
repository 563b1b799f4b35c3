//! Choosing the items and fields of a target.

use krm_fields::typos::slip_in;
use krm_sdk::query::{Editing, FieldPath, IdentityPattern, LabelSelector};
use krm_sdk::{Code, Error, KubeObject, Result};

use crate::Run;
use crate::config::{DEFAULT_PATH, Select, Target};
use crate::write::Value;

struct Matcher {
    identity: IdentityPattern,
    labels: LabelSelector,
    annotations: LabelSelector,
}

impl Matcher {
    fn new(select: &Select, is_literal: bool) -> Result<Self> {
        let identity = if is_literal {
            Ok(select.identity().literal())
        } else {
            select.identity().regular()
        };
        Ok(Self {
            identity: identity.map_err(|error| error.context("error creating target selector"))?,
            labels: select.label_selector.parse()?,
            annotations: select.annotation_selector.parse()?,
        })
    }

    fn has_selectors(&self) -> bool {
        !self.labels.is_empty() || !self.annotations.is_empty()
    }

    fn selectors_match(&self, item: &KubeObject) -> bool {
        self.labels.matches_labels(item) && self.annotations.matches_annotations(item)
    }
}

impl Run<'_> {
    pub(crate) fn write_target(
        &mut self,
        target: &Target,
        value: &Value,
        label: &str,
    ) -> Result<()> {
        let paths = match &target.field_paths[..] {
            [] => vec![FieldPath::new(DEFAULT_PATH)],
            written => written.iter().map(|path| FieldPath::new(path)).collect(),
        };
        let creates = target.options.create;
        let editing = Editing::new().creating(creates).legacy(self.is_legacy);
        let positions = self.selected(target)?;
        let missed = target.select.iter().filter(|_| positions.is_empty());
        for selector in missed
            .chain(&target.reject)
            .filter_map(Select::as_plain_selector)
        {
            if let Some(advice) = slip_in(&selector, self.items) {
                let fault = self
                    .results
                    .fault(Code::NearMiss, format!("{advice} (in {label})"));
                self.context
                    .config()
                    .into_iter()
                    .for_each(|config| _ = fault.at(config, label));
            }
        }
        for position in positions {
            let item = &mut self.items[position];
            let resource_type = self.types.of_resource(item);
            for path in &paths {
                self.context.check_deadline()?;
                // A refusal is an error of the writer, and not of the path.
                let (mut is_refused, mut is_split) = (false, false);
                let written = path.edit_object(item, editing, |field, place| {
                    is_split |= self
                        .writer
                        .write(field, place, &resource_type, value, &target.options)
                        .inspect_err(|_| is_refused = true)?;
                    Ok(())
                });
                for (reason, field) in self.writer.refusals.drain(..) {
                    self.results
                        .fault(Code::BadValue, format!("{reason} (in {label})"))
                        .at(item, field);
                }
                if is_split && written.is_ok() {
                    let message = format!(
                        "the value holds the delimiter `{}`, so it fills several parts of the \
                         field, and the field can grow at a later render; replace the whole \
                         field, or choose another delimiter (in {label})",
                        target.options.delimiter
                    );
                    self.results
                        .warning(message)
                        .about(item)
                        .field(path.to_string());
                }
                let Err(fault) = written else { continue };
                let message = if is_refused {
                    fault.to_string()
                } else {
                    let verb = if creates { "find or create" } else { "find" };
                    format!("unable to {verb} field \"{path}\" in replacement target: {fault}")
                };
                if creates && !self.is_legacy || !fault.is_missing || !self.skips_missing_targets {
                    return Err(Error::new(message).at(item, fault.reached));
                }
                self.results
                    .warning(format!("{message} (in {label})"))
                    .at(item, fault.reached);
            }
            self.identities.refresh(position, item);
            self.labels.refresh(position, item);
        }
        Ok(())
    }

    fn selected(&mut self, target: &Target) -> Result<Vec<usize>> {
        self.context.check_deadline()?;
        let select = target
            .select
            .as_ref()
            .ok_or_else(|| Error::new("target must specify resources to select"))?;
        let has_name = !select.identity().name.is_empty();
        let select = Matcher::new(select, self.is_legacy)?;
        let rejects = target
            .reject
            .iter()
            .map(|reject| Matcher::new(reject, self.is_legacy));
        let rejects = rejects.collect::<Result<Vec<_>>>()?;
        // A name narrows the search at least as well as a label.
        let by_label = if has_name {
            None
        } else {
            self.labels.candidates(&select.labels, self.items)
        };
        let mut positions = Vec::new();
        for position in by_label.unwrap_or_else(|| self.identities.find(&select.identity)) {
            self.context.check_deadline()?;
            let item = &self.items[position];
            let excludes = |reject: &Matcher| {
                !reject.identity.is_empty() && self.identities.matches(position, &reject.identity)
                    || reject.has_selectors() && reject.selectors_match(item)
            };
            if self.identities.matches(position, &select.identity)
                && select.selectors_match(item)
                && !rejects.iter().any(excludes)
            {
                positions.push(position);
            }
        }
        Ok(positions)
    }
}
