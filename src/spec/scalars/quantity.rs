//! Kubernetes's quantities.

use std::fmt;
use std::str::FromStr;

use serde_json::Value;

use super::{NANOS, split_decimal, split_sign};
use crate::problem::Problem;
use crate::spec::shape::{Shape, SpecValue, expected};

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

#[cfg(test)]
mod tests {
    use super::*;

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
