//! How a generator tells its host which resources are its own.
//!
//! A claim lies beside a resource's tree, so it changes no text. A program sends its claims as
//! annotations, but only to a host that asks: kpt would write them into the files.

use std::sync::Arc;

use crate::{KubeObject, Result};

/// The first line of a list whose sender wants to hear the claims. Other programs see a comment.
pub const ASKS_FOR_CLAIMS: &str = "# krm: tell which items you generated\n";
const ANNOTATION: &str = "internal.config.kubernetes.io/generated";

/// What a generator says about one resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    /// It was made in this run, anew or over the generator's last output.
    Made,
    /// It was made over an output that has no fingerprint, but a hash of its `data` in its name.
    MadeOverHashed {
        /// Whether that output's `data` still had the hash.
        fits: bool,
    },
    /// It was made over a resource without an owner, whose data the run must not change. The text
    /// says what a person can do if it would.
    Adopted(String),
    /// It was made over a resource without an owner, as the user asked.
    TakenOver,
    /// It is the generator's, but was left as it was.
    Kept,
    /// It is no longer the generator's.
    Released,
}

/// A claim, with the resource as the generator found it.
#[derive(Debug)]
pub(crate) struct Claimed {
    pub(super) claim: Claim,
    pub(super) found: Option<KubeObject>,
}

impl Claim {
    /// Makes this claim on an item, in the place of any earlier one.
    pub fn put_on(self, item: &mut KubeObject) {
        let found = item.claimed.as_ref().and_then(|it| it.found.clone());
        self.put_over(found, item);
    }

    pub(super) fn put_over(self, found: Option<KubeObject>, item: &mut KubeObject) {
        item.claimed = Some(Arc::new(Claimed { claim: self, found }));
    }

    /// Whether an item has a claim.
    pub fn is_on(item: &KubeObject) -> bool {
        item.claimed.is_some()
    }

    /// Takes the claim off an item.
    pub fn take_from(item: &mut KubeObject) -> Option<Self> {
        Some(item.claimed.take()?.claim.clone())
    }

    /// Turns the claims into annotations, for a host that [asks](ASKS_FOR_CLAIMS).
    pub fn send_all(items: &mut [KubeObject]) -> Result<()> {
        for item in items {
            let text = match Self::take_from(item) {
                None => continue,
                Some(Self::Made) => "made".to_owned(),
                Some(Self::MadeOverHashed { fits: true }) => "made: hash fits".to_owned(),
                Some(Self::MadeOverHashed { fits: false }) => "made: hash differs".to_owned(),
                Some(Self::Adopted(advice)) => format!("adopted: {advice}"),
                Some(Self::TakenOver) => "taken-over".to_owned(),
                Some(Self::Kept) => "kept".to_owned(),
                Some(Self::Released) => "released".to_owned(),
            };
            item.set_annotation(ANNOTATION, &text)?;
        }
        Ok(())
    }

    /// The claim that a program has [sent](Self::send_all) with an item.
    pub fn received_with(item: &KubeObject) -> Option<Self> {
        Some(match item.written_annotation(ANNOTATION)? {
            "made" => Self::Made,
            "made: hash fits" => Self::MadeOverHashed { fits: true },
            "made: hash differs" => Self::MadeOverHashed { fits: false },
            "taken-over" => Self::TakenOver,
            "kept" => Self::Kept,
            "released" => Self::Released,
            other => Self::Adopted(other.strip_prefix("adopted: ")?.to_owned()),
        })
    }
}
