//! What all functions share: arity, conversion, nulls, unknowns and the size limit.

use std::cell::Cell;
use std::collections::BTreeMap;

use derive_more::Deref;

use super::{CallError, unknowns};
use crate::limits::{BYTES_PER_STEP, MAX_STEPS, MAX_WEIGHT};
use crate::value::is_too_large;
use crate::{Number, Text, Type, Value};

pub(super) type Outcome<T = Value> = Result<T, CallError>;

/// What a parameter takes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Param {
    Str,
    Num,
    /// Anything but null.
    Any,
    /// A list or a tuple.
    Seq,
    /// A list, a set or a tuple.
    Items,
    /// A map or an object.
    Keyed,
    Nullable,
    /// Anything: the function itself looks at a null or an unknown.
    Raw,
    List,
    Set,
    Strings,
    Bools,
}

impl Param {
    fn accept(self, value: Value) -> Result<Value, String> {
        let is_fit = |test: fn(&Type) -> bool| value == Value::UNKNOWN || test(&value.kind());
        match self {
            Self::Nullable | Self::Raw => Ok(value),
            _ if value.is_null() => Err("it must not be null".into()),
            Self::Seq if !is_fit(is_ordered) => Err("a list or a tuple is required".into()),
            Self::Items if !is_fit(Type::is_sequence) => {
                Err("a list, a set or a tuple is required".into())
            }
            Self::Keyed if !is_fit(Type::is_keyed) => Err("a map or an object is required".into()),
            Self::Any | Self::Seq | Self::Items | Self::Keyed => Ok(value),
            Self::Str => value.convert(&Type::String),
            Self::Num => value.convert(&Type::Number),
            Self::List if matches!(value, Value::List(_)) => Ok(value),
            Self::Set if matches!(value, Value::Set(_)) => Ok(value),
            Self::List => value.convert(&list_of(element_type(&value))),
            Self::Set => value.convert(&Type::Set(element_type(&value).into())),
            Self::Strings => value.convert(&list_of(Type::String)),
            Self::Bools => value.convert(&list_of(Type::Bool)),
        }
    }
}

/// The type of a result that is unknown.
pub(super) type Returns = fn(&Args) -> Type;
pub(super) const STRING: Returns = |_| Type::String;
pub(super) const NUMBER: Returns = |_| Type::Number;
pub(super) const BOOL: Returns = |_| Type::Bool;
pub(super) const STRINGS: Returns = |_| list_of(Type::String);
pub(super) const DYNAMIC: Returns = |_| Type::Any;

/// A row of a table of functions.
pub(super) struct Function {
    pub(super) name: &'static str,
    /// The last stands for all further ones.
    params: &'static [Param],
    least: usize,
    most: usize,
    takes_partly_known: bool,
    takes_untyped: bool,
    returns: Returns,
    run: fn(&Args) -> Outcome,
}

pub(super) const fn function(
    name: &'static str,
    params: &'static [Param],
    returns: Returns,
    run: fn(&Args) -> Outcome,
) -> Function {
    Function {
        name,
        params,
        least: params.len(),
        most: params.len(),
        takes_partly_known: false,
        takes_untyped: false,
        returns,
        run,
    }
}

impl Function {
    pub(super) const fn at_least(self, least: usize) -> Self {
        Self {
            least,
            most: usize::MAX,
            ..self
        }
    }

    pub(super) const fn optional_from(self, least: usize) -> Self {
        Self { least, ..self }
    }

    /// It runs even if an argument has unknowns inside.
    pub(super) const fn partly_known(self) -> Self {
        Self {
            takes_partly_known: true,
            ..self
        }
    }

    /// Its result has a type even if an argument is an unknown that has none.
    pub(super) const fn always_typed(self) -> Self {
        Self {
            takes_untyped: true,
            ..self
        }
    }

    pub(super) fn check_arity(&self, count: usize) -> Outcome<()> {
        let (bound, limit) = match count {
            _ if (self.least..=self.most).contains(&count) => return Ok(()),
            _ if self.least == self.most => ("", self.least),
            _ if count < self.least => ("at least ", self.least),
            _ => ("at most ", self.most),
        };
        let (name, plural) = (self.name, if limit == 1 { "" } else { "s" });
        let reason = format!("{name} takes {bound}{limit} argument{plural}, not {count}");
        Err(CallError::Arity(reason))
    }

    /// The result, and the steps that it took beyond reading the arguments once.
    pub(super) fn call(&self, arguments: &[Value]) -> (Outcome, usize) {
        let mut args = Args::default();
        (self.accept_and_run(arguments, &mut args), args.steps.get())
    }

    fn accept_and_run(&self, arguments: &[Value], args: &mut Args) -> Outcome {
        self.check_arity(arguments.len())?;
        let (mut is_unknown, mut is_untyped) = (false, false);
        for (at, value) in arguments.iter().enumerate() {
            let param = self.params[at.min(self.params.len() - 1)];
            let weight = value.weight();
            let value = param
                .accept(value.clone())
                .map_err(|reason| unconverted(at, reason))?;
            args.spend(value.weight().saturating_sub(weight) / BYTES_PER_STEP)?;
            if param != Param::Raw {
                is_unknown |= if self.takes_partly_known {
                    value.is_unknown()
                } else {
                    !value.is_wholly_known()
                };
                is_untyped |= value == Value::UNKNOWN;
            }
            args.values.push(value);
        }
        let result = match (is_unknown, is_untyped) {
            (true, true) if !self.takes_untyped => Value::UNKNOWN,
            (true, _) => Value::unknown((self.returns)(args)),
            (false, _) => (self.run)(args)?,
        };
        check_size(result.weight())?;
        if result.is_unknown() {
            unknowns::with_facts(self.name, args, result)
        } else {
            Ok(result)
        }
    }
}

/// Arguments that fit their parameters.
#[derive(Default, Deref)]
pub(super) struct Args {
    #[deref(forward)]
    values: Vec<Value>,
    steps: Cell<usize>,
}

impl Args {
    /// Counts work that the sizes of the arguments and the result do not show.
    pub(super) fn spend(&self, steps: usize) -> Outcome<()> {
        self.steps.update(|spent| spent.saturating_add(steps));
        if self.steps.get() > MAX_STEPS {
            Err(CallError::TooLarge)
        } else {
            Ok(())
        }
    }

    pub(super) fn text(&self, at: usize) -> &str {
        self[at].as_str().unwrap_or_default()
    }

    pub(super) fn number(&self, at: usize) -> Number {
        if let Value::Number(number) = &self[at] {
            number.clone()
        } else {
            0.into()
        }
    }

    pub(super) fn whole(&self, at: usize) -> Outcome<i64> {
        self.number(at)
            .to_i64()
            .ok_or_else(|| unfit(at, "a whole number that fits in 64 bits is required"))
    }

    pub(super) fn count(&self, at: usize) -> Outcome<usize> {
        usize::try_from(self.whole(at)?).map_err(|_| unfit(at, "it must not be negative"))
    }

    pub(super) fn items(&self, at: usize) -> &[Value] {
        self[at].items().unwrap_or_default()
    }

    pub(super) fn entries(&self, at: usize) -> &BTreeMap<Text, Value> {
        static NONE: BTreeMap<Text, Value> = BTreeMap::new();
        self[at].entries().unwrap_or(&NONE)
    }

    /// The elements of a list of strings, which may hold no null.
    pub(super) fn texts(&self, at: usize) -> Outcome<Vec<&str>> {
        self.items(at)
            .iter()
            .map(|item| item.as_str().ok_or_else(|| unfit(at, "an element is null")))
            .collect()
    }

    pub(super) fn converted(&self, at: usize, ty: &Type) -> Outcome {
        let value = self[at]
            .convert(ty)
            .map_err(|reason| unconverted(at, reason))?;
        self.spend(value.weight().saturating_sub(self[at].weight()) / BYTES_PER_STEP)
            .map(|()| value)
    }

    /// The weight of them all, for a function that puts them together.
    pub(super) fn check_total_size(&self) -> Outcome<()> {
        check_size(
            self.iter()
                .map(Value::weight)
                .fold(0, usize::saturating_add),
        )
    }
}

pub(super) fn unfit(at: usize, reason: impl Into<String>) -> CallError {
    CallError::Argument(at, reason.into())
}

pub(super) fn unconverted(at: usize, reason: String) -> CallError {
    if is_too_large(&reason) {
        CallError::TooLarge
    } else {
        unfit(at, reason)
    }
}

pub(super) fn failed(reason: impl Into<String>) -> CallError {
    CallError::Failed(reason.into())
}

pub(super) fn check_size(weight: usize) -> Outcome<()> {
    if weight > MAX_WEIGHT {
        Err(CallError::TooLarge)
    } else {
        Ok(())
    }
}

/// Adds to a text, unless that makes it too large.
pub(super) fn append(out: &mut String, text: &str) -> Outcome<()> {
    check_size(out.len() + text.len()).map(|()| out.push_str(text))
}

/// Collects values until one fails or they weigh too much.
pub(super) fn gather(values: impl Iterator<Item = Outcome>) -> Outcome<Vec<Value>> {
    let mut weight = 0_usize;
    let weigh = |value: Outcome| {
        weight = weight.saturating_add(value.as_ref().map_or(0, Value::weight));
        check_size(weight).and(value)
    };
    values.map(weigh).collect()
}

pub(super) fn list_of(element: Type) -> Type {
    Type::List(element.into())
}

pub(super) fn is_ordered(ty: &Type) -> bool {
    matches!(ty, Type::List(_) | Type::Tuple(_))
}

/// That of a list, a set or a map, known or not. For the rest it is [`Type::Any`].
pub(super) fn element_type(value: &Value) -> Type {
    match value.kind() {
        Type::List(element) | Type::Set(element) | Type::Map(element) => (*element).clone(),
        _ => Type::Any,
    }
}
