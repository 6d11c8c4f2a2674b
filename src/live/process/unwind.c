#include "live/process/unwind.h"

enum {
    MAX_FRAMES = 1 << 19, // as many as 8 MiB of stack can hold
    MAX_SIGNAL_FRAMES = 64,
};

static bool is_known(const struct registers *registers, unsigned number)
{
    return registers->known >> number & 1;
}

bool frame_evaluate(const struct memory *memory, const struct frame *frame, uint64_t load_bias,
                    const struct formula *formula, uint64_t *value)
{
    bool has_base = formula->base != FROM_NOWHERE;

    *value = formula->base == FROM_LOAD_BIAS ? load_bias : 0;
    if (formula->base == FROM_REGISTER) {
        has_base = is_known(&frame->registers, formula->register_number);
        *value = frame->registers.values[formula->register_number];
    } else if (formula->base == FROM_FRAME_ADDRESS) {
        has_base = frame->frame_address != 0;
        *value = frame->frame_address;
    }
    for (unsigned i = 0; has_base && i < formula->loads; i++)
        has_base = memory_read(memory, *value + formula->offsets[i], WORD, value);
    *value += formula->offsets[formula->loads];
    return has_base;
}

static struct registers registers_of_caller(const struct memory *memory, const struct frame *frame,
                                            const struct unwind_rule *rule,
                                            const struct calling_convention *convention)
{
    struct registers caller = frame->registers;

    caller.known &= convention->preserved;
    caller.values[convention->stack_register] = frame->frame_address;
    caller.known |= UINT32_C(1) << convention->stack_register;
    for (unsigned i = 0; i < MAX_REGISTERS; i++) {
        uint32_t bit = UINT32_C(1) << i;

        if (rule->stated & bit)
            caller.known = frame_evaluate(memory, frame, 0, &rule->registers[i], &caller.values[i])
                               ? caller.known | bit
                               : caller.known & ~bit;
    }
    return caller;
}

// _start and clone say that they have no return address.
static bool is_outermost(const struct unwind_rule *rule)
{
    return (rule->stated >> rule->return_register & 1) &&
           rule->registers[rule->return_register].base == FROM_NOWHERE;
}

bool unwind_thread(const struct memory *memory, const struct thread_state *thread,
                   unwind_rule_finder *find_rule, void *context, frame_list *frames)
{
    const struct calling_convention *convention = thread->convention;
    struct frame frame = {.address = thread->program_counter, .registers = thread->registers};
    unsigned signal_frames = 0;

    for (size_t depth = 0; convention && depth < MAX_FRAMES; depth++) {
        const struct unwind_rule *rule = find_rule(context, frame.address);

        frame.stack_pointer = frame.registers.values[convention->stack_register];
        if (!rule || !frame_evaluate(memory, &frame, 0, &rule->frame_address, &frame.frame_address))
            frame.frame_address = 0;
        VECTOR_PUSH(frames, frame);
        if (!frame.frame_address || is_outermost(rule))
            return rule && is_outermost(rule);

        // A stack grows down, but a signal handler may have run on another.
        if (rule->is_signal_frame
                ? ++signal_frames > MAX_SIGNAL_FRAMES
                : frame.frame_address < frame.stack_pointer + (depth > 0 && !signal_frames))
            return false;
        frame = (struct frame){.registers = registers_of_caller(memory, &frame, rule, convention)};
        if (!is_known(&frame.registers, rule->return_register))
            return false;

        // A call that never returns can be a function's last instruction, so that the address after
        // it belongs to the next function.
        frame.address = (frame.registers.values[rule->return_register] & convention->address_mask) -
                        !rule->is_signal_frame;
    }
    return false;
}
