use krm_sdk::kptfile::{Condition, ConditionStatus, Kptfile, Stage, Step};

use crate::object;

const KPTFILE: &str = "apiVersion: kpt.dev/v1
kind: Kptfile
metadata: {name: shop}
pipeline:
  mutators:
    - name: labels
      image: set-labels:v0.1 # pinned
";

#[test]
fn steps_are_upserted_by_name_or_by_content() {
    let mut kptfile = Kptfile::new(object(KPTFILE)).unwrap();
    let mut named = Step::image("set-labels:v0.2");
    named.name = Some("labels".into());
    for _ in 0..2 {
        kptfile.upsert_step(Stage::Mutators, &named, None).unwrap();
        kptfile
            .upsert_step(Stage::Mutators, &Step::image("first"), Some(0))
            .unwrap();
    }
    let expected = KPTFILE
        .replace("v0.1", "v0.2")
        .replace("    - name", "    - image: first\n    - name");
    assert_eq!(kptfile.object().to_yaml().unwrap(), expected);
}

#[test]
fn conditions_go_by_type() {
    let mut kptfile = Kptfile::new(object(KPTFILE)).unwrap();
    kptfile
        .set_condition(&Condition::new("Priced", ConditionStatus::True))
        .unwrap();
    kptfile
        .default_condition(&Condition::new("Priced", ConditionStatus::False))
        .unwrap();
    kptfile.ensure_readiness_gate("Priced").unwrap();
    kptfile.ensure_readiness_gate("Priced").unwrap();
    assert!(kptfile.is_condition_true("Priced").unwrap());
    assert_eq!(kptfile.decode().unwrap().info.readiness_gates.len(), 1);
    kptfile.remove_condition("Priced");
    assert_eq!(kptfile.conditions().unwrap(), []);
}

#[test]
fn decoding_is_strict() {
    let error = Kptfile::new(object(&KPTFILE.replace("image", "imgae")))
        .unwrap()
        .decode()
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("pipeline.mutators[0].imgae") && error.contains("`image`"),
        "{error}"
    );
}

#[test]
fn the_top_kptfile_is_the_one_nearest_the_root() {
    let mut items = [object(KPTFILE), object(&KPTFILE.replace("shop", "db"))];
    items[1].set_file("db/Kptfile", 0);
    assert_eq!(Kptfile::find(&items).unwrap().object().name(), "shop");
}

#[test]
fn the_kptfile_schema_file_is_current() {
    krm_sdk::schema::assert_file_is_current("kptfile.schema.json", &krm_sdk::schema::of_kptfile());
}
