//! What to write for a name from MATLAB, or one from NumPy or Python that is not here.

/// NumPy's functions that would otherwise be taken for misspellings.
#[rustfmt::skip]
const ABSENT: &[&str] = &[
    "allclose", "angle", "argsort", "array_equal", "average", "cbrt", "convolve", "corrcoef", "cov",
    "cross", "deg2rad", "det", "diag", "diagonal", "diff", "einsum", "exp2", "fft", "finfo", "fmax",
    "fmin", "gradient", "iinfo", "integers", "interp", "inv", "isclose", "linalg", "median",
    "meshgrid", "nanmax", "nanmean", "nanmin", "nanstd", "nansum", "nonzero", "pad", "percentile",
    "ptp", "quantile", "rad2deg", "randint", "repeat", "searchsorted", "sinc", "solve", "sort",
    "split", "take", "tensordot", "tile", "trace", "tril", "triu", "unique", "vecdot",
];

pub fn advice(name: &str) -> Option<String> {
    let instead = match name {
        "end" => return Some("the last element is a[-1], and a(2:end) is a[1:]".into()),
        "print" | "disp" => return Some("the last statement is printed: write it alone".into()),
        "load" => return Some("name the file after the PROGRAM, as a=FILE".into()),
        "save" => return Some("-o FILE saves the last statement".into()),
        _ if ABSENT.contains(&name) => return Some(format!("this version has no {name}")),
        "i" | "j" => "1j for the imaginary unit",
        "math" => "the bare name, as sqrt(2) for math.sqrt(2)",
        "numel" => "size(a) or a.size",
        "length" => "len(a), the extent of the first axis",
        "ndims" => "a.ndim",
        "single" => "float32",
        "double" => "float64",
        "half" => "float16",
        "logical" => "a.astype(bool)",
        "true" => "True",
        "false" => "False",
        "rand" => "random((rows, columns))",
        "randn" => "standard_normal((rows, columns))",
        "rng" | "seed" => "rng = default_rng(seed), and then rng.random(shape)",
        "range" => "arange",
        "cat" => "concat([a, b], axis=0)",
        "horzcat" => "hstack([a, b])",
        "vertcat" => "vstack([a, b])",
        "permute" => "permute_dims",
        "circshift" => "roll",
        "repmat" => "broadcast_to",
        "hist" | "histc" | "histcounts" => "histogram",
        "nnz" => "count_nonzero",
        "fix" => "trunc",
        "rint" => "round",
        "rem" => "fmod",
        "ln" => "log",
        "xor" => "logical_xor",
        "mtimes" => "a @ b",
        "outer" => "a[:, None] * b",
        "norm" => "sqrt(sum(abs(a)**2))",
        "gpuArray" | "gather" => "the array alone; --device chooses where it is computed",
        _ => return None,
    };
    Some(format!("write {instead}"))
}
