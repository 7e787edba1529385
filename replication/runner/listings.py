"""The two pages that are made from the claims: the list of notebooks, and the verdicts.

A run in the checkout writes them into docs/. The report makes them again, from the runs it shows.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from replication.lab.claims import SEVERITIES, outcome, tally
from replication.lab.tables import escaped, pipe_table
from replication.runner import catalog
from replication.runner.catalog import Json

_FAULT_NAMES = {  # for each severity: one, and several
    "statement": ("false statement", "false statements"),
    "proof": ("faulty proof step", "faulty proof steps"),
    "typo": ("typo", "typos"),
    "reading": ("on our reading only", "on our reading only"),
}


def tallies(claims: Sequence[Json]) -> list[str]:
    """The tally of the paper's claims, and that of ours."""
    theirs = [claim for claim in claims if claim["kind"] != "ours"]
    ours = [claim for claim in claims if claim["kind"] == "ours"]
    return [tally(part) if part else "–" for part in (theirs, ours)]


def faults(claims: Sequence[Json]) -> dict[str, list[Json]]:
    """The papers' refuted claims by their cause, an erratum. The weightiest come first."""
    refuted = [claim for claim in claims if "erratum" in claim and claim["kind"] != "ours"]
    causes: dict[str, list[Json]] = {}
    for claim in sorted(refuted, key=lambda claim: list(SEVERITIES).index(claim["severity"])):
        causes.setdefault(claim["erratum"], []).append(claim)
    return causes


def overview(claims: Sequence[Json]) -> str:
    """A table with a row for each paper. A cause counts once, as its weightiest claim."""
    rows = []
    for paper, paths in catalog.by_paper().items():
        stems = [path.stem for path in paths]
        own = [claim for claim in claims if claim["notebook"] in stems]
        counts = Counter(cause[0]["severity"] for cause in faults(own).values())
        causes = ", ".join(f"{n} {_FAULT_NAMES[severity][n > 1]}" for severity, n in counts.items())
        theirs, ours = tallies(own)
        rows.append([paper, theirs, causes or "–", ours])
    return pipe_table(["Paper", "Its claims", "Its faults, by cause", "Our own claims"], rows)


def pages(claims: Sequence[Json]) -> dict[Path, str]:
    """The text of each page."""
    docs = catalog.HOME / "docs"
    return {docs / "notebooks.md": _notebooks(), docs / "verdicts.md": _verdicts(claims)}


def _link(path: Path) -> str:
    return f"[{path.stem.partition('_')[0]}](../notebooks/{path.name})"


def _notebooks() -> str:
    parts = [
        "# All notebooks",
        "Each notebook answers one question. Those up to 14 are on the main results. The later "
        "ones go through the proofs, and add results of ours.",
    ]
    parts += [f"Start with the tour, {_link(path)}: {_question(path)}" for path in catalog.tours()]
    for paper, paths in catalog.by_paper().items():
        rows = [[_link(path), _question(path)] for path in paths]
        parts += [f"## {paper}", pipe_table(["No.", "Question"], rows)]
    return "\n\n".join(parts) + "\n"


def _question(path: Path) -> str:
    return catalog.question(catalog.read_json(path))


def _outcome(claim: Json) -> str:
    text = escaped(outcome(claim))
    return f"[{text}](errata.md#{claim['erratum']})" if "erratum" in claim else text


def _verdicts(claims: Sequence[Json]) -> str:
    parts = [
        "# All verdicts",
        "*Supported* means that a claim held in the cases tried, not that it is proved. Most "
        "refuted claims are lemmas, steps of a proof or typos: the [errata](errata.md) say what "
        "survives. [claims.json](../figures/claims.json) has each criterion and its evidence.",
        overview(claims),
    ]
    for paper, paths in catalog.by_paper().items():
        rows = [
            [f"`{claim['id']}`", _link(path), escaped(claim["source"]), _outcome(claim)]
            for path in paths
            for claim in claims
            if claim["notebook"] == path.stem
        ]
        parts += [f"## {paper}", pipe_table(["Claim", "Notebook", "Source", "Verdict"], rows)]
    return "\n\n".join(parts) + "\n"
