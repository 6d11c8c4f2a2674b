#include "frontend/btf/machine.h"

#include "base/text.h"
#include "frontend/btf/libbpf.h"

enum {
    MAX_WRAPPERS = 32,
    MAX_ANONYMOUS_DEPTH = 2,
};

static const struct btf_type *skip_wrappers(const struct btf *btf, uint32_t id)
{
    const struct btf_type *type = libbpf.type_by_id(btf, id);

    for (int i = 0; i < MAX_WRAPPERS && (btf_is_mod(type) || btf_is_typedef(type)); i++)
        type = libbpf.type_by_id(btf, type->type);
    return type;
}

// Where no type is a `long`, the room that a struct leaves for a pointer tells.
static bool has_short_pointer(const struct btf *btf, const struct btf_type *record)
{
    for (uint32_t i = 0; i < btf_vlen(record); i++) {
        uint64_t start = btf_member_bit_offset(record, i);
        uint64_t end = i + 1 < btf_vlen(record) && btf_is_struct(record)
                           ? btf_member_bit_offset(record, i + 1)
                           : UINT64_C(8) * record->size;

        if (end - start < 64 && btf_is_ptr(skip_wrappers(btf, btf_members(record)[i].type)))
            return true;
    }
    return false;
}

static unsigned find_pointer_size(const struct btf *btf)
{
    size_t size_of_long = libbpf.pointer_size(btf);

    if (size_of_long)
        return (unsigned)size_of_long;
    for (uint32_t id = 1; id < libbpf.type_cnt(btf); id++) {
        const struct btf_type *type = libbpf.type_by_id(btf, id);

        if (btf_is_composite(type) && has_short_pointer(btf, type))
            return 4;
    }
    return 8;
}

// Each name is a member of `struct pt_regs` in one folder of the kernel's arch/ alone.
static enum machine machine_with_register(const char *name, bool is_64_bit)
{
    static const struct {
        const char *name;
        enum machine with_32_bits, with_64_bits;
    } registers[] = {
        {"orig_ax", MACHINE_I386, MACHINE_X86_64},
        {"orig_x0", MACHINE_UNKNOWN, MACHINE_AARCH64},
        {"uregs", MACHINE_ARM, MACHINE_UNKNOWN},
        {"badaddr", MACHINE_RISCV, MACHINE_RISCV},
        {"orig_gpr2", MACHINE_S390, MACHINE_S390},
        {"orig_gpr3", MACHINE_POWERPC, MACHINE_POWERPC64},
        {"cp0_badvaddr", MACHINE_MIPS, MACHINE_MIPS},
        {"csr_era", MACHINE_LOONGARCH, MACHINE_LOONGARCH},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(registers); i++)
        if (strings_equal(name, registers[i].name))
            return is_64_bit ? registers[i].with_64_bits : registers[i].with_32_bits;
    return MACHINE_UNKNOWN;
}

// Only the first anonymous member is entered, which is where PowerPC keeps its registers.
static enum machine find_machine(const struct btf *btf, const struct btf_type *record,
                                 bool is_64_bit, unsigned depth)
{
    enum machine machine = MACHINE_UNKNOWN;
    bool may_enter = depth < MAX_ANONYMOUS_DEPTH;

    for (uint32_t i = 0; machine == MACHINE_UNKNOWN && i < btf_vlen(record); i++) {
        const struct btf_member *member = &btf_members(record)[i];
        const struct btf_type *type = libbpf.type_by_id(btf, member->type);

        if (member->name_off) {
            machine =
                machine_with_register(libbpf.name_by_offset(btf, member->name_off), is_64_bit);
        } else if (may_enter && btf_is_composite(type)) {
            machine = find_machine(btf, type, is_64_bit, depth + 1);
            may_enter = false;
        }
    }
    return machine;
}

struct target btf_find_target(const struct btf *btf)
{
    struct target target = {.platform = PLATFORM_ELF,
                            .pointer_size = find_pointer_size(btf),
                            .big_endian = libbpf.endianness(btf) == BTF_BIG_ENDIAN};
    int32_t registers = libbpf.find_by_name_kind(btf, "pt_regs", BTF_KIND_STRUCT);

    if (registers > 0)
        target.machine = find_machine(btf, libbpf.type_by_id(btf, (uint32_t)registers),
                                      target.pointer_size == 8, 0);
    return target;
}
