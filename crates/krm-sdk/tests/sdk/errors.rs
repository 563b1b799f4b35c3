use krm_sdk::Error;

use crate::object;

fn failure() -> krm_sdk::Result<()> {
    Err(Error::new("too hot").at(&object("kind: Kiln"), "heat"))
}

#[test]
fn the_question_mark_converts_our_error() {
    let in_anyhow = || -> anyhow::Result<()> { Ok(failure()?) };
    let in_box = || -> Result<(), Box<dyn std::error::Error + Send + Sync>> { Ok(failure()?) };
    let text = failure().unwrap_err().to_string();
    assert_eq!(in_anyhow().unwrap_err().to_string(), text);
    assert_eq!(in_box().unwrap_err().to_string(), text);
}

#[test]
fn an_error_comes_back_with_its_field_or_its_causes() {
    let boxed: Box<dyn std::error::Error> = failure().unwrap_err().into();
    assert!(Error::from_boxed(boxed).finding().field.is_some());
    let chain = anyhow::anyhow!("no fuel").context("cannot fire");
    assert_eq!(Error::from_boxed(chain).to_string(), "cannot fire: no fuel");
}
