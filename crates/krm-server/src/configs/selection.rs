//! What this server makes of the FunctionConfigs of a cluster, which it trusts less than its files.

use std::path::Path;

use krm_core::KubeObject;
use krm_engine::{FunctionConfig, Registry};
use serde_json::{Value as Json, json};

/// What became of one FunctionConfig.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Verdict {
    Applied,
    /// Some of its images are left to the upstream, for this reason.
    LacksBinary(String),
    Invalid(String),
    /// It is gone for us, though finalizers still hold it.
    Deleted,
}

pub(super) struct Selection<'a> {
    pub(super) builtins: &'a Registry,
    pub(super) functions: Option<&'a Path>,
}

impl Selection<'_> {
    /// The configs to apply, and a verdict for each object.
    pub(super) fn select(&self, objects: &[&Json]) -> (Vec<FunctionConfig>, Vec<Verdict>) {
        let mut configs = Vec::new();
        let verdicts = objects.iter().map(|object| {
            if is_deleted(object) {
                return Verdict::Deleted;
            }
            let (config, verdict) = match self.read(object, objects) {
                Ok(read) => read,
                Err(fault) => return Verdict::Invalid(fault),
            };
            configs.push(config);
            verdict
        });
        let verdicts = verdicts.collect();
        (configs, verdicts)
    }

    fn read(&self, object: &Json, all: &[&Json]) -> Result<(FunctionConfig, Verdict), String> {
        // Porch follows this rule, and an image must not run differently here and upstream.
        let image = &object["spec"]["image"];
        let is_its_own = |other: &Json| {
            other["metadata"]["name"] == *image
                && other["spec"]["image"] == *image
                && !is_deleted(other)
        };
        if !is_its_own(object) && all.iter().any(|other| is_its_own(other)) {
            return Err(format!(
                "the FunctionConfig {image} is for the same image; edit that one"
            ));
        }
        check_names(&object["spec"])?;
        let folder = self.functions.unwrap_or(Path::new(""));
        let mut config = KubeObject::encode(&self.without_alias(object))
            .and_then(|object| self.builtins.read_config(&object, folder))
            .map_err(|error| error.finding().message.clone())?;
        let Some(reason) = config.binary().and_then(|path| self.why_not_run(path)) else {
            return Ok((config, Verdict::Applied));
        };
        let images = config.take_binary();
        let registry = self.builtins.clone().with_configs(vec![config.clone()]);
        let verdict = match images
            .iter()
            .find(|image| registry.resolve(image, None).is_none())
        {
            Some(image) => Verdict::LacksBinary(format!("{image} is not built in, and {reason}")),
            None => Verdict::Applied,
        };
        Ok((config, verdict))
    }

    /// In Porch, `id` can give one of its own Go functions a second name. No call for that comes here.
    fn without_alias(&self, object: &Json) -> Json {
        let is_built_in = |name: &Json| {
            name.as_str()
                .map(|name| self.builtins.named(name).is_some())
        };
        let mut object = object.clone();
        if is_built_in(&object["metadata"]["name"]) == Some(true)
            && is_built_in(&object["spec"]["goExecutor"]["id"]) == Some(false)
        {
            object["spec"]["goExecutor"] = json!({"tags": []});
        }
        object
    }

    /// One answer serves for a path that is absent and for one that leads out of the folder, so that
    /// a status tells nothing of the server's other files.
    fn why_not_run(&self, binary: &Path) -> Option<String> {
        let Some(folder) = self.functions else {
            return Some("the server has no --functions folder for its binary".to_owned());
        };
        let is_inside = match (binary.canonicalize(), folder.canonicalize()) {
            (Ok(binary), Ok(folder)) => binary.starts_with(folder) && is_program(&binary),
            _ => false,
        };
        let (binary, folder) = (binary.display(), folder.display());
        (!is_inside)
            .then(|| format!("{binary} is not a program inside --functions, which is {folder}"))
    }
}

fn check_names(spec: &Json) -> Result<(), String> {
    let mut prefixes = spec["prefixes"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Json::as_str);
    if spec["image"]
        .as_str()
        .is_some_and(|image| image.contains(['/', ':']))
    {
        return Err(
            "spec.image matches nothing; put its registry in `prefixes`, and its tag in `tags`"
                .to_owned(),
        );
    } else if let Some(prefix) = prefixes.find(|prefix| prefix.ends_with('/')) {
        return Err(format!(
            "the prefix {prefix} matches nothing; remove its last `/`"
        ));
    }
    Ok(())
}

fn is_program(file: &Path) -> bool {
    let Ok(metadata) = file.metadata() else {
        return false;
    };
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&metadata) & 0o111 == 0 {
        return false;
    }
    metadata.is_file()
}

fn is_deleted(object: &Json) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

#[cfg(test)]
mod tests {
    use krm_engine::{DEFAULT_PREFIX, Image, Target};

    use super::*;

    fn config(name: &str, image: &str, path: &str) -> Json {
        json!({
            "apiVersion": "config.porch.kpt.dev/v1alpha1", "kind": "FunctionConfig",
            "metadata": {"name": name},
            "spec": {"image": image, "prefixes": [""], "binaryExecutor": {"tags": ["v0.2"], "path": path}},
        })
    }

    /// The verdicts, and whether a binary runs `mine:v0.2`.
    fn select(functions: Option<&Path>, objects: &[&Json]) -> (Vec<Verdict>, bool) {
        let builtins = Registry::new().with_under(&[DEFAULT_PREFIX], set_labels::FUNCTION);
        let (configs, verdicts) = Selection {
            builtins: &builtins,
            functions,
        }
        .select(objects);
        let found = builtins
            .with_configs(configs)
            .resolve(&Image::parse("mine:v0.2").unwrap(), None);
        (verdicts, matches!(found, Some((Target::Binary(_), _))))
    }

    #[test]
    #[cfg(unix)]
    fn only_a_binary_inside_the_folder_runs() {
        let root = tempfile::tempdir().unwrap();
        let (folder, outside) = (
            root.path().join("functions"),
            root.path().join("functions-2"),
        );
        std::fs::create_dir(&folder).unwrap();
        for (file, mode) in [
            (folder.join("mine"), 0o755),
            (folder.join("text"), 0o644),
            (outside.clone(), 0o755),
        ] {
            std::fs::write(&file, "").unwrap();
            std::fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(mode))
                .unwrap();
        }
        std::os::unix::fs::symlink(root.path(), folder.join("up")).unwrap();
        for path in ["mine", folder.join("mine").to_str().unwrap()] {
            let selected = select(Some(&folder), &[&config("mine", "mine", path)]);
            assert_eq!(selected, (vec![Verdict::Applied], true));
            assert!(!select(None, &[&config("mine", "mine", path)]).1);
        }
        for path in [
            "absent",
            "text",
            ".",
            "../functions-2",
            "up/functions-2",
            outside.to_str().unwrap(),
        ] {
            let (verdicts, runs) = select(Some(&folder), &[&config("mine", "mine", path)]);
            assert!(
                matches!(verdicts[0], Verdict::LacksBinary(_)) && !runs,
                "{path}"
            );
        }
    }

    #[test]
    fn a_name_that_can_match_nothing_is_invalid_and_a_second_name_is_not() {
        let (verdicts, _) = select(None, &[&config("mine", "example.com/mine", "a")]);
        assert!(
            matches!(&verdicts[0], Verdict::Invalid(fault) if fault.contains("matches nothing"))
        );
        let mut aliased = config("set-labels", "set-labels", "a");
        aliased["spec"]["goExecutor"] = json!({"tags": ["v1"], "id": "our-labels"});
        assert_eq!(select(None, &[&aliased]).0, [Verdict::Applied]);
    }

    #[test]
    fn each_config_has_its_own_verdict() {
        let mut deleted = config("mine", "mine", "a");
        deleted["metadata"]["deletionTimestamp"] = json!("2030-01-01T00:00:00Z");
        let mut invalid = config("other", "other", "a");
        invalid["spec"]["goExecutor"] = json!({"tags": ["v1"]});
        let (covered, second) = (
            config("set-labels", "set-labels", "a"),
            config("b", "set-labels", "a"),
        );
        let expected = [
            Verdict::Deleted,
            Verdict::Invalid("`other` is not built in; set `id` to one of set-labels".to_owned()),
            Verdict::Applied,
            Verdict::Invalid(
                "the FunctionConfig \"set-labels\" is for the same image; edit that one".to_owned(),
            ),
        ];
        assert_eq!(
            select(None, &[&deleted, &invalid, &covered, &second]).0,
            expected
        );
    }
}
