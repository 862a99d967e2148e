/* The Peripheral Interface: the 16-bit cartridge bus and its DMA, after the N64brew wiki. A transfer moves its bytes at
 * once; the busy flag and the interrupt take the time that the domain's settings give. */
#include "systems/n64/n64.h"

enum { PI_DRAM_ADDR, PI_CART_ADDR, PI_RD_LEN, PI_WR_LEN, PI_STATUS, PI_FIRST_TIMING, PI_LATCH = 13 };
enum { LATENCY, PULSE_WIDTH, PAGE_SIZE, RELEASE, TIMINGS_A_DOMAIN };
enum { BLOCK = 128, RDRAM_ROW = 0x800, STORE_CYCLES = 300, CHECKSUM = 0x10 };

const state_field_t n64_pi_fields[] = {
    STATE_FIELD(n64_pi_t, dram_address), STATE_FIELD(n64_pi_t, cart_address),
    STATE_FIELD(n64_pi_t, write_length), STATE_FIELD(n64_pi_t, timing),
    STATE_FIELD(n64_pi_t, error),        STATE_FIELD(n64_pi_t, latch),
    STATE_FIELD(n64_pi_t, store_ends),   STATE_END,
};

static bool dma_busy(const n64_t *board) { return board->alarms[N64_ALARM_PI] != N64_NEVER; }
static bool io_busy(const n64_t *board) { return board->machine.cycle < board->pi.store_ends; }
static bool is_save_chip(uint32_t address) { return address >= N64_SAVE_CHIP && address < N64_ROM; }

static bool is_viewer(const n64_t *board, uint32_t address) {
    return board->console.is_viewer && address - N64_IS_VIEWER < N64_IS_VIEWER_SIZE;
}

/* The PIF sets domain 1 from the cartridge's first word. */
void n64_pi_reset(n64_t *board) {
    const uint8_t *header = board->cartridge.rom->bytes;
    board->pi = (n64_pi_t){.write_length = 0x7F, .timing = {header[3], header[2], header[1] & 15, header[1] >> 4 & 3}};
    n64_set_alarm(board, N64_ALARM_PI, N64_NEVER);
}

/* Through the page table, which has the cheats. */
static uint8_t rom_byte(const n64_t *board, uint32_t address) {
    return bus_page(board->physical_bus, address)->read[address % VR4300_PAGE_SIZE];
}

/* Where nothing answers, the lines still hold the low half of the address that began the access. */
static uint8_t peek_byte(const n64_t *board, uint32_t address, uint32_t start) {
    const memory_t *rom = board->cartridge.rom;
    uint8_t byte;
    if (address - N64_ROM < rom->size) return rom_byte(board, address);
    if (is_viewer(board, address)) return board->console.is_viewer->bytes[address - N64_IS_VIEWER];
    if (is_save_chip(address) && n64_save_chip_peek(board, address, &byte)) return byte;
    return (uint8_t)(address & 1 ? start : start >> 8);
}

uint32_t n64_pi_bus_peek(const n64_t *board, uint32_t address) {
    uint32_t word = 0, start = address & -2u;
    for (uint32_t i = 0; i < 4; i++) word = word << 8 | peek_byte(board, start + i, start);
    return word;
}

uint32_t n64_pi_bus_read(n64_t *board, uint32_t address) {
    n64_pi_t *pi = &board->pi;
    /* A load that began while a store was under way gets the stored word. */
    if (pi->store_ends + STORE_CYCLES / 2 <= board->machine.cycle || !pi->store_ends) {
        pi->latch = n64_pi_bus_peek(board, address);
        if ((address & -8u) == N64_ROM + CHECKSUM) pi->latch = n64_boot_checksum(board, pi->latch);
    }
    pi->store_ends = 0;
    pi->cart_address = (address & -2u) + 4;
    return pi->latch;
}

void n64_pi_bus_write(n64_t *board, uint32_t address, uint32_t value) {
    n64_pi_t *pi = &board->pi;
    /* Programs that print do not all wait for the PI, since emulators never asked them to. */
    if (is_viewer(board, address)) {
        n64_is_viewer_store(board, address - N64_IS_VIEWER, value);
        return;
    }
    if (io_busy(board)) return;
    pi->latch = value;
    pi->store_ends = board->machine.cycle + STORE_CYCLES;
    pi->cart_address = address + 4;
    if (is_save_chip(address)) n64_save_chip_store(board, address, value);
}

static void read_block(n64_t *board, uint8_t *bytes, uint32_t length) {
    const memory_t *rom = board->cartridge.rom;
    uint32_t start = board->pi.cart_address, offset = start - N64_ROM;
    board->pi.cart_address += length;
    if (offset < rom->size && length <= rom->size - offset) {
        probe_dma_read(board->machine.processors, rom, offset, bytes, length);
        for (uint32_t i = 0; board->physical_bus->patched_pages && i < length; i++)
            bytes[i] = rom_byte(board, start + i);
        return;
    }
    for (uint32_t i = 0; i < length; i++)
        if (!is_save_chip(start + i) || !n64_save_chip_dma_read(board, start + i, &bytes[i]))
            bytes[i] = peek_byte(board, start + i, start);
}

/* The PI fills a buffer of 128 bytes and empties it into one RDRAM row. It counts an RDRAM address that is not a
 * multiple of 8 twice against the first block, and masks an odd last byte only in a short first block. */
static void transfer_to_rdram(n64_t *board, int32_t length) {
    n64_pi_t *pi = &board->pi;
    uint8_t buffer[BLOCK];
    bool first = true;
    for (int32_t room = BLOCK; length > 0; first = false) {
        int32_t skew = (int32_t)(pi->dram_address % 8), row_left = RDRAM_ROW - (int32_t)(pi->dram_address % RDRAM_ROW);
        int32_t wanted = MIN(length, MIN(room - skew, row_left)), fetched = (wanted + 1) & -2;
        int32_t stored = MAX((first && wanted < BLOCK - 1 - skew ? wanted : fetched) - skew, 0);
        read_block(board, buffer, fetched);
        n64_dma_write(board, board->machine.processors, pi->dram_address, buffer, stored);
        pi->dram_address = (pi->dram_address + stored + 7) & 0xFFFFF8;
        pi->write_length = wanted <= 8 ? BLOCK - 1 - skew : BLOCK - 1;
        room = row_left < 8 ? BLOCK - skew : BLOCK;
        length -= fetched;
    }
}

static void transfer_to_cartridge(n64_t *board, uint32_t length) {
    n64_pi_t *pi = &board->pi;
    for (uint32_t i = 0; i < length; i++, pi->cart_address++) {
        uint8_t byte;
        n64_dma_read(board, board->machine.processors, pi->dram_address + i, &byte, 1);
        if (is_save_chip(pi->cart_address)) n64_save_chip_dma_write(board, pi->cart_address, byte);
        if (is_viewer(board, pi->cart_address))
            board->console.is_viewer->bytes[pi->cart_address - N64_IS_VIEWER] = byte;
    }
    pi->dram_address = (pi->dram_address + length + 7) & 0xFFFFF8;
}

static uint64_t transfer_cycles(const n64_pi_t *pi, uint32_t length) {
    bool second_domain = pi->cart_address >> 24 == 5 || is_save_chip(pi->cart_address);
    const uint8_t *timing = pi->timing + (second_domain ? TIMINGS_A_DOMAIN : 0);
    unsigned page_bits = (timing[PAGE_SIZE] & 15) + 2;
    uint64_t pages = ((pi->cart_address + (uint64_t)length - 1) >> page_bits) - (pi->cart_address >> page_bits) + 1;
    uint64_t rcp_cycles = pages * (timing[LATENCY] + 15) +
                          (uint64_t)(length + 1) / 2 * (timing[PULSE_WIDTH] + timing[RELEASE] + 2) +
                          (uint64_t)(length + BLOCK - 1) / BLOCK * 28;
    return rcp_cycles * 3 / 2;
}

static void start_dma(n64_t *board, bool to_rdram, uint32_t length) {
    n64_pi_t *pi = &board->pi;
    if (probe_wants_event(&board->machine, N64_EVENT_PI_DMA))
        probe_event(&board->machine, N64_EVENT_PI_DMA, EVENT_NOW, pi->dram_address, length,
                    "%u bytes, RDRAM $%06X %s cartridge $%08X", length, pi->dram_address, to_rdram ? "from" : "to",
                    pi->cart_address);
    n64_set_alarm(board, N64_ALARM_PI, board->machine.cycle + transfer_cycles(pi, length));
    pi->dram_address &= 0xFFFFFE;
    if (to_rdram)
        transfer_to_rdram(board, (int32_t)length);
    else
        transfer_to_cartridge(board, (length + 1) & -2u);
}

void n64_pi_alarm(n64_t *board, uint64_t due) {
    (void)due;
    n64_raise(board, N64_IRQ_PI);
}

uint32_t n64_pi_peek(const n64_t *board, uint32_t address) {
    const n64_pi_t *pi = &board->pi;
    unsigned index = address / 4 % 16;
    switch (index) {
    case PI_DRAM_ADDR: return pi->dram_address;
    case PI_CART_ADDR: return pi->cart_address;
    case PI_RD_LEN: return 0x7F;
    case PI_WR_LEN: return pi->write_length;
    case PI_STATUS:
        return dma_busy(board) | io_busy(board) << 1 | pi->error << 2 | (board->mi.interrupts & N64_IRQ_PI ? 8 : 0);
    default: return index < PI_LATCH ? pi->timing[index - PI_FIRST_TIMING] : pi->latch;
    }
}

void n64_pi_write(n64_t *board, uint32_t address, uint32_t value) {
    static const uint8_t timing_masks[TIMINGS_A_DOMAIN] = {0xFF, 0xFF, 15, 3};
    n64_pi_t *pi = &board->pi;
    unsigned index = address / 4 % 16;
    if (index == PI_STATUS) {
        if (value & 1) {
            n64_set_alarm(board, N64_ALARM_PI, N64_NEVER);
            pi->error = false;
        }
        if (value & 2) n64_lower(board, N64_IRQ_PI);
    } else if (dma_busy(board)) {
        pi->error = true;
    } else if (index == PI_DRAM_ADDR) {
        pi->dram_address = value & 0xFFFFFE;
    } else if (index == PI_CART_ADDR) {
        pi->cart_address = value & -2u;
    } else if (index < PI_STATUS) {
        start_dma(board, index == PI_WR_LEN, (value & 0xFFFFFF) + 1);
    } else if (index < PI_LATCH) {
        pi->timing[index - PI_FIRST_TIMING] = value & timing_masks[(index - PI_FIRST_TIMING) % TIMINGS_A_DOMAIN];
    }
}

void n64_pi_describe(const machine_t *machine, report_t *report) {
    static const char *const timing_names[TIMINGS_A_DOMAIN] = {"latency", "pulseWidth", "pageSize", "release"};
    const n64_t *board = n64_seen(machine);
    report_int(report, "dramAddress", board->pi.dram_address);
    report_int(report, "cartAddress", board->pi.cart_address);
    report_bool(report, "dmaBusy", dma_busy(board));
    report_bool(report, "ioBusy", io_busy(board));
    report_bool(report, "error", board->pi.error);
    report_bool(report, "interrupt", board->mi.interrupts & N64_IRQ_PI);
    for (int domain = 0; domain < 2; domain++) {
        report_group(report, domain ? "domain2" : "domain1");
        for (int i = 0; i < TIMINGS_A_DOMAIN; i++)
            report_int(report, timing_names[i], board->pi.timing[domain * TIMINGS_A_DOMAIN + i]);
        report_end(report);
    }
}
