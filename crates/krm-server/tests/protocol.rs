//! The files in `src/generated` are what `proto/evaluator.proto` compiles to.

use std::fs;
use std::path::Path;

#[test]
fn the_generated_files_are_up_to_date() {
    for name in ["evaluator.rs", "descriptors.bin"] {
        let compiled = Path::new(env!("OUT_DIR")).join(name);
        let committed = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("src/generated")
            .join(name);
        assert!(
            fs::read(&compiled).unwrap() == fs::read(&committed).unwrap(),
            "{name} is out of date. Run: cp {} {}",
            compiled.display(),
            committed.display()
        );
    }
}
