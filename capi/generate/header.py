"""The declarations of perfhist.h as data, from which each binding's raw layer is generated.

It reads only the few forms that our header uses, and raises ValueError at any other.
"""
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Union

ROOT = Path(__file__).resolve().parents[2]
PATH = ROOT / "include/perfhist/perfhist.h"


@dataclass(frozen=True)
class Named:
    """A scalar such as `uint32_t`, `void`, or a struct by its tag."""
    name: str


@dataclass(frozen=True)
class Pointer:
    target: "Type"
    is_const: bool  # Of its target.


@dataclass(frozen=True)
class Signature:
    """A function's type. As a member or parameter it is a pointer to such a function."""
    result: "Type"
    parameters: tuple[tuple[str, "Type"], ...]


Type = Union[Named, Pointer, Signature]


@dataclass
class Header:
    """Each is in the header's order."""
    macros: dict[str, int] = field(default_factory=dict)
    enums: dict[str, dict[str, int]] = field(default_factory=dict)  # One with no tag is under "".
    handles: list[str] = field(default_factory=list)  # The structs that stay incomplete.
    structs: dict[str, list[tuple[str, Type]]] = field(default_factory=dict)
    functions: dict[str, Signature] = field(default_factory=dict)


def match(pattern: str, text: str) -> re.Match[str]:
    found = re.fullmatch(pattern, text.strip())
    if not found:
        raise ValueError(f"{PATH.name}: cannot read '{text.strip()}'")
    return found


def split(text: str, separator: str) -> list[str]:
    """Splits outside brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "({") - (character in ")}")
        if character == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def parse_type(text: str) -> Type:
    const, name, stars = match(r"(const )?(?:struct )?(\w+)((?:\*(?: const)?)*)", text).groups()
    result: Type = Named(name)
    for qualifier in stars.split("*")[1:]:
        result, const = Pointer(result, bool(const)), qualifier
    return result


def parse_signature(result: str, parameters: str) -> Signature:
    return Signature(parse_type(result), tuple(map(parse_variable, split(parameters.removeprefix("void)")[:-1], ","))))


def parse_variable(text: str) -> tuple[str, Type]:
    if "(" in text:
        result, name, parameters = match(r"([^(]+) \(\*(\w+)\)\((.*)", text).groups()
        return name, parse_signature(result, parameters)
    kind, name = match(r"(.+) (\w+)", text).groups()
    return name, parse_type(kind)


def read() -> Header:
    text = re.sub(r"/\*.*?\*/", " ", PATH.read_text(), flags=re.DOTALL)
    header = Header()
    for name, value in re.findall(r"^#define (PH_(?!API)\w+) (.*)", text, re.MULTILINE):
        header.macros[name] = 2**32 - 1 if value == "UINT32_MAX" else int(value, 0)
    text = re.sub(r"#ifdef __cplusplus.*?#endif|#[^\n]*", "", text, flags=re.DOTALL)
    for declaration in split(" ".join(text.split()).replace("( ", "("), ";"):
        if declaration.startswith("enum"):
            tag, body = match(r"enum (\w*) ?\{(.*)\}", declaration).groups()
            values = (match(r"(\w+) = (\S+)", value).groups() for value in split(body, ","))
            header.enums.setdefault(tag, {}).update((name, int(value, 0)) for name, value in values)
        elif declaration.startswith("struct"):
            tag, body = match(r"struct (\w+)(?: \{(.*)\})?", declaration).groups()
            if body:
                header.structs[tag] = [parse_variable(member) for member in split(body, ";")]
            else:
                header.handles.append(tag)
        else:
            result, name, parameters = match(r"PH_API ([^(]+) (\w+)\((.*)", declaration).groups()
            header.functions[name] = parse_signature(result, parameters)
    header.handles = [tag for tag in header.handles if tag not in header.structs]
    return header
