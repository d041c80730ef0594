"""Tables as people really save them give the same task as a clean one, or a question."""

import datetime
import decimal
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from task_new_support import Importer, joined, said, swelling_parquet, table

CLEAN = table(
    day=pd.date_range("2024-01-01", periods=60, freq="5D"),
    city=["Zürich", "São Paulo", "Köln, Süd", "Málaga"] * 15,
    price=np.linspace(-1500, 4000, 60).round(2),
    member=[True, False, False] * 20,
)
TEXT = CLEAN.to_csv(index=False, lineterminator="\n")
HEADER, BODY = TEXT.split("\n", 1)
GERMAN = CLEAN.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y")

MESSY = {
    "German Excel": GERMAN.encode("cp1252"),
    "Unicode text": CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "old Mac": TEXT.replace("\n", "\r").encode("mac-roman"),
    "dates without gaps": CLEAN.to_csv(index=False, date_format="%Y%m%d"),
    "German months": CLEAN.to_csv(index=False, date_format="%d. %b %Y")
    .replace("Mar", "März")
    .replace("May", "Mai")
    .replace("Oct", "Okt."),
    "Spanish months": CLEAN.to_csv(index=False, date_format="%d de %b de %Y")
    .replace("Jan", "enero")
    .replace("Aug", "agosto"),
    "Russian Excel": GERMAN.replace("True", "ИСТИНА").replace("False", "ЛОЖЬ"),
    "Windows": TEXT.replace("\n", "\r\n"),
    "separator line": "sep=;\n" + GERMAN,
    "title": 'Sales, 2024; draft\nTarget:,y\n"two\nlines"\n\n' + TEXT,
    "empty rows": f"\n{HEADER}\n\n,,,,,,\n{BODY}   \n,,,,,,\n\n",
    "header spaces": HEADER.replace(",", " , ").replace(" y ", " Y ") + "\n" + BODY,
    "spaces": CLEAN.to_csv(index=False, sep="|", quoting=1).replace("|", ", "),
    "spaces alone": CLEAN.to_csv(index=False, sep=" ").replace(" 2024", "   2024"),
    "separator after the data only": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "trailing separator": TEXT.replace("\n", ",\n"),
    "pandas index": CLEAN.to_csv(),
    "units": f"{HEADER}\n#,m,class,,,EUR,\n{BODY}",
    "totals": TEXT + "Total,4.6,60,,,75000,\n",
    "footnote": TEXT + "\nSource: the shop\n",
    "two files joined": TEXT.replace("\n30,", f"\n{HEADER}\n30,"),
    "decomposed accents": TEXT.replace("ü", "u\u0308"),
}


@pytest.fixture
def new(tmp_path):
    return Importer(tmp_path)


def digests(imported):
    return [split.digest for split in imported.splits.values()]


def column(new, cells, separator=",", **options):
    """How a column with these cells is read."""
    text = table(c=np.resize(cells, 60)).drop(columns="x").to_csv(index=False, sep=separator)
    return joined(new(text, **options))["c"][: len(cells)].tolist()


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def rows_of(data):
    return [list(data), *data.astype(object).to_numpy().tolist()]


def test_a_clean_table_is_read_as_it_is(new):
    rows = joined(new(TEXT)).drop(columns=["y", "split"])
    pd.testing.assert_frame_equal(rows, CLEAN.drop(columns="y"), check_dtype=False)


@pytest.mark.parametrize("way", MESSY)
def test_a_messy_file_gives_the_same_task(new, way):
    assert digests(new(MESSY[way])) == digests(new(TEXT))


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_other_formats_give_the_same_task(new, suffix):
    assert digests(new(CLEAN, suffix=suffix)) == digests(new(TEXT))


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("utf-8", ["Kraków", "北京"]),
        ("cp1252", ["Città", "Forlì"]),
        ("cp1250", ["Łódź", "Gdańsk", "Białystok"]),
        ("cp1251", ["Москва", "Новосибирск"]),
        ("gbk", ["北京市", "上海市"]),
    ],
)
def test_the_letters_of_a_region(new, encoding, towns):
    rows = joined(new(table(town=np.resize(towns, 60)).to_csv(index=False).encode(encoding)))
    assert set(rows["town"]) == set(towns)


def test_a_guessed_encoding_is_shown_and_can_be_overruled(new):
    text = table(20_000, town=["Oslo"] * 19_999 + ["Forlì"]).to_csv(index=False)
    guessed = new(text.encode("cp1252"))
    assert joined(guessed)["town"].iloc[-1] in said(guessed)
    assert "--encoding" in said(guessed)
    for imported in (new(text.encode("cp1252"), encoding="cp1252"), new(text)):
        assert joined(imported)["town"].iloc[-1] == "Forlì"
        assert "--encoding" not in said(imported)
    assert "0xec" in new.refusal(text.encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "1,000", "12"], [1234.5, 1000, 12]),
        (["1.234,5", "1.000", "0,5"], [1234.5, 1000, 0.5]),
        (["1\u202f234,5", "1'000", "1,5e3"], [1234.5, 1000, 1500]),
        (["−2", "(3)", "4-", "+5", "\uff16"], [-2, -3, -4, 5, 6]),
        (["$1,200.50", "-$3", "($4)"], [1200.5, -3, -4]),
        (["5 kg", "6.5kg", "7"], [5, 6.5, 7]),
        (["12%", "50 %"], [0.12, 0.5]),
        (["1.5", "n/a", "-", "#DIV/0!", "?", "NaN", "NULL"], [1.5] + [np.nan] * 6),
        (["1.234", "2.345"], [1.234, 2.345]),
    ],
)
def test_spellings_of_numbers(new, cells, values):
    assert column(new, cells) == pytest.approx(values, nan_ok=True)


@pytest.mark.parametrize(
    "cells",
    [
        ["5 kg", "500 g"],
        ["0", "1", "2", "3+"],
        ["1.2.10", "3.1.12"],
        ["NA", "EU"],
        ["9:30", "10:15"],
    ],
)
def test_text_that_only_resembles_numbers_stays_text(new, cells):
    assert column(new, cells) == cells


SPELLINGS = [
    "%Y-%m-%dT%H:%M:%SZ",
    "%Y/%m/%d %H:%M:%S",
    "%d.%m.%Y %H:%M:%S",
    "%d/%m/%y %H:%M:%S",
    "%m/%d/%Y %I:%M:%S %p",
    "%d-%b-%Y %H:%M:%S",
    "%A, %B %d, %Y %H:%M:%S",
]


@given(
    st.lists(
        st.datetimes(datetime.datetime(1970, 1, 1), datetime.datetime(2060, 1, 1)), max_size=9
    ),
    st.sampled_from(SPELLINGS),
)
def test_spellings_of_dates(tmp_path_factory, moments, spelling):
    proofs = [datetime.datetime(2024, 1, 31), datetime.datetime(1999, 1, 1)]
    moments = [*proofs, *(m.replace(microsecond=0) for m in moments)]
    new = Importer(tmp_path_factory.mktemp("new"))
    assert column(new, [moment.strftime(spelling) for moment in moments]) == moments


def test_time_zones_become_utc(new):
    cells = ["2024-03-31 01:30:00+01:00", "2024-03-30 19:00-0530"]
    assert column(new, cells) == [pd.Timestamp("2024-03-31 00:30")] * 2


@pytest.mark.parametrize(
    ("cell", "separator", "option", "answers"),
    [
        ("1,234", ",", "decimal", {"point": 1234, "comma": 1.234}),
        ("1.234", ";", "decimal", {"point": 1.234, "comma": 1234}),
        ("01/02/2024", ",", "dates", {"day-first": "2024-02-01", "month-first": "2024-01-02"}),
        ("24-02-13", ",", "dates", {"day-first": "2013-02-24", "year-first": "2024-02-13"}),
    ],
)
def test_an_ambiguous_value_gets_a_question(new, cell, separator, option, answers):
    message = new.refusal(table(c=cell).drop(columns="x").to_csv(index=False, sep=separator))
    assert f'line 2, column "c": "{cell}"' in message
    for answer, value in answers.items():
        assert f"--{option} {answer}" in message
        expected = pd.Timestamp(value) if option == "dates" else value
        assert column(new, [cell], separator, **{option: answer}) == [expected]


def test_the_rest_of_the_file_settles_an_ambiguous_column(new):
    data = table(a="1.234", b="01/02/2024", c="31/12/2024")
    row = joined(new(data.to_csv(index=False, sep=";", decimal=","))).iloc[0]
    assert (row["a"], row["b"]) == (1234, pd.Timestamp("2024-02-01"))


def test_a_slip_is_pointed_out_with_its_remedies(new):
    text = "A title\n" + table(c=[*range(59), "about 7"]).to_csv(index=False)
    message = new.refusal(text)
    assert 'line 62, column "c": "about 7"' in message
    assert '--missing "about 7"' in message
    assert '--text "c"' in message
    assert joined(new(text, missing=("about 7",)))["c"].isna().sum() == 1
    assert new(text, text=("c",)).kinds["c"] == "text"
    assert "c" not in new(text, drop=("c",)).kinds


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1,0,5,a,2024-01-01,Oslo,3,True", "line 4: 8 values"),
        ('1,0.5,a,2024-01-01,Oslo,3,"True', "line 4: a quote is opened"),
        ("1,0.5,a,2024-02-30,Oslo,3,True", 'line 4, column "day": "2024-02-30" is not a date'),
    ],
)
def test_a_broken_line_is_named(new, line, cause):
    lines = TEXT.split("\n")
    assert cause in new.refusal("\n".join([*lines[:3], line, *lines[3:]]))


def test_a_short_year_is_doubted_only_if_it_may_come_first(new):
    assert "--dates year-first" in new.refusal(table(c=["24/01/31", "24/02/05"] * 30))
    assert column(new, ["31-01-24", "05-02-24"])[1] == pd.Timestamp("2024-02-05")


def test_details_above_a_narrow_table_are_not_its_header(new):
    text = table()[["x", "y"]].to_csv(index=False)
    assert digests(new("Target,y\nYear,2024\n\n" + text)) == digests(new(text))


def test_a_footnote_under_the_target_is_no_class(new):
    text = table()[["y", "x"]].to_csv(index=False)
    assert digests(new(text + "\nSource: the shop\nAll rights reserved,\n")) == digests(new(text))


def test_dates_in_both_orders_are_refused(new):
    assert "line 3" in new.refusal(table(c=["31/01/2024", "01/31/2024"] * 30))


def test_rows_and_columns_that_are_left_out_are_mentioned(new):
    data = table(y=[None, *table()["y"][1:]], empty=None, date=45_000 + np.arange(60) % 9)
    remarks = said(new(data))
    assert "1 row with no value for the target" in remarks
    assert '"empty", which is empty' in remarks
    assert "day numbers" in remarks


def test_columns_that_share_a_name_are_all_kept(new):
    text = table(p=1, q=2, r=3).to_csv(index=False).replace("p,q,r", "x,,x 4", 1)
    assert list(new(text).kinds) == ["n", "x", "x 4+", "column 5", "x 4"]


def test_the_sheet_with_the_data_is_found(new):
    legend = [["column", "meaning"], ["x", "input"], ["y", "label"]]
    titled = [["Sales"], [], *([None, *row] for row in rows_of(CLEAN))]
    assert digests(new(workbook(Notes=legend, Data=titled), suffix=".xlsx")) == digests(new(TEXT))
    both = workbook(One=rows_of(CLEAN), Two=rows_of(table(30)))
    assert "--sheet" in new.refusal(both, suffix=".xlsx")
    assert len(joined(new(both, suffix=".xlsx", sheet="two"))) == 30


def test_true_numbers_in_a_workbook_are_never_in_doubt(new):
    rows = joined(new(workbook(S=rows_of(table(c=[1.234, "2,5", "n/a"] * 20))), suffix=".xlsx"))
    assert rows["c"][:2].tolist() == [1.234, 2.5]


def test_a_merged_cell_counts_for_all_its_rows(new):
    book, file = openpyxl.load_workbook(new.save(table(c="x"), ".xlsx")), io.BytesIO()
    book.active.merge_cells("D2:D9")
    book.save(file)
    assert set(joined(new(file.getvalue(), suffix=".xlsx"))["c"]) == {"x"}


def test_a_stray_cell_cannot_exhaust_the_memory(new):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1048576"] = "y", 1
    book.save(file)
    assert "1,048,576 rows of 16,384 columns" in new.refusal(file.getvalue(), suffix=".xlsx")


def test_parquet_gives_dates_in_one_unit(new):
    data = CLEAN.astype({"day": "M8[ns]"})
    assert digests(new(data, suffix=".parquet")) == digests(new(TEXT))


@pytest.mark.parametrize("nested", [False, True])
def test_a_small_parquet_file_cannot_exhaust_the_memory(new, nested):
    assert "the limit is 2,048 MiB" in new.refusal(swelling_parquet(nested), suffix=".parquet")


def test_nested_parquet_columns(new):
    data = table(
        pair=[[1.5, 2.5]] * 60,
        box=[{"w": 3}] * 60,
        money=decimal.Decimal("1.250"),
        ragged=[[1], [1, 2]] * 30,
    )
    imported = new(data, suffix=".parquet")
    assert joined(imported).loc[0, "pair_0":"money"].tolist() == [1.5, 2.5, 3, 1.25]
    assert '"ragged"' in said(imported)


def test_options_find_a_column_however_its_words_are_joined(new):
    data = table().rename(columns={"y": "Sale Class", "x": "floor_area"})
    imported = new(data, target="sale_class", drop=("FloorArea",))
    assert (imported.target.name, list(imported.kinds)) == ("Sale Class", ["n"])


def test_errors_of_a_translated_spreadsheet_are_missing(new):
    rows = joined(new(table(v=["1", "#WERT!", "3", "#ЗНАЧ!"] * 15)))
    assert rows["v"].fillna(0).tolist() == [1, 0, 3, 0] * 15


def test_eight_digits_are_dates_only_if_name_and_values_agree(new):
    data = table(code=[20240131] * 60, date=[20240131, 20240231] * 30, day=[20240131, None] * 30)
    kinds = new(data, suffix=".xlsx").kinds
    assert [kinds[name] for name in ("code", "date", "day")] == ["number", "number", "date"]


def test_what_was_decided_about_names_ids_and_labels_is_said(new):
    data = table(code=[f"C{n:03}" for n in range(60)], y=["NA", "EU", "AS"] * 20)
    remarks = said(new(data.rename(columns={"n": "x"})))
    assert 'repeated: "x 2"' in remarks
    assert '--drop "code"' in remarks
    assert 'If "NA" is a class, add --text "y"' in remarks


def test_a_group_is_one_in_any_letter_case(new):
    rows = joined(new(table(who=[f"{'pP'[n % 2]}{n // 4}" for n in range(60)]), group="who"))
    assert rows.groupby(rows["who"].str.lower())["split"].nunique().max() == 1


def test_a_file_that_is_cut_inside_a_letter_is_refused(new):
    assert "unexpected end of data" in new.refusal((TEXT + "60,ö").encode()[:-1])


def test_short_rows_keep_their_place(new):
    lines = table(v=range(60)).to_csv(index=False).splitlines()
    lines[20], lines[40] = (line.rpartition(",")[0] for line in (lines[20], lines[40]))
    imported = new("\n".join(lines))
    assert "2 rows with fewer values than the header (first: line 21)" in said(imported)
    assert np.flatnonzero(joined(imported)["v"].isna()).tolist() == [19, 39]
    assert "line 61" in new.refusal("\n".join(lines) + " or so")


def test_an_open_quote_far_from_the_end_is_named(new):
    rest = f"1,2,a,{'.' * 1000}\n" * 9000
    assert "line 3: a quote is opened" in new.refusal(f'n,x,y,c\n1,2,a,b\n1,"2,a,b\n{rest}')


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_cells_of_several_lines_keep_their_text_and_the_line_numbers(new, end):
    notes = ["one", 'two,\n"lines"', "th,\nr,\nee"] * 20
    text = table(note=notes, v=[*range(59), 7777]).to_csv(index=False, lineterminator="\n")
    assert joined(new(text.replace("\n", end)))["note"].tolist() == notes
    assert "line 119" in new.refusal(text.replace(",7777", ",about 7").replace("\n", end))
