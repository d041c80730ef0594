"""Class lists, as coaches save them."""

import openpyxl
import pandas as pd
import pytest

from featdojo.contest.errors import Refused
from featdojo.contest.name_lists import names_in, read_names
from featdojo.errors import FeatdojoError

NAMES = ["Zoë Müller", "Ben Ito"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "Zoë Müller\n\n Ben Ito \n",
        "Name\nZoë Müller\nBen Ito",
        "Zoë Müller;\nBen Ito;\n;\n",
        "Class 10a;;\n;;\nNo;NAME;Class\n1;Zoë Müller;10a\n2;Ben Ito;10a\n",
        'Student,Note\n"Zoë Müller","late, ill"\nBen Ito,\n',
        "Last name\tFirst name\nMüller\tZoë\nIto\tBen\n",
        "Name,Surname\nZoë,Müller\nBen,Ito\n",
    ],
)
def test_a_saved_list_gives_the_clean_names(tmp_path, text, encoding):
    (tmp_path / "class.csv").write_text(text, encoding=encoding, newline="\r\n")
    assert read_names(tmp_path / "class.csv") == NAMES


def test_a_workbook_is_read_and_a_damaged_one_refused(tmp_path):
    pd.DataFrame({"Name": NAMES, "Age": [16, 17]}).to_excel(tmp_path / "class.xlsx")
    assert read_names(tmp_path / "class.xlsx") == NAMES
    (tmp_path / "class.xlsx").write_bytes(b"PK")
    with pytest.raises(FeatdojoError, match="not an Excel workbook"):
        read_names(tmp_path / "class.xlsx")


def test_a_stray_cell_cannot_exhaust_the_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "Name", 1
    book.save(tmp_path / "class.xlsx")
    with pytest.raises(FeatdojoError, match="1,048,576 rows"):
        read_names(tmp_path / "class.xlsx")


def test_a_comma_may_be_part_of_a_name():
    assert names_in('Ito, Ben\n"Pop, Ana"') == ["Ito, Ben", "Pop, Ana"]


@pytest.mark.parametrize("separator", ",;\t")
def test_columns_without_a_heading_are_not_guessed(separator):
    with pytest.raises(Refused, match="several columns"):
        names_in(f"Ben Ito{separator}10a")


@pytest.mark.parametrize("text", ["ana\nTeam\nben", "ana\nben\nName\ncy", "ana\nben\nStudents:"])
def test_names_above_what_looks_like_a_heading_are_not_dropped(text):
    with pytest.raises(Refused, match="looks like a heading"):
        names_in(text)


def test_a_title_above_the_heading_is_no_name_and_a_team_below_it_is_one():
    assert names_in("Class 10a\nName\nana\nTeam") == ["ana", "Team"]
