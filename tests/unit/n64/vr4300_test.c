/* Known answers from the VR4300's manual, on both interpreters. */
#include "n64_rig.h"

static int plain(void **state) {
    *state = n64_rig_create("interpreter", "on");
    return 0;
}

static int cached(void **state) {
    n64_t *board = *state = n64_rig_create(NULL, NULL);
    board->cpu.lap.next_look = UINT64_MAX; /* or the search for idle loops would run these short programs plainly */
    return 0;
}

static int finish(void **state) {
    machine_destroy(*state);
    return 0;
}

static unsigned exception_code(const n64_t *board) {
    return board->cpu.r.cop0.status & STATUS_EXL ? board->cpu.r.cop0.cause >> 2 & 31 : 99;
}

static uint64_t vector_reached(const n64_t *board) { return board->cpu.r.pc & ~UINT64_C(7); }

static void arithmetic_has_64_bits(void **state) {
    static const struct {
        unsigned function, sa;
        uint64_t rs, rt, rd;
    } cases[] = {
        {33, 0, 0x7FFFFFFF, 1, 0xFFFFFFFF80000000},         /* ADDU */
        {45, 0, 0x7FFFFFFF, 1, 0x80000000},                 /* DADDU */
        {0, 4, 0, 0x0123456789ABCDEF, 0xFFFFFFFF9ABCDEF0},  /* SLL */
        {2, 4, 0, 0xFFFFFFFF89ABCDEF, 0x089ABCDE},          /* SRL */
        {3, 16, 0, 0x0123456789ABCDEF, 0x456789AB},         /* SRA */
        {63, 4, 0, 0x8123456789ABCDEF, 0xFFFFFFFFF8123456}, /* DSRA32 */
        {22, 0, 100, 0x8123456789ABCDEF, 0x08123456},       /* DSRLV */
        {42, 0, UINT64_MAX, 0, 1},                          /* SLT */
        {43, 0, UINT64_MAX, 0, 0},                          /* SLTU */
    };
    n64_t *board = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        board->cpu.r.gpr[1] = cases[i].rs;
        board->cpu.r.gpr[2] = cases[i].rt;
        n64_rig_run(board, WORDS(R_TYPE(cases[i].function, 3, 1, 2, cases[i].sa)));
        assert_int_equal(board->cpu.r.gpr[3], cases[i].rd);
    }
}

static void products_and_quotients(void **state) {
    static const uint64_t cases[][5] = {
        {24, (uint64_t)-3, 5, UINT64_MAX, (uint64_t)-15},
        {25, UINT64_MAX, UINT64_MAX, (uint64_t)-2, 1},
        {26, (uint64_t)-7, 2, UINT64_MAX, (uint64_t)-3},
        {26, (uint64_t)-7, 0, (uint64_t)-7, 1},
        {26, WIDE(0x80000000), UINT64_MAX, 0, WIDE(0x80000000)},
        {27, 7, 0, 7, UINT64_MAX},
        {28, (uint64_t)-1, 2, UINT64_MAX, (uint64_t)-2},
        {29, UINT64_MAX, 2, 1, (uint64_t)-2},
        {30, (uint64_t)INT64_MIN, UINT64_MAX, 0, (uint64_t)INT64_MIN},
    };
    n64_t *board = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        board->cpu.r.gpr[1] = cases[i][1];
        board->cpu.r.gpr[2] = cases[i][2];
        n64_rig_run(board, WORDS(R_TYPE((unsigned)cases[i][0], 0, 1, 2, 0)));
        assert_int_equal(board->cpu.r.hi, cases[i][3]);
        assert_int_equal(board->cpu.r.lo, cases[i][4]);
    }
}

static void unaligned_loads_and_stores_merge(void **state) {
    n64_t *board = *state;
    n64_rig_put(board, DATA, WORDS(0x00818283, 0x84858687, 0x88898A8B, 0, 0xAAAAAAAA, 0xBBBBBBBB));
    board->cpu.r.gpr[1] = WIDE(DATA);
    n64_rig_run(board, WORDS(I_TYPE(LWL, 2, 1, 1), I_TYPE(LWR, 2, 1, 4), I_TYPE(LDL, 3, 1, 3), I_TYPE(LDR, 3, 1, 10),
                             I_TYPE(SWL, 2, 1, 19), I_TYPE(SWR, 2, 1, 22), I_TYPE(LD, 4, 1, 16), I_TYPE(LH, 5, 1, 2)));
    assert_int_equal(board->cpu.r.gpr[2], 0xFFFFFFFF81828384);
    assert_int_equal(board->cpu.r.gpr[3], 0x838485868788898A);
    assert_int_equal(board->cpu.r.gpr[4], 0xAAAAAA81828384BB);
    assert_int_equal(board->cpu.r.gpr[5], 0xFFFFFFFFFFFF8283);
}

static void a_likely_branch_skips_its_slot(void **state) {
    n64_t *board = *state;
    board->cpu.r.gpr[1] = 1;
    n64_rig_run(board, WORDS(I_TYPE(BEQL, 1, 0, 9), I_TYPE(ORI, 2, 2, 1), I_TYPE(BEQ, 1, 0, 9), I_TYPE(ORI, 2, 2, 2),
                             I_TYPE(BEQL, 0, 0, 2), I_TYPE(ORI, 2, 2, 4), I_TYPE(ORI, 2, 2, 8)));
    assert_int_equal(board->cpu.r.gpr[2], 6);
}

static void an_exception_in_a_slot_restarts_at_the_branch(void **state) {
    n64_t *board = *state;
    board->cpu.r.gpr[1] = 0x7FFFFFFF;
    n64_rig_run(board, WORDS(0, I_TYPE(BNE, 0, 0, 5), I_TYPE(ADDI, 2, 1, 1)));
    assert_int_equal(exception_code(board), EXCEPTION_OVERFLOW);
    assert_int_equal(board->cpu.r.cop0.epc, WIDE(PROGRAM + 4));
    assert_true(board->cpu.r.cop0.cause >> 31);
    assert_int_equal(board->cpu.r.gpr[2], 0);
    assert_int_equal(vector_reached(board), WIDE(0x80000180));
}

static void exceptions_have_their_codes(void **state) {
    static const uint32_t cases[][2] = {
        {12, EXCEPTION_SYSCALL},
        {13, EXCEPTION_BREAKPOINT},
        {52, EXCEPTION_TRAP},
        {54, 99},
        {1, EXCEPTION_RESERVED},
        {I_TYPE(LW, 2, 1, 2), EXCEPTION_ADDRESS_LOAD},
        {I_TYPE(SD, 2, 1, 4), EXCEPTION_ADDRESS_STORE},
        {I_TYPE(SB, 2, 0, 8), EXCEPTION_TLB_STORE},
        {I_TYPE(18, 2, 0, 0), EXCEPTION_UNUSABLE},
    };
    n64_t *board = *state;
    board->cpu.r.gpr[1] = WIDE(DATA);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        n64_rig_run(board, cases[i], 1);
        assert_int_equal(exception_code(board), cases[i][1]);
    }
}

static void the_tlb_maps_and_protects(void **state) {
    n64_t *board = *state;
    vr4300_registers_t *r = &board->cpu.r;
    /* Pages of 16 KB at $00400000: a writable one at $8000 and a read-only one at $10000, for address space 5. */
    r->gpr[1] = 0x00400005;
    r->gpr[2] = 0x8000 >> 6 | 0x1E;
    r->gpr[3] = 0x10000 >> 6 | 0x1A;
    r->gpr[4] = 0x6000;
    r->gpr[5] = 0x00404000;
    n64_rig_put(board, 0x10010, WORDS(1234));
    n64_rig_run(board, WORDS(MTC0(1, 10), MTC0(2, 2), MTC0(3, 3), MTC0(4, 5), TLBWI, I_TYPE(LW, 6, 5, 0x10),
                             I_TYPE(SW, 6, 5, -4), I_TYPE(SW, 6, 5, 0x10)));
    assert_int_equal(mips_word(n64_rig_ram(board, 0xBFFC)), 1234);
    assert_int_equal(exception_code(board), EXCEPTION_TLB_MODIFIED);
    assert_int_equal(machine_peek(&board->machine, board->machine.memories, 0x00404013), 1234 & 255);

    n64_rig_run(board, WORDS(MTC0(0, 10), I_TYPE(LW, 6, 5, 0x10)));
    assert_int_equal(exception_code(board), EXCEPTION_TLB_LOAD);
    assert_int_equal(vector_reached(board), WIDE(0x80000000));
    assert_int_equal(r->cop0.bad_address, 0x00404010);
    assert_int_equal(r->cop0.context, 0x00404010 >> 13 << 4);
    assert_int_equal(r->cop0.entry_hi, 0x00404000);
}

static void the_timer_interrupts_when_count_reaches_compare(void **state) {
    n64_t *board = *state;
    board->cpu.r.gpr[1] = 5000;
    board->cpu.r.gpr[2] = CAUSE_TIMER | STATUS_IE;
    n64_rig_run(board, WORDS(MTC0(0, 9), MTC0(1, 11), MTC0(2, 12)));
    n64_rig_put(board, 0x180, WORDS(MFC0(3, 9), MFC0(4, 13), MTC0(1, 11), MFC0(5, 13), SPIN));
    n64_rig_wait(board, 20000);
    assert_in_range(board->cpu.r.gpr[3], 5000, 5003);
    assert_int_equal(board->cpu.r.gpr[4] & 0xFFFF, CAUSE_TIMER);
    assert_int_equal(board->cpu.r.gpr[5] & 0xFFFF, 0);
}

static void code_that_was_overwritten_runs_anew(void **state) {
    n64_t *board = *state;
    board->cpu.r.gpr[1] = WIDE(PROGRAM);
    board->cpu.r.gpr[2] = I_TYPE(ADDIU, 3, 3, 100);
    board->cpu.r.gpr[4] = 2;
    n64_rig_run(board,
                WORDS(I_TYPE(ADDIU, 3, 3, 1), I_TYPE(ADDIU, 4, 4, -1), I_TYPE(BNE, 4, 0, -3), I_TYPE(SW, 2, 1, 0)));
    assert_int_equal(board->cpu.r.gpr[3], 101);
}

static void a_hopeless_exception_stops_the_cpu_at_its_cause(void **state) {
    n64_t *board = *state;
    n64_rig_put(board, PROGRAM, WORDS(0, I_TYPE(LW, 1, 0, 0)));
    n64_rig_wait(board, 1000);
    assert_true(board->cpu.stopped);
    assert_int_equal(board->cpu.r.pc, WIDE(PROGRAM + 4));

    machine_reset(&board->machine);
    n64_rig_put(board, PROGRAM, WORDS(0, 13));
    n64_rig_put(board, 0x180, WORDS(ERET));
    n64_rig_wait(board, 10000);
    assert_int_equal(machine_timing(&board->machine).activity[0], CPU_STOPPED);

    /* A handler that steps past the instruction is fine, however often it has to. */
    machine_reset(&board->machine);
    n64_rig_put(board, PROGRAM, WORDS(12, I_TYPE(BEQ, 0, 0, -2), 0));
    n64_rig_put(board, 0x180, WORDS(MFC0(26, 14), I_TYPE(ADDIU, 26, 26, 4), MTC0(26, 14), ERET));
    n64_rig_wait(board, 10000);
    assert_false(board->cpu.stopped);
    assert_in_range(board->machine.processors[0].call_depth, 0, 1);
}

#define ON_BOTH(test) \
    cmocka_unit_test_setup_teardown(test, plain, finish), cmocka_unit_test_setup_teardown(test, cached, finish)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(arithmetic_has_64_bits),
        ON_BOTH(products_and_quotients),
        ON_BOTH(unaligned_loads_and_stores_merge),
        ON_BOTH(a_likely_branch_skips_its_slot),
        ON_BOTH(an_exception_in_a_slot_restarts_at_the_branch),
        ON_BOTH(exceptions_have_their_codes),
        ON_BOTH(the_tlb_maps_and_protects),
        ON_BOTH(the_timer_interrupts_when_count_reaches_compare),
        ON_BOTH(code_that_was_overwritten_runs_anew),
        ON_BOTH(a_hopeless_exception_stops_the_cpu_at_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
