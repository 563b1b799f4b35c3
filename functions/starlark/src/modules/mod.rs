//! The modules that a script can load. None of them reaches the network or the disk.

mod base64;
mod csv;
mod hash;
mod json;
mod krmfn;
mod math;
mod re;
mod time;
mod unsupported;
mod yaml;

use starlark::environment::{FrozenModule, GlobalsBuilder};

pub(crate) use self::time::Time;
pub(crate) use self::unsupported::OpenApi;
use self::unsupported::Unsupported;
use crate::fault;

type Members = fn(&mut GlobalsBuilder);

/// The file that a script names, the symbol that it has, and its members if it works.
const MODULES: [(&str, &str, Option<Members>); 15] = [
    ("krmfn.star", "krmfn", Some(krmfn::members)),
    ("encoding/yaml.star", "yaml", Some(yaml::members)),
    ("encoding/json.star", "json", Some(json::members)),
    ("encoding/base64.star", "base64", Some(base64::members)),
    ("encoding/csv.star", "csv", Some(csv::members)),
    ("hash.star", "hash", Some(hash::members)),
    ("re.star", "re", Some(re::members)),
    ("math.star", "math", Some(math::members)),
    ("time.star", "time", Some(time::members)),
    ("http.star", "http", None),
    ("xlsx.star", "xlsx", None),
    ("zipfile.star", "ZipFile", None),
    ("html.star", "html", None),
    ("bsoup.star", "bsoup", None),
    ("geo.star", "geo", None),
];

pub(crate) fn load(path: &str) -> starlark::Result<FrozenModule> {
    let Some((file, symbol, members)) = MODULES.into_iter().find(|(file, ..)| *file == path) else {
        let working: Vec<_> = MODULES
            .iter()
            .filter(|(.., members)| members.is_some())
            .map(|(file, ..)| *file)
            .collect();
        return Err(fault(format!(
            "cannot load {path}: there is no such module; there are {}, and the path of a file starts with `./` or `../`",
            working.join(", ")
        )));
    };
    let mut builder = GlobalsBuilder::new();
    match members {
        Some(members) => builder.namespace_no_docs(symbol, members),
        None => builder.set(symbol, Unsupported(file.to_owned())),
    }
    Ok(FrozenModule::from_globals(&builder.build())?)
}
