#include "support/rig.h"

#include "base/random.h"
#include "cpu/assembler/assembler.h"
#include "cpu/mips/mips.h"

#include <string.h>

extern const cpu_model_t m6502_model, m65c12_model, cpu65816_model, spc700_model, z80_model, vr4300_model, rsp_model;

enum { NARROW = 0x30 };

static instruction_t disassemble(const assembly_request_t *where, const uint8_t *bytes, buffer_t *text) {
    instruction_t instruction;
    where->model->decode(bytes, where->address, where->mode, NULL, &instruction);
    const operand_t *operand = instruction.operands;
    for (const char *letter = instruction.text; *letter; letter++) {
        if (*letter == '%')
            buffer_printf(text, "$%0*X", operand->digits, operand->value);
        else
            buffer_add(text, letter, 1);
        operand += *letter == '%';
    }
    return instruction;
}

/* The text must come back. Returns whether the bytes did too, as they do unless two opcodes read alike. */
static bool round_trip(assembly_request_t request, const uint8_t bytes[CPU_LONGEST_INSTRUCTION]) {
    buffer_t text = {0}, again = {0};
    size_t length = disassemble(&request, bytes, &text).length;
    request.source = buffer_text(&text);
    assembly_t assembly = assembly_make(&request);
    if (assembly.error_count)
        fail_msg("%s %s: %s", request.model->name, request.source, assembly.statements.items->error);
    uint8_t made[CPU_LONGEST_INSTRUCTION] = {0};
    assert_in_range(assembly.bytes.size, 1, length);
    memcpy(made, assembly.bytes.bytes, assembly.bytes.size);
    assert_int_equal(disassemble(&request, made, &again).length, assembly.bytes.size);
    assert_string_equal(buffer_text(&again), request.source);
    bool same = assembly.bytes.size == length && !memcmp(made, bytes, length);
    assembly_free(&assembly);
    buffer_free(&text);
    buffer_free(&again);
    return same;
}

/* Returns how many of a page's 256 opcodes come back as the same bytes, with any operands and with an
 * address that would fit a shorter mode. */
static int page_trip(assembly_request_t request, const char *prefix, size_t opcode_at) {
    uint64_t seed = 1;
    int same = 0;
    for (int opcode = 0; opcode < 256; opcode++) {
        bool all_same = true;
        for (int round = *prefix != 0; round < 2; round++) {
            uint64_t noise = round ? random_next(&seed) : 0x1000u;
            uint8_t bytes[CPU_LONGEST_INSTRUCTION];
            memcpy(bytes, &noise, sizeof bytes);
            for (size_t i = 0; prefix[i]; i++) bytes[i] = prefix[i];
            bytes[opcode_at] = opcode;
            all_same &= round_trip(request, bytes);
        }
        same += all_same;
    }
    return same;
}

static void every_byte_opcode_goes_both_ways(void **state) {
    (void)state;
    /* The rest are further NOPs and JAMs, and a second ANC # and SBC #. */
    assert_int_equal(page_trip((assembly_request_t){&m6502_model, .address = 0xFFF0}, "", 0), 221);
    assert_int_equal(page_trip((assembly_request_t){&m65c12_model, .address = 0x10}, "", 0), 182);
    assert_int_equal(page_trip((assembly_request_t){&spc700_model, .address = 0x200}, "", 0), 256);
    for (int mode = 0; mode <= NARROW; mode += 0x10)
        assert_int_equal(page_trip((assembly_request_t){&cpu65816_model, .address = 0x81FFF0, .mode = mode}, "", 0),
                         256);
    assembly_request_t z80 = {&z80_model, .address = 0x4000};
    assert_in_range(page_trip(z80, "", 0), 252, 256); /* four are prefixes */
    assert_int_equal(page_trip(z80, "\xCB", 1), 256);
    assert_int_equal(page_trip(z80, "\xED", 1), 58);
    assert_int_equal(page_trip(z80, "\xDD", 1), 85);
    assert_int_equal(page_trip(z80, "\xFD\xCB", 3), 200);
}

static void every_mips_row_goes_both_ways(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (size_t i = 0; i < mips_opcode_count; i++) {
        for (int round = 0; round < 8; round++) {
            const mips_opcode_t *row = &mips_opcodes[i];
            bool rsp = row->cpus == MIPS_RSP || (row->cpus == MIPS_BOTH && round % 2);
            uint64_t bytes = __builtin_bswap32(row->match | (round ? random_next(&seed) & ~row->mask : 0));
            assembly_request_t request = {rsp ? &rsp_model : &vr4300_model, .address = rsp ? 0x1FF0 : 0x80001000};
            assert_true(round_trip(request, (const uint8_t *)&bytes) || round);
        }
    }
}

static void check(const cpu_model_t *model, const char *source, const char *expected) {
    assembly_t assembly = assembly_make(
        &(assembly_request_t){model, source, model == &vr4300_model ? 0x80001000 : 0x1000, .mode = NARROW});
    buffer_t outcome = {0};
    for (size_t i = 0; i < assembly.statements.count; i++) {
        const assembly_statement_t *statement = &assembly.statements.items[i];
        if (statement->error) buffer_printf(&outcome, "%d: %s ", statement->line, statement->error);
    }
    for (size_t i = 0; !assembly.error_count && i < assembly.bytes.size; i++)
        buffer_printf(&outcome, "%02X", assembly.bytes.bytes[i]);
    if (assembly.error_count ? !strstr(buffer_text(&outcome), expected) : strcmp(buffer_text(&outcome), expected) != 0)
        fail_msg("%s gives %s, not %s", source, buffer_text(&outcome), expected);
    buffer_free(&outcome);
    assembly_free(&assembly);
}

static void the_spellings_of_other_assemblers(void **state) {
    (void)state;
    check(&m6502_model, "lda v\nlda a:v\nlda v.w\nlda $0010\nv = 16", "A510AD1000AD1000AD1000");
    check(&m6502_model, "-: dex\n bne -\n beq +\n nop\n+ asl", "CAD0FDF001EA0A");
    check(&m6502_model, "nop : lda #';' ; comment\r\nlda (2+3)*4,x", "EAA93BB514");
    check(&m65c12_model, "lda (2)\nina\njmp (2,x)", "B2021A7C0200");
    check(&cpu65816_model, "rep #$20\nlda #1\nldx #1\nlda.b #1\n.index 16\nldy #-1", "C220A90100A201A901A0FFFF");
    check(&cpu65816_model, "lda.l 2\nlda 7E:0010\nlda.w $7E2000\njmp $818000\njsr.l 2",
          "AF020000AF10007EAD00205C00808122020000");
    check(&cpu65816_model, "mvn $7E2000,$7F0000\nmvp #1,#2\npea #2\nbrk", "547F7E440201F4020000");
    check(&spc700_model, "mov a,n+1+x\nmov a,$200+x\ncall 2\nset1 n.3\nmov1 c,$1234.7\nn = 2",
          "F403F500023F02006202AA34F2");
    check(&z80_model, "sub a,b\nadd 1\nld a,(ix)\nld (iy-2+1),#FF\nex af,af' ; '\nld hl,-1",
          "90C601DD7E00FD36FFFF0821FFFF");
    check(&z80_model, ".db :here, \"a\\n\", 'b'+$80\nhere: .dsb 2, 7\n.align 4", "00610AE207070000");
    check(&vr4300_model, "li t0,1; addu t0,$t1,$10 # both\nsubu sp,8", "24080001012A402127BDFFF8");
    check(&rsp_model, "lqv $v1,$10\nvadd v01,v02,v03[1q]\nla t0,*", "C80120014A63105024081008");
}

static void errors_name_their_line_and_cause(void **state) {
    (void)state;
    check(&m6502_model, "bne far\n.res 128\nfar:", "1: The branch is out of range: its target is 128 bytes");
    check(&m6502_model, "\nlda #256", "2: The value 256 ($100) is too large");
    check(&m6502_model, "lda ($100),y", "1: The address $100 is too large");
    check(&m6502_model, "stx 2,x", "1: STX has no such mode. Use one such as: STX $nn; STX $nnnn; STX $nn,Y.");
    check(&m6502_model, "nop\nrst", "2: 'rst' is no directive, and no instruction");
    check(&m6502_model, "jmp nowhere", "1: There is no label 'nowhere'");
    check(&m6502_model, "here: nop\nhere: nop", "2: here is defined on line 1");
    check(&m6502_model, "lda #1/0", "1: This divides by zero");
    check(&m6502_model, ".res 1-(end-*)\nend:", "2: This value never settles");
    check(&m6502_model, ".res 65536\nnop", "2: One call makes at most");
    check(&m6502_model, "lda #1|1^1&1+1*(1|1^1&1+1*(1", "1: LDA has no such mode");
    check(&m6502_model, ".org $2000", "1: The code has reached $1000");
    check(&cpu65816_model, "lda #$1234", "1: $1234 is too large: the register has 8 bits");
    check(&cpu65816_model, "jsr 01:8000", "1: The target $018000 is in another bank");
    check(&z80_model, "ld b,(2)", "1: LD has no such mode");
    check(&z80_model, "ld a,(ix+128)", "1: The value 128");
    check(&vr4300_model, "j $A0001000", "1: The target $A0001000 is outside");
    check(&vr4300_model, "b *+$20004", "1: The branch is out of range");
    check(&vr4300_model, "lw t0,$8000(sp)", "1: The value 32768");
    check(&vr4300_model, "addu t0", "1: ADDU has no such mode. Write ADDU rd,rs,rt.");
    check(&rsp_model, "lqv v01,8(t0)", "1: The offset 8 is not a multiple of 16");
}

static void any_text_gives_bytes_or_errors(void **state) {
    (void)state;
    static const char *const pieces[] = {"lda ",    "ld ",
                                         "mov ",    "li ",
                                         "lw ",     "beq ",
                                         "sub ",    ".db ",
                                         ".align ", "a",
                                         "t0",      "x",
                                         "q",       "(",
                                         ")",       ",",
                                         "+",       "-",
                                         "*",       "/",
                                         "<<",      ":",
                                         " : ",     "=",
                                         "#",       "$",
                                         "%",       "'",
                                         "\"",      "\\",
                                         ".",       "1",
                                         "1f",      "$8000000000000000",
                                         "\n",      "\n",
                                         ";",       "\xC3"};
    static const cpu_model_t *const models[] = {&cpu65816_model, &spc700_model, &z80_model, &vr4300_model, &rsp_model};
    uint64_t seed = 1;
    for (int round = 0; round < 30; round++) {
        buffer_t source = {0};
        for (int i = 0; i < 1000; i++) {
            if (i % 6 == 0) buffer_printf(&source, "\n%s", pieces[random_below(&seed, 9)]);
            buffer_add_text(&source, pieces[random_below(&seed, COUNT_OF(pieces))]);
        }
        assembly_t assembly =
            assembly_make(&(assembly_request_t){.model = models[round % COUNT_OF(models)], buffer_text(&source)});
        assert_in_range(assembly.error_count, 1, assembly.statements.count);
        assembly_free(&assembly);
        buffer_free(&source);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_byte_opcode_goes_both_ways),  cmocka_unit_test(every_mips_row_goes_both_ways),
        cmocka_unit_test(the_spellings_of_other_assemblers), cmocka_unit_test(errors_name_their_line_and_cause),
        cmocka_unit_test(any_text_gives_bytes_or_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
