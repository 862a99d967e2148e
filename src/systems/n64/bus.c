/* The physical address space, for the CPU, for DMA and for the tools. Outside RDRAM the RCP knows only whole words:
 * a narrow load picks its bytes from one, and a narrow store writes all of one. */
#include "systems/n64/n64.h"

enum { REGISTER_READ_CYCLES = 20, CARTRIDGE_READ_CYCLES = 130, PIF_READ_CYCLES = 1900, MEGABYTE = 1 << 20 };
enum { SP_SEMAPHORE = 0x1C, DPC_CLOCK = 0x10, VI_CURRENT_OFFSET = 4 * VI_V_CURRENT, AI_STATUS = 0x0C };
#define KSEG0 0x80000000u
#define KSEG1 0xA0000000u

/* The memory type `n64Registers` has BLOCK_SIZE bytes for each of these. */
enum { BLOCK_SIZE = 0x40 };
static const struct {
    uint32_t base, length, period;
} blocks[] = {
    {N64_SP_REGISTERS, 0x40000, 0x20}, {N64_SP_PC, 0x80000, 8},       {N64_DPC_BASE, MEGABYTE, 0x20},
    {N64_DPS_BASE, MEGABYTE, 0x10},    {N64_MI_BASE, MEGABYTE, 0x10}, {N64_VI_BASE, MEGABYTE, 0x40},
    {N64_AI_BASE, MEGABYTE, 0x20},     {N64_PI_BASE, MEGABYTE, 0x40}, {N64_RI_BASE, MEGABYTE, 0x20},
    {N64_SI_BASE, MEGABYTE, 0x20},
};

static bool is_sp_memory(uint32_t address) { return address >= N64_SP_MEMORY && address < N64_SP_REGISTERS; }
static bool is_pif(uint32_t address) { return address >= N64_PIF && address < N64_PIF_END; }
static bool is_cartridge(uint32_t address) { return address >= N64_PI_BUS && !is_pif(address); }
static uint32_t device_of(uint32_t address) { return address & -MEGABYTE; }

static uint8_t *sp_memory_word(const n64_t *board, uint32_t address) {
    return (address & N64_SP_MEMORY_SIZE ? board->imem : board->dmem)->bytes + (address & (N64_SP_MEMORY_SIZE - 4));
}

static uint32_t peek_word(const n64_t *board, uint32_t address) {
    if (is_cartridge(address)) return n64_pi_bus_peek(board, address);
    if (is_sp_memory(address)) return mips_word(sp_memory_word(board, address));
    switch (device_of(address)) {
    case N64_SP_MEMORY: return n64_sp_peek(board, address);
    case N64_DPC_BASE:
    case N64_DPS_BASE: return n64_dp_peek(board, address);
    case N64_MI_BASE:
    case N64_RI_BASE: return n64_mi_peek(board, address);
    case N64_VI_BASE: return n64_vi_peek(board, address);
    case N64_AI_BASE: return n64_ai_peek(board, address);
    case N64_PI_BASE: return n64_pi_peek(board, address);
    case N64_SI_BASE: return n64_si_peek(board, address);
    case N64_PIF: return n64_pif_peek(board, address);
    default: return 0;
    }
}

static uint32_t read_word(n64_t *board, uint32_t address) {
    if (is_cartridge(address)) return n64_pi_bus_read(board, address);
    if (address >= N64_SP_REGISTERS && address < N64_DPC_BASE) return n64_sp_read(board, address & -4u);
    return peek_word(board, address & -4u);
}

static void write_word(n64_t *board, uint32_t address, uint32_t value) {
    if (is_cartridge(address)) {
        n64_pi_bus_write(board, address, value);
        return;
    }
    if (is_sp_memory(address)) {
        n64_put_word(sp_memory_word(board, address), value);
        return;
    }
    switch (device_of(address)) {
    case N64_SP_MEMORY: n64_sp_write(board, address, value); break;
    case N64_DPC_BASE:
    case N64_DPS_BASE: n64_dp_write(board, address, value); break;
    case N64_MI_BASE:
    case N64_RI_BASE: n64_mi_write(board, address, value); break;
    case N64_VI_BASE: n64_vi_write(board, address, value); break;
    case N64_AI_BASE: n64_ai_write(board, address, value); break;
    case N64_PI_BASE: n64_pi_write(board, address, value); break;
    case N64_SI_BASE: n64_si_write(board, address, value); break;
    case N64_PIF: n64_pif_write(board, address, value); break;
    default: break;
    }
}

/* The CPU. */

/* Until when a read of this address gives the same and changes nothing, if no alarm rings. */
static uint64_t steady_until(const n64_t *board, uint32_t address) {
    if (is_cartridge(address)) return 0;
    switch (device_of(address)) {
    case N64_SP_MEMORY: return !is_sp_memory(address) && (address & 0x1C) == SP_SEMAPHORE ? 0 : N64_NEVER;
    case N64_DPC_BASE: return (address & 0x1C) == DPC_CLOCK ? 0 : N64_NEVER;
    case N64_VI_BASE: return (address & 0x3C) == VI_CURRENT_OFFSET ? n64_vi_next_line(board) : N64_NEVER;
    case N64_AI_BASE: return (address & 0x1C) == AI_STATUS ? N64_NEVER : 0;
    case N64_PI_BASE: return board->machine.cycle < board->pi.store_ends ? 0 : N64_NEVER;
    default: return N64_NEVER;
    }
}

static void log_rom_use(const n64_t *board, uint32_t address, unsigned size, uint8_t bits) {
    const memory_t *rom = board->cartridge.rom;
    if (address - N64_ROM < rom->size) probe_log_range(&board->machine, rom, address - N64_ROM, size, bits);
}

static uint32_t cpu_fetch(vr4300_t *cpu, uint32_t address) {
    const n64_t *board = n64_seen(cpu->machine);
    log_rom_use(board, address, 4, LOGGED_CODE);
    return peek_word(board, address);
}

static uint64_t cpu_read(vr4300_t *cpu, uint32_t address, unsigned size) {
    n64_t *board = n64_of(cpu->machine);
    board->machine.cycle += is_cartridge(address) ? CARTRIDGE_READ_CYCLES
                            : is_pif(address)     ? PIF_READ_CYCLES
                                                  : REGISTER_READ_CYCLES;
    if (cpu->lap.recording) vr4300_note_steady(cpu, steady_until(board, address));
    log_rom_use(board, address, size, LOGGED_DATA);
    uint32_t word = read_word(board, address);
    /* A console hangs on a load of a doubleword here. */
    if (size == 8) return (uint64_t)word << 32 | read_word(board, address + 4);
    return word >> 8 * (4 - size - address % 4) & UINT32_MAX >> 8 * (4 - size);
}

static void cpu_write(vr4300_t *cpu, uint32_t address, unsigned size, uint64_t value) {
    n64_t *board = n64_of(cpu->machine);
    uint32_t word = size == 8 ? (uint32_t)(value >> 32) : (uint32_t)value << 8 * (4 - size - address % 4);
    vr4300_note_effect(cpu);
    if (address < board->rdram_size)
        n64_mi_repeat_store(board, address, size == 8 ? value : (uint64_t)word << 32 | word);
    else
        write_word(board, address & -4u, word);
}

const vr4300_board_t n64_cpu_board = {
    cpu_fetch, cpu_read, cpu_write, n64_has_handler, n64_report_exception, n64_report_tlb_write, n64_emux,
};

/* DMA. */

static uint32_t fitted_length(const n64_t *board, uint32_t address, uint32_t length) {
    return address < board->rdram_size ? MIN(length, board->rdram_size - address) : 0;
}

void n64_dma_read(n64_t *board, processor_t *cpu, uint32_t address, uint8_t *bytes, uint32_t length) {
    uint32_t fitted = fitted_length(board, address, length);
    if (fitted) probe_dma_read(cpu, board->rdram_memory, address, bytes, fitted);
    memset(bytes + fitted, 0, length - fitted);
}

void n64_dma_write(n64_t *board, processor_t *cpu, uint32_t address, const uint8_t *bytes, uint32_t length) {
    uint32_t fitted = fitted_length(board, address, length);
    if (fitted) probe_dma_write(cpu, board->rdram_memory, address, bytes, fitted);
}

bool n64_rdram_watched(const n64_t *board) { return board->machine.writes_watched || board->machine.cheats.count; }

/* The tools. */

void n64_bus_create(n64_t *board) {
    bus_t *bus = board->physical_bus;
    board->register_memory =
        machine_add_memory(&board->machine, (memory_t){"n64Registers", "registers", MEMORY_IO,
                                                       COUNT_OF(blocks) * BLOCK_SIZE, .registers = true});
    bus->fixed_last = bus->address_mask;
    bus_map(bus, 0, board->rdram_size, board->rdram_memory, 0, BUS_READ_WRITE);
    for (uint32_t at = N64_SP_MEMORY; is_sp_memory(at); at += N64_SP_MEMORY_SIZE)
        bus_map(bus, at, N64_SP_MEMORY_SIZE, at & N64_SP_MEMORY_SIZE ? board->imem : board->dmem, 0, BUS_READ_WRITE);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        bus_map_repeating(bus, blocks[i].base, blocks[i].length, board->register_memory, i * BLOCK_SIZE,
                          blocks[i].period);
    const memory_t *save = board->saves.type == SAVE_FLASH ? board->saves.flash : board->saves.sram;
    bus_map(bus, N64_SAVE_CHIP, save->size, save, 0, BUS_DEVICE);
    bus_map(bus, N64_ROM, board->cartridge.rom->size, board->cartridge.rom, 0, BUS_READ);
    if (board->console.is_viewer)
        bus_map(bus, N64_IS_VIEWER, N64_IS_VIEWER_SIZE, board->console.is_viewer, 0, BUS_READ_WRITE);
    bus_map(bus, N64_PIF, VR4300_PAGE_SIZE, board->si.ram, 0, BUS_DEVICE);
}

/* -1 for a virtual address that leads nowhere, and for the RSP's address space, which has no devices. */
static int64_t physical_of(const n64_t *board, const memory_t *memory, uint32_t address) {
    if (memory == board->register_memory) return blocks[address / BLOCK_SIZE].base + address % BLOCK_SIZE;
    if (memory->bus && memory->bus->translation)
        return memory->bus->translation->physical_address(&board->machine, address);
    return memory->bus == board->physical_bus ? (int64_t)address : -1;
}

static uint8_t byte_of(uint32_t word, uint32_t address) { return (uint8_t)(word >> 8 * (3 - address % 4)); }

uint8_t n64_bus_peek(const machine_t *machine, const memory_t *memory, uint32_t address) {
    int64_t physical = physical_of(n64_seen(machine), memory, address);
    return physical < 0 ? 0 : byte_of(peek_word(n64_seen(machine), physical & -4u), address);
}

static uint8_t *storage_at(const memory_t *memory, uint32_t address) {
    const bus_page_t *page = memory->bus ? bus_page(memory->bus, address) : NULL;
    return page && page->write ? page->write + (address & page->mask) : NULL;
}

uint8_t n64_bus_read_unseen(machine_t *machine, const memory_t *memory, uint32_t address) {
    int64_t physical = physical_of(n64_of(machine), memory, address);
    if (physical < N64_SP_REGISTERS || physical >= N64_REGISTERS_END) return machine_peek(machine, memory, address);
    return byte_of(read_word(n64_of(machine), (uint32_t)physical), address);
}

/* Tools write byte by byte, so a register takes the word that has been put together when its last byte comes. */
void n64_bus_write_unseen(machine_t *machine, const memory_t *memory, uint32_t address, uint8_t value) {
    n64_t *board = n64_of(machine);
    uint8_t *storage = storage_at(memory, address);
    int64_t physical = physical_of(board, memory, address);
    if (storage) *storage = value;
    if (storage || physical < 0) return;
    board->tool_word |= (uint32_t)value << 8 * (3 - address % 4);
    if (address % 4 != 3) return;
    const probe_listener_t *listener = machine->listener;
    machine->listener = NULL;
    write_word(board, physical & -4u, board->tool_word);
    machine->listener = listener;
    board->tool_word = 0;
}

int64_t n64_usual_address(const machine_t *machine, place_t place) {
    const n64_t *board = n64_seen(machine);
    const memory_t *memory = &machine->memories[place_memory(place)];
    if (memory == board->rdram_memory) return KSEG0 + place_offset(place);
    if (memory == board->si.ram) return KSEG1 + N64_PIF_RAM + place_offset(place);
    if (memory == board->cartridge.rom) return KSEG1 + N64_ROM + place_offset(place);
    return -1;
}
