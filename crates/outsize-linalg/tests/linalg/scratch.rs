use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use outsize_core::DType;
use outsize_core::routine::{Factor, Routine, Task, Vectors};

use crate::{ALONE, Buffers, fft, noise};

thread_local! {
    /// The bytes that this thread holds now, and the most that it has.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Counting;

fn count(bytes: isize) {
    let (now, most) = HELD.get();
    HELD.set((now + bytes, most.max(now + bytes)));
}

#[allow(unsafe_code)]
// SAFETY: The system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: The contracts are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: The contracts are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn check(task: &Task) {
    let input = noise(task.batch * task.inputs()[0].len, task.dtype);
    let mut buffers = Buffers::new(task, &[&input, &input]);
    HELD.set((0, 0));
    buffers.run(&ALONE, &|| Ok(())).unwrap();
    let (used, bound) = (HELD.get().1 as usize, outsize_linalg::scratch(task, &ALONE));
    // The cache of plans and the lists of ports take a little.
    assert!(used <= bound + 1024, "{task:?} took {used} bytes, not {bound}");
}

#[test]
fn scratch_bounds_a_transform() {
    let shapes: [&[usize]; 8] =
        [&[9], &[4096], &[4099], &[2 * 4801], &[13 * 17 * 19], &[1 << 19], &[50, 60], &[9, 47, 10]];
    shapes.iter().flat_map(|shape| fft::tasks(shape, 1)).for_each(|task| check(&task));
}

#[test]
fn a_batch_of_small_matrices_takes_little() {
    use Factor::*;
    let iterating = [Svd(Vectors::Full), Eigh { vectors: true }, Eig { vectors: true }];
    for factor in
        [Cholesky, Pivots, Solve { sides: 4 }, Qr(Vectors::Full)].into_iter().chain(iterating)
    {
        let routine = Routine::Factor { factor, rows: 4, columns: 4 };
        let task = Task { routine, dtype: DType::Float64, batch: 300 };
        check(&task);
        assert!(outsize_linalg::scratch(&task, &ALONE) < 8 << 10, "{factor:?}");
    }
}

#[test]
fn a_matrix_beyond_all_memory_is_still_counted() {
    let routine = Routine::Factor { factor: Factor::Svd(Vectors::Full), rows: 1 << 31, columns: 2 };
    let task = Task { routine, dtype: DType::Complex128, batch: 1 };
    assert!(outsize_linalg::scratch(&task, &ALONE) > 1 << 60);
}
