//! Writing `.npy` files, and what becomes of whatever was there.

use std::fs;
use std::path::Path;

use outsize_core::DType;
use outsize_io::npy::Writer;
use outsize_io::{Sink, Style, check_destination};

use crate::read_whole;

fn write(path: &Path, dtype: DType, shape: &[usize], data: &[u8]) {
    let writer = Writer::create(path, dtype, shape).unwrap();
    writer.write(0, data).unwrap();
    writer.publish(|| Ok(())).unwrap();
}

fn write_seven(path: &Path) {
    write(path, DType::UInt8, &[], &[7]);
}

#[test]
fn every_dtype_and_shape_comes_back_from_an_aligned_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.npy");
    let too_long_for_version_1 = vec![1; 30_000];
    for &dtype in DType::ALL {
        for shape in [&[][..], &[3], &[2, 0], &[2, 1, 3], &too_long_for_version_1] {
            let size = shape.iter().product::<usize>() * dtype.itemsize();
            let data: Vec<_> = (0..size).map(|i| u8::from(i % 3 == 0)).collect();
            write(&path, dtype, shape, &data);
            assert_eq!((fs::read(&path).unwrap().len() - size) % 64, 0);
            assert_eq!(read_whole(&path).unwrap(), ((dtype, shape.to_vec()), data));
        }
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_destination_is_checked_without_a_trace() {
    let folder = tempfile::tempdir().unwrap();
    let check = |name| check_destination(&folder.path().join(name), &[None], &Style::default());
    let problem = |name| check(name).unwrap_err().to_string();
    assert!(problem("a.xlsx").contains("no format has the extension .xlsx"));
    assert!(problem("absent/a.npy").contains("there is no directory"));
    assert!(problem("absent/").contains("names a directory"));
    assert!(problem("absent/a.zarr").contains("there is no directory"));
    check("A.NPY").and(check("a.zarr/")).unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    fs::create_dir(folder.path().join("d.npy")).unwrap();
    assert!(problem("d.npy").contains("it is a directory"));
}

#[cfg(unix)]
#[test]
fn a_new_file_has_the_usual_mode_and_an_old_one_keeps_its_own() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let [ours, usual] = ["a.npy", "usual"].map(|name| folder.path().join(name));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&usual, "").unwrap();
    write_seven(&ours);
    assert_eq!(mode(&ours), mode(&usual));
    fs::set_permissions(&ours, fs::Permissions::from_mode(0o640)).unwrap();
    write_seven(&ours);
    assert_eq!(mode(&ours), 0o640);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_even_to_a_file_that_is_not_there_yet() {
    let folder = tempfile::tempdir().unwrap();
    let [link, target] = ["link.npy", "target.npy"].map(|name| folder.path().join(name));
    std::os::unix::fs::symlink("target.npy", &link).unwrap();
    for _ in 0..2 {
        write_seven(&link);
        assert!(link.is_symlink() && fs::read(&target).unwrap().ends_with(&[7]));
        fs::write(&target, "old").unwrap();
    }
}
