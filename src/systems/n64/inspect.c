/* The board's devices, event kinds, values and cheat codes, for the tools. */
#include "systems/n64/n64.h"

#include <inttypes.h>

static void describe_cop0(const machine_t *machine, report_t *report) {
    static const char *const modes[] = {"kernel", "supervisor", "user", "user"};
    const vr4300_t *cpu = &n64_seen(machine)->cpu;
    const vr4300_cop0_t *cop0 = &cpu->r.cop0;
    report_int(report, "status", cop0->status);
    report_text(report, "mode", modes[cop0->status & (STATUS_EXL | STATUS_ERL) ? 0 : (cop0->status & STATUS_KSU) >> 3]);
    report_bool(report, "interruptsEnabled", cop0->status & STATUS_IE);
    report_bool(report, "inException", cop0->status & STATUS_EXL);
    report_int(report, "interruptMask", (cop0->status & CAUSE_INTERRUPTS) >> 8);
    report_int(report, "interruptsPending", (cop0->cause & CAUSE_INTERRUPTS) >> 8);
    report_int(report, "cause", cop0->cause);
    report_text(report, "lastException", vr4300_exception_name(cop0->cause >> 2 & 31));
    report_format(report, "epc", "0x%016" PRIX64, cop0->epc);
    report_format(report, "badVAddr", "0x%016" PRIX64, cop0->bad_address);
    report_int(report, "count", vr4300_count_at(cpu, machine->cycle));
    report_int(report, "compare", cop0->compare);
    report_bool(report, "stopped", cpu->stopped);
}

static void describe_fpu(const machine_t *machine, report_t *report) {
    static const char *const roundings[] = {"nearest", "zero", "up", "down"};
    const vr4300_registers_t *r = &n64_seen(machine)->cpu.r;
    bool wide = r->cop0.status & STATUS_FR;
    report_bool(report, "usable", r->cop0.status & STATUS_CU1);
    report_int(report, "fcsr", r->fcsr);
    report_text(report, "rounding", roundings[r->fcsr & 3]);
    report_int(report, "flags", r->fcsr >> 2 & 31);
    report_int(report, "enables", r->fcsr >> 7 & 31);
    report_int(report, "causes", r->fcsr >> 12 & 63);
    report_bool(report, "condition", r->fcsr >> 23 & 1);
    report_list(report, "registers");
    for (int i = 0; i < 32; i += wide ? 1 : 2) {
        float as_single;
        double as_double;
        memcpy(&as_single, &r->fpr[i], sizeof as_single);
        memcpy(&as_double, &r->fpr[i], sizeof as_double);
        report_group(report, NULL);
        report_format(report, "name", "f%d", i);
        report_format(report, "bits", "0x%016" PRIX64, r->fpr[i]);
        report_format(report, "single", "%.9g", as_single);
        report_format(report, "double", "%.17g", as_double);
        report_end(report);
    }
    report_end(report);
}

static uint32_t page_size(const vr4300_tlb_entry_t *entry) { return entry->page_mask / 2 + VR4300_PAGE_SIZE; }

static void describe_tlb(const machine_t *machine, report_t *report) {
    const vr4300_t *cpu = &n64_seen(machine)->cpu;
    report_int(report, "asid", (uint8_t)cpu->r.cop0.entry_hi);
    report_int(report, "wired", cpu->r.cop0.wired);
    report_list(report, "pages");
    for (int i = 0; i < 2 * VR4300_TLB_SIZE; i++) {
        const vr4300_tlb_entry_t *entry = &cpu->tlb[i / 2];
        uint32_t half = entry->entry_lo[i % 2];
        if (!(half & 2)) continue;
        report_group(report, NULL);
        report_int(report, "index", i / 2);
        report_format(report, "virtual", "%08" PRIX64,
                      (entry->entry_hi & -UINT64_C(0x2000)) + i % 2 * page_size(entry));
        report_format(report, "physical", "%08X", half >> 6 << VR4300_PAGE_BITS);
        report_int(report, "size", page_size(entry));
        report_int(report, "asid", (uint8_t)entry->entry_hi);
        report_bool(report, "global", half & 1);
        report_bool(report, "writable", half & 4);
        report_bool(report, "cached", (half >> 3 & 7) != 2);
        report_end(report);
    }
    report_end(report);
}

void n64_report_tlb_write(vr4300_t *cpu, unsigned index) {
    const vr4300_tlb_entry_t *entry = &cpu->tlb[index];
    if (probe_wants_event(cpu->machine, N64_EVENT_TLB))
        probe_event(cpu->machine, N64_EVENT_TLB, EVENT_NOW, (uint32_t)entry->entry_hi, index,
                    "TLB entry %u: EntryHi $%08X, EntryLo $%08X and $%08X, pages of %u KB", index,
                    (uint32_t)entry->entry_hi, entry->entry_lo[0], entry->entry_lo[1], page_size(entry) / 1024);
}

const device_t n64_devices[] = {
    {"vi", "Video Interface: the frame buffer and the beam", DEVICE_VIDEO, n64_vi_describe},
    {"dp", "RDP: its command buffer, modes, tiles and images", DEVICE_OTHER, n64_dp_describe},
    {"sp", "RSP: status, signals and DMA", DEVICE_OTHER, n64_sp_describe},
    {"vu", "The RSP's vector registers", DEVICE_OTHER, n64_sp_describe_vectors},
    {"pi", "Peripheral Interface: DMA from the cartridge", DEVICE_DMA, n64_pi_describe},
    {"ai", "Audio Interface", DEVICE_OTHER, n64_ai_describe},
    {"si", "Serial Interface and PIF", DEVICE_OTHER, n64_si_describe},
    {"mi", "MIPS Interface: the RCP's interrupts", DEVICE_OTHER, n64_mi_describe},
    {"cop0", "The VR4300's mode, interrupts, timer and last exception", DEVICE_OTHER, describe_cop0},
    {"fpu", "The floating-point registers as numbers", DEVICE_OTHER, describe_fpu},
    {"tlb", "The pages that the TLB maps", DEVICE_OTHER, describe_tlb},
    {"controllers", "The four ports", DEVICE_OTHER, n64_pads_describe},
    {"cartridge", "The save chip", DEVICE_OTHER, n64_saves_describe},
    {0},
};

const event_kind_t n64_event_kinds[] = {
    [N64_EVENT_RDP_COMMAND] = {"rdp.commands", "Each command that the RDP runs, decoded"},
    [N64_EVENT_DP_REGISTER] = {"dp.registers", "Writes to the RDP's command registers"},
    [N64_EVENT_VI_REGISTER] = {"vi.registers", "Writes to the Video Interface"},
    [N64_EVENT_SP_REGISTER] = {"sp.registers", "Writes to the RSP's registers, by either processor"},
    [N64_EVENT_SP_DMA] = {"sp.dma", "Transfers between RDRAM and the RSP's memories"},
    [N64_EVENT_SP_TASK] = {"sp.tasks", "The RSP starts, halts or breaks"},
    [N64_EVENT_PI_DMA] = {"pi.dma", "Transfers between RDRAM and the cartridge"},
    [N64_EVENT_AI_DMA] = {"ai.dma", "A sound buffer starts to play"},
    [N64_EVENT_JOYBUS] = {"si.joybus", "Commands to controllers and the EEPROM"},
    [N64_EVENT_INTERRUPT] = {"mi.interrupts", "A part of the RCP raises its interrupt"},
    [N64_EVENT_EXCEPTION] = {"cpu.exceptions", "The VR4300 takes an exception or an interrupt"},
    [N64_EVENT_TLB] = {"cpu.tlb", "Writes to the TLB"},
    [N64_EVENT_INPUT] = {"input.reads", "A controller reports its buttons and stick"},
    {0},
};

static int64_t vi_origin(const machine_t *machine) { return n64_seen(machine)->vi.registers[VI_ORIGIN]; }
static int64_t mi_interrupt(const machine_t *machine) { return n64_seen(machine)->mi.interrupts; }
static int64_t sp_halted(const machine_t *machine) { return n64_seen(machine)->sp.rsp.halted; }
static int64_t thread(const machine_t *machine) { return machine->processors[0].thread; }

const system_value_t n64_values[] = {
    {"viOrigin", vi_origin}, {"miInterrupt", mi_interrupt}, {"spHalted", sp_halted}, {"thread", thread}, {0},
};

/* The GameShark's constant writes: 80AAAAAA 00VV for a byte and 81AAAAAA VVVV for two, or A0 and A1 uncached. */
static bool decode_game_shark(const machine_t *machine, const char *code, cheat_t *cheat) {
    if (strlen(code) != 12 || strspn(code, "0123456789ABCDEF") != 12 || !strchr("8A", code[0]) || code[1] > '1')
        return false;
    bool two_bytes = code[1] == '1';
    uint64_t digits = strtoull(code, NULL, 16);
    uint32_t address = (digits >> 16) & 0xF0FFFFFF;
    place_t place = bus_place(machine->processors[0].bus, address);
    if (place == PLACE_NONE || (two_bytes ? address & 1 : digits & 0xFF00)) return false;
    *cheat = (cheat_t){place, address, (uint8_t)(digits >> 8 * two_bytes), .compare = -1};
    return true;
}

bool n64_cheat_next_byte(const char *code, uint8_t *value) {
    *value = (uint8_t)strtoull(code, NULL, 16);
    return code[1] == '1';
}

const cheat_format_t n64_cheat_formats[] = {{"n64GameShark", "80AAAAAA 00VV or 81AAAAAA VVVV", decode_game_shark}, {0}};
