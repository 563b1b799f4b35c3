//! The `fn-hcl-tools` command on folders of its own.

#![cfg(unix)]

mod fmt;
mod module;
mod render;

use std::path::{Path, PathBuf};
use std::process::Command;

struct Folder(tempfile::TempDir);

struct Run {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn run(&self, arguments: &str) -> Run {
        let tools = Path::new(env!("CARGO_BIN_EXE_fn-hcl-tools"));
        let mut shell = Command::new("sh");
        let output = shell
            .arg("-c")
            .arg(format!("\"$0\" {arguments}"))
            .arg(tools)
            .current_dir(&self.0)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    fn passes(&self, arguments: &str) -> Run {
        let run = self.run(arguments);
        assert_eq!(run.code, Some(0), "{}", run.stderr);
        run
    }

    #[track_caller]
    fn fails(&self, arguments: &str, said: &str) {
        let run = self.run(arguments);
        assert!(
            run.code == Some(1) && run.stderr.contains(said),
            "{:?}\n{}",
            run.code,
            run.stderr
        );
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn every_failure_is_exit_code_1() {
    let folder = Folder::new(&[]);
    folder.fails("analyze a b", "Error: unexpected argument 'b'");
    folder.fails(
        "extract-crds --output-dir x crds.yaml",
        "Error: extract-crds is left out",
    );
    assert!(
        folder
            .passes("version")
            .stdout
            .starts_with(concat!("Version     ", env!("CARGO_PKG_VERSION")))
    );
    assert!(folder.passes("").stdout.contains("render"));
}
