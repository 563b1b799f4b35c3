//! Reading and editing a package's Kptfile.

mod model;

use std::borrow::{Borrow, BorrowMut};

use krm_yaml::{Entry, Node, NodeRef, Path};
use serde::Serialize;

pub use self::model::{
    Condition, ConditionStatus, ConfigRef, Info, Manifest, Pipeline, ReadinessGate, Stage, Step,
};
use crate::{Error, Items, KubeObject, Result};

const CONDITIONS: [&str; 2] = ["status", "conditions"];

/// A Kptfile among a function's items, or on its own. Edits keep its comments and order.
///
/// ```
/// use krm_sdk::KubeObject;
/// use krm_sdk::kptfile::{Condition, ConditionStatus, Kptfile};
///
/// let mut items = [KubeObject::new("kpt.dev/v1", "Kptfile", "shop")];
/// let mut kptfile = Kptfile::find_mut(&mut items)?;
/// kptfile.set_condition(&Condition::new("Priced", ConditionStatus::True))?;
/// assert!(kptfile.is_condition_true("Priced")?);
/// # Ok::<(), krm_sdk::Error>(())
/// ```
#[derive(Debug)]
pub struct Kptfile<O>(O);

fn root_position(items: &[KubeObject]) -> Result<usize> {
    items
        .root_kptfile()
        .ok_or_else(|| Error::new("there is no Kptfile among the resources"))
}

impl<'a> Kptfile<&'a KubeObject> {
    /// The top package's Kptfile, to read.
    pub fn find(items: &'a [KubeObject]) -> Result<Self> {
        Ok(Self(&items[root_position(items)?]))
    }
}

impl<'a> Kptfile<&'a mut KubeObject> {
    /// The top package's Kptfile, to edit.
    pub fn find_mut(items: &'a mut [KubeObject]) -> Result<Self> {
        Ok(Self(&mut items[root_position(items)?]))
    }
}

impl<O: Borrow<KubeObject>> Kptfile<O> {
    /// Takes an object, or a reference to one, that must be a Kptfile.
    pub fn new(object: O) -> Result<Self> {
        if object.borrow().is_kptfile() {
            return Ok(Self(object));
        }
        let message = "expected `apiVersion: kpt.dev/v1` and `kind: Kptfile`";
        Err(Error::new(message).about(object.borrow()))
    }

    /// The Kptfile as a resource, for the fields that this type has no method for.
    pub fn object(&self) -> &KubeObject {
        self.0.borrow()
    }

    /// All of it as Rust types. As in kpt, an unknown field is an error.
    pub fn decode(&self) -> Result<Manifest> {
        let object = self.object();
        if object.version() != "v1" {
            let message = format!(
                "Kptfile version `{}` is not supported; use `kpt.dev/v1`",
                object.version()
            );
            return Err(Error::new(message).at(object, "apiVersion"));
        }
        let decoder = krm_yaml::Decoder::new().skip_nulls();
        let manifest = decoder.decode(object.root());
        match decoder.into_unknown_fields().first() {
            Some(unknown) => Err(Error::new(unknown.to_string()).at(object, &unknown.path)),
            None => manifest.map_err(|error| Error::in_object(object, &error)),
        }
    }

    /// Its `status.conditions`.
    pub fn conditions(&self) -> Result<Vec<Condition>> {
        Ok(self.object().get(CONDITIONS)?.unwrap_or_default())
    }

    /// The condition of a type.
    pub fn condition(&self, condition_type: &str) -> Result<Option<Condition>> {
        let mut conditions = self.conditions()?.into_iter();
        Ok(conditions.find(|condition| condition.condition_type == condition_type))
    }

    /// Whether the condition of a type is there, and true.
    pub fn is_condition_true(&self, condition_type: &str) -> Result<bool> {
        Ok(self
            .condition(condition_type)?
            .is_some_and(|condition| condition.status == ConditionStatus::True))
    }
}

impl<O: BorrowMut<KubeObject>> Kptfile<O> {
    /// Sets the condition of its type. A new one goes last.
    pub fn set_condition(&mut self, condition: &Condition) -> Result<()> {
        self.upsert(CONDITIONS.into(), condition, None, |old, _| {
            has(old, "type", &condition.condition_type)
        })
    }

    /// Sets a condition only if there is none of its type.
    pub fn default_condition(&mut self, condition: &Condition) -> Result<()> {
        self.condition(&condition.condition_type)?
            .map_or_else(|| self.set_condition(condition), |_| Ok(()))
    }

    /// Removes the conditions of a type.
    pub fn remove_condition(&mut self, condition_type: &str) {
        let conditions = self.0.borrow_mut().at_mut(CONDITIONS);
        if let Some(conditions) = conditions.and_then(Node::as_sequence_mut) {
            let entries = conditions.entries_mut();
            entries.retain(|old| !has(old.value().view(), "type", condition_type));
        }
    }

    /// Lists a condition type in `info.readinessGates`, if it is not there.
    pub fn ensure_readiness_gate(&mut self, condition_type: &str) -> Result<()> {
        let gate = ReadinessGate {
            condition_type: condition_type.to_owned(),
        };
        self.upsert("info.readinessGates".into(), &gate, None, |old, _| {
            has(old, "conditionType", condition_type)
        })
    }

    /// Replaces the step of the same name, or for a step with no name keeps an equal one. Otherwise the step is put at
    /// `position`, or else last.
    pub fn upsert_step(
        &mut self,
        stage: Stage,
        step: &Step,
        position: Option<usize>,
    ) -> Result<()> {
        let is_same = |old: NodeRef<'_>, new: NodeRef<'_>| match &step.name {
            Some(name) => has(old, "name", name),
            None => old == new || old.decode::<Step>().is_ok_and(|old| old == *step),
        };
        self.upsert(["pipeline", stage.key()].into(), step, position, is_same)
    }

    fn upsert(
        &mut self,
        list: Path,
        element: &impl Serialize,
        position: Option<usize>,
        is_same: impl Fn(NodeRef<'_>, NodeRef<'_>) -> bool,
    ) -> Result<()> {
        let new = Node::encode(element)?;
        self.0.borrow_mut().edit_tree(|root| {
            let sequence = root.make_at(&list)?.make_sequence();
            let entries = sequence.map_err(|error| error.under(list))?.entries_mut();
            let position = position.unwrap_or(usize::MAX).min(entries.len());
            let mut values = entries.iter_mut().map(Entry::value_mut);
            match values.find(|old| is_same(old.view(), new.view())) {
                Some(old) => old.update(new.view()),
                None => entries.insert(position, Entry::new(new)),
            }
            Ok(())
        })
    }
}

fn has(element: NodeRef<'_>, key: &str, value: &str) -> bool {
    element.get(key).and_then(NodeRef::text) == Some(value)
}
