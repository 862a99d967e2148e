/* The system control coprocessor's registers, its timer and its instructions. */
#include "cpu/vr4300/internal.h"

enum { PROCESSOR_REVISION = 0x0B22, CONFIG_FIXED = 0x70066460, CONFIG_WRITABLE = 0x0F00800F, CAUSE_SOFTWARE = 0x300 };

static uint32_t count(const vr4300_t *cpu) { return vr4300_count_at(cpu, cpu->machine->cycle); }

static void set_timer(vr4300_t *cpu) {
    machine_t *machine = cpu->machine;
    uint64_t ticks = (uint64_t)(uint32_t)(cpu->r.cop0.compare - count(cpu) - 1) + 1;
    cpu->r.cop0.timer_cycle = (machine->cycle / 2 + ticks) * 2;
    machine->deadline = MIN(machine->deadline, cpu->r.cop0.timer_cycle);
}

void vr4300_serve_timer(vr4300_t *cpu) {
    if (cpu->machine->cycle < cpu->r.cop0.timer_cycle) return;
    set_timer(cpu);
    vr4300_set_interrupt(cpu, CAUSE_TIMER, true);
}

/* Random counts instructions down from 31 to Wired; with Wired above 31 it goes through all of its six bits. */
static unsigned random_index(const vr4300_t *cpu) {
    uint64_t steps = (cpu->machine->cycle - cpu->r.cop0.wired_cycle) / VR4300_CYCLES;
    unsigned wired = cpu->r.cop0.wired & 63;
    return (31 - steps % (wired < 32 ? 32 - wired : 64)) & 63;
}

uint64_t vr4300_read_cop0(const vr4300_t *cpu, unsigned index) {
    const vr4300_cop0_t *cop0 = &cpu->r.cop0;
    switch (index) {
    case COP0_INDEX: return cop0->index;
    case COP0_RANDOM: return random_index(cpu);
    case COP0_ENTRY_LO0:
    case COP0_ENTRY_LO1: return cop0->entry_lo[index - COP0_ENTRY_LO0];
    case COP0_CONTEXT: return cop0->context;
    case COP0_PAGE_MASK: return cop0->page_mask;
    case COP0_WIRED: return cop0->wired;
    case COP0_BAD_ADDRESS: return cop0->bad_address;
    case COP0_COUNT: return count(cpu);
    case COP0_ENTRY_HI: return cop0->entry_hi;
    case COP0_COMPARE: return cop0->compare;
    case COP0_STATUS: return cop0->status;
    case COP0_CAUSE: return cop0->cause;
    case COP0_EPC: return cop0->epc;
    case COP0_PRID: return PROCESSOR_REVISION;
    case COP0_CONFIG: return CONFIG_FIXED | cop0->config;
    case COP0_LL_ADDRESS: return cop0->ll_address;
    case COP0_WATCH_LO: return cop0->watch_lo;
    case COP0_WATCH_HI: return cop0->watch_hi;
    case COP0_XCONTEXT: return cop0->xcontext;
    case COP0_PARITY_ERROR: return cop0->parity_error;
    case COP0_TAG_LO: return cop0->tag_lo;
    case COP0_CACHE_ERROR:
    case COP0_TAG_HI: return 0;
    case COP0_ERROR_EPC: return cop0->error_epc;
    default: return cop0->latch;
    }
}

static uint64_t merge(uint64_t old, uint64_t value, uint64_t writable) {
    return (old & ~writable) | (value & writable);
}

void vr4300_write_cop0(vr4300_t *cpu, unsigned index, uint64_t value) {
    vr4300_cop0_t *cop0 = &cpu->r.cop0;
    switch (index) {
    case COP0_INDEX: cop0->index = value & 0x8000003F; break;
    case COP0_ENTRY_LO0:
    case COP0_ENTRY_LO1: cop0->entry_lo[index - COP0_ENTRY_LO0] = value & 0x3FFFFFFF; break;
    case COP0_CONTEXT: cop0->context = merge(cop0->context, value, ~UINT64_C(0x7FFFFF)); break;
    case COP0_PAGE_MASK: cop0->page_mask = value & 0x01FFE000; break;
    case COP0_WIRED:
        cop0->wired = value & 63;
        cop0->wired_cycle = cpu->machine->cycle + 2 * VR4300_CYCLES;
        break;
    case COP0_COUNT:
        cop0->count_offset += (uint32_t)value - count(cpu);
        set_timer(cpu);
        break;
    case COP0_ENTRY_HI: {
        bool other_space = (cop0->entry_hi ^ value) & ENTRY_HI_ASID;
        cop0->entry_hi = value & (ENTRY_HI_PAGE | ENTRY_HI_ASID);
        if (other_space) vr4300_forget_mappings(cpu);
        break;
    }
    case COP0_COMPARE:
        cop0->compare = (uint32_t)value;
        cop0->cause &= ~CAUSE_TIMER;
        set_timer(cpu);
        break;
    case COP0_STATUS: cop0->status = value & 0xFFF7FFFF; break;
    case COP0_CAUSE: cop0->cause = merge(cop0->cause, value, CAUSE_SOFTWARE); break;
    case COP0_EPC: cop0->epc = value; break;
    case COP0_CONFIG: cop0->config = value & CONFIG_WRITABLE; break;
    case COP0_LL_ADDRESS: cop0->ll_address = (uint32_t)value; break;
    case COP0_WATCH_LO: cop0->watch_lo = value & 0xFFFFFFFB; break;
    case COP0_WATCH_HI: cop0->watch_hi = value & 15; break;
    case COP0_XCONTEXT: cop0->xcontext = merge(cop0->xcontext, value, ~UINT64_C(0x1FFFFFFFF)); break;
    case COP0_PARITY_ERROR: cop0->parity_error = value & 0xFF; break;
    case COP0_TAG_LO: cop0->tag_lo = value & 0x0FFFFFC0; break;
    case COP0_ERROR_EPC: cop0->error_epc = value; break;
    default: break;
    }
    if (vr4300_interrupt_pending(cpu)) cpu->machine->deadline = 0;
}

static void operate(vr4300_t *cpu, uint32_t word) {
    vr4300_note_effect(cpu);
    switch (word & 63) {
    case 1: vr4300_tlb_read(cpu); break;
    case 2: vr4300_tlb_write(cpu, cpu->r.cop0.index); break;
    case 6: vr4300_tlb_write(cpu, random_index(cpu)); break;
    case 8: vr4300_tlb_probe(cpu); break;
    case 16: vr4300_raise(cpu, EXCEPTION_RESERVED, 0); break; /* the R3000's RFE */
    case 24: vr4300_return_from_exception(cpu); break;
    default:
        if (word & 32) cpu->board->extension(cpu, word);
    }
}

void vr4300_execute_cop0(vr4300_t *cpu, uint32_t word) {
    unsigned operation = mips_rs(word), index = mips_rd(word);
    uint64_t *rt = &cpu->r.gpr[mips_rt(word)];
    bool is_double = operation == 1 || operation == 5;
    if (!vr4300_coprocessor_usable(cpu, 0) || (is_double && !vr4300_allows_64_bits(cpu))) return;
    if (index == COP0_COUNT || index == COP0_RANDOM || index == COP0_COMPARE) vr4300_note_effect(cpu);
    switch (operation) {
    case 0: *rt = extend32(vr4300_read_cop0(cpu, index)); break;
    case 1: *rt = vr4300_read_cop0(cpu, index); break;
    case 4:
    case 5: vr4300_write_cop0(cpu, index, cpu->r.cop0.latch = *rt); break;
    case 2:
    case 6:
    case 8: break; /* CFC0, CTC0 and BC0 are decoded, but COP0 has nothing for them */
    default:
        if (operation >= 16)
            operate(cpu, word);
        else
            vr4300_raise(cpu, EXCEPTION_RESERVED, 0);
    }
}
