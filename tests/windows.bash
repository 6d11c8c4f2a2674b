# What the tests of Windows builds share. No SDK is needed: the programs are linked, but never run.

needs clang clang++ lld-link llvm-pdbutil
export _NT_SYMBOL_PATH=

# compile_windows [FLAG...] < SOURCE: makes t.o with CodeView, for x64 or for $machine.
compile_windows() {
    compiler="clang++ --target=${machine:-x86_64}-pc-windows-msvc -gcodeview -fstandalone-debug" compile_cxx "$@"
}

# link_windows [OPTION...]: makes app.dll and app.pdb from t.o. The program calls its PDB C:\build\app.pdb.
link_windows() {
    lld-link /dll /noentry /nodefaultlib /debug /force:unresolved /opt:noref '/pdbaltpath:C:\build\app.pdb' \
        /out:app.dll t.o "$@" 2>link.log || fail "$(cat link.log)"
}

# edit_pdb FILE SED-SCRIPT: rewrites a PDB's identity, flags and types through its YAML form.
edit_pdb() {
    llvm-pdbutil pdb2yaml -pdb-stream -dbi-stream -tpi-stream "$1" | sed "$2" >edited.yaml
    rm "$1"
    llvm-pdbutil yaml2pdb -pdb "$1" edited.yaml
}

# forge_object NAME [SECTION] < PYTHON: an object with the type records of a list, for what only MSVC writes.
forge_object() {
    python3 "$ROOT/tests/codeview_records.py" "${2:-T}" >"$1.s"
    clang --target=x86_64-pc-windows-msvc -c "$1.s" -o "$1"
}

guid_of() { llvm-pdbutil dump --summary "$1" | grep -oP 'GUID: \{\K[^}]+'; }
