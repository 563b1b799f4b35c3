//! Which files a config may name, and whether it may use the network.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use krm_sdk::yaml::{Node, NodeRef};
use krm_sdk::{Context, Error, Need, Reach, Result};

pub(crate) struct Access {
    /// The folder that relative paths start from.
    base: PathBuf,
    /// What it may read, if there is a limit.
    reach: Option<Reach>,
    has_network: bool,
}

impl Access {
    /// A function that is built in runs on the user's machine because a Kptfile says so, and therefore
    /// reads no file outside the package's repository. As a program of its own it reads any path.
    pub(crate) fn of(context: &Context) -> Result<Self> {
        if !context.allows(Need::Files) {
            return Err(Error::new(
                "a chart is read from files, and this host does not allow that",
            ));
        }
        // Without a package, as when the items come from stdin, the working folder stands in for one.
        let working = std::env::current_dir()?;
        let reach = match context.is_own_program() {
            true => None,
            false => Some(Reach::new(
                context.folder().unwrap_or(&working),
                context.root_folder().unwrap_or(&working),
            )?),
        };
        Ok(Self {
            base: reach
                .as_ref()
                .map_or(working, |reach| reach.base().to_owned()),
            reach,
            has_network: context.allows(Need::Network),
        })
    }

    pub(crate) fn require_network(&self, purpose: &str) -> Result<()> {
        if self.has_network {
            return Ok(());
        }
        Err(Error::new(format!(
            "{purpose} needs the network; run with `--allow-network`"
        )))
    }

    /// The absolute path for `configHome`, from which helm would also load and run plugins.
    pub(crate) fn config_home(&self, written: &str) -> Result<PathBuf> {
        match self.reach {
            Some(_) => Err(Error::new(
                "`configHome` is refused while the function is built in, since helm runs the \
                 plugins that it finds there; remove it",
            )),
            None => Ok(self.base.join(written)),
        }
    }

    /// The absolute path for a path of the config, which need not exist.
    pub(crate) fn resolve(&self, written: &Path) -> Result<PathBuf> {
        match &self.reach {
            Some(reach) => reach.resolve(written),
            None => Ok(self.base.join(written)),
        }
    }

    /// Checks all that helm would read on behalf of a chart: it follows links, and the references
    /// in a values schema.
    pub(crate) fn check_chart(
        &self,
        context: &Context,
        chart: &Path,
        is_local: bool,
    ) -> Result<()> {
        if self.reach.is_none() {
            return Ok(());
        }
        let (mut folders, mut seen) = (vec![chart.to_owned()], HashSet::new());
        while let Some(folder) = folders.pop() {
            context.check_deadline()?;
            for entry in folder.read_dir()? {
                let written = entry?.path();
                // An archive that helm has unpacked has no links.
                let path = if is_local {
                    self.resolve(&written)?
                } else {
                    written.clone()
                };
                if path.is_dir() && seen.insert(path.clone()) {
                    folders.push(path);
                } else if path.is_file() && written.ends_with("values.schema.json") {
                    // helm has the better message for a schema that does not parse.
                    if let Ok(schema) = Node::parse(krm_sdk::input::read_file(&path)?) {
                        self.check_references(schema.view())?;
                    }
                }
            }
        }
        Ok(())
    }

    fn check_references(&self, schema: NodeRef<'_>) -> Result<()> {
        if let Some(target) = schema.get("$ref").and_then(NodeRef::as_str) {
            if is_url(target) {
                self.require_network(&format!("`$ref: {target}` in values.schema.json"))?;
            } else if target.starts_with("file:") || target.starts_with('/') {
                return Err(Error::new(format!(
                    "`$ref: {target}` in values.schema.json leads outside the package"
                )));
            }
        }
        let mut children = schema.items().chain(schema.pairs().map(|(_, value)| value));
        children.try_for_each(|child| self.check_references(child))
    }
}

pub(crate) fn is_url(text: &str) -> bool {
    text.starts_with("http://") || text.starts_with("https://")
}
