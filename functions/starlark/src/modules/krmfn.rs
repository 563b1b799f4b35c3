//! `krmfn.star`: tests of a resource's identity.

use starlark::environment::GlobalsBuilder;
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::values::dict::DictRef;

use crate::dialect::is_up_to_v0_5_0;
use crate::fault;

fn text<'v>(dict: &DictRef<'v>, key: &str) -> &'v str {
    dict.get_str(key)
        .and_then(|value| value.unpack_str())
        .unwrap_or_default()
}

fn metadata<'v>(resource: &DictRef<'v>, key: &str) -> &'v str {
    resource
        .get_str("metadata")
        .and_then(DictRef::from_value)
        .map_or("", |metadata| text(&metadata, key))
}

#[starlark_module]
pub(super) fn members(builder: &mut GlobalsBuilder) {
    fn match_gvk<'v>(
        resource: DictRef<'v>,
        api_version: &str,
        kind: &str,
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<bool> {
        if api_version.matches('/').count() > 1 {
            return Err(fault(format!(
                "match_gvk: `{api_version}` is not an apiVersion: it has more than one slash"
            )));
        }
        let matches = |wanted: &str, key| match wanted {
            "" => !is_up_to_v0_5_0(eval),
            _ => wanted == text(&resource, key),
        };
        Ok(matches(api_version, "apiVersion") && matches(kind, "kind"))
    }

    fn match_name<'v>(resource: DictRef<'v>, name: &str) -> starlark::Result<bool> {
        Ok(metadata(&resource, "name") == name)
    }

    fn match_namespace<'v>(resource: DictRef<'v>, namespace: &str) -> starlark::Result<bool> {
        Ok(metadata(&resource, "namespace") == namespace)
    }
}
