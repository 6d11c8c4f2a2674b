#include "inputs/compile/source_kind.h"

#include "base/text.h"

const struct source_kind *source_kind_of(const char *path)
{
    static const struct source_kind kinds[] = {
        {".c", LANGUAGE_C, false},     {".h", LANGUAGE_OTHER, true},  {".cc", LANGUAGE_CXX, false},
        {".cpp", LANGUAGE_CXX, false}, {".cxx", LANGUAGE_CXX, false}, {".c++", LANGUAGE_CXX, false},
        {".cp", LANGUAGE_CXX, false},  {".C", LANGUAGE_CXX, false},   {".CPP", LANGUAGE_CXX, false},
        {".hh", LANGUAGE_CXX, true},   {".hpp", LANGUAGE_CXX, true},  {".hxx", LANGUAGE_CXX, true},
        {".h++", LANGUAGE_CXX, true},  {".H", LANGUAGE_CXX, true},    {".HPP", LANGUAGE_CXX, true},
        {".tcc", LANGUAGE_CXX, true},  {".ipp", LANGUAGE_CXX, true},  {".inl", LANGUAGE_CXX, true},
    };

    ARRAY_EACH (kind, kinds, ARRAY_LENGTH(kinds))
        if (ends_with(path, kind->ending))
            return kind;
    return NULL;
}
