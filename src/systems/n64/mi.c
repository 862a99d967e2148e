/* The MIPS Interface gathers the RCP's interrupts. The RDRAM Interface only keeps its settings: the RAM needs no
 * set-up. */
#include "systems/n64/n64.h"

enum { MI_MODE, MI_VERSION, MI_INTERRUPT, MI_MASK };
enum { MODE_LENGTH = 0x7F, MODE_REPEAT = 0x80, MODE_EBUS = 0x100, MODE_UPPER = 0x200, CLEAR_DP_INTERRUPT = 0x800 };
enum { RCP_VERSION = 0x02020102, LINE_COUNT = 6, RDRAM_ROW = 0x800 };

static const char *const line_names[LINE_COUNT] = {"sp", "si", "ai", "vi", "pi", "dp"};

const state_field_t n64_mi_fields[] = {
    STATE_INDEX(n64_mi_t, mode, 0x3FF),
    STATE_INDEX(n64_mi_t, interrupts, 63),
    STATE_INDEX(n64_mi_t, mask, 63),
    STATE_FIELD(n64_mi_t, ri),
    STATE_END,
};

static void drive_cpu(n64_t *board) {
    vr4300_set_interrupt(&board->cpu, CAUSE_RCP, board->mi.interrupts & board->mi.mask);
}

void n64_raise(n64_t *board, n64_irq_t line) {
    if (probe_wants_event(&board->machine, N64_EVENT_INTERRUPT))
        probe_event(&board->machine, N64_EVENT_INTERRUPT, EVENT_NOW, N64_MI_BASE + 4 * MI_INTERRUPT, line,
                    "%s interrupt%s", line_names[__builtin_ctz(line)], board->mi.mask & line ? "" : " (masked)");
    board->mi.interrupts |= line;
    drive_cpu(board);
}

void n64_lower(n64_t *board, n64_irq_t line) {
    board->mi.interrupts &= ~line;
    drive_cpu(board);
}

void n64_mi_restored(n64_t *board) { board->cpu.board_takes_store = board->mi.mode & MODE_REPEAT; }

/* The RI is as boot code leaves it, which tells boot code to skip its search for RDRAM modules. */
void n64_mi_reset(n64_t *board) {
    board->mi = (n64_mi_t){.ri = {0x0E, 0x40, 0, 0x14, 0x63634}};
    n64_mi_restored(board);
}

uint32_t n64_mi_peek(const n64_t *board, uint32_t address) {
    const n64_mi_t *mi = &board->mi;
    if (address >= N64_RI_BASE) return mi->ri[address / 4 % 8];
    const uint32_t registers[] = {mi->mode, RCP_VERSION, mi->interrupts, mi->mask};
    return registers[address / 4 % 4];
}

/* A flag has a bit that clears it and, above that, one that sets it. */
static unsigned switched(unsigned flags, unsigned flag, uint32_t bits) {
    return bits & 2 ? flags | flag : bits & 1 ? flags & ~flag : flags;
}

void n64_mi_write(n64_t *board, uint32_t address, uint32_t value) {
    n64_mi_t *mi = &board->mi;
    if (address >= N64_RI_BASE) {
        mi->ri[address / 4 % 8] = value;
    } else if (address / 4 % 4 == MI_MODE) {
        mi->mode = switched((mi->mode & ~MODE_LENGTH) | (value & MODE_LENGTH), MODE_REPEAT, value >> 7);
        mi->mode = switched(switched(mi->mode, MODE_EBUS, value >> 9), MODE_UPPER, value >> 12);
        if (value & CLEAR_DP_INTERRUPT) n64_lower(board, N64_IRQ_DP);
        n64_mi_restored(board);
    } else if (address / 4 % 4 == MI_MASK) {
        for (int i = 0; i < LINE_COUNT; i++) mi->mask = switched(mi->mask, 1 << i, value >> 2 * i);
        drive_cpu(board);
    }
}

/* The length counts from the doubleword's start, and the address wraps inside an RDRAM row. */
void n64_mi_repeat_store(n64_t *board, uint32_t address, uint64_t pattern) {
    for (uint32_t i = address % 8; i <= (board->mi.mode & MODE_LENGTH); i++) {
        uint8_t byte = (uint8_t)(pattern >> 8 * (7 - i % 8));
        n64_dma_write(board, board->machine.processors, (address & -RDRAM_ROW) + ((address & -8u) + i) % RDRAM_ROW,
                      &byte, 1);
    }
    board->mi.mode &= ~MODE_REPEAT;
    n64_mi_restored(board);
}

static void describe_lines(report_t *report, const char *name, unsigned lines) {
    report_list(report, name);
    for (int i = 0; i < LINE_COUNT; i++)
        if (lines >> i & 1) report_text(report, NULL, line_names[i]);
    report_end(report);
}

void n64_mi_describe(const machine_t *machine, report_t *report) {
    const n64_t *board = n64_seen(machine);
    report_int(report, "mode", board->mi.mode);
    report_int(report, "interrupt", board->mi.interrupts);
    report_int(report, "mask", board->mi.mask);
    describe_lines(report, "pending", board->mi.interrupts);
    describe_lines(report, "enabled", board->mi.mask);
    report_int(report, "rdramSize", board->rdram_size);
}
