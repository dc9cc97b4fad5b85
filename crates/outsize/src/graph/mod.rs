//! The lazy graph. A node's values never change; it only goes from pending to stored.

mod bound;
pub(crate) mod shadow;

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use outsize_core::routine::{Factor, Routine, Task};
use outsize_core::stage::Fold;
use outsize_core::{DType, Literal, Op, Result, View, shape};

use crate::store::Storage;
use crate::weak_list::WeakList;
pub(crate) use bound::Weight;

/// The primitives from which every public operation is composed.
#[derive(Clone)]
pub(crate) enum Operation {
    /// One value everywhere.
    Const(Literal),
    /// Each element's row-major position, as int64.
    Iota,
    /// An op on inputs of this node's shape and the op's operand dtype.
    Map(Op),
    Cast,
    /// A bool input picks between the other two.
    Select,
    /// The layers along an axis of a table at the positions in the second input. That has this
    /// node's rank, and broadcasts to its shape, as do the table's other axes. A position outside
    /// the axis gives an unspecified element.
    Gather {
        axis: usize,
    },
    /// Where each of the second input would go in the first, a sorted vector.
    Search {
        right: bool,
    },
    View(View),
    /// The same elements in row-major order.
    Reshape,
    /// Inputs, none of them empty, joined along an axis.
    Concat {
        axis: usize,
    },
    /// Drops the axes that are marked, none of them empty.
    Reduce {
        fold: Fold,
        axes: Vec<bool>,
        form: Reduction,
    },
    Scan {
        fold: Fold,
        axis: usize,
    },
    /// How often the integer input holds each position of this node, a vector.
    Count,
    /// Of float inputs whose batch axes broadcast to this node's.
    MatMul,
    /// An output of a task. One that has several never leaves its maker pending.
    Routine(Task),
}

impl Operation {
    /// What a user would call it, unless it only finds elements.
    pub fn name(&self) -> Option<&'static str> {
        Some(match self {
            Self::Const(_) | Self::View(_) | Self::Reshape => return None,
            Self::Iota => "arange",
            Self::Map(op) => op.name(),
            Self::Cast => "astype",
            Self::Select => "where",
            Self::Gather { .. } => "take",
            Self::Search { .. } => "searchsorted",
            Self::Concat { .. } => "concat",
            Self::Reduce { fold, .. } => match fold {
                Fold::Sum => "sum",
                Fold::Prod => "prod",
                Fold::Min => "min",
                Fold::Max => "max",
                Fold::ArgMin => "argmin",
                Fold::ArgMax => "argmax",
                Fold::SquaredDeviations => "var",
            },
            Self::Scan { fold: Fold::Prod, .. } => "cumulative_prod",
            Self::Scan { .. } => "cumulative_sum",
            Self::Count => "bincount",
            Self::MatMul => "matmul",
            Self::Routine(task) => match task.routine {
                Routine::Sort { positions: true, .. } => "argsort",
                Routine::Sort { .. } => "sort",
                Routine::Compact { positions: true, .. } => "nonzero",
                Routine::Compact { .. } => "compress",
                Routine::Scatter { adds: true, .. } => "add_at",
                Routine::Scatter { .. } => "put",
                Routine::Fft(_) => "fft",
                Routine::Factor { factor, .. } => match factor {
                    Factor::Cholesky => "cholesky",
                    Factor::Pivots => "det",
                    Factor::Solve { .. } => "solve",
                    Factor::Qr(_) => "qr",
                    Factor::Svd(_) => "svd",
                    Factor::Eigh { .. } => "eigh",
                    Factor::Eig { .. } => "eig",
                },
            },
        })
    }
}

/// How a reduction is best computed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reduction {
    Looped,
    /// Each of its few terms is computed apart, and this op joins them.
    Unrolled(Op),
    /// It folds short vectors, whose components would each compute again all that they have in
    /// common. When much of it is read, they are folded side by side instead.
    OfVectors,
}

/// How to compute a node.
pub(crate) struct Recipe {
    pub operation: Operation,
    pub inputs: Vec<Arc<Node>>,
    pub weight: Weight,
    /// Whether every leaf is dense in the node's own shape, so that any reshape of it is free.
    pub is_flat: bool,
}

#[derive(Clone)]
pub(crate) enum State {
    Pending(Arc<Recipe>),
    Stored(Arc<Storage>),
}

pub(crate) struct Node {
    pub shape: Vec<usize>,
    pub dtype: DType,
    state: Mutex<State>,
    first_inlined: AtomicU64,
    /// Who may be waiting to read a little of it, and can do that before it is overwritten.
    pub small_views: WeakList<Node>,
    /// How many times it has been multiplied by a vector.
    pub applications: AtomicU64,
    /// What its integers are known to lie within, so that indices are checked only once.
    pub bounds: OnceLock<RangeInclusive<i128>>,
}

impl Node {
    fn new(shape: &[usize], dtype: DType, state: State) -> Arc<Self> {
        let (state, first_inlined) = (Mutex::new(state), AtomicU64::new(u64::MAX));
        Arc::new(Self {
            shape: shape.to_vec(),
            dtype,
            state,
            first_inlined,
            small_views: WeakList::new(),
            applications: AtomicU64::new(0),
            bounds: OnceLock::new(),
        })
    }

    pub fn stored(shape: &[usize], dtype: DType, storage: Arc<Storage>) -> Arc<Self> {
        Self::new(shape, dtype, State::Stored(storage))
    }

    /// Adds a node, first evaluating some of its inputs if the graph has grown too large.
    pub fn pending(
        operation: Operation,
        inputs: Vec<Arc<Self>>,
        shape: &[usize],
        dtype: DType,
    ) -> Result<Arc<Self>> {
        shape::byte_size(shape, dtype)?;
        let weight = bound::limit(&inputs)?.with(&operation, &inputs, shape);
        let is_flat = match operation {
            Operation::Const(_) | Operation::Iota => true,
            Operation::Map(_) | Operation::Cast | Operation::Select | Operation::Reshape => {
                inputs.iter().all(|input| input.is_flat())
            }
            Operation::View(_) => inputs[0].size() == 1,
            _ => false,
        };
        let viewed = matches!(operation, Operation::View(_)).then(|| inputs[0].clone());
        let recipe = Recipe { operation, inputs, weight, is_flat };
        let node = Self::new(shape, dtype, State::Pending(Arc::new(recipe)));
        if let Some(viewed) = viewed.filter(|viewed| node.size() <= viewed.size() / 16) {
            viewed.small_views.add(&node);
        }
        Ok(node)
    }

    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn bytes(&self) -> usize {
        self.size() * self.dtype.itemsize()
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn state(&self) -> State {
        self.lock().clone()
    }

    pub fn recipe(&self) -> Option<Arc<Recipe>> {
        match &*self.lock() {
            State::Pending(recipe) => Some(recipe.clone()),
            State::Stored(_) => None,
        }
    }

    pub fn storage(&self) -> Option<Arc<Storage>> {
        match &*self.lock() {
            State::Pending(_) => None,
            State::Stored(storage) => Some(storage.clone()),
        }
    }

    pub fn weight(&self) -> Weight {
        Weight::of(self)
    }

    /// See [`Recipe::is_flat`].
    pub fn is_flat(&self) -> bool {
        !matches!(&*self.lock(), State::Pending(recipe) if !recipe.is_flat)
    }

    /// Keeps the node's values and lets go of its inputs. If threads race, the first one wins.
    pub fn store(&self, storage: Arc<Storage>) {
        let mut state = self.lock();
        if matches!(*state, State::Pending(_)) {
            *state = State::Stored(storage);
        }
    }

    /// Whether computing this node would read `other`.
    pub fn reads(self: &Arc<Self>, other: &Arc<Self>) -> bool {
        self.graph().iter().any(|node| Arc::ptr_eq(node, other))
    }

    /// The stored values that computing this node would read.
    pub fn sources(self: &Arc<Self>) -> Vec<Arc<Storage>> {
        self.graph().iter().filter_map(|node| node.storage()).collect()
    }

    /// This node, and all that it stands on.
    pub fn graph(self: &Arc<Self>) -> Vec<Arc<Self>> {
        Self::graph_of(std::slice::from_ref(self))
    }

    pub fn graph_of(roots: &[Arc<Self>]) -> Vec<Arc<Self>> {
        bound::reachable(roots).into_iter().map(|(node, _)| node).collect()
    }

    /// The nodes that only the graph of `roots` holds.
    pub fn held_only_by(roots: &[Arc<Self>]) -> Vec<Arc<Self>> {
        let graph = bound::reachable(roots).into_iter();
        graph.filter(|(_, is_live)| !is_live).map(|(node, _)| node).collect()
    }

    pub fn note_inlined(&self, evaluation: u64) {
        self.first_inlined.fetch_min(evaluation, Relaxed);
    }

    /// The first evaluation that computed this node without storing it.
    pub fn first_inlined(&self) -> Option<u64> {
        Some(self.first_inlined.load(Relaxed)).filter(|&evaluation| evaluation != u64::MAX)
    }
}
