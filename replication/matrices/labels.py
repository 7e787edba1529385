"""The rule that tells a table's labels from its numbers.

The first row and the first column are labels if the file marks them so, in doubt if they could
be numeric labels, and otherwise data. Doubt is refused, with the option that settles it.
"""

import re
from collections.abc import Iterable
from itertools import filterfalse, pairwise, takewhile

import pandas as pd

_REAL = r"(\d+([.,]\d*)?|[.,]\d+)([ed][-+]?\d+)?"
NUMBER = re.compile(rf"[-+]?{_REAL}|\(?[-+]?({_REAL} ?[-+] ?)?{_REAL}[ij]\)?", re.I)
_NO_DATA = re.compile(r"totals?|sum|#.*", re.I)
_WHOLE = re.compile(r"[-+]?\d+")
_TEXT = re.compile(r"[^\W\d]|^“|^\d+[-/.:]\d\d?[-/.:]\d")  # a letter, a quote or a date
_MISSING = re.compile(r"[-+<]?(n/?a|nan|inf|infinity|none|null|true|false|#.*[!?a])>?", re.I)
_SPOILT = re.compile(r"[-+]?\d*[.,][\d#].*")  # 0.5V, 1.#INF


def without_labels(
    cells: pd.DataFrame, header: bool | None, index: bool | None, *, like_prose: bool
) -> pd.DataFrame:
    """The cells of the matrix. Rows are indexed by line, and short ones are padded with None.

    `like_prose` says that only spaces part the cells, so that a title can pass for R's header.
    """
    maybe_title = like_prose and header is None
    table, names = _find_table(cells)
    if header is None:
        header = bool(names) or _has_header(table)
    names = (names or [table.index[0]]) if header else []
    body = table.loc[names[-1] + 1 :] if names else table
    if index is None:
        can_have_index = body.shape[1] > 1 and not body.empty
        index = can_have_index and _has_index(body, table.loc[names], maybe_title)
    if body.empty or (index and body.shape[1] == 1):
        raise ValueError("it holds no numbers besides its labels")
    return body.iloc[:, int(index) :]


def _find_table(cells: pd.DataFrame) -> tuple[pd.DataFrame, list[int]]:
    """The table without titles and margins, and the lines of words that name its columns."""
    filled = cells.astype(bool)
    lines = cells.index[filled.any(axis=1)]
    words = list(takewhile(lambda n: all(map(_is_word, filter(None, cells.loc[n]))), lines))
    if len(words) == len(lines):
        raise ValueError("it holds no numbers, or none near its start")
    first = lines[len(words)]
    right = filled.loc[first:].any()[::-1].idxmax()

    def names_the_columns(line: int) -> bool:  # or else it is a title
        end = filled.loc[line][::-1].idxmax()
        if cells.at[line, right] is None:  # R's header is one cell short
            return 1 < end == right - 1 and line == first - 1
        return end >= right and cells.at[first, end] is not None

    names = list(filter(names_the_columns, words))
    # A word before empty cells may be the label of missing values, so under the names it stays.
    titles = [line for line in words if line not in names and cells.at[line, right] != ""]
    table = cells.drop(titles).loc[names[0] if names else first : lines[-1]]
    columns = table.columns[table.astype(bool).any()]
    return table.loc[:, columns[0] : columns[-1]], names


def _has_header(table: pd.DataFrame) -> bool:
    corner = table.iat[0, 0] or ""
    table = table if NUMBER.fullmatch(corner) else table.iloc[:, 1:]
    row, fractions = list(table.iloc[0]), has_fractions(table.to_numpy()[1:].flat)
    if len(table) == 1 or not row or not all(row):
        return False
    if fractions and len(row) >= 4 and _counts_from_zero(row):  # as pandas names its columns
        return True
    doubt = f"line {table.index[0]} may be column names or data; set header=True or header=False"
    return _are_labels(row, fractions, not corner, doubt)


def _has_index(body: pd.DataFrame, names: pd.DataFrame, maybe_title: bool) -> bool:
    column = [row[0] or "" for row in body.to_numpy() if any(row)]
    if odd := next(filter(_is_word, filter(_NO_DATA.fullmatch, column)), None):
        raise ValueError(
            f"the row {odd!r} may be a sum or a comment; delete it, or set index=True to keep it"
        )
    empty_corner = len(names) > 0 and set(names.iloc[:, 0]) <= {"", "Unnamed: 0"}
    if empty_corner and any(_is_word(name or "") for name in names.iloc[-1]):
        return True
    short_header = None in list(names.iloc[:, -1])
    doubt = (
        f"the first column, from line {body.index[0]} on, may be row labels or data; "
        "set index=True or index=False"
    )
    as_r_writes = _counts_from_zero(["0", *column]) or all(map(_is_word, column))
    if short_header and maybe_title and not as_r_writes:
        raise ValueError(doubt)
    fractions = has_fractions(body.to_numpy()[:, 1:].flat)
    return _are_labels(column, fractions, empty_corner or short_header, doubt)


def _are_labels(cells: list[str], fractions: bool, unnamed: bool, doubt: str) -> bool:
    """Judge a row or column, given whether it lies beside fractions and follows an empty corner."""
    if all(map(_is_word, cells)):
        return True
    whole = all(map(_WHOLE.fullmatch, cells))
    rising = whole and all(float(a) < float(b) for a, b in pairwise(cells))
    if unnamed and (rising or (whole and fractions)):  # else the corner may be a missing value
        return True
    counting = _counts_from_zero(cells)
    run = counting or (rising and len(cells) > 1)
    if unnamed or (run and fractions) or (counting and len(cells) >= 3):
        raise ValueError(doubt)
    return False


def _is_word(cell: str) -> bool:
    is_value = NUMBER.fullmatch(cell) or _MISSING.fullmatch(cell) or _SPOILT.fullmatch(cell)
    return not is_value and bool(_TEXT.search(cell))


def _counts_from_zero(cells: list[str]) -> bool:
    return all(cell == str(position) for position, cell in enumerate(cells))


def has_fractions(cells: Iterable[str]) -> bool:
    """By their spelling: a program that writes 2.0 for one value does not write 2 for another."""
    return any(map(NUMBER.fullmatch, filterfalse(_WHOLE.fullmatch, filter(None, set(cells)))))
