//! The way from an operation to a backend's routine.

use outsize_core::Result;
use outsize_core::routine::{Factor, Routine, Task};

use crate::graph::Operation;
use crate::{Array, run};

impl Array {
    /// The pending result, of `shape`, of a routine with one input and one output. Its items are
    /// the trailing axes of this array, which is not empty.
    pub(crate) fn apply_routine(&self, routine: Routine, shape: &[usize]) -> Result<Self> {
        let one = Task { routine, dtype: self.dtype(), batch: 1 };
        let (task, dtype) =
            (one.with_batch(self.size() / one.inputs()[0].len), one.outputs()[0].dtype);
        Self::pending(Operation::Routine(task), [self], shape, dtype)
    }

    /// Each of [`Factor::results`] for the matrices along the last two axes, computed now. `sides`
    /// has the same batch axes and dtype, and no extent is zero.
    pub(crate) fn factor(&self, factor: Factor, sides: Option<&Self>) -> Result<Vec<Self>> {
        let (batch, &[rows, columns]) = self.shape().split_last_chunk().expect("it is a matrix");
        let routine = Routine::Factor { factor, rows, columns };
        let task = Task { routine, dtype: self.dtype(), batch: batch.iter().product() };
        let result = |(shape, dtype): (Vec<usize>, _)| {
            let inputs = [self].into_iter().chain(sides);
            Self::pending(
                Operation::Routine(task.clone()),
                inputs,
                &[batch, &shape].concat(),
                dtype,
            )
        };
        let results = factor.results(rows, columns, self.dtype()).into_iter().map(result);
        let results = results.collect::<Result<Vec<_>>>()?;
        run::call(&results.iter().map(|result| result.node.clone()).collect::<Vec<_>>(), None)?;
        Ok(results)
    }
}
