//! Lengths of time, as people read them.

use std::fmt;
use std::time::Duration;

/// Shows with three digits, as `1.50 ms`.
#[derive(Clone, Copy, Debug)]
pub struct Seconds(pub Duration);

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (number, unit) = match self.0.as_secs_f64() {
            0.0 => return f.pad("0"),
            seconds @ 0.9995.. => (seconds, "s"),
            seconds @ 0.0009995.. => (seconds * 1e3, "ms"),
            seconds => (seconds * 1e6, "µs"),
        };
        let decimals = usize::from(number < 99.95) + usize::from(number < 9.995);
        f.pad(&format!("{number:.decimals$} {unit}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_digits_are_shown() {
        let shown = [0, 120, 45_678, 999_700, 250_000_000, 7_200_000_000_000]
            .map(|nanoseconds| Seconds(Duration::from_nanos(nanoseconds)).to_string());
        assert_eq!(shown, ["0", "0.12 µs", "45.7 µs", "1.00 ms", "250 ms", "7200 s"]);
    }
}
