#include "debug/zxtl.h"

#include <stdio.h>
#include <string.h>

enum { CYCLE_COLUMN_LIMIT = 10000000, LONGEST_START = 80 };

const char *const zxtl_header[] = {
    "ZXTL V0001, ZX84 Emulator, JUMPS ADDRESS CYCLES MEM4 DISASSEMBLY REGS",
    "J   Cycle Addr. +0 +1 +2 +3 DISASSEMBLY          A  F  B  C  D  E  H  L  XH XL YH YL SP   PC   W  Z  I  R",
};

bool zxtl_suits(const processor_t *cpu) { return !strcmp(cpu->model->name, "z80"); }

void zxtl_begin(zxtl_t *zxtl, const processor_t *cpu, uint32_t address) {
    decoded_t *last = &zxtl->instruction;
    zxtl->reached_by_jump =
        zxtl->has_predecessor && address != processor_advance(cpu, last->address, last->instruction.length);
    zxtl->begun = zxtl->has_predecessor = true;
    disassembly_decode_next(cpu, address, last);
}

static char *put_register(char *out, const processor_t *cpu, const char *name, bool as_bytes) {
    uint64_t value = cpu->model->get(cpu->core, processor_find_register(cpu, name));
    *out++ = ' ';
    if (!name[1]) return put_hex_digits(out, value, 2);
    out = put_hex_digits(out, value >> 8, 2);
    if (as_bytes) *out++ = ' ';
    return put_hex_digits(out, value, 2);
}

char *zxtl_finish(zxtl_t *zxtl, char *out) {
    static const struct {
        const char *name;
        bool as_bytes;
    } columns[] = {{"af", true},  {"bc", true},  {"de", true}, {"hl", true}, {"ix", true}, {"iy", true},
                   {"sp", false}, {"pc", false}, {"wz", true}, {"i", true},  {"r", true}};
    const decoded_t *decoded = &zxtl->instruction;
    const processor_t *cpu = decoded->cpu;
    const uint8_t *bytes = decoded->bytes;
    char text[DISASSEMBLY_TEXT_SIZE];
    disassembly_text(decoded, NULL, text);
    unsigned cycle = processor_cycles(cpu) % CYCLE_COLUMN_LIMIT;
    out += snprintf(out, LONGEST_START, "%c %7u %5u %02X %02X %02X %02X %-20.20s", zxtl->reached_by_jump ? '*' : ' ',
                    cycle, decoded->address, bytes[0], bytes[1], bytes[2], bytes[3], text);
    for (size_t i = 0; i < COUNT_OF(columns); i++) out = put_register(out, cpu, columns[i].name, columns[i].as_bytes);
    zxtl->begun = false;
    return out;
}
