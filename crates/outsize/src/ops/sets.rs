//! The elements of arrays as sets. Each answer is a rising vector, and is computed now.

use outsize_core::Result;

use crate::Array;

impl Array {
    /// The values that are in either.
    pub fn union1d(&self, other: &Self) -> Result<Self> {
        Self::concat([&self.ravel()?, &other.ravel()?], 0)?.unique(true)?.values()
    }

    /// The values that are in both.
    pub fn intersect1d(&self, other: &Self) -> Result<Self> {
        let values = self.astype(self.dtype().promote(other.dtype()))?.unique_values()?;
        values.compress(&values.isin(other)?, None)
    }

    /// The row-major position where each of [those](Self::intersect1d) first occurs in this array.
    pub fn intersect1d_indices(&self, other: &Self) -> Result<Self> {
        let unique = self.astype(self.dtype().promote(other.dtype()))?.unique(false)?;
        unique.indices()?.compress(&unique.values()?.isin(other)?, None)
    }

    /// The values that are not in `other`. With `assume_unique` they keep their order.
    pub fn setdiff1d(&self, other: &Self, assume_unique: bool) -> Result<Self> {
        let values = if assume_unique { self.ravel()? } else { self.unique(true)?.values()? };
        values.compress(&values.isin(other)?.logical_not()?, None)
    }
}
