//! A finite float's magnitude as decimal digits.

use outsize_core::{DType, cast, f16};

/// `digits` with the point after the first, times ten to the `exponent`.
pub(super) struct Decimal {
    digits: String,
    pub exponent: i32,
}

impl Decimal {
    /// The fewest digits that tell `x` from every other value of `dtype`.
    pub fn shortest(x: f64, dtype: DType) -> Self {
        // The gap above a power of two is the wider, so a farther neighbour may be the one to serve.
        (0..16)
            .map(|places| Self::rounded(x, places))
            .flat_map(|nearest| [nearest.plus(0), nearest.plus(1)])
            .find(|candidate| candidate.read_as(dtype) == Some(x.abs()))
            .unwrap_or_else(|| Self::rounded(x, 16))
    }

    /// `x` rounded to this many digits after the first.
    pub fn rounded(x: f64, places: usize) -> Self {
        let text = format!("{:.places$e}", x.abs());
        let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        Self { digits: mantissa.replace('.', ""), exponent: exponent.parse().unwrap_or(0) }
    }

    /// The digit before the point in scientific notation, and those after it.
    pub fn scientific(&self) -> (&str, &str) {
        self.digits.split_at(1)
    }

    /// The digits before the point, and those after it.
    pub fn positional(&self) -> (String, String) {
        let whole = self.exponent.max(0) as usize + 1;
        let zeros = "0".repeat(self.exponent.min(0).unsigned_abs() as usize);
        let mut digits = format!("{:0<whole$}", zeros + &self.digits);
        let fraction = digits.split_off(whole);
        (digits, fraction)
    }

    /// This with `units` added to its last digit.
    fn plus(&self, units: u64) -> Self {
        let digits = (self.digits.parse().unwrap_or(0) + units).to_string();
        Self { exponent: self.exponent + i32::from(digits.len() > self.digits.len()), digits }
    }

    fn read_as(&self, dtype: DType) -> Option<f64> {
        let text = format!("0.{}e{}", self.digits, self.exponent + 1);
        match dtype {
            DType::Float16 => text.parse().ok().map(|x| cast::<f64, f16>(x).to_f64()),
            DType::Float32 => text.parse::<f32>().ok().map(f64::from),
            _ => text.parse().ok(),
        }
    }
}
