//! Buffers through the public interface.

use std::sync::Mutex;

use outsize_core::{Complex32, ErrorKind};

use super::*;

#[test]
fn any_size_is_aligned_and_round_trips() {
    for size in [0, 1, 4097, 200_000, 5_000_001] {
        let bytes: Vec<u8> = (0..size).map(|i| (i % 251) as u8).collect();
        let (mut buffer, copy) = (backend().allocate(size).unwrap(), Mutex::new(vec![0; size]));
        assert_eq!((buffer.size(), buffer.host().unwrap().as_ptr().addr() % 64), (size, 0));
        let fill = |at: usize, piece: &mut [u8]| {
            piece.copy_from_slice(&bytes[at..][..piece.len()]);
            Ok(())
        };
        let drain = |at: usize, piece: &[u8]| {
            copy.lock().unwrap()[at..][..piece.len()].copy_from_slice(piece);
            Ok(())
        };
        for part in [0..size / 3, size / 3..size] {
            backend().upload(&mut buffer, part.clone(), &fill).unwrap();
            backend().download(&buffer, part, &drain).unwrap();
        }
        assert!(copy.into_inner().unwrap() == bytes);
    }
}

#[test]
fn adopting_does_not_copy() {
    let mut numbers = Vec::with_capacity(9);
    numbers.push(Complex32::new(1.0, 2.0));
    let address = numbers.as_ptr().addr();
    let mut buffer = adopt(numbers);
    assert_eq!(buffer.host_mut().unwrap().as_ptr().addr(), address);
    assert_eq!(values::<f32>(buffer.host().unwrap()), [1.0, 2.0]);
    assert_eq!(adopt(Vec::<bool>::new()).size(), 0);
}

#[test]
fn more_than_the_capacity_is_a_memory_error() {
    let refusal = backend().allocate(crate::describe().memory + 1).err().unwrap();
    assert_eq!(refusal.kind(), ErrorKind::Memory);
}
