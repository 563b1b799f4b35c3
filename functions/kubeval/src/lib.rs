//! Runs kubeconform with the defaults of kubeval.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items: [{apiVersion: example.org/v1, kind: Kiln}]
//! ";
//! let output = krm_sdk::run(&kubeval::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.errors[0].ends_with("could not find schema for Kiln"));
//! ```

mod kinds;

use krm_sdk::{Context, Function, Need, ResourceList, Result, Severity};

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::new(
    krm_sdk::docs!().with_schema(include_str!("../schema.json")),
    run,
)
.needing(&[Need::Files]);

fn run(context: &Context, list: &mut ResourceList) -> Result<()> {
    let mut unchecked = 0;
    kubeconform::check_with(context, list, |object, is_ignored| {
        unchecked += usize::from(kinds::is_of_config_connector(object));
        match is_ignored {
            Some(true) => None,
            // The Go function had a schema for it, so a package that passed there must not fail.
            _ if kinds::was_built_in(object) => Some(Severity::Warning),
            _ => Some(Severity::Error),
        }
    })?;
    if unchecked > 0 {
        list.results.warning(format!(
            "{unchecked} Config Connector resource(s) were not checked: kubeval v0.3 has their \
             schemas built in, and this function does not; add their CustomResourceDefinitions to \
             the package, or set `additional_schema_locations`"
        ));
    }
    Ok(())
}

#[test]
fn the_schema_file_is_current() {
    let schema = std::fs::read_to_string("../kubeconform/schema.json").unwrap();
    krm_sdk::schema::assert_file_is_current("schema.json", &schema);
}
