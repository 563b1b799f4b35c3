//! Floats as Go prints them.

/// `%g`: the shortest digits that read back as the value, with an exponent below 1e-4 and from 1e+06.
pub fn format_float(value: f64) -> String {
    let scientific = format!("{value:e}");
    match split_exponent(&scientific) {
        Some((_, -4..6)) | None => value.to_string(),
        Some(_) => with_go_exponent(&scientific),
    }
}

/// `%e`: six decimals and an exponent.
pub fn format_exponent(value: f64) -> String {
    with_go_exponent(&format!("{value:.6e}"))
}

fn with_go_exponent(scientific: &str) -> String {
    match split_exponent(scientific) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => scientific.to_owned(),
    }
}

fn split_exponent(scientific: &str) -> Option<(&str, i32)> {
    let (digits, exponent) = scientific.split_once('e')?;
    Some((digits, exponent.parse().ok()?))
}

#[test]
fn floats_switch_to_an_exponent_where_go_does() {
    let printed = [0.0, 0.0001, 0.00001, 999999.0, 1e6, -1234567.5, 1e100].map(format_float);
    assert_eq!(
        printed,
        [
            "0",
            "0.0001",
            "1e-05",
            "999999",
            "1e+06",
            "-1.2345675e+06",
            "1e+100"
        ]
    );
    assert_eq!(format_exponent(1.5), "1.500000e+00");
}
