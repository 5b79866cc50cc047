"""Decodes pprof's protobuf, with no code of the library's."""
import gzip
from collections import defaultdict

SAMPLE_TYPE, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING = range(1, 7)
TIME, DURATION, PERIOD_TYPE, PERIOD, COMMENT, DEFAULT_TYPE = range(9, 15)


def varint(data, at):
    number = shift = 0
    while data[at] & 0x80:
        number, shift, at = number | (data[at] & 0x7f) << shift, shift + 7, at + 1
    return number | data[at] << shift, at + 1


def packed(parts):
    """The signed numbers of a repeated field."""
    numbers = []
    for part in parts:
        at = 0
        while isinstance(part, bytes) and at < len(part):
            number, at = varint(part, at)
            numbers.append(number)
        numbers += [part] * isinstance(part, int)
    return [number - (number >> 63 << 64) for number in numbers]


class Message(defaultdict):
    """{field: its values}"""

    def __init__(self, data):
        super().__init__(list)
        at = 0
        while at < len(data):
            key, at = varint(data, at)
            is_fixed = key & 7 == 1
            value, at = (int.from_bytes(data[at:at + 8], "little"), at + 8) if is_fixed else varint(data, at)
            if key & 7 == 2:
                value, at = data[at:at + value], at + value
            self[key >> 3].append(value)

    def number(self, field):
        return self[field][-1] if self[field] else 0

    def parts(self, field):
        return [Message(data) for data in self[field]]


class Profile(Message):
    def __init__(self, path):
        super().__init__(gzip.decompress(path.read_bytes()))

    def text(self, message, field):
        return self[STRING][message.number(field)].decode()

    def types(self, field=SAMPLE_TYPE):
        return [(self.text(part, 1), self.text(part, 2)) for part in self.parts(field)]

    def totals(self):
        return [sum(column) for column in zip(*(packed(sample[2]) for sample in self.parts(SAMPLE)))]
