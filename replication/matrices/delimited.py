"""Reading delimited text. Its first lines show where the numbers are, and pandas parses them."""

import csv
import json
import re
import warnings
from contextlib import suppress
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from replication.checks import Numbers
from replication.matrices.labels import NUMBER, has_fractions, without_labels

_HEAD = 30  # lines that are looked at as text before pandas takes over
_COMMENT = re.compile(r"\s*(%|#(?![A-Z#]{2}|N/A)|sep=.$)")  # but not a spreadsheet's #REF!
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234: a thousand, or about one?
_DECIMAL_COMMAS = re.compile(r"(-?\d+(,\d+([eE][-+]?\d+)?)?(\n|$))+")
_SPACED_FRACTIONS = re.compile(r"(^|\s)-?\d+([.,])\d+ +-?\d+\2\d")  # 0,5 1,5
_AS_PYTHON = str.maketrans(",dDiIJ", ".eejjj", "( )")
# From 3.1 on, pandas always parses exactly, and warns of this option.
EXACT = {"float_precision": "round_trip"} if pd.__version__.startswith(("2.", "3.0")) else {}


def read_delimited(path: Path, header: bool | None, index: bool | None) -> Numbers:
    """The matrix in text delimited by commas, semicolons, tabs, bars or spaces."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))  # UTF-8, or what a byte-order mark says
    head, delimiter, quoted = _cells(path, encoding, _HEAD)
    like_prose = delimiter == " " and not quoted
    body = without_labels(head, header, index, like_prose=like_prose)
    if delimiter == "," and list(body) == [1, 2]:
        _refuse_split_decimals(head, body)
    with suppress(ValueError, IndexError):
        return _parse_with_pandas(path, encoding, delimiter, body)
    cells, delimiter, _ = _cells(path, encoding, None)
    return _parse_by_cell(without_labels(cells, header, index, like_prose=like_prose), delimiter)


def _cells(path: Path, encoding: str, limit: int | None) -> tuple[pd.DataFrame, str, bool]:
    """The cells as text, by line and column from 1; the delimiter; whether rows begin quoted."""
    with path.open(encoding=encoding, errors="replace") as file:  # a garbled label does no harm
        numbered = ((n, line) for n, line in enumerate(file, 1) if not _COMMENT.match(line))
        lines = {n: line.strip(" \n") for n, line in islice(numbered, limit)}
    # The last lines show the delimiter, since a title may hold any mark.
    last = re.sub(r'"[^"]*"', "x", "\n".join(list(filter(str.strip, lines.values()))[-2:]))
    if "\0" in last:
        raise ValueError("it is binary, not text")
    delimiter = next((mark for mark in "\t;|," if mark in last), " ")
    if delimiter in "\t," and _SPACED_FRACTIONS.search(last):
        delimiter = " "
    last_cells = last.split("\n")[-1].split(delimiter)
    bare_numbers = any(NUMBER.fullmatch(cell.strip()) for cell in last_cells)
    rows = {}
    for number, line in lines.items():
        line = line.replace("\N{MINUS SIGN}", "-")
        line = " ".join(line.split()) if delimiter == " " else line
        line = "NA" if line == '""' else line  # pandas' missing value in a single column
        if bare_numbers and '"' in line:
            line = re.sub(r'"(-?[\d.]+)"', r"“\1”", line)  # these quotes mark a label: keep them
        row = next(csv.reader([line + "\n"], delimiter=delimiter, skipinitialspace=True)) or [""]
        if row[-1].endswith("\n"):
            raise ValueError(f"line {number} opens a quote and does not close it")
        if line or len(last_cells) == 1:  # in a single column, a blank line is an empty cell
            rows[number] = list(map(str.strip, row))
    columns = np.array(list(zip_longest(*rows.values())), object, ndmin=2)
    cells = pd.DataFrame(columns.T, list(rows), range(1, len(columns) + 1), object)
    return cells, delimiter, sum(line.startswith('"') for line in lines.values()) > 1


def _decimal_mark(body: pd.DataFrame, delimiter: str) -> str:
    """The first point or comma that cannot be a thousands separator."""
    doubt = ""
    for line, row in zip(body.index, body.to_numpy(), strict=True):
        for cell in (cell for cell in row if cell and ("," in cell or "." in cell)):
            mark = "," if "," in cell else "."
            if (mark == "." and delimiter != ";") or not _THOUSANDS.fullmatch(cell):
                return mark
            doubt = doubt or f"in {cell!r} on line {line}, {mark!r} may mark"
    if doubt:
        raise ValueError(f"{doubt} decimals or thousands; save it as CSV with decimal points")
    return "."


def _refuse_split_decimals(head: pd.DataFrame, body: pd.DataFrame) -> None:
    """One column with decimal commas looks like two columns of whole numbers."""
    text = "\n".join(",".join(filter(None, row)) for row in body.to_numpy())
    one_name = None in list(head.loc[: body.index[0] - 1, 2][-1:])
    if _DECIMAL_COMMAS.fullmatch(text) and (one_name or re.search(r"-0,|,0\d|,\d{6}", text)):
        raise ValueError(
            f"the commas from line {body.index[0]} on may mark decimals or columns; "
            "save it with decimal points, or with semicolons between columns"
        )


def _parse_with_pandas(path: Path, encoding: str, delimiter: str, start: pd.DataFrame) -> Numbers:
    """The fast way, for a plain real table that begins with `start`. Others raise a ValueError."""
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        frame = pd.read_csv(
            path,
            encoding=encoding,
            encoding_errors="replace",
            sep=r"\s+" if delimiter == " " else delimiter,
            decimal=_decimal_mark(start, delimiter),
            header=None,
            skiprows=start.index[0] - 1,
            skip_blank_lines=start.columns[-1] > 1,
            quoting=csv.QUOTE_NONE,  # or a quote in a title could swallow rows
            keep_default_na=False,
            na_values=[""],
            **EXACT,
        )
    if pd.isna(frame.iat[-1, 0]):  # empty rows at the end are margin
        frame = frame.loc[: frame.last_valid_index()]
    matrix = frame.iloc[:, start.columns - 1].to_numpy()
    rest = frame[frame.columns.difference(start.columns - 1)]  # row labels and margins
    labels = " ".join(map(str, rest.select_dtypes(exclude="number").to_numpy().flat)).lower()
    # After whole numbers and semicolons, a later 1.234 may be a thousand.
    kinds = "iu" if delimiter == ";" and not has_fractions(start.to_numpy().flat) else "iuf"
    plain_numbers = matrix.dtype.kind in kinds and np.isfinite(matrix).all()
    odd_rows = any(sign in labels for sign in ("#", "%", "total", "sum"))
    if not plain_numbers or odd_rows or not rest.count().isin([0, len(rest)]).all():
        raise ValueError("it has to be read cell by cell")
    return matrix


def _parse_by_cell(body: pd.DataFrame, delimiter: str) -> Numbers:
    """The slow way, which also takes complex values and 1.0D+00, and names any fault."""
    wrong_mark = "," if _decimal_mark(body, delimiter) == "." else "."
    cells = [(cell or "").strip("“”") for cell in body.to_numpy().flat]
    for position, cell in enumerate(cells):
        if wrong_mark in cell or not NUMBER.fullmatch(cell):
            raise ValueError(_complaint(body, *divmod(position, body.shape[1])))
    text = "\n".join(cells).translate(_AS_PYTHON)
    return np.array(text.split(), complex if "j" in text else float).reshape(body.shape)


def _complaint(body: pd.DataFrame, row: int, column: int) -> str:
    cell, where = body.iat[row, column], f"line {body.index[row]}, column {body.columns[column]}"
    if not cell:
        others = body.index[body.iloc[:, column].astype(bool)]
        fault = "is empty" + (f", though line {others[0]} has a value there" if len(others) else "")
    elif re.fullmatch(r"[-+]?\d+([\s.,]-?\d+)+", cell):
        fault = f"is {cell[:60]!r}; use one delimiter, one decimal mark and no thousands separators"
    else:
        fault = f"is {cell[:60]!r}, which is not a plain finite number"
    if row == 0:
        fault += ". If the line holds names, set header=True; if it is a title, put # before it"
    if column == 0 and body.shape[1] > 1:
        fault += ". If the column holds labels, set index=True"
    return f"{where} {fault}"
