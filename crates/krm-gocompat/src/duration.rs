//! Durations as Go writes and reads them, in nanoseconds.

const SECOND: u64 = 1_000_000_000;

/// Reads text such as `-1.5h` or `1h30m`. `None` if it is not one, or exceeds 292 years.
pub fn parse_duration(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total: i128 = 0;
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let unit = i128::from(match unit {
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => 60 * SECOND,
            "h" => 3600 * SECOND,
            _ => return None,
        });
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let fraction = &fraction[..fraction.len().min(18)];
        let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
        total =
            total.checked_add(digits.checked_mul(unit)? / 10_i128.pow(fraction.len() as u32))?;
        if after.is_empty() {
            return i64::try_from(if text.starts_with('-') { -total } else { total }).ok();
        }
        rest = after;
    }
}

/// Writes text such as `1h30m0s` or `1.5ms`.
pub fn format_duration(nanoseconds: i64) -> String {
    let decimal = |value: u64, unit: u64| {
        let width = unit.ilog10() as usize;
        let text = format!("{}.{:0width$}", value / unit, value % unit);
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    };
    let sign = if nanoseconds < 0 { "-" } else { "" };
    let length = nanoseconds.unsigned_abs();
    let minutes = length / (60 * SECOND);
    let seconds = decimal(length % (60 * SECOND), SECOND);
    match length {
        1..1_000 => format!("{sign}{length}ns"),
        1_000..1_000_000 => format!("{sign}{}µs", decimal(length, 1_000)),
        1_000_000..SECOND => format!("{sign}{}ms", decimal(length, 1_000_000)),
        _ if minutes == 0 => format!("{sign}{seconds}s"),
        _ if minutes < 60 => format!("{sign}{minutes}m{seconds}s"),
        _ => format!("{sign}{}h{}m{seconds}s", minutes / 60, minutes % 60),
    }
}

#[test]
fn durations_round_trip() {
    for text in [
        "0s",
        "7ns",
        "2µs",
        "1.5ms",
        "-1.5s",
        "10s",
        "2m0s",
        "1h30m0s",
        "100h0m0.01s",
    ] {
        assert_eq!(
            parse_duration(text).map(format_duration).as_deref(),
            Some(text)
        );
    }
    assert_eq!(parse_duration(".5h"), parse_duration("30m"));
    assert_eq!(
        ["", "1", "h", "1d", "1.2.3s", "9999999h"].map(parse_duration),
        [None; 6]
    );
}
