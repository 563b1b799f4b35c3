//! What each block does.

use hcl_lang::functions::decode_base64;
use hcl_lang::{Diagnostic, Scope, Text, Type, Value};

use crate::evaluate::{Done, Evaluated, Run};
use crate::merge::{fits_json, nested, overlay};
use crate::request::{BASE_NAME, INDEX};
use crate::schema::Node;
use crate::{Desired, Ready};

/// The most resources that one program may desire, counting the blocks that it defers.
pub const MAX_RESOURCES: usize = 100_000;

/// The reason of a deferral for a connection detail that is not base64.
pub(crate) const BAD_SECRET: &str = "bad-secret";

impl Run<'_> {
    pub(crate) fn group(&mut self, node: &Node, outer: &Scope<'_>) -> Done {
        self.enter_if(node, "group", outer.child())?
            .map_or(Ok(()), |scope| self.children(node, &scope, None))
    }

    fn children(&mut self, node: &Node, scope: &Scope<'_>, resource: Option<&Text>) -> Done {
        for child in &node.children {
            let done = match (&*child.kind, resource) {
                ("group", _) => self.group(child, scope),
                ("resource", _) => self.resource(child, &child.label, scope, None),
                ("resources", _) => self.collection(child, scope),
                ("requirement", _) => self.requirement(child, scope),
                ("composite", _) => self.composite(child, scope),
                ("context", _) => self.context(child, scope),
                ("ready", Some(name)) => self.ready(child, name, scope),
                _ => Ok(()),
            };
            done.or_else(|errors| self.hold_block(child, errors))?;
        }
        Ok(())
    }

    /// Attributes of `self` that `req` has by name.
    fn own<const N: usize>(
        &self,
        attributes: [&'static str; N],
        name: &str,
    ) -> [(&'static str, Value); N] {
        attributes.map(|attribute| {
            let observed = self.req.at(&[attribute, name]);
            (attribute, observed.cloned().unwrap_or(Value::NULL))
        })
    }

    /// A member has its collection's name and its position in it.
    fn resource(
        &mut self,
        node: &Node,
        name: &Text,
        outer: &Scope<'_>,
        member: Option<(&Text, usize)>,
    ) -> Done {
        let secrets = self.secrets;
        let shown = || secrets.hide(name);
        if self.outcome.resources.contains_key(name) {
            return Err(vec![Diagnostic::new(
                node.span,
                format!("duplicate resource \"{}\"", shown()),
                "One of this name is rendered already.",
            )]);
        } else if self.outcome.resources.len() + self.outcome.deferred.len() >= MAX_RESOURCES {
            return self.refuse(vec![Diagnostic::new(
                node.span,
                "too many resources",
                format!("The limit is {MAX_RESOURCES}."),
            )]);
        }
        let mut this = self.of_resource(name);
        this.extend(
            member
                .into_iter()
                .flat_map(|(base, _)| self.of_collection(base)),
        );
        let mut scope = outer.child();
        scope.define("self", Value::object(this));
        let Some(scope) = self.enter_if(node, "resource", scope)? else {
            return Ok(());
        };

        let body = self.attribute(node, "body", &scope)?;
        if !body.is_complete() {
            let unknown = format!("unknown values: {}", self.unknown_values(&body));
            // The fail-safe. Crossplane deletes what an answer leaves out.
            if self.req.at(&["resource", name]).is_some() {
                return body.fatal(format!(
                    "existing resource {} could not be evaluated, abort ({unknown})",
                    shown()
                ));
            }
            let lines = [self.error_lines(&body), vec![unknown]].concat();
            self.defer("resource", name, body.expression.span, &lines, &body);
            return Ok(());
        } else if body.value.entries().is_none() || !fits_json(&body.value) {
            return body.fatal(format!(
                "unable to convert resource body to struct: {}: it must be an object with finite numbers",
                shown()
            ));
        }
        let body = member.map_or_else(
            || Ok(body.value.clone()),
            |(base, position)| as_member(&body, shown, base, position),
        )?;
        self.outcome.resources.insert(
            name.clone(),
            Desired {
                body,
                ready: Ready::Unspecified,
            },
        );
        self.children(node, &scope, Some(name))
    }

    pub(crate) fn of_resource(&self, name: &Text) -> Vec<(&'static str, Value)> {
        let mut attributes = vec![("name", Value::String(name.clone()))];
        attributes.extend(self.own(["resource", "connection"], name));
        attributes
    }

    pub(crate) fn of_collection(
        &self,
        base: &Text,
    ) -> impl Iterator<Item = (&'static str, Value)> + use<> {
        self.own(["resources", "connections"], base)
            .into_iter()
            .chain([("basename", Value::String(base.clone()))])
    }

    fn collection(&mut self, node: &Node, outer: &Scope<'_>) -> Done {
        let (base, mut scope) = (&node.label, outer.child());
        scope.define("self", Value::object(self.of_collection(base)));
        let Some(scope) = self.enter_if(node, "resources", scope)? else {
            return Ok(());
        };
        let for_each = self.evaluate(&node.attributes["for_each"].value, &scope)?;
        if !for_each.errors.is_empty() {
            return for_each.fatal(format!(
                "unable to evaluate for_each for resource collection {base}"
            ));
        }
        let Some(elements) = for_each.value.iterate().filter(|_| for_each.is_complete()) else {
            return for_each.fatal(format!(
                "unable to extract iterations for resource collection {base}"
            ));
        };
        self.evaluator
            .charge(elements.len(), for_each.expression.span);
        for (position, (key, value)) in elements.into_iter().enumerate() {
            let mut each = scope.child();
            each.define(
                "each",
                Value::object([("key", key.clone()), ("value", value)]),
            );
            let name = self.member_name(node, &key, &each)?;
            node.children_of("template").try_for_each(|template| {
                self.resource(template, &name, &each, Some((base, position)))
            })?;
        }
        self.children(node, &scope, None)
    }

    pub(crate) fn member_name(
        &mut self,
        node: &Node,
        key: &Value,
        scope: &Scope<'_>,
    ) -> Done<Text> {
        let failed = || {
            format!(
                "unable to evaluate name expression for resource collection {}",
                node.label
            )
        };
        if !node.attributes.contains_key("name") {
            let Ok(Value::String(key)) = key.convert(&Type::String) else {
                return Err(vec![Diagnostic::new(
                    node.span,
                    failed(),
                    "each.key is no string or number, so the block needs a name.",
                )]);
            };
            let name = Text::from(format!("{}-{key}", node.label));
            self.evaluator.charge_for(
                &Value::String(name.clone()),
                node.attributes["for_each"].value.span,
            );
            return Ok(name);
        }
        let name = self.attribute(node, "name", scope)?;
        match &name.value {
            _ if !name.is_complete() => name.fatal(failed()),
            Value::String(name) => Ok(name.clone()),
            _ => name.fatal(format!(
                "name produced from evaluating the name expression for collection {} was not a string",
                node.label
            )),
        }
    }

    fn composite(&mut self, node: &Node, outer: &Scope<'_>) -> Done {
        let scope = self.enter(node, outer.child())?;
        let (body, is_status) = (
            self.attribute(node, "body", &scope)?,
            &*node.label == "status",
        );
        let kind = if is_status {
            "composite-status"
        } else {
            "composite-connection"
        };
        if !body.is_complete() {
            let lines = self.error_lines(&body);
            self.defer(kind, "", body.expression.span, &lines, &body);
        } else if !body.value.is_null()
            && (body.value.entries().is_none() || !fits_json(&body.value))
        {
            return body.fatal(format!(
                "composite {} body was not an object with finite numbers",
                node.label
            ));
        } else if !is_status {
            self.connection(&body)?;
        } else if !body.value.is_null() {
            self.statuses.push(body.value);
        }
        Ok(())
    }

    fn connection(&mut self, body: &Evaluated<'_>) -> Done {
        let (secrets, span) = (self.secrets, body.expression.span);
        let fatal = |summary: String, detail: &str| vec![Diagnostic::new(span, summary, detail)];
        let (mut decoded, mut bad_keys) = (Vec::new(), Vec::new());
        for (key, value) in body.value.entries().into_iter().flatten() {
            let Some(text) = value.as_str() else {
                let summary = format!("connection key \"{}\" was not a string", secrets.hide(key));
                return Err(fatal(summary, "It must be base64."));
            };
            match decode_base64(text) {
                Some(bytes) => decoded.push((key, bytes)),
                None => bad_keys.push(key),
            }
        }
        for key in &bad_keys {
            let text = format!(
                "connection secret key \"{}\" not in base64 format",
                secrets.hide(key)
            );
            let lines = std::slice::from_ref(&text);
            let deferral = self.defer("composite-connection", key, span, lines, body);
            deferral.reason = BAD_SECRET;
            self.warnings.push(Diagnostic::new(None, text, ""));
            self.check_limits()?;
        }
        if !bad_keys.is_empty() {
            return Ok(());
        }
        for (key, bytes) in decoded {
            let entry = self.outcome.connection.entry(key.clone());
            if *entry.or_insert_with(|| bytes.clone()) != bytes {
                let key = secrets.hide(key);
                let summary = format!("unify composite connection: values for key {key} not equal");
                return Err(fatal(summary, "Another block sets it too."));
            }
        }
        Ok(())
    }

    fn context(&mut self, node: &Node, outer: &Scope<'_>) -> Done {
        let scope = self.enter(node, outer.child())?;
        let key = self.attribute(node, "key", &scope)?;
        let text = match &key.value {
            _ if !key.errors.is_empty() => return key.fatal("unable to evaluate context key"),
            _ if !key.is_complete() => return key.fatal("context key is unknown"),
            Value::String(text) => text.clone(),
            _ => return key.fatal("context key was not a string"),
        };
        let value = self.attribute(node, "value", &scope)?;
        if !value.value.is_wholly_known() {
            self.defer("context", "", value.expression.span, &[], &value);
        } else if !value.errors.is_empty() || !fits_json(&value.value) {
            return value.fatal(
                "unable to evaluate context value: it must have no errors, and finite numbers",
            );
        } else {
            self.contexts.push(Value::object([(text, value.value)]));
        }
        Ok(())
    }

    fn ready(&mut self, node: &Node, resource: &Text, outer: &Scope<'_>) -> Done {
        let scope = self.enter(node, outer.child())?;
        let value = self.attribute(node, "value", &scope)?;
        if !value.is_complete() {
            let span = value.expression.span;
            self.defer("resource-ready", resource, span, &[], &value);
            return Ok(());
        }
        let ready = match value.value.as_str() {
            Some("READY_FALSE") => Ready::False,
            Some("READY_TRUE") => Ready::True,
            Some("READY_UNSPECIFIED") => Ready::Unspecified,
            _ => return value.fatal(format!(
                "ready value of resource {} must be a string, one of READY_FALSE, READY_TRUE, READY_UNSPECIFIED",
                self.secrets.hide(resource)
            )),
        };
        self.outcome
            .resources
            .entry(resource.clone())
            .and_modify(|desired| desired.ready = ready);
        Ok(())
    }
}

fn as_member(
    body: &Evaluated<'_>,
    name: impl Fn() -> String,
    base: &Text,
    position: usize,
) -> Done<Value> {
    let is_unfit = |path: &[&str]| {
        body.value
            .at(path)
            .is_some_and(|own| own.entries().is_none())
    };
    if is_unfit(&["metadata"]) || is_unfit(&["metadata", "annotations"]) {
        let summary = format!("unable to annotate resource {}", name());
        return Err(vec![Diagnostic::new(
            body.expression.span,
            summary,
            "Its metadata and metadata.annotations must be objects.",
        )]);
    }
    let annotations = Value::object([
        (BASE_NAME, Value::String(base.clone())),
        (INDEX, format!("s{position:06}").into()),
    ]);
    Ok(overlay(
        &body.value,
        &nested(&["metadata", "annotations"], annotations),
    ))
}
