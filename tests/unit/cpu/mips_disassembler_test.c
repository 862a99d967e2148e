#include "support/rig.h"

#include "base/random.h"
#include "cpu/mips/mips.h"

#include <string.h>

static instruction_t decode(mips_cpu_t cpu, uint32_t word) {
    uint8_t bytes[CPU_LONGEST_INSTRUCTION] = {word >> 24, word >> 16, word >> 8, word};
    instruction_t instruction;
    (cpu == MIPS_RSP ? mips_decode_rsp : mips_decode_vr4300)(bytes, cpu == MIPS_RSP ? 0x1FF0 : 0x80001000, 0, NULL,
                                                             &instruction);
    return instruction;
}

static void words_read_as_the_manuals_write_them(void **state) {
    (void)state;
    static const struct {
        const char *text;
        uint32_t word, operand;
        mips_cpu_t cpu;
        instruction_flow_t flow;
    } cases[] = {
        {"NOP", 0, 0, MIPS_VR4300, FLOW_NEXT},
        {"ADDIU SP,SP,-%", 0x27BDFFE0, 0x20, MIPS_VR4300, FLOW_NEXT},
        {"SD RA,%(SP)", 0xFFBF0018, 0x18, MIPS_VR4300, FLOW_NEXT},
        {"DSRA32 V0,V1,31", 0x000317FF, 0, MIPS_VR4300, FLOW_NEXT},
        {"JAL %", 0x0C000500, 0x80001400, MIPS_VR4300, FLOW_CALL},
        {"BNEZ T0,%", 0x1500FFFE, 0x80000FFC, MIPS_VR4300, FLOW_BRANCH},
        {"JR RA", 0x03E00008, 0, MIPS_VR4300, FLOW_RETURN},
        {"JR K0", 0x03400008, 0, MIPS_VR4300, FLOW_JUMP},
        {"MTC0 T0,STATUS", 0x40886000, 0, MIPS_VR4300, FLOW_NEXT},
        {"C.LT.D F2,F12", 0x462C103C, 0, MIPS_VR4300, FLOW_NEXT},
        {"CVT.S.W F0,F4", 0x46802020, 0, MIPS_VR4300, FLOW_NEXT},
        {".WORD %", 0x70000000, 0x70000000, MIPS_VR4300, FLOW_NEXT},
        {".WORD %", 0x00430018, 0x00430018, MIPS_RSP, FLOW_NEXT}, /* it has no MULT */
        {"B %", 0x10000005, 0x1008, MIPS_RSP, FLOW_JUMP},
        {"MFC0 T0,SP_DMA_BUSY", 0x40083000, 0, MIPS_RSP, FLOW_NEXT},
        {"VMADH V01,V02,V31[1H]", 0x4ABF104F, 0, MIPS_RSP, FLOW_NEXT},
        {"VRCP V01[5],V04[2]", 0x4B442870, 0, MIPS_RSP, FLOW_NEXT},
        {"LDV V09[8],-%(AT)", 0xC8291C7E, 16, MIPS_RSP, FLOW_NEXT},
        {"CFC2 T0,VCC", 0x48480800, 0, MIPS_RSP, FLOW_NEXT},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        instruction_t instruction = decode(cases[i].cpu, cases[i].word);
        assert_string_equal(instruction.text, cases[i].text);
        assert_int_equal(instruction.operands[0].value, cases[i].operand);
        assert_int_equal(instruction.flow, cases[i].flow);
    }
}

static void every_row_is_found_and_its_text_fits(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (size_t i = 0; i < mips_opcode_count; i++) {
        const mips_opcode_t *opcode = &mips_opcodes[i];
        mips_cpu_t cpu = opcode->cpus & MIPS_RSP ? MIPS_RSP : MIPS_VR4300;
        int found = 0;
        for (int round = 0; round < 200; round++) {
            /* Register 0 has the longest name. */
            uint32_t fields = random_next(&seed) & (round & 1 ? 0xFFFFFFFF : 0x87FF);
            uint32_t word = opcode->match | (fields & ~opcode->mask);
            instruction_t instruction = decode(cpu, word);
            assert_non_null(memchr(instruction.text, 0, sizeof instruction.text));
            found += mips_find_opcode(cpu, word) == opcode;
        }
        if (!found) fail_msg("row %zu, %s, is out of order", i, opcode->name);
    }
}

static void effective_addresses_cover_the_bytes_touched(void **state) {
    (void)state;
    uint32_t address;
    assert_int_equal(mips_effective_address(MIPS_VR4300, 0x8828FFFF /* LWL T0,-1(AT) */, 0x80000108, &address), 4);
    assert_int_equal(address, 0x80000104);
    assert_int_equal(mips_effective_address(MIPS_RSP, 0xC8291C7E /* LDV -16(AT) */, 3, &address), 8);
    assert_int_equal(address, 0xFF3);
    assert_int_equal(mips_effective_address(MIPS_VR4300, 0x27BDFFE0, 0, &address), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_read_as_the_manuals_write_them),
        cmocka_unit_test(every_row_is_found_and_its_text_fits),
        cmocka_unit_test(effective_addresses_cover_the_bytes_touched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
