"""The compilers, targets and options that c_records.py tries: a command for each name."""


def clang(*targets, options=""):
    return {f"clang-{target}{options.replace(' ', '')}":
            ["clang", f"--target={target}", *options.split()] for target in targets}


def gcc(program, *option_lists):
    return {f"{program}{options.replace(' ', '')}": [program, *options.split()]
            for options in option_lists or [""]}


# Every run of the tests takes all of these, with three versions of DWARF.
USUAL = {
    **gcc("gcc", "", "-m32"),
    **gcc("s390x-linux-gnu-gcc"),
    **gcc("aarch64-linux-gnu-gcc"),
    **gcc("arm-linux-gnueabihf-gcc"),
    **gcc("riscv64-linux-gnu-gcc"),
    **clang("x86_64-linux-gnu", "i386-linux-gnu", "s390x-linux-gnu", "aarch64-linux-gnu",
            "armv7-linux-gnueabihf", "riscv32", "mips-linux-gnu", "powerpc64-linux-gnu"),
}

ELF = clang(
    "x86_64-linux-gnux32", "x86_64-linux-android", "x86_64-freebsd", "i686-linux-android",
    "i386-freebsd",
    "aarch64_be-linux-gnu", "aarch64-linux-android", "aarch64-fuchsia",
    "armv7a-linux-androideabi", "armebv7-linux-gnueabi", "armv5te-linux-gnueabi",
    "thumbv6m-none-eabi", "thumbv7em-none-eabihf", "armv7-netbsd-eabihf", "arm-linux-gnu",
    "riscv64-linux-gnu", "riscv64-linux-android",
    "powerpc-linux-gnu", "powerpc-freebsd", "powerpc64le-linux-gnu", "powerpc64le-linux-musl",
    "mipsel-linux-gnu", "mips64-linux-gnuabi64", "mips64el-linux-gnuabi64",
    "mips64el-linux-gnuabin32",
    "loongarch32", "loongarch64-linux-gnu", "sparc-linux-gnu", "sparcv9-linux-gnu",
    "bpfel", "bpfeb", "avr", "msp430",
) | clang("s390x-linux-gnu", options="-march=z13") \
  | clang("riscv32", options="-march=rv32e -mabi=ilp32e") \
  | clang("armv7-linux-gnueabi", options="-grecord-command-line -mabi=apcs-gnu") \
  | clang("x86_64-linux-gnu", options="-mavx512f")

MACH_O = clang("x86_64-apple-macos", "i386-apple-macos10.13", "arm64-apple-macos",
               "arm64e-apple-ios", "armv7-apple-ios", "armv7k-apple-watchos",
               "arm64_32-apple-watchos") \
    | clang("x86_64-apple-macos", options="-mavx")

COFF = clang(*(f"{machine}-windows-{runtime}" for runtime in ("gnu", "msvc")
               for machine in ("x86_64", "i686", "aarch64", "armv7"))) \
    | gcc("x86_64-w64-mingw32-gcc-posix", "", "-mno-ms-bitfields")

WASM = clang("wasm32", "wasm64", "wasm32-wasi", "wasm32-emscripten")

OTHER_GCC = gcc("gcc", "-mx32", "-mavx512f", "-m32 -msse2") | gcc("avr-gcc") \
    | gcc("xtensa-lx106-elf-gcc") | gcc("s390x-linux-gnu-gcc", "-m31", "-march=z13") \
    | gcc("aarch64-linux-gnu-gcc", "-mabi=ilp32") \
    | gcc("riscv64-linux-gnu-gcc", "-march=rv32imac -mabi=ilp32")

# Options that change layouts. clang records its own only on request.
OPTIONS = gcc("gcc", "-fpack-struct", "-fpack-struct=2", "-fpack-struct=4", "-mms-bitfields",
              "-fshort-enums", "-m32 -malign-double", "-m32 -mms-bitfields",
              "-m32 -m128bit-long-double", "-mlong-double-64") \
    | clang("x86_64-linux-gnu", options="-grecord-command-line -fpack-struct") \
    | clang("x86_64-linux-gnu", options="-grecord-command-line -fpack-struct=4") \
    | clang("x86_64-linux-gnu", options="-grecord-command-line -mms-bitfields") \
    | clang("i386-linux-gnu", options="-grecord-command-line -mms-bitfields -mlong-double-64") \
    | clang("i386-linux-gnu", options="-grecord-command-line -malign-double -mlong-double-64")

ALL = USUAL | ELF | MACH_O | COFF | WASM | OTHER_GCC | OPTIONS

BEFORE_DWARF_5 = {"avr-gcc"}
