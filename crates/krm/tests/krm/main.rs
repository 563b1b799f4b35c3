//! The `krm` command on folders of its own.

#![cfg(unix)]

mod applying;
mod containers;
mod environments;
mod examples;
mod external;
mod files;
mod generators;
mod generators_at_random;
mod kpt_commands;
mod landing_zone;
mod limits;
mod links;
mod lists;
mod loss;
mod modes;
mod pipelines;
mod policies;
mod reach;
mod refusals;
mod repository;
mod safety;
mod saved;
mod secrets;
mod stored;
mod verdicts;
mod ways_in;
mod ways_out;
mod when;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const KRM: &str = env!("CARGO_BIN_EXE_krm");

/// The two ways to label the folder `p` in place. The second needs `cargo test --workspace`.
const LABELLERS: [&str; 2] = [
    "krm eval p --image set-labels -- tier=web",
    "set-labels p --in-place tier=web",
];

const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\nstringData:\n  dsn: user=Otter5Lagoon;port=5432\n";

fn kptfile(pipeline: &str) -> String {
    let metadata = "{name: p, annotations: {config.kubernetes.io/local-config: 'true'}}";
    format!("apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {metadata}\npipeline: {pipeline}\n")
}

fn mutators(steps: &str) -> String {
    kptfile(&format!("{{mutators: [{steps}]}}"))
}

/// A step that runs a script, in which `items` is the list.
fn script(source: &str) -> String {
    format!(
        "{{image: starlark, configMap: {{source: {:?}}}}}",
        format!("items = ctx.resource_list['items']\n{source}")
    )
}

fn pod(name: &str) -> String {
    format!("apiVersion: v1\nkind: Pod\nmetadata:\n  name: {name}\n")
}

/// The folder `p`, in a temporary one.
struct Package(TempDir);

struct Run {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Run {
    #[track_caller]
    fn exits(self, code: i32, said: &str) -> Self {
        assert!(
            self.code == Some(code) && self.stderr.contains(said),
            "{:?}\n{}",
            self.code,
            self.stderr
        );
        self
    }
}

impl Package {
    fn new(files: &[(&str, &str)]) -> Self {
        let package = Self(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(name, text)| package.write(name, text));
        package
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("p").join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn files(&self) -> BTreeMap<String, String> {
        read_all(&self.path(""))
    }

    fn shell(&self, command: &str) -> Run {
        let path = format!(
            "{}:/usr/bin:/bin",
            Path::new(KRM).parent().unwrap().display()
        );
        let mut shell = Command::new("sh");
        let output = shell
            .args(["-c", command])
            .current_dir(&self.0)
            .env_clear()
            .env("PATH", path)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    fn render(&self, flags: &str) -> Run {
        self.shell(&format!("krm render p {flags}"))
    }

    /// A render that must fail and change nothing.
    #[track_caller]
    fn refuses(&self, flags: &str, said: &str) -> Run {
        let before = self.files();
        let run = self.render(flags).exits(1, said);
        assert_eq!(self.files(), before);
        run
    }
}

fn read_all(folder: &Path) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.file_type().unwrap().is_dir() {
            files.extend(
                read_all(&entry.path())
                    .into_iter()
                    .map(|(inner, text)| (format!("{name}/{inner}"), text)),
            );
        } else if let Ok(text) = std::fs::read_to_string(entry.path()) {
            files.insert(name, text);
        }
    }
    files
}
