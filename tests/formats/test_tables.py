import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from python_backend.core.errors import FormatError
from python_backend.formats import text
from python_backend.formats.tables import format_rows, parse_table, read_table

SAVED = {
    "clean": "a,b\n1.5,-2\n3,\n",
    "windows": "\ufeffa,b\r\n1.5,-2\r\n3,\r\n",
    "decimal comma": "a;b\n1,5;-2\n3;\n",
    "quoted": '"a","b"\n"1,5","-2"\n"3",""\n',
    "tabs": "a\tb\n+1.5\t-2\n3\tNaN",
    "spaces": "  a   b\n 1.5  -2\n 3  nan\n",
    "title and blank rows": "Visit one,\n\na,b\n,\n1.5,-2\n\n3,n/a\n\n",
    "trailing separators": "a,b,\n1.5,-2,\n3,,\n",
    "units": "a,b\n(s),(mm)\n1.5,-2\n3,\n",
    "comments": "# a,b\n1.5,-2\n# paused\n3,\n",
}


@pytest.mark.parametrize("wanted", [None, {"a", "b"}.__contains__])
@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content, wanted):
    path = tmp_path / "table.csv"
    path.write_bytes(content.encode())
    table = read_table(path, wanted)
    assert table.names == ("a", "b")
    np.testing.assert_array_equal(table.values, [[1.5, -2], [3, np.nan]])


def test_columns_that_are_not_wanted_may_hold_text():
    table = parse_table("t", ['note,a\n"up, then down",1\nrest,2\n'], lambda name: name == "a")
    assert table.values.tolist() == [[1], [2]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,oops", "line 5, column b: 'oops'"),
        ("#DIV/0!,1", "line 5, column a"),
        ("1", "line 5: 2 cells"),
        ("1,2,3", "line 5: 2 cells"),
    ],
)
def test_a_bad_row_is_named(row, message):
    with pytest.raises(FormatError, match=message):
        parse_table("t", ["a,b\n1,2\n\n", f"3,4\n{row}\n5,6\n"])


def test_a_thousands_mark_is_not_taken_for_a_decimal_one():
    with pytest.raises(FormatError, match="1,234"):
        parse_table("t", ["a\tb\n0.5\t1,234\n"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", b"", "empty"),
        ("t.csv", b"a,b\n", "no rows"),
        ("t.csv", "a,b\n1,2\n".encode("utf-16"), "UTF-8"),
        ("t.csv", b"1," * 1_000_000, "line of over"),
        ("t.csv.xz", b"a,b\n1,2\n" * 9, "Cannot read"),
        ("t.csv.gz", gzip.compress(b"a,b\n1,2\n")[:-9], "Cannot read"),
    ],
    ids=["empty", "header", "utf-16", "one line", "not xz", "cut gz"],
)
def test_an_unreadable_file_gets_a_message(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FormatError, match=message):
        read_table(tmp_path / name)


@pytest.mark.parametrize("read", [read_table, text.read_bytes])
def test_the_size_limit_counts_unpacked_bytes(tmp_path, monkeypatch, read):
    monkeypatch.setattr(text, "MAX_BYTES", 10_000)
    (tmp_path / "t.gz").write_bytes(gzip.compress(b"1,2\n" * 10_000))
    with pytest.raises(FormatError, match="Split"):
        read(tmp_path / "t.gz")


@given(
    arrays(float, (7, 3), elements=st.floats(-1e9, 1e9) | st.just(np.nan)),
    st.sampled_from(",;\t"),
)
def test_written_rows_read_back(values, separator):
    values[:, 0] = np.arange(7)
    rows = b"".join(format_rows(values, 6, separator)).decode()
    table = parse_table("t", [separator.join("abc") + "\n", rows])
    np.testing.assert_allclose(table.values, values, rtol=0, atol=1e-6)


@given(st.text('ab01.,;-e \t\n"#', max_size=40))
def test_any_text_gives_a_table_or_a_message(content):
    try:
        table = parse_table("t", [content])
    except FormatError:
        return
    assert len(table.names) in (0, table.values.shape[1])
