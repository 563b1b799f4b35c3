//! Reading a time by one of Go's layouts.

use jiff::ZonedDateTime;
use jiff::civil::Date;
use jiff::tz::{Offset, TimeZone};

use crate::layout::{MONTHS, Token, WEEKDAYS, tokens};
use crate::{NANOSECONDS, on_calendar};

#[derive(Default)]
struct Parser<'a> {
    rest: &'a str,
    year: i64,
    month: Option<i64>,
    day: Option<i64>,
    day_of_year: Option<i64>,
    hour: i64,
    seconds: i64,
    nanoseconds: i64,
    is_afternoon: Option<bool>,
    offset: Option<i64>,
    is_utc: bool,
}

/// Reads a time by a layout. `zone` applies if the text has no offset.
pub fn parse(text: &str, layout: &str, zone: TimeZone) -> Option<ZonedDateTime> {
    let mut parser = Parser {
        rest: text,
        ..Parser::default()
    };
    let mut tokens = tokens(layout).peekable();
    while let Some(token) = tokens.next() {
        match token {
            Token::Literal(' ') if tokens.peek() == Some(&Token::Literal(' ')) => {}
            Token::Literal(' ') => {
                parser.rest = parser.rest.strip_prefix(' ')?.trim_start_matches(' ')
            }
            Token::Literal(c) => parser.rest = parser.rest.strip_prefix(c)?,
            Token::Fraction(model) => {
                _ = Some(parser.fraction())
                    .filter(|length| model.ends_with('9') || *length == model.len())?
            }
            Token::Field(field) => parser.field(field)?,
        }
        if matches!(token, Token::Field("05" | "5"))
            && !matches!(tokens.peek(), Some(Token::Fraction(_)))
        {
            parser.fraction();
        }
    }
    parser.finish(zone)
}

impl Parser<'_> {
    fn field(&mut self, field: &str) -> Option<()> {
        let least = field.len().min(2);
        match field {
            "2006" => self.year = self.number(4, 4, 9999)?,
            "06" => {
                self.year = self
                    .number(2, 2, 99)
                    .map(|year| year + if year >= 69 { 1900 } else { 2000 })?
            }
            "January" | "Jan" => self.month = Some(self.name(&MONTHS, field.len() == 3)? + 1),
            "Monday" | "Mon" => _ = self.name(&WEEKDAYS, field.len() == 3)?,
            "01" | "1" => self.month = Some(self.number(least, 2, 12)?),
            "02" | "2" => self.day = Some(self.number(least, 2, 31)?),
            "_2" => self.day = Some(self.after_spaces().number(1, 2, 31)?),
            "002" => self.day_of_year = Some(self.number(3, 3, 366)?),
            "__2" => self.day_of_year = Some(self.after_spaces().number(1, 3, 366)?),
            "15" => self.hour = self.number(1, 2, 23)?,
            "03" | "3" => self.hour = self.number(least, 2, 12)?,
            "04" | "4" => self.seconds += self.number(least, 2, 59)? * 60,
            "05" | "5" => self.seconds += self.number(least, 2, 59)?,
            "PM" | "pm" => self.is_afternoon = Some(self.name(&["AM", "PM"], false)? == 1),
            "MST" => self.zone_name()?,
            _ if field.starts_with('Z') && self.rest.starts_with('Z') => {
                (self.is_utc, self.rest) = (true, &self.rest[1..])
            }
            _ => self.offset = Some(self.offset(field)?),
        }
        Some(())
    }

    /// Like Go, it takes the name of another zone for no offset at all, even `GMT+3` or `+03`.
    fn zone_name(&mut self) -> Option<()> {
        let length = self.rest.bytes().take_while(u8::is_ascii_uppercase).count();
        let (name, rest) = self.rest.split_at(length);
        (self.is_utc, self.rest) = (name.starts_with("UTC"), rest);
        if matches!(name, "" | "GMT")
            && let Some(hours) = rest.strip_prefix(['+', '-'])
        {
            self.rest = hours;
            return self.number(1, 4, 23).map(drop);
        }
        (3..=5).contains(&length).then_some(())
    }

    fn after_spaces(&mut self) -> &mut Self {
        self.rest = self.rest.trim_start_matches(' ');
        self
    }

    fn number(&mut self, least_digits: usize, most_digits: usize, greatest: i64) -> Option<i64> {
        let leading = self.rest.bytes().take(most_digits);
        let (digits, rest) = self
            .rest
            .split_at(leading.take_while(u8::is_ascii_digit).count());
        self.rest = rest;
        digits
            .parse()
            .ok()
            .filter(|&number| digits.len() >= least_digits && number <= greatest)
    }

    fn name(&mut self, names: &[&str], is_short: bool) -> Option<i64> {
        for (name, position) in names.iter().zip(0..) {
            let name = if is_short { &name[..3] } else { name };
            if let Some((own, rest)) = self.rest.split_at_checked(name.len())
                && own.eq_ignore_ascii_case(name)
            {
                self.rest = rest;
                return Some(position);
            }
        }
        None
    }

    /// Reads a fraction of a second if one is there, and returns its length.
    fn fraction(&mut self) -> usize {
        let count = self.rest.strip_prefix(['.', ',']).map_or(0, |rest| {
            rest.bytes().take_while(u8::is_ascii_digit).count()
        });
        if count == 0 {
            return 0;
        }
        self.nanoseconds = format!("{:0<9}", &self.rest[1..=count.min(9)])
            .parse()
            .unwrap_or(0);
        self.rest = &self.rest[count + 1..];
        count + 1
    }

    fn offset(&mut self, model: &str) -> Option<i64> {
        let sign = self.name(&["-", "+"], false)? * 2 - 1;
        let mut seconds = self.number(2, 2, 24)? * 3600;
        for unit in [60, 1]
            .into_iter()
            .take(model.replace(':', "").len() / 2 - 1)
        {
            if model.contains(':') {
                self.rest = self.rest.strip_prefix(':')?;
            }
            seconds += self.number(2, 2, 60)? * unit;
        }
        Some(sign * seconds)
    }

    fn finish(self, zone: TimeZone) -> Option<ZonedDateTime> {
        let (month, day) = (self.month.unwrap_or(1), self.day.unwrap_or(1));
        let mut date = Date::new(self.year as i16, month as i8, day as i8).ok()?;
        if let Some(day) = self.day_of_year {
            date = date.with().day_of_year(day as i16).build().ok()?;
        }
        let hour = match self.is_afternoon {
            Some(true) if self.hour < 12 => self.hour + 12,
            Some(false) if self.hour == 12 => 0,
            _ => self.hour,
        };
        let seconds = (i64::from(date.day()) - 1) * 86_400 + hour * 3600 + self.seconds;
        let own_zone = match self.offset {
            _ if !self.rest.is_empty() => return None,
            _ if self.is_utc => TimeZone::UTC,
            Some(offset) => TimeZone::fixed(Offset::from_seconds(offset as i32).ok()?),
            None => zone.clone(),
        };
        let months = self.year * 12 + i64::from(date.month()) - 1;
        let nanoseconds = i128::from(seconds) * NANOSECONDS + i128::from(self.nanoseconds);
        let time = on_calendar(months, nanoseconds, own_zone)?;
        // An offset that the zone has at that time stands for the zone.
        let local = time.with_time_zone(zone);
        let is_local = !self.is_utc && local.offset() == time.offset();
        Some(if is_local { local } else { time })
    }
}
