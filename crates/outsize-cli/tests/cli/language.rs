//! What a PROGRAM means.

use crate::{eval, eval_in, printed};

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (program, want) in cases {
        assert_eq!(printed(eval(program)), *want, "{program}");
    }
}

#[test]
fn operators_bind_as_in_python() {
    check(&[
        ("-2**2, 2**3**2, 1 + 2 * 3 - 4, 100 // 10 // 5, -7 % 3", "(-4, 512, 3, 2, 2)"),
        ("1 | 6 ^ 3 & 5, 1 << 2 + 1, ~1 + 1, 2 * 3 + 4 * 5 << 1", "(7, 8, -1, 52)"),
        ("2**-1, 1 | 2 == 3, 3 > 2 > 1, not 1 == 2", "0.5\nTrue\nTrue\nTrue"),
        ("0 or 2 and 3, 4 if 0 else 5, 0 and unknown", "(3, 5, 0)"),
        ("2 * eye(2) @ [1, 2] + 1", "[3. 5.]"),
    ]);
}

#[test]
fn integers_are_exact() {
    check(&[
        (
            "2**64 + 4, 1_000, 0x10, 0b11, int(1e20)",
            "(18446744073709551620, 1000, 16, 3, 100000000000000000000)",
        ),
        ("(-1)**(10**30 + 1), 0 << 10**30, -5 >> 10**30", "(-1, 0, -1)"),
        ("arange(2**32 + 5)[2**32]", "4294967296"),
    ]);
}

#[test]
fn python_numbers_are_weak_and_numpys_are_not() {
    check(&[("float('-inf')", "-inf")]);
    check(&[
        ("a = ones(2, float32); (a * 0.1).dtype, (a * float64(0.1)).dtype", "float32\nfloat64"),
        (
            "a = ones(2, float32); (a * sqrt(2)).dtype, (a * float(sqrt(2))).dtype",
            "float64\nfloat32",
        ),
        ("(ones(2, float32) * sum([0.5]).item()).dtype", "float32"),
        ("uint8([200]) + 100", "[44]"),
    ]);
}

#[test]
fn statements() {
    check(&[
        ("\u{feff}# setup\r\na = [1,  # one\r\n 2]\r\n\r\nb = 1 + \\\r\n 2;; a * b;\r\n", "[3 6]"),
        ("counts, edges = histogram([0, 1, 1], bins=2); edges, counts", "[0.  0.5 1. ]\n[1 2]"),
        ("a = b = 2; (a, c), b = (a + 1, 5), a; a, b, c", "(3, 2, 5)"),
        ("1 # one\r2", "2"),
        ("u = arange(4); u[1:] = u[:-1]", "[0 0 1 2]"),
        ("u = zeros((2, 2), int); u[1][0] = 5; u[:, 1] += 1; u", "[[0 1]\n [5 1]]"),
        ("a = ones(2, float32); a += arange(2); a.dtype", "float32"),
        ("t = sum([1, 2]); t /= 2; t", "1.5"),
        ("a = arange(2); b = a; b[0] = 9; a", "[0 1]"),
        ("sum = 2; np.sum([sum, 1])", "3"),
    ]);
}

#[test]
fn shapes_are_tuples() {
    check(&[
        ("a = ones((2, 3, 4)); a.shape[-1], a.size, len(a), a.nbytes", "(4, 24, 2, 192)"),
        ("a = ones((2, 3, 4)); ones(a.shape[::-2] + (1,) * 2).shape", "(4, 2, 1, 1)"),
        (
            "a = ones(3, 'int8'); a.shape == (3,), a.dtype == int8, a.dtype == int",
            "True\nTrue\nFalse",
        ),
        ("a = arange(5) * 2; a[argmax(a)], ones(a[1]).shape", "8\n(2,)"),
    ]);
}

#[test]
fn both_spellings_of_a_function_work() {
    check(&[
        ("std([1, 3], ddof=1) == numpy.std([1, 3], correction=1)", "True"),
        ("a = eye(2); cumsum(a), cumulative_sum(a, axis=1)[0]", "[1. 1. 1. 2.]\n[1. 1.]"),
        ("arctan2(0, 1), power(2, 3), eval(arange(2))", "0.0\n8\n[0 1]"),
        ("all(np.random.default_rng(3).random(9) == random(9, seed=3))", "True"),
        ("any(random(9) == random(9))", "False"),
    ]);
}

#[test]
fn a_program_may_start_with_a_minus() {
    assert_eq!(printed(eval_in(".", &["-ones(2)"])), "[-1. -1.]");
    assert!(printed(eval_in(".", &["--json", "-1", "--device", "cpu"])).contains("-1"));
}
