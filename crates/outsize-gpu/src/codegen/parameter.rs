//! What a kernel can be passed. The generator lists those that it used, and the launcher looks up
//! each one's value, so the two cannot disagree.

use outsize_core::DType;
use outsize_core::stage::Program;

use super::library::type_name;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Parameter {
    Source(usize, DType),
    /// The number of elements in a source.
    SourceLen(usize, DType),
    Target(usize),
    /// The partial states of the `n`th fold.
    Partials(usize),
    Scalar(usize, DType),
    /// The number of elements in a target of counts.
    Bins(usize),
    Number(Quantity),
    /// The two halves of a [`Divisor`](crate::plan::Divisor).
    Magic(Quantity),
    Shift(Quantity),
}

/// A number of the kernel's index type. Most are fields of a [`Launch`](crate::plan::Launch).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Quantity {
    /// Of a layout.
    Offset(usize),
    /// Of a layout, along an axis.
    Stride(usize, usize),
    Extent(usize),
    /// The packets or tiles along an axis.
    Pieces(usize),
    /// The ends of the [`interior`](crate::plan::interior) along an axis.
    InteriorStart(usize),
    InteriorEnd(usize),
    Works,
    GroupBits,
    Rows,
    RowBlocks,
    Packets,
    Splits,
    Chunk,
    Partials,
    Scans,
    /// How many copies of each counter a block keeps: a power of two.
    Copies,
}

impl From<Quantity> for Parameter {
    fn from(quantity: Quantity) -> Self {
        Self::Number(quantity)
    }
}

impl Parameter {
    /// `Stride(2, 0)` is `stride_2_0`.
    pub(super) fn name(self) -> String {
        let spelled = match self {
            Self::Number(quantity) => format!("{quantity:?}"),
            Self::Source(slot, _) => format!("source {slot}"),
            Self::Scalar(slot, _) => format!("scalar {slot}"),
            other => format!("{other:?}"),
        };
        let words = spelled.split(|letter: char| !letter.is_alphanumeric());
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_lowercase()
    }

    pub(super) fn is_buffer(self) -> bool {
        matches!(self, Self::Source(..) | Self::Target(_) | Self::Partials(_))
    }

    /// The most that it takes of a kernel's parameters, with the padding before it.
    pub(super) fn bytes(self) -> usize {
        if matches!(self, Self::Scalar(_, DType::Complex128)) { 24 } else { 8 }
    }

    pub(super) fn c_type(self, program: &Program) -> String {
        match self {
            Self::Source(_, dtype) => format!("BUFFER(const {})", type_name(dtype)),
            Self::Target(output) => format!("BUFFER({})", type_name(program.target_dtype(output))),
            Self::Partials(..) => "BUFFER(void)".into(),
            Self::Scalar(_, dtype) => type_name(dtype).into(),
            Self::SourceLen(..) | Self::Bins(_) => "uint64".into(),
            Self::Number(_) | Self::Magic(_) | Self::Shift(_) => "index".into(),
        }
    }
}
