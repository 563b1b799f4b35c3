//! The places in which to look for a schema, and the names of their files.

use std::path::PathBuf;

use krm_sdk::{Context, Need};

/// What follows a location that names a folder.
const FOLDER_LAYOUT: &str = "/{{.NormalizedKubernetesVersion}}-standalone{{.StrictSuffix}}/{{.ResourceKind}}{{.KindSuffix}}.json";

pub(crate) enum Location {
    BuiltIn,
    Files(Template),
}

impl Location {
    pub(crate) fn parse(text: &str, context: &Context) -> Result<Self, String> {
        let path = match text
            .split_once("://")
            .map(|(scheme, rest)| (scheme.to_ascii_lowercase(), rest))
        {
            None => text,
            Some((scheme, path)) if scheme == "file" => crate::file_url::to_path(path),
            Some((scheme, _)) if scheme == "http" || scheme == "https" => {
                return Err(
                    "this function has no HTTP client; download the schemas and give their path, \
                            or add the CustomResourceDefinitions to the package"
                        .to_owned(),
                );
            }
            Some(_) => return Err("a location is `default`, a path or a file:// URL".to_owned()),
        };
        // The Go function's image keeps its schemas in /jsonschema.
        if text == "default" || path.trim_end_matches('/') == "/jsonschema" {
            return Ok(Self::BuiltIn);
        }
        if !context.allows(Need::Files) {
            return Err(
                "schema files cannot be read where this function runs; use `default`, \
                        and add the CustomResourceDefinitions to the package"
                    .to_owned(),
            );
        }
        let mut parts = parse_parts(path)?;
        if !path.ends_with("json") {
            parts.extend(parse_parts(FOLDER_LAYOUT)?);
        }
        Ok(Self::Files(Template(parts)))
    }
}

pub(crate) struct Template(Vec<Part>);

enum Part {
    Text(String),
    StrictSuffix,
    Kind,
    Version,
    Group,
    KindSuffix,
}

fn parse_parts(mut text: &str) -> Result<Vec<Part>, String> {
    let mut parts = Vec::new();
    while let Some((before, rest)) = text.split_once("{{") {
        let (variable, after) = rest.split_once("}}").ok_or("`{{` is not closed")?;
        parts.push(Part::Text(before.to_owned()));
        parts.push(match variable.trim() {
            ".NormalizedKubernetesVersion" => Part::Text("master".to_owned()),
            ".StrictSuffix" => Part::StrictSuffix,
            ".ResourceKind" => Part::Kind,
            ".ResourceAPIVersion" => Part::Version,
            ".Group" => Part::Group,
            ".KindSuffix" => Part::KindSuffix,
            other => {
                return Err(format!(
                    "unknown variable `{other}`; there are .NormalizedKubernetesVersion, .StrictSuffix, \
                     .ResourceKind, .ResourceAPIVersion, .Group and .KindSuffix"
                ));
            }
        });
        text = after;
    }
    parts.push(Part::Text(text.to_owned()));
    Ok(parts)
}

impl Template {
    /// The file for a kind. There is none for names that would lead to another folder.
    pub(crate) fn path(&self, api_version: &str, kind: &str, is_strict: bool) -> Option<PathBuf> {
        let (group, version) = api_version
            .split_once('/')
            .unwrap_or((api_version, api_version));
        if [group, version, kind]
            .iter()
            .any(|name| *name == ".." || name.contains(['/', '\\', '\0']))
        {
            return None;
        }
        let short_group = group.split('.').next().unwrap_or(group);
        let parts = self.0.iter().map(|part| match part {
            Part::Text(text) => text.clone(),
            Part::StrictSuffix => if is_strict { "-strict" } else { "" }.to_owned(),
            Part::Kind => kind.to_lowercase(),
            Part::Version => version.to_owned(),
            Part::Group => group.to_owned(),
            Part::KindSuffix if api_version.contains('/') => {
                format!("-{short_group}-{version}").to_lowercase()
            }
            Part::KindSuffix => format!("-{short_group}").to_lowercase(),
        });
        Some(parts.collect::<String>().into())
    }
}
