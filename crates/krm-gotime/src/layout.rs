//! Go's layouts, which show how 2 January 2006 at 15:04:05 would look.

use jiff::ZonedDateTime;

pub(super) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub(super) const WEEKDAYS: [&str; 7] = [
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
    "Sunday",
];

/// Of two with the same start, the longer comes first.
const FIELDS: [&str; 33] = [
    "January",
    "Jan",
    "Monday",
    "Mon",
    "MST",
    "2006",
    "002",
    "01",
    "02",
    "03",
    "04",
    "05",
    "06",
    "15",
    "1",
    "2",
    "__2",
    "_2",
    "3",
    "4",
    "5",
    "PM",
    "pm",
    "-07:00:00",
    "-070000",
    "-07:00",
    "-0700",
    "-07",
    "Z07:00:00",
    "Z070000",
    "Z07:00",
    "Z0700",
    "Z07",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Field(&'static str),
    /// `.000` or `,999`, with any number of digits.
    Fraction(&'a str),
    Literal(char),
}

pub(super) fn tokens(mut layout: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let first = layout.chars().next()?;
        let fits = |field: &&str| match (layout.strip_prefix(*field), *field) {
            (Some(rest), "Jan" | "Mon") => !rest.starts_with(|c: char| c.is_ascii_lowercase()),
            (Some(rest), "_2") => !rest.starts_with("006"),
            (rest, _) => rest.is_some(),
        };
        let digits = layout
            .strip_prefix(['.', ','])
            .and_then(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
        let is_fraction = |digits: &&str| {
            !digits.is_empty()
                && ['0', '9']
                    .iter()
                    .any(|&own| digits.chars().all(|c| c == own))
        };
        let (token, length) = match (FIELDS.into_iter().find(fits), digits.filter(is_fraction)) {
            (Some(field), _) => (Token::Field(field), field.len()),
            (_, Some(digits)) => (Token::Fraction(&layout[..=digits.len()]), digits.len() + 1),
            _ => (Token::Literal(first), first.len_utf8()),
        };
        layout = &layout[length..];
        Some(token)
    })
}

/// Writes a time by a layout, which shows how 2 January 2006 at 15:04:05 would look.
pub fn format(time: &ZonedDateTime, layout: &str) -> String {
    let spell = |token| match token {
        Token::Literal(c) => c.to_string(),
        Token::Field(field) => format_field(time, field),
        Token::Fraction(model) => {
            let digits = format!("{}{:09}", &model[..1], time.subsec_nanosecond());
            let digits = &digits[..model.len().min(digits.len())];
            if model.ends_with('9') {
                digits.trim_end_matches('0').trim_end_matches(['.', ','])
            } else {
                digits
            }
            .to_owned()
        }
    };
    tokens(layout).map(spell).collect()
}

fn format_field(time: &ZonedDateTime, field: &str) -> String {
    let month = MONTHS[time.month() as usize - 1];
    let weekday = WEEKDAYS[time.weekday().to_monday_zero_offset() as usize];
    let number = match field {
        "January" => return month.to_owned(),
        "Jan" => return month[..3].to_owned(),
        "Monday" => return weekday.to_owned(),
        "Mon" => return weekday[..3].to_owned(),
        "PM" => return if time.hour() < 12 { "AM" } else { "PM" }.to_owned(),
        "pm" => return if time.hour() < 12 { "am" } else { "pm" }.to_owned(),
        // A zone that is only an offset has no abbreviation.
        "MST" if time.time_zone().iana_name().is_none() => return format_offset(time, "-0700"),
        "MST" => {
            let zone = time.time_zone().to_offset_info(time.timestamp());
            return zone.abbreviation().to_owned();
        }
        "2006" if time.year() < 0 => return format!("-{:04}", time.year().abs()),
        "2006" => time.year(),
        "06" => time.year().abs() % 100,
        "002" | "__2" => time.day_of_year(),
        "01" | "1" => time.month().into(),
        "02" | "_2" | "2" => time.day().into(),
        "15" => time.hour().into(),
        "03" | "3" => ((time.hour() + 11) % 12 + 1).into(),
        "04" | "4" => time.minute().into(),
        "05" | "5" => time.second().into(),
        _ => return format_offset(time, field),
    };
    if field.starts_with('_') {
        format!("{number:width$}", width = field.len())
    } else {
        format!("{number:0width$}", width = field.len())
    }
}

fn format_offset(time: &ZonedDateTime, model: &str) -> String {
    let offset = time.offset().seconds();
    if offset == 0 && model.starts_with('Z') {
        return "Z".to_owned();
    }
    let (sign, seconds) = (if offset < 0 { '-' } else { '+' }, offset.abs());
    let parts = [seconds / 3600, seconds / 60 % 60, seconds % 60].map(|part| format!("{part:02}"));
    let digits = parts.join(if model.contains(':') { ":" } else { "" });
    format!("{sign}{}", &digits[..model.len() - 1])
}
