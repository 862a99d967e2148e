/* The Z80's registers, as state fields and as the tools see them. */
#include "cpu/z80/z80.h"

#include "base/compiler.h"
#include "cpu/assembler/dialect.h"
#include "cpu/z80/z80_opcodes.h"

#include <string.h>

#define EVEN_PARITY(n) (0x9669 >> (((n) ^ (n) >> 4) & 15) & 1)
#define FLAGS_1(n) (((n) & (Z80_SIGN | Z80_BITS_5_3)) | ((n) == 0) * Z80_ZERO | EVEN_PARITY(n) * Z80_PARITY)
#define FLAGS_4(n) FLAGS_1(n), FLAGS_1((n) + 1), FLAGS_1((n) + 2), FLAGS_1((n) + 3)
#define FLAGS_16(n) FLAGS_4(n), FLAGS_4((n) + 4), FLAGS_4((n) + 8), FLAGS_4((n) + 12)
#define FLAGS_64(n) FLAGS_16(n), FLAGS_16((n) + 16), FLAGS_16((n) + 32), FLAGS_16((n) + 48)
const uint8_t z80_result_flags[256] = {FLAGS_64(0), FLAGS_64(64), FLAGS_64(128), FLAGS_64(192)};

static const state_field_t previous_fields[] = {
    STATE_FIELD(z80_previous_t, q),
    STATE_FIELD(z80_previous_t, ld_a_i),
    STATE_FIELD(z80_previous_t, ei),
    STATE_FIELD(z80_previous_t, prefix),
    STATE_END,
};

const state_field_t z80_fields[] = {
    STATE_FIELD(z80_t, af),
    STATE_FIELD(z80_t, bc),
    STATE_FIELD(z80_t, de),
    STATE_FIELD(z80_t, hl),
    STATE_FIELD(z80_t, ix),
    STATE_FIELD(z80_t, iy),
    STATE_FIELD(z80_t, sp),
    STATE_FIELD(z80_t, pc),
    STATE_FIELD(z80_t, wz),
    STATE_FIELD(z80_t, alt_af),
    STATE_FIELD(z80_t, alt_bc),
    STATE_FIELD(z80_t, alt_de),
    STATE_FIELD(z80_t, alt_hl),
    STATE_FIELD(z80_t, i),
    STATE_INDEX(z80_t, im, 2),
    STATE_FIELD(z80_t, refresh_count),
    STATE_FIELD(z80_t, refresh_bit7),
    STATE_FIELD(z80_t, iff1),
    STATE_FIELD(z80_t, iff2),
    STATE_FIELD(z80_t, halted),
    STATE_FIELD(z80_t, nmi_pending),
    STATE_STRUCT(z80_t, previous, z80_previous_t, previous_fields),
    STATE_END,
};

void z80_reset(z80_t *z80) {
    z80->pc = z80->wz = 0;
    z80->af = z80->sp = 0xFFFF;
    z80->i = z80->im = 0;
    z80_set_r(z80, 0);
    z80->iff1 = z80->iff2 = z80->halted = z80->nmi_pending = false;
    z80->previous = (z80_previous_t){0};
}

void z80_power_on(z80_t *z80) {
    *z80 = (z80_t){.ix = 0xFFFF, .iy = 0xFFFF};
    z80_reset(z80);
}

bool z80_same_but_for_r(const z80_t *first, const z80_t *second) {
    size_t before_r = offsetof(z80_t, refresh_count), after_r = before_r + 1;
    return !memcmp(first, second, before_r) &&
           !memcmp((const uint8_t *)first + after_r, (const uint8_t *)second + after_r,
                   offsetof(z80_t, previous) + sizeof first->previous - after_r);
}

enum { SHOWN = REGISTER_SHOWN, TRACED = REGISTER_SHOWN | REGISTER_TRACED };
enum { INDEX_PC, INDEX_SP, INDEX_A, INDEX_F };

/* Name, aliases, width, traits, and the member and bit at which it lies. */
/* clang-format off */
#define Z80_REGISTERS(ROW) \
    ROW("pc", NULL, 16, SHOWN, pc, 0) \
    ROW("sp", NULL, 16, TRACED, sp, 0) \
    ROW("a", NULL, 8, TRACED, af, 8) \
    ROW("f", "p ps flags", 8, TRACED, af, 0) \
    ROW("b", NULL, 8, SHOWN, bc, 8) \
    ROW("c", NULL, 8, SHOWN, bc, 0) \
    ROW("d", NULL, 8, SHOWN, de, 8) \
    ROW("e", NULL, 8, SHOWN, de, 0) \
    ROW("h", NULL, 8, SHOWN, hl, 8) \
    ROW("l", NULL, 8, SHOWN, hl, 0) \
    ROW("af", NULL, 16, SHOWN, af, 0) \
    ROW("bc", NULL, 16, TRACED, bc, 0) \
    ROW("de", NULL, 16, TRACED, de, 0) \
    ROW("hl", NULL, 16, TRACED, hl, 0) \
    ROW("ix", NULL, 16, TRACED, ix, 0) \
    ROW("iy", NULL, 16, TRACED, iy, 0) \
    ROW("altAf", "af'", 16, SHOWN, alt_af, 0) \
    ROW("altBc", "bc'", 16, SHOWN, alt_bc, 0) \
    ROW("altDe", "de'", 16, SHOWN, alt_de, 0) \
    ROW("altHl", "hl'", 16, SHOWN, alt_hl, 0) \
    ROW("i", NULL, 8, SHOWN, i, 0) \
    ROW("r", NULL, 8, SHOWN, refresh_count, 0) \
    ROW("wz", "memptr", 16, SHOWN, wz, 0) \
    ROW("im", NULL, 2, SHOWN, im, 0) \
    ROW("iff1", NULL, 1, SHOWN, iff1, 0) \
    ROW("iff2", NULL, 1, SHOWN, iff2, 0) \
    ROW("halted", NULL, 1, SHOWN, halted, 0) \
    ROW("ixh", NULL, 8, 0, ix, 8) \
    ROW("ixl", NULL, 8, 0, ix, 0) \
    ROW("iyh", NULL, 8, 0, iy, 8) \
    ROW("iyl", NULL, 8, 0, iy, 0) \
    ROW("altA", "a'", 8, 0, alt_af, 8) \
    ROW("altF", "f' altFlags", 8, 0, alt_af, 0) \
    ROW("altB", "b'", 8, 0, alt_bc, 8) \
    ROW("altC", "c'", 8, 0, alt_bc, 0) \
    ROW("altD", "d'", 8, 0, alt_de, 8) \
    ROW("altE", "e'", 8, 0, alt_de, 0) \
    ROW("altH", "h'", 8, 0, alt_hl, 8) \
    ROW("altL", "l'", 8, 0, alt_hl, 0) \
    ROW("psCarry", NULL, 1, 0, af, 0) \
    ROW("psSubtract", NULL, 1, 0, af, 1) \
    ROW("psOverflow", "psParity", 1, 0, af, 2) \
    ROW("psHalfCarry", NULL, 1, 0, af, 4) \
    ROW("psZero", NULL, 1, 0, af, 6) \
    ROW("psNegative", "psSign", 1, 0, af, 7)
/* clang-format on */

#define DESCRIPTION(name, aliases, bits, traits, member, shift) {name, aliases, bits, traits},
#define LOCATION(name, aliases, bits, traits, member, shift) {offsetof(z80_t, member) + (shift) / 8, (shift) % 8},
static const cpu_register_t registers[] = {Z80_REGISTERS(DESCRIPTION)};
static const struct { uint8_t offset, shift; } locations[] = {Z80_REGISTERS(LOCATION)};

static uint64_t get_register(const void *core, int index) {
    if (locations[index].offset == offsetof(z80_t, refresh_count)) return z80_r(core);
    uint16_t word;
    memcpy(&word, (const uint8_t *)core + locations[index].offset, sizeof word);
    return word >> locations[index].shift & ((1u << registers[index].bits) - 1);
}

static void set_register(void *core, int index, uint64_t value) {
    z80_t *z80 = core;
    uint8_t *bytes = (uint8_t *)core + locations[index].offset;
    uint16_t word, mask = ((1u << registers[index].bits) - 1) << locations[index].shift;
    memcpy(&word, bytes, sizeof word);
    word = (word & ~mask) | (value << locations[index].shift & mask);
    /* Whoever moves pc wants the code there to run. */
    bool moved = index == INDEX_PC && word != z80->pc;
    memcpy(bytes, &word, sizeof word);
    if (bytes == &z80->refresh_count) z80_set_r(z80, value);
    if (moved) z80->halted = false;
    z80->im = MIN(z80->im, 2);
}

static void find_return(const void *core, cpu_peek_t peek, void *context, uint32_t *pc, uint32_t *stack_pointer) {
    uint32_t top = get_register(core, INDEX_SP);
    *pc = peek(context, top) | peek(context, top + 1) << 8;
    *stack_pointer = (top + 2) & 0xFFFF;
}

static uint32_t reset_address(cpu_peek_t peek, void *context) {
    (void)peek, (void)context;
    return 0;
}
static const gdb_registers_t gdb_registers[] = {
    {"org.gnu.gdb.z80.cpu", 16, "int", "af bc de hl"},
    {"org.gnu.gdb.z80.cpu", 16, "data_ptr", "sp"},
    {"org.gnu.gdb.z80.cpu", 16, "code_ptr", "pc"},
    {"org.gnu.gdb.z80.cpu", 16, "int", "ix iy af' bc' de' hl' ir=i:r"},
    {0},
};

const cpu_model_t z80_model = {
    .name = "z80",
    .registers = registers,
    .register_count = COUNT_OF(registers),
    .pc = INDEX_PC,
    .stack_pointer = INDEX_SP,
    .flags = INDEX_F,
    .flag_letters = "SZ5H3PNC",
    .pc_wrap = 0xFFFF,
    .get = get_register,
    .set = set_register,
    .decode = z80_decode,
    .dialect = &z80_dialect,
    .effective_address = z80_effective_address,
    .find_return = find_return,
    .reset_address = reset_address,
    .gdb = &(const gdb_architecture_t){"z80", gdb_registers, false},
};
