//! The stable names of what a host can find.

macro_rules! codes {
    ($($variant:ident $name:literal $meaning:literal)*) => {
        /// The kinds of finding. A code's [name](Self::name) never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $meaning] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The code as programs see it, such as `invalid-kptfile`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What the code means, in one sentence.
            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning,)* }
            }
        }
    };
}

codes! {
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
    BrokenLink "broken-link" "A step broke a link between two resources."
    Strict "strict" "There are warnings, and the run was told to allow none."
    WouldChange "would-change" "A render would write or delete this file."
    NeverSettles "never-settles" "A step changes its own output at every render."
    ImageDiffers "image-differs" "A built-in and its image give different data."
    NearlyBuiltIn "nearly-built-in" "An image needs a container, but a similar one is built in."
    UnusedMount "unused-mount" "A built-in function was given a mount, which only containers have."
    Saved "saved" "What became of the step that was to be saved in the Kptfile."
    NoPackage "no-package" "A file is in no package, so it was passed over."
    CannotWrite "cannot-write" "The output could not be written."
}
