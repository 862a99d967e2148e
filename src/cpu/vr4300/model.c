/* The VR4300 as the machine and the tools know it: its state, its life cycle and its registers by name. */
#include "cpu/vr4300/internal.h"

#include "cpu/assembler/dialect.h"

static const state_field_t cop0_fields[] = {
    STATE_FIELD(vr4300_cop0_t, index),       STATE_FIELD(vr4300_cop0_t, entry_lo),
    STATE_FIELD(vr4300_cop0_t, context),     STATE_FIELD(vr4300_cop0_t, page_mask),
    STATE_INDEX(vr4300_cop0_t, wired, 63),   STATE_FIELD(vr4300_cop0_t, wired_cycle),
    STATE_FIELD(vr4300_cop0_t, bad_address), STATE_FIELD(vr4300_cop0_t, count_offset),
    STATE_FIELD(vr4300_cop0_t, entry_hi),    STATE_FIELD(vr4300_cop0_t, compare),
    STATE_FIELD(vr4300_cop0_t, timer_cycle), STATE_FIELD(vr4300_cop0_t, status),
    STATE_FIELD(vr4300_cop0_t, cause),       STATE_FIELD(vr4300_cop0_t, epc),
    STATE_FIELD(vr4300_cop0_t, config),      STATE_FIELD(vr4300_cop0_t, ll_address),
    STATE_FIELD(vr4300_cop0_t, watch_lo),    STATE_FIELD(vr4300_cop0_t, watch_hi),
    STATE_FIELD(vr4300_cop0_t, xcontext),    STATE_FIELD(vr4300_cop0_t, parity_error),
    STATE_FIELD(vr4300_cop0_t, tag_lo),      STATE_FIELD(vr4300_cop0_t, error_epc),
    STATE_FIELD(vr4300_cop0_t, latch),       STATE_END,
};

static const state_field_t register_fields[] = {
    STATE_FIELD(vr4300_registers_t, gpr),
    STATE_FIELD(vr4300_registers_t, hi),
    STATE_FIELD(vr4300_registers_t, lo),
    STATE_FIELD(vr4300_registers_t, pc),
    STATE_FIELD(vr4300_registers_t, jump_target),
    STATE_INDEX(vr4300_registers_t, delay, DELAY_RETURN),
    STATE_FIELD(vr4300_registers_t, ll_bit),
    STATE_FIELD(vr4300_registers_t, fpr),
    STATE_FIELD(vr4300_registers_t, fcsr),
    STATE_FIELD(vr4300_registers_t, cop2_latch),
    STATE_STRUCT(vr4300_registers_t, cop0, vr4300_cop0_t, cop0_fields),
    STATE_END,
};

static const state_field_t tlb_fields[] = {
    STATE_FIELD(vr4300_tlb_entry_t, entry_hi),
    STATE_FIELD(vr4300_tlb_entry_t, entry_lo),
    STATE_FIELD(vr4300_tlb_entry_t, page_mask),
    STATE_END,
};

static const state_field_t cpu_fields[] = {
    STATE_STRUCT(vr4300_t, tlb, vr4300_tlb_entry_t, tlb_fields),
    STATE_FIELD(vr4300_t, stopped),
    STATE_FIELD(vr4300_t, fault_address),
    STATE_FIELD(vr4300_t, fault_repeats),
    STATE_FIELD(vr4300_t, resumed_cycle),
    STATE_END,
};

void vr4300_create(vr4300_t *cpu, bus_t *virtual_bus, const memory_t *ram, const vr4300_board_t *board) {
    cpu->machine = virtual_bus->machine;
    cpu->processor = machine_add_processor(cpu->machine, "n64", &vr4300_model, cpu, virtual_bus);
    cpu->board = board;
    cpu->ram = ram;
    virtual_bus->fixed_first = (uint32_t)KSEG0;
    virtual_bus->fixed_last = (uint32_t)KSEG0 + 2 * KSEG_SIZE - 1;
    vr4300_allocate_decoded(cpu);
    state_add(&cpu->machine->state, "cpu", &cpu->r, register_fields);
    state_add(&cpu->machine->state, "cpu", cpu, cpu_fields);
    linked_calls_add_state(cpu->processor, &cpu->parked);
    /* The TLB is undefined at power-on. Entries for KSEG0 can never match. */
    for (unsigned i = 0; i < VR4300_TLB_SIZE; i++) cpu->tlb[i].entry_hi = KSEG0 & ENTRY_HI_PAGE;
    cpu->r.cop0.bad_address = cpu->r.cop0.epc = cpu->r.cop0.error_epc = UINT64_MAX;
    vr4300_write_cop0(cpu, COP0_COMPARE, 0);
}

void vr4300_destroy(vr4300_t *cpu) { free(cpu->decoded); }

void vr4300_reset(vr4300_t *cpu) {
    cpu->r.delay = DELAY_NONE;
    cpu->r.jump_target = 0;
    cpu->r.ll_bit = cpu->stopped = false;
    cpu->r.cop0.cause = cpu->r.cop0.wired = cpu->fault_repeats = 0;
    memset(cpu->parked.stacks, 0, sizeof cpu->parked.stacks);
}

bool vr4300_restored(vr4300_t *cpu) {
    cpu->lap.next_look = 0;
    vr4300_forget_mappings(cpu);
    return !cpu->r.gpr[0] && (cpu->r.delay >= DELAY_JUMP || !cpu->r.jump_target);
}

/* COP0 register n has the index FIRST_COP0 + its place in `cop0_numbers`. */
enum { HI = 32, LO, PC, PC64, DELAY_SLOT, FCSR, FIRST_FPR, FIRST_COP0 = FIRST_FPR + 32 };
enum { SHOWN = REGISTER_SHOWN, TRACED = REGISTER_SHOWN | REGISTER_TRACED };

static const uint8_t cop0_numbers[] = {
    COP0_STATUS,   COP0_CAUSE,    COP0_EPC,       COP0_BAD_ADDRESS, COP0_COUNT,      COP0_COMPARE,
    COP0_INDEX,    COP0_RANDOM,   COP0_ENTRY_LO0, COP0_ENTRY_LO1,   COP0_CONTEXT,    COP0_PAGE_MASK,
    COP0_WIRED,    COP0_ENTRY_HI, COP0_PRID,      COP0_CONFIG,      COP0_LL_ADDRESS, COP0_WATCH_LO,
    COP0_WATCH_HI, COP0_XCONTEXT, COP0_TAG_LO,    COP0_ERROR_EPC,
};

/* clang-format off */
#define FPR(n) {"f" #n, NULL, 64, 0}
static const cpu_register_t registers[] = {
    {"zero", "r0", 64, 0}, {"at", "r1", 64, SHOWN}, {"v0", "r2", 64, TRACED}, {"v1", "r3", 64, SHOWN},
    {"a0", "r4", 64, TRACED}, {"a1", "r5", 64, TRACED}, {"a2", "r6", 64, SHOWN}, {"a3", "r7", 64, SHOWN},
    {"t0", "r8", 64, SHOWN}, {"t1", "r9", 64, SHOWN}, {"t2", "r10", 64, SHOWN}, {"t3", "r11", 64, SHOWN},
    {"t4", "r12", 64, SHOWN}, {"t5", "r13", 64, SHOWN}, {"t6", "r14", 64, SHOWN}, {"t7", "r15", 64, SHOWN},
    {"s0", "r16", 64, SHOWN}, {"s1", "r17", 64, SHOWN}, {"s2", "r18", 64, SHOWN}, {"s3", "r19", 64, SHOWN},
    {"s4", "r20", 64, SHOWN}, {"s5", "r21", 64, SHOWN}, {"s6", "r22", 64, SHOWN}, {"s7", "r23", 64, SHOWN},
    {"t8", "r24", 64, SHOWN}, {"t9", "r25", 64, SHOWN}, {"k0", "r26", 64, SHOWN}, {"k1", "r27", 64, SHOWN},
    {"gp", "r28", 64, SHOWN}, {"sp", "r29", 64, TRACED}, {"fp", "r30 s8", 64, SHOWN}, {"ra", "r31", 64, TRACED},
    {"hi", NULL, 64, SHOWN}, {"lo", NULL, 64, SHOWN}, {"pc", NULL, 32, SHOWN}, {"pc64", NULL, 64, 0},
    {"delaySlot", NULL, 1, SHOWN}, {"fcsr", "fcr31 fsr", 32, SHOWN},
    FPR(0), FPR(1), FPR(2), FPR(3), FPR(4), FPR(5), FPR(6), FPR(7), FPR(8), FPR(9), FPR(10),
    FPR(11), FPR(12), FPR(13), FPR(14), FPR(15), FPR(16), FPR(17), FPR(18), FPR(19), FPR(20), FPR(21),
    FPR(22), FPR(23), FPR(24), FPR(25), FPR(26), FPR(27), FPR(28), FPR(29), FPR(30), FPR(31),
    {"status", "sr", 32, SHOWN}, {"cause", NULL, 32, SHOWN}, {"epc", NULL, 64, SHOWN}, {"badVAddr", "bad", 64, SHOWN},
    {"count", NULL, 32, 0}, {"compare", NULL, 32, 0}, {"index", NULL, 32, 0}, {"random", NULL, 32, 0},
    {"entryLo0", NULL, 32, 0}, {"entryLo1", NULL, 32, 0}, {"context", NULL, 64, 0}, {"pageMask", NULL, 32, 0},
    {"wired", NULL, 32, 0}, {"entryHi", NULL, 64, 0}, {"prId", NULL, 32, 0}, {"config", NULL, 32, 0},
    {"llAddr", NULL, 32, 0}, {"watchLo", NULL, 32, 0}, {"watchHi", NULL, 32, 0}, {"xContext", NULL, 64, 0},
    {"tagLo", NULL, 32, 0}, {"errorEpc", NULL, 64, 0},
};
/* clang-format on */
_Static_assert(COUNT_OF(registers) == FIRST_COP0 + COUNT_OF(cop0_numbers), "a row for each register");

static uint64_t get(const void *core, int index) {
    const vr4300_t *cpu = core;
    const vr4300_registers_t *r = &cpu->r;
    if (index >= FIRST_COP0) return vr4300_read_cop0(cpu, cop0_numbers[index - FIRST_COP0]);
    if (index >= FIRST_FPR) return r->fpr[index - FIRST_FPR];
    switch (index) {
    case HI: return r->hi;
    case LO: return r->lo;
    case PC: return (uint32_t)r->pc;
    case PC64: return r->pc;
    case DELAY_SLOT: return r->delay != DELAY_NONE;
    case FCSR: return r->fcsr;
    default: return r->gpr[index];
    }
}

/* Moving pc calls off a jump that is under way, and starts a CPU that a fatal exception has stopped. */
static void set_pc(vr4300_t *cpu, uint64_t pc) {
    if (pc == cpu->r.pc) return;
    cpu->r.pc = pc;
    cpu->r.delay = DELAY_NONE;
    cpu->r.jump_target = 0;
    cpu->stopped = false;
    cpu->next.left = true;
}

static void set(void *core, int index, uint64_t value) {
    vr4300_t *cpu = core;
    vr4300_registers_t *r = &cpu->r;
    if (index >= FIRST_COP0)
        vr4300_write_cop0(cpu, cop0_numbers[index - FIRST_COP0], value);
    else if (index >= FIRST_FPR)
        r->fpr[index - FIRST_FPR] = value;
    else if (index == PC || index == PC64)
        set_pc(cpu, index == PC ? extend32(value) : value);
    else if (index == HI || index == LO)
        *(index == HI ? &r->hi : &r->lo) = value;
    else if (index == FCSR)
        r->fcsr = value & FCSR_WRITABLE;
    else if (index && index < HI)
        r->gpr[index] = value;
}

static int effective_address(const void *core, const uint8_t bytes[CPU_LONGEST_INSTRUCTION], cpu_peek_t peek,
                             void *context, uint32_t *address) {
    (void)peek, (void)context;
    const vr4300_t *cpu = core;
    uint32_t word = mips_word(bytes);
    return mips_effective_address(MIPS_VR4300, word, (uint32_t)cpu->r.gpr[mips_rs(word)], address);
}

static bool in_delay_slot(const void *core) { return get(core, DELAY_SLOT); }

/* Linkers mark VR4300 programs as MIPS III, which GDB calls mips:4000, and it warns of any other name. */
static const gdb_registers_t gdb_registers[] = {
    {"org.gnu.gdb.mips.cpu", 64, "int",
     "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 r13 r14 r15 r16 r17 r18 r19 r20 r21 r22 r23 r24 r25 r26 r27 r28 r29 "
     "r30 "
     "r31"},
    {"org.gnu.gdb.mips.cp0", 64, "int", "status"},
    {"org.gnu.gdb.mips.cpu", 64, "int", "lo hi"},
    {"org.gnu.gdb.mips.cp0", 64, "int", "badvaddr cause"},
    {"org.gnu.gdb.mips.cpu", 64, "int", "pc"},
    {"org.gnu.gdb.mips.fpu", 64, "ieee_double",
     "f0 f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 f13 f14 f15 f16 f17 f18 f19 f20 f21 f22 f23 f24 f25 f26 f27 f28 f29 "
     "f30 "
     "f31"},
    {"org.gnu.gdb.mips.fpu", 64, "int", "fcsr fir"},
    {"org.gnu.gdb.mips.cp0", 64, "int", "epc"},
    {0},
};

const cpu_model_t vr4300_model = {
    .name = "VR4300",
    .registers = registers,
    .register_count = COUNT_OF(registers),
    .pc = PC,
    .stack_pointer = VR4300_SP,
    .flags = FIRST_COP0,
    .pc_wrap = UINT32_MAX,
    .get = get,
    .set = set,
    .decode = mips_decode_vr4300,
    .dialect = &vr4300_dialect,
    .effective_address = effective_address,
    .links_calls = true,
    .in_delay_slot = in_delay_slot,
    .gdb = &(const gdb_architecture_t){"mips:4000", gdb_registers, .traps_before_access = true},
};
