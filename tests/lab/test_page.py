"""What a reader sees around the results: the note on parameters, progress and figures."""

import json
from types import SimpleNamespace

import numba
import numpy as np
import pytest
from matplotlib.text import Text

from replication import checks, lab
from replication.lab import drawing, page, waiting


@pytest.fixture
def shown(monkeypatch):
    """The texts that the page displayed, in order."""
    texts = []
    monkeypatch.setattr(page, "display", lambda data, raw: texts.append(data["text/plain"]))
    return texts


@pytest.fixture
def check(tmp_path, monkeypatch):
    defaults = {"trials": 200, "seed": 0, "file": None}
    (tmp_path / "notebooks").mkdir()
    record = {"metadata": {"replication": {"parameters": defaults}}}
    (tmp_path / "notebooks/01_x.ipynb").write_text(json.dumps(record))
    monkeypatch.setattr(page, "HOME", tmp_path)

    def run(**changes):
        with lab.Page("01_x").checking(defaults | changes):
            pass

    return run


def test_a_run_with_other_parameters_says_so_in_plain_text(shown, check):
    check()
    assert shown == []
    check(trials=30, file="<b>*A*.csv")
    assert r"trials = 30 (default 200); file = '&lt;b>\*A\*.csv' (default None)" in shown[-1]


def test_a_bad_parameter_is_a_refusal(shown, check):
    with pytest.raises(checks.Refusal, match="seed must be an integer") as refusal:
        check(seed=-1)
    assert refusal.value._render_traceback_() == ["seed must be an integer of at least 0, not -1"]


def test_progress_shows_only_in_jupyterlab_and_clears_itself(capsys, monkeypatch):
    monkeypatch.delenv(waiting.SESSION_VARIABLE, raising=False)
    assert (list(lab.progress("abc")), capsys.readouterr().out) == (["a", "b", "c"], "")
    monkeypatch.setenv(waiting.SESSION_VARIABLE, "01_x.ipynb")
    assert list(lab.progress("abc", label="letters")) == ["a", "b", "c"]
    *earlier, last = capsys.readouterr().out.strip("\r").split("\r")
    assert earlier[0].split()[:2] == ["letters", "0%,"]
    assert last.isspace()


def test_a_watched_sweep_is_labelled_and_gives_the_same_numbers(capsys, monkeypatch):
    def one_draw(rng, scale):
        return scale * rng.random()

    monkeypatch.setenv("REPLICATION_JOBS", "1")
    results = []
    for session in ["", "01_x.ipynb"]:
        monkeypatch.setenv(waiting.SESSION_VARIABLE, session)
        results.append(lab.sweep(one_draw, lab.grid(scale=[1, 2]), trials=5, seed=0, chunk=2))
    np.testing.assert_array_equal(*results)
    assert "one draw" in capsys.readouterr().out


def test_compiling_is_announced_once_in_a_cell(capsys, monkeypatch):
    shell = SimpleNamespace(execution_count=1)
    monkeypatch.setattr(waiting, "get_ipython", lambda: shell)
    monkeypatch.setitem(numba.core.event._registered, "numba:compile", [])
    waiting.announce_compiling.__wrapped__()
    double = numba.njit(lambda x: 2 * x)
    double(1), double(1.5)
    assert capsys.readouterr().out.count("Compiling") == 1
    shell.execution_count = 2
    double(3)
    assert capsys.readouterr().out == ""


def test_a_label_sits_on_its_line_on_logarithmic_axes():
    _, (ax,) = lab.panels("")
    (line,) = ax.loglog([100, 1], [10_000, 1], color="red")
    lab.label(line, "square", at=10)
    assert ax.texts[0].xy == pytest.approx((10, 100))
    assert ax.texts[0].get_color() == "red"


def test_a_figure_fits_one_column_with_its_labels():
    lab.style()
    figure, axes = lab.panels("a long title " * 6, "right", sharey=True)
    for series in range(6):
        drawn = lab.success_curve(
            axes[series % 2], [1, 2], [[0, 0], [1, 0]], series, label=f"a long label {series}"
        )
    assert drawn.success.tolist() == [0, 0.5]
    axes[0].set_ylabel("success")
    lab.legend(figure)
    drawing.stack_in_one_column(figure)
    figure.draw_without_rendering()
    assert figure.get_tightbbox().width <= drawing.COLUMN_WIDTH
    [title] = [text for text in axes[0].findobj(Text) if "title" in text.get_text()]
    assert title.get_window_extent().x1 <= figure.bbox.x1
    assert axes[0].get_position().y0 > axes[1].get_position().y1
    assert axes[1].get_ylabel() == "success"


def test_the_interval_of_a_mean_probability_stays_below_one():
    nearly_always = np.append(np.ones(49), 0.5)
    assert lab.mean(nearly_always).high > 1
    assert lab.mean_rate(nearly_always).high == 1
