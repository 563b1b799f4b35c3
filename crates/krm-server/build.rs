//! Compiles the protocol for `tests/protocol.rs`, which compares the result with `src/generated`.
//!
//! Only tests turn on the feature `compile-protocol`, so an install does not build the compiler.

#[cfg(feature = "compile-protocol")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler
        .include_source_info(true)
        .open_file("evaluator.proto")?;
    let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(
        out.join("descriptors.bin"),
        compiler.encode_file_descriptor_set(),
    )?;
    Ok(tonic_prost_build::configure()
        .build_transport(false)
        .compile_fds(compiler.file_descriptor_set())?)
}

#[cfg(not(feature = "compile-protocol"))]
fn main() {
    println!("cargo::rerun-if-changed=build.rs");
}
