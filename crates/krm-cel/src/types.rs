//! The types of values, inputs and results, as far as the checker infers them.

use cel::common::ast::operators;

/// The functions and operators whose result is always a `bool`, besides those named `is…`.
const PREDICATES: &str = "_&&_ _||_ !_ _==_ _!=_ _<_ _<=_ _>_ _>=_ @in bool contains containsCIDR \
                          containsIP endsWith hasValue matches sets.contains sets.equivalent \
                          sets.intersects startsWith";
const GIVING_STRINGS: &str = "charAt find format getEscapedPath getHost getHostname getPort \
                              getScheme join lowerAscii replace string strings.quote substring \
                              trim upperAscii";
const GIVING_INTEGERS: &str = "asInteger compareTo family indexOf int lastIndexOf major minor \
                               patch prefixLength sign size";
const ARITHMETIC: &str = "_-_ _*_ _/_ _%_";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    /// Known only when the expression runs.
    Dyn,
    /// The real checker may know it, but ours does not. Nothing may be refused for this type.
    Unknown,
    Scalar(&'static str),
    /// A list, a map or an optional, with the type of its values.
    Holding(&'static str, Box<Type>),
}

pub(crate) const BOOL: Type = Type::Scalar("bool");
pub(crate) const INT: Type = Type::Scalar("int");
pub(crate) const NULL: Type = Type::Scalar("null_type");
pub(crate) const STRING: Type = Type::Scalar("string");
pub(crate) const EMPTY_LIST: Type = Type::Scalar("list");
pub(crate) const OPTIONAL: &str = "optional_type";

// Kubernetes declares the fields of these two inputs.
pub(crate) const REQUEST: Type = Type::Scalar("AdmissionRequest");
pub(crate) const NAMESPACE: Type = Type::Scalar("Namespace");

impl Type {
    pub(crate) fn holding(name: &'static str, held: Self) -> Self {
        Self::Holding(name, Box::new(held))
    }

    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Dyn | Self::Unknown => "dyn",
            Self::Scalar(name) | Self::Holding(name, _) => name,
        }
    }

    pub(crate) fn held(&self) -> Self {
        match self {
            Self::Holding(_, held) => (**held).clone(),
            Self::Dyn => Self::Dyn,
            _ => Self::Unknown,
        }
    }

    pub(crate) fn field(&self, key: &str) -> Self {
        match (self.name(), key) {
            ("AdmissionRequest", "name" | "namespace" | "operation" | "subResource")
            | ("UserInfo", "username" | "uid")
            | ("NamespaceMetadata", "name")
            | ("GroupVersion", _) => STRING,
            ("AdmissionRequest", "kind" | "resource" | "requestKind" | "requestResource") => {
                Self::Scalar("GroupVersion")
            }
            ("AdmissionRequest", "userInfo") => Self::Scalar("UserInfo"),
            ("UserInfo", "groups") => Self::holding("list", STRING),
            ("Namespace", "metadata") => Self::Scalar("NamespaceMetadata"),
            ("NamespaceMetadata", "labels" | "annotations") => Self::holding("map", STRING),
            // A field of an optional value is optional too.
            (OPTIONAL, _) => Self::holding(OPTIONAL, self.held().field(key)),
            _ => self.held(),
        }
    }

    /// Whether Kubernetes declares the fields of this type, and not that one.
    pub(crate) fn lacks_field(&self, key: &str) -> bool {
        let declared = match self.name() {
            "AdmissionRequest" => {
                "dryRun kind name namespace operation options requestKind requestResource \
                 requestSubResource resource subResource userInfo"
            }
            "GroupVersion" => "group kind resource version",
            "Namespace" => "metadata spec status",
            "UserInfo" => "extra groups uid username",
            "bool" | "double" | "int" | "string" => "",
            _ => return false,
        };
        !is_among(declared, key)
    }

    /// Kubernetes forgets some of what it knows about the type of a variable.
    pub(crate) fn as_variable(&self) -> Self {
        match self {
            Self::Dyn | Self::Scalar("bool" | "double" | "int" | "string") => self.clone(),
            Self::Holding(name @ ("list" | "map"), held) => Self::holding(name, held.as_variable()),
            _ => Self::Unknown,
        }
    }

    /// The type of a value that has one of two types. `[]`, where a loop starts, fits any list.
    pub(crate) fn or(self, other: Self) -> Self {
        if self == other || other == EMPTY_LIST {
            self
        } else if self == EMPTY_LIST {
            other
        } else if self == Self::Dyn || other == Self::Dyn {
            Self::Dyn
        } else {
            Self::Unknown
        }
    }

    /// Whether the real checker certainly finds that the two differ.
    pub(crate) fn differs_from(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => false,
            (Self::Holding(name, held), Self::Holding(other_name, other_held)) => {
                name != other_name || held.differs_from(other_held)
            }
            _ => self.name() != other.name(),
        }
    }
}

/// `arguments` start with the receiver of a method.
pub(crate) fn result_type(function: &str, arguments: &[Type]) -> Type {
    let optional = |held: Type| Type::holding(OPTIONAL, held);
    match (function, arguments) {
        _ if is_among(PREDICATES, function) || function.starts_with("is") => BOOL,
        _ if is_among(GIVING_STRINGS, function) => STRING,
        _ if is_among(GIVING_INTEGERS, function) => INT,
        (_, [_, right]) if is_among(ARITHMETIC, function) && *right == INT => INT,
        // The other operand picks the overload, and so the type.
        (operators::ADD, [Type::Dyn, other] | [other, Type::Dyn]) => match other {
            Type::Dyn | Type::Scalar("string" | "int") => other.clone(),
            _ => Type::Unknown,
        },
        (operators::CONDITIONAL, [_, first, second]) | (operators::ADD | "or", [first, second]) => {
            first.clone().or(second.clone())
        }
        // So does the fallback, if nothing is known of the receiver.
        ("orValue", [Type::Dyn, _]) => Type::Unknown,
        ("value" | "orValue", [holder, ..]) => holder.held(),
        (
            operators::INDEX | operators::OPT_INDEX | operators::OPT_SELECT,
            [Type::Holding(OPTIONAL, holder), _],
        ) => optional(holder.held()),
        (operators::INDEX, [holder, _]) => holder.held(),
        (operators::OPT_INDEX | operators::OPT_SELECT | "first" | "last", [holder, ..]) => {
            optional(holder.held())
        }
        ("optional.of", [value]) => optional(value.clone()),
        ("split" | "findAll", _) => Type::holding("list", STRING),
        ("quantity" | "add" | "sub", _) => Type::Scalar("Quantity"),
        ("double" | "asApproximateFloat", _) => Type::Scalar("double"),
        ("dyn", _) => Type::Dyn,
        ("type", _) => Type::Scalar("type"),
        _ => Type::Unknown,
    }
}

/// `names` has spaces between its words.
pub(crate) fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}
