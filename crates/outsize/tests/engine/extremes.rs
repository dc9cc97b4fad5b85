//! No size, position or number, however extreme, causes a panic.

use std::panic::{AssertUnwindSafe, catch_unwind};

use outsize::DType::Float32;
use outsize::{Array, Elementwise, ErrorKind, Index, Result, Rng, Running, s};

use crate::common::on_every_backend;

/// Its text, and itself.
type Call = (&'static str, Box<dyn Fn() -> Result<Array>>);

/// Every call that takes a size, a position or a number, with `n` and `i` for them.
fn calls_with(x: &Array, n: usize, i: isize) -> Vec<Call> {
    macro_rules! calls {
        ($x:ident: $($call:expr,)+) => {
            vec![$({
                #[allow(unused_variables)]
                let $x = x.clone();
                (stringify!($call), Box::new(move || $call) as _)
            }),+]
        };
    }
    calls! { x:
        Array::zeros(&[n, 0, n], x.dtype())?.sum(1),
        Array::zeros(&[0, n], x.dtype())?.cumulative_sum(Running::from(0).include_initial(true)),
        Array::zeros(&[n, 0], x.dtype())?.matmul(&Array::zeros(&[0, n], x.dtype())?),
        Array::full(&[n], i, Some(x.dtype())),
        Array::eye(n, 2, i, x.dtype()),
        Array::eye(2, n, i, x.dtype()),
        Array::arange(i, n, 1, Some(x.dtype())),
        Array::arange(n, i, i, None),
        Array::arange(i128::MIN, i128::MAX, n, None),
        Array::linspace(i, n, n, true, Some(x.dtype())),
        Rng::new(n as u64).normal(i, n, &[n], Float32),
        x.slice(s![i..]),
        x.slice(s![..i;-1]),
        x.slice(s![..;i])?.slice(s![..;i])?.flip(..),
        x.slice(s![i..-1;i])?.roll(i, None),
        x.roll(i, Some(0))?.roll(i, Some(-1)),
        x.roll(i, None)?.slice(s![..;i]),
        x.reshape(&[i, -1]),
        x.reshape(&[0, i, i]),
        x.broadcast_to(&[&[n], x.shape()].concat())?.transpose(),
        Array::concat([&x, &x.flip(..)?, &x], 0)?.slice(s![..;i]),
        Array::stack([&x; 9], -1),
        x.add(i)?.multiply(n),
        x.pow(i),
        x.bitwise_left_shift(i),
        x.floor_divide(i),
        x.less(i)?.logical_or(x.equal(n)?),
        x.clip(Some(i.into()), Some(n.into())),
        x.slice(s![..2, ..2])?.var(.., i as f64),
        x.slice(s![..2, ..2])?.ravel()?.bincount(n),
        Array::full(&[2], n, None)?.bincount(0),
        Ok(x.slice(s![..2, ..2])?.histogram(n, Some((i as f64, n as f64)))?.0),
        Ok(x.slice(s![..2, ..2])?.histogram(2, Some((f64::MIN, f64::MAX)))?.0),
        {
            let mut x = x.clone();
            x.assign(s![i..;i], n).map(|()| x)
        },
    }
}

#[test]
fn no_extreme_argument_panics() {
    let arguments = [
        (usize::MAX, isize::MIN),
        (usize::MAX, isize::MAX),
        (isize::MAX as usize, isize::MIN + 1),
        ((1 << 60) - 1, 1 << 59),
        (0, isize::MIN),
        (2, isize::MAX),
        (1, -1),
    ];
    // Small results are computed, and of large ones the far corner.
    let finish = |x: Array| match x.size() {
        0..1000 => x.eval(),
        _ => x.slice(&vec![Index::At(-1); x.ndim()])?.eval(),
    };
    on_every_backend(|_| {
        let stored = Array::from_slice(&[1_i64, 2, 3, 4, 5, 6], &[3, 2])?;
        let longest = Array::from_slice(&[7_u8], &[])?.broadcast_to(&[isize::MAX as usize, 1])?;
        let mut faults = Vec::new();
        for x in [stored, longest, Array::zeros(&[0, 1 << 60], Float32)?] {
            for (n, i) in arguments {
                for (text, call) in calls_with(&x, n, i) {
                    match catch_unwind(AssertUnwindSafe(|| call().and_then(finish))) {
                        Ok(Err(why))
                            if matches!(why.kind(), ErrorKind::Internal | ErrorKind::Device) =>
                        {
                            faults.push(format!("{text} with x = {x:?}, n = {n}, i = {i}: {why}"));
                        }
                        Ok(_) => {}
                        Err(_) => {
                            faults.push(format!("{text} with x = {x:?}, n = {n}, i = {i} panicked"))
                        }
                    }
                }
            }
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
        Ok(())
    });
}

#[test]
fn a_part_with_huge_steps_is_read_rightly_far_along_a_concatenation() {
    on_every_backend(|_| {
        let part = Array::arange(0, 1_i64 << 50, 1, None)?.roll(5, None)?.slice(s![..;1 << 48])?;
        let joined = Array::concat([&Array::zeros(&[40_000], part.dtype())?, &part], 0)?;
        assert_eq!(joined.max(..)?.item::<i64>()?, (1 << 50) - 5);
        Ok(())
    });
}

#[test]
fn integers_beyond_int64_compare_and_count_exactly() {
    on_every_backend(|_| {
        let less = Elementwise::named("less").unwrap();
        assert!(less.apply(&[(1_i128 << 70).into(), (1_i128 << 71).into()])?.item::<bool>()?);
        assert!(Array::full(&[], true, None)?.less(1_i128 << 70)?.item::<bool>()?);
        let across = Array::arange((1_u64 << 63) - 1, (1_u64 << 63) + 1, 1, None)?;
        assert_eq!(across.to_vec::<u64>()?, [(1 << 63) - 1, 1 << 63]);
        Ok(())
    });
}

#[test]
fn an_array_whose_text_would_fill_memory_is_not_printed() {
    let refusal = Array::ones(&[2; 40], Float32).unwrap().to_text().unwrap_err();
    assert!(refusal.to_string().contains("would print 1099511627776 elements"), "{refusal}");
}
