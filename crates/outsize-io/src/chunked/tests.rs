use std::path::Path;

use parking_lot::Mutex;

use super::*;

/// An array of `u32` whose elements are their own positions, and the chunks that it has decoded.
fn counting(shape: &[usize], chunk: &[usize]) -> (Chunked, Arc<Mutex<Vec<Vec<usize>>>>) {
    let (grid, log) =
        (Grid::new(shape.to_vec(), chunk.to_vec(), 4), Arc::new(Mutex::new(Vec::new())));
    let all = (0..shape.iter().product::<usize>() as u32).flat_map(u32::to_ne_bytes).collect();
    let (all, own_grid, own_log) = (Chunk::dense(all, shape, 4), grid.clone(), log.clone());
    let decode = move |place: &[usize]| {
        own_log.lock().push(place.to_vec());
        let bytes = all.extract(&own_grid.part(place), &own_grid.chunk, 4);
        Ok(Chunk::dense(bytes, &own_grid.chunk, 4))
    };
    (Chunked::new((grid, Arc::new(decode)), Origin::new(Path::new("a"), || Ok(()))), log)
}

fn gathered(array: &Chunked, region: Region) -> Vec<u32> {
    let mut values = vec![u32::MAX; region.len() / 4];
    let terms = Terms { budget: 1 << 30, spare: 1 << 30, go_on: &|_| Ok(()) };
    array
        .gather(&mut [(region, 0)].into_iter(), bytemuck::cast_slice_mut(&mut values), terms)
        .unwrap();
    values
}

#[test]
fn any_region_has_its_own_elements_and_decodes_only_their_chunks_once() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let shape: Vec<_> = (0..rng.usize(0..5)).map(|_| rng.usize(1..9)).collect();
        let chunk: Vec<_> = shape.iter().map(|_| rng.usize(1..10)).collect();
        let (size, strides) = (shape.iter().product::<usize>(), dense_strides(&shape, 1));
        let start = rng.usize(..size);
        let mut wanted: Vec<_> = (start..rng.usize(start + 1..=size.min(start + 40))).collect();
        let mut region = Region::of(start * 4..(start + wanted.len()) * 4);
        for _ in 0..rng.usize(0..4) {
            let step = rng.choice(&strides).unwrap_or(&1) * rng.usize(1..4) + rng.usize(0..8) / 7;
            let count = rng.usize(1..=((size - 1 - wanted.last().unwrap()) / step + 1).min(12));
            wanted = (0..count).flat_map(|n| wanted.iter().map(move |at| at + n * step)).collect();
            region.repeats.push((count, step * 4));
        }

        let (array, log) = counting(&shape, &chunk);
        let found = gathered(&array, region.clone());
        assert!(
            found.iter().map(|&at| at as usize).eq(wanted.iter().copied()),
            "{shape:?} {region:?}"
        );
        let place =
            |at: &usize| (0..shape.len()).map(|n| at / strides[n] % shape[n] / chunk[n]).collect();
        let (mut decoded, mut needed) =
            (log.lock().clone(), wanted.iter().map(place).collect::<Vec<Vec<_>>>());
        decoded.sort();
        needed.sort();
        needed.dedup();
        assert_eq!(decoded, needed, "{shape:?} {chunk:?} {region:?}");
    }
}

#[test]
fn a_chunk_that_is_read_a_row_at_a_time_is_decoded_once() {
    let (array, log) = counting(&[6, 10], &[3, 5]);
    for row in 0..6 {
        assert_eq!(gathered(&array, Region::of(row * 40..row * 40 + 40))[9], row as u32 * 10 + 9);
    }
    assert_eq!(log.lock().len(), 4);
}

#[test]
fn a_region_of_very_many_chunks_is_read_in_parts() {
    let (array, log) = counting(&[701, 1203], &[2, 2]);
    let region = Region { start: 4 * 1204, run: 4 * 1202, repeats: vec![(700, 4 * 1203)] };
    let wanted = (1203..701 * 1203).filter(|at| at % 1203 > 0);
    assert!(gathered(&array, region).into_iter().eq(wanted));
    assert!(log.lock().len() == 351 * 602 && 351 * 602 > USES_AT_ONCE);
}
