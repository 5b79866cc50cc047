"""Reads what `top --json` prints."""

import json


def refreshes_in(lines):
    """Yields each document as soon as its last line has come."""
    text = ""
    for line in lines:
        text += line
        if text.count("{") == text.count("}"):
            yield json.loads(text)
            text = ""


def entries(refresh):
    return [entry for event in refresh["events"] for entry in event["entries"]]


def figures(refresh, member="period"):
    """[(symbol, figure)], in the order shown."""
    return [(entry["keys"]["symbol"]["name"], entry[member]) for entry in entries(refresh)]
