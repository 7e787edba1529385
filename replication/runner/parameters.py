"""A notebook's parameters, and `-p` values checked against their defaults.

papermill only warns about an unknown name and guesses types, so both are settled here first.
"""

import ast
import json
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from replication.runner.catalog import BadInput, Json, read_json, source, tagged

_WORDS = {"True": "true", "False": "false", "None": "null"}
_BARE_POINT = re.compile(r"-?(\.\d+|\d+\.)([eE][-+]?\d+)?")  # .5 and 2. are not JSON


def declaration(notebook: Json) -> str:
    """The source of the `parameters` cell."""
    return "\n".join(source(cell) for cell in notebook["cells"] if tagged(cell, "parameters"))


def defaults(notebook: Json) -> Json:
    values = {}
    try:
        for line in ast.parse(declaration(notebook)).body:
            match line:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                    values[name] = ast.literal_eval(value or "None")
    except (SyntaxError, ValueError):
        raise BadInput("a `parameters` cell may only assign literal values") from None
    return values


def overrides(paths: Sequence[Path], pairs: Sequence[Sequence[str]]) -> dict[Path, Json]:
    """For each notebook, the given values of the parameters that it declares."""
    declared = {path: defaults(read_json(path)) for path in paths}
    known = {name: None for values in declared.values() for name in values}
    for name, _ in pairs:
        if name not in known:
            raise BadInput(f"unknown parameter {name!r}; choose from {', '.join(known)}")
    return {
        path: {name: _parse(name, text, values[name]) for name, text in pairs if name in values}
        for path, values in declared.items()
    }


def _parse(name: str, text: str, default: Any) -> Any:
    if isinstance(default, str):
        return text
    as_json = repr(float(text)) if _BARE_POINT.fullmatch(text) else _WORDS.get(text, text)
    try:
        value = json.loads(as_json, parse_constant=str)
    except ValueError:
        value = text
    try:
        return value if default is None else _like(value, [default])
    except TypeError:
        kinds = {bool: "true or false", int: "an integer", float: "a number"}
        kind = kinds.get(type(default), f"a JSON list like {json.dumps(default)}")
        raise BadInput(f"{name} must be {kind}, not {text!r}") from None


def _like(value: Any, examples: Sequence[Any]) -> Any:
    """`value` in the type of one of the examples, or a TypeError."""
    kinds = {type(example) for example in examples}
    if isinstance(value, list):
        items = [item for each in examples if isinstance(each, list | tuple) for item in each]
        if value and items:
            return [_like(item, items) for item in value]
    elif type(value) in (int, float):
        with suppress(OverflowError):
            if int in kinds and value == int(value):
                return int(value)
            if float in kinds and math.isfinite(value):
                return float(value)
    elif type(value) in kinds:
        return value
    raise TypeError
