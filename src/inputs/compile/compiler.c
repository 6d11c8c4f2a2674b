#include "inputs/compile/compiler.h"

#include "base/hash.h"
#include "base/path.h"
#include "inputs/compile/source_kind.h"

#include <unistd.h>

struct error *compiler_setup_begin(struct compiler_setup *setup)
{
    AUTO(free) string_list words = {0};

    VECTOR_EACH (text, &setup->options->flags)
        TRY(split_words(*text, &setup->arena, &words), "--cflags");
    TRY(compile_flags_add(&setup->own_flags, &words, NULL, &setup->arena), "--cflags");
    return setup->options->database_path
               ? database_open(setup->options->database_path, &setup->database)
               : NULL;
}

void compiler_setup_free(struct compiler_setup *setup)
{
    if (setup->database)
        database_free(setup->database);
    compile_flags_free(&setup->own_flags);
    map_free(&setup->families);
    map_free(&setup->noted);
    arena_free(&setup->arena);
}

void compilation_free(struct compilation *compilation)
{
    VECTOR_FREE(&compilation->command);
}

static void command_free(struct compile_command *command)
{
    compile_flags_free(&command->flags);
}

static struct error *find_command(struct compiler_setup *setup, const char *path,
                                  enum language language, struct compile_command *command)
{
    if (!setup->options->database_path) {
        AUTO(free) char *found = database_find(path);

        if (setup->database && !strings_equal(found, database_path(setup->database)))
            database_free(TAKE(setup->database));
        if (found && !setup->database)
            PASS(database_open(found, &setup->database));
    }
    return setup->database ? database_command_for(setup->database, path, language, command) : NULL;
}

// A .h is C unless something says that it is C++. Then the other language is tried.
struct error *compiler_choose_languages(struct compiler_setup *setup, const char *path,
                                        enum language languages[2])
{
    const struct compile_flags *own = &setup->own_flags;
    enum language stated = source_kind_of(path)->language;
    SCOPED(command_free) struct compile_command command = {0};

    PASS(find_command(setup, path, stated, &command));
    if (command.file && command.language != LANGUAGE_OTHER && files_are_same(command.file, path))
        stated = command.language;
    languages[0] = own->language != LANGUAGE_OTHER ? own->language : stated;
    languages[1] = LANGUAGE_OTHER;
    if (languages[0] != LANGUAGE_OTHER)
        return NULL;

    bool is_cxx = own->standards[LANGUAGE_CXX] ||
                  (!own->standards[LANGUAGE_C] && command.language == LANGUAGE_CXX);
    languages[0] = is_cxx ? LANGUAGE_CXX : LANGUAGE_C;
    languages[1] = is_cxx ? LANGUAGE_C : LANGUAGE_CXX;
    return NULL;
}

static void add_note_once(struct compiler_setup *setup, struct error *note)
{
    if (map_add(&setup->noted, hash_string(note->message)))
        problems_add_note(setup->problems, note);
    else
        error_free(note);
}

static bool is_on_path(const char *program)
{
    for (const char *at = getenv("PATH"); at && *at; at += *at == ':') {
        size_t length = strcspn(at, ":");
        AUTO(free) char *path = xasprintf("%.*s/%s", (int)length, at, program);

        if (length && access(path, X_OK) == 0)
            return true;
        at += length;
    }
    return false;
}

// The length of TARGET- in a name such as TARGET-gcc-12, or SIZE_MAX for no gcc or clang.
static size_t target_prefix_length(const char *name)
{
    static const char *const drivers[] = {"gcc", "g++", "cc", "c++", "clang", "clang++"};

    for (const char *at = name; at; at = strchr(at, '-') ? strchr(at, '-') + 1 : NULL)
        ARRAY_EACH (driver, drivers, ARRAY_LENGTH(drivers)) {
            const char *rest = after_prefix(at, *driver);

            if (rest && (!rest[strspn(rest, "-.0123456789")] || strings_equal(rest, "-posix") ||
                         strings_equal(rest, "-win32")))
                return (size_t)(at - name);
        }
    return SIZE_MAX;
}

static struct error *add_words_of_variable(struct compiler_setup *setup, const char *variable,
                                           string_list *command)
{
    const char *value = getenv(variable);

    TRY(split_words(value ? value : "", &setup->arena, command), "$%s", variable);
    return NULL;
}

// With -x, either of a toolchain's two drivers compiles both languages. So where only one variable
// names a gcc or a clang, it serves for both: the host's compiler may be for another target.
static struct error *add_default_compiler(struct compiler_setup *setup,
                                          struct compilation *compilation)
{
    bool is_c = compilation->language == LANGUAGE_C;

    PASS(add_words_of_variable(setup, is_c ? "CXX" : "CC", &compilation->command));
    VECTOR_EACH (word, &compilation->command)
        if (target_prefix_length(path_basename(*word)) != SIZE_MAX)
            return NULL;
    compilation->command.count = 0;
    VECTOR_PUSH(&compilation->command, is_c ? "cc" : "c++");
    return NULL;
}

// The database's compiler decides the target. But a file must not choose what runs, so it is taken
// only if it is a gcc or a clang, and only by its name from PATH.
static struct error *add_compiler(struct compiler_setup *setup, struct compilation *compilation,
                                  const char *from_database)
{
    const char *variable = compilation->language == LANGUAGE_C ? "CC" : "CXX";
    const char *name = from_database ? path_basename(from_database) : "";
    size_t prefix = target_prefix_length(name);

    PASS(add_words_of_variable(setup, variable, &compilation->command));
    if (compilation->command.count)
        return NULL;
    if (prefix != SIZE_MAX && is_on_path(name)) {
        VECTOR_PUSH(&compilation->command, arena_strdup(&setup->arena, name));
        return NULL;
    }
    if (from_database && prefix != 0) {
        struct error *error = error_with_cure(
            error_new(ERROR_INPUT, "%s builds with %s, which is %s", database_path(setup->database),
                      from_database, prefix == SIZE_MAX ? "no gcc or clang" : "not on PATH"),
            "another compiler may give other layouts; set %s to one for that target", variable);

        if (prefix != SIZE_MAX)
            return error;
        add_note_once(setup, error);
    }
    return add_default_compiler(setup, compilation);
}

// The name does not tell, since `cc` can be either.
static struct error *ask_if_clang(struct compiler_setup *setup, const string_list *compiler,
                                  bool *is_clang)
{
    static const bool answers[] = {false, true};
    AUTO(free) string_list command = {0};
    SCOPED(child_run_free) struct child_run run = {.command = &command, .input = ""};
    uint64_t key = 0;

    VECTOR_EACH (word, compiler) {
        key = hash_mix_string(key, *word);
        VECTOR_PUSH(&command, *word);
    }
    VECTOR_PUSH(&command, "--version");
    if (!map_has(&setup->families, key)) {
        struct error *error = child_run(&run);

        if (error)
            return error->cure ? error
                               : error_with_cure(error, "name the compiler in CC or CXX, or pass "
                                                        "an object that was built with -g");
        map_put(&setup->families, key,
                &answers[strstr(text_string(&run.messages), "clang version") != NULL]);
    }
    *is_clang = *(const bool *)map_get(&setup->families, key);
    return NULL;
}

static void add_flags(struct compiler_setup *setup, struct compilation *compilation,
                      const struct compile_flags *flags)
{
    const char *standard = flags->standards[compilation->language];

    VECTOR_EACH (word, &flags->words)
        VECTOR_PUSH(&compilation->command, arena_strdup(&setup->arena, *word));
    if (standard)
        VECTOR_PUSH(&compilation->command, arena_strdup(&setup->arena, standard));
    if (flags->plugin)
        add_note_once(setup,
                      error_with_cure(error_new(ERROR_INPUT, "%s: %s is left out, as it runs code",
                                                database_path(setup->database), flags->plugin),
                                      "if it changes layouts, add it with --cflags"));
}

// Compilers drop the types that no code uses, and describe a class in full only where its vtable or
// constructor is. Warnings are silenced, so that none can count as an error.
static void add_flags_that_keep_types(string_list *command, bool is_clang)
{
    static const char *const common[] = {"-c",
                                         "-g",
                                         "-w",
                                         "-fno-lto",
                                         "-fdiagnostics-color=never",
                                         "-fno-eliminate-unused-debug-types"};

    ARRAY_EACH (flag, common, ARRAY_LENGTH(common))
        VECTOR_PUSH(command, *flag);
    VECTOR_PUSH(command, is_clang ? "-fstandalone-debug" : "-femit-class-debug-always");
    if (!is_clang)
        VECTOR_PUSH(command, "-fno-eliminate-unused-debug-symbols");
}

struct error *compiler_prepare(struct compiler_setup *setup, struct compilation *compilation)
{
    SCOPED(command_free) struct compile_command command = {0};
    bool is_clang = false;

    PASS(find_command(setup, compilation->path, compilation->language, &command));
    PASS(add_compiler(setup, compilation, command.compiler));
    PASS(ask_if_clang(setup, &compilation->command, &is_clang));
    add_flags(setup, compilation, &command.flags);
    add_flags(setup, compilation, &setup->own_flags);
    add_flags_that_keep_types(&compilation->command, is_clang);
    VECTOR_PUSH(&compilation->command, "-x");
    VECTOR_PUSH(&compilation->command, compilation->language == LANGUAGE_C ? "c" : "c++");
    compilation->flags_from = command.file ? arena_strdup(&setup->arena, command.file) : NULL;
    return NULL;
}

// A header is included, not compiled, so that `#pragma once` holds. The typedef makes sure of debug
// info where it has nothing but macros.
struct error *compiler_run(const struct compilation *compilation, const char *appended,
                           struct child_run *run)
{
    const char *path = compilation->path;
    bool is_included = appended || source_kind_of(path)->is_header;
    AUTO(free) char *operand = xasprintf("%s%s", strchr("-@", path[0]) ? "./" : "", path);
    AUTO(free)
    char *input = xasprintf("typedef int layoutdump_unit;\n%s", appended ? appended : "");
    AUTO(free) string_list command = {0};

    VECTOR_EACH (word, &compilation->command)
        VECTOR_PUSH(&command, *word);
    if (is_included)
        VECTOR_PUSH(&command, "-include");
    VECTOR_PUSH(&command, operand);
    if (is_included)
        VECTOR_PUSH(&command, "-");
    *run = (struct child_run){.command = &command, .input = input, .makes_file = true};

    struct error *error = child_run(run);
    run->command = NULL;
    run->input = NULL;
    return error;
}
