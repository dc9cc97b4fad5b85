//! Reading `.npy` files as their many writers spell them, and refusing damaged ones.

use std::fs;

use outsize_core::{DType, ErrorKind, Result};

use crate::{Whole, read_whole};

fn file(version: u8, header: &str, data: &[u8]) -> Vec<u8> {
    let length = &header.len().to_le_bytes()[..if version == 1 { 2 } else { 4 }];
    [b"\x93NUMPY", &[version, 0][..], length, header.as_bytes(), data].concat()
}

fn plain(descr: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    file(1, &format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}\n"), data)
}

fn read(bytes: &[u8]) -> Result<Whole> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sample.npy");
    fs::write(&path, bytes).unwrap();
    read_whole(&path)
}

#[test]
fn headers_of_other_writers() {
    for header in [
        "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }      \n",
        "{'shape':(2,3),'fortran_order':True,'descr':'<u1'}",
        "{\"descr\": \"=u1\", \"fortran_order\": true, \"shape\": [2, 3]}\n",
        "{u'descr': u'u1', u'fortran_order': True, u'shape': (2L, 3L)}\n",
        " { 'descr' : 'uint8' ,\n\t'fortran_order' : True , 'shape' : ( 2 , 3 , ) , } \n",
        "{'descr': '>B', 'fortran_order': True, 'shape': (2, 3)}\r\n",
    ] {
        for version in 1..=3 {
            let (found, data) = read(&file(version, header, b"abcdef")).expect(header);
            // In Fortran's order, the shape in which it is row-major is the reverse.
            assert_eq!((found, data), ((DType::UInt8, vec![3, 2]), b"abcdef".to_vec()), "{header}");
        }
    }
}

#[test]
fn each_part_of_a_number_is_put_in_the_machines_byte_order() {
    let native = [1.5f32.to_ne_bytes(), (-2f32).to_ne_bytes()].concat();
    let big = [1.5f32.to_be_bytes(), (-2f32).to_be_bytes()].concat();
    let little = [1.5f32.to_le_bytes(), (-2f32).to_le_bytes()].concat();
    assert_eq!(read(&plain("'>c8'", "()", &big)).unwrap().1, native);
    assert_eq!(read(&plain("'<c8'", "()", &little)).unwrap().1, native);
    assert_eq!(read(&plain("'>i2'", "(1,)", &[1, 2])).unwrap().1, 258i16.to_ne_bytes());

    let many = |bytes: fn(u64) -> [u8; 8]| (0..300_000).flat_map(bytes).collect::<Vec<_>>();
    let (_, data) = read(&plain("'>u8'", "(300000,)", &many(u64::to_be_bytes))).unwrap();
    assert!(data == many(u64::to_ne_bytes));
}

#[test]
fn any_nonzero_byte_is_true() {
    assert_eq!(read(&plain("'|b1'", "(4,)", &[0, 1, 2, 255])).unwrap().1, [0, 1, 1, 1]);
}

#[test]
fn a_file_cut_anywhere_is_truncated() {
    let whole = plain("'<i2'", "(3,)", &[0; 6]);
    for length in 1..whole.len() {
        let message = read(&whole[..length]).unwrap_err().to_string();
        assert!(message.contains("sample.npy: it is truncated"), "{length}: {message}");
    }
}

#[test]
fn errors_name_the_cause_and_the_values() {
    for (bytes, cause) in [
        (plain("'<f8'", "(1000000000000,)", &[0; 5]), "8000000000000 bytes of data, and it has 5"),
        (plain("'|u1'", "(4611686018427387905, 4)", &[0; 4]), "(4611686018427387905, 4) is too"),
        (plain("'|u1'", "(18446744073709551620,)", &[0; 4]), "18446744073709551620, which is too"),
        (plain("'|u1'", "(-1,)", &[]), "a length that is 0 or more, found \"-1"),
        (plain("'|u1'", "(2.5,)", &[0; 2]), "expected ')', found \".5"),
        (plain("[('x', '<f4')]", "()", &[0; 4]), "structured"),
        (plain("'|O'", "()", &[]), "'|O' holds pickled Python objects"),
        (plain("'<U3'", "()", &[]), "'<U3' holds strings"),
        (plain("'<f16'", "()", &[]), "'<f16' holds long doubles"),
        (plain("'<M8[s]'", "()", &[]), "holds dates"),
        (plain("'<i3'", "()", &[]), "'<i3' is unknown"),
        (file(1, "{'descr': '|u1', 'shape': ()}", &[0]), "no 'fortran_order'"),
        (file(1, "{'order': 'C'}", &[]), "unknown key 'order'"),
        (file(1, "{'descr': '|u1", &[]), "a quoted string"),
        (file(1, "{}\n\0", &[]), "only padding"),
        (file(1, "{} \r", b"\n"), "line ends were converted"),
        (file(4, "{}", &[]), "version is 4.0"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "claims 4294967295 bytes"),
        (b"\x07\x00\x01".to_vec(), "as no known format does"),
        (Vec::new(), "it is empty"),
    ] {
        let error = read(&bytes).expect_err(cause);
        let message = error.to_string();
        assert!(message.contains(cause) && message.contains("sample.npy"), "{message}");
        assert_eq!(error.kind(), ErrorKind::Io);
    }
}

#[test]
fn a_directory_is_named_as_one() {
    let folder = tempfile::tempdir().unwrap();
    assert!(read_whole(folder.path()).unwrap_err().to_string().ends_with("it is a directory"));
}
