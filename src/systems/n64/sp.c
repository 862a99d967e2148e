/* From chapter 4 of SGI's RSP Programmer's Guide. */
#include "systems/n64/sp.h"

#include "cpu/mips/mips.h"
#include "systems/n64/n64.h"

enum { SP_MEM_ADDR, SP_DRAM_ADDR, SP_RD_LEN, SP_WR_LEN, SP_STATUS, SP_DMA_FULL, SP_DMA_BUSY, SP_SEMAPHORE };

/* Turns start at once when the CPU has spoken to the RSP, because some programs read the answer without waiting. They
 * start short, so that no task ends much too early, and then double. */
enum { SHORTEST_TURN = 96, LONGEST_TURN = 6144 };
enum { DMA_SETUP_CYCLES = 9, DMA_BYTES_PER_CYCLE = 8, RDRAM_ADDRESS_MASK = 0xFFFFF8 };

static uint64_t rcp_cycles(uint64_t master_cycles) { return master_cycles * 2 / 3; }
static n64_t *board_of(const rsp_t *rsp) { return n64_of(rsp->processor->machine); }

/* Turns. */

static void hasten_turn(n64_t *board) {
    board->sp.turn_cycles = SHORTEST_TURN;
    uint64_t soon = board->machine.cycle + 1;
    if (!board->sp.rsp.halted) n64_set_alarm(board, N64_ALARM_SP, MIN(board->alarms[N64_ALARM_SP], soon));
}

void n64_sp_catch_up(n64_t *board) { rsp_run(&board->sp.rsp); }

void n64_sp_alarm(n64_t *board, uint64_t due) {
    (void)due;
    n64_sp_t *sp = &board->sp;
    if (sp->rsp.halted) return;
    uint64_t end = board->machine.cycle + MAX(sp->turn_cycles, SHORTEST_TURN);
    sp->turn_cycles = MIN(sp->turn_cycles * 2, LONGEST_TURN);
    sp->rsp.limit = MAX(sp->rsp.limit, rcp_cycles(end));
    n64_set_alarm(board, N64_ALARM_SP, end);
    rsp_run(&sp->rsp);
}

static void report_task(n64_t *board, const char *what) {
    uint32_t pc = MIPS_RSP_IMEM | board->sp.rsp.pc;
    if (probe_wants_event(&board->machine, N64_EVENT_SP_TASK))
        probe_event(&board->machine, N64_EVENT_SP_TASK, EVENT_NOW, pc, 0, "RSP %s at $%04X", what, pc);
}

static void set_halted(n64_t *board, bool halted) {
    rsp_t *rsp = &board->sp.rsp;
    if (rsp->halted == halted) return;
    rsp->halted = halted;
    report_task(board, halted ? "halts" : "starts");
    if (halted) return;
    rsp->cycle = rsp->limit = MAX(rsp->cycle, rcp_cycles(board->machine.cycle));
    hasten_turn(board);
}

/* DMA. The bytes move at once; only the time is as on the hardware. */

static void move_row(n64_t *board, processor_t *cpu, bool to_rdram, uint32_t length) {
    n64_sp_t *sp = &board->sp;
    uint32_t bank = sp->memory_address & MIPS_RSP_IMEM;
    const memory_t *memory = bank ? board->imem : board->dmem;
    while (length) {
        uint8_t bytes[RSP_MEMORY_SIZE];
        uint32_t offset = sp->memory_address % RSP_MEMORY_SIZE, part = MIN(length, RSP_MEMORY_SIZE - offset);
        if (to_rdram) {
            probe_dma_read(cpu, memory, offset, bytes, part);
            n64_dma_write(board, cpu, sp->rdram_address, bytes, part);
        } else {
            n64_dma_read(board, cpu, sp->rdram_address, bytes, part);
            probe_dma_write(cpu, memory, offset, bytes, part);
        }
        sp->memory_address = bank | (offset + part) % RSP_MEMORY_SIZE;
        sp->rdram_address = (sp->rdram_address + part) & RDRAM_ADDRESS_MASK;
        length -= part;
    }
}

/* Returns its length in the RCP's cycles. */
static uint32_t transfer(n64_t *board, processor_t *cpu, bool to_rdram, uint32_t shape) {
    n64_sp_t *sp = &board->sp;
    uint32_t length = (shape & 0xFF8) + 8, rows = (shape >> 12 & 0xFF) + 1, skip = shape >> 20 & 0xFF8;
    sp->memory_address = sp->next_memory_address;
    sp->rdram_address = sp->next_rdram_address;
    if (probe_wants_event(&board->machine, N64_EVENT_SP_DMA))
        probe_event(&board->machine, N64_EVENT_SP_DMA, EVENT_NOW, sp->rdram_address, length * rows,
                    "%u bytes, RDRAM $%06X %s %s $%03X", length * rows, sp->rdram_address, to_rdram ? "from" : "to",
                    sp->memory_address & MIPS_RSP_IMEM ? "IMEM" : "DMEM", sp->memory_address % RSP_MEMORY_SIZE);
    for (uint32_t row = 0; row < rows; row++) {
        if (row) sp->rdram_address = (sp->rdram_address + skip) & RDRAM_ADDRESS_MASK;
        move_row(board, cpu, to_rdram, length);
    }
    sp->length = skip << 20 | 0xFF8; /* both counters have run out */
    return DMA_SETUP_CYCLES + rows * length / DMA_BYTES_PER_CYCLE;
}

static bool dma_busy(const n64_t *board) { return board->alarms[N64_ALARM_SP_DMA] != N64_NEVER; }

static void start_dma(n64_t *board, processor_t *cpu, bool to_rdram, uint32_t shape) {
    n64_sp_t *sp = &board->sp;
    uint64_t cycles = transfer(board, cpu, to_rdram, shape);
    if (cpu != sp->rsp.processor) {
        uint64_t start = dma_busy(board) ? board->alarms[N64_ALARM_SP_DMA] : board->machine.cycle;
        n64_set_alarm(board, N64_ALARM_SP_DMA, start + cycles * 3 / 2);
        return;
    }
    /* Only one more transfer can wait behind the running one. */
    sp->dma_end = MIN(MAX(sp->dma_end, sp->rsp.cycle), sp->rsp.cycle + cycles) + cycles;
    if (!to_rdram && (sp->memory_address & MIPS_RSP_IMEM)) rsp_refresh_code(&sp->rsp);
}

/* The pending alarm was the busy flag. */
void n64_sp_dma_alarm(n64_t *board, uint64_t due) { (void)board, (void)due; }

/* Registers. */

static uint32_t peek_register(const n64_t *board, unsigned index) {
    const n64_sp_t *sp = &board->sp;
    switch (index) {
    case SP_MEM_ADDR: return sp->memory_address;
    case SP_DRAM_ADDR: return sp->rdram_address;
    case SP_RD_LEN:
    case SP_WR_LEN: return sp->length;
    case SP_STATUS:
        return sp->rsp.halted | sp->broke << 1 | dma_busy(board) << 2 | sp->rsp.single_step << 5 |
               sp->interrupt_on_break << 6 | sp->signals << 7;
    case SP_DMA_BUSY: return dma_busy(board);
    case SP_SEMAPHORE: return sp->semaphore;
    default: return 0;
    }
}

static uint32_t read_register(n64_t *board, unsigned index) {
    uint32_t value = peek_register(board, index);
    if (index == SP_SEMAPHORE && !value) {
        board->sp.semaphore = true;
        rsp_forget_loop(&board->sp.rsp);
    }
    return value;
}

/* A flag has a bit that clears it and, above that, one that sets it. Both together do nothing. */
static bool switched(bool flag, uint32_t bits) { return (bits ^ bits >> 1) & 1 ? bits >> 1 & 1 : flag; }

static void write_status(n64_t *board, uint32_t value) {
    n64_sp_t *sp = &board->sp;
    set_halted(board, switched(sp->rsp.halted, value));
    if (value & 4) sp->broke = false;
    if ((value >> 3 & 3) == 1) n64_lower(board, N64_IRQ_SP);
    if ((value >> 3 & 3) == 2) n64_raise(board, N64_IRQ_SP);
    sp->rsp.single_step = switched(sp->rsp.single_step, value >> 5);
    sp->interrupt_on_break = switched(sp->interrupt_on_break, value >> 7);
    uint8_t signals = 0;
    for (int i = 0; i < 8; i++) signals |= switched(sp->signals >> i & 1, value >> (9 + 2 * i)) << i;
    sp->signals = signals;
}

static void report_write(n64_t *board, uint32_t address, const char *name, uint32_t value) {
    if (probe_wants_event(&board->machine, N64_EVENT_SP_REGISTER))
        probe_event(&board->machine, N64_EVENT_SP_REGISTER, EVENT_NOW, address, value, "%s = $%08X", name, value);
}

static void write_register(n64_t *board, processor_t *cpu, unsigned index, uint32_t value) {
    n64_sp_t *sp = &board->sp;
    report_write(board, N64_SP_REGISTERS + 4 * index, mips_rsp_cop0_names[index], value);
    switch (index) {
    case SP_MEM_ADDR: sp->next_memory_address = value & 0x1FF8; break;
    case SP_DRAM_ADDR: sp->next_rdram_address = value & RDRAM_ADDRESS_MASK; break;
    case SP_RD_LEN:
    case SP_WR_LEN: start_dma(board, cpu, index == SP_WR_LEN, value); break;
    case SP_STATUS: write_status(board, value); break;
    case SP_SEMAPHORE: sp->semaphore = false; break;
    default: break;
    }
}

uint32_t n64_sp_peek(const n64_t *board, uint32_t address) {
    if (address >= N64_SP_PC) return address & 4 ? 0 : board->sp.rsp.pc;
    return peek_register(board, address / 4 % 8);
}

uint32_t n64_sp_read(n64_t *board, uint32_t address) {
    return address >= N64_SP_PC ? n64_sp_peek(board, address) : read_register(board, address / 4 % 8);
}

void n64_sp_write(n64_t *board, uint32_t address, uint32_t value) {
    rsp_t *rsp = &board->sp.rsp;
    if (address < N64_SP_PC) {
        write_register(board, board->machine.processors, address / 4 % 8, value);
        hasten_turn(board);
    } else if (!(address & 4)) {
        report_write(board, N64_SP_PC, "SP_PC", value);
        rsp_set_pc(rsp, value);
        rsp->processor->call_depth = 0;
    }
}

/* The same registers, and the DP's, as the RSP's COP0. */

static uint32_t dp_address(unsigned index) { return N64_DPC_BASE + 4 * (index - RSP_COP0_FIRST_DP); }

static uint32_t read_cop0(rsp_t *rsp, unsigned index) {
    n64_t *board = board_of(rsp);
    if (index >= RSP_COP0_FIRST_DP) return n64_dp_read(board, dp_address(index));
    /* Microcode would go round a loop until its transfer ends: the time passes here instead. */
    if ((index == SP_DMA_BUSY || index == SP_STATUS) && rsp->cycle < board->sp.dma_end) rsp->cycle = board->sp.dma_end;
    return read_register(board, index);
}

static void write_cop0(rsp_t *rsp, unsigned index, uint32_t value) {
    if (index >= RSP_COP0_FIRST_DP)
        n64_dp_write(board_of(rsp), dp_address(index), value);
    else
        write_register(board_of(rsp), rsp->processor, index, value);
}

static void on_break(rsp_t *rsp) {
    n64_t *board = board_of(rsp);
    board->sp.broke = true;
    report_task(board, "breaks and stands");
    if (board->sp.interrupt_on_break) n64_raise(board, N64_IRQ_SP);
}

/* The board's side. */

static const state_field_t sp_fields[] = {
    STATE_INDEX(n64_sp_t, next_memory_address, 0x1FF8),
    STATE_INDEX(n64_sp_t, next_rdram_address, RDRAM_ADDRESS_MASK),
    STATE_FIELD(n64_sp_t, memory_address),
    STATE_FIELD(n64_sp_t, rdram_address),
    STATE_FIELD(n64_sp_t, length),
    STATE_FIELD(n64_sp_t, broke),
    STATE_FIELD(n64_sp_t, interrupt_on_break),
    STATE_FIELD(n64_sp_t, semaphore),
    STATE_FIELD(n64_sp_t, signals),
    STATE_INDEX(n64_sp_t, turn_cycles, LONGEST_TURN),
    STATE_FIELD(n64_sp_t, dma_end),
    STATE_END,
};

void n64_sp_create(n64_t *board) {
    static const rsp_owner_t owner = {read_cop0, write_cop0, on_break};
    rsp_create(&board->sp.rsp, &board->machine, &owner, &board->dmem, &board->imem);
    state_add(&board->machine.state, "sp", &board->sp, sp_fields);
}

void n64_sp_reset(n64_t *board) {
    n64_sp_t *sp = &board->sp;
    sp->rsp.plain = board->plain_interpreter;
    sp->rsp.halted = true;
    sp->rsp.single_step = sp->broke = sp->interrupt_on_break = sp->semaphore = false;
    sp->signals = 0;
    rsp_set_pc(&sp->rsp, 0);
    n64_set_alarm(board, N64_ALARM_SP, N64_NEVER);
    n64_set_alarm(board, N64_ALARM_SP_DMA, N64_NEVER);
}

bool n64_sp_restored(n64_t *board) {
    const rsp_t *rsp = &board->sp.rsp;
    uint64_t now = rcp_cycles(board->machine.cycle), margin = N64_RCP_CLOCK / 100;
    bool near = rsp->cycle <= now + margin && rsp->limit <= now + margin && (rsp->halted || rsp->cycle + margin >= now);
    return near && board->sp.dma_end <= rsp->cycle + margin && !rsp->gpr[0] &&
           (rsp->pc | rsp->next_pc | rsp->jump_address) % 4 == 0;
}

void n64_sp_timing(const n64_t *board, timing_t *timing) {
    const rsp_t *rsp = &board->sp.rsp;
    timing->cpu_cycles[1] = rsp->halted ? MAX(rsp->cycle, rcp_cycles(board->machine.cycle)) : rsp->cycle;
    timing->activity[1] = rsp->halted ? CPU_WAITING : CPU_RUNNING;
}

void n64_sp_describe(const machine_t *machine, report_t *report) {
    const n64_t *board = n64_seen(machine);
    const n64_sp_t *sp = &board->sp;
    report_int(report, "status", peek_register(board, SP_STATUS));
    report_int(report, "pc", sp->rsp.pc);
    report_bool(report, "halted", sp->rsp.halted);
    report_bool(report, "broke", sp->broke);
    report_bool(report, "singleStep", sp->rsp.single_step);
    report_bool(report, "interruptOnBreak", sp->interrupt_on_break);
    report_int(report, "signals", sp->signals);
    report_bool(report, "semaphore", sp->semaphore);
    report_group(report, "dma");
    report_bool(report, "busy", dma_busy(board));
    report_int(report, "memoryAddress", sp->memory_address);
    report_int(report, "rdramAddress", sp->rdram_address);
    report_int(report, "length", sp->length);
    report_end(report);
}

void n64_sp_describe_vectors(const machine_t *machine, report_t *report) {
    rsp_describe_vectors(&n64_seen(machine)->sp.rsp, report);
}
