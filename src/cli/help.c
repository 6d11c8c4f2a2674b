#include "cli/run.h"

static const char *const sections[] = {
    "Usage: layoutdump [SELECT] [VIEW] FILE...          print layouts\n"
    "       layoutdump check [SELECT] [RULES] FILE...   fail on unexpected padding\n"
    "       layoutdump diff [SELECT] OLD NEW            compare two builds or snapshots\n"
    "       layoutdump locate FILE                      show the search for debug info\n"
    "       layoutdump census --pid PID                 count the live objects of a process\n"
    "       layoutdump census --core CORE PROGRAM       ... or of a core file\n"
    "       layoutdump trace -o TRACE -- PROGRAM ARG... record the calls of a program\n"
    "       layoutdump replay TRACE                     report on a recording\n"
    "\n"
    "Draws struct and class layouts from DWARF, as MSVC's /d1reportSingleClassLayout does.\n"
    "FILE is an object, archive, library or program built with -g, a directory of them,\n"
    "or @LIST for a file with one path on each line.\n",

    "Examples:\n"
    "  layoutdump -t MyStruct foo.o\n"
    "  layoutdump -t 'std::vector<int>' -t 'net::*' build/\n"
    "  layoutdump --all --no-system --format json app\n"
    "  layoutdump --summary --sort savings --top 20 app\n"
    "  layoutdump -t MyStruct --long --reorder foo.o\n"
    "  layoutdump check --baseline layout.json build/\n",

    "Select (the default is --all):\n"
    "  -t, --type NAME      a name or its last parts, a typedef, a template or a glob\n"
    "  -a, --all            every distinct layout\n"
    "  --match TEXT         names that contain TEXT\n"
    "  --source GLOB        only types declared in these files or directories\n"
    "  --exclude GLOB       leave out these names\n"
    "  --no-system          leave out types from system headers\n"
    "  --first              stop at the first definition of each name\n"
    "  /d1reportSingleClassLayoutNAME, /d1reportAllClassLayout   as in MSVC\n",

    "View:\n"
    "  -l, --long           sizes, types, unused bits, cache lines and totals\n"
    "  -E, --expand         open members of class type\n"
    "  --at OFFSET          the member at a byte offset\n"
    "  --summary            one line for each type, with totals\n"
    "  --sort KEY           by name, size, padding, deep or savings\n"
    "  --top N              only the first N types\n"
    "  --reorder            the smallest order of the members\n"
    "  --conflicts          only names that have more than one layout\n"
    "  --generated          what the compiler added to the class\n"
    "  --no-vtables         leave out the vftables\n"
    "  --hex                offsets and sizes in hexadecimal\n"
    "  --cacheline N        the size of a cache line; the default is the target's\n"
    "  --color WHEN         auto, always or never\n"
    "  --format FORMAT      text, json, html or asserts\n"
    "  -o, --output FILE    write to FILE\n"
    "  -j, --jobs N         use N threads\n"
    "  -h, --help           this text; -V, --version also names the libdwarf in use\n",

    "Rules of check (with none, it fails where another order would be smaller):\n"
    "  --max-padding N      at most N bytes of padding; with --deep, inside members too\n"
    "  --no-padding         no unused bit, at any depth\n"
    "  --max-size N         at most N bytes\n"
    "  --baseline FILE      only what is new or worse fails; --update-baseline writes FILE\n"
    "  --config FILE        rules by type and path; the default is .layoutdump.ini\n"
    "  --format FORMAT      text, json, sarif, github or junit\n",

    "Census (it also takes SELECT, --top, --config, and --format text, json or html):\n"
    "  --sort KEY           by bytes, instances, padding, savings, size or name\n"
    "  --instances          list each instance of the -t classes, with its members\n"
    "  --assert EXPR        must hold for each of them, as in 'age >= 18'\n"
    "  --every TIME         sample the counts, as in --every 1s --count 60\n",

    "Trace and replay (build the program with -g -finstrument-functions):\n"
    "  --every TIME         how often counters are sampled; the default is 10ms\n"
    "  --function GLOB      only these functions, and what they call\n"
    "  --class NAME         only this class, as -t\n"
    "  --depth N            only N levels of calls\n"
    "  --objects            objects constructed, destructed and leaked, and their calls\n"
    "  --counters           counters and live objects over time\n"
    "  --format FORMAT      text, json, html (charts) or chrome (for Perfetto)\n",

    "Finding debug info:\n"
    "  --debug-file FILE    the debug file of a stripped binary\n"
    "  --debug-dir DIR      a directory or symbol store to search\n"
    "  --types-from FILE    definitions for the types that the inputs only declare\n"
    "  --no-index           decode every record with libdwarf (slow; for comparison)\n",

    "Exit codes: 0 done, 1 findings, 2 wrong usage or bad input, 3 nothing to report on.\n",
};

void command_help(struct run *run)
{
    for (size_t i = 0; i < ARRAY_LENGTH(sections); i++)
        text_printf(&run->output.text, "%s%s", i ? "\n" : "", sections[i]);
    run_check(run, output_commit(&run->output));
}
