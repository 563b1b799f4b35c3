//! Which function or program runs an image.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use krm_core::yaml::nearest_name;
use krm_core::{Function, Metadata, Tag};

use crate::{Constraint, Executor, FunctionConfig, Image};

/// The prefix that kpt gives an image without one.
pub const DEFAULT_PREFIX: &str = "ghcr.io/kptdev/krm-functions-catalog";

/// What runs an image without a container.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Target {
    /// A built-in function, and the tag whose rules it is to follow if it knows that tag.
    Builtin(Function, Option<Tag>),
    /// A program, to be started with no arguments.
    Binary(PathBuf),
    /// An executor that was added with [`Registry::with_executor`].
    Custom(Arc<dyn Executor>),
}

/// The functions that a host has built in, and the configs that map further images.
///
/// A new registry is empty. `krm_catalog::registry()` has this project's functions, and
/// [`with`](Self::with) adds your own. Of two functions for one image, the later one runs.
#[derive(Clone, Debug)]
#[must_use]
pub struct Registry {
    entries: Vec<Arc<Entry>>,
    exact_images: Vec<ExactImage>,
    /// Under these, every built-in stands in for every tag.
    open_prefixes: Vec<String>,
    has_builtins: bool,
    default_prefix: String,
    configs: Vec<FunctionConfig>,
}

/// A built-in, and the images that it stands in for.
#[derive(Debug)]
struct Entry {
    function: Function,
    image_name: String,
    /// Under any other prefix, the same name is somebody else's function.
    prefixes: Vec<String>,
    /// Parsed only for the functions that a run uses.
    metadata: OnceLock<Metadata>,
}

impl Entry {
    fn metadata(&self) -> &Metadata {
        self.metadata
            .get_or_init(|| self.function.docs().metadata().unwrap_or_default())
    }

    /// The target for a tag, or for the best tag that meets a constraint.
    fn resolve(&self, version: &str, constraint: Option<&Constraint>) -> Option<(Target, String)> {
        let metadata = self.metadata();
        let tag = match constraint {
            _ if metadata.stands_in_for.is_empty() => {
                let is_pinned = constraint.is_none() && version.contains('@');
                let target = Target::Builtin(self.function, None);
                return (!is_pinned).then(|| (target, version.to_owned()));
            }
            Some(constraint) => {
                Tag::new(constraint.best(metadata.known_tags().iter().map(Tag::as_str))?)
            }
            None => Some(Tag::new(version)).filter(|tag| metadata.stands_in_for(tag))?,
        };
        let chosen = tag.to_string();
        Some((Target::Builtin(self.function, Some(tag)), chosen))
    }
}

#[derive(Clone, Debug)]
struct ExactImage {
    /// In full, with its prefix and tag.
    image: String,
    target: Target,
    /// Whether a container could run it too, so that turning off the built-ins affects it.
    is_published: bool,
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

impl Registry {
    /// A registry with no functions.
    pub fn new() -> Self {
        Self {
            entries: Vec::new(),
            exact_images: Vec::new(),
            open_prefixes: Vec::new(),
            has_builtins: true,
            default_prefix: DEFAULT_PREFIX.to_owned(),
            configs: Vec::new(),
        }
    }

    /// Builds in a function for the `image` of its metadata.yaml, or for its bare name if that has
    /// none. The function runs for the tags in `standsInFor`, or for every tag if none is listed.
    pub fn with(mut self, function: Function) -> Self {
        let metadata = function.docs().metadata().unwrap_or_default();
        let (prefix, name) = match metadata.image.rsplit_once('/') {
            Some(parts) => parts,
            None if metadata.image.is_empty() => ("", function.name()),
            None => ("", metadata.image.as_str()),
        };
        self.entries.push(Arc::new(Entry {
            function,
            image_name: name.to_owned(),
            prefixes: vec![prefix.to_owned()],
            metadata: metadata.into(),
        }));
        self
    }

    /// As [`with`](Self::with), for the function's name under each of these prefixes.
    pub fn with_under(mut self, prefixes: &[&str], function: Function) -> Self {
        self.entries.push(Arc::new(Entry {
            function,
            image_name: function.name().to_owned(),
            prefixes: prefixes.iter().map(|&prefix| prefix.to_owned()).collect(),
            metadata: OnceLock::new(),
        }));
        self
    }

    /// Runs a function for one more image, which is written in full with its prefix and tag.
    pub fn with_alias(self, image: &str, function: Function) -> Self {
        self.with_exact_image(image, Target::Builtin(function, None), true)
    }

    /// As [`with_alias`](Self::with_alias), for a name that no container registry has. It stays
    /// built in when the built-ins are [turned off](Self::with_builtins).
    pub fn with_unpublished(self, image: &str, function: Function) -> Self {
        self.with_exact_image(image, Target::Builtin(function, None), false)
    }

    /// Gives an image, written in full with its prefix and tag, to an executor of your own.
    pub fn with_executor(self, image: &str, executor: impl Executor + 'static) -> Self {
        self.with_exact_image(image, Target::Custom(Arc::new(executor)), false)
    }

    fn with_exact_image(mut self, image: &str, target: Target, is_published: bool) -> Self {
        self.exact_images.push(ExactImage {
            image: image.to_owned(),
            target,
            is_published,
        });
        self
    }

    /// Runs each built-in for its name under one more prefix, by today's rules whatever the tag.
    /// This is for images whose versions are not those that the functions know.
    pub fn with_any_tag_under(mut self, prefix: &str) -> Self {
        self.open_prefixes.push(prefix.to_owned());
        self
    }

    /// Keeps only the built-ins that pass a test.
    pub fn retain(mut self, keep: impl Fn(&Function) -> bool) -> Self {
        self.entries.retain(|entry| keep(&entry.function));
        self.exact_images.retain(|exact| match &exact.target {
            Target::Builtin(function, _) => keep(function),
            _ => true,
        });
        self
    }

    /// Sets whether images are built in without a config that says so. By default they are.
    pub fn with_builtins(self, has_builtins: bool) -> Self {
        Self {
            has_builtins,
            ..self
        }
    }

    /// Sets the prefix for an image without one.
    pub fn with_default_prefix(self, prefix: &str) -> Self {
        Self {
            default_prefix: prefix.trim_end_matches('/').to_owned(),
            ..self
        }
    }

    /// Sets the configs. Of two configs for one tag, the first counts.
    pub fn with_configs(self, configs: Vec<FunctionConfig>) -> Self {
        Self { configs, ..self }
    }

    /// The built-in functions, in the order that they were added.
    pub fn functions(&self) -> impl Iterator<Item = Function> {
        self.entries.iter().map(|entry| entry.function)
    }

    /// The built-in function of this name.
    pub fn named(&self, name: &str) -> Option<Function> {
        self.entry_named(name).map(|entry| entry.function)
    }

    fn entry_named(&self, name: &str) -> Option<&Entry> {
        let mut newest_first = self.entries.iter().rev().map(Arc::as_ref);
        newest_first.find(|entry| entry.function.name() == name)
    }

    /// The built-in for an image's prefix and name, whatever its tag and whatever runs it.
    pub fn function_behind(&self, image: &Image) -> Option<Function> {
        self.entries_for(image).next().map(|entry| entry.function)
    }

    /// Whether a container could run the image, as opposed to a name that only this host knows.
    pub fn is_published(&self, image: &Image) -> bool {
        self.exact_image(image)
            .is_none_or(|exact| exact.is_published)
            && !self.open_prefixes.contains(&image.prefix)
    }

    /// For an image that is not built in: a sentence about the built-in that it is nearly the name
    /// of, by its tag, its name or its prefix.
    pub fn near_miss(&self, image: &Image) -> Option<String> {
        if !self.has_builtins || image.digest.is_some() {
            return None;
        }
        let beside = self.entries.iter();
        let mut beside = beside.filter(|entry| self.is_under(image, &entry.prefixes));
        let tags = |entry: &Entry| match entry.metadata().stands_in_for.join(", ") {
            tags if tags.is_empty() => "every tag".to_owned(),
            tags => format!("the tags {tags}"),
        };
        let name = &image.name;
        if let Some(entry) = self.entries_for(image).next() {
            let tags = tags(entry);
            return Some(format!("`{name}` is built in, but only for {tags}"));
        }
        let names = beside.clone().map(|entry| entry.image_name.as_str());
        if let Some(nearest) = nearest_name(name, names) {
            let entry = beside.find(|entry| entry.image_name == nearest)?;
            return Some(format!(
                "`{name}` is not built in; did you mean `{nearest}`? That is built in for {}",
                tags(entry)
            ));
        }
        let entry = self
            .entries
            .iter()
            .find(|entry| entry.image_name == *name)?;
        Some(format!(
            "`{name}` is built in under {}, for {}; if {} is a mirror of that, say so with \
             --function-config",
            self.or_default(entry.prefixes.first()?),
            tags(entry),
            image.prefix
        ))
    }

    /// The image with the default prefix and `latest`, where it lacks them.
    pub fn expand(&self, image: &Image) -> Image {
        let mut expanded = image.clone();
        expanded.prefix = self.or_default(&image.prefix).to_owned();
        if image.tag.is_none() && image.digest.is_none() {
            expanded.tag = Some("latest".to_owned());
        }
        expanded
    }

    fn or_default<'a>(&'a self, prefix: &'a str) -> &'a str {
        if prefix.is_empty() {
            &self.default_prefix
        } else {
            prefix
        }
    }

    fn is_under(&self, image: &Image, prefixes: &[String]) -> bool {
        let wanted = self.or_default(&image.prefix);
        // Without a default prefix, a bare name still means the catalog's function.
        if wanted.is_empty() && prefixes.iter().any(|prefix| prefix == DEFAULT_PREFIX) {
            return true;
        }
        prefixes
            .iter()
            .any(|prefix| self.or_default(prefix) == wanted)
    }

    /// What runs an image and the tag that was chosen, or `None` if the image needs a container.
    /// A constraint takes the place of the image's tag and digest.
    ///
    /// As in Porch, a built-in comes before a binary.
    pub fn resolve(
        &self,
        image: &Image,
        constraint: Option<&Constraint>,
    ) -> Option<(Target, String)> {
        let version = image.version();
        let choose = |tags: &[String]| match constraint {
            Some(constraint) => constraint
                .best(tags.iter().map(String::as_str))
                .map(str::to_owned),
            None => tags.contains(&version).then(|| version.clone()),
        };
        let configs = || {
            self.configs.iter().filter(|config| {
                config.name == image.name && self.is_under(image, &config.prefixes)
            })
        };
        let configured_builtin = || {
            let mut builtins = configs().filter_map(|config| config.builtin.as_ref());
            builtins.find_map(|(function, tags)| {
                let chosen = choose(tags)?;
                let metadata = self.entry_named(function.name()).map(Entry::metadata);
                let known = Some(Tag::new(&chosen))
                    .filter(|tag| metadata.is_some_and(|own| own.stands_in_for(tag)));
                Some((Target::Builtin(*function, known), chosen))
            })
        };
        // The older config.yaml has an entry for each tag, so a constraint must see them all.
        let configured_binary = || {
            let binaries = || configs().filter_map(|config| config.binary.as_ref());
            let all_tags: Vec<String> = binaries().flat_map(|(_, tags)| tags.clone()).collect();
            let chosen = choose(&all_tags)?;
            let (path, _) = binaries().find(|(_, tags)| tags.contains(&chosen))?;
            Some((Target::Binary(path.clone()), chosen))
        };
        configured_builtin()
            .or_else(|| self.registered(image, constraint))
            .or_else(configured_binary)
    }

    fn registered(
        &self,
        image: &Image,
        constraint: Option<&Constraint>,
    ) -> Option<(Target, String)> {
        let version = image.version();
        if let Some(exact) = self.exact_image(image)
            && constraint.is_none()
            && (self.has_builtins || !exact.is_published)
        {
            return Some((exact.target.clone(), version));
        }
        if self.has_builtins && self.open_prefixes.contains(&image.prefix) && image.digest.is_none()
        {
            return Some((Target::Builtin(self.named(&image.name)?, None), version));
        }
        self.entries_for(image)
            .filter(|_| self.has_builtins)
            .find_map(|entry| entry.resolve(&version, constraint))
    }

    fn exact_image(&self, image: &Image) -> Option<&ExactImage> {
        let in_full = self.expand(image).to_string();
        self.exact_images
            .iter()
            .rfind(|exact| exact.image == in_full)
    }

    fn entries_for(&self, image: &Image) -> impl Iterator<Item = &Entry> {
        let newest_first = self.entries.iter().rev().map(Arc::as_ref);
        newest_first
            .filter(|entry| entry.image_name == image.name && self.is_under(image, &entry.prefixes))
    }
}
