/* The Serial Interface moves 64 bytes between RDRAM and the PIF, which runs the Joybus commands that it finds in them
 * and passes challenges on to the cartridge's CIC. After the N64brew wiki. */
#include "systems/n64/n64.h"

enum { SI_DRAM_ADDR, SI_READ_PIF, SI_WRITE_PIF = 4, SI_STATUS = 6, STATUS_INTERRUPT = 1 << 12 };
/* The PIF's command byte. */
enum {
    COMMAND = N64_PIF_RAM_SIZE - 1,
    POLL = 1,
    CHALLENGE = 2,
    END_BOOT = 8,
    LOCK_ROM = 0x10,
    CHECKSUM = 0x20,
    RUN_CHECKSUM = 0x40,
    ACKNOWLEDGED = 0x80
};
/* In place of a command's length, and in its reply's. */
enum {
    SKIP_CHANNEL = 0,
    RESET_CHANNEL = 0xFD,
    END_OF_COMMANDS = 0xFE,
    PADDING = 0xFF,
    LENGTH = 0x3F,
    NOT_SENT = 0xC0,
    NO_REPLY = 0x80,
    OVERRUN = 0x40
};
enum { CARTRIDGE_CHANNEL = N64_PORTS, WRITE_CYCLES = 6000, READ_CYCLES = 20000, COMMAND_CYCLES = 25000 };

const state_field_t n64_si_fields[] = {
    STATE_FIELD(n64_si_t, dram_address),
    STATE_FIELD(n64_si_t, pif_address),
    STATE_FIELD(n64_si_t, reading),
    STATE_FIELD(n64_si_t, polls),
    STATE_FIELD(n64_si_t, challenged),
    STATE_FIELD(n64_si_t, boot_ended),
    STATE_END,
};

static bool busy(const n64_t *board) { return board->alarms[N64_ALARM_SI] != N64_NEVER; }

void n64_si_reset(n64_t *board) {
    board->si = (n64_si_t){.ram = board->si.ram};
    memset(board->si.ram->bytes, 0, N64_PIF_RAM_SIZE);
    n64_set_alarm(board, N64_ALARM_SI, N64_NEVER);
}

/* `frame` is the two lengths, the command and the room for the reply. */
static void exchange(n64_t *board, unsigned channel, uint8_t *frame) {
    joybus_message_t message = {frame + 2, frame[0] & LENGTH, {0}};
    unsigned room = frame[1] & LENGTH;
    unsigned length =
        channel == CARTRIDGE_CHANNEL ? n64_eeprom_answer(board, &message) : n64_pad_answer(board, channel, &message);
    frame[1] = room | (!length ? NO_REPLY : length > room ? OVERRUN : 0);
    memcpy(frame + 2 + message.length, message.reply, MIN(length, room));
    if (probe_wants_event(&board->machine, N64_EVENT_JOYBUS))
        probe_event(&board->machine, N64_EVENT_JOYBUS, EVENT_NOW, channel, frame[2],
                    length ? "channel %u, command $%02X: %u bytes, from $%08X" : "channel %u, command $%02X: no reply",
                    channel, frame[2], length, mips_word(message.reply));
}

/* Returns how many there were. */
static unsigned run_commands(n64_t *board) {
    uint8_t *ram = board->si.ram->bytes;
    unsigned count = 0;
    n64_pads_notice_input(board);
    for (unsigned at = 0, channel = 0; at < COMMAND && channel <= CARTRIDGE_CHANNEL && ram[at] != END_OF_COMMANDS;) {
        if (ram[at] == PADDING || ram[at] == SKIP_CHANNEL || ram[at] == RESET_CHANNEL) {
            channel += ram[at++] != PADDING;
            continue;
        }
        unsigned size = 2 + (ram[at] & LENGTH) + (ram[at + 1] & LENGTH);
        if (ram[at + 1] == END_OF_COMMANDS || at + size > COMMAND) break;
        if (!(ram[at] & NOT_SENT)) exchange(board, channel, ram + at);
        at += size;
        channel++;
        count++;
    }
    return count;
}

/* The 6105 answers 30 nibbles. Each answer picks the next key from one of two rows, and the next row. */
static void answer_challenge(uint8_t *ram) {
    static const uint64_t keys[2] = {UINT64_C(0x47A7E5E1CF8F6369), UINT64_C(0x41A7E5E1C98563C9)};
    static const uint16_t leads_to_second_row[2] = {0x496D, 0x036F};
    enum { FIRST_NIBBLE = 2 * 0x30, LAST_NIBBLE = 2 * COMMAND - 1 };
    unsigned key = 11, row = 0;
    for (unsigned i = FIRST_NIBBLE; i <= LAST_NIBBLE; i++) {
        unsigned shift = i % 2 ? 0 : 4, answer = (key + 5 * (ram[i / 2] >> shift)) & 15;
        ram[i / 2] = (ram[i / 2] & ~(15 << shift)) | answer << shift;
        key = keys[row] >> 4 * (15 - answer) & 15;
        row = leads_to_second_row[row] >> answer & 1;
    }
    ram[0x2E] = ram[0x2F] = 0;
}

static void obey_command_byte(n64_si_t *si) {
    uint8_t *command = &si->ram->bytes[COMMAND];
    si->polls |= *command & POLL;
    si->challenged = *command & CHALLENGE;
    si->boot_ended |= (bool)(*command & END_BOOT);
    if (!si->boot_ended && (*command & CHECKSUM)) *command |= ACKNOWLEDGED;
    *command &= ~(POLL | CHALLENGE | END_BOOT);
}

uint32_t n64_pif_peek(const n64_t *board, uint32_t address) {
    /* The ROM before the RAM is locked once the console has booted. */
    return (address & 0x7C0) == 0x7C0 ? mips_word(board->si.ram->bytes + (address & (N64_PIF_RAM_SIZE - 4))) : 0;
}

void n64_pif_write(n64_t *board, uint32_t address, uint32_t value) {
    if ((address & 0x7C0) != 0x7C0) return;
    n64_put_word(board->si.ram->bytes + (address & (N64_PIF_RAM_SIZE - 4)), value);
    if (address % N64_PIF_RAM_SIZE == N64_PIF_RAM_SIZE - 4) obey_command_byte(&board->si);
}

static void start_transfer(n64_t *board, bool reading) {
    n64_si_t *si = &board->si;
    processor_t *cpu = board->machine.processors;
    uint8_t bytes[N64_PIF_RAM_SIZE];
    uint64_t cycles = reading ? READ_CYCLES : WRITE_CYCLES;
    si->reading = reading;
    if (reading) {
        if (si->challenged)
            answer_challenge(si->ram->bytes);
        else if (si->polls)
            cycles += run_commands(board) * COMMAND_CYCLES;
        si->challenged = false;
    } else {
        n64_dma_read(board, cpu, si->dram_address, bytes, sizeof bytes);
        probe_dma_write(cpu, si->ram, 0, bytes, sizeof bytes);
        obey_command_byte(si);
    }
    n64_set_alarm(board, N64_ALARM_SI, board->machine.cycle + cycles);
}

static void deliver(n64_t *board) {
    uint8_t bytes[N64_PIF_RAM_SIZE];
    probe_dma_read(board->machine.processors, board->si.ram, 0, bytes, sizeof bytes);
    n64_dma_write(board, board->machine.processors, board->si.dram_address, bytes, sizeof bytes);
    board->si.reading = false;
}

void n64_si_alarm(n64_t *board, uint64_t due) {
    (void)due;
    if (board->si.reading) deliver(board);
    n64_raise(board, N64_IRQ_SI);
}

uint32_t n64_si_peek(const n64_t *board, uint32_t address) {
    switch (address / 4 % 8) {
    case SI_DRAM_ADDR: return board->si.dram_address;
    case SI_READ_PIF:
    case SI_WRITE_PIF: return board->si.pif_address;
    case SI_STATUS: return busy(board) | (board->mi.interrupts & N64_IRQ_SI ? STATUS_INTERRUPT : 0);
    default: return 0;
    }
}

void n64_si_write(n64_t *board, uint32_t address, uint32_t value) {
    unsigned index = address / 4 % 8;
    if (index == SI_STATUS) n64_lower(board, N64_IRQ_SI);
    /* A program that starts a transfer without waiting for the last still gets that one's bytes. */
    if (board->si.reading && (index == SI_DRAM_ADDR || index == SI_WRITE_PIF)) deliver(board);
    if (index == SI_DRAM_ADDR) board->si.dram_address = value & 0xFFFFF8;
    if (index != SI_READ_PIF && index != SI_WRITE_PIF) return;
    board->si.pif_address = value;
    start_transfer(board, index == SI_READ_PIF);
}

void n64_si_describe(const machine_t *machine, report_t *report) {
    const n64_t *board = n64_seen(machine);
    report_int(report, "dramAddress", board->si.dram_address);
    report_bool(report, "busy", busy(board));
    report_bool(report, "interrupt", board->mi.interrupts & N64_IRQ_SI);
    report_bool(report, "pollsJoybus", board->si.polls);
    report_bool(report, "bootEnded", board->si.boot_ended);
}
