// The vftables of a report, as the class's C++ ABI builds them.
#include "inputs/describer.h"

#include "model/type_text.h"

static struct report_slot describe_slot(struct describer *describer, const struct vtable_slot *slot)
{
    struct text *text = &describer->scratch;
    struct report_slot out = {
        .role = slot->role,
        .state = slot->state,
        .class_name = slot->overrider->name,
        .this_adjust = slot->this_adjust,
        .is_virtual_thunk = slot->is_virtual_thunk,
        .is_covariant = slot->is_covariant,
        .result_is_virtual = slot->result_is_virtual,
        .result_adjust = slot->result_adjust,
        .thunk = slot->thunk,
    };

    if (slot->role == SLOT_FUNCTION) {
        out.name = slot->method->name;
    } else {
        struct span stem = part_stem(name_last_part(span_of(out.class_name), NULL));

        out.name = arena_printf(describer->arena, "~%.*s", (int)stem.length, stem.start);
    }
    if (!describer->wanted->types)
        return out;
    text_add(text, out.class_name);
    text_add(text, "::");
    text_add(text, out.name);
    if (slot->role == SLOT_FUNCTION)
        text_add_parameters(text, slot->method->type, TYPE_WITHOUT_TYPEDEFS);
    else
        text_add(text, "()");
    out.signature = keep_scratch(describer);
    return out;
}

static struct report_vftable describe_table(struct describer *describer, const char *class_name,
                                            const struct vtables *vtables,
                                            const struct vftable *table)
{
    struct report_vftable out = {
        .vfptr_offset = table->owner->offset,
        .basis = vtables->basis,
        .has_rtti = !vtables->lacks_rtti,
        .offsets = table->offsets,
        .offset_count = table->offset_count,
        .slots = ARENA_ARRAY(describer->arena, struct report_slot, table->slot_count),
    };

    text_printf(&describer->scratch, "%s::$vftable@", class_name);
    ARRAY_EACH (part, table->path, table->path_length)
        text_printf(&describer->scratch, "%s@", *part);
    out.name = keep_scratch(describer);
    ARRAY_EACH (slot, table->slots, table->slot_count)
        out.slots[out.slot_count++] = describe_slot(describer, slot);
    return out;
}

static void list_own_virtuals(const struct shape *shape, struct report *report, struct arena *arena)
{
    if (report->microsoft) {
        report->own_virtuals = report->microsoft->functions;
        report->own_virtual_count = report->microsoft->function_count;
        return;
    }
    report->own_virtuals = ARENA_ARRAY(arena, const char *, (size_t)shape->function_count * 2);
    ARRAY_EACH (function, shape->functions, shape->function_count) {
        bool is_destructor = !function->method || function->method->is_destructor;

        report->own_virtuals[report->own_virtual_count++] =
            is_destructor ? "{dtor}" : function->method->name;
        if (is_destructor)
            report->own_virtuals[report->own_virtual_count++] = "__delDtor";
    }
}

// Where namesakes make the symbol uncertain, the one whose bytes agree is taken.
void describe_vftables(struct describer *describer, struct layout *layout,
                       struct vtable_choice choice, struct report *report)
{
    struct inputs *inputs = describer->inputs;
    const struct shape *shape = layout->shape;
    const struct unknown_reason *own_unknowns = layout->unknowns;
    const struct vtables *vtables;

    for (;;) {
        layout->unknowns = NULL;
        vtables = shape->abi->build_vtables(&inputs->layouts, layout, choice.symbol,
                                            choice.is_certain, describer->arena);
        if (vtables->basis != BASIS_DERIVED || !choice.symbol ||
            !(choice.symbol = next_vtable(inputs, shape, choice.symbol).symbol))
            break;
    }
    for (const struct unknown_reason *reason = own_unknowns; reason; reason = reason->next)
        layout_add_unknown(
            layout, describer->arena,
            (struct unknown_reason){reason->kind, reason->subject, reason->type, NULL});

    report->microsoft = vtables->microsoft;
    report->vftables = ARENA_ARRAY(describer->arena, struct report_vftable, MAX(vtables->count, 1));
    ARRAY_EACH (table, vtables->tables, vtables->count)
        report->vftables[report->vftable_count++] =
            describe_table(describer, report->name, vtables, table);
    if (vtables->basis == BASIS_UNKNOWN)
        report->vftables[report->vftable_count++] = (struct report_vftable){
            .name = arena_printf(describer->arena, "%s::$vftable@", report->name)};
    else
        list_own_virtuals(shape, report, describer->arena);
}
