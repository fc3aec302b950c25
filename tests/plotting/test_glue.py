"""The tables that a run hands to its page."""

import pytest

from stopwise.plotting import glue


@pytest.mark.parametrize(
    ("cells", "alignment"),
    [
        ([0.25, 1200.0], "--:"),
        (["over 2.5", "**0.37, slower**"], "--:"),
        (["0.125 (0.100 to 0.150)"], "--:"),
        (["glmnet", "celer"], ":--"),
        (["100 x 300", "congress109 (529 x 1000)"], ":--"),
    ],
)
def test_numbers_are_aligned_right_and_text_left_where_it_can_wrap(monkeypatch, cells, alignment):
    stored = {}
    monkeypatch.setattr(glue, "glue", stored.__setitem__)
    glue.glue_table("table", [{"name": 1, "value": cell} for cell in cells])
    assert stored["table"].data.splitlines()[1] == f"| :-- | {alignment} |"
