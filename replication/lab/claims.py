"""Claims: a statement, checks on the evidence, and the verdict that follows from them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from IPython.display import display
from numpy.typing import ArrayLike

from replication import checks
from replication.lab.intervals import FEWEST_TRIALS, Estimate
from replication.lab.tables import escaped, folded, markdown, pipe_table, rounded

CLAIM_MIME = "application/vnd.replication.claim+json"
KINDS = ("figure", "theorem", "lemma", "proof step", "remark", "ours")
VERDICTS = ("supported", "refuted", "inconclusive")
SEVERITIES = {  # of a refuted claim, the weightiest first
    "statement": "false as stated",
    "proof": "a faulty step in a proof",
    "typo": "a typo",
    "reading": "false on our reading of text that our copy lacks",
}


@dataclass(frozen=True)
class Check:
    """One requirement and what was measured. `holds` is None if the evidence cannot tell."""

    label: str
    required: str
    measured: str
    holds: bool | None
    statistical: bool = False
    is_premise: bool = False


def within(
    label: str,
    values: float | Estimate | Iterable[float | Estimate],
    low: float = -math.inf,
    high: float = math.inf,
) -> Check:
    """Require a value, or each of several, to lie from `low` to `high`.

    An estimate passes if its whole interval is inside, and fails if its whole interval is
    outside. NaN, or no value at all, decides nothing.
    """
    if low == -math.inf and high == math.inf:
        raise ValueError(f"the check {label!r} cannot fail: give it a low or a high limit")
    given = list(values) if isinstance(values, Iterable) else [values]
    statistical = any(isinstance(each, Estimate) for each in given)
    spans = [each if isinstance(each, Estimate) else Estimate(each, each, each) for each in given]
    holds = True if spans and all(low <= s.low and s.high <= high for s in spans) else None
    if any(s.high < low or s.low > high for s in spans):
        holds = False

    if high == math.inf:
        required = f"at least {rounded(low)}"
    else:
        required = f"at most {rounded(high)}" if low == -math.inf else _range([low, high])
    if len(given) <= 1:
        measured = rounded(given[0]) if given else "no cases"
    else:
        measured = f"{_range([s.value for s in spans])} in {rounded(len(spans))} cases"
        if statistical:
            measured += f" (intervals {_range([end for s in spans for end in (s.low, s.high)])})"
    return Check(label, required, measured, holds, statistical)


def _range(values: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys([rounded(np.min(values)), rounded(np.max(values))]))


def always(label: str, cases: ArrayLike, *, at_least: int = 1) -> Check:
    """Require every case to be True. One exception refutes; support takes `at_least` cases."""
    cases = checks.truths(cases, f"the cases of {label!r}")
    passed = int(np.count_nonzero(cases))
    holds = False if passed < cases.size else (cases.size >= at_least or None)
    required = "in every case" + (f", of {rounded(at_least)} or more" if at_least > 1 else "")
    return Check(label, required, f"in {rounded(passed)} of {rounded(cases.size)}", holds)


def premise(label: str, met: ArrayLike) -> Check:
    """A condition for judging at all: a hypothesis, a bound that is not vacuous, a control."""
    met = checks.truths(met, f"the cases of {label!r}")
    holds = bool(met.size and met.all())
    return Check(label, "premise", "met" if holds else "not met", holds, is_premise=True)


class Ledger:
    """One notebook's claims. With fewer than 20 `trials`, no statistical claim is judged."""

    def __init__(self, trials: int | None = None) -> None:
        self.too_few = trials is not None and checks.integer(trials, "trials") < FEWEST_TRIALS
        self.claims: dict[str, dict[str, Any]] = {}

    def record(
        self,
        id: str,
        *,
        kind: str,
        source: str,
        statement: str,
        evidence: Sequence[Check],
        severity: str | None = None,
        erratum: str | None = None,
        caveat: str = "",
        slack: float = math.nan,
        slack_of: str = "the bound",
    ) -> None:
        """Judge a claim and show it. `source` says where the paper makes it.

        If it is refuted, its record gains `severity` (one of SEVERITIES) and `erratum`, the anchor
        of its entry in the errata, and `caveat` is shown in place of the severity's stock words.
        If it is supported, its record gains `slack`: the factor by which `slack_of` could be
        tightened before this test fails, with all else as printed.
        """
        statistical = any(check.statistical for check in evidence)
        if statistical and self.too_few:
            evidence = [premise(f"{FEWEST_TRIALS} trials or more", False), *evidence]
        claim: dict[str, Any] = {
            "id": id,
            "kind": checks.choice(kind, "kind", KINDS),
            "source": source,
            "basis": "statistical" if statistical else "exact",
            "statement": statement,
            "criterion": "; ".join(f"{check.label}: {check.required}" for check in evidence),
            "measured": "; ".join(f"{check.label}: {check.measured}" for check in evidence),
            "verdict": verdict(evidence),
        }
        if unmet := [check.label for check in evidence if check.is_premise and not check.holds]:
            claim["unmet"] = unmet
        if claim["verdict"] == "refuted" and erratum:
            claim["severity"] = checks.choice(severity, "severity", SEVERITIES)
            claim["erratum"] = erratum
        if claim["verdict"] == "supported" and math.isfinite(slack):
            claim["slack"] = float(f"{slack:.3g}")
        self.claims[id] = claim

        has_failed = not all(check.holds for check in evidence)
        text = f"{_verdict_line(claim, caveat)}\n\n> {escaped(statement)}\n\n" + folded(
            "The checks", _checks(claim, evidence, slack_of), is_open=has_failed
        )
        plain = f"{id}: {outcome(claim)}\n{statement}\n{claim['measured']}"  # for a terminal
        display({"text/markdown": text, "text/plain": plain, CLAIM_MIME: claim}, raw=True)

    def summary(self) -> None:
        """Show the count of the verdicts so far, with their list folded beneath it."""
        rows = [
            [f"`{id}`", escaped(_origin(claim)), escaped(outcome(claim))]
            for id, claim in self.claims.items()
        ]
        listed = pipe_table(["Claim", "Source", "Verdict"], rows)
        display(markdown(folded(f"Verdicts: {tally(self.claims.values())}", listed)), raw=True)


def _origin(claim: dict[str, Any]) -> str:
    return f"ours: {claim['source']}" if claim["kind"] == "ours" else claim["source"]


def _verdict_line(claim: dict[str, Any], caveat: str) -> str:
    line = f"**{claim['verdict'].capitalize()}** · {escaped(_origin(claim))} · `{claim['id']}`"
    if "erratum" in claim:
        weight = escaped(caveat) or f"This is {SEVERITIES[claim['severity']]}."
        line += f". {weight} See the [erratum](../docs/errata.md#{claim['erratum']})."
    return line


def _checks(claim: dict[str, Any], evidence: Sequence[Check], slack_of: str) -> str:
    """A table of what was required and measured. Premises that are met need no row."""
    holds = {True: "yes", False: "**no**", None: "undecided"}
    met = [check for check in evidence if check.is_premise and check.holds]
    rows = [
        [escaped(check.label), check.required, check.measured, holds[check.holds]]
        for check in evidence
        if check not in met
    ]
    parts = [pipe_table(["Check", "Required", "Measured", "Holds"], rows)]
    if met:
        parts.append(f"Premises met: {escaped('; '.join(check.label for check in met))}.")
    if "slack" in claim:
        factor = rounded(claim["slack"])
        parts.append(f"The test would still pass with {escaped(slack_of)} tightened {factor}-fold.")
    return "\n\n".join(parts)


def outcome(claim: dict[str, Any]) -> str:
    """A claim's verdict with what weighs it: its severity, its slack, or the unmet premises."""
    if "severity" in claim:
        return f"refuted ({SEVERITIES[claim['severity']]})"
    if "slack" in claim:
        return f"supported, with slack {rounded(claim['slack'])}"
    if "unmet" in claim:
        return f"inconclusive (premise not met: {'; '.join(claim['unmet'])})"
    return claim["verdict"]


def tally(claims: Iterable[dict[str, Any]]) -> str:
    """Such as "5 supported, 2 refuted"."""
    verdicts = [claim["verdict"] for claim in claims]
    counts = [f"{verdicts.count(word)} {word}" for word in VERDICTS if word in verdicts]
    return ", ".join(counts) or "no claims"


def verdict(evidence: Sequence[Check]) -> str:
    """Refuted if a check fails and supported if all hold, provided that the premises are met."""
    outcomes = [check.holds for check in evidence if not check.is_premise]
    if not outcomes:
        raise ValueError("a claim needs at least one check that is not a premise")
    if not all(check.holds for check in evidence if check.is_premise):
        return "inconclusive"
    if False in outcomes:
        return "refuted"
    return "supported" if all(outcomes) else "inconclusive"
