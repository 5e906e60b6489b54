"""Finding an exercise script, and reading its options without running it."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tokenize import open as open_source
from typing import Any

from msgspec import ValidationError, convert

from python_backend.core.errors import ScriptError, no_such

SHIPPED = Path(__file__).parents[1] / "exercises"
MAX_SCRIPT_BYTES = 2**20
REQUIRED = object()


@dataclass(frozen=True, slots=True)
class Script:
    path: Path
    text: str
    defaults: dict[str, Any]  # Each keyword's default: REQUIRED, or None if it is not a literal.

    @property
    def name(self) -> str:
        return self.path.stem

    def options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Check `given` against the exercise's keywords, and turn text into each one's type."""
        for name in given:
            if name not in self.defaults:
                raise ScriptError(no_such(f"option of {self.name}", name, self.defaults or ["-"]))
        for name, default in self.defaults.items():
            if default is REQUIRED and name not in given:
                raise ScriptError(f"{self.name} needs a value for --{name.replace('_', '-')}.")
        return {name: self._typed(name, value) for name, value in given.items()}

    def _typed(self, name: str, value: Any) -> Any:
        default = self.defaults[name]
        if not isinstance(value, str) or isinstance(default, str):
            return value
        kinds = {bool: bool, int: int | float, float: float}
        try:
            return convert(value, kinds.get(type(default), int | float), strict=False)
        except ValidationError:
            if type(default) not in kinds:
                return value
            raise ScriptError(
                f"{name} cannot be {value!r}. Give a value like its default, {default!r}."
            ) from None


def shipped_exercises() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("[!_]*.py"))


def load_script(name: str | Path) -> Script:
    """Read the script at a path, or the shipped exercise of that name."""
    path = Path(name)
    if not path.is_file():
        if path.suffix or len(path.parts) > 1:
            raise ScriptError(f"There is no script at {path}. Check the path.")
        if str(name) not in shipped_exercises():
            raise ScriptError(no_such("shipped exercise", str(name), shipped_exercises()))
        path = SHIPPED / f"{name}.py"
    if path.stat().st_size > MAX_SCRIPT_BYTES:
        raise ScriptError(f"{path} is over 1 MB, which is too long for a script. Check the path.")
    try:
        with open_source(path) as file:
            text = file.read()
        tree = ast.parse(text, str(path))
        compile(tree, path, "exec")
    except SyntaxError as error:
        line = f"\n    {error.text.strip()}" if error.text else ""
        raise ScriptError(f"{path}, line {error.lineno or 1}: {error.msg}.{line}") from None
    except (OSError, RecursionError, ValueError) as error:
        raise ScriptError(f"Cannot read {path} ({error}). Save it as UTF-8 text.") from None
    for node in reversed(tree.body):
        if isinstance(node, ast.FunctionDef) and node.name == "exercise" and node.args.args:
            return Script(path, text, _defaults(node.args))
    raise ScriptError(f"{path} has no exercise. Begin one with: def exercise(session):")


def _defaults(arguments: ast.arguments) -> dict[str, Any]:
    unset: list[ast.expr | None] = [None] * (len(arguments.args) - len(arguments.defaults))
    nodes = [*unset, *arguments.defaults, *arguments.kw_defaults]
    names = [argument.arg for argument in arguments.args + arguments.kwonlyargs]
    return {name: _literal(node) for name, node in zip(names[1:], nodes[1:])}


def _literal(node: ast.expr | None) -> Any:
    try:
        return REQUIRED if node is None else ast.literal_eval(node)
    except ValueError:
        return None
