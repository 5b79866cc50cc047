"""Decodes OTLP's profiles and checks the format's rules, with no code of the library's."""
import struct

from pprof_file import Message, packed

MAPPING, LOCATION, FUNCTION, LINK, STRING, ATTRIBUTE, STACK = range(1, 8)
FRAME_TYPES = "native kernel go rust jvm dotnet cpython ruby php perl v8js beam luajit".split()


def value_of(any_value):
    return any_value[1][0].decode() if any_value[1] else packed(any_value[2] + any_value[3] + [0])[0]


def times_of(sample):
    return [time for part in sample[5] for time, in struct.iter_unpack("<Q", part)]


class Otlp(Message):
    """Making one asserts the rules."""

    def __init__(self, path):
        super().__init__(path.read_bytes())
        [self.tables] = self.parts(2)
        self.used = {(table, 0) for table in range(MAPPING, STACK + 1)}
        self.profiles = []
        for resource in self.parts(1):
            self.resource = {pair[1][0].decode(): value_of(pair.parts(2)[0]) for pair in resource.parts(1)[0].parts(1)}
            assert self.resource["service.name"] and resource[2]
            for scope in resource.parts(2):
                assert scope[2]
                self.profiles += map(self.profile, scope.parts(2))
        for table in range(MAPPING, STACK + 1):
            items = self.tables[table]
            assert items[0] == (b"\x0a\x10" + bytes(16) + b"\x12\x08" + bytes(8) if table == LINK else b""), table
            assert len(set(items)) == len(items), f"table {table} has duplicates"
            unused = [item for index, item in enumerate(items) if (table, index) not in self.used]
            assert not unused, f"table {table} has unused items: {unused[:3]}"

    def item(self, table, index):
        self.used.add((table, index))
        data = self.tables[table][index]
        return data.decode() if table == STRING else Message(data)

    def attributes(self, message, field):
        items = [self.item(ATTRIBUTE, index) for index in packed(message[field])]
        found = {self.item(STRING, item.number(1)): value_of(item.parts(2)[0]) for item in items}
        for item in items:
            self.item(STRING, item.number(3))
        assert len(found) == len(items), "a key occurs twice"
        return found

    def type(self, message, field):
        [part] = message.parts(field)
        return self.item(STRING, part.number(1)), self.item(STRING, part.number(2))

    def profile(self, message):
        start, duration = message.number(3), message.number(4)
        assert self.type(message, 5)[0] and message.number(6) > 0
        samples, stacks = [], {}
        for sample in message.parts(2):
            values, times = packed(sample[4]), times_of(sample)
            assert len(values) == (len(times) or 1) and all(start <= time < start + duration for time in times)
            link = self.item(LINK, sample.number(3))
            assert (len(link[1][0]), len(link[2][0])) == (16, 8)
            index = sample.number(1)
            if index not in stacks:
                stacks[index] = [self.location(each) for each in packed(self.item(STACK, index)[1])]
            samples.append({"stack": stacks[index], "attributes": self.attributes(sample, 2), "values": values,
                            "times": times, "link": (link[1][0].hex(), link[2][0].hex()) if sample.number(3) else None})
        assert len({bool(sample["times"]) for sample in samples}) <= 1, "it has samples of two shapes"
        identities = {(sample.number(1), frozenset(packed(sample[2])), sample.number(3)) for sample in message.parts(2)}
        assert len(identities) == len(samples)
        return {"type": self.type(message, 1), "attributes": self.attributes(message, 11), "samples": samples,
                "window": (start, duration)}

    def location(self, index):
        """Its functions, its attributes, and those of its mapping."""
        location, names = self.item(LOCATION, index), []
        mapping, attributes = self.item(MAPPING, location.number(1)), self.attributes(location, 4)
        assert mapping.number(1) < mapping.number(2) or mapping.number(1) == mapping.number(2) == 0
        assert attributes.get("profile.frame.type", "native") in FRAME_TYPES
        self.item(STRING, mapping.number(4))
        for line in location.parts(3):
            texts = [self.item(STRING, self.item(FUNCTION, line.number(1)).number(field)) for field in (1, 2, 3)]
            assert any(texts) and line.number(2) < 2**63
            names.append(texts[0])
        return {"functions": names} | attributes | self.attributes(mapping, 5)
