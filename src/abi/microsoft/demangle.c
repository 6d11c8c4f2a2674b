// A digit in a name or a list of parameters refers back to one of the first ten that were spelt
// out. The arguments of a template count afresh.
#include "abi/microsoft/demangle.h"

#include "base/text.h"
#include "model/name.h"
#include "model/spelling.h"

#include <ctype.h>

enum {
    MAX_BACK_REFERENCES = 10,
    MAX_NESTING_DEPTH = 128,
    MAX_TEXT_SIZE = 1 << 22, // references to references could double it again and again
};

struct references {
    const char *items[MAX_BACK_REFERENCES];
    size_t count;
};

struct parser {
    const char *at;
    struct arena *arena;
    struct references names, parameters;
    size_t text_size;
    unsigned depth;
    bool failed;
};

// A declarator goes between the two halves: "int (" and ")[4]".
struct type_text {
    const char *left, *right;
};

static const char *fail(struct parser *parser)
{
    parser->failed = true;
    parser->at = "";
    return "";
}

static const char *join(struct parser *parser, const char *a, const char *b, const char *c)
{
    parser->text_size += strlen(a) + strlen(b) + strlen(c);
    if (parser->failed || parser->text_size > MAX_TEXT_SIZE)
        return fail(parser);
    return arena_printf(parser->arena, "%s%s%s", a, b, c);
}

static bool accept(struct parser *parser, const char *token)
{
    const char *rest = after_prefix(parser->at, token);

    parser->at = rest ? rest : parser->at;
    return rest != NULL;
}

static char next(struct parser *parser)
{
    if (!*parser->at)
        return *fail(parser);
    return *parser->at++;
}

// Whether a list goes on; otherwise its '@' is taken.
static bool goes_on(struct parser *parser)
{
    if (!*parser->at)
        fail(parser);
    return !parser->failed && !accept(parser, "@");
}

// A digit stands for 1 to 10. Other numbers are hexadecimal, in the letters A to P.
static int64_t parse_number(struct parser *parser)
{
    bool is_negative = accept(parser, "?");
    uint64_t value = 0;

    if (isdigit((unsigned char)*parser->at))
        value = (uint64_t)(next(parser) - '0') + 1;
    else
        while (goes_on(parser))
            value = value << 4 | ((unsigned)(next(parser) - 'A') & 15);
    return (int64_t)(is_negative ? 0 - value : value);
}

static void skip_numbers(struct parser *parser, int count)
{
    while (count-- > 0)
        parse_number(parser);
}

static const char *recall(struct parser *parser, const struct references *references)
{
    size_t index = (size_t)(next(parser) - '0');

    return index < references->count ? references->items[index] : fail(parser);
}

static const char *remember_name(struct parser *parser, const char *name)
{
    struct references *names = &parser->names;

    for (size_t i = 0; i < names->count; i++)
        if (strings_equal(names->items[i], name))
            return name;
    if (names->count < MAX_BACK_REFERENCES)
        names->items[names->count++] = name;
    return name;
}

static const char *parse_identifier(struct parser *parser)
{
    const char *start = parser->at;
    size_t length = strcspn(start, "@");

    if (!start[length])
        return fail(parser);
    parser->at += length + 1;
    return remember_name(parser, arena_strndup(parser->arena, start, length));
}

static struct type_text parse_type(struct parser *parser);
static void parse_symbol(struct parser *parser, struct demangled *result);

static const char *parse_whole_type(struct parser *parser)
{
    struct type_text type = parse_type(parser);

    return join(parser, type.left, type.right, "");
}

static const char *parse_symbol_name(struct parser *parser)
{
    struct demangled symbol = {0};

    parse_symbol(parser, &symbol);
    return join(parser, symbol.scope, *symbol.scope ? "::" : "", symbol.name);
}

// An integer, an address, or a pointer to a member with up to three numbers.
static const char *parse_value(struct parser *parser)
{
    char form = next(parser);
    const char *value = "";

    if (form == '0')
        return arena_printf(parser->arena, "%lld", (long long)parse_number(parser));
    if (form == '1' || form == 'E' || (form >= 'H' && form <= 'J'))
        value = *parser->at == '?' ? join(parser, "&", parse_symbol_name(parser), "") : "";
    else if (form != 'F' && form != 'G')
        return fail(parser);
    skip_numbers(parser, form >= 'H' ? form - 'G' : form >= 'F' ? form - 'D' : 0);
    return value;
}

static const char *parse_qualified_name(struct parser *parser);

// NULL for the marks of an empty or ended pack.
static const char *parse_template_argument(struct parser *parser)
{
    if (accept(parser, "$$V") || accept(parser, "$$Z") || accept(parser, "$$$V") ||
        accept(parser, "$S"))
        return NULL;
    if (accept(parser, "$$Y"))
        return parse_qualified_name(parser);
    if (accept(parser, "$M")) { // the type of an `auto` argument
        parse_type(parser);
        return parse_value(parser);
    }
    if (!starts_with(parser->at, "$$") && accept(parser, "$"))
        return parse_value(parser);
    return parse_whole_type(parser);
}

static const char *parse_code(struct parser *parser)
{
    size_t length = starts_with(parser->at, "__") || starts_with(parser->at, "_R") ? 3
                    : *parser->at == '_'                                           ? 2
                                                                                   : 1;
    const char *code = arena_strndup(parser->arena, parser->at, length);

    parser->at += strlen(code);
    return code;
}

static const char *operator_name(struct parser *parser, const char *code)
{
    static const char codes[] = "23456789ACDEFGHIJKLMNOPQRSTUVWXYZ";
    static const char *const symbols[] = {
        " new", " delete", "=",  ">>", "<<", "!",   "==", "!=", "[]", "->", "*",
        "++",   "--",      "-",  "+",  "&",  "->*", "/",  "%",  "<",  "<=", ">",
        ">=",   ",",       "()", "~",  "^",  "|",   "&&", "||", "*=", "+=", "-="};
    const char *found = code[0] && !code[1] ? strchr(codes, code[0]) : NULL;

    return join(parser, "operator", found ? symbols[found - codes] : "", "");
}

static const char *parse_template(struct parser *parser)
{
    struct references names = parser->names;
    struct references parameters = parser->parameters;
    const char *arguments = "";

    parser->names.count = parser->parameters.count = 0;

    const char *name =
        accept(parser, "?") ? operator_name(parser, parse_code(parser)) : parse_identifier(parser);
    while (goes_on(parser)) {
        const char *argument = parse_template_argument(parser);

        if (argument)
            arguments = join(parser, arguments, *arguments ? ", " : "", argument);
    }
    parser->names = names;
    parser->parameters = parameters;
    return join(parser, join(parser, name, "<", arguments), ">", "");
}

static const char *parse_part(struct parser *parser)
{
    const char *part;

    if (isdigit((unsigned char)*parser->at)) {
        part = recall(parser, &parser->names);
    } else if (accept(parser, "?$")) {
        part = remember_name(parser, parse_template(parser));
    } else if (starts_with(parser->at, "?A0x") || !accept(parser, "?")) {
        part = parse_identifier(parser);
    } else { // a numbered block in a function
        parse_number(parser);
        part =
            accept(parser, "?") ? join(parser, parse_symbol_name(parser), "()", "") : fail(parser);
    }
    return starts_with(part, "?A0x") ? ANONYMOUS_NAMESPACE : part;
}

static const char *parse_qualified_name(struct parser *parser)
{
    const char *name = "";

    if (++parser->depth > MAX_NESTING_DEPTH)
        return fail(parser);
    while (goes_on(parser))
        name = join(parser, parse_part(parser), *name ? "::" : "", name);
    parser->depth--;
    return name;
}

// The letters come in fours: plain, const, volatile, and both.
static const char *qualifiers(int position)
{
    static const char *const words[] = {"", " const", " volatile", " const volatile"};

    return words[position & 3];
}

// __ptr64, __restrict and __unaligned.
static void skip_pointer_attributes(struct parser *parser)
{
    parser->at += strspn(parser->at, "EIF");
}

static const char *parse_parameters(struct parser *parser)
{
    struct references *known = &parser->parameters;
    const char *list = "";

    if (accept(parser, "X"))
        return "";
    while (goes_on(parser)) {
        const char *start = parser->at;

        if (accept(parser, "Z"))
            return join(parser, list, *list ? ", " : "", "...");

        const char *type =
            isdigit((unsigned char)*start) ? recall(parser, known) : parse_whole_type(parser);
        if (!parser->failed && parser->at > start + 1 && known->count < MAX_BACK_REFERENCES)
            known->items[known->count++] = type;
        list = join(parser, list, *list ? ", " : "", type);
    }
    return list;
}

static struct type_text parse_function(struct parser *parser, bool has_this)
{
    const char *suffix = "";

    if (has_this) {
        skip_pointer_attributes(parser);
        suffix = accept(parser, "G") ? " &" : accept(parser, "H") ? " &&" : "";
        suffix = join(parser, qualifiers(next(parser) - 'A'), suffix, "");
    }
    next(parser); // the calling convention

    const char *result = accept(parser, "@") ? "" : parse_whole_type(parser);
    const char *parameters = join(parser, "(", parse_parameters(parser), ")");
    if (!accept(parser, "Z") && !accept(parser, "_E")) // the second is noexcept
        fail(parser);
    return (struct type_text){result, join(parser, parameters, suffix, "")};
}

static struct type_text parse_pointer(struct parser *parser, const char *symbol)
{
    const char *owner = NULL;
    struct type_text target;

    if (*parser->at == '6' || *parser->at == '8') {
        owner = next(parser) == '8' ? parse_qualified_name(parser) : NULL;
        target = parse_function(parser, owner != NULL);
    } else {
        skip_pointer_attributes(parser);

        char letter = next(parser);
        owner = letter >= 'Q' ? parse_qualified_name(parser) : NULL;
        target = parse_type(parser);
        target.left = join(parser, target.left, qualifiers(letter - 'A'), "");
    }
    symbol = owner ? join(parser, " ", join(parser, owner, "::", symbol), "") : symbol;
    if (*target.right != '(' && *target.right != '[')
        return (struct type_text){join(parser, target.left, symbol, ""), target.right};
    return (struct type_text){join(parser, target.left, " (", symbol),
                              join(parser, ")", target.right, "")};
}

static struct type_text parse_array(struct parser *parser)
{
    const char *bounds = "";

    for (int64_t rank = parse_number(parser); rank > 0 && !parser->failed; rank--)
        bounds = join(parser, bounds,
                      arena_printf(parser->arena, "[%lld]", (long long)parse_number(parser)), "");

    struct type_text element = parse_type(parser);
    return (struct type_text){element.left, join(parser, bounds, element.right, "")};
}

static const char *parse_builtin(struct parser *parser)
{
    static const char *const plain[128] = {
        ['C'] = "signed char",  ['D'] = "char",           ['E'] = "unsigned char",
        ['F'] = "short",        ['G'] = "unsigned short", ['H'] = "int",
        ['I'] = "unsigned int", ['J'] = "long",           ['K'] = "unsigned long",
        ['M'] = "float",        ['N'] = "double",         ['O'] = "long double",
        ['X'] = "void"};
    static const char *const extended[128] = {['J'] = "long long", ['K'] = "unsigned long long",
                                              ['L'] = "__int128",  ['M'] = "unsigned __int128",
                                              ['N'] = "bool",      ['Q'] = "char8_t",
                                              ['S'] = "char16_t",  ['U'] = "char32_t",
                                              ['W'] = "wchar_t"};
    const char *const *names = accept(parser, "_") ? extended : plain;
    const char *name = names[next(parser) & 127];

    return name ? name : fail(parser);
}

static struct type_text parse_type_within_limit(struct parser *parser)
{
    char first = *parser->at;

    if (accept(parser, "$$C") || accept(parser, "?")) {
        const char *words = qualifiers(next(parser) - 'A');
        struct type_text type = accept(parser, "?") // a deduced result, such as <auto>
                                    ? (struct type_text){parse_qualified_name(parser), ""}
                                    : parse_type(parser);

        return (struct type_text){join(parser, type.left, words, ""), type.right};
    }
    if (accept(parser, "$$B"))
        return parse_type(parser);
    if (accept(parser, "$$A6"))
        return parse_function(parser, false);
    if (accept(parser, "$$A8@@"))
        return parse_function(parser, true);
    if (accept(parser, "$$Q") || accept(parser, "A"))
        return parse_pointer(parser, first == 'A' ? "&" : "&&");
    if (first >= 'P' && first <= 'S')
        return parse_pointer(parser, join(parser, "*", qualifiers(next(parser) - 'P'), ""));
    if (accept(parser, "Y"))
        return parse_array(parser);
    if (accept(parser, "T") || accept(parser, "U") || accept(parser, "V") || accept(parser, "W4"))
        return (struct type_text){parse_qualified_name(parser), ""};
    return (struct type_text){accept(parser, "$$T") ? "std::nullptr_t" : parse_builtin(parser), ""};
}

static struct type_text parse_type(struct parser *parser)
{
    if (++parser->depth > MAX_NESTING_DEPTH)
        return (struct type_text){fail(parser), ""};

    struct type_text type = parse_type_within_limit(parser);
    parser->depth--;
    return type;
}

static void parse_table_path(struct parser *parser, struct demangled *result)
{
    AUTO(free) string_list path = {0};

    next(parser); // const
    while (goes_on(parser)) {
        const char *name = parse_qualified_name(parser);

        VECTOR_PUSH(&path, name);
    }
    result->path = ARENA_COPY_VECTOR(parser->arena, &path);
    result->path_length = path.count;
}

// After the name, one letter says what the symbol is. For member functions there are eight for each
// kind of access, in pairs: ordinary, static, virtual and thunk.
static void parse_encoding(struct parser *parser, struct demangled *result)
{
    accept(parser, "$$J0"); // extern "C"

    char kind = next(parser);
    bool is_method = kind >= 'A' && kind <= 'X';
    int pair = (kind - 'A') % 8 / 2;

    result->is_member = kind != 'Y' && kind != 'Z' && kind != '3' && kind != '9';
    if (kind >= '0' && kind <= '4') {
        parse_type(parser);
        skip_pointer_attributes(parser);
        if (next(parser) >= 'Q')
            parse_qualified_name(parser);
    } else if (kind == '6' || kind == '7') {
        parse_table_path(parser, result);
    } else if (kind == '$') {
        int numbers = accept(parser, "R") ? 4 : 2;

        if (!isdigit((unsigned char)next(parser)))
            fail(parser);
        skip_numbers(parser, numbers);
        result->thunk = VTORDISP_THUNK;
        result->parameters = parse_function(parser, true).right;
    } else if (kind != '8' && kind != '9') {
        result->thunk = is_method && pair == 3 ? ADJUSTOR_THUNK : NO_THUNK;
        skip_numbers(parser, result->thunk == ADJUSTOR_THUNK);
        result->parameters = parse_function(parser, is_method && pair != 1).right;
    }
}

static const char *special_name(struct parser *parser, const char *code, const char *scope)
{
    static const char *const names[][2] = {
        {"_7", "`vftable'"},
        {"_8", "`vbtable'"},
        {"_R2", "`RTTI Base Class Array'"},
        {"_R3", "`RTTI Class Hierarchy Descriptor'"},
        {"_R4", "`RTTI Complete Object Locator'"},
    };
    struct span stem = part_stem(name_last_part(span_of(scope), NULL));
    const char *class_name = arena_strndup(parser->arena, stem.start, stem.length);

    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (strings_equal(code, names[i][0]))
            return names[i][1];
    if (strings_equal(code, "0"))
        return class_name;
    if (strings_equal(code, "1") || (code[0] == '_' && code[1] && strchr("DEG", code[1])))
        return join(parser, "~", class_name, "");
    return operator_name(parser, code);
}

static void parse_symbol(struct parser *parser, struct demangled *result)
{
    const char *start = parser->at;

    *result = (struct demangled){.scope = "", .name = "", .parameters = "", .code = ""};
    if (!accept(parser, "?") || ++parser->depth > MAX_NESTING_DEPTH) {
        fail(parser);
        return;
    }
    if (accept(parser, "?$"))
        result->name = parse_template(parser);
    else if (accept(parser, "?"))
        result->code = parse_code(parser);
    else
        result->name = parse_part(parser);
    result->scope = parse_qualified_name(parser);
    result->name_length = parser->failed ? 0 : (size_t)(parser->at - start);
    if (*result->code)
        result->name = special_name(parser, result->code, result->scope);
    parse_encoding(parser, result);
    parser->depth--;
}

bool demangle_symbol(const char *symbol, struct arena *arena, struct demangled *result)
{
    struct parser parser = {.at = symbol, .arena = arena};

    parse_symbol(&parser, result);
    return !parser.failed && !*parser.at;
}

// MSVC adds a hash after the name of a local class.
const char *demangle_class(const char *unique_name, struct arena *arena)
{
    struct parser parser = {.at = unique_name, .arena = arena};
    const char *name = accept(&parser, ".?A") ? parse_whole_type(&parser) : fail(&parser);

    return parser.failed ? NULL : name;
}
