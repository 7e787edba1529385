"""What the report says of reruns and edits, and what it leaves alone, on two tiny notebooks."""

import html
import json
import re
from pathlib import Path
from threading import Event

import nbformat
import pytest

from replication.runner import kernels
from replication.runner.execute import execute
from replication.runner.report import runs
from replication.runner.results import Results

RESULTS = Path("results")
REPORT = RESULTS / "report"
FIRST = "notebooks/01_first_plot"


@pytest.fixture(autouse=True)
def titled_readme(project):
    (project / "README.md").write_text("# Title\n")


def words(page):
    """The text of a page's article, as a browser shows it."""
    article = re.search(r"<article.*</article>", (REPORT / page).read_text("utf-8"), re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", article[0])).split())


def edit(path, old, new, *, run):
    """Change a notebook as JupyterLab does: its notes stay, and no other file is written."""
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    if run:
        kernels.start_server()
        notebook = nbformat.read(path, 4)
        notebook.cells = execute(path, {}, {}, Event()).cells
        nbformat.write(notebook, path)


def test_reruns_mix_with_the_record_and_text_stays_text(project, command):
    label = "<script>alert(1)</script> $x$ *y* [a](b) {doc}`z` --c.csv &amp; ```"
    command("run", "--out", project)
    command("run", "first", "-p", "level", 2, "-p", "label", label)
    assert command("report") == (0, f"{REPORT / 'index.html'}\n")

    assert "1 supported, 1 refuted" in words("index.html")
    assert "01_first_plot parameters changed" in words("index.html")
    first, second = words(f"{FIRST}.html"), words("notebooks/02_second_plot.html")
    assert f'Parameters changed: level = 2.0 (default 0.5); label = "{label}"' in first[:300]
    assert "PDF · One-column PDF · CSV · seed = 0, trials = 3" in first
    assert "as recorded" in second
    assert "Warning" not in second
    assert not any("<script>alert" in page.read_text("utf-8") for page in REPORT.rglob("*.html"))
    assert (REPORT / "figures/01_first_plot.csv").read_text() == "y\n2\n"
    assert (REPORT / "figures/02_second_plot.csv").read_text() == "y\n0.5\n"


def test_a_run_by_hand_is_shown_without_the_files_of_the_run_before(project, command):
    command("run", "--out", project)
    assert command("report")[0] == 0
    assert (REPORT / "figures/01_first_plot.csv").exists()
    (REPORT / "figures/mine.txt").write_text("mine")

    edit(project / f"{FIRST}.ipynb", "float = 0.5", "float = 2.0", run=True)
    assert command("report")[0] == 0
    page = words(f"{FIRST}.html")
    assert "edited or run by hand" in page[:100]
    assert "as recorded" not in page
    assert "01_first_plot: refuted" in page
    assert "1 supported, 1 refuted" in words("index.html")
    assert [path.name for path in REPORT.glob("figures/01*")] == ["01_first_plot.png"]
    assert (REPORT / "figures/mine.txt").read_text() == "mine"


def test_an_edit_is_told_from_a_run_by_hand(project, command):
    command("run", "--out", project)
    path = project / f"{FIRST}.ipynb"
    edit(path, "trials = 3 ", "trials = 30 ", run=False)
    run = runs.shown(Results(RESULTS))["01_first_plot"]
    assert run.edited
    assert run.parameters["trials"] == 3  # the run that made the outputs
    assert "01_first_plot.csv" in run.files

    # The code is as recorded again, but the figure is not.
    edit(path, "figsize=(1, 1)", "figsize=(2, 1)", run=True)
    edit(path, "figsize=(2, 1)", "figsize=(1, 1)", run=False)
    edit(path, "trials = 30 ", "trials = 3 ", run=False)
    run = runs.shown(Results(RESULTS))["01_first_plot"]
    assert run.edited
    assert list(run.files) == ["01_first_plot.png"]
    assert run.files["01_first_plot.png"] != (project / "figures/01_first_plot.png").read_bytes()


def test_a_claim_that_moved_is_the_newest_runs(project, command):
    command("run", "first")
    edit(
        project / "notebooks/02_second_plot.ipynb",
        "record('02_second",
        "record('01_first",
        run=False,
    )
    results = Results(RESULTS)
    for name, stem in [("second", "02_second_plot"), ("first", "01_first_plot")]:
        command("run", name)
        claims = runs.claims(runs.shown(results), results)
        assert {id: claim["notebook"] for id, claim in claims.items()} == {"01_first_plot": stem}


def test_a_run_of_another_version_may_lack_a_section(project, command):
    command("run", "first")
    edit(project / f"{FIRST}.ipynb", "It is.", "It is.\\n\\n## New", run=False)
    (project / "README.md").write_text(f"# Title\n\n[There]({FIRST}.ipynb#new)\n")
    assert command("report")[0] == 0
    assert "another version of the notebook" in words(f"{FIRST}.html")[:100]
    assert (
        f'href="{FIRST}.html"><span class="std std-doc">There'
        in (REPORT / "README.html").read_text()
    )


def test_a_dead_link_fails_the_build_and_leaves_the_earlier_report(project, command, snapshot):
    assert command("report")[0] == 0
    before = snapshot(RESULTS)
    (project / "README.md").write_text("# Title\n\n[Gone](docs/gone.md)\n")
    status, text = command("report")
    assert status == 2
    assert "README.md:3" in text
    assert snapshot(RESULTS) == before


@pytest.mark.parametrize("name", ["index.html", "thesis.tex"])
def test_somebody_elses_folder_is_not_replaced(project, command, name):
    REPORT.mkdir(parents=True)
    (REPORT / name).write_text("mine")
    status, text = command("report")
    assert status == 2
    assert "is not an earlier report" in text
    assert [path.read_text() for path in REPORT.iterdir()] == ["mine"]


@pytest.mark.parametrize("content", ["", "[]", json.dumps({"nbformat": 4})])
def test_a_damaged_notebook_is_named(project, command, content):
    (RESULTS / "notebooks").mkdir(parents=True)
    (RESULTS / f"{FIRST}.ipynb").write_text(content)
    status, text = command("report")
    assert status == 2
    assert "01_first_plot.ipynb is not a notebook" in text
