/* Commands run as soon as they are handed over, and the time that they would have taken delays only the interrupt. Once
 * that debt passes MOST_LEAD, fetching waits for the alarm, which bounds the work that any list can cause. */
#include "systems/n64/n64.h"

enum { DPC_START, DPC_END, DPC_CURRENT, DPC_STATUS, DPC_CLOCK, DPC_BUFBUSY, DPC_PIPEBUSY, DPC_TMEM, DPC_COUNT };
enum { DPS_TBIST, DPS_TEST_MODE, DPS_BUFTEST_ADDR, DPS_BUFTEST_DATA, DPS_COUNT };
enum {
    STATUS_XBUS = 1 << 0,
    STATUS_FREEZE = 1 << 1,
    STATUS_FLUSH = 1 << 2,
    STATUS_GCLK = 1 << 3,
    STATUS_PIPE_BUSY = 1 << 5,
    STATUS_COMMAND_BUSY = 1 << 6,
    STATUS_BUFFER_READY = 1 << 7,
    STATUS_DMA_BUSY = 1 << 8,
    STATUS_END_PENDING = 1 << 9,
    STATUS_START_PENDING = 1 << 10,
};
enum { CLEAR_TMEM_COUNTER = 1 << 6, CLEAR_PIPE_COUNTER = 1 << 7, CLEAR_BUFFER_COUNTER = 1 << 8, CLEAR_CLOCK = 1 << 9 };
enum { ADDRESS_MASK = 0xFFFFF8, COUNTER_MASK = 0xFFFFFF, MOST_LEAD = N64_CLOCK / 50 };

static const char *const register_names[DPC_COUNT] = {"DPC_START", "DPC_END",     "DPC_CURRENT",  "DPC_STATUS",
                                                      "DPC_CLOCK", "DPC_BUFBUSY", "DPC_PIPEBUSY", "DPC_TMEM"};

static const state_field_t dp_fields[] = {STATE_FIELD(n64_dp_t, start),
                                          STATE_FIELD(n64_dp_t, end),
                                          STATE_FIELD(n64_dp_t, current),
                                          STATE_INDEX(n64_dp_t, transfer_end, ADDRESS_MASK),
                                          STATE_FIELD(n64_dp_t, xbus),
                                          STATE_FIELD(n64_dp_t, freeze),
                                          STATE_FIELD(n64_dp_t, flush),
                                          STATE_FIELD(n64_dp_t, start_pending),
                                          STATE_FIELD(n64_dp_t, end_pending),
                                          STATE_FIELD(n64_dp_t, pipe_busy),
                                          STATE_FIELD(n64_dp_t, command),
                                          STATE_INDEX(n64_dp_t, words_fetched, RDP_LONGEST_COMMAND - 1),
                                          STATE_FIELD(n64_dp_t, command_address),
                                          STATE_FIELD(n64_dp_t, commands_run),
                                          STATE_FIELD(n64_dp_t, busy_until),
                                          STATE_FIELD(n64_dp_t, sync_due),
                                          STATE_FIELD(n64_dp_t, clock_zeroed),
                                          STATE_FIELD(n64_dp_t, buffer_cycles),
                                          STATE_FIELD(n64_dp_t, pipe_cycles),
                                          STATE_FIELD(n64_dp_t, tmem_cycles),
                                          STATE_FIELD(n64_dp_t, test_registers),
                                          STATE_FIELD(n64_dp_t, span_buffer),
                                          STATE_FIELD(n64_dp_t, recent_images),
                                          STATE_END};

static bool transferring(const n64_dp_t *dp) { return dp->current < dp->transfer_end; }

static void begin_transfer(n64_dp_t *dp) {
    dp->current = dp->start;
    dp->transfer_end = dp->end & ADDRESS_MASK;
    dp->start_pending = dp->end_pending = false;
}

static uint64_t fetch_word(const n64_t *board) {
    uint32_t address = board->dp.current & ADDRESS_MASK;
    uint64_t word = 0;
    if (board->dp.xbus)
        memcpy(&word, board->dmem->bytes + address % N64_SP_MEMORY_SIZE, sizeof word);
    else if (address < board->rdram_size)
        memcpy(&word, board->rdram + address, sizeof word);
    return __builtin_bswap64(word);
}

static void remember_image(n64_dp_t *dp, uint32_t address) {
    size_t older = 0;
    while (older < N64_DP_RECENT_IMAGES - 1 && dp->recent_images[older] != address) older++;
    memmove(dp->recent_images + 1, dp->recent_images, older * sizeof address);
    dp->recent_images[0] = address;
}

static void write_watched(void *context, uint32_t address, const uint8_t *bytes, uint32_t length) {
    n64_t *board = context;
    n64_dma_write(board, &board->machine.processors[0], address, bytes, length);
}

static void run_command(n64_t *board) {
    n64_dp_t *dp = &board->dp;
    unsigned opcode = rdp_opcode(dp->command[0]);
    if (probe_wants_event(&board->machine, N64_EVENT_RDP_COMMAND)) {
        char text[RDP_COMMAND_TEXT_SIZE];
        rdp_command_text(dp->command, text);
        probe_event(&board->machine, N64_EVENT_RDP_COMMAND, EVENT_NOW, dp->command_address, opcode, "%s", text);
    }
    uint32_t cycles = rdp_execute(&dp->rdp, dp->command);
    dp->commands_run++;
    dp->busy_until += ((uint64_t)cycles * N64_CLOCK + N64_RCP_CLOCK - 1) / N64_RCP_CLOCK;
    dp->buffer_cycles += cycles;
    dp->pipe_cycles += cycles;
    if (opcode == RDP_LOAD_BLOCK || opcode == RDP_LOAD_TILE || opcode == RDP_LOAD_TLUT) dp->tmem_cycles += cycles;
    if (opcode == RDP_SET_COLOR_IMAGE) remember_image(dp, dp->command[0] & 0xFFFFFF);
    if (opcode == RDP_SYNC_FULL) dp->sync_due[dp->sync_due[0] != 0] = dp->busy_until;
    dp->pipe_busy = opcode != RDP_SYNC_FULL;
}

static void run_commands(n64_t *board) {
    n64_dp_t *dp = &board->dp;
    uint64_t now = board->machine.cycle;
    dp->busy_until = MAX(dp->busy_until, now);
    dp->rdp.memory.write = n64_rdram_watched(board) ? write_watched : NULL;
    while (!dp->freeze && transferring(dp) && dp->busy_until - now < MOST_LEAD) {
        if (!dp->words_fetched)
            dp->command_address = dp->xbus ? 0x04000000 + dp->current % N64_SP_MEMORY_SIZE : dp->current;
        dp->command[dp->words_fetched++] = fetch_word(board);
        dp->current += sizeof dp->command[0];
        if (dp->words_fetched >= rdp_command_length(dp->command[0])) {
            dp->words_fetched = 0;
            run_command(board);
        }
        if (!transferring(dp) && dp->end_pending) begin_transfer(dp);
    }
    uint64_t alarm = dp->sync_due[0] ? dp->sync_due[0] : N64_NEVER;
    if (!dp->freeze && transferring(dp)) alarm = MIN(alarm, dp->busy_until - MOST_LEAD / 2);
    n64_set_alarm(board, N64_ALARM_DP, alarm);
}

void n64_dp_alarm(n64_t *board, uint64_t due) {
    n64_dp_t *dp = &board->dp;
    if (dp->sync_due[0] && dp->sync_due[0] <= due) {
        dp->sync_due[0] = dp->sync_due[1];
        dp->sync_due[1] = 0;
        n64_raise(board, N64_IRQ_DP);
    }
    run_commands(board);
}

static uint32_t status_of(const n64_dp_t *dp) {
    return dp->xbus * STATUS_XBUS | dp->freeze * STATUS_FREEZE | dp->flush * STATUS_FLUSH | STATUS_BUFFER_READY |
           (dp->pipe_busy || dp->sync_due[0] ? STATUS_GCLK | STATUS_PIPE_BUSY : 0) |
           (transferring(dp) && !dp->freeze ? STATUS_COMMAND_BUSY | STATUS_DMA_BUSY : 0) |
           dp->end_pending * STATUS_END_PENDING | dp->start_pending * STATUS_START_PENDING;
}

/* The lower of two bits clears a flag and the upper sets it. */
static void switch_flag(bool *flag, uint32_t bits) {
    if ((bits & 3) == 1) *flag = false;
    if ((bits & 3) == 2) *flag = true;
}

static void write_status(n64_t *board, uint32_t value) {
    n64_dp_t *dp = &board->dp;
    switch_flag(&dp->xbus, value);
    switch_flag(&dp->freeze, value >> 2);
    switch_flag(&dp->flush, value >> 4);
    if (value & CLEAR_TMEM_COUNTER) dp->tmem_cycles = 0;
    if (value & CLEAR_PIPE_COUNTER) dp->pipe_cycles = 0;
    if (value & CLEAR_BUFFER_COUNTER) dp->buffer_cycles = 0;
    if (value & CLEAR_CLOCK) dp->clock_zeroed = board->machine.cycle;
    if (dp->flush) {
        dp->transfer_end = dp->words_fetched = 0;
        dp->start_pending = dp->end_pending = false;
    }
}

/* After a write to DPC_START this queues a new transfer; otherwise it lengthens the present one. */
static void write_end(n64_dp_t *dp, uint32_t value) {
    dp->end = value & ADDRESS_MASK;
    /* Even an empty transfer starts the pipeline's clock, which runs until the next Sync Full. */
    if (dp->start_pending && !dp->freeze) dp->pipe_busy = true;
    if (!dp->start_pending)
        dp->transfer_end = dp->end;
    else if (transferring(dp))
        dp->end_pending = true;
    else
        begin_transfer(dp);
}

static size_t span_index(const n64_dp_t *dp) {
    return dp->test_registers[DPS_BUFTEST_ADDR] % COUNT_OF(dp->span_buffer);
}

/* The span buffer has 72 bits in every four words. It is only storage here: drawing does not pass through it. */
static void write_test_register(n64_dp_t *dp, unsigned index, uint32_t value) {
    static const uint32_t register_masks[] = {0x7, 0x1, 0x7F}, span_masks[] = {0xFFFFFFFF, 0xFFFFFFFF, 0xFF, 0};
    if (index == DPS_BUFTEST_DATA)
        dp->span_buffer[span_index(dp)] = value & span_masks[span_index(dp) % 4];
    else
        dp->test_registers[index] = value & register_masks[index];
}

void n64_dp_write(n64_t *board, uint32_t address, uint32_t value) {
    n64_dp_t *dp = &board->dp;
    unsigned index = address / 4 % DPC_COUNT;
    if (address >= N64_DPS_BASE) {
        write_test_register(dp, index % DPS_COUNT, value);
        return;
    }
    if (probe_wants_event(&board->machine, N64_EVENT_DP_REGISTER))
        probe_event(&board->machine, N64_EVENT_DP_REGISTER, EVENT_NOW, address, value, "%s = $%08X",
                    register_names[index], value);
    if (index == DPC_START && !dp->start_pending) {
        dp->start = value & ADDRESS_MASK;
        dp->start_pending = true;
    }
    if (index == DPC_END) write_end(dp, value);
    if (index == DPC_STATUS) write_status(board, value);
    if (index == DPC_END || index == DPC_STATUS) run_commands(board);
}

uint32_t n64_dp_peek(const n64_t *board, uint32_t address) {
    const n64_dp_t *dp = &board->dp;
    unsigned index = address / 4 % DPC_COUNT;
    if (address >= N64_DPS_BASE)
        return index % DPS_COUNT == DPS_BUFTEST_DATA ? dp->span_buffer[span_index(dp)]
                                                     : dp->test_registers[index % DPS_COUNT];
    switch (index) {
    case DPC_START: return dp->start;
    case DPC_END: return dp->end;
    case DPC_CURRENT: return dp->current;
    case DPC_STATUS: return status_of(dp);
    case DPC_CLOCK: return (board->machine.cycle - dp->clock_zeroed) * 2 / 3 & COUNTER_MASK;
    case DPC_BUFBUSY: return dp->buffer_cycles & COUNTER_MASK;
    case DPC_PIPEBUSY: return dp->pipe_cycles & COUNTER_MASK;
    default: return dp->tmem_cycles & COUNTER_MASK;
    }
}

void n64_dp_create(n64_t *board) {
    n64_dp_t *dp = &board->dp;
    state_t *state = &board->machine.state;
    uint8_t *hidden = alloc_zeroed(board->rdram_size / 2);
    rdp_init(&dp->rdp, (rdp_memory_t){board->rdram, hidden, board->rdram_size, .context = board});
    state_add(state, "dp", dp, dp_fields);
    state_add(state, "rdp", &dp->rdp, rdp_fields);
    state_add_bytes(state, "rdp.hidden_bits", hidden, board->rdram_size / 2, STATE_HARDWARE);
}

void n64_dp_destroy(n64_t *board) {
    free(board->dp.rdp.memory.hidden);
    rdp_free(&board->dp.rdp);
}

void n64_dp_reset(n64_t *board) {
    n64_dp_t *dp = &board->dp;
    *dp = (n64_dp_t){.rdp = dp->rdp, .commands_run = dp->commands_run, .clock_zeroed = board->machine.cycle};
    n64_set_alarm(board, N64_ALARM_DP, N64_NEVER);
}

bool n64_dp_restored(n64_t *board) { return board->dp.busy_until <= board->machine.cycle + N64_CLOCK; }

void n64_dp_describe(const machine_t *machine, report_t *report) {
    const n64_t *board = n64_seen(machine);
    const n64_dp_t *dp = &board->dp;
    report_text(report, "source", dp->xbus ? "dmem" : "rdram");
    report_bool(report, "frozen", dp->freeze);
    report_bool(report, "busy", status_of(dp) & STATUS_PIPE_BUSY);
    report_int(report, "commandsRun", dp->commands_run);
    if (dp->commands_run && !dp->words_fetched) {
        char text[RDP_COMMAND_TEXT_SIZE];
        rdp_command_text(dp->command, text);
        report_text(report, "lastCommand", text);
        report_int(report, "lastCommandAddress", dp->command_address);
    }
    report_group(report, "registers");
    for (unsigned i = 0; i < DPC_COUNT; i++)
        report_int(report, register_names[i], n64_dp_peek(board, N64_DPC_BASE + i * 4));
    report_end(report);
    rdp_describe(&dp->rdp, report);
}
