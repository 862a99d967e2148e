/* What reaches get_log: text through the IS-Viewer 64 or the emux extensions of libdragon, and exceptions. */
#include "cpu/mips/mips.h"
#include "systems/n64/n64.h"

#include <inttypes.h>
#include <stdio.h>

enum { IS_VIEWER_PUT = 0x14, IS_VIEWER_TEXT = 0x20, LONGEST_TEXT = 0x10000, DUMP_ROW = 16, MOST_LOGGED_A_FRAME = 4 };
enum { XDETECT = 0x20, XBREAK = 0x21, XLOG = 0x25, XLOGREGS = 0x26, XHEXDUMP = 0x27, XIOCTL = 0x2C };
enum { IOCTL_EXIT = 1, IOCTL_PAUSE = 4, REGISTERS_COP0 = 0, REGISTERS_COP1 = 1, REGISTERS_GENERAL = 3 };

static const state_field_t fields[] = {
    STATE_OBSERVED(n64_console_t, line, 0),
    STATE_OBSERVED(n64_console_t, length, N64_LONGEST_LINE - 1),
    STATE_OBSERVED(n64_console_t, from_emux, 1),
    STATE_OBSERVED(n64_console_t, grew, 1),
    STATE_OBSERVED(n64_console_t, logged_address, 0),
    STATE_OBSERVED(n64_console_t, logged_code, 0),
    STATE_OBSERVED(n64_console_t, logged_in_frame, 0),
    STATE_END,
};

void n64_console_create(n64_t *board, bool emux) {
    board->console.emux = emux;
    if (N64_ROM + board->cartridge.rom->size <= N64_IS_VIEWER)
        board->console.is_viewer =
            machine_add_memory(&board->machine, (memory_t){"n64IsViewer", "isViewer", .size = N64_IS_VIEWER_SIZE});
    state_add(&board->machine.state, "console", &board->console, fields);
}

static void end_line(n64_t *board) {
    n64_console_t *console = &board->console;
    if (console->length)
        probe_log(&board->machine, console->from_emux ? "emux" : "isviewer", "%.*s", console->length,
                  (const char *)console->line);
    console->length = 0;
}

static void print(n64_t *board, uint8_t letter, bool from_emux) {
    n64_console_t *console = &board->console;
    if (from_emux != console->from_emux) end_line(board);
    console->from_emux = from_emux;
    console->grew = true;
    if (letter && letter != '\n' && letter != '\r') console->line[console->length++] = letter;
    if (letter == '\n' || console->length == N64_LONGEST_LINE) end_line(board);
}

/* A line that has had no end for a whole frame may never get one. */
void n64_console_end_frame(n64_t *board) {
    if (!board->console.grew) end_line(board);
    board->console.grew = false;
    board->console.logged_in_frame = 0;
}

/* libdragon stores the text's length, and Nintendo's library where its text ends in a ring. Leaving that word at zero
 * makes the two the same. */
void n64_is_viewer_store(n64_t *board, uint32_t offset, uint32_t value) {
    uint8_t *bytes = board->console.is_viewer->bytes;
    n64_put_word(bytes + offset, offset == IS_VIEWER_PUT ? 0 : value);
    for (uint32_t i = 0; offset == IS_VIEWER_PUT && i < MIN(value, N64_IS_VIEWER_SIZE - IS_VIEWER_TEXT); i++)
        print(board, bytes[IS_VIEWER_TEXT + i], false);
}

static uint8_t peek(const n64_t *board, uint64_t address) {
    return machine_peek(&board->machine, board->machine.memories, (uint32_t)address);
}

static void log_registers(n64_t *board, unsigned bank, uint32_t mask) {
    const vr4300_t *cpu = &board->cpu;
    for (unsigned i = 0; i < 32; i++) {
        if (mask && !(mask >> i & 1)) continue;
        if (bank == REGISTERS_COP1)
            probe_log(&board->machine, "emux", "f%u = %016" PRIX64, i, cpu->r.fpr[i]);
        else if (bank == REGISTERS_COP0 || bank == REGISTERS_GENERAL)
            probe_log(&board->machine, "emux", "%s = %016" PRIX64,
                      (bank ? mips_register_names : mips_vr4300_cop0_names)[i],
                      bank ? cpu->r.gpr[i] : vr4300_read_cop0(cpu, i));
    }
}

static void log_memory(n64_t *board, uint32_t address, uint32_t length) {
    for (uint32_t row = 0; row < length; row += DUMP_ROW) {
        char hex[3 * DUMP_ROW + 1];
        for (size_t i = 0; i < MIN(DUMP_ROW, length - row); i++)
            snprintf(hex + 3 * i, 4, " %02X", peek(board, address + row + i));
        probe_log(&board->machine, "emux", "%08X:%s", address + row, hex);
    }
}

void n64_emux(vr4300_t *cpu, uint32_t word) {
    static const uint32_t offered =
        1 | 1 << XBREAK % 32 | 1 << XLOG % 32 | 1 << XLOGREGS % 32 | 1 << XHEXDUMP % 32 | 1 << XIOCTL % 32;
    n64_t *board = n64_of(cpu->machine);
    uint64_t *first = &cpu->r.gpr[word >> 20 & 31];
    uint32_t code = word >> 6 & 0x1FF, length = MIN((uint32_t)cpu->r.gpr[word >> 15 & 31], LONGEST_TEXT);
    if (!board->console.emux) return;
    if ((word & 63) != XLOG) end_line(board);
    switch (word & 63) {
    case XDETECT: *first = code == 1 ? offered : 0; break;
    case XBREAK: probe_halt(cpu->processor, "emux XBREAK"); break;
    case XLOG:
        for (uint32_t i = 0; code ? i < length : i < LONGEST_TEXT && peek(board, *first + i); i++)
            print(board, peek(board, *first + i), true);
        break;
    case XLOGREGS: log_registers(board, code & 3, (uint32_t)*first); break;
    case XHEXDUMP: log_memory(board, (uint32_t)*first, length); break;
    case XIOCTL:
        if (code == IOCTL_EXIT) probe_log(cpu->machine, "exit", "The program asks to exit");
        if (code == IOCTL_PAUSE) probe_halt(cpu->processor, "emux pause");
        break;
    default: break;
    }
}

/* Kernels live on interrupts, system calls and the FPU's lazy switch, so those are only events. */
static bool is_routine(const vr4300_t *cpu, vr4300_exception_t code) {
    bool fpu_off = code == EXCEPTION_UNUSABLE && (cpu->r.cop0.cause >> 28 & 3) == 1;
    return code == EXCEPTION_INTERRUPT || code == EXCEPTION_SYSCALL || fpu_off;
}

void n64_report_exception(vr4300_t *cpu, vr4300_exception_t code, uint64_t address) {
    n64_t *board = n64_of(cpu->machine);
    n64_console_t *console = &board->console;
    bool news = console->logged_address != (uint32_t)address || console->logged_code != code;
    /* A program that pages or tests the CPU would push its own text out of the log. */
    bool logged = cpu->stopped || (news && !is_routine(cpu, code) && console->logged_in_frame < MOST_LOGGED_A_FRAME);
    if (!logged && !probe_wants_event(cpu->machine, N64_EVENT_EXCEPTION)) return;
    char text[128];
    int length =
        snprintf(text, sizeof text, "CPU exception: %s at $%08X", vr4300_exception_name(code), (uint32_t)address);
    if (code >= EXCEPTION_TLB_MODIFIED && code <= EXCEPTION_ADDRESS_STORE)
        snprintf(text + length, sizeof text - length, ", address $%08X", (uint32_t)cpu->r.cop0.bad_address);
    else
        snprintf(text + length, sizeof text - length, code == EXCEPTION_FLOAT ? ", FCSR $%08X" : ", Cause $%08X",
                 code == EXCEPTION_FLOAT ? cpu->r.fcsr : cpu->r.cop0.cause);
    if (probe_wants_event(cpu->machine, N64_EVENT_EXCEPTION))
        probe_event(cpu->machine, N64_EVENT_EXCEPTION, EVENT_NOW, (uint32_t)address, code, "%s", text);
    if (!logged) return;
    if (cpu->stopped) end_line(board);
    console->logged_address = (uint32_t)address;
    console->logged_code = code;
    console->logged_in_frame++;
    probe_log(cpu->machine, "n64", "%s", text);
}
