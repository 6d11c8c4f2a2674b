#include "live/trace/objects.h"

#include "base/hash.h"

enum {
    MAX_STACK_DEPTH = 32,
    MAX_WAITING = 1024, // subobjects, or early calls, in one constructor
    MAX_LATE_CALLS = 10000,
};

// A constructor or destructor that another one called.
struct traced_subobject {
    struct code_name *function;
    struct traced_object *object; // or NULL
    uint64_t this;
    bool is_first_call;
};

// A call that ended inside a constructor, on no object that is known to be alive.
struct early_call {
    const struct code_name *method;
    const struct stack_frame *stack; // if its object was destroyed
    uint64_t this, order, count;
};

// The state of a running constructor or destructor.
struct structor {
    VECTOR(struct traced_subobject) subobjects;
    VECTOR(struct early_call) early_calls;
};

void object_tracker_init(struct object_tracker *tracker, struct names *names,
                         const struct query *query)
{
    *tracker = (struct object_tracker){0};
    traced_classes_init(&tracker->classes, names, query);
}

static void free_object(struct traced_object *object)
{
    VECTOR_FREE(&object->calls);
    VECTOR_FREE(&object->keys);
    free(object);
}

void object_tracker_free(struct object_tracker *tracker)
{
    VECTOR_EACH (object, &tracker->objects)
        free_object(*object);
    VECTOR_FREE(&tracker->objects);
    VECTOR_FREE(&tracker->late_calls);
    VECTOR_EACH (group, &tracker->leak_groups) {
        VECTOR_FREE(&(*group)->objects);
        VECTOR_FREE(&(*group)->calls);
    }
    VECTOR_FREE(&tracker->leak_groups);
    VECTOR_FREE(&tracker->late_groups);
    traced_classes_free(&tracker->classes);
    map_free(&tracker->by_key);
    map_free(&tracker->frames);
    map_free(&tracker->late_by_place);
    arena_free(&tracker->arena);
}

static uint64_t key_of(const struct traced_process *process, const char *class_name,
                       uint64_t address)
{
    return hash_mix((uintptr_t)class_name + ((uint64_t)process->number << 48), address);
}

// An object that is alive stays even if nothing leads to it: its memory was reused without its
// destructor having run.
static void let_go(struct object_tracker *tracker, struct traced_object *object)
{
    if (--object->holders > 0 || !object->died)
        return;
    tracker->objects.items[object->index] = *VECTOR_LAST(&tracker->objects);
    tracker->objects.items[object->index]->index = object->index;
    tracker->objects.count--;
    free_object(object);
}

static void add_key(struct object_tracker *tracker, struct traced_object *object, uint64_t key)
{
    struct traced_object *earlier = map_get(&tracker->by_key, key);

    if (earlier == object)
        return;
    object->holders++;
    VECTOR_PUSH(&object->keys, key);
    map_put(&tracker->by_key, key, object);
    if (earlier)
        let_go(tracker, earlier);
}

static const struct stack_frame *capture_stack(struct object_tracker *tracker,
                                               const struct call_stack *stack)
{
    const struct stack_frame *caller = NULL;
    size_t depth = MIN(stack->calls.count, MAX_STACK_DEPTH);

    ARRAY_EACH (call, stack->calls.items + stack->calls.count - depth, depth) {
        struct stack_frame frame = {call->function,
                                    name_of_site(tracker->classes.names, stack->thread->process,
                                                 call->mark.site, call->time),
                                    caller};
        uint64_t key = hash_mix(hash_mix(hash_pointer(frame.function), (uintptr_t)frame.site),
                                (uintptr_t)caller);

        caller = map_get(&tracker->frames, key);
        if (!caller)
            map_put(&tracker->frames, key,
                    caller = arena_copy(&tracker->arena, &frame, sizeof frame));
    }
    return caller;
}

static struct structor *structor_of(struct call *call)
{
    return call->state = call->state ? call->state : xcalloc(1, sizeof(struct structor));
}

// A call's `level` is the depth of the innermost constructor at or around it, or 0.
void object_tracker_enter(struct object_tracker *tracker, struct call_stack *stack)
{
    struct call *call = VECTOR_LAST(&stack->calls);
    struct traced_class *class = class_of_function(&tracker->classes, call->function);

    call->level = stack->calls.count > 1 ? call[-1].level : 0;
    if (class && call->function->role == FUNCTION_CONSTRUCTOR)
        call->level = (uint32_t)stack->calls.count;
    else if (class && call->function->role == FUNCTION_PLAIN)
        method_counts_add(&class->calls, call->function->member, 1);
}

// Otherwise its destructor may have been lost, or the constructor of the next object at its
// address.
static bool is_fully_traced(const struct object_tracker *tracker,
                            const struct traced_object *object)
{
    return !tracker->complete_from || object->time > tracker->complete_from;
}

static void note_late_call(struct object_tracker *tracker, const struct traced_object *object,
                           const struct early_call *call)
{
    uint64_t key = hash_mix(hash_pointer(call->stack), object->born);
    struct late_call *late = map_get(&tracker->late_by_place, key);

    if (!late && object->class->is_listed && is_fully_traced(tracker, object) &&
        tracker->late_calls.count < MAX_LATE_CALLS) {
        late = ARENA_NEW(&tracker->arena, struct late_call);
        *late = (struct late_call){object->class, object->address, 0, call->stack,
                                   object->construction};
        map_put(&tracker->late_by_place, key, late);
        VECTOR_PUSH(&tracker->late_calls, late);
    }
    if (late)
        late->count += call->count;
}

// A class's totals have the calls of its own methods already, and here get the inherited ones.
static void credit(struct traced_object *object, const char *method, uint64_t count,
                   bool is_inherited)
{
    method_counts_add(&object->calls, method, count);
    if (is_inherited)
        method_counts_add(&object->class->calls, method, count);
}

// `level` is the depth of the constructor that may yet make the call's object, or 0. A call that
// began before the destructor ended, as a last Release() does, is not late.
static void attribute(struct object_tracker *tracker, struct call_stack *stack, uint32_t level,
                      struct early_call call)
{
    struct traced_object *object =
        map_get(&tracker->by_key, key_of(stack->thread->process, call.method->scope, call.this));
    bool is_late = object && object->died && call.order > object->died;

    if (object && !is_late) {
        if (call.method->role == FUNCTION_PLAIN)
            credit(object, call.method->member, call.count, call.method->class != object->class);
        return;
    }
    if (is_late && !call.stack && call.order == VECTOR_LAST(&stack->calls)->order)
        call.stack = capture_stack(tracker, stack);
    if (level == 0) {
        if (is_late && call.stack)
            note_late_call(tracker, object, &call);
        return;
    }

    struct structor *constructor = structor_of(&stack->calls.items[level - 1]);
    if (constructor->early_calls.count > 0) {
        struct early_call *last = VECTOR_LAST(&constructor->early_calls);

        if (last->method == call.method && last->this == call.this && last->stack == call.stack) {
            last->count += call.count;
            return;
        }
    }
    if (constructor->early_calls.count < MAX_WAITING)
        VECTOR_PUSH(&constructor->early_calls, call);
}

// Whether `subobject` only did a share of the work of `whole`: as a variant, a delegate or a
// base's. `taken` marks the bases that have had their turn.
static bool is_share_of(const struct traced_subobject *subobject, const struct code_name *whole,
                        uint64_t this, bool *taken)
{
    const struct traced_class *class = whole->class;
    bool knows_addresses = this && subobject->this;

    if (subobject->function->class == class) {
        if (knows_addresses)
            return subobject->this == this;
        return subobject->function != whole &&
               (whole->role == FUNCTION_CONSTRUCTOR
                    ? subobject->is_first_call
                    : subobject->function->role == FUNCTION_DESTRUCTOR &&
                          (whole->role != FUNCTION_DESTRUCTOR ||
                           subobject->function->is_base_variant));
    }
    for (size_t i = 0; i < class->bases.count; i++) {
        const struct traced_base *base = &class->bases.items[i];

        if (!taken[i] && base->name == subobject->function->scope &&
            (!knows_addresses ||
             (base->offset == UNKNOWN ? subobject->this - this < class->size
                                      : subobject->this == this + base->offset)))
            return taken[i] = true;
    }
    return !class->has_dwarf && knows_addresses && subobject->this == this;
}

static void take_over(struct object_tracker *tracker, struct traced_object *object,
                      struct traced_object *subobject)
{
    subobject->died = subobject->born;
    subobject->class->tracked--;
    if (!object)
        return;
    VECTOR_EACH (key, &subobject->keys)
        if (map_get(&tracker->by_key, *key) == subobject)
            add_key(tracker, object, *key);
    VECTOR_EACH (method, &subobject->calls)
        credit(object, method->name, method->count, subobject->class != object->class);
}

static void settle_subobjects(struct object_tracker *tracker, const struct call *call,
                              uint64_t this, struct traced_object *object)
{
    const struct structor *structor = call->state;
    const struct traced_class *class = call->function->class;
    AUTO(free) bool *taken = xcalloc(class->bases.count, sizeof *taken);

    VECTOR_EACH (subobject, &structor->subobjects) {
        bool is_share = is_share_of(subobject, call->function, this, taken);

        if (call->function->role != FUNCTION_CONSTRUCTOR)
            subobject->function->class->destructed -= is_share;
        else
            subobject->function->class->constructed -= is_share;
        if (subobject->object && !subobject->object->died && is_share)
            take_over(tracker, object, subobject->object);
        else if (subobject->object && object && class->is_listed && class->size != UNKNOWN &&
                 subobject->this - this < class->size)
            subobject->object->is_member = true;
    }
}

static struct traced_object *construct(struct object_tracker *tracker, struct call_stack *stack,
                                       uint64_t this)
{
    const struct call *call = VECTOR_LAST(&stack->calls);
    const struct traced_process *process = stack->thread->process;
    struct traced_class *class = call->function->class;
    struct traced_object *object = NULL;

    class->constructed++;
    if (this && class->shows_destruction) {
        object = xmalloc(sizeof *object);
        *object = (struct traced_object){
            .class = class,
            .process = process,
            .address = this,
            .born = stack->order,
            .time = call->time,
            .construction = class->is_listed ? capture_stack(tracker, stack) : NULL,
            .index = tracker->objects.count};
        VECTOR_PUSH(&tracker->objects, object);
        class->tracked++;
    }
    if (call->state)
        settle_subobjects(tracker, call, this, object);
    if (!object)
        return NULL;
    add_key(tracker, object, key_of(process, class->name, this));
    VECTOR_EACH (base, &class->bases)
        if (base->offset != UNKNOWN && !(base->is_virtual && call->function->is_base_variant))
            add_key(tracker, object, key_of(process, base->name, this + base->offset));
    return object;
}

// Returns whether it counts as a destruction, unless a destructor around it claims it as its share.
static bool destroy(struct object_tracker *tracker, struct call_stack *stack, uint64_t this)
{
    const struct call *call = VECTOR_LAST(&stack->calls);
    struct traced_class *class = call->function->class;
    struct traced_object *object =
        this ? map_get(&tracker->by_key, key_of(stack->thread->process, class->name, this)) : NULL;

    // A forked child's copies of its parent's objects were never counted as constructed.
    if (this && !object && stack->thread->process->is_forked)
        return false;
    class->destructed++;
    if (call->state)
        settle_subobjects(tracker, call, this, NULL);
    if (object && object->class == class && !object->died) {
        object->died = stack->order;
        class->tracked--;
    } else if (object && object->class == class &&
               (stack->calls.count < 2 || call[-1].function->class != class ||
                call[-1].function->role < FUNCTION_DESTRUCTOR)) {
        attribute(tracker, stack, 0,
                  (struct early_call){call->function, NULL, this, call->order, 1});
    }
    return true;
}

static void release_structor(struct object_tracker *tracker, struct call_stack *stack,
                             struct structor *structor)
{
    uint32_t outer = stack->calls.count > 1 ? stack->calls.items[stack->calls.count - 2].level : 0;

    VECTOR_EACH (early, &structor->early_calls)
        attribute(tracker, stack, outer, *early);
    VECTOR_EACH (subobject, &structor->subobjects)
        if (subobject->object)
            let_go(tracker, subobject->object);
    VECTOR_FREE(&structor->subobjects);
    VECTOR_FREE(&structor->early_calls);
    free(structor);
}

static void offer_to_caller(struct call_stack *stack, struct traced_subobject subobject)
{
    struct call *caller = stack->calls.count > 1 ? VECTOR_LAST(&stack->calls) - 1 : NULL;
    bool constructs = subobject.function->role == FUNCTION_CONSTRUCTOR;

    if (!caller || !caller->function->class || caller->function->role == FUNCTION_PLAIN ||
        (caller->function->role == FUNCTION_CONSTRUCTOR) != constructs)
        return;

    // Bases are constructed first and destroyed last, so those are the ones to keep.
    struct structor *structor = structor_of(caller);
    if (structor->subobjects.count == MAX_WAITING && constructs)
        return;
    structor->subobjects.count %= MAX_WAITING;
    subobject.is_first_call = caller->child_count == 1;
    if (subobject.object)
        subobject.object->holders++;
    VECTOR_PUSH(&structor->subobjects, subobject);
}

void object_tracker_exit(struct object_tracker *tracker, struct call_stack *stack,
                         enum ending ending, uint64_t this)
{
    struct call *call = VECTOR_LAST(&stack->calls);
    struct code_name *function = call->function;

    if (!function->class)
        return;
    if (function->role == FUNCTION_PLAIN) {
        if (this && !(function->class->is_system && !function->class->shows_destruction))
            attribute(tracker, stack, call->level,
                      (struct early_call){function, NULL, this, call->order, 1});
        return;
    }

    // A constructor that throws has made no object.
    function->class->lacks_this |= ending == ENDING_RETURN && !this;
    if (function->role == FUNCTION_CONSTRUCTOR && ending == ENDING_RETURN)
        offer_to_caller(stack, (struct traced_subobject){function, construct(tracker, stack, this),
                                                         this, false});
    else if (function->role != FUNCTION_CONSTRUCTOR && ending != ENDING_NEVER &&
             destroy(tracker, stack, this))
        offer_to_caller(stack, (struct traced_subobject){function, NULL, this, false});
    if (call->state)
        release_structor(tracker, stack, TAKE(call->state));
}

static int compare_classes(const void *a, const void *b)
{
    const struct traced_class *first = *(struct traced_class *const *)a;
    const struct traced_class *second = *(struct traced_class *const *)b;
    int by_live = COMPARE(traced_class_live(second) + 1, traced_class_live(first) + 1);

    return by_live ? by_live : strcmp(first->name, second->name);
}

static int compare_objects(const void *a, const void *b)
{
    return COMPARE((*(struct traced_object *const *)a)->born,
                   (*(struct traced_object *const *)b)->born);
}

void object_tracker_finish(struct object_tracker *tracker)
{
    size_t kept = 0;

    VECTOR_EACH (class, &tracker->classes.all) {
        (*class)->has_gaps = tracker->complete_from != 0;
        method_counts_sort(&(*class)->calls);
    }
    VECTOR_SORT(&tracker->classes.all, compare_classes);
    VECTOR_EACH (object, &tracker->objects) {
        bool is_settled = is_fully_traced(tracker, *object);

        (*object)->class->unsettled += object_is_leak(*object) && !is_settled;
        if (object_is_leak(*object) && is_settled)
            tracker->objects.items[kept++] = *object;
        else
            free_object(*object);
    }
    tracker->objects.count = kept;
    VECTOR_SORT(&tracker->objects, compare_objects);
    VECTOR_EACH (object, &tracker->objects)
        method_counts_sort(&(*object)->calls);
}
