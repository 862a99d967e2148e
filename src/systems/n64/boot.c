/* Booting with no PIF ROM: the machine starts as that ROM leaves it, at the cartridge's own boot code in DMEM. */
#include "cpu/mips/mips.h"
#include "systems/n64/n64.h"

enum { T3 = 11, S3_DISK = 19, S4_TELEVISION, S5_RESET, S6_SEED, S7_VERSION };
enum { USUAL_SEED = 0x3F, SEED_OF_6105 = 0x91, BOOT_STATUS = 0x34000000, BOOT_CONFIG = 0x8003 };
/* Where boot code leaves its findings for the program, in RDRAM. */
enum {
    OS_TV_TYPE = 0x300,
    OS_ROM_BASE = 0x308,
    OS_RESET_TYPE = 0x30C,
    OS_MEM_SIZE = 0x318,
    OS_MEM_SIZE_6105 = 0x3F0,
    PROGRAM_START = 0x400
};
enum { ENTRY = 8, PROGRAM_SIZE = 1 << 20, VECTORS_END = 0x200, OPCODE_BNE = 5 };
#define KSEG1 UINT64_C(0xFFFFFFFFA0000000)

static bool all_zero(const uint8_t *bytes, size_t size) { return !bytes[0] && !memcmp(bytes, bytes + 1, size - 1); }

/* For an image that was built with no boot code: what Nintendo's would do. */
static void load_program(n64_t *board, bool by_reset_button) {
    const uint8_t *rom = board->cartridge.rom->bytes;
    uint32_t entry = mips_word(rom + ENTRY), address = entry % N64_RDRAM_MOST;
    if (address < board->rdram_size)
        memcpy(board->rdram + address, rom + N64_BOOT_END, MIN(PROGRAM_SIZE, board->rdram_size - address));
    n64_put_word(board->rdram + OS_TV_TYPE, !board->pal);
    n64_put_word(board->rdram + OS_ROM_BASE, (uint32_t)KSEG1 + N64_ROM);
    n64_put_word(board->rdram + OS_RESET_TYPE, by_reset_button);
    board->cpu.r.pc = (uint64_t)(int64_t)(int32_t)entry;
}

void n64_boot(n64_t *board, bool by_reset_button) {
    /* The 6105's boot code deciphers a program for the RSP with the first words that the PIF's leaves in IMEM. */
    static const uint32_t imem_key[] = {0x3C0DBFC0, 0x8DA807FC, 0x25AD07C0, 0x31080080,
                                        0x5500FFFC, 0x3C0DBFC0, 0x8DA80024, 0x3C0BB000};
    vr4300_registers_t *r = &board->cpu.r;
    const uint8_t *rom = board->cartridge.rom->bytes;
    uint8_t seed = board->cartridge.cic ? board->cartridge.cic->seed : USUAL_SEED;
    memcpy(board->dmem->bytes, rom, N64_BOOT_END);
    for (size_t i = 0; seed == SEED_OF_6105 && i < COUNT_OF(imem_key); i++)
        n64_put_word(board->imem->bytes + 4 * i, imem_key[i]);
    /* Boot code measures the RAM only when it also sets it up. */
    n64_put_word(board->rdram + OS_MEM_SIZE, board->rdram_size);
    if (seed == SEED_OF_6105) n64_put_word(board->rdram + OS_MEM_SIZE_6105, board->rdram_size);

    memset(r->gpr, 0, sizeof r->gpr);
    r->pc = r->gpr[T3] = KSEG1 + N64_SP_MEMORY + N64_BOOT_CODE;
    r->gpr[VR4300_SP] = KSEG1 + N64_SP_MEMORY + 0x1FF0;
    r->gpr[VR4300_RA] = KSEG1 + N64_SP_MEMORY + (board->pal ? 0x1554 : 0x1550);
    r->gpr[S4_TELEVISION] = !board->pal;
    r->gpr[S5_RESET] = by_reset_button;
    r->gpr[S6_SEED] = seed;
    r->gpr[S7_VERSION] = board->pal ? 6 : 0;
    r->cop0.status = BOOT_STATUS;
    r->cop0.config = BOOT_CONFIG;
    if (all_zero(rom + N64_BOOT_CODE, N64_BOOT_END - N64_BOOT_CODE)) load_program(board, by_reset_button);
}

/* Nintendo's boot code loads each half of the header's checksum, compares it with its own sum in the next branch, and
 * hangs if they differ. A patched ROM should run all the same, so the load gives what the branch wants. */
uint32_t n64_boot_checksum(n64_t *board, uint32_t stored) {
    const vr4300_registers_t *r = &board->cpu.r;
    uint32_t at = r->pc & 0x1FFFFFFC;
    if (board->si.boot_ended || at >= PROGRAM_START) return stored;
    unsigned loaded = mips_rt(mips_word(board->rdram + at));
    uint32_t next = mips_word(board->rdram + at + 4);
    if (next >> 26 != OPCODE_BNE || mips_rt(next) != loaded) return stored;
    uint32_t sum = (uint32_t)r->gpr[mips_rs(next)];
    if (sum != stored)
        probe_log(&board->machine, "boot",
                  "The header has the checksum word %08X where the ROM sums to %08X. A console would not start it.",
                  stored, sum);
    return sum;
}

/* A vector has no handler while it holds zeros, or the part of Nintendo's boot code that ran from there. */
bool n64_has_handler(const vr4300_t *cpu, uint32_t vector) {
    enum { COMPARED = 32 };
    const n64_t *board = n64_seen(cpu->machine);
    uint32_t at = vector & 0x1FFFFFFF;
    if (at >= VECTORS_END || all_zero(board->rdram + at, VECTORS_END - at)) return false;
    const uint8_t *code = board->rdram + at, *rom = board->cartridge.rom->bytes;
    if (!board->cartridge.cic || !mips_word(code)) return true;
    for (uint32_t offset = N64_BOOT_CODE; offset < N64_BOOT_END; offset += 4)
        if (!memcmp(rom + offset, code, 4) && !memcmp(rom + offset, code, COMPARED)) return false;
    return true;
}
