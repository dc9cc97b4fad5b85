//! A Fourier transform of several axes, as one for each.

use outsize_core::Result;
use outsize_core::routine::{Fft, Routine, Transform};

use crate::Array;

pub(super) fn axis_by_axis(x: Array, Fft { transform, shape }: &Fft) -> Result<Array> {
    let along = |x: Array, (axis, &len): (isize, &usize)| {
        let transform = match transform {
            Transform::FromReal if axis < -1 => Transform::Forward,
            Transform::ToReal if axis < -1 => Transform::Inverse,
            own => *own,
        };
        let lines = x.swapaxes(axis, -1)?;
        let mut result = lines.shape().to_vec();
        result[x.ndim() - 1] = if transform == Transform::FromReal { len / 2 + 1 } else { len };
        let routine = Routine::Fft(Fft { transform, shape: vec![len] });
        lines.apply_routine(routine, &result)?.swapaxes(axis, -1)
    };
    let mut axes: Vec<_> = (-(shape.len() as isize)..0).zip(shape).collect();
    if *transform != Transform::ToReal {
        axes.reverse();
    }
    axes.into_iter().try_fold(x, along)
}
