"""A run gives the same results, and loses nothing, whatever surrounds it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from replication.runner.files import replace_together

RESULTS, FORMAT_1 = Path("results"), Path(__file__).parent / "format1"


def claims():
    return json.loads((RESULTS / "figures/claims.json").read_bytes())


@pytest.fixture
def start(project):
    """Start `replication ARGUMENTS` on the tiny project, in a process of its own."""

    def run(*arguments, setup="", **environment):
        script = (
            "import pathlib, sys, replication.home as home\n"
            f"home.HOME = pathlib.Path({str(project)!r})\n{setup}\n"
            "from replication.runner.cli import main; sys.exit(main())"
        )
        command = [sys.executable, "-P", "-c", script, *arguments]
        return subprocess.Popen(command, env=os.environ | environment)

    return run


def test_two_runs_into_one_folder_keep_each_others_claims(start):
    # Each waits, between reading the claims and writing them, for the other to have read too.
    setup = """
import time
from replication.runner import results
move = results.replace_together
def late(*arguments):
    pathlib.Path(sys.argv[-1] + ".read").touch()
    while len(list(pathlib.Path().glob("*.read"))) < 2 and time.time() < late.until:
        time.sleep(0.05)
    move(*arguments)
results.replace_together = lambda *a: setattr(late, "until", time.time() + 3) or late(*a)
"""
    runs = [start("run", name, setup=setup) for name in ("first", "second")]
    assert [run.wait() for run in runs] == [0, 0]
    assert [claim["id"] for claim in claims()] == ["01_first_plot", "02_second_plot"]


def test_a_folder_of_format_1_is_run_into_with_nothing_lost(project, command, snapshot):
    shutil.copytree(FORMAT_1, RESULTS)
    old_claims, before = claims(), snapshot(RESULTS)
    assert command("run", "first")[0] == 0
    assert claims()[1:] == old_claims
    assert len(json.loads((RESULTS / "run.json").read_bytes())["notebooks"]) == 2
    changed = [path for path, old in before.items() if path.read_bytes() != old]
    assert changed == [RESULTS / "figures/claims.json"]

    shutil.copy(
        project / "notebooks/01_first_plot.ipynb", project / "notebooks/05_estimator_lemmas.ipynb"
    )
    assert command("run", "05")[0] == 0  # its old stamp still shows that nobody edited it


def test_a_claim_that_moved_has_one_record_the_newest(project, command, append_cell):
    shutil.copytree(FORMAT_1, RESULTS)
    ids = [claim["id"] for claim in claims()]
    record = 'Ledger().record("R-lemB2", kind="ours", source="", statement="", evidence=evidence)'
    append_cell(project / "notebooks/01_first_plot.ipynb", record)
    assert command("run", "first")[0] == 0
    assert sorted(claim["id"] for claim in claims()) == sorted([*ids, "01_first_plot"])
    assert {c["id"]: c["notebook"] for c in claims()}["R-lemB2"] == "01_first_plot"


def test_a_move_that_fails_midway_is_undone(tmp_path, monkeypatch):
    staging, folder = tmp_path / "staging", tmp_path / "folder"
    for place, names in {staging: "changed added locked", folder: "changed stale locked"}.items():
        place.mkdir()
        for name in names.split():
            (place / name).write_text(place.name)

    def replace(source, target):
        if target.name == "locked":
            raise PermissionError(target)
        os.replace(source, target)  # noqa: PTH105

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(PermissionError):
        replace_together(staging, [folder / n for n in ("changed", "added", "stale", "locked")])
    left = {path.name: path.read_text() for path in folder.iterdir()}
    assert left == dict.fromkeys(["changed", "stale", "locked"], "folder")


def test_a_read_only_folder_is_refused_before_the_run(project, command, monkeypatch):
    (RESULTS / "notebooks").mkdir(parents=True)
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).name != "notebooks")
    status, text = command("run", "first")
    assert status == 2
    assert "notebooks is read-only" in text
    assert [path.name for path in RESULTS.rglob("*")] == ["notebooks"]


def test_the_users_files_and_settings_have_no_effect(project, command, start, snapshot, tmp_path):
    assert command("run", "first")[0] == 0
    before = snapshot(RESULTS / "figures")
    for module in "replication", "pandas":
        Path(f"{module}.py").write_text("raise SystemExit('the wrong module ran')")
    Path("matplotlibrc").write_text("text.usetex: True\nsavefig.bbox: tight\nfigure.facecolor: red")
    (long := tmp_path / ("t" * 90)).mkdir()
    assert start("run", "first", TMPDIR=str(long)).wait() == 0
    assert snapshot(RESULTS / "figures") == before


def test_output_in_a_narrow_encoding(project, start, capfd):
    notebook = project / "notebooks/01_first_plot.ipynb"
    notebook.write_text(notebook.read_text().replace("a comment", "σ"), "utf-8")
    assert start("list", "first", PYTHONIOENCODING="cp1252").wait() == 0
    assert "trials = 3" in capfd.readouterr().out


def test_a_hang_up_leaves_no_worker_behind(project, start, append_cell):
    sweep = """
import os, time
from replication.lab import sweep
def wait(rng):
    open(f"{os.getpid()}.pid", "w").close()
    time.sleep(300)
sweep(wait, [{}], trials=2, seed=0, chunk=1)"""
    append_cell(project / "notebooks/01_first_plot.ipynb", sweep)
    listen = "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL)"  # even under nohup
    run = start("run", "first", "--jobs", "2", setup=listen)
    while len(list(Path().glob("*.pid"))) < 2 and run.poll() is None:
        time.sleep(0.1)
    workers = [psutil.Process(int(path.stem)) for path in Path().glob("*.pid")]
    run.send_signal(signal.SIGHUP)
    assert run.wait() == 130
    alive = psutil.wait_procs(workers, timeout=10)[1]
    assert [worker for worker in alive if worker.status() != psutil.STATUS_ZOMBIE] == []


def test_a_killed_run_leaves_no_kernel_behind(project, start, append_cell):
    wait = 'import os, time; open(f"{os.getpid()}.pid", "w").close(); time.sleep(300)'
    append_cell(project / "notebooks/01_first_plot.ipynb", wait)
    run = start("run", "first")
    while not list(Path().glob("*.pid")) and run.poll() is None:
        time.sleep(0.1)
    family = psutil.Process(run.pid).children(recursive=True)
    assert int(next(Path().glob("*.pid")).stem) in [each.pid for each in family]
    run.kill()
    run.wait()
    alive = psutil.wait_procs(family, timeout=10)[1]
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
