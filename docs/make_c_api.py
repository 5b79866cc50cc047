#!/usr/bin/env python3
"""Prints the C reference, from the header: docs/make_c_api.py >docs/c-api.md"""
import re
from pathlib import Path

HEADER = (Path(__file__).resolve().parents[1] / "include/perfhist/perfhist.h").read_text()
PIECE = re.compile(r"/\* ---- (?P<section>.*?) ---- \*/|(?P<comment>/\*.*?\*/)"
                   r"|(?P<code>(?:enum|struct) \w+ \{.*?\};|PH_API .*?;|#define PH_NONE [^\n]*)", re.DOTALL)


def prose(comment: str) -> str:
    lines = [re.sub(r"^\s*(/\*\*?|\*(?!/))|\*/$", "", line).strip() for line in comment.splitlines()]
    return re.sub(r"\b(ph_\w+\(\)|PH_\w+\*?)", r"`\1`", "\n".join(lines).strip())


def main() -> None:
    opening, _, _ = HEADER.partition("#ifndef")
    summary, *rules = re.split(r"\n \* (?=[\w ]{9} \S)([A-Z][a-z]+(?= {2})|Callbacks) +", opening)
    print("# The C reference\n")
    print("`docs/make_c_api.py` makes this page from [perfhist.h](../include/perfhist/perfhist.h).\n")
    print(prose(summary).split("\n\n", 1)[1] + "\n\n| Topic | Rule |\n|---|---|")
    for topic, rule in zip(rules[::2], rules[1::2]):
        print(f"| {topic} | {' '.join(prose(rule).split())} |")
    sections = re.findall(r"/\* ---- (.*?) ---- \*/", HEADER)
    print("\n" + " · ".join(f"[{name}](#{name.lower().replace(' ', '-')})" for name in sections))

    comment = ""
    for piece in PIECE.finditer(HEADER, HEADER.index('extern "C"')):
        if piece["section"]:
            print(f"\n## {piece['section']}")
        elif piece["code"]:
            name = re.findall(r"(?:enum|struct) \w+(?= \{)|ph_\w+(?=\()|PH_NONE", piece["code"])[0]
            print(f"\n### `{name}`\n\n{comment}```c\n{piece['code']}\n```")
            comment = ""
        elif piece["comment"].startswith("/**"):
            comment = prose(piece["comment"]) + "\n\n"
        elif "\n" in piece["comment"]:
            print("\n" + prose(piece["comment"]))


if __name__ == "__main__":
    main()
