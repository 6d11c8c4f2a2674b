#include "inputs/compile/compile.h"

#include "base/path.h"
#include "inputs/compile/compiler.h"
#include "inputs/compile/instances.h"
#include "inputs/compile/source_kind.h"
#include "inputs/lookup.h"
#include "inputs/select.h"

// One -t, across all the source files.
struct wanted_type {
    const char *typed;
    bool is_found;
    const char *failure; // what the compiler said of it, the first time
    const char *failed_in;
};

struct source_reader {
    struct inputs *inputs;
    struct compiler_setup setup;
    VECTOR(struct wanted_type) wanted;
};

// A -t that one object does not answer.
struct miss {
    struct wanted_type *wanted;
    const char *instance; // what to instantiate for it, or NULL
};

// One source file, compiled as one language.
struct attempt_at_source {
    struct compilation compilation;
    struct child_run run;
    VECTOR(struct miss) misses;
};

static void attempt_free(struct attempt_at_source *attempt)
{
    compilation_free(&attempt->compilation);
    child_run_free(&attempt->run);
    VECTOR_FREE(&attempt->misses);
}

// Messages and -o's check name the source, not the object that is already gone.
static struct error *open_object(struct file *object, const char *source, struct image **image)
{
    free(object->path);
    object->path = xstrdup(source);
    return image_open(object, object->bytes, source, image);
}

// `typedef Box<int> IntBox;` instantiates nothing either. Its class is then only declared, and gcc
// may drop the typedef too, so any name that the file's text has is worth a try.
static const char *instance_for(struct source_reader *reader, struct inputs *trial,
                                struct bytes text, const char *typed)
{
    struct pattern pattern = pattern_new(typed, &reader->setup.arena);
    struct span word = name_last_part(span_of(pattern.canonical), NULL);
    AUTO(free) position_list found = {0};

    look_up_positions(trial, CATALOG_ALIASES, &pattern, &found);
    VECTOR_EACH (position, &found) {
        const struct type *alias = trial->catalog.aliases.items[*position].type;

        if (strchr(alias_target(alias)->name, '<') && !alias->is_member_typedef)
            return arena_strdup(&reader->setup.arena, alias->name);
    }
    return is_type_name(typed) &&
                   (strchr(typed, '<') || memmem(text.data, text.size, word.start, word.length))
               ? typed
               : NULL;
}

static struct error *list_misses(struct source_reader *reader, struct attempt_at_source *attempt,
                                 struct bytes text)
{
    SCOPED(problems_free) problem_list problems = {0};
    struct inputs_options options = {.problems = &problems, .read = {.threads = 1}};
    SCOPED(query_free) struct query query = {0};
    AUTO(free) selection chosen = {0};
    AUTO(free) enum_report_list enums = {0};
    struct image *image = NULL;

    VECTOR_EACH (wanted, &reader->wanted)
        if (!wanted->is_found)
            VECTOR_PUSH(&query.types, wanted->typed);
    if (!query.types.count)
        return NULL;
    PASS(open_object(attempt->run.file, attempt->compilation.path, &image));

    AUTO(inputs_free) struct inputs *trial = inputs_new(&options);
    inputs_add_image(trial, image, IMAGE_NAMED, false);
    inputs_select_with_enums(trial, &query, &chosen, &enums);
    VECTOR_EACH (problem, &problems)
        VECTOR_EACH (wanted, &reader->wanted)
            if (problem->unanswered == wanted->typed)
                VECTOR_PUSH(
                    &attempt->misses,
                    (struct miss){wanted, instance_for(reader, trial, text, wanted->typed)});
    return NULL;
}

// If it compiles, the new object replaces the attempt's. If not, `*messages` says why.
static struct error *try_instances(struct source_reader *reader, struct attempt_at_source *attempt,
                                   const string_list *names, struct bytes text,
                                   const char **messages)
{
    const struct bytes scopes[] = {{0}, text};

    ARRAY_EACH (scope, scopes, ARRAY_LENGTH(scopes)) {
        SCOPED(text_free) struct text code = {0};
        SCOPED(child_run_free) struct child_run run = {0};

        text_add_instantiations(&code, names, *scope);
        PASS(compiler_run(&attempt->compilation, code.data, &run));
        *messages = run.has_succeeded
                        ? NULL
                        : arena_strdup(&reader->setup.arena, text_string(&run.messages));
        if (run.has_succeeded) {
            SWAP(run, attempt->run);
            break;
        }
    }
    return NULL;
}

// All at once, and failing that one by one, so that a wrong name does not cost the others.
static struct error *instantiate(struct source_reader *reader, struct attempt_at_source *attempt,
                                 struct bytes text)
{
    AUTO(free) string_list names = {0};
    const char *messages = NULL;
    size_t kept = 0;

    VECTOR_EACH (miss, &attempt->misses)
        if (miss->instance)
            VECTOR_PUSH(&names, miss->instance);
    if (names.count)
        PASS(try_instances(reader, attempt, &names, text, &messages));

    bool goes_singly = messages && names.count > 1;
    names.count = 0;
    VECTOR_EACH (miss, &attempt->misses) {
        if (miss->instance && goes_singly) {
            VECTOR_PUSH(&names, miss->instance);
            PASS(try_instances(reader, attempt, &names, text, &messages));
            names.count -= messages != NULL;
        }
        if (miss->instance && messages && !miss->wanted->failure) {
            miss->wanted->failure = messages;
            miss->wanted->failed_in = attempt->compilation.path;
        }
        if (!miss->instance || messages)
            attempt->misses.items[kept++] = *miss;
    }
    attempt->misses.count = kept;
    return NULL;
}

static struct error *compile_as(struct source_reader *reader, const struct file *source,
                                const char *path, enum language language,
                                struct attempt_at_source *attempt)
{
    attempt->compilation = (struct compilation){.path = path, .language = language};
    PASS(compiler_prepare(&reader->setup, &attempt->compilation));
    PASS(compiler_run(&attempt->compilation, NULL, &attempt->run));
    if (!attempt->run.has_succeeded)
        return NULL;
    PASS(list_misses(reader, attempt, source->bytes));
    return language == LANGUAGE_CXX ? instantiate(reader, attempt, source->bytes) : NULL;
}

static const char *language_word(const struct attempt_at_source *attempt)
{
    return attempt->compilation.language == LANGUAGE_C ? "C" : "C++";
}

// `second` is NULL where there was only one language to try.
static struct error *report_failure(const struct source_reader *reader,
                                    const struct attempt_at_source *first,
                                    const struct attempt_at_source *second)
{
    SCOPED(text_free) struct text messages = {0};
    const char *from = first->compilation.flags_from;

    if (second && !strings_equal(first->run.messages.data, second->run.messages.data))
        text_printf(&messages, "As %s:\n%sAs %s:\n%s", language_word(first),
                    text_string(&first->run.messages), language_word(second),
                    text_string(&second->run.messages));
    else
        text_add(&messages, text_string(&first->run.messages));
    reader->setup.options->on_compiler_messages(messages.data);

    struct error *error =
        error_new(ERROR_INPUT, "it does not compile as %s%s%s", language_word(first),
                  second ? " or as " : "", second ? language_word(second) : "");
    if (from)
        return error_with_cure(error, "it took the flags of %s from %s; --cflags adds more", from,
                               database_path(reader->setup.database));
    return error_with_cure(error,
                           "give the flags that it needs with --cflags or --compile-commands");
}

static struct error *add_object(struct source_reader *reader, struct attempt_at_source *attempt,
                                bool is_extra)
{
    struct inputs *inputs = reader->inputs;
    AUTO(free) char *absolute = path_absolute(attempt->compilation.path);
    struct image *image = NULL;

    PASS(open_object(attempt->run.file, attempt->compilation.path, &image));
    if (!frontend_for(image, DEBUG_FORMAT_ANY)) {
        problems_add_note(inputs->problems,
                          error_new(ERROR_NOTHING, "%s: it defines nothing", image->name));
        image_close(image);
        return NULL;
    }
    inputs_add_image(inputs, image, IMAGE_NAMED, is_extra);
    VECTOR_PUSH(&inputs->source_paths, arena_strdup(&inputs->arena, absolute));
    VECTOR_EACH (wanted, &reader->wanted)
        wanted->is_found = true;
    VECTOR_EACH (miss, &attempt->misses)
        miss->wanted->is_found = false;
    return NULL;
}

// A header that is sound C can still keep the wanted type under `#ifdef __cplusplus`.
static struct error *add_source(struct source_reader *reader, const struct file *source,
                                const char *path, bool is_extra)
{
    SCOPED(attempt_free) struct attempt_at_source first = {0};
    SCOPED(attempt_free) struct attempt_at_source second = {0};
    enum language languages[2];

    PASS(compiler_choose_languages(&reader->setup, path, languages));
    PASS(compile_as(reader, source, path, languages[0], &first));

    bool may_hide_types =
        first.misses.count && languages[1] == LANGUAGE_CXX &&
        memmem(source->bytes.data, source->bytes.size, "__cplusplus", strlen("__cplusplus"));
    // A toolchain may have no compiler for the second language, which is no fault of the file.
    bool has_second = languages[1] != LANGUAGE_OTHER &&
                      (!first.run.has_succeeded || may_hide_types) &&
                      succeeded(compile_as(reader, source, path, languages[1], &second));

    if (has_second && second.run.has_succeeded &&
        (!first.run.has_succeeded || second.misses.count < first.misses.count))
        return add_object(reader, &second, is_extra);
    if (first.run.has_succeeded)
        return add_object(reader, &first, is_extra);
    return report_failure(reader, &first, has_second ? &second : NULL);
}

// NULL unless the path names a source file. An object that is named like one is still an object.
static struct file *open_source(const char *path)
{
    AUTO(file_release) struct file *file = NULL;

    if (!source_kind_of(path) || !file_exists(path) || !succeeded(file_open(path, &file)) ||
        bytes_start_with(file->bytes, "!<", 2) ||
        (image_recognize(file->bytes) && memchr(file->bytes.data, 0, file->bytes.size)))
        return NULL;
    return TAKE(file);
}

// A text such as `Pair<L*>` may be meant as a glob, and a plain name is explained by the query.
static void report_failed_instances(const struct source_reader *reader)
{
    VECTOR_EACH (wanted, &reader->wanted)
        if (!wanted->is_found && wanted->failure && strchr(wanted->typed, '<') &&
            !is_glob(wanted->typed)) {
            reader->setup.options->on_compiler_messages(wanted->failure);
            problems_add(reader->inputs->problems,
                         error_with_cure(error_new(ERROR_INPUT, "%s: cannot instantiate '%s'",
                                                   wanted->failed_in, wanted->typed),
                                         "write it as code after the file would, with its scopes"));
        }
}

void inputs_add_paths_or_sources(struct inputs *inputs, const struct compile_options *options,
                                 const struct query *query, const char *const *paths, size_t count,
                                 bool is_extra)
{
    struct source_reader reader = {inputs, {.options = options, .problems = inputs->problems}, {0}};
    size_t sources = 0;
    size_t added = 0; // of the paths, which keep their order
    bool can_compile = true;

    VECTOR_EACH (typed, &query->types)
        VECTOR_PUSH(&reader.wanted, (struct wanted_type){.typed = *typed});
    for (size_t i = 0; i < count; i++) {
        AUTO(file_release) struct file *source = open_source(paths[i]);
        if (!source)
            continue;

        struct error *error = sources++ == 0 ? compiler_setup_begin(&reader.setup) : NULL;
        can_compile &= error == NULL;
        inputs_add_paths(inputs, paths + added, i - added, is_extra);
        added = i + 1;
        if (can_compile && (error = add_source(&reader, source, paths[i], is_extra)))
            error = error_within(error, "%s", paths[i]);
        if (error)
            problems_add(inputs->problems, error);
    }
    if (added < count)
        inputs_add_paths(inputs, paths + added, count - added, is_extra);
    if (sources == count && !is_extra)
        report_failed_instances(&reader);
    compiler_setup_free(&reader.setup);
    VECTOR_FREE(&reader.wanted);
}
