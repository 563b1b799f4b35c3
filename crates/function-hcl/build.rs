//! Compiles the protocol with protox, so that no protoc is needed.

use std::path::PathBuf;

use protox::prost_reflect::prost_types::field_descriptor_proto::Type;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(
        out.join("v1beta1.proto"),
        std::fs::read_to_string("proto/v1.proto")?.replace("proto.v1;", "proto.v1beta1;"),
    )?;
    let mut compiler = protox::Compiler::new([&PathBuf::from("proto"), &out])?;
    compiler
        .include_imports(true)
        .open_files(["v1.proto", "v1beta1.proto"])?;
    std::fs::write(
        out.join("descriptors.bin"),
        compiler.encode_file_descriptor_set(),
    )?;

    // Google's types stay bytes, which is the same on the wire. src/wire.rs says why.
    let mut descriptors = compiler.file_descriptor_set();
    descriptors.file.retain(|file| file.name() == "v1.proto");
    let fields = descriptors
        .file
        .iter_mut()
        .flat_map(|file| &mut file.message_type)
        .flat_map(|message| &mut message.field);
    for field in fields.filter(|field| field.type_name().starts_with(".google.")) {
        field.set_type(Type::Bytes);
        field.type_name = None;
        // An empty Struct is not an absent one.
        field.proto3_optional = Some(true);
    }
    Ok(tonic_prost_build::configure()
        .build_client(false)
        .btree_map(".")
        .compile_fds(descriptors)?)
}
