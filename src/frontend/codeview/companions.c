#include "frontend/codeview/companions.h"

#include "base/text.h"
#include "binary/coff.h"
#include "binary/locate/locate_pdb.h"
#include "frontend/codeview/type_file.h"

enum {
    SIGNATURE_SIZE = 4,
};

bool companion_of(const struct image *image, struct companion *companion)
{
    struct cursor records = cursor_at(object_type_records(image), 0, false);
    SCOPED(arena_free) struct arena arena = {0};
    struct cursor fields;
    struct bytes identity;
    unsigned kind;

    if (!codeview_next_record(&records, &kind, &fields))
        return false;
    if (kind == LF_TYPESERVER2) {
        identity = guid_as_printed(cursor_bytes(&fields, GUID_SIZE), &arena);
        cursor_skip(&fields, 4); // the age, which grows with each object that is compiled later
    } else if (kind == LF_PRECOMP) {
        cursor_skip(&fields, 8); // the range of indexes
        identity = cursor_bytes(&fields, SIGNATURE_SIZE);
    } else {
        return false;
    }
    *companion = (struct companion){
        .kind = kind == LF_PRECOMP ? SEARCH_PRECOMPILED : SEARCH_TYPE_SERVER,
        .path = cursor_string(&fields),
        .identity_size = identity.size,
    };
    if (identity.size)
        memcpy(companion->identity, identity.data, identity.size);
    return true;
}

static struct bytes identity_of(const struct companion *companion)
{
    return (struct bytes){companion->identity, companion->identity_size};
}

static struct verdict verify_type_server(struct search *search, struct image *candidate)
{
    if (candidate->format != &pdb_format)
        return (struct verdict){OUTCOME_UNUSABLE, "is not a PDB"};
    if (!bytes_equal(candidate->build_id, identity_of(search->context)))
        return (struct verdict){OUTCOME_OTHER_BUILD, "from another build: its GUID differs"};
    return (struct verdict){OUTCOME_FOUND, "found, and its GUID matches"};
}

static struct verdict verify_precompiled(struct search *search, struct image *candidate)
{
    struct cursor records = cursor_at(object_type_records(candidate), 0, false);
    struct cursor fields;

    if (!image_find_section(candidate, ".debug$P"))
        return (struct verdict){OUTCOME_MISSING, "holds no precompiled types"};
    for (unsigned kind; codeview_next_record(&records, &kind, &fields);)
        if (kind == LF_ENDPRECOMP &&
            bytes_equal(cursor_bytes(&fields, SIGNATURE_SIZE), identity_of(search->context)))
            return (struct verdict){OUTCOME_FOUND, "found, and its signature matches"};
    return (struct verdict){OUTCOME_OTHER_BUILD, "from another build: its signature differs"};
}

struct error *companion_find(struct build *build, const struct companion *companion,
                             struct image **result)
{
    bool is_server = companion->kind == SEARCH_TYPE_SERVER;

    if (build->companions.count == 0) {
        struct search *search = search_new(companion->kind, build->locate);

        search->verify = is_server ? verify_type_server : verify_precompiled;
        search->context = (void *)companion;
        search->embedded_path = companion->path;
        search_set_identity(search, identity_of(companion));
        locate_object_companion(search, build->binary);
        VECTOR_PUSH(&build->companions, search);
    }

    const struct search *search = build->companions.items[0];
    if ((*result = search->found))
        return NULL;

    AUTO(free)
    char *what = xasprintf(is_server ? "its types are in the compiler's PDB %s, which was not found"
                                     : "its precompiled types are in %s, which was not found",
                           companion->path);
    return build_missing_file(build, search, what,
                              is_server ? "pass --debug-file or --debug-dir, or compile with /Z7"
                                        : "pass --debug-file or --debug-dir");
}
