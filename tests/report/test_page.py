import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from finsilico.config.figures import FigureSettings
from finsilico.report.figures.style import Plot, panels, save
from finsilico.report.pages import page as parts
from finsilico.report.pages.page import MOST_ROWS, table
from finsilico.report.pages.results import Results
from finsilico.report.text.phrases import listed, number
from finsilico.tables import write_table
from tests.report.browser import assert_sound, survey

MARKUP = '"><script>document.write(1)</script><b>{% raw %} &amp; ü'
UNBROKEN = "x" * 150


def drawn(folder, names, dpi=50):
    def plot(name):
        return Plot(name, panels(width=2, height=1)[0], pd.DataFrame({"x": [1]}), f"{MARKUP} {name}")

    save(map(plot, names), folder / "figures" / "topic", FigureSettings(dpi=dpi))
    return Results(folder, [])


def test_users_text_stays_text_and_fits_a_phone(tmp_path):
    results, text = drawn(tmp_path, ["a #1 & 50%"]), f"{MARKUP} {UNBROKEN}"
    cells = {text: [text], "b": [parts.Badge(MARKUP, "bad")], "c": [parts.Link(MARKUP, "figures")]}
    elements = [
        *(kind(text) for kind in (parts.Subheading, parts.Paragraph)),
        parts.Bullets([text]),
        parts.Cards([(parts.Link(text, "figures"), text)]),
        parts.Fold(text, [table(text, cells, [text]), *results.figures("topic")]),
    ]
    path = tmp_path / "report.html"
    parts.write_page(parts.Page("kind", text, text, text, [parts.Section("The answer", elements)]), path)
    for view in survey([path], tmp_path)[path]:
        assert_sound(path, view)
        assert view["text"].count(MARKUP) == 16
        assert len(view["pictures"]) == 1


def test_a_report_does_not_grow_with_the_number_of_figures(tmp_path):
    *pictures, rest = drawn(tmp_path, [f"{9 - place}" for place in range(5)]).figures("topic", most=3)
    assert [picture.caption[-1] for picture in pictures] == ["9", "8", "7"]  # as drawn, not by name
    assert "2 more figures" in rest.text


def test_a_figure_has_the_same_size_on_the_page_at_any_resolution(tmp_path):
    coarse, fine = (drawn(tmp_path / str(dpi), ["a"], dpi).figures("topic")[0] for dpi in (50, 1200))
    assert (coarse.width, coarse.height) == (fine.width, fine.height)


def test_only_tables_that_this_run_filled_are_linked_to(tmp_path):
    for name, values in {"empty": [], "full": [1], "earlier": [1]}.items():
        write_table(pd.DataFrame({"x": values}), tmp_path / f"{name}.parquet")
    results = Results(tmp_path, [tmp_path / f"{name}.parquet" for name in ("empty", "full", "absent")])
    cards = results.links((f"{name}.parquet", "") for name in ("empty", "full", "earlier", "absent"))
    assert [link.path for link, _ in cards.items] == ["full.parquet"]


def test_a_section_with_nothing_to_show_is_left_out():
    empty = [parts.Fold("fold", [table("caption", {"a": []}), parts.Bullets([]), parts.Paragraph("")])]
    html = parts.render(
        parts.Page("", "", "", "", [parts.Section("Empty", empty), parts.Section("Full", [parts.Paragraph("x")])])
    )
    assert re.findall("<h2>(.*)</h2>", html) == ["Full"]


@given(st.floats(1e-9, 1e9), st.sampled_from([1, -1]))
def test_a_number_keeps_its_sign_and_leading_digits(size, sign):
    shown = float(number(sign * size).replace("−", "-").replace(",", ""))
    assert shown == pytest.approx(sign * size, rel=0.05 if size < 1e-5 else 0.005)


def test_a_table_drops_empty_columns_shares_footnotes_and_says_when_it_is_cut():
    found = table("", {"a": [1.0, None, 2.5], "b": [None, pd.NA, ""]}, ["few", "", "few"])
    assert (found.headings, found.rows) == (["a"], [("1",), ("–",), ("2.50",)])
    assert (found.marks, found.notes) == ([1, 0, 1], ["few"])
    assert f"first {MOST_ROWS} of 1,000 rows" in table("", {"a": range(1000)}).caption


def test_the_end_of_a_long_list_is_counted():
    assert [listed(items) for items in ("", "a", "aba", "abc")] == ["", "a", "a and b", "a, b and c"]
    assert listed("abcdefghij") == "a, b, c, d, e, f, g and 3 more"
