#!/usr/bin/env python3
"""Prints the raw layer of the Python package.

usage: capi/generate/python_raw.py >capi/python/perfhist/_raw.py
"""
import sys
import textwrap

sys.dont_write_bytecode = True

from header import Header, Named, Pointer, Signature, Type, read  # noqa: E402

START = '''"""perfhist.h for ctypes. Do not edit: capi/generate/python_raw.py prints it."""
import ctypes as c
from typing import Any

from . import _native

# A look-up in the extension also searches the library that it links, so the two use one copy.
_library = c.CDLL(_native.__file__)


def _function(name: str, result: Any, *parameters: Any) -> Any:
    function = _library[name]
    function.restype, function.argtypes = result, parameters
    return function

'''


def ctype(kind: Type, header: Header) -> str:
    if isinstance(kind, Signature):
        return f"c.CFUNCTYPE({signature(kind, header)})"
    if isinstance(kind, Pointer):
        if kind.target == Named("char"):
            return "c.c_char_p"
        is_opaque = isinstance(kind.target, Named) and kind.target.name in ("void", *header.handles)
        return "c.c_void_p" if is_opaque else f"c.POINTER({ctype(kind.target, header)})"
    if kind.name in header.structs:
        return kind.name
    return {"void": "None", "size_t": "c.c_size_t"}.get(kind.name, "c.c_" + kind.name.removesuffix("_t"))


def signature(function: Signature, header: Header) -> str:
    return ", ".join(ctype(kind, header) for kind in [function.result, *(kind for _, kind in function.parameters)])


def wrapped(line: str) -> str:
    return textwrap.fill(line, 120, subsequent_indent=" " * 8, break_long_words=False)


def call(start: str, arguments: str) -> str:
    line = f"{start}({arguments})"
    return line if len(line) <= 120 else f"{start}(\n" + wrapped(" " * 8 + arguments + ")")


def main() -> None:
    header = read()
    print(START)
    for name, value in (header.macros | header.enums[""]).items():
        print(f"{name} = {value}")
    for tag, values in header.enums.items():
        if tag:
            print(f"\n# enum {tag}", *(f"{name} = {value}" for name, value in values.items()), sep="\n")
    # All are declared first, as a member may point to a later struct.
    for tag in header.structs:
        print(f"\n\nclass {tag}(c.Structure):\n    pass")
    print()
    for tag, members in header.structs.items():
        print(f"\n{tag}._fields_ = [")
        for name, kind in members:
            print(call("    ", f'"{name}", {ctype(kind, header)}') + ",")
        print("]")
    print()
    for name, function in header.functions.items():
        print(call(f"{name} = _function", f'"{name}", {signature(function, header)}'))


if __name__ == "__main__":
    main()
