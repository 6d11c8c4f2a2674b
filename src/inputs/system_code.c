#include "inputs/system_code.h"

#include "base/text.h"

// Each list ends in NULL.
static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !starts_with(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

// A cross compiler keeps its headers in /usr/TRIPLET/include. Any other folder there is a project.
static bool is_cross_sysroot(const char *path)
{
    static const char *const systems[] = {"-linux", "-mingw", "-none",  "-elf",     "-eabi",
                                          "bsd",    "-wasi",  "-apple", "-unknown", "-pc-"};
    const char *in_usr = after_prefix(path, "/usr/");
    size_t length = in_usr ? strcspn(in_usr, "/") : 0;

    if (!in_usr || !starts_with(in_usr + length, "/include/"))
        return false;
    ARRAY_EACH (system, systems, ARRAY_LENGTH(systems))
        if (memmem(in_usr, length, *system, strlen(*system)))
            return true;
    return starts_with(in_usr, "avr/") || starts_with(in_usr, "msp430/");
}

static bool is_system_path(const char *path)
{
    static const char *const roots[] = {
        "/usr/include/",   "/usr/lib/",   "/usr/lib64/",    "/usr/local/include/",
        "/usr/local/lib/", "/usr/share/", "/opt/homebrew/", "/opt/rh/",
        "/nix/store/",     "/rustc/",     "/rust/deps/",    NULL,
    };
    static const char *const parts[] = {
        "/include/c++/",   "/lib/gcc/",         "/lib/gcc-cross/", "/lib/clang/", "/sysroot/",
        ".sdk/",           "/.cargo/registry/", "/rustlib/",       "<built-in>",  "/libgcc/",
        "/mingw-w64-crt/", "-mingw32/include/", "-eabi/include/",
    };

    // Microsoft's headers, where they are installed and where its runtime libraries are built.
    static const char *const windows_parts[] = {
        "/Windows Kits/", "/Microsoft Visual Studio", "/VC/Tools/MSVC/", "/vctools/", "minkernel/",
        "onecore/",       "/WindowsSDKInc/",          "/.xwin-cache/",
    };

    for (size_t i = 0; i < ARRAY_LENGTH(windows_parts); i++)
        if (strcasestr(path, windows_parts[i]))
            return true;
    if (starts_with_any(path, roots) || is_cross_sysroot(path))
        return true;
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++)
        if (strstr(path, parts[i]))
            return true;
    return false;
}

static bool is_standard_go_package(const char *name)
{
    static const char packages[] = " archive bufio bytes cmp compress container context crypto "
                                   "database debug embed encoding errors expvar "
                                   "flag fmt go hash html image index internal io iter log maps "
                                   "math mime net os path plugin reflect regexp "
                                   "runtime slices sort strconv strings sync syscall testing text "
                                   "time unicode unique vendor weak ";
    size_t length = strcspn(name, "./");
    AUTO(free) char *word = xasprintf(" %.*s ", (int)length, name);

    // A dot before the first slash makes a host name, as in go.uber.org/zap.
    bool has_host = name[length] == '.' && name[strcspn(name, "/<[ ")] == '/';

    // What has no package, such as `string` or `[]int`, is the compiler's.
    return (strstr(packages, word) && !has_host) || starts_with(name, "noalg.") ||
           (starts_with(name, "map.") && !has_host) || starts_with(name, "go.shape.") ||
           name[length] == '\0' || strcspn(name, "<[ ") < length;
}

// Rust and Go give their types no file, so those are told by name.
static bool is_system_by_name(const char *name, bool has_path, enum language language)
{
    static const char *const rust[] = {"core::", "alloc::", "std::", "hashbrown::", "&", "(",
                                       "*",      "[",       "<",     "dyn ",        NULL};
    static const char *const c_family[] = {"std::", "__gnu_cxx::", "__cxxabiv1::", NULL};
    static const char *const built_in[] = {"__va_list", "typedef __va_list", "std::__va_list",
                                           "__builtin_", NULL};

    if (language == LANGUAGE_GO)
        return is_standard_go_package(name);
    if (language == LANGUAGE_RUST && starts_with_any(name, rust))
        return true;
    return starts_with_any(name, built_in) || (!has_path && starts_with_any(name, c_family));
}

bool is_system_type(const char *name, const char *path, enum language language)
{
    return is_system_by_name(name, path != NULL, language) ||
           (path && language != LANGUAGE_GO && is_system_path(path));
}

bool is_system_record(const char *name, const struct record *record, struct map *known_paths)
{
    static const bool answers[] = {false, true};
    enum language language = record->toolchain->language;
    const char *path = language == LANGUAGE_GO ? NULL : record->path;

    if (path && !map_has(known_paths, (uintptr_t)path))
        map_put(known_paths, (uintptr_t)path, &answers[is_system_path(path)]);
    return (path && *(const bool *)map_get(known_paths, (uintptr_t)path)) ||
           is_system_by_name(name, path != NULL, language);
}
