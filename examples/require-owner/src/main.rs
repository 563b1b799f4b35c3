use krm_sdk::{Context, KubeObject, Result, Results, Runner};

#[derive(serde::Deserialize)]
struct RequireOwner {
    /// The owner of a resource that names none.
    owner: String,
    /// The other owners that are allowed.
    #[serde(default)]
    others: Vec<String>,
}

impl Runner for RequireOwner {
    fn run(&self, _: &Context, items: &mut [KubeObject], results: &mut Results) -> Result<()> {
        for item in items.iter_mut().filter(|item| !item.is_local_config()) {
            match item.label("owner") {
                None => item.set_label("owner", &self.owner)?,
                Some(owner)
                    if owner == self.owner || self.others.iter().any(|other| other == owner) => {}
                Some(owner) => {
                    results
                        .error(format!("unknown owner `{owner}`"))
                        .at(item, "metadata.labels.owner");
                }
            }
        }
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    krm_sdk::main(krm_sdk::runner::<RequireOwner>(), krm_sdk::docs!())
}

#[test]
fn golden() {
    krm_sdk::assert_golden!(krm_sdk::runner::<RequireOwner>(), "testdata");
}
