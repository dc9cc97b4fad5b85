"""A table gives the same array however it was saved, or a message that names the cause."""

import gzip

import numpy as np
import outsize as oz
import pytest
from backends import assert_same, counting
from peer_files import DTYPES, sample

TABLE = np.array([[1.5, -2, 3000], [0.25, 5, 6.125], [7, 8.5, -0.001]])
CLEAN = "1.5,-2,3000\n0.25,5,6.125\n7,8.5,-0.001\n"
NAMED = "a,b,c\n" + CLEAN
EUROPEAN = NAMED.replace(",", ";").replace(".", ",")
NAN, INF = np.nan, np.inf


def quoted(text, delimiter):
    return "".join('"' + line.replace(delimiter, '","') + '"\n' for line in text.splitlines())


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, *arguments, **options):
        (tmp_path / "t.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return oz.load(tmp_path / "t.csv", *arguments, **options)

    return write_and_load


WAYS = {
    "clean": CLEAN,
    "no last line end": CLEAN.rstrip(),
    "header": NAMED,
    "semicolons": NAMED.replace(",", ";"),
    "tabs": NAMED.replace(",", "\t"),
    "bars": NAMED.replace(",", " | "),
    "blanks": "  1.5   -2 3000\n0.25\t 5  6.125 \n\t7 8.5 -0.001\n",
    "tabs that align": "1.5\t\t-2\t3000\n0.25\t5\t6.125\n7\t\t8.5\t\t-0.001\n",
    "spaces after commas": NAMED.replace(",", ", "),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "decimal commas and blanks": EUROPEAN.replace(";", " "),
    "decimal commas in quotes": quoted(EUROPEAN, ";"),
    "thousands": NAMED.replace("3000", '"3,000.0"'),
    "thousands and decimal commas": EUROPEAN.replace("3000", "3.000,00"),
    "quotes": quoted(NAMED, ","),
    "a line end in a name": 'a,"b\n(in ""m"", or so)",c\n' + CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "utf-16": EUROPEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "windows-1252": ("°C,µm,Ø\n" + CLEAN).encode("cp1252"),
    "gzip": gzip.compress(NAMED.encode()),
    "crlf": NAMED.replace("\n", "\r\n") + "\x1a",
    "cr": NAMED.replace("\n", "\r"),
    "cr crlf": NAMED.replace("\n", "\r\r\n"),
    "comments": "# 1,2,3\n% made 2024\n" + CLEAN.replace("\n", ' # 5" wide\n// 9,9,9\n'),
    "titles": "Run 12 of 2024\nGain: 1,5; offset 3\n\n" + NAMED,
    "a title and no header": "Results for 2024\n" + CLEAN,
    "padded titles": "Results,,\nRate,1000,\n,,\n" + NAMED + ",,\n",
    "excel's hint": "sep=;\n" + EUROPEAN,
    "units": NAMED.replace("c\n", "c\nm,1/s,[V]\n"),
    "empty rows": "\n \n" + NAMED.replace("\n", "\n\n,,\n"),
    "a delimiter after each row": NAMED.replace("\n", ",\n"),
    "fortran": "0.15D+01 -2.0d0 3.0D+03\n.25 5. 6125E-3\n+7 8.5 \u22121e-3\n",
}


@pytest.mark.parametrize("way", WAYS)
def test_each_way_to_save_a_table_gives_the_same_array(load, way):
    assert_same(load(WAYS[way]), TABLE)


@pytest.mark.parametrize(
    ("text", "want"),
    [
        ("1,2\n3,4\n", [[1, 2], [3, 4]]),
        ("1\n2\n\n3\n", [1, 2, 3]),
        ("1 2 3", [1, 2, 3]),
        ("7", 7),
        ("a,b\n1,234\n", [1, 234]),
        ("100,200,300\n400,500,600\n", [[100, 200, 300], [400, 500, 600]]),
        ("NaN,Inf,-inf\nNA,,#N/A\n", [[NAN, INF, -INF], [NAN, NAN, NAN]]),
        ("#N/A\t1\n\t2\n3\t\n", [[NAN, 1], [NAN, 2], [3, NAN]]),
        ("NA\n1\n", [NAN, 1]),
        ("a,b\n1,\n2,\n", [[1, NAN], [2, NAN]]),
        ("9007199254740993 -9223372036854775808", [2**53 + 1, -(2**63)]),
        ("1 18446744073709551615", np.array([1, 2**64 - 1], "u8")),
        ("ok\nTRUE\nfalse\n", [True, False]),
        ("1+2i 3\n(0-1.5j) NaN\n", [[1 + 2j, 3], [-1.5j, NAN]]),
        ("1;1,234\n2;1,5\n", [[1, 1.234], [2, 1.5]]),
    ],
)
def test_values_shapes_and_dtypes(load, text, want):
    assert_same(load(text), np.array(want))


@pytest.mark.parametrize(
    ("text", "cause", "options", "want"),
    [
        ("1,234\n5,678\n", "line 1: the comma in '1,234' is ambiguous.*decimal=','", {"decimal": ","}, [1.234, 5.678]),
        ("1,234\n999\n", "ambiguous.*decimal='.'", {"decimal": "."}, [1234, 999]),
        ("1,234\n", "ambiguous.*delimiter=','", {"delimiter": ","}, [1, 234]),
        ("a;b\n1;2,500\n", "line 2: the comma in '2,500'", {"decimal": "."}, [1, 2500]),
        ("x\n1,5\n2,25\n", "ambiguous", {"decimal": ","}, [1.5, 2.25]),
        ("1,5\n2,05\n", "ambiguous", {"decimal": ","}, [1.5, 2.05]),
        ("1,2\n3\n", "line 2, column 2: .* 2 columns, and '3' has 1", {"decimal": ","}, [1.2, 3]),
        (",0,1\n0,5,6\n", "header=true", {"header": True}, [0, 5, 6]),
        ("t,1,2\n0,5,6\n1,7,8\n", "line 1, column 1: 't'", {"header": True}, [[0, 5, 6], [1, 7, 8]]),
        ("1O,2\n3,4\n", "line 1, column 1: '1O' is not a number", {"skip_rows": 1}, [3, 4]),
        ("<0.5\n3\n", "line 1, column 1", {"skip_rows": 1}, 3),
        ("2 3\n1 2 3\n4 5 6\n", "line 1, column 3", {"skip_rows": 1, "max_rows": 1}, [1, 2, 3]),
        ("a b\n1 2\na b\n3 4\n", r"line 3, column 1 \(a\)", {"comments": "a"}, [[1, 2], [3, 4]]),
        ("1,2\r\n3,4\r\n\r\nTotal,6\r\n", "line 4, column 1", {"max_rows": 2}, [[1, 2], [3, 4]]),
        ("1,5E-3\n2,25E-3\n", "ambiguous", {"decimal": ","}, [1.5e-3, 2.25e-3]),
        ("13C,15N\n1,2\n", "header=true", {"header": True}, [1, 2]),
        ("v\nERR\n-9\n3\n", "line 2, column 1 .*missing", {"missing": ["ERR", "-9"]}, [NAN, NAN, 3]),
        ("0.5 9007199254740993", "would be rounded", {"dtype": "f8"}, [0.5, 2.0**53]),
        ("0.5 9007199254740993", "pick its column", {"columns": 1}, 2**53 + 1),
    ],
)  # fmt: skip
def test_a_message_names_the_cause_and_an_option_settles_it(load, text, cause, options, want):
    with pytest.raises(ValueError, match="t.csv: .*" + cause):
        load(text)
    assert_same(load(text, **options), np.array(want))


@pytest.mark.parametrize(
    ("text", "column", "line"),
    [
        ("1,x\n2,y\nfoo,bar\n3,4\n5,6\n", 1, 1),
        ("t,v\nmon,M\ntue,M\nwed,3\nthu,4\n", 1, 2),
        ("d,v\n2020-01-01,M\n2020-01-02,1\n2020-01-03,2\n", 1, 2),
        ("2020-01-01,M\n2020-01-02,1\n2020-01-03,2\n", 1, 1),
        ("t,b,c\n2020-01-01,1\n2020-01-02,1,2\n2020-01-03,3,4\n", 1, 2),
        ("n,v,w\nSmith, J,3,4\nA,1,2\nB,1,2\nB,1,2\n", 2, 2),
        (" 1.0000-2.0000\n 1.0000 2.0000\n 3.0000 4.0000\n", 0, 1),
        ("***** *****\n1 2\n3 4\n", 0, 1),
        ("a,b\n-,n.d.\n1,2\n", 0, 2),
        ("sample,v\n#1,1\nblank,3\n", 1, 2),
        ("colour,v\nred,3\n#ff0000,1\n", 1, 3),
        ("1;2\n#WERT!;3\n", 0, 2),
        ("1,2\n#####,3\n", 0, 2),
        ("Run 7\n2020-01-01 1\n2020-01-02 2\n", 1, 1),
        ("Mon 1,5\nTue 2,25\n", 1, 1),
        ("Experiment,5\n\n1,2\n3,4\n", 1, 1),
    ],
)
def test_a_row_that_may_be_data_is_never_passed_over(load, text, column, line):
    with pytest.raises(ValueError, match=f"line {line}[,:]"):
        load(text, columns=column)


@pytest.mark.parametrize("header", [None, True])
@pytest.mark.parametrize(
    "head",
    [
        "# t v\n",
        "Na,v\n",
        "true,v\n",
        "t,v\ns,nA\n",
        "Operator,Bob\nRate,1000\nt,v\n",
        "Samples,3\n***End_of_Header***\nt,v,Comment\n",
        "# long\n" * 200_000 + "t,v\n",
    ],
    ids=lambda head: head[:12],
)
def test_a_header_takes_no_row_of_data(load, head, header):
    body = "0,1.5\n1,2.5\n" if "," in head else "0 1.5\n1 2.5\n"
    assert_same(load(head + body, "v", header=header), np.array([1.5, 2.5]))


LOG = 'day,place,rain,wind\n2024-01-01 12:00,"Leeds, UK",0.5,12\n2024-01-02 12:00,run #3,NA,9\n'


def test_columns_are_picked_by_name_or_position(load, tmp_path):
    both = np.array([[0.5, 12], [NAN, 9]])
    with pytest.raises(ValueError, match=r"line 2, column 1 \(day\).*numbers \(rain, wind\)"):
        load(LOG)
    assert_same(load(LOG, columns=["wind", -2]), both[:, ::-1])
    assert_same(load(LOG, "Wind"), np.array([12, 9]))
    assert_same(load(LOG, "rain,3"), both)
    assert_same(load(LOG, "2:"), both)
    info = oz.info(tmp_path / "t.csv")
    assert [column.name for column in info.columns if column.is_numeric] == ["rain", "wind"]
    assert info.entries[0].shape == (2, 2)
    for columns, cause in [("snow", "its columns are day, place"), (4, "no column 4: there are 4")]:
        with pytest.raises(ValueError, match=cause):
            load(LOG, columns=columns)
    assert_same(load(LOG.replace("wind\n", "wind\n,,mm,m/s\n"), "2:"), both)
    assert_same(load("Weather,,,\n" + LOG.split("\n", 1)[1], "2:"), both)
    assert_same(load("Results of today\nday a b\nMon 1 2\n", "1:"), np.array([1, 2]))
    assert_same(load("# made today\n# t v\n1 2\n3 4\n", "v"), np.array([2, 4]))


@pytest.mark.parametrize("cell", ["256", "-1", "1.5", "NA"])
def test_a_cell_that_a_given_dtype_cannot_hold_is_named(load, cell):
    assert_same(load("2e2,255.0", dtype="u1"), np.array([200, 255], "u1"))
    with pytest.raises(ValueError, match=f"line 2, column 1: '{cell}' does not fit uint8"):
        load(f"1\n{cell}\n", dtype="u1")


@pytest.mark.parametrize("row", ["{0},{0}\r\n", '"one\nor, ""two""",{0}\n'])
def test_a_long_file_loses_no_row_and_counts_its_lines(load, row):
    count = 200_000
    text = "".join(map(row.format, range(count))) + row.format(0.5)
    with oz.config(memory="4MiB"), counting() as counts:
        assert_same(load(text, columns=1), np.append(np.arange(count), 0.5))
    assert counts["bytes_written"] > 0, "it did not outgrow its room"
    with pytest.raises(ValueError, match=f"line {text.count(chr(10)) + 1}, column 2: 'x'"):
        load(text + "1,x", columns=1)


@pytest.mark.parametrize(
    ("name", "delimiter"), [("a.csv", ","), ("a.tsv", "\t"), ("a.txt.gz", " ")]
)
@pytest.mark.parametrize("dtype", DTYPES)
def test_what_is_written_comes_back_exactly(tmp_path, name, delimiter, dtype):
    x = sample((40, 3), dtype)
    if x.dtype.kind in "fc":
        x[0] = NAN, INF, -INF
    oz.save(tmp_path / name, x, header=["t", "a, b", "#"])
    assert_same(np.loadtxt(tmp_path / name, dtype, delimiter=delimiter, skiprows=1), x)
    assert_same(oz.load(tmp_path / name, dtype=dtype), x)
    assert_same(oz.load(tmp_path / name, "a, b", dtype=dtype), x[:, 1])


def test_rows_that_are_written_in_parts_end_in_the_right_places(tmp_path):
    x = sample((7, 50_001))
    with oz.config(memory="2MiB"):
        oz.save(tmp_path / "a.csv", x)
    assert_same(np.loadtxt(tmp_path / "a.csv", delimiter=","), x)
    assert_same(oz.load(tmp_path / "a.csv"), x)
