//! The files of a new crate. In a template, a word such as `@NAME@` stands for a value.

use krm_package::NewFolder;

use super::{Kind, Name, Sdk};

/// Pairs of a file's path in the new crate and its template in one folder of `templates/`.
macro_rules! templates {
    ($folder:literal: $($path:literal),+) => {
        &[$(($path, include_str!(concat!("../../templates/", $folder, "/", $path, ".in")))),+]
    };
}

type Templates = &'static [(&'static str, &'static str)];

const COMMON: Templates = templates!("common":
    ".dockerignore", ".gitignore", "Cargo.toml", "Dockerfile", "README.md", "metadata.yaml",
    "passwd", "src/main.rs", "tests/golden.rs", "example/Kptfile", "example/app.yaml",
    "example/config.yaml", "testdata/basic/app.yaml", "testdata/basic/_fnconfig.yaml"
);

const OWN_KRM: Templates = templates!("own-krm":
    "krm/Cargo.toml", "krm/src/main.rs", "krm/example/Kptfile", "krm/example/app.yaml"
);

/// What differs between the kinds of function.
struct Variant {
    templates: Templates,
    summary: &'static str,
    /// `mutator` or `validator`, as a Kptfile and a catalog call the function.
    stage: &'static str,
    /// The SDK's word for the trait that the config implements.
    form: &'static str,
    /// The one field of the config, and a value for it.
    field: (&'static str, &'static str),
}

fn variant(kind: Kind) -> Variant {
    match kind {
        Kind::Transformer => Variant {
            templates: templates!("transformer": "src/lib.rs", "testdata/basic/_expected.snap"),
            summary: "Gives each resource a label that says who owns it.",
            stage: "mutator",
            form: "runner",
            field: ("owner", "tides"),
        },
        Kind::Validator => Variant {
            templates: templates!("validator":
                "src/lib.rs", "testdata/basic/_expected.snap", "testdata/missing/app.yaml",
                "testdata/missing/_fnconfig.yaml", "testdata/missing/_expected.snap"
            ),
            summary: "Checks that each resource has a label.",
            stage: "validator",
            form: "runner",
            field: ("label", "app"),
        },
        Kind::Generator => Variant {
            templates: templates!("generator": "src/lib.rs", "testdata/basic/_expected.snap"),
            summary: "Adds a ServiceAccount to a package.",
            stage: "mutator",
            form: "generator",
            field: ("account", "deployer"),
        },
    }
}

/// Each file of the new crate, with its text.
pub(super) fn files(name: &Name, kind: Kind, sdk: &Sdk, has_own_krm: bool) -> NewFolder {
    let variant = variant(kind);
    let (own_krm, members): (Templates, _) = if has_own_krm {
        (OWN_KRM, r#"["krm"]"#)
    } else {
        (&[], "[]")
    };
    let values = [
        ("@NAME@", name.as_str()),
        ("@CRATE@", &name.as_crate()),
        ("@TYPE@", &name.as_type()),
        ("@SUMMARY@", variant.summary),
        ("@STAGE@", variant.stage),
        ("@FORM@", variant.form),
        ("@FIELD@", variant.field.0),
        ("@VALUE@", variant.field.1),
        ("@MEMBERS@", members),
        ("@SDK@", &sdk.source_of("krm-sdk")),
        ("@KRM@", &sdk.source_of("krm")),
    ];
    let mut folder = NewFolder::default();
    for (path, template) in [COMMON, variant.templates, own_krm].concat() {
        let mut text = template.to_owned();
        for (word, value) in values {
            text = text.replace(word, value);
        }
        folder.add(path, text);
    }
    folder
}
