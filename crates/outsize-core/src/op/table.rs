//! The op table: one row defines an element-wise operation for every device and front end.
//!
//! ```text
//! Variant name(operands) -> Yields, Rule, cost N, aka [NumPy's other names]
//!     { class: Rust expression => "C expression", ... }
//!     [ class: formula, ... ];
//! ```
//!
//! The classes that a row lists are the dtypes it computes in: `bool`, `signed`, `unsigned`, `int`
//! (both), `uint64`, `half`, `float` and `complex`.
//! float16 goes through float32 unless `half` is listed.
//! In both languages `T` is the operands' type. In C, `U` is an unsigned type that wraps like `T`,
//! `RESULT` is the type returned, and text with a `return` is a function body.
//! A formula builds the op from others, for all devices at once. A cost of 1 is an addition.

/// Passes every row of the op table to the macro `$consumer`.
#[macro_export]
macro_rules! op_table {
    ($consumer:ident) => { $consumer! {
        /// The absolute value, or a complex number's magnitude.
        Abs abs(a) -> Real, Promote, cost 1, aka [absolute] {
            bool: a => "a",
            unsigned: a => "a",
            signed: a.wrapping_abs() => "a < 0 ? -(U)a : (U)a",
            float: a.abs() => "fabs(a)",
        } [complex: complex::abs];
        /// The inverse cosine.
        Acos acos(a) -> Same, Promote, cost 16, aka [arccos]
            { float: a.acos() => "acos(a)" } [complex: trig::acos];
        /// The inverse hyperbolic cosine.
        Acosh acosh(a) -> Same, Promote, cost 24, aka [arccosh]
            { float: Libm::<T>::acosh(a) => "acosh(a)" } [complex: trig::acosh];
        /// The sum. Integers wrap.
        Add add(a, b) -> Same, Promote, cost 1 {
            bool: a | b => "a | b",
            int: a.wrapping_add(b) => "(U)a + (U)b",
            float: a + b => "a + b",
            complex: a + b => "T z = {a.re + b.re, a.im + b.im}; return z;",
        };
        /// The inverse sine.
        Asin asin(a) -> Same, Promote, cost 16, aka [arcsin]
            { float: a.asin() => "asin(a)" } [complex: trig::asin];
        /// The inverse hyperbolic sine.
        Asinh asinh(a) -> Same, Promote, cost 24, aka [arcsinh]
            { float: Libm::<T>::asinh(a) => "asinh(a)" } [complex: trig::asinh];
        /// The inverse tangent.
        Atan atan(a) -> Same, Promote, cost 16, aka [arctan]
            { float: a.atan() => "atan(a)" } [complex: trig::atan];
        /// The angle of the point whose y is the first operand and whose x is the second.
        Atan2 atan2(a, b) -> Same, Promote, cost 24, aka [arctan2]
            { float: a.atan2(b) => "atan2(a, b)" };
        /// The inverse hyperbolic tangent.
        Atanh atanh(a) -> Same, Promote, cost 24, aka [arctanh]
            { float: Libm::<T>::atanh(a) => "atanh(a)" } [complex: trig::atanh];
        /// The bits set in both.
        BitwiseAnd bitwise_and(a, b) -> Same, Promote, cost 1
            { bool: a & b => "a & b", int: a & b => "a & b" };
        /// Every bit flipped.
        BitwiseInvert bitwise_invert(a) -> Same, Promote, cost 1, aka [invert, bitwise_not]
            { bool: !a => "!a", int: !a => "~a" };
        /// The bits moved up. A count that is negative or past the width moves them all out.
        BitwiseLeftShift bitwise_left_shift(a, b) -> Same, Promote, cost 1, aka [left_shift] {
            int: if (b as u64) < T::BITS.into() { a << b } else { 0 }
                => "(U)b < 8 * sizeof(T) ? (U)a << b : 0",
        };
        /// The bits set in either.
        BitwiseOr bitwise_or(a, b) -> Same, Promote, cost 1
            { bool: a | b => "a | b", int: a | b => "a | b" };
        /// The bits moved down, keeping the sign.
        BitwiseRightShift bitwise_right_shift(a, b) -> Same, Promote, cost 1, aka [right_shift] {
            signed: a >> (b as u64).min(u64::from(T::BITS - 1))
                => "a >> ((U)b < 8 * sizeof(T) ? (int)b : 8 * (int)sizeof(T) - 1)",
            unsigned: if (b as u64) < T::BITS.into() { a >> b } else { 0 }
                => "b < 8 * sizeof(T) ? a >> b : 0",
        };
        /// The bits set in exactly one.
        BitwiseXor bitwise_xor(a, b) -> Same, Promote, cost 1
            { bool: a ^ b => "a ^ b", int: a ^ b => "a ^ b" };
        /// The least whole number that is not less.
        Ceil ceil(a) -> Same, Promote, cost 1
            { bool: a => "a", int: a => "a", float: a.ceil() => "ceil(a)" };
        /// The complex conjugate.
        Conj conj(a) -> Same, Promote, cost 1, aka [conjugate]
            { int: a => "a", float: a => "a", complex: a.conj() => "a.im = -a.im; return a;" };
        /// The magnitude of the first with the sign of the second.
        Copysign copysign(a, b) -> Same, Promote, cost 1
            { float: a.copysign(b) => "copysign(a, b)" };
        /// The cosine.
        Cos cos(a) -> Same, Promote, cost 16
            { float: a.cos() => "cos(a)" } [complex: trig::cos];
        /// The hyperbolic cosine.
        Cosh cosh(a) -> Same, Promote, cost 16
            { float: a.cosh() => "cosh(a)" } [complex: trig::cosh];
        /// The true quotient. Integers give float64.
        Divide divide(a, b) -> Same, TrueDivide, cost 4, aka [true_divide]
            { float: a / b => "a / b" } [complex: complex::divide];
        /// Whether the two are equal.
        Equal equal(a, b) -> Bool, Compare, cost 1 {
            bool: a == b => "a == b",
            int: a == b => "a == b",
            float: a == b => "a == b",
            complex: a == b => "a.re == b.re && a.im == b.im",
        };
        /// The error function.
        Erf erf(a) -> Same, Special, cost 24 { float: Libm::<T>::erf(a) => "erf(a)" };
        /// `1 - erf(x)`, accurate for large `x`.
        Erfc erfc(a) -> Same, Special, cost 48 { float: Libm::<T>::erfc(a) => "erfc(a)" };
        /// e to this power.
        Exp exp(a) -> Same, Promote, cost 12
            { float: a.exp() => "exp(a)" } [complex: complex::exp];
        /// 2 to this power, which is exact for a whole number.
        Exp2 exp2(a) -> Same, Promote, cost 12
            { float: a.exp2() => "exp2(a)" } [complex: complex::exp2];
        /// The logistic function, `1 / (1 + exp(-x))`, accurate in both tails.
        Expit expit(a) -> Same, Special, cost 20 {} [float: real::expit];
        /// `exp(x) - 1`, accurate near 0.
        Expm1 expm1(a) -> Same, Promote, cost 16
            { float: a.exp_m1() => "expm1(a)" } [complex: complex::expm1];
        /// The greatest whole number that is not greater.
        Floor floor(a) -> Same, Promote, cost 1
            { bool: a => "a", int: a => "a", float: a.floor() => "floor(a)" };
        /// The quotient rounded down. An integer divided by zero gives 0.
        FloorDivide floor_divide(a, b) -> Same, Promote, cost 12 {
            unsigned: a.checked_div(b).unwrap_or(0) => "b ? a / b : 0",
            signed: match b {
                0 => 0,
                -1 => a.wrapping_neg(),
                _ => a / b - T::from(a % b != 0 && (a < 0) != (b < 0)),
            } => "b == 0 ? 0 : b == -1 ? (T)-(U)a : a / b - (a % b != 0 && (a < 0) != (b < 0))",
        } [float: real::floor_divide];
        /// The remainder with the sign of the dividend, as in C.
        Fmod fmod(a, b) -> Same, Promote, cost 24 {
            unsigned: a.checked_rem(b).unwrap_or(0) => "b ? a % b : 0",
            signed: a.checked_rem(b).unwrap_or(0) => "b == 0 || b == -1 ? 0 : a % b",
            float: a % b => "fmod(a, b)",
        };
        /// The logarithm of the gamma function's magnitude. Infinities are kept, as in SciPy.
        GammaLn gammaln(a) -> Same, Special, cost 96 {
            float: if a.is_infinite() { a } else { Libm::<T>::lgamma(a) }
                => "isinf(a) ? a : lgamma(a)",
        };
        /// Whether the first is greater.
        Greater greater(a, b) -> Bool, Compare, cost 1
            { bool: a & !b => "a > b", int: a > b => "a > b", float: a > b => "a > b" };
        /// Whether the first is greater or equal.
        GreaterEqual greater_equal(a, b) -> Bool, Compare, cost 1
            { bool: a >= b => "a >= b", int: a >= b => "a >= b", float: a >= b => "a >= b" };
        /// `sqrt(a² + b²)` without overflow on the way.
        Hypot hypot(a, b) -> Same, Promote, cost 16 {
            // The library's is slow, and CUDA's can round the largest float up to infinity, however
            // small the other side.
            float: a.hypot(b) => "T squares = a * a + b * b;
                if (squares > 1e-26f && squares < 1e37f) return sqrt(squares);
                T most = fmax(fabs(a), fabs(b)), least = fmin(fabs(a), fabs(b));
                return least < most * 1e-9f ? most : hypot(a, b);",
        };
        /// The imaginary part.
        Imag imag(a) -> Real, Promote, cost 1
            { bool: false => "0", int: 0 as T => "0", float: 0 as T => "0", complex: a.im => "a.im" };
        /// Whether this is neither infinite nor NaN.
        IsFinite isfinite(a) -> Bool, Promote, cost 1 {
            float: a.is_finite() => "isfinite(a)",
            complex: a.re.is_finite() & a.im.is_finite() => "isfinite(a.re) && isfinite(a.im)",
        };
        /// Whether this, or either part of it, is infinite.
        IsInf isinf(a) -> Bool, Promote, cost 1 {
            float: a.is_infinite() => "isinf(a)",
            complex: a.re.is_infinite() | a.im.is_infinite() => "isinf(a.re) || isinf(a.im)",
        };
        /// Whether this, or either part of it, is NaN.
        IsNan isnan(a) -> Bool, Promote, cost 1 {
            float: a.is_nan() => "a != a",
            complex: a.re.is_nan() | a.im.is_nan() => "a.re != a.re || a.im != a.im",
        };
        /// Whether the first is less.
        Less less(a, b) -> Bool, Compare, cost 1
            { bool: !a & b => "a < b", int: a < b => "a < b", float: a < b => "a < b" };
        /// Whether the first is less or equal.
        LessEqual less_equal(a, b) -> Bool, Compare, cost 1
            { bool: a <= b => "a <= b", int: a <= b => "a <= b", float: a <= b => "a <= b" };
        /// The natural logarithm.
        Log log(a) -> Same, Promote, cost 16
            { float: a.ln() => "log(a)" } [complex: complex::log];
        /// `log(1 + x)`, accurate near 0.
        Log1p log1p(a) -> Same, Promote, cost 16
            { float: a.ln_1p() => "log1p(a)" } [complex: complex::log1p];
        /// The logarithm to base 2.
        Log2 log2(a) -> Same, Promote, cost 16
            { float: a.log2() => "log2(a)" } [complex: complex::log2];
        /// The logarithm to base 10.
        Log10 log10(a) -> Same, Promote, cost 16
            { float: a.log10() => "log10(a)" } [complex: complex::log10];
        /// `log(exp(a) + exp(b))` without overflow on the way.
        LogAddExp logaddexp(a, b) -> Same, Promote, cost 32 {} [float: real::logaddexp];
        /// Whether both are nonzero.
        LogicalAnd logical_and(a, b) -> Bool, Truth, cost 1 { bool: a & b => "a & b" };
        /// Whether this is zero.
        LogicalNot logical_not(a) -> Bool, Truth, cost 1 { bool: !a => "!a" };
        /// Whether either is nonzero.
        LogicalOr logical_or(a, b) -> Bool, Truth, cost 1 { bool: a | b => "a | b" };
        /// Whether exactly one is nonzero.
        LogicalXor logical_xor(a, b) -> Bool, Truth, cost 1 { bool: a ^ b => "a ^ b" };
        /// The greater of the two, or NaN if either is.
        Maximum maximum(a, b) -> Same, Promote, cost 1 {
            bool: a | b => "a | b",
            int: a.max(b) => "a > b ? a : b",
            float: if (a > b) | a.is_nan() { a } else { b } => "a > b || a != a ? a : b",
        };
        /// The lesser of the two, or NaN if either is.
        Minimum minimum(a, b) -> Same, Promote, cost 1 {
            bool: a & b => "a & b",
            int: a.min(b) => "a < b ? a : b",
            float: if (a < b) | a.is_nan() { a } else { b } => "a < b || a != a ? a : b",
        };
        /// The product. Integers wrap.
        Multiply multiply(a, b) -> Same, Promote, cost 1 {
            bool: a & b => "a & b",
            int: a.wrapping_mul(b) => "(U)a * (U)b",
            float: a * b => "a * b",
            complex: a * b
                => "T z = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; return z;",
        };
        /// The value with its sign changed.
        Negative negative(a) -> Same, Numeric, cost 1 {
            int: a.wrapping_neg() => "-(U)a",
            float: -a => "-a",
            complex: -a => "T z = {-a.re, -a.im}; return z;",
        };
        /// The float next to the first, in the direction of the second.
        NextAfter nextafter(a, b) -> Same, Promote, cost 8 {
            half: bits::next_half(a, b) => bits::NEXT_HALF,
            float: Libm::<T>::nextafter(a, b) => "nextafter(a, b)",
        };
        /// Whether the two differ.
        NotEqual not_equal(a, b) -> Bool, Compare, cost 1 {
            bool: a != b => "a != b",
            int: a != b => "a != b",
            float: a != b => "a != b",
            complex: a != b => "a.re != b.re || a.im != b.im",
        };
        /// The value itself.
        Positive positive(a) -> Same, Numeric, cost 0
            { int: a => "a", float: a => "a", complex: a => "a" };
        /// The first to the power of the second. Integers wrap.
        Pow pow(a, b) -> Same, Promote, cost 48, aka [power] {
            int: bits::power(a as i128, b as i128) as T => bits::POWER,
            float: a.powf(b) => "pow(a, b)",
        } [complex: complex::pow];
        /// The real part.
        Real real(a) -> Real, Promote, cost 1
            { bool: a => "a", int: a => "a", float: a => "a", complex: a.re => "a.re" };
        /// One over this, in the same dtype.
        Reciprocal reciprocal(a) -> Same, Promote, cost 4 {
            int: T::checked_div(1, a).unwrap_or(0) => "a ? 1 / a : 0",
            float: 1.0 / a => "1 / a",
        } [complex: complex::reciprocal];
        /// The remainder with the sign of the divisor, as in Python. An integer over zero gives 0.
        Remainder remainder(a, b) -> Same, Promote, cost 24, aka [mod] {
            unsigned: a.checked_rem(b).unwrap_or(0) => "b ? a % b : 0",
        } [signed: real::remainder, float: real::float_remainder];
        /// The nearest whole number, ties going to the even one.
        Round round(a) -> Same, Promote, cost 1 {
            bool: a => "a",
            int: a => "a",
            float: a.round_ties_even() => "rint(a)",
        } [complex: complex::round];
        /// -1, 0 or 1 by the sign, or a complex number over its magnitude.
        Sign sign(a) -> Same, Numeric, cost 1 {
            unsigned: a.min(1) => "a != 0",
            signed: a.signum() => "(a > 0) - (a < 0)",
            float: if a == 0.0 { 0.0 } else { a.signum() } => "a != a ? a : (T)((a > 0) - (a < 0))",
        } [complex: complex::sign];
        /// Whether the sign bit is set.
        SignBit signbit(a) -> Bool, Promote, cost 1
            { float: a.is_sign_negative() => "signbit(a)" };
        /// The sine.
        Sin sin(a) -> Same, Promote, cost 16
            { float: a.sin() => "sin(a)" } [complex: trig::sin];
        /// The hyperbolic sine.
        Sinh sinh(a) -> Same, Promote, cost 16
            { float: a.sinh() => "sinh(a)" } [complex: trig::sinh];
        /// The square root.
        Sqrt sqrt(a) -> Same, Promote, cost 4
            { float: a.sqrt() => "sqrt(a)" } [complex: complex::sqrt];
        /// The value times itself.
        Square square(a) -> Same, Promote, cost 1 {}
            [int: real::square, float: real::square, complex: real::square];
        /// The difference. Integers wrap.
        Subtract subtract(a, b) -> Same, Numeric, cost 1 {
            int: a.wrapping_sub(b) => "(U)a - (U)b",
            float: a - b => "a - b",
            complex: a - b => "T z = {a.re - b.re, a.im - b.im}; return z;",
        };
        /// The tangent.
        Tan tan(a) -> Same, Promote, cost 24
            { float: a.tan() => "tan(a)" } [complex: trig::tan];
        /// The hyperbolic tangent.
        Tanh tanh(a) -> Same, Promote, cost 24
            { float: a.tanh() => "tanh(a)" } [complex: trig::tanh];
        /// The whole part.
        Trunc trunc(a) -> Same, Promote, cost 1
            { bool: a => "a", int: a => "a", float: a.trunc() => "trunc(a)" };

        @internal
        /// The complex number with these parts.
        Complex complex(a, b) -> Complex, Promote, cost 1
            { float: Complex::new(a, b) => "RESULT z = {a, b}; return z;" };
        /// The first to the power of the second, a whole number of magnitude below 64.
        WholePower whole_power(a, b) -> Same, Promote, cost 15
            { float: power::Real::whole_power(a, b) => power::WHOLE_POWER };
        /// 64 random bits for a counter and a key.
        Philox philox(a, b) -> Same, Promote, cost 48
            { uint64: bits::philox(a, b) => bits::PHILOX };
    } };
}
