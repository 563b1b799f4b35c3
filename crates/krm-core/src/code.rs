//! The stable names of what a function or a host can find. docs/codes.md explains each.

macro_rules! codes {
    ($($class:ident { $($variant:ident $name:literal $meaning:literal)* })*) => {
        /// The kinds of finding. A code's [name](Self::name) never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[doc = $meaning] $variant,)*)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$($(Self::$variant,)*)*];

            /// The code as users and programs see it, such as `broken-link`.
            pub fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)*)* }
            }

            /// What the code means, in one sentence.
            pub fn meaning(self) -> &'static str {
                match self { $($(Self::$variant => $meaning,)*)* }
            }

            pub(crate) fn class(self) -> Class {
                match self { $($(Self::$variant => Class::$class,)*)* }
            }
        }
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    /// The result is known to be wrong. It is an error, unless the user allows the code.
    Fault,
    /// It is never an error.
    Advice,
    /// The run cannot go on, or would damage files.
    Fatal,
}

codes! {
    Fault {
        BrokenLink "broken-link" "A step broke a link between two resources."
        UnhashedName "unhashed-name" "A reference names a generated ConfigMap without its hash."
        DuplicateResource "duplicate-resource" "Two different resources have one identity."
        NearMiss "near-miss" "A key, setter, selector or image is almost one that exists."
        BadValue "bad-value" "A value is known to be wrong for its field."
        UnknownField "unknown-field" "A resource has a field that its kind lacks."
        UnknownKind "unknown-kind" "Kubernetes has no such kind, or has removed its API version."
        FailedInput "failed-input" "The input carries the errors of an earlier function."
        NeverEvaluated "never-evaluated" "A block of HCL needs a value that only a cluster has."
        NoPackage "no-package" "A file is in no package, so it was passed over."
        UnfilledMutation "unfilled-mutation" "A resource waits for a value that only `kpt live` fills in."
        NeedsKustomize "needs-kustomize" "A kustomization has patches, generators or other folders."
        RefusedPolicy "refused-policy" "Gatekeeper or a cluster would refuse a policy."
        UndecidedPolicy "undecided-policy" "A policy applies to a resource, but only a cluster can give its verdict."
    }
    Advice {
        StaleName "stale-name" "Text seems to hold an old name or namespace."
        DoubtfulLink "doubtful-link" "A field may be a link, and then a step broke it."
        EmptySelection "empty-selection" "A step's selectors match nothing."
        UnknownKey "unknown-key" "A config has a key that nothing reads."
        ImmutableSelector "immutable-selector" "A selector changed that a cluster will not update."
        RenamedOperator "renamed-operator" "An operator was renamed, and may have its names compiled in."
        LeftOut "left-out" "A step's config was left out of what a cluster gets."
        NeverSettles "never-settles" "A step changes its own output at every render."
        NearlyBuiltIn "nearly-built-in" "An image needs a container, but a similar one is built in."
        UnusedMount "unused-mount" "A built-in function was given a mount, which only containers have."
        PossibleEdit "possible-edit" "A generated field changes, and nothing tells whether a person had edited it."
        NoLongerGenerated "no-longer-generated" "What a generator once made stays as an ordinary resource."
        Updated "updated" "What a fetch or an update did, or left out."
        Saved "saved" "What became of the step that was to be saved in the Kptfile."
    }
    Fatal {
        CannotRead "cannot-read" "A file or a folder cannot be read."
        Syntax "syntax" "A file is not valid YAML or JSON."
        Placeholder "placeholder" "A file has a placeholder of a template."
        MissingSeparator "missing-separator" "Two resources have no `---` between them."
        NotAResource "not-a-resource" "A document is not a Kubernetes resource."
        InvalidKptfile "invalid-kptfile" "A Kptfile breaks a rule of its format."
        Usage "usage" "The command cannot do what it was asked to."
        FunctionResult "function-result" "A function reported this."
        FunctionFailed "function-failed" "A function failed without an error result."
        CannotRun "cannot-run" "A function could not be run."
        Timeout "timeout" "A function ran past its time limit."
        Crash "crash" "A function crashed."
        BadOutput "bad-output" "A function's output would lose or damage resources."
        HandEdit "hand-edit" "The run would undo a person's edit of a generated resource."
        NotGenerated "not-generated" "A generator would change a resource that it does not own."
        DeletesCloudFolder "deletes-cloud-folder" "A Folder is no longer generated, and removing it would delete it in the cloud."
        CannotFetch "cannot-fetch" "An upstream package cannot be fetched."
        Conflict "conflict" "Upstream and a person changed the same thing in different ways."
        Strict "strict" "There are warnings, and the run was told to allow none."
        WouldChange "would-change" "A render would write or delete this file."
        ImageDiffers "image-differs" "A built-in and its image give different data."
        CannotWrite "cannot-write" "The output could not be written."
    }
}

impl Code {
    /// The code with this [name](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }

    /// Whether a user can lower an error with this code to a warning.
    pub fn can_be_allowed(self) -> bool {
        self.class() == Class::Fault
    }
}
