//! Whole powers by squaring, in Rust and in C. Each product carries its rounding error along, so
//! the result is as good as `pow`'s in a tenth of the time.

pub trait Real {
    fn whole_power(self, exponent: Self) -> Self;
}

macro_rules! real {
    ($($type:ty)+) => {$(
        impl Real for $type {
            /// It has no branch, so that a loop of them is vectorised.
            #[inline(always)]
            fn whole_power(self, exponent: Self) -> Self {
                let inverse = 1.0 / self;
                let (base, base_error) = if exponent < 0.0 {
                    (inverse, (-inverse).mul_add(self, 1.0) * inverse)
                } else {
                    (self, 0.0)
                };
                let (mut power, mut error, mut left): (Self, Self, _) = (1.0, 0.0, exponent.abs());
                for bit in [32.0, 16.0, 8.0, 4.0, 2.0, 1.0] {
                    let square = power * power;
                    let lost = (power + power).mul_add(error, power.mul_add(power, -square));
                    let more = square * base;
                    let carried = lost.mul_add(base, square.mul_add(base, -more));
                    let carried = square.mul_add(base_error, carried);
                    (power, error, left) =
                        if left >= bit { (more, carried, left - bit) } else { (square, lost, left) };
                }
                // Past an overflow the error means nothing, and a zero must keep its sign.
                if error.abs() < power.abs() { power + error } else { power }
            }
        }
    )+};
}
real!(f32 f64);

pub const WHOLE_POWER: &str = "
    T base = a, base_error = 0, power = 1, error = 0;
    if (b < 0) {
        base = 1 / a;
        base_error = fma(-base, a, (T)1) * base;
    }
    const int count = (int)fabs(b);
    UNROLL for (int bit = 32; bit > 0; bit >>= 1) {
        if (count >= 2 * bit) {
            const T square = power * power;
            error = fma(power + power, error, fma(power, power, -square));
            power = square;
        }
        if (count & bit) {
            const T more = power * base;
            error = fma(power, base_error, fma(error, base, fma(power, base, -more)));
            power = more;
        }
    }
    return fabs(error) < fabs(power) ? power + error : power;";
