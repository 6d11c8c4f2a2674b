#include "cli/common_options.h"

#include "base/parallel.h"
#include "cli/size_option.h"

#define OWNER struct common_options
#define COMMON_TABLE(name, title, specs) \
    const struct option_table name = {title, specs, ARRAY_LENGTH(specs), true}
#define SELECTING "Selecting types"

static const struct choice colors[] = {
    {"auto", COLOR_AUTO}, {"always", COLOR_ALWAYS}, {"never", COLOR_NEVER}, {0}};

static const struct choice debug_formats[] = {
    {"dwarf", DEBUG_FORMAT_DWARF}, {"btf", DEBUG_FORMAT_BTF}, {"pdb", DEBUG_FORMAT_PDB}, {0}};

// clang-format off
static const struct option_spec names[] = {
    {"type", 't', "NAME", "a name or its last parts, a typedef, a template or a glob",
     LIST(query.types)},
    {"all", 'a', NULL, "every distinct layout; this is the default", FLAG(query.wants_all)},
    {"match", 0, "TEXT", "names that contain TEXT", LIST(query.substrings)},
    {"exclude", 0, "GLOB", "leave out these names", LIST(query.excludes)},
};

static const struct option_spec sources[] = {
    {"source", 0, "GLOB", "only types declared in these files or directories", LIST(query.sources)},
    {"exclude-source", 0, "GLOB", "leave out the types declared there",
     LIST(query.excluded_sources)},
    {"no-system", 0, NULL, "leave out types from system headers", FLAG(query.skips_system)},
};

static const struct option_spec files[] = {
    {"first", 0, NULL, "stop at the first definition of each name", FLAG(query.stops_at_first)},
    {"contains", 0, "NAME", "only types that hold NAME by value, at any depth",
     LIST(query.contained)},
    {"points-to", 0, "NAME", "only types with a member that points or refers to NAME",
     LIST(query.pointees)},
    {"derived-from", 0, "NAME", "only types that have NAME as a base, at any depth",
     LIST(query.bases)},
    {"size", 0, "N[-M]", "only types of this size, in bytes",
     PARSED(query.size, option_parse_size_range)},
};

static const struct option_spec inputs[] = {
    {"cflags", 0, "FLAGS", "flags for compiling a source file or header", LIST(compile.flags),
     .may_be_empty = true},
    {"compile-commands", 0, "PATH", "take those flags from this compile_commands.json",
     STRING(compile.database_path)},
    {"from", 0, "FORMAT", "the debug info to read where a file has several",
     CHOICE(from, debug_formats)},
    {"base-btf", 0, "FILE", "the kernel's BTF, which that of a module continues",
     STRING(base_btf_path)},
};

static const struct option_spec debug_files[] = {
    {"debug-file", 0, "FILE", "the debug file of a stripped binary", LIST(locate.debug_files)},
    {"debug-dir", 0, "DIR", "a directory or symbol store to search",
     LIST(locate.debug_directories)},
};

static const struct option_spec reading[] = {
    {"types-from", 0, "FILE", "definitions for the types that the inputs only declare",
     LIST(extra_paths)},
    {"no-index", 0, NULL, "decode every record with libdwarf; slow, for comparison",
     FLAG(skips_index)},
    {"verify-index", 0, NULL, "check each type that is skipped as a repeat; slow",
     FLAG(verifies_index)},
};

static const struct option_spec output[] = {
    {"output", 'o', "FILE", "write to FILE, which is replaced only once it is whole",
     STRING(output_path)},
    {"color", 0, "WHEN", "when to use colour", CHOICE(color, colors)},
};

static const struct option_spec general[] = {
    {"jobs", 'j', "N", "use N threads", NUMBER(threads, 1, MAX_THREADS)},
    {"help", 'h', NULL, "show how to use the command", FLAG(wants_help)},
    {"version", 'V', NULL, "show the version, and that of libdwarf", FLAG(wants_version)},
};
// clang-format on

COMMON_TABLE(name_options, SELECTING, names);
COMMON_TABLE(source_options, SELECTING, sources);
COMMON_TABLE(file_options, SELECTING, files);
COMMON_TABLE(input_options, "Finding debug info", inputs);
COMMON_TABLE(debug_file_options, "Finding debug info", debug_files);
COMMON_TABLE(reading_options, "Finding debug info", reading);
COMMON_TABLE(output_options, "General", output);
COMMON_TABLE(general_options, "General", general);
