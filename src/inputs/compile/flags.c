#include "inputs/compile/flags.h"

#include "base/path.h"
#include "binary/file.h"

#include <ctype.h>

enum {
    MAX_RESPONSE_FILES = 64,
};

static bool is_escape(const char *at, char quote)
{
    return at[0] == '\\' && at[1] && quote != '\'' && (!quote || strchr("\"\\$`\n", at[1]));
}

struct error *split_words(const char *text, struct arena *arena, string_list *words)
{
    SCOPED(text_free) struct text word = {0};
    bool is_in_word = false;
    char quote = 0;

    for (const char *at = text;; at++) {
        if (is_escape(at, quote)) {
            if (*++at == '\n')
                continue;
            text_add_char(&word, *at);
        } else if (*at && (quote ? *at == quote : *at == '"' || *at == '\'')) {
            quote = (char)(quote ? 0 : *at);
        } else if (*at && (quote || !isspace((unsigned char)*at))) {
            text_add_char(&word, *at);
        } else {
            if (is_in_word)
                VECTOR_PUSH(words, arena_strdup(arena, text_string(&word)));
            text_truncate(&word, 0);
            is_in_word = false;
            if (!*at)
                return quote ? error_new(ERROR_INPUT, "a %c is not closed", quote) : NULL;
            continue;
        }
        is_in_word = true;
    }
}

enum action {
    ACTION_KEEP,
    ACTION_DROP,
    ACTION_DIRECTORY, // its value is a path
    ACTION_FILE,      // ... or else a name that the compiler searches for
    ACTION_LANGUAGE,
    ACTION_STANDARD,
    ACTION_PLUGIN,
    ACTION_SPECS,
    ACTION_PASSED_ON, // to a part of the compiler that takes flags of its own
};

// Each name is a prefix of the flags that it stands for. The first rule that fits applies.
struct flag_rule {
    enum action action;
    bool takes_value; // joined to the name, or else as the next word
    const char *names;
};

static const struct flag_rule rules[] = {
    {ACTION_DROP, true,
     "-MF -MT -MQ -MJ -o --output -aux-info -dumpdir -dumpbase-ext -dumpbase -include-pch -mllvm "
     "--serialize-diagnostics -serialize-diagnostics -dependency-file -Xlinker -Xassembler "
     "-module-dependency-dir -main-file-name -gen-cdb-fragment-path -index-store-path "
     "-working-directory -wrapper"},
    {ACTION_PASSED_ON, true, "-Xclang -Xpreprocessor -Wp,"},
    {ACTION_DIRECTORY, true,
     "-I -F -isystem-after -isystem -iquote -idirafter -isysroot -iprefix -iframework -cxx-isystem "
     "--sysroot --gcc-toolchain --gcc-install-dir --include-directory-after --include-directory"},
    {ACTION_FILE, true,
     "-include --include -imacros -ivfsoverlay -fmodule-map-file= -frandomize-layout-seed-file="},
    {ACTION_KEEP, true,
     "-D -U --define-macro --undefine-macro -target --target -arch -iwithprefixbefore -iwithprefix "
     "-iwithsysroot -imultilib"},
    {ACTION_LANGUAGE, true, "-x"},
    {ACTION_STANDARD, true, "-std= --std"},
    {ACTION_PLUGIN, false, "-fplugin="},
    {ACTION_SPECS, true, "-specs --specs"},
    // These write files, stop before the object is made, or take away from its debug info.
    {ACTION_DROP, false,
     "-M -W -g -d -E -S -P -c -v -pedantic -save- --save- -time --coverage -emit- --analyze "
     "--write- --dependencies --user-dependencies --precompile -fdump -fopt-info -fprofile "
     "-fcs-profile -fauto-profile -fbranch-probabilities -fcoverage -ftest-coverage -fstack-usage "
     "-fcallgraph-info -ftime- -fmem-report -fmemory-profile -fproc-stat-report -freport-bug "
     "-fsave-optimization-record -foptimization-record -fdiagnostics -fcolor-diagnostics "
     "-fcrash-diagnostics -fcompare-debug -fanalyzer -fplugin -fpass-plugin -flto -ffat-lto "
     "-fthin -fembed-bitcode -fsyntax-only -fpreprocessed -fdirectives-only -fpch- -fdeps- "
     "-fmodules -fmodule-output -fmodule-mapper -fmodule-header -fmodule-only -fdebug- "
     "-ffile-prefix-map -ffile-compilation-dir -femit-struct-debug -feliminate-unused-debug "
     "-flimit-debug-info -fno-standalone-debug"},
    {ACTION_KEEP, false,
     "-f -m -O -ansi -pthread -nostdinc -nostdlibinc -nobuiltininc -stdlib= --stdlib= -undef "
     "-trigraphs -Zp"},
};

struct parser {
    struct compile_flags *flags;
    const char *directory;
    struct arena *arena;
    const char *passed_on_by; // the flag that goes before each word that is kept; or NULL
    unsigned *response_files;
};

// One flag with its value.
struct flag {
    const char *word;
    const char *value; // in `word`, or the word after it; "" for a rule that takes none
    bool has_value, is_joined;
};

void compile_flags_free(struct compile_flags *flags)
{
    VECTOR_FREE(&flags->words);
}

// `*length` is that of the name that fits.
static const struct flag_rule *find_rule(const char *word, size_t *length)
{
    ARRAY_EACH (rule, rules, ARRAY_LENGTH(rules))
        for (const char *name = rule->names; *name; name += *length + (name[*length] == ' ')) {
            *length = strcspn(name, " ");
            if (strncmp(word, name, *length) == 0)
                return rule;
        }
    return NULL;
}

static void keep_word(const struct parser *parser, const char *word)
{
    if (parser->passed_on_by)
        VECTOR_PUSH(&parser->flags->words, parser->passed_on_by);
    VECTOR_PUSH(&parser->flags->words, word);
}

static void keep_with_value(const struct parser *parser, struct flag flag, const char *value)
{
    int name_length = (int)(strlen(flag.word) - (flag.is_joined ? strlen(flag.value) : 0));

    keep_word(parser, arena_printf(parser->arena, "%.*s%s", name_length, flag.word,
                                   flag.is_joined ? value : ""));
    if (!flag.is_joined)
        keep_word(parser, value);
}

// "=" and "$SYSROOT" stand for the sysroot, and -I- is no directory.
static void keep_path(const struct parser *parser, struct flag flag, bool must_exist)
{
    AUTO(free) char *path = path_join(parser->directory, flag.value);
    bool is_as_given = flag.value[0] == '=' || starts_with(flag.value, "$SYSROOT") ||
                       strings_equal(flag.value, "-") || (must_exist && !file_exists(path));

    keep_with_value(parser, flag, is_as_given ? flag.value : arena_strdup(parser->arena, path));
}

// Compilers keep gaining flags that name an output. No flag that sets a layout takes a file's name.
static bool names_a_file(const char *word)
{
    const char *value = strchr(word, '=');

    return starts_with(word, "-f") && value &&
           (strchr(value, '/') || (strchr(value, '.') && !isdigit((unsigned char)value[1])));
}

static void apply(const struct parser *parser, enum action action, struct flag flag)
{
    struct compile_flags *flags = parser->flags;
    bool is_users = !parser->directory;

    switch (action) {
    case ACTION_KEEP:
        if (flag.has_value)
            keep_with_value(parser, flag, flag.value);
        else if (is_users || !names_a_file(flag.word))
            keep_word(parser, flag.word);
        break;
    case ACTION_DIRECTORY:
    case ACTION_FILE:
        keep_path(parser, flag, action == ACTION_FILE);
        break;
    case ACTION_LANGUAGE:
        flags->language = starts_with(flag.value, "c++") ? LANGUAGE_CXX
                          : strings_equal(flag.value, "c") || strings_equal(flag.value, "c-header")
                              ? LANGUAGE_C
                              : LANGUAGE_OTHER;
        break;
    case ACTION_STANDARD:
        flags->standards[strstr(flag.value, "++") ? LANGUAGE_CXX : LANGUAGE_C] =
            arena_printf(parser->arena, "-std=%s", flag.value);
        break;
    case ACTION_SPECS: // a bare name, such as nano.specs, is one of the toolchain's own
        if (is_users || (!strchr(flag.value, '/') && !file_exists(flag.value)))
            keep_with_value(parser, flag, flag.value);
        else
            flags->plugin = arena_printf(parser->arena, "-specs=%s", flag.value);
        break;
    case ACTION_PLUGIN:
        if (is_users)
            keep_word(parser, flag.word);
        else
            flags->plugin = flag.word;
        break;
    default:
        break;
    }
}

static struct error *parse(const struct parser *parser, const string_list *words);

// CMake's maps of C++ modules exist only after a build, and hold nothing else.
static struct error *parse_response_file(const struct parser *parser, const char *name)
{
    AUTO(free) char *path = path_join(parser->directory, name);
    AUTO(file_release) struct file *file = NULL;
    AUTO(free) string_list words = {0};

    if (ends_with(name, ".modmap"))
        return NULL;
    if (++*parser->response_files > MAX_RESPONSE_FILES)
        return error_new(ERROR_INPUT, "@%s: the response file includes itself", name);
    if (!file_exists(path))
        return error_new(ERROR_INPUT, "the response file %s is missing", path);
    TRY(file_open(path, &file), "%s", path);

    const char *text =
        arena_strndup(parser->arena, (const char *)file->bytes.data, file->bytes.size);
    const char *after_mark = after_prefix(text, "\xef\xbb\xbf");
    TRY(split_words(after_mark ? after_mark : text, parser->arena, &words), "%s", path);
    return parse(parser, &words);
}

// "-Wp,A,B" and "-Xclang A -Xclang B" both pass on A and B, of which B can be the value of A.
// Leaves `*at` on the last word that it has taken.
static struct error *parse_passed_on(const struct parser *parser, const string_list *words,
                                     size_t *at)
{
    const char *first = words->items[*at];
    const char *list = after_prefix(first, "-Wp,");
    AUTO(free) string_list inner = {0};
    struct parser for_inner = *parser;

    for (const char *word = list; word && *word; word += *word == ',') {
        VECTOR_PUSH(&inner, arena_strndup(parser->arena, word, strcspn(word, ",")));
        word += strcspn(word, ",");
    }
    for (size_t i = *at; !list && i + 1 < words->count && strings_equal(words->items[i], first);
         i += 2)
        VECTOR_PUSH(&inner, words->items[ *at = i + 1]);
    for_inner.passed_on_by = list ? "-Xpreprocessor" : first;
    return parser->passed_on_by ? NULL : parse(&for_inner, &inner);
}

static struct error *parse(const struct parser *parser, const string_list *words)
{
    for (size_t i = 0; i < words->count; i++) {
        struct flag flag = {.word = words->items[i], .value = ""};
        size_t length = 0;
        const struct flag_rule *rule = find_rule(flag.word, &length);

        if (flag.word[0] == '@') {
            PASS(parse_response_file(parser, flag.word + 1));
        } else if (!rule) {
            if (!parser->directory && (!parser->passed_on_by || flag.word[0] == '-'))
                keep_word(parser, flag.word);
        } else if (rule->action == ACTION_PASSED_ON) {
            PASS(parse_passed_on(parser, words, &i));
        } else {
            flag.is_joined = flag.word[length] != '\0' || flag.word[length - 1] == '=';
            length +=
                flag.word[length] == '=' && (flag.word[1] == '-' || rule->action == ACTION_SPECS);
            if (rule->takes_value && !flag.is_joined && i + 1 == words->count)
                return error_new(ERROR_INPUT, "%s lacks its value", flag.word);
            flag.has_value = rule->takes_value;
            if (rule->takes_value)
                flag.value = flag.is_joined ? flag.word + length : words->items[++i];
            apply(parser, rule->action, flag);
        }
    }
    return NULL;
}

struct error *compile_flags_add(struct compile_flags *flags, const string_list *words,
                                const char *directory, struct arena *arena)
{
    unsigned response_files = 0;

    return parse(&(struct parser){flags, directory, arena, NULL, &response_files}, words);
}
