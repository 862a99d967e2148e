/* The RSP as the tools see it: registers and saved fields. */
#include "cpu/rsp/rsp_core.h"

#include "cpu/assembler/dialect.h"

#include <stdio.h>

enum { PC, FIRST_GPR, VCO = FIRST_GPR + 32, VCC, VCE, HALTED, FIRST_VECTOR };

/* clang-format off */
#define GPR(number, name) {name, "r" #number, 32, REGISTER_SHOWN}
#define TRACED(number, name) {name, "r" #number, 32, REGISTER_SHOWN | REGISTER_TRACED}
#define HALVES(name) {"v" name "High", NULL, 64, 0}, {"v" name "Low", NULL, 64, 0}
#define TEN_VECTORS(tens) HALVES(tens "0"), HALVES(tens "1"), HALVES(tens "2"), HALVES(tens "3"), HALVES(tens "4"), \
                          HALVES(tens "5"), HALVES(tens "6"), HALVES(tens "7"), HALVES(tens "8"), HALVES(tens "9")
static const cpu_register_t registers[] = {
    [PC] = {"pc", NULL, 16, REGISTER_SHOWN},
    {"zero", "r0", 32, 0}, GPR(1, "at"), TRACED(2, "v0"), TRACED(3, "v1"),
    TRACED(4, "a0"), TRACED(5, "a1"), GPR(6, "a2"), GPR(7, "a3"),
    TRACED(8, "t0"), TRACED(9, "t1"), GPR(10, "t2"), GPR(11, "t3"),
    GPR(12, "t4"), GPR(13, "t5"), GPR(14, "t6"), GPR(15, "t7"),
    GPR(16, "s0"), GPR(17, "s1"), GPR(18, "s2"), GPR(19, "s3"),
    GPR(20, "s4"), GPR(21, "s5"), GPR(22, "s6"), GPR(23, "s7"),
    GPR(24, "t8"), GPR(25, "t9"), GPR(26, "k0"), GPR(27, "k1"),
    GPR(28, "gp"), GPR(29, "sp"), {"fp", "r30 s8", 32, REGISTER_SHOWN}, TRACED(31, "ra"),
    [VCO] = {"vco", NULL, 16, REGISTER_SHOWN},
    [VCC] = {"vcc", NULL, 16, REGISTER_SHOWN},
    [VCE] = {"vce", NULL, 8, REGISTER_SHOWN},
    [HALTED] = {"halted", NULL, 1, REGISTER_SHOWN},
    [FIRST_VECTOR] = TEN_VECTORS("0"), TEN_VECTORS("1"), TEN_VECTORS("2"), HALVES("30"), HALVES("31"),
};
/* clang-format on */

static uint64_t get_register(const void *core, int index) {
    const rsp_t *rsp = core;
    if (index == PC) return MIPS_RSP_IMEM | rsp->pc;
    if (index < VCO) return rsp->gpr[index - FIRST_GPR];
    if (index <= VCE) return rsp_control(rsp, index - VCO);
    if (index == HALTED) return rsp->halted;
    uint64_t value = 0;
    for (int i = 0; i < 4; i++) value = value << 16 | rsp->vectors[(index - FIRST_VECTOR) * 4 + i];
    return value;
}

static void set_register(void *core, int index, uint64_t value) {
    rsp_t *rsp = core;
    if (index == PC) {
        if ((value & RSP_PC_MASK) != rsp->pc) rsp_set_pc(rsp, value);
    } else if (index < VCO) {
        rsp_set_gpr(rsp, index - FIRST_GPR, value);
    } else if (index <= VCE) {
        rsp_set_control(rsp, index - VCO, value);
    } else if (index == HALTED) {
        rsp->owner->write(rsp, RSP_COP0_STATUS, value ? 2 : 1);
    } else if (index >= FIRST_VECTOR) {
        for (int i = 0; i < 4; i++) rsp->vectors[(index - FIRST_VECTOR) * 4 + i] = value >> (48 - 16 * i);
    }
}

static int effective_address(const void *core, const uint8_t bytes[CPU_LONGEST_INSTRUCTION], cpu_peek_t peek,
                             void *context, uint32_t *address) {
    (void)peek, (void)context;
    const rsp_t *rsp = core;
    uint32_t word = mips_word(bytes);
    return mips_effective_address(MIPS_RSP, word, rsp->gpr[mips_rs(word)], address);
}

static bool in_delay_slot(const void *core) { return ((const rsp_t *)core)->jump_kind != RSP_NO_JUMP; }

const cpu_model_t rsp_model = {
    .name = "rsp",
    .registers = registers,
    .register_count = COUNT_OF(registers),
    .pc = PC,
    .stack_pointer = FIRST_GPR + 29,
    .flags = -1,
    .pc_wrap = RSP_ADDRESS_MASK,
    .get = get_register,
    .set = set_register,
    .decode = mips_decode_rsp,
    .dialect = &rsp_dialect,
    .effective_address = effective_address,
    .links_calls = true,
    .in_delay_slot = in_delay_slot,
};

static void describe_lanes(report_t *report, const char *name, const uint16_t *lanes) {
    report_format(report, name, "%04X %04X %04X %04X %04X %04X %04X %04X", lanes[0], lanes[1], lanes[2], lanes[3],
                  lanes[4], lanes[5], lanes[6], lanes[7]);
}

void rsp_describe_vectors(const rsp_t *rsp, report_t *report) {
    for (size_t i = 0; i < 32; i++) {
        char name[4];
        snprintf(name, sizeof name, "v%02zu", i);
        describe_lanes(report, name, rsp->vectors + i * RSP_LANES);
    }
    describe_lanes(report, "accumulatorHigh", rsp->accumulator_high);
    describe_lanes(report, "accumulatorMiddle", rsp->accumulator_middle);
    describe_lanes(report, "accumulatorLow", rsp->accumulator_low);
    report_int(report, "divideIn", rsp->divide_in);
    report_bool(report, "divideInLoaded", rsp->divide_in_loaded);
    report_int(report, "divideOut", rsp->divide_out);
}

const state_field_t rsp_fields[] = {
    STATE_FIELD(rsp_t, vectors),
    STATE_FIELD(rsp_t, accumulator_high),
    STATE_FIELD(rsp_t, accumulator_middle),
    STATE_FIELD(rsp_t, accumulator_low),
    STATE_FIELD(rsp_t, carry),
    STATE_FIELD(rsp_t, not_equal),
    STATE_FIELD(rsp_t, compare),
    STATE_FIELD(rsp_t, clip),
    STATE_FIELD(rsp_t, extension),
    STATE_FIELD(rsp_t, gpr),
    STATE_INDEX(rsp_t, pc, RSP_PC_MASK),
    STATE_INDEX(rsp_t, next_pc, RSP_PC_MASK),
    STATE_FIELD(rsp_t, divide_in),
    STATE_FIELD(rsp_t, divide_out),
    STATE_FIELD(rsp_t, divide_in_loaded),
    STATE_FIELD(rsp_t, halted),
    STATE_FIELD(rsp_t, single_step),
    STATE_FIELD(rsp_t, cycle),
    STATE_FIELD(rsp_t, limit),
    STATE_INDEX(rsp_t, jump_kind, RSP_CALL),
    STATE_INDEX(rsp_t, jump_address, RSP_PC_MASK),
    STATE_END,
};
