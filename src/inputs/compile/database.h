// compile_commands.json, clang's "JSON Compilation Database": how a build compiles each source
// file.
//
//   [{"directory": "/src/build", "file": "../a.c", "command": "cc -DWIDE -c ../a.c"},
//    {"directory": "/src/build", "file": "../b.c", "arguments": ["cc", "-c", "../b.c"]}]
//
// It lists no headers, so a header takes the command of a source file near it.
#pragma once

#include "inputs/compile/flags.h"

struct database;

struct compile_command {
    const char *file;      // absolute
    const char *directory; // absolute
    const char *compiler;  // as the command names it; or NULL
    enum language language;
    struct compile_flags flags;
};

// The database in or above the file's folder, or in a `build` folder of one of those; else NULL.
// The caller frees the path.
char *database_find(const char *source);

// `named` may be the folder that holds it. Errors start with the path.
struct error *database_open(const char *named, struct database **result) MUST_CHECK;
void database_free(struct database *database);
const char *database_path(const struct database *database);

// The file's own command, or else that of the nearest source file, in `language` if there is one.
// LANGUAGE_OTHER stands for either. `command->file` stays NULL where there is none at all.
struct error *database_command_for(struct database *database, const char *source,
                                   enum language language, struct compile_command *command)
    MUST_CHECK;
