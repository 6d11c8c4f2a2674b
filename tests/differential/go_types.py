#!/usr/bin/env python3
"""Generates Go structs from a seed and compares layoutdump's answers with the compiler's.

unsafe.Sizeof, Alignof and Offsetof are constants, so they are read from the program's file, and
GOARCH may name any machine.
"""
import os
import random
import struct

from harness import Score, layoutdump, parse_arguments, run

MARK = 0x0FAC75A1
KINDS = ["byte", "bool", "int16", "int32", "int64", "uint", "uintptr", "float32", "float64",
         "complex64", "complex128", "string", "[]byte", "*int", "unsafe.Pointer", "func()", "any",
         "error", "map[int]string", "chan int", "struct{}", "[0]int64", "[0]func()", "[3]byte",
         "[2][3]int16", "Count", "Pair[byte, int64]", "Pair[int16, bool]", "atomic.Int64",
         "struct{ a byte; b int32 }"]
PRELUDE = """package main

import ("sync/atomic"; "unsafe")

type Count int16
type Pair[A, B any] struct { First A; Second B }
var _ atomic.Int64
"""


def generate(chooser, count):
    """The names of each struct's fields, and the program."""
    structs, lines, numbers = {}, [PRELUDE], [str(MARK)]
    for number in range(count):
        name = f"T{number}"
        earlier = [other for other in list(structs)[-10:] if int(other[1:]) % 4 == 0] * (number % 4)
        fields = {f"f{index}": chooser.choice(KINDS + earlier)
                  for index in range(chooser.randint(0, 6))}
        if earlier and chooser.random() < 0.2:
            fields[chooser.choice(earlier)] = ""  # embedded
        structs[name] = list(fields)
        lines.append(f"type {name} struct {{ {'; '.join(map(' '.join, fields.items()))} }}\n"
                     f"var v{name} {name}")
        numbers += [f"unsafe.Sizeof(v{name})", f"unsafe.Alignof(v{name})"]
        numbers += [f"unsafe.{question}(v{name}.{part})" for part in fields
                    for question in ("Offsetof", "Sizeof")]
    lines.append(f"var facts = [...]uint32{{{', '.join(f'uint32({n})' for n in numbers)}}}")
    lines.append(f"var kept = []any{{&facts, {', '.join(f'&v{name}' for name in structs)}}}")
    return structs, "\n".join([*lines, "func main() { println(kept) }\n"])


def read_facts(path):
    with open(path, "rb") as stream:
        data = stream.read()
    layout = ">I" if data[:4] == b"\x7fELF" and data[5] == 2 else "<I"
    for at in range(data.index(struct.pack(layout, MARK)) + 4, len(data), 4):
        yield struct.unpack_from(layout, data, at)[0]


def main():
    options = parse_arguments(__doc__, usual_count=300)
    structs, text = generate(random.Random(options.seed), options.count)
    folder = os.path.abspath(options.folder)
    with open(f"{folder}/main.go", "w") as source:
        source.write(text)
    run("go", "build", "-o", "app", "main.go", cwd=folder,
        env={"GOCACHE": f"{folder}/cache", "GOPATH": f"{folder}/path", **os.environ,
             "GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"})

    score = Score()
    facts = read_facts(f"{folder}/app")
    types = layoutdump("-t", "main.T*", f"{folder}/app")
    for name, fields in structs.items():
        reported = types[f"main.{name}"]
        rows = {row["name"]: row for row in reported["rows"] if row["kind"] == "member"}
        padding = size = next(facts)
        score.judge("size", name, reported["size"], size)
        score.judge("alignment", name, reported["align"], next(facts))
        score.judge("fields", name, sorted(rows), sorted(fields))
        for part in fields:
            offset, length = next(facts), next(facts)
            row = rows.get(part, {})
            score.judge("offset and size", f"{name}.{part}", (row.get("offset"), row.get("size")),
                        (offset, length))
            padding -= length
        score.judge("padding", name, reported["padding_bytes"], padding)
    score.finish()


if __name__ == "__main__":
    main()
