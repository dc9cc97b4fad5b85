//! The coordinates of a grid's points.

use outsize_core::Result;

use crate::Array;

/// How a grid is laid out. The default is NumPy's, in which the first vector runs along the second
/// axis, as x does in a picture.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mesh {
    matrix_indexing: bool,
    sparse: bool,
}

impl Mesh {
    /// Whether the vectors run along the axes in order, as with NumPy's `indexing='ij'`.
    #[must_use]
    pub fn matrix_indexing(self, matrix_indexing: bool) -> Self {
        Self { matrix_indexing, ..self }
    }

    /// Whether each result has extent 1 along all axes but its own.
    #[must_use]
    pub fn sparse(self, sparse: bool) -> Self {
        Self { sparse, ..self }
    }
}

impl Array {
    /// For each of `vectors`, that coordinate of every point of the grid that they span, as a view.
    pub fn meshgrid(vectors: &[Self], mesh: Mesh) -> Result<Vec<Self>> {
        let mut axes: Vec<_> = (0..vectors.len()).collect();
        if !mesh.matrix_indexing && axes.len() > 1 {
            axes.swap(0, 1);
        }
        let grid: Vec<_> = axes.iter().map(|&own| vectors[own].size()).collect();
        let spread = |(vector, &axis): (&Self, &usize)| {
            let mut line = vec![1; grid.len()];
            line[axis] = vector.size();
            vector.reshaped(&line)?.broadcast_to(if mesh.sparse { &line } else { &grid })
        };
        vectors.iter().zip(&axes).map(spread).collect()
    }
}
