import pytest

from evoarena import InputError
from evoarena.tables import Table


def read(text):
    table, notices = Table(text, lambda names: "x" in names), []
    rows = [[table.number(cell, n) for n, cell in enumerate(table.cells(row))] for row in table.rows]
    table.tell(notices.append)
    return rows, " ".join(notices)


@pytest.mark.parametrize(
    "text",
    [
        "1200.5,2\n3,4.25",
        "sep=;\nx;y\n1.200,5;2\n3;4,25\n",
        "1 200,5;2\n3;4,25",
        "1'200.5\t2\n3\t4.25",
        '"1,200.5",2\n3,4.25',
        "1200,5 2,0\n3,0 4,25",
        "# x and y are in metres\n1200.5 2 #Start\n#END\n3, 4.25",
        "[(1200.5, 2),\n (3, 4.25)]",
        "```csv\nx,y\n1200.5,2\nx,y\n3,4.25\n```",
    ],
)
def test_every_spelling_gives_the_same_numbers_without_a_notice(text):
    assert read(text) == ([[1200.5, 2], [3, 4.25]], "")


@pytest.mark.parametrize(
    ("text", "value", "notice"),
    [
        ("1,200\t0.5\n7\t8", 1200, "read 1,200 as 1200"),
        ("1.200;0,5\n7;8", 1200, "read 1.200 as 1200"),
        ("1.200;0,5;0,5;1.5e-3\n7;8;9;1", 1200, "read 1.200 as 1200"),
        ("1,200\t0,5\n7\t8", 1.2, ""),
        ("1,200;3,456\n7,125;8,250", 1.2, "read 1,200 as 1.2"),
        ("1.200,5\n7,8", 1.2, ""),
    ],
)
def test_the_other_numbers_decide_between_thousands_and_decimals(text, value, notice):
    rows, said = read(text)
    assert (rows[0][0], said.split(", ")[0]) == (value, notice)


@pytest.mark.parametrize("text", ["1,200\t5\n900\t8", "1.200;5\n900;8", '"1,200",5\n900,8'])
def test_a_number_with_two_meanings_is_refused_among_whole_numbers(text):
    with pytest.raises(InputError, match=r"may mean 1200 or 1\.2"):
        read(text)


def test_a_semicolon_in_a_note_is_no_separator():
    table = Table("x,y,note\n1,2,a;b", lambda names: "x" in names)
    assert table.cells(table.rows[0]) == ["1", "2", "a;b"]


def test_titles_and_footers_are_named():
    rows, said = read("My lap\nx,y\n1,2\n3,4\n5,6\n7,8\nMeasured on foot")
    assert len(rows) == 4 and "line 1, 'My lap'" in said and "line 7, 'Measured on foot'" in said


@pytest.mark.parametrize(
    "text", ["#N/A,2\n3,4", "n/a,2.5\n3,4", "1;2,5\n3;4,5\n5;6,5\n7;#WERT!", "[(1, 2), (3, 4), (5"]
)
def test_a_faulty_row_is_not_passed_over(text):
    with pytest.raises(InputError):
        read(text)
