"""What a reader sees around the results: the note on parameters, progress and figures."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from tqdm import tqdm

from replication import checks, lab
from replication.lab import drawing, page, sweeps


@pytest.fixture
def shown(monkeypatch):
    """The texts that display handles were given, in order."""
    texts = []

    def show(data, raw):
        texts.append(data["text/plain"])

    monkeypatch.setattr(page, "DisplayHandle", lambda: SimpleNamespace(display=show, update=show))
    return texts


@pytest.fixture
def check(tmp_path, monkeypatch):
    defaults = {"trials": 200, "seed": 0, "file": None}
    (tmp_path / "figures").mkdir()
    record = [{"notebook": "01_x", "parameters": defaults}]
    (tmp_path / "figures/claims.json").write_text(json.dumps(record))
    monkeypatch.setattr(page, "HOME", tmp_path)

    def run(**changes):
        with lab.Page("01_x").checking(defaults | changes):
            pass

    return run


def test_a_run_with_other_parameters_says_so_in_plain_text(shown, check):
    check()
    assert "uses the default parameters" in shown[-1]
    check(trials=30, file="<b>*A*.csv")
    assert r"trials = 30 (default 200); file = '&lt;b>\*A\*.csv' (default None)" in shown[-1]


def test_a_bad_parameter_is_a_refusal(shown, check):
    with pytest.raises(checks.Refusal, match="seed must be an integer"):
        check(seed=-1)


def test_progress_shows_only_in_jupyterlab_and_clears_itself(capsys, monkeypatch):
    monkeypatch.setattr(sweeps, "tqdm", lambda *a, **k: tqdm(*a, **k | {"delay": 0}))
    monkeypatch.delenv(sweeps.SESSION_VARIABLE, raising=False)
    assert (list(lab.progress("abc")), capsys.readouterr().out) == (["a", "b", "c"], "")
    monkeypatch.setenv(sweeps.SESSION_VARIABLE, "01_x.ipynb")
    assert list(lab.progress("abc")) == ["a", "b", "c"]
    *earlier, last = capsys.readouterr().out.strip("\r").split("\r")
    assert "0/3" in earlier[0]
    assert last.isspace()


def test_a_figure_fits_one_column_with_its_labels():
    lab.style()
    figure, axes = lab.panels("left", "right", sharey=True)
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
    assert axes[0].get_position().y0 > axes[1].get_position().y1
    assert axes[1].get_ylabel() == "success"


def test_the_interval_of_a_mean_probability_stays_below_one():
    nearly_always = np.append(np.ones(49), 0.5)
    assert lab.mean(nearly_always).high > 1
    assert lab.mean_rate(nearly_always).high == 1
