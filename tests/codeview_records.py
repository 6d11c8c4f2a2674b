"""Usage: codeview_records.py T|P < EXPRESSION. Prints assembly for a .debug$T or .debug$P section.

The expression gives a list of type records, which are numbered from 0x1000, by the functions below.
"""
import sys
import uuid
from struct import pack

CHAR, INT, DOUBLE = 0x70, 0x74, 0x41
PUBLIC = 3


def padded(data):
    return data + bytes(0xF0 + left for left in range(-len(data) % 4, 0, -1))


def record(kind, body):
    data = padded(pack("<HH", 0, kind) + body)[2:]
    return pack("<H", len(data)) + data


def text(string):
    return string.encode() + b"\0"


def member(name, type_index, offset):
    return padded(pack("<HHIH", 0x150D, PUBLIC, type_index, offset) + text(name))


def base(type_index, offset):
    return padded(pack("<HHIH", 0x1400, PUBLIC, type_index, offset))


def virtual_base(type_index, index, is_direct=True):
    return padded(
        pack("<HHIIHH", 0x1401 if is_direct else 0x1402, PUBLIC, type_index, 0x674, 0, index)
    )


def fields(*entries):
    return record(0x1203, b"".join(entries))


def struct(name, size, field_list):
    return record(0x1505, pack("<HHIIIH", 0, 0, field_list, 0, 0, size) + text(name))


def wide_struct(name, size, field_list):
    return record(0x1609, pack("<IIIIHH", 0, field_list, 0, 0, 1, size) + text(name))


def forward(name):
    return record(0x1505, pack("<HHIIIH", 0, 0x80, 0, 0, 0, 0) + text(name))


def precompiled(count, signature, path):
    return record(0x1509, pack("<III", 0x1000, count, signature) + text(path))


def end_of_precompiled(signature):
    return record(0x14, pack("<I", signature))


def type_server(guid, path):
    return record(0x1515, uuid.UUID(guid).bytes_le + pack("<I", 1) + text(path))


if __name__ == "__main__":
    records = eval(sys.stdin.read())
    print(
        f'.section .debug${sys.argv[1]},"dr"\n.long 4\n.byte',
        ", ".join(map(str, b"".join(records))),
    )
