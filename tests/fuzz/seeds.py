"""Usage: seeds.py FOLDER. Builds sound inputs of every kind, in a folder for each target."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from make_btf import Btf  # noqa: E402

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
SECTIONS = "info types abbrev str line_str str_offsets line addr".split()
SEPARATOR = b"\n-section-\n"

LINK = "-shared -fPIC -nostdlib -Wl,-z,noseparate-code,-z,max-page-size=16,-z,norelro"
BUILDS = {
    "gcc.o": "g++ -c",
    "gcc-dwarf2.o": "g++ -c -gdwarf-2 -m32",
    "gcc-zlib.o": "g++ -c -gz",
    "gcc-types.o": "g++ -c -gdwarf-4 -fdebug-types-section",
    "gcc-lto.o": "g++ -c -flto",
    "gcc.so": f"g++ {LINK}",
    "gcc-dwarf3.so": f"g++ {LINK} -gdwarf-3 -O2",
    "gcc-types.so": f"g++ {LINK} -fdebug-types-section",
    "gcc-dwarf64.so": f"g++ {LINK} -gdwarf64",
    "clang.so": f"clang++ {LINK}",
    "clang-short.so": f"clang++ {LINK} -gdwarf-4 -gsimple-template-names -fdebug-types-section",
    "clang-zstd.o": "clang++ -c -gz=zstd",
    "clang-split.o": "clang++ -c -gsplit-dwarf=single",
    "s390x.o": "clang++ -c --target=s390x-linux-gnu",
    "riscv.o": "clang++ -c --target=riscv64-linux-gnu",
    "arm.o": "clang++ -c --target=arm-linux-gnueabihf",
    "mips.o": "clang++ -c --target=mips64el-linux-gnuabi64",
    "mach-o.o": "clang++ -c --target=arm64-apple-macos",
    "mach-o-x86.o": "clang++ -c --target=x86_64-apple-macos",
    "coff.o": "clang++ -c --target=x86_64-w64-mingw32",
    "msvc.o": "clang++ -c -gdwarf --target=x86_64-pc-windows-msvc",
    "codeview.o": "clang++ -c -gcodeview --target=x86_64-pc-windows-msvc",
    "codeview-x86.o": "clang++ -c -gcodeview -fstandalone-debug --target=i686-pc-windows-msvc",
    "codeview-x64-no-rtti.o": "clang++ -c -gcodeview -fno-rtti --target=x86_64-pc-windows-msvc",
    "codeview-arm64-no-rtti.o": "clang++ -c -gcodeview -fno-rtti --target=aarch64-pc-windows-msvc",
    "wasm.o": "clang++ -c --target=wasm32",
}
NAMES = [
    "vector<int>\nstd::vector<int, std::allocator<int> >",
    "std::string\nstd::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >",
    "net::*\nnet::(anonymous namespace)::Box<long unsigned int, 3UL, '\\x7f', (Color)1, &f>",
    "Local\nf(int) const::{lambda(char const*)#1}::operator<<(void (A::*)(int) &&)::Local",
    "main.Rec\n_ZTCN2ns5Table5InnerIiLi3EEE8_4Base",
    "Box<int[2][3]>\n_ZThn8_N6JoinedD1Ev",
]


def run(folder, command):
    subprocess.run(command.split(), cwd=folder, check=True, env={**os.environ, "MAKEFLAGS": ""})


def build_objects(folder):
    """Returns the files, which are small and of every container and DWARF form."""
    folder.mkdir(parents=True)
    shutil.copy(FIXTURES / "seed.cpp", folder)
    shutil.copy(FIXTURES / "seed.rs", folder)
    for name, command in BUILDS.items():
        run(folder, f"{command.replace(' ', ' -g -w -std=c++20 ', 1)} seed.cpp -o {name}")
    run(folder, "rustc -g --crate-type=lib --emit=obj -o rust.o seed.rs")
    run(folder, "gcc -shared -nostdlib -o rust.so rust.o")
    run(folder, "llvm-dwp clang-split.o -o clang.dwp")
    run(folder, "ar rc gnu.a gcc-zlib.o clang-zstd.o")
    run(folder, "llvm-ar --format=bsd rc bsd.a mach-o.o")
    run(folder, "llvm-lipo -create mach-o.o mach-o-x86.o -output universal.o")
    run(folder, "x86_64-w64-mingw32-g++-posix -g -w -std=c++20 -shared -nostdlib -fno-rtti "
                "-Wl,--noinhibit-exec,--no-warnings seed.cpp -o pe.dll")
    for stem in "codeview", "codeview-x86":
        run(folder, "lld-link /dll /noentry /nodefaultlib /debug /force:unresolved /opt:noref "
                    f"/pdbaltpath:{stem}.pdb /out:{stem}.dll {stem}.o")
    shutil.copy(folder / "gcc-dwarf3.so", folder / "dwz.so")
    run(folder, "dwz dwz.so")
    for source in folder.glob("seed.*"):
        source.unlink()
    return sorted(folder.iterdir())


def debug_sections(path, scratch):
    def section(name):
        scratch.write_bytes(b"")
        subprocess.run(["objcopy", f"--dump-section=.debug_{name}={scratch}", path, "/dev/null"],
                       stderr=subprocess.DEVNULL, check=False)
        return scratch.read_bytes()

    return b"".join(section(name) + SEPARATOR for name in SECTIONS)


def btf_seeds(folder):
    """What clang and gcc write, and a module with its base in front."""
    seeds = []
    for compiler in "clang -g --target=bpfel", "clang -g --target=bpfeb", "gcc -gbtf":
        run(folder, f"{compiler} -c {FIXTURES / 'queues.c'} -o btf.o")
        run(folder, "llvm-objcopy --dump-section .BTF=section btf.o")
        seeds.append((folder / "section").read_bytes())
    base = Btf()
    node = base.struct("node", 8, ("id", base.integer("long", 8), 0))
    module = Btf(base)
    module.struct("inode", 8, ("link", node, 0))
    return [*seeds, bytes(base) + b"\n-module-\n" + bytes(module)]


def main(root):
    shutil.rmtree(root, ignore_errors=True)
    objects = build_objects(root / "containers")
    formats = FIXTURES / "formats"
    seeds = {
        "relocations": [path.read_bytes() for path in objects if path.suffix != ".a"],
        "scanner": [debug_sections(path, root / "section") + bytes([way])
                    for path in objects if path.suffix == ".so" for way in range(11)],
        "codeview": [path.read_bytes() for path in objects if path.stem.startswith("codeview")
                     and path.suffix != ".dll"],
        "btf": btf_seeds(root),
        "names": [name.encode() for name in NAMES],
        "expressions": [b"(1 + 0x2 * -3 % ~4) << 62 >= 5.5 / 'c' || !this && *this",
                        b'"a" < "b\\n"',
                        b"this->a.b[2] != Tier::gold and (this + 1) - this"],
        "snapshots": [path.read_bytes() for path in formats.glob("*.json")],
        "rules": [path.read_bytes() for path in formats.glob("*.ini")],
    }
    for target, contents in seeds.items():
        (root / target).mkdir()
        for number, content in enumerate(contents):
            (root / target / str(number)).write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
