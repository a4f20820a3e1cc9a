"""Finds the user's files that some code imports, without running any of them."""

import dis
import importlib.util
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType

from snake_agents.support.libraries import is_library_file

LOADERS = {"import_module", "__import__", "run_path", "run_module", "spec_from_file_location"}
BUILT_IN_LOADERS = {"exec", "eval", "globals"}


def names_in(code: CodeType) -> list[str]:
    """Its globals and attributes, with those of the functions and classes inside it."""
    return sorted({name for part in _nested(code) for name in part.co_names})


def globals_in(code: CodeType) -> list[str]:
    return sorted({step.argval for step in _steps(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")})


def check_is_traceable(code: CodeType) -> None:
    """Raises LookupError if which code this runs is settled only as it runs."""
    names = set(names_in(code))
    extends_path = {"sys", "path"} <= names and any(not level and not _spec_of(name) for name, level in _imports(code))
    if names & LOADERS or BUILT_IN_LOADERS.intersection(globals_in(code)) or extends_path:
        raise LookupError(f"{code.co_name} chooses code as it runs")


def code_of_files(files: list[Path]) -> list[CodeType]:
    """That of each file, and of all the user's files that those import. A compiled one stands for its bytes."""
    found: dict[Path, CodeType] = {}
    waiting = list(files)
    while waiting:
        file = waiting.pop()
        if file not in found:
            source = file.read_bytes() if file.suffix == ".py" else f"content = {file.read_bytes()!r}"
            found[file] = compile(source, file, "exec", dont_inherit=True)
            waiting += files_imported_by(found[file], str(file))
    return list(found.values())


def files_imported_by(code: CodeType, file: str | None) -> list[Path]:
    """`file` is where `code` was written, from which a relative import starts."""
    found: list[Path] = []
    for name, level in _imports(code):
        if level and file:
            found += _files_along(name.split("."), [Path(file).parents[level - 1]])
        elif not level and (spec := _spec_of(name)):
            own_file = [Path(spec.origin)] if spec.has_location and spec.origin else []
            folders = [Path(folder) for folder in spec.submodule_search_locations or ()]
            found += [
                each for each in own_file + _files_along(name.split(".")[1:], folders) if not is_library_file(each)
            ]
    return found


def _spec_of(name: str) -> ModuleSpec | None:
    """That of the outermost package, which is found without being imported."""
    package = name.partition(".")[0]
    return None if package == "__main__" else importlib.util.find_spec(package)


def _files_along(parts: list[str], folders: list[Path]) -> list[Path]:
    found = []
    for part in parts:
        found += [file for folder in folders for file in (folder / f"{part}.py", folder / part / "__init__.py")]
        folders = [folder / part for folder in folders]
    return [file for file in found if file.is_file()]


def _imports(code: CodeType) -> Iterator[tuple[str, int]]:
    """Each dotted name that may be a module, and the number of dots before it."""
    steps = [step for step in _steps(code) if step.opname != "EXTENDED_ARG"]
    for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            yield step.argval, level.argval
            for member in members.argval or ():
                yield f"{step.argval}.{member}".lstrip("."), level.argval


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    for part in _nested(code):
        yield from dis.get_instructions(part)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
