//! Durations, quantities and counts-or-percentages, in the forms that kOps reads and writes.

use std::fmt;
use std::str::FromStr;

use serde_json::Value;

use super::shape::{Shape, SpecValue, expected};
use crate::problem::Problem;

/// A length of time written as Go does: `90s`, `1h30m`. Shown in its normal form, `1m30s`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Duration(pub jiff::SignedDuration);

impl Duration {
    pub const fn from_secs(seconds: i64) -> Self {
        Self(jiff::SignedDuration::from_secs(seconds))
    }

    pub fn as_secs(self) -> i64 {
        self.0.as_secs()
    }
}

const NANOS: i128 = 1_000_000_000;

/// Splits a leading decimal number into its digits, how many of them follow the point, and the rest.
fn split_decimal(text: &str) -> Option<(i128, u32, &str)> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (number, rest) = text.split_at(end);
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    Some((format!("{whole}{fraction}").parse().ok()?, fraction.len().try_into().ok()?, rest))
}

fn split_sign(text: &str) -> (i128, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn duration_nanos(text: &str) -> Option<i64> {
    let (sign, mut rest) = split_sign(text);
    if rest == "0" {
        return Some(0);
    }
    let mut total: i128 = 0;
    loop {
        let (digits, decimals, tail) = split_decimal(rest)?;
        let end = tail.find(|c: char| c.is_ascii_digit() || c == '.').unwrap_or(tail.len());
        let (unit, tail) = tail.split_at(end);
        let unit = match unit {
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => NANOS,
            "m" => 60 * NANOS,
            "h" => 3600 * NANOS,
            _ => return None,
        };
        total = total.checked_add(digits.checked_mul(unit)? / 10_i128.checked_pow(decimals)?)?;
        if tail.is_empty() {
            return (sign * total).try_into().ok();
        }
        rest = tail;
    }
}

impl FromStr for Duration {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let nanos = duration_nanos(text)
            .ok_or_else(|| expected("a duration with units of h, m, s or ms, such as 1h30m"))?;
        Ok(Self(jiff::SignedDuration::from_nanos(nanos)))
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nanos = self.0.as_nanos().abs();
        let sign = if self.0.is_negative() { "-" } else { "" };
        let decimal = |amount: i128, places: usize| {
            let unit = 10_i128.pow(places as u32);
            let text = format!("{}.{:0places$}", amount / unit, amount % unit);
            text.trim_end_matches('0').trim_end_matches('.').to_owned()
        };
        let (minutes, seconds) = (nanos / (60 * NANOS), decimal(nanos % (60 * NANOS), 9));
        match nanos {
            0 => write!(f, "0s"),
            ..1_000 => write!(f, "{sign}{nanos}ns"),
            1_000..1_000_000 => write!(f, "{sign}{}µs", decimal(nanos, 3)),
            1_000_000..NANOS => write!(f, "{sign}{}ms", decimal(nanos, 6)),
            _ if minutes == 0 => write!(f, "{sign}{seconds}s"),
            _ if minutes < 60 => write!(f, "{sign}{minutes}m{seconds}s"),
            _ => write!(f, "{sign}{}h{}m{seconds}s", minutes / 60, minutes % 60),
        }
    }
}

impl SpecValue for Duration {
    const SHAPE: Shape = Shape::Duration;

    fn to_json(&self) -> Value {
        self.to_string().into()
    }

    fn from_json(value: &Value) -> Result<Self, Problem> {
        value.as_str().unwrap_or_default().parse()
    }
}

/// A Kubernetes quantity, such as `100m` or `1Gi`, held in its normal form.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Quantity(String);

impl Quantity {
    /// For constants that are already in normal form.
    pub fn literal(text: &'static str) -> Self {
        Self(text.to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn to_f64(&self) -> f64 {
        self.nanos() as f64 / NANOS as f64
    }

    fn nanos(&self) -> i128 {
        Amount::parse(&self.0).map_or(0, |amount| amount.nanos)
    }

    /// The amount in whole units, rounded up.
    pub fn units(&self) -> i64 {
        let nanos = self.nanos();
        let units = nanos.unsigned_abs().div_ceil(NANOS.unsigned_abs());
        i64::try_from(units).unwrap_or(i64::MAX) * if nanos < 0 { -1 } else { 1 }
    }
}

impl FromStr for Quantity {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let amount = Amount::parse(text.trim());
        let amount = amount.ok_or_else(|| expected("a quantity, such as 100m, 2 or 512Mi"))?;
        Ok(Self(amount.normal_form()))
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Steps of 1000, from a billionth.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// Steps of 1024, from one.
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// A quantity keeps the notation that it was written in.
#[derive(PartialEq)]
enum Notation {
    Decimal,
    Binary,
    Exponent,
}

struct Amount {
    nanos: i128,
    notation: Notation,
}

impl Amount {
    fn parse(text: &str) -> Option<Self> {
        let (sign, text) = split_sign(text);
        let (digits, decimals, suffix) = split_decimal(text)?;
        let step = |suffixes: &[&str]| {
            suffixes
                .iter()
                .zip(0_u32..)
                .find_map(|(known, step)| (*known == suffix).then_some(step))
        };
        let (notation, digits, exponent) = match (step(&DECIMAL_SUFFIXES), step(&BINARY_SUFFIXES)) {
            (Some(step), _) => (Notation::Decimal, digits, 3 * i64::from(step)),
            (_, Some(step)) => (Notation::Binary, digits.checked_mul(1 << (10 * step))?, 9),
            _ => {
                let exponent: i32 = suffix.strip_prefix(['e', 'E'])?.parse().ok()?;
                (Notation::Exponent, digits, i64::from(exponent) + 9)
            }
        };
        let exponent = exponent - i64::from(decimals);
        let scale = 10_i128.checked_pow(exponent.unsigned_abs().try_into().ok()?)?;
        let nanos = match exponent {
            0.. => digits.checked_mul(scale)?,
            _ => digits.checked_add(scale - 1)? / scale,
        };
        Some(Self { nanos: sign * nanos, notation })
    }

    /// A whole number with the largest suffix that loses nothing.
    fn normal_form(&self) -> String {
        let reduce = |mut number: i128, base: i128, suffixes: usize| {
            let mut step = 0;
            while number % base == 0 && step + 1 < suffixes {
                (number, step) = (number / base, step + 1);
            }
            (number, step)
        };
        let (units, whole) = (self.nanos / NANOS, self.nanos % NANOS == 0);
        if self.nanos == 0 {
            return "0".to_owned();
        }
        if self.notation == Notation::Binary && whole && units.abs() >= 1024 {
            let (number, step) = reduce(units, 1024, BINARY_SUFFIXES.len());
            return format!("{number}{}", BINARY_SUFFIXES[step]);
        }
        match reduce(self.nanos, 1000, DECIMAL_SUFFIXES.len()) {
            (number, step) if self.notation == Notation::Exponent && step != 3 => {
                format!("{number}e{}", 3 * step as i32 - 9)
            }
            (number, step) => format!("{number}{}", DECIMAL_SUFFIXES[step]),
        }
    }
}

impl SpecValue for Quantity {
    const SHAPE: Shape = Shape::Quantity;

    fn to_json(&self) -> Value {
        self.as_str().into()
    }

    fn from_json(value: &Value) -> Result<Self, Problem> {
        match value {
            Value::Number(number) => number.to_string().parse(),
            _ => value.as_str().unwrap_or_default().parse(),
        }
    }
}

/// A count, or text such as a percentage.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum IntOrString {
    Int(i32),
    String(String),
}

impl SpecValue for IntOrString {
    const SHAPE: Shape = Shape::IntOrString;

    fn to_json(&self) -> Value {
        match self {
            Self::Int(number) => number.to_json(),
            Self::String(text) => text.to_json(),
        }
    }

    fn from_json(value: &Value) -> Result<Self, Problem> {
        match value {
            Value::String(text) => Ok(Self::String(text.clone())),
            Value::Number(_) => i32::from_json(value).map(Self::Int),
            _ => Err(expected("a whole number or a string")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_take_their_normal_form() {
        let cases = [
            ("0", "0s"),
            ("90s", "1m30s"),
            ("1h", "1h0m0s"),
            ("1.5h", "1h30m0s"),
            ("720h", "720h0m0s"),
            ("250ms", "250ms"),
            ("1500ms", "1.5s"),
            ("1500us", "1.5ms"),
            ("10us", "10µs"),
            ("-.5m", "-30s"),
        ];
        for (text, normal) in cases {
            assert_eq!(text.parse::<Duration>().unwrap().to_string(), normal);
        }
        for text in ["", "5", "s", "1d", "1h 30m", "1.2.3s", "9999999h"] {
            assert!(text.parse::<Duration>().is_err(), "{text}");
        }
    }

    #[test]
    fn quantities_take_their_normal_form() {
        let cases = [
            ("0.5", "500m", 1),
            ("1000m", "1", 1),
            ("2000", "2k", 2000),
            ("1024Mi", "1Gi", 1 << 30),
            ("1.5Gi", "1536Mi", 3 << 29),
            ("0.5Ki", "512", 512),
            ("2G", "2G", 2_000_000_000),
            ("12e4", "120e3", 120_000),
            ("0.1n", "1n", 1),
            ("0Gi", "0", 0),
        ];
        for (text, normal, units) in cases {
            let quantity: Quantity = text.parse().unwrap();
            assert_eq!((quantity.as_str(), quantity.units()), (normal, units));
        }
        for text in ["", "Mi", "1GB", "1K", "1 Gi", "1e999"] {
            assert!(text.parse::<Quantity>().is_err(), "{text}");
        }
    }
}
