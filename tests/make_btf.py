"""Writes BTF type by type, for the forms that no compiler makes: split, old and damaged ones."""

import struct

INT, PTR, ARRAY, STRUCT, UNION, ENUM, FWD, TYPEDEF = range(1, 9)


class Btf:
    """Each method adds a type and returns its number. With a `base`, the result is split BTF."""

    def __init__(self, base=None, order="<"):
        self.order = base.order if base else order
        self.count = base.count if base else 0
        self.first_string = len(base.strings) if base else 0
        self.types = b""
        self.strings = b"" if base else b"\0"

    def name(self, text):
        if not text:
            return 0
        self.strings += text.encode() + b"\0"
        return self.first_string + len(self.strings) - len(text) - 1

    def add(self, kind, name, size_or_type, items=0, words=()):
        words = [self.name(name), kind << 24 | items, size_or_type, *words]
        self.types += struct.pack(f"{self.order}{len(words)}I", *words)
        self.count += 1
        return self.count

    def integer(self, name, size, bits=None):
        return self.add(INT, name, size, words=[bits or 8 * size])

    def struct(self, name, size, *members):
        """Each member is (name, type, offset in bits)."""
        words = [word for (text, *rest) in members for word in (self.name(text), *rest)]
        return self.add(STRUCT, name, size, len(members), words)

    def __bytes__(self):
        header = struct.pack(f"{self.order}HBB5I", 0xEB9F, 1, 0, 24, 0, len(self.types),
                             len(self.types), len(self.strings))
        return header + self.types + self.strings

    def save(self, path):
        with open(path, "wb") as file:
            file.write(bytes(self))
