/* The RSP's scalar unit, loads and stores, and run loop. */
#include "support/rig.h"

#include "base/random.h"
#include "support/rsp_rig.h"

#include <string.h>

static int create(void **state) {
    rsp_rig_t *rig = *state = rsp_rig_create();
    for (int i = 0; i < RSP_MEMORY_SIZE; i++) rig->dmem->bytes[i] = i;
    return 0;
}

static int destroy(void **state) {
    machine_destroy(*state);
    return 0;
}

static void scalar_accesses_wrap_and_need_no_alignment(void **state) {
    rsp_rig_t *rig = *state;
    rsp_rig_execute(rig, rsp_immediate("LW", 2, 0, -2));
    assert_int_equal(rig->rsp.gpr[2], 0xFEFF0001);
    rsp_rig_execute(rig, rsp_immediate("LH", 3, 2, 0x80));
    assert_int_equal(rig->rsp.gpr[3], 0xFFFF8182);
    rsp_rig_execute(rig, rsp_immediate("SW", 2, 0, 0x1FFF));
    assert_int_equal(rig->dmem->bytes[0xFFF], 0xFE);
    assert_memory_equal(rig->dmem->bytes, "\xFF\x00\x01\x03", 4);
    rsp_rig_execute(rig, rsp_immediate("LBU", 0, 0, 5));
    assert_int_equal(rig->rsp.gpr[0], 0);
}

static void calls_run_their_delay_slots_and_return_through_any_register(void **state) {
    rsp_rig_t *rig = *state;
    const processor_t *cpu = rig->rsp.processor;
    uint32_t program[] = {
        rsp_opcode("JAL") | 0x04001010 >> 2, rsp_immediate("ADDI", 2, 0, 1), RSP_BREAK, 0,
        rsp_immediate("ADDI", 3, 31, 0),     rsp_opcode("JAL") | 0x1C >> 2,  0,         rsp_opcode("JR") | 3 << 21,
        rsp_immediate("ADDI", 2, 2, 0x10)};
    rsp_rig_start(rig, program, COUNT_OF(program));
    rsp_rig_run(rig, 1);
    assert_true(processor_in_delay_slot(cpu));
    rsp_rig_run(rig, 4);
    assert_int_equal(processor_call_depth(cpu), 2);
    assert_int_equal(cpu->calls[0].from, 0x1000);
    assert_int_equal(cpu->calls[0].to, 0x1010);
    rsp_rig_run(rig, 100);
    assert_true(rig->rsp.halted);
    assert_int_equal(processor_pc(cpu), 0x100C);
    assert_int_equal(rig->rsp.gpr[2], 0x11);
    assert_int_equal(rig->rsp.gpr[3], 8);
    assert_int_equal(processor_call_depth(cpu), 0);
    assert_int_equal(cpu->instructions, 8);
}

static void expect_load(rsp_rig_t *rig, const char *name, unsigned element, uint32_t address, uint64_t high,
                        uint64_t low) {
    memset(rig->rsp.vectors, 0xEE, sizeof rig->rsp.vectors);
    rig->rsp.gpr[1] = address;
    rsp_rig_execute(rig, rsp_transfer(name, 9, element));
    assert_int_equal(rsp_rig_register(rig, "v09High"), high);
    assert_int_equal(rsp_rig_register(rig, "v09Low"), low);
}

static void vector_loads_stop_at_the_end_of_the_register(void **state) {
    expect_load(*state, "LBV", 3, 0x21, 0xEEEEEE21EEEEEEEE, 0xEEEEEEEEEEEEEEEE);
    expect_load(*state, "LLV", 13, 0x21, 0xEEEEEEEEEEEEEEEE, 0xEEEEEEEEEE212223);
    expect_load(*state, "LDV", 0, 0xFFD, 0xFDFEFF0001020304, 0xEEEEEEEEEEEEEEEE);
    expect_load(*state, "LQV", 4, 0x28, 0xEEEEEEEE28292A2B, 0x2C2D2E2FEEEEEEEE);
    expect_load(*state, "LRV", 4, 0x38, 0xEEEEEEEEEEEEEEEE, 0xEEEEEEEE30313233);
    expect_load(*state, "LPV", 0, 0x23, 0x2300240025002600, 0x2700280029002A00);
    expect_load(*state, "LUV", 2, 0x20, 0x1700178010001080, 0x1100118012001280);
    expect_load(*state, "LHV", 0, 0x22, 0x1100120013001400, 0x1500160017001000);
    expect_load(*state, "LFV", 8, 0x20, 0xEEEEEEEEEEEEEEEE, 0x1000120014001600);
    expect_load(*state, "LTV", 0, 0x20, 0xEEEE2223EEEEEEEE, 0xEEEEEEEEEEEEEEEE);
    expect_load(*state, "LWV", 0, 0x20, 0xEEEEEEEEEEEEEEEE, 0xEEEEEEEEEEEEEEEE);
}

/* Register 8 holds the letters from 'a'; the others of its group hold their last digit. */
static void expect_store(rsp_rig_t *rig, const char *name, unsigned element, uint32_t offset, const char *text) {
    for (int i = 0; i < 64; i++) rig->rsp.vectors[64 + i] = i < 8 ? 0x6162 + 0x0202 * i : 0x0101 * ('0' + i / 8);
    memset(rig->dmem->bytes, '.', 16);
    rig->rsp.gpr[1] = offset;
    rsp_rig_execute(rig, rsp_transfer(name, 8, element));
    assert_memory_equal(rig->dmem->bytes, text, 16);
}

static void vector_stores_wrap_around_the_register(void **state) {
    expect_store(*state, "SLV", 15, 1, ".pabc...........");
    expect_store(*state, "SDV", 0, 0xFFD, "defgh...........");
    expect_store(*state, "SQV", 4, 8, "........efghijkl");
    expect_store(*state, "SRV", 4, 8, "mnopabcd........");
    expect_store(*state, "SPV", 0, 2, "..acegikmo......");
    expect_store(*state, "SUV", 8, 2, "..acegikmo......");
    expect_store(*state, "SHV", 0, 1, ".\xC2.\xC6.\xCA.\xCE.\xD2.\xD6.\xDA.\xDE");
    expect_store(*state, "SFV", 1, 0, "\xDA...\xDE...\xD2...\xD6...");
    expect_store(*state, "SFV", 2, 0, "\0...\0...\0...\0...");
    expect_store(*state, "SWV", 1, 3, "opabcdefghijklmn");
    expect_store(*state, "STV", 2, 0, "11223344556677op");
}

static void polling_is_skipped_but_counted(void **state) {
    rsp_rig_t *rig = *state;
    uint32_t program[] = {rsp_opcode("MFC0") | 2 << 16 | 4 << 11, rsp_immediate("BEQ", 0, 2, -2), 0, RSP_BREAK};
    rsp_rig_start(rig, program, COUNT_OF(program));
    rsp_rig_run(rig, 3000001);
    assert_in_range(rig->cop0_reads, 2, 4);
    assert_int_equal(rig->rsp.processor->instructions, 3000001);
    assert_int_equal(rig->rsp.pc, 4);
    rig->cop0[4] = 1;
    rsp_rig_run(rig, 1000);
    assert_true(rig->rsp.halted);
    assert_int_equal(rig->rsp.cycle, 3000007);
}

/* Mostly real instructions, with few registers and short branches so that loops form. */
static uint32_t random_instruction(uint64_t *seed) {
    for (;;) {
        const mips_opcode_t *opcode = &mips_opcodes[random_below(seed, mips_opcode_count)];
        uint32_t bits = random_next(seed);
        if (!random_below(seed, 200)) return bits;
        if (!random_below(seed, 40)) return rsp_immediate("BNE", bits & 3, bits >> 2 & 3, (int)(bits >> 4 & 7) - 5);
        if ((opcode->cpus & MIPS_RSP) && opcode->match != RSP_BREAK) return opcode->match | (bits & ~opcode->mask);
    }
}

static void count_access(void *count, access_t *access) {
    const processor_t *cpu = access->cpu;
    uint8_t bytes[CPU_LONGEST_INSTRUCTION];
    processor_fetch(cpu, cpu->instruction_address, bytes);
    assert_true(mips_find_opcode(MIPS_RSP, mips_word(bytes))->size);
    *(uint64_t *)count += cpu->instructions;
}

static void fast_plain_and_watched_runs_agree(void **state) {
    (void)state;
    static const probe_listener_t listener = {.access = count_access};
    uint64_t seed = 1, heard[3] = {0};
    rsp_rig_t *rigs[3] = {rsp_rig_create(), rsp_rig_create(), rsp_rig_create()};
    rigs[2]->rsp.plain = true;
    for (int i = 1; i < 3; i++) {
        rigs[i]->machine.listener = &listener;
        rigs[i]->machine.listener_context = &heard[i];
        probe_watch(rigs[i]->dmem, 0, RSP_MEMORY_SIZE - 1, FLAG_WATCH_READ | FLAG_WATCH_WRITE);
        probe_start_code_log(&rigs[i]->machine);
    }
    for (int round = 0; round < 150; round++) {
        uint32_t program[RSP_WORDS];
        uint64_t data = random_next(&seed);
        for (int i = 0; i < RSP_WORDS; i++) program[i] = random_instruction(&seed);
        for (int i = 0; i < 3; i++) {
            uint64_t noise = data;
            for (int at = 0; at < RSP_MEMORY_SIZE; at++) rigs[i]->dmem->bytes[at] = random_next(&noise);
            rsp_rig_start(rigs[i], program, RSP_WORDS);
            for (int slices = 1 + i * i; slices > 0; slices--) rsp_rig_run(rigs[i], 2000 / (1 + i * i));
            assert_int_equal(state_hash(&rigs[i]->machine.state), state_hash(&rigs[0]->machine.state));
            assert_int_equal(rigs[i]->rsp.processor->instructions, rigs[0]->rsp.processor->instructions);
        }
    }
    assert_true(heard[1] > 0 && heard[1] == heard[2]);
    assert_memory_equal(rigs[1]->imem->log, rigs[2]->imem->log, RSP_MEMORY_SIZE);
    for (int i = 0; i < 3; i++) machine_destroy(&rigs[i]->machine);
}

#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, create, destroy)

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(scalar_accesses_wrap_and_need_no_alignment),
        RIG_TEST(calls_run_their_delay_slots_and_return_through_any_register),
        RIG_TEST(vector_loads_stop_at_the_end_of_the_register),
        RIG_TEST(vector_stores_wrap_around_the_register),
        RIG_TEST(polling_is_skipped_but_counted),
        cmocka_unit_test(fast_plain_and_watched_runs_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
