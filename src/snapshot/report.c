#include "snapshot/report.h"

const char *row_kind_name(enum row_kind kind)
{
    static const char *const names[] = {
        [ROW_MEMBER] = "member",
        [ROW_VFPTR] = "vfptr",
        [ROW_PADDING] = "padding",
        [ROW_BASE] = "base",
        [ROW_VIRTUAL_BASE] = "virtual_base",
        [ROW_VARIANT] = "variant",
    };

    return names[kind];
}

const char *slot_kind_name(const struct report_slot *slot)
{
    static const char *const roles[] = {"function", "complete_dtor", "deleting_dtor"};

    switch (slot->state) {
    case STATE_PURE:
        return "pure";
    case STATE_DELETED:
        return "deleted";
    case STATE_UNUSED:
        return "unused";
    default:
        return roles[slot->role];
    }
}

const char *language_name(enum language language)
{
    static const char *const names[] = {
        [LANGUAGE_OTHER] = "other", [LANGUAGE_C] = "c",   [LANGUAGE_CXX] = "c++",
        [LANGUAGE_RUST] = "rust",   [LANGUAGE_GO] = "go",
    };

    return names[language];
}
