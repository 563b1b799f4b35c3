//! What the host gives a function for one call.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use krm_yaml::NodeRef;

use crate::host::{Allowed, Bases};
use crate::{Error, KubeObject, Need, Result, Tag};

/// The name of the ConfigMap that kpt makes of `key=value` arguments.
pub(crate) const ARGUMENTS_NAME: &str = "function-input";

type LogSink = dyn Fn(&str) + Send + Sync;

/// What the host provides for one call. A function that takes its log and its time limit from here can also run inside
/// another process.
#[derive(Clone, Default)]
pub struct Context {
    config: Option<KubeObject>,
    tag: Option<Tag>,
    log: Option<Arc<LogSink>>,
    deadline: Option<Instant>,
    cancelled: Option<Arc<AtomicBool>>,
    environment: Arc<[(String, String)]>,
    /// `None` grants everything, as a function has it when it runs as a program of its own.
    granted: Option<Arc<[Need]>>,
    folder: Option<Arc<Path>>,
    root_folder: Option<Arc<Path>>,
    bases: Option<Arc<dyn Bases>>,
    is_own_program: bool,
    allowed: Allowed,
    unselected: Arc<[KubeObject]>,
}

impl Context {
    /// A context with no config, tag or deadline, which logs to stderr.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the config. [`execute`](crate::execute) does that from the list.
    #[must_use]
    pub fn with_config(self, config: Option<KubeObject>) -> Self {
        Self { config, ..self }
    }

    /// Gives a function that has [`Need::Unselected`] the resources that its step leaves out.
    #[must_use]
    pub fn with_unselected(self, unselected: impl IntoIterator<Item = KubeObject>) -> Self {
        Self {
            unselected: unselected.into_iter().collect(),
            ..self
        }
    }

    /// The resources that the step's selectors leave out. Only a built-in function that has
    /// [`Need::Unselected`] gets any.
    pub fn unselected(&self) -> &[KubeObject] {
        &self.unselected
    }

    /// Asks for the rules of an image tag.
    #[must_use]
    pub fn with_tag(self, tag: Tag) -> Self {
        Self {
            tag: Some(tag),
            ..self
        }
    }

    /// Sends each line of the log to `sink`, without its line break.
    #[must_use]
    pub fn with_log(self, sink: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self {
            log: Some(Arc::new(sink)),
            ..self
        }
    }

    /// Sets the time by which the function should have ended.
    #[must_use]
    pub fn with_deadline(self, deadline: Instant) -> Self {
        Self {
            deadline: Some(deadline),
            ..self
        }
    }

    /// Gives it a flag that the host sets when it no longer wants the answer.
    #[must_use]
    #[doc(hidden)]
    pub fn with_cancellation(self, cancelled: Arc<AtomicBool>) -> Self {
        Self {
            cancelled: Some(cancelled),
            ..self
        }
    }

    /// Sets the environment variables that the function may see. By default there are none.
    #[must_use]
    #[doc(hidden)]
    pub fn with_environment(self, variables: impl IntoIterator<Item = (String, String)>) -> Self {
        Self {
            environment: variables.into_iter().collect(),
            ..self
        }
    }

    /// Grants these needs, and no others. By default everything is granted.
    #[must_use]
    #[doc(hidden)]
    pub fn with_grants(self, granted: impl IntoIterator<Item = Need>) -> Self {
        Self {
            granted: Some(granted.into_iter().collect()),
            ..self
        }
    }

    /// Sets the folder of the package that the function runs on.
    #[must_use]
    #[doc(hidden)]
    pub fn with_folder(self, folder: PathBuf) -> Self {
        Self {
            folder: Some(folder.into()),
            ..self
        }
    }

    /// Sets the folder that the paths of a config must not leave.
    #[must_use]
    #[doc(hidden)]
    pub fn with_root_folder(self, folder: PathBuf) -> Self {
        Self {
            root_folder: Some(folder.into()),
            ..self
        }
    }

    /// Lets a function have other packages rendered.
    #[must_use]
    #[doc(hidden)]
    pub fn with_bases(self, bases: Arc<dyn Bases>) -> Self {
        Self {
            bases: Some(bases),
            ..self
        }
    }

    /// What renders other packages, if the host can.
    #[doc(hidden)]
    pub fn bases(&self) -> Option<&dyn Bases> {
        self.bases.as_deref()
    }

    /// Lowers the faults with these codes to warnings.
    #[must_use]
    #[doc(hidden)]
    pub fn with_allowed(self, allowed: Allowed) -> Self {
        Self { allowed, ..self }
    }

    /// The codes that the host lowers to warnings.
    #[doc(hidden)]
    pub fn allowed(&self) -> Allowed {
        self.allowed
    }

    /// Notes that the function is the whole program.
    #[must_use]
    #[doc(hidden)]
    pub fn as_own_program(self) -> Self {
        Self {
            is_own_program: true,
            ..self
        }
    }

    /// Whether the function is the whole program, which the user has started or allowed to start.
    pub fn is_own_program(&self) -> bool {
        self.is_own_program
    }

    /// Whether the host grants a need. A [`Function`](crate::Function) gets only what it asks for.
    pub fn allows(&self, need: Need) -> bool {
        self.granted
            .as_ref()
            .is_none_or(|granted| granted.contains(&need))
    }

    /// The folder of the package, as an absolute path, if the host runs the function on one.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// The package's git repository, or else the top package of the run, unless the user has named
    /// another folder. It is [`folder`](Self::folder) or lies above it. A function that reads the
    /// files which its config names should stay inside it, as `krm_sdk::Reach` does.
    pub fn root_folder(&self) -> Option<&Path> {
        self.root_folder.as_deref().or(self.folder())
    }

    /// The environment variables. Prefer these to the process's, which may be a server's.
    pub fn environment(&self) -> &[(String, String)] {
        &self.environment
    }

    /// The config as it came, unless it stands for none: `{}`, or what `kpt fn eval` sends for no arguments.
    pub fn config(&self) -> Option<&KubeObject> {
        self.config.as_ref().filter(|config| {
            let has_no_arguments = config.is("", "ConfigMap")
                && config.name() == ARGUMENTS_NAME
                && config
                    .root()
                    .get("data")
                    .is_none_or(|data| data.is_null() || data.is_mapping() && data.is_empty());
            !has_no_arguments && !NodeRef::is_empty(config.root())
        })
    }

    /// As [`config`](Self::config), but including the empty ConfigMap that `kpt fn eval` sends for
    /// no arguments, so that an error can name the key that is missing.
    pub fn raw_config(&self) -> Option<&KubeObject> {
        self.config
            .as_ref()
            .filter(|config| !config.root().is_empty())
    }

    /// The entries of the config's `data`, whatever its kind, for a function whose keys are not known in advance.
    pub fn config_data(&self) -> Result<Vec<(&str, NodeRef<'_>)>> {
        let data = self
            .config()
            .and_then(|config| Some((config, config.at("data").filter(|data| !data.is_null())?)));
        match data {
            Some((config, data)) if !data.is_mapping() => Err(Error::new(format!(
                "`data` must be a map, but is {}",
                data.kind()
            ))
            .at(config, "data")),
            _ => Ok(data
                .into_iter()
                .flat_map(|(_, data)| data.pairs())
                .filter_map(|(key, value)| Some((key.text()?, value)))
                .collect()),
        }
    }

    /// The image tag that the function stands in for. Without one, today's rules apply.
    pub fn tag(&self) -> Option<&Tag> {
        self.tag.as_ref()
    }

    /// Whether the tag [is in](Tag::is_in) a line such as `v0.1`, or is exactly a release such as `v0.1.1`.
    pub fn tag_is_in(&self, line: &str) -> bool {
        self.tag.as_ref().is_some_and(|tag| tag.is_in(line))
    }

    /// Writes a line to the log. Prefer [`Results`](crate::Results) for what a user must see.
    pub fn log(&self, line: impl fmt::Display) {
        match &self.log {
            Some(sink) => sink(&line.to_string()),
            // A closed stderr is no reason to fail.
            None => drop(writeln!(std::io::stderr(), "{line}")),
        }
    }

    /// The time by which the function should have ended.
    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// Fails once the deadline has passed, or the call is cancelled. Call it in a loop that may run long.
    pub fn check_deadline(&self) -> Result<()> {
        match self.deadline {
            Some(deadline) if Instant::now() >= deadline => {
                Err(Error::new("the function ran past its deadline"))
            }
            _ if self
                .cancelled
                .as_ref()
                .is_some_and(|flag| flag.load(Ordering::Relaxed)) =>
            {
                Err(Error::new("the call was cancelled"))
            }
            _ => Ok(()),
        }
    }

    /// Calls `look` until it gives a value or an error, or [`check_deadline`](Self::check_deadline) fails.
    ///
    /// `look` is told how long it should wait before it gives `None`. That time starts short, so a
    /// quick answer is seen at once.
    pub fn wait_for<T>(&self, mut look: impl FnMut(Duration) -> Result<Option<T>>) -> Result<T> {
        const LONGEST_PAUSE: Duration = Duration::from_millis(10);
        let mut pause = Duration::from_micros(40);
        loop {
            self.check_deadline()?;
            if let Some(found) = look(pause)? {
                return Ok(found);
            }
            pause = LONGEST_PAUSE.min(pause * 4);
        }
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("tag", &self.tag)
            .field("deadline", &self.deadline)
            .finish_non_exhaustive()
    }
}
