//! The parts of a text such as `registry.example:5000/team/app:1.0@sha256:...`.

pub(crate) struct Reference<'a> {
    /// With the registry.
    pub(crate) name: &'a str,
    pub(crate) tag: Option<&'a str>,
    /// All that follows the name: the tag and the digest, with their separators.
    pub(crate) version: &'a str,
}

impl<'a> Reference<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        let tagged = text.split('@').next().unwrap_or(text);
        // A colon before the first slash is a registry's port.
        let path_start = tagged.find('/').unwrap_or(0);
        let colon = tagged[path_start..]
            .find(':')
            .map(|colon| path_start + colon);
        let (name, version) = text.split_at(colon.unwrap_or(tagged.len()));
        Self {
            name,
            tag: colon.map(|colon| &tagged[colon + 1..]),
            version,
        }
    }

    /// The name without the parts that a container runtime adds by itself.
    pub(crate) fn name_on_docker_hub(&self) -> &'a str {
        self.name
            .trim_start_matches("docker.io/")
            .trim_start_matches("library/")
    }

    /// The name without the registry and the path, which a mirror keeps.
    pub(crate) fn short_name(&self) -> &'a str {
        self.name.rsplit('/').next().unwrap_or(self.name)
    }
}
