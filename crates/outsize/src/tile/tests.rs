//! The tiles of jobs too large to run here.

use super::*;

const MIB: usize = 1 << 20;

/// The tiling of a nest over float32 arrays, the last of which is written.
fn plan(nest: Nest, strides: &[&[isize]], residence: Residence, limits: Limits) -> Tiling {
    let access = |(operand, own): (usize, &&[isize])| {
        Access::new(
            operand,
            Layout { offset: 0, strides: own.to_vec() },
            4,
            operand + 1 == strides.len(),
        )
    };
    let nest = Nest {
        least: vec![1; nest.extents.len()],
        accesses: strides.iter().enumerate().map(access).collect(),
        phases: vec![Phase { accesses: (0..strides.len()).collect(), is_per_row: false }],
        ..nest
    };
    let tiling = Tiling::new(&nest, &vec![residence; strides.len()], &limits);
    assert!(
        tiling.scratch <= limits.room && nest.indices(&tiling.extents) <= nest.most_indices as f64
    );
    println!("{:?}: {} of scratch, {:?} moved", tiling.extents, tiling.scratch, tiling.traffic);
    tiling
}

fn of_file(outer_rank: usize, strides: &[&[isize]]) -> Vec<usize> {
    let nest =
        Nest { extents: vec![25_000; 2], outer_rank, most_indices: 1 << 27, ..Nest::default() };
    plan(nest, strides, Residence::Disk, Limits { room: 120 * MIB, tile: None, is_host: true })
        .extents
}

fn of_product(residence: Residence, room: usize) -> Tiling {
    let nest = Nest {
        extents: vec![40_000; 3],
        outer_rank: 2,
        most_indices: 132 << 35,
        is_compute_bound: true,
        ..Nest::default()
    };
    let strides: [&[isize]; 3] = [&[40_000, 0, 1], &[0, 1, 40_000], &[40_000, 1, 0]];
    plan(nest, &strides, residence, Limits { room, tile: None, is_host: false })
}

#[test]
fn a_sum_reads_whole_lines_of_its_file_along_either_axis() {
    assert_eq!(of_file(1, &[&[25_000, 1], &[1, 0]])[1], 25_000);
    assert_eq!(of_file(1, &[&[1, 25_000], &[1, 0]])[0], 25_000);
}

#[test]
fn a_transpose_takes_long_runs_of_both_files() {
    assert!(of_file(0, &[&[1, 25_000], &[25_000, 1]]).iter().all(|&side| side >= 250));
}

#[test]
fn a_product_moves_little_more_than_the_least() {
    for room in [100 * MIB, 660 * MIB, 7900 * MIB] {
        let tiling = of_product(Residence::Memory, room);
        // Square blocks of the result, two at a time, fill the room; the factors pass each once.
        let side = (room as f64 / 8.0).sqrt().min(20_000.0);
        assert!(
            tiling.traffic.iter().sum::<f64>() < 1.5 * (8.0 * 40_000_f64.powi(3) / side + 6.4e9)
        );
    }
}

#[test]
fn a_resident_product_is_cut_into_large_blocks() {
    assert!(of_product(Residence::Whole, MIB).extents.iter().all(|&side| side >= 8000));
}
