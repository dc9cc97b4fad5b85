use crate::testing::record_stages;
use crate::{Array, Complex, DType, Element, f16};

fn scalar<T: Element>(value: T) -> String {
    Array::from_slice(&[value], &[]).unwrap().to_text().unwrap()
}

fn vector<T: Element>(values: &[T]) -> String {
    Array::from_slice(values, &[values.len()]).unwrap().to_text().unwrap()
}

#[test]
fn a_scalar_has_the_digits_that_identify_it_in_its_dtype() {
    assert_eq!([scalar(6e9_f32), scalar(6e9)], ["6e+09", "6000000000.0"]);
    assert_eq!([scalar(0.1_f32), scalar(0.1 + 0.2)], ["0.1", "0.30000000000000004"]);
    assert_eq!([scalar(-0.0), scalar(-f64::NAN), scalar(5e-324)], ["-0.0", "nan", "5e-324"]);
    assert_eq!(scalar(f16::from_f32(0.015625)), "0.01563");
    assert_eq!(
        [scalar(Complex::new(0.0, 2.0)), scalar(Complex::new(1.5, -2.0))],
        ["2j", "(1.5-2j)"]
    );
}

#[test]
fn elements_share_a_width_and_a_notation() {
    assert_eq!(vector(&[true, false]), "[ True False]");
    assert_eq!(vector(&[-1_i8, 100]), "[ -1 100]");
    assert_eq!(vector(&[1.0 / 3.0, -20.0, f64::NAN]), "[  0.33333333 -20.                  nan]");
    assert_eq!(vector(&[1.0, 2500.0]), "[1.0e+00 2.5e+03]");
    assert_eq!(vector(&[Complex::new(1.0, 0.5), Complex::new(0.0, -2.0)]), "[1.+0.5j 0.-2.j ]");
    assert_eq!(vector::<f32>(&[]), "[]");
}

#[test]
fn lines_wrap_at_75() {
    let want = format!("[{}7\n 7]", "7 ".repeat(36));
    assert_eq!(vector(&[7_u8; 38]), want);
}

#[test]
fn only_what_is_shown_is_computed() {
    let counting = Array::arange(0, (1_i64 << 32) + 5, 1, None).unwrap();
    let want = "[         0          1          2 ... 4294967298 4294967299 4294967300]";
    assert_eq!(counting.to_text().unwrap(), want);

    let huge = Array::ones(&[100_000, 100_000, 60], DType::Int64).unwrap();
    let huge = huge.add(Array::arange(0, 60, 1, None).unwrap()).unwrap();
    let (text, stages) = record_stages(|| huge.to_text().unwrap());
    assert!(
        text.starts_with("[[[ 1  2  3 ... 58 59 60]\n  [ 1") && text.contains("]]\n\n ...\n\n [[")
    );
    assert_eq!(stages.len(), 1);
}
