//! From an entry's literals, files and env files to its data.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use krm_sdk::generated::OwnPackage;
use krm_sdk::yaml::nearest_name;
use krm_sdk::{Context, Error, KubeObject, Reach, Result};

use crate::config::{Entry, GenerateConfigMap};
use crate::configmap::{Data, Strings, is_config_map};

const BASE64_LINE: usize = 70;

/// The files that entries can name.
pub(crate) struct Files {
    /// What the config gives, by cleaned path. It wins over the disk.
    given: HashMap<String, Vec<u8>>,
    disk: Result<Reach>,
}

impl Files {
    pub(crate) fn gather(
        context: &Context,
        config: &GenerateConfigMap,
        items: &[KubeObject],
        package: &OwnPackage,
    ) -> Result<Self> {
        let mut files = Self {
            given: HashMap::new(),
            disk: Reach::of(context),
        };
        files.add(&config.contents, &config.binary_contents)?;
        let mut holders: HashMap<&str, Vec<&KubeObject>> = HashMap::new();
        for item in items {
            if is_config_map(item) && item.is_local_config() && package.has(item) {
                holders.entry(item.name()).or_default().push(item);
            }
        }
        for name in &config.contents_from {
            match *holders.get(name.as_str()).map_or(&[][..], Vec::as_slice) {
                [holder] => {
                    let data = Data::of(holder)?;
                    files
                        .add(&data.text, &data.binary)
                        .map_err(|error| error.about(holder))?;
                }
                ref found => {
                    return Err(Error::new(format!(
                        "contentsFrom `{name}` must name one ConfigMap of this package that has the annotation \
                         config.kubernetes.io/local-config: \"true\"; found {}",
                        found.len()
                    )));
                }
            }
        }
        Ok(files)
    }

    fn add(&mut self, text: &Strings, binary: &Strings) -> Result<()> {
        for (path, content) in text {
            self.given
                .entry(clean(path))
                .or_insert_with(|| content.clone().into_bytes());
        }
        for (path, encoded) in binary {
            let content = STANDARD.decode(encoded.split_whitespace().collect::<String>());
            let content = content
                .map_err(|_| Error::new(format!("the content of `{path}` is not valid base64")))?;
            self.given.entry(clean(path)).or_insert(content);
        }
        Ok(())
    }

    fn read(&self, path: &str) -> Result<Vec<u8>> {
        if let Some(content) = self.given.get(&clean(path)) {
            return Ok(content.clone());
        }
        let on_disk = self
            .disk
            .as_ref()
            .map_err(Error::clone)
            .and_then(|disk| disk.read(path.as_ref()));
        on_disk.map_err(|error| {
            let mut known: Vec<&str> = self.given.keys().map(String::as_str).collect();
            known.sort_unstable();
            let nearest = nearest_name(path, known).map(|near| format!(" (did you mean `{near}`?)")).unwrap_or_default();
            error.reword(|reason| format!(
                "no content for `{path}`{nearest}: {reason}; you can give it in `contents`, `binaryContents` or `contentsFrom`"
            ))
        })
    }

    pub(crate) fn data_of(&self, entry: &Entry) -> Result<Data> {
        let mut env_texts = Vec::new();
        for path in entry
            .envs
            .iter()
            .chain(&entry.env)
            .filter(|path| !path.is_empty())
        {
            let text = krm_sdk::input::text(&self.read(path)?).map(String::from);
            env_texts
                .push(text.map_err(|error| error.context(format_args!("the env file `{path}`")))?);
        }
        let mut pairs: Vec<_> = env_texts.iter().flat_map(|text| env_pairs(text)).collect();
        for source in &entry.literals {
            pairs.push(literal_pair(source)?);
        }
        let mut files = Vec::new();
        for source in &entry.files {
            let (key, path) = key_and_path(source)?;
            files.push((key, self.read(path)?));
        }
        pairs.extend(
            files
                .iter()
                .map(|(key, content)| (*key, content.as_slice())),
        );

        let mut data = Data::default();
        for (key, value) in pairs {
            check_key(key)?;
            if data.text.contains_key(key) || data.binary.contains_key(key) {
                return Err(Error::new(format!(
                    "configmap {} illegally repeats the key `{key}`",
                    entry.name
                )));
            }
            match std::str::from_utf8(value) {
                Ok(text) => data.text.insert(key.to_owned(), text.to_owned()),
                Err(_) => data.binary.insert(key.to_owned(), wrapped_base64(value)),
            };
        }
        Ok(data)
    }
}

fn clean(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match parts.last() {
            Some(&last) if part == ".." && last != ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    format!(
        "{}{}",
        if path.starts_with('/') { "/" } else { "" },
        parts.join("/")
    )
}

fn env_pairs(text: &str) -> impl Iterator<Item = (&str, &[u8])> {
    let lines = text.split('\n');
    let lines = lines.map(|line| line.strip_suffix('\r').unwrap_or(line).trim_start());
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with(['#', '=']));
    lines
        .map(|line| line.split_once('=').unwrap_or((line, "")))
        .map(|(key, value)| (key, value.as_bytes()))
}

fn literal_pair(source: &str) -> Result<(&str, &[u8])> {
    let pair = source.split_once('=').filter(|(key, _)| !key.is_empty());
    let (key, value) = pair.ok_or_else(|| {
        Error::new(format!(
            "invalid literal source {source}, expected key=value"
        ))
    })?;
    let unquoted = ['"', '\'']
        .into_iter()
        .find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    Ok((key, unquoted.unwrap_or(value).as_bytes()))
}

fn key_and_path(source: &str) -> Result<(&str, &str)> {
    match source.split('=').collect::<Vec<_>>()[..] {
        [path] if !path.is_empty() => Ok((
            path.trim_end_matches('/')
                .rsplit('/')
                .next()
                .unwrap_or(path),
            path,
        )),
        [key, path] if !key.is_empty() && !path.is_empty() => Ok((key, path)),
        _ => Err(Error::new(format!(
            "invalid file source \"{source}\", expected path or key=path"
        ))),
    }
}

fn check_key(key: &str) -> Result<()> {
    let has_fit_bytes = key
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    if has_fit_bytes && (1..=253).contains(&key.len()) && key != "." && !key.starts_with("..") {
        return Ok(());
    }
    Err(Error::new(format!(
        "`{key}` is not a valid ConfigMap key: use up to 253 letters, digits, `-`, `_` and `.`, and do not start with `..`"
    )))
}

/// The line breaks are part of kustomize's hash.
fn wrapped_base64(bytes: &[u8]) -> String {
    let encoded = STANDARD.encode(bytes);
    if encoded.len() < BASE64_LINE {
        return encoded;
    }
    encoded
        .as_bytes()
        .chunks(BASE64_LINE)
        .flat_map(|line| line.iter().copied().map(char::from).chain(['\n']))
        .collect()
}
