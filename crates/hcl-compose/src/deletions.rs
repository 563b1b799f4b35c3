//! The fail-safe for conditions: a resource that exists is left out only on purpose.
//!
//! A run does not enter a block whose condition is incomplete, so it does not know what that block
//! holds. If its outcome lacks a resource that exists, a search goes through the program again,
//! enters every block whose condition is not false, and looks for that resource.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use hcl_lang::{Diagnostic, Scope, Span, Text, Type, Value};

use crate::Request;
use crate::evaluate::{Done, Evaluated, MAX_LISTED, Run};
use crate::merge::{nested, overlay};
use crate::request::BASE_NAME;
use crate::schema::Node;

/// An incomplete expression, which leaves it open whether a block is wanted.
struct Incomplete {
    span: Span,
    unknown_values: String,
    errors: Vec<Diagnostic>,
}

/// The innermost one around a block, if there is any.
type Doubt = Option<Rc<Incomplete>>;

#[derive(Default)]
struct Search {
    /// The resources that exist, and that nothing desires.
    left_out: BTreeSet<Text>,
    /// Those of them that were members of a collection, by its name.
    members: BTreeMap<Text, Vec<Text>>,
    /// Those of them that a block might have desired.
    found: BTreeMap<Text, Doubt>,
    /// The requirements that were not asked, although no condition rules them out.
    unasked: BTreeMap<Text, Doubt>,
}

impl Search {
    fn meet(&mut self, name: &Text, doubt: &Doubt) {
        if self.left_out.contains(name) {
            self.found.insert(name.clone(), doubt.clone());
        }
    }
}

impl Run<'_> {
    /// Fails if the outcome lacks a resource that exists, and no complete expression says that it should.
    pub(crate) fn check_deletions(&mut self, top: &Node, request: &Request) -> Done {
        if self.outcome.deferred.is_empty() {
            return Ok(());
        }
        let mut search = self.start_search(request);
        if search.left_out.is_empty() {
            return Ok(());
        }
        let mut req = self.req.clone();
        self.search_program(top, &req, &mut search)?;
        self.refuse_deletions(&search.found, "its condition is incomplete")?;

        // A requirement that was not asked looks as if it had found nothing, which can make a
        // condition false or a collection empty. So search again with its answer unknown.
        let mut settled: BTreeSet<Text> = request.extra_resources.keys().map(text).collect();
        while let Some((name, doubt)) = search.unasked.pop_first() {
            if !settled.insert(name.clone()) {
                continue;
            }
            req = overlay(&req, &nested(&["extra_resources", &name], Value::UNKNOWN));
            self.search_program(top, &req, &mut search)?;
            for own in search.found.values_mut() {
                own.clone_from(&doubt);
            }
            self.refuse_deletions(&search.found, &format!("requirement {name} is incomplete"))?;
        }
        Ok(())
    }

    fn start_search(&self, request: &Request) -> Search {
        let desired_earlier: BTreeSet<Text> = request.desired_earlier.iter().map(text).collect();
        let mut search = Search::default();
        for (name, observed) in &request.resources {
            let name = text(name);
            if self.outcome.resources.contains_key(&name) || desired_earlier.contains(&name) {
                continue;
            }
            let annotation = ["metadata", "annotations", BASE_NAME];
            if let Some(base) = observed.resource.text_at(&annotation) {
                let members = search.members.entry(base.into()).or_default();
                members.push(name.clone());
            }
            search.left_out.insert(name);
        }
        search
    }

    fn search_program(&mut self, top: &Node, req: &Value, search: &mut Search) -> Done {
        let mut scope = Scope::new();
        scope.define("req", req.clone());
        let reported = self.warnings.len();
        self.search_block(top, &scope, None, search)?;
        self.warnings.truncate(reported);
        self.check_limits()
    }

    /// The run may never have entered this block, so it may lack a required part.
    fn search_block(
        &mut self,
        node: &Node,
        outer: &Scope<'_>,
        mut doubt: Doubt,
        search: &mut Search,
    ) -> Done {
        if let Some(span) = node.span {
            self.evaluator.charge(1, span);
        }
        let mut scope = outer.child();
        match &*node.kind {
            "resource" if !search.left_out.contains(&node.label) => return Ok(()),
            "resource" => scope.define("self", Value::object(self.of_resource(&node.label))),
            "resources" => scope.define("self", Value::object(self.of_collection(&node.label))),
            "requirement" if self.outcome.requirements.contains_key(&node.label) => return Ok(()),
            "composite" | "context" => return Ok(()),
            _ => {}
        }
        self.define_locals(node, &mut scope)?;
        if let Some(attribute) = node.attributes.get("condition") {
            let condition = self.evaluate(&attribute.value, &scope)?;
            if !condition.is_complete() {
                doubt = self.doubt_of(&condition);
            } else if let Value::Bool(false) | Value::Null(Type::Bool) = condition.value {
                return Ok(());
            }
        }
        match &*node.kind {
            "resource" => search.meet(&node.label, &doubt),
            "resources" => self.search_collection(node, &scope, &doubt, search)?,
            "requirement" => {
                if doubt.is_none() {
                    doubt = self.doubt_of_selector(node, &scope)?;
                }
                search.unasked.entry(node.label.clone()).or_insert(doubt);
            }
            _ => {
                for child in &node.children {
                    self.search_block(child, &scope, doubt.clone(), search)?;
                }
            }
        }
        Ok(())
    }

    /// A resource belongs to a collection by its annotation, or by a name that the collection would give.
    fn search_collection(
        &mut self,
        node: &Node,
        scope: &Scope<'_>,
        doubt: &Doubt,
        search: &mut Search,
    ) -> Done {
        let Some(attribute) = node.attributes.get("for_each") else {
            return Ok(());
        };
        let for_each = self.evaluate(&attribute.value, scope)?;
        let mut is_decided = doubt.is_none() && for_each.is_complete();
        for (key, value) in for_each.value.iterate().unwrap_or_default() {
            let mut each = scope.child();
            each.define(
                "each",
                Value::object([("key", key.clone()), ("value", value)]),
            );
            match self.member_name(node, &key, &each) {
                Ok(name) => search.meet(&name, doubt),
                Err(_) => is_decided = false,
            }
            self.evaluator.charge(1, attribute.value.span);
            self.check_limits()?;
        }
        if !is_decided {
            for member in search.members.remove(&node.label).unwrap_or_default() {
                search.meet(&member, doubt);
            }
        }
        Ok(())
    }

    fn doubt_of(&mut self, evaluated: &Evaluated<'_>) -> Doubt {
        Some(Rc::new(Incomplete {
            span: evaluated.expression.span,
            unknown_values: self.unknown_values(evaluated),
            errors: evaluated.errors.clone(),
        }))
    }

    fn doubt_of_selector(&mut self, requirement: &Node, scope: &Scope<'_>) -> Done<Doubt> {
        for select in requirement.children_of("select") {
            for attribute in select.attributes.values() {
                let evaluated = self.evaluate(&attribute.value, scope)?;
                if !evaluated.is_complete() {
                    return Ok(self.doubt_of(&evaluated));
                }
            }
        }
        Ok(None)
    }

    /// Fails if any resource was found, with an error for each, and then their causes.
    fn refuse_deletions(&self, found: &BTreeMap<Text, Doubt>, reason: &str) -> Done {
        let (mut errors, mut causes, mut explained) = (Vec::new(), Vec::new(), HashSet::new());
        for (name, doubt) in found.iter().take(MAX_LISTED) {
            let summary = format!(
                "existing resource {} could not be evaluated, abort ({reason})",
                self.secrets.hide(name)
            );
            let mut detail = "Crossplane would delete it. Give what is missing a default with \
                              try(VALUE, DEFAULT), in the expression or the local that reads it."
                .to_owned();
            if let Some(cause) = doubt.as_ref().filter(|own| explained.insert(own.span)) {
                if !cause.unknown_values.is_empty() {
                    detail += &format!(" Unknown values: {}.", cause.unknown_values);
                }
                causes.extend(cause.errors.iter().cloned());
            }
            let span = doubt.as_ref().map(|cause| cause.span);
            errors.push(Diagnostic::new(span, summary, detail));
        }
        errors.append(&mut causes);
        if errors.is_empty() {
            Ok(())
        } else {
            Err(errors)
        }
    }
}

/// A name of the request, in the normal form that the program's names have.
fn text(name: impl AsRef<str>) -> Text {
    name.as_ref().into()
}
