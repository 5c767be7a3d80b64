//! Go's durations.

use std::fmt;
use std::str::FromStr;

use serde_json::Value;

use super::{NANOS, split_decimal, split_sign};
use crate::problem::Problem;
use crate::spec::shape::{Shape, SpecValue, expected};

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
}
