#include "cpu/6502/sprint.h"

#include "cpu/6502/opcodes.h"
#include "machine/probe.h"

/* Decimal sums and undocumented opcodes are left to core.h. */
#define M6502_IS_CMOS false
#define M6502_HAS_DECIMAL false
#define M6502_LXA_CONSTANT 0
#include "cpu/6502/operations.h"

#ifdef VBLANK_SANITIZED
#define STEP static inline
#else
#define STEP ALWAYS_INLINE
#endif

enum { PAGE_SIZE = 1 << M6502_SPRINT_PAGE_BITS, STACK = 0x100, LAST_WHOLE_OFFSET = PAGE_SIZE - 3 };

/* Its address never leaves the inlined functions, so the compiler keeps the members in registers. Each function that
 * returns false has changed nothing but `address` and `cycles`. */
typedef struct {
    m6502_t cpu;
    const m6502_track_t *track;
    const bus_page_t *pages;
    uint8_t *low_ram;
    const uint8_t *low_flags;
    const uint8_t *code; /* the instruction's bytes */
    unsigned address;    /* of its data */
    unsigned cycles;     /* that it takes */
} runner_t;

STEP const bus_page_t *page_of(const runner_t *run, unsigned address) {
    return &run->pages[address >> M6502_SPRINT_PAGE_BITS];
}

STEP unsigned operand_word(const runner_t *run) { return run->code[1] | run->code[2] << 8; }

STEP unsigned length_of(m6502_mode_t mode) { return mode >= M6502_MODE_ABS ? 3 : mode >= M6502_MODE_IMM ? 2 : 1; }

STEP bool in_zero_page(m6502_mode_t mode) { return mode >= M6502_MODE_ZP && mode <= M6502_MODE_ZPY; }

STEP bool point(runner_t *run, unsigned address, unsigned cycles) {
    run->address = address;
    run->cycles = cycles;
    return true;
}

STEP bool follow_pointer(runner_t *run, uint8_t low, unsigned cycles) {
    uint8_t high = low + 1;
    point(run, run->low_ram[low] | run->low_ram[high] << 8, cycles);
    return LIKELY(!((run->low_flags[low] | run->low_flags[high]) & PROBE_ON_READ));
}

/* The cycle that carries reads from the page before. */
STEP bool add_index(runner_t *run, uint8_t index, bool patient) {
    unsigned base = run->address;
    bool carry = (base & 0xFF) + index > 0xFF;
    point(run, (base + index) & 0xFFFF, run->cycles + (carry || patient));
    return LIKELY(!carry) || page_of(run, base)->read;
}

/* Counts the cycles up to and with the first access to the data. */
STEP bool locate(runner_t *run, m6502_mode_t mode, bool patient) {
    const m6502_t *cpu = &run->cpu;
    switch (mode) {
    case M6502_MODE_ZP: return point(run, run->code[1], 3);
    case M6502_MODE_ZPX: return point(run, (uint8_t)(run->code[1] + cpu->x), 4);
    case M6502_MODE_ZPY: return point(run, (uint8_t)(run->code[1] + cpu->y), 4);
    case M6502_MODE_IZX: return follow_pointer(run, run->code[1] + cpu->x, 6);
    case M6502_MODE_IZY: return follow_pointer(run, run->code[1], 5) && add_index(run, cpu->y, patient);
    case M6502_MODE_IZP: return follow_pointer(run, run->code[1], 5);
    case M6502_MODE_ABX: return point(run, operand_word(run), 4) && add_index(run, cpu->x, patient);
    case M6502_MODE_ABY: return point(run, operand_word(run), 4) && add_index(run, cpu->y, patient);
    default: return point(run, operand_word(run), 4);
    }
}

STEP bool read_memory(const runner_t *run, unsigned address, uint8_t *value) {
    const bus_page_t *page = page_of(run, address);
    if (UNLIKELY(!page->read || (page->flags[address % PAGE_SIZE] & PROBE_ON_READ))) return false;
    *value = page->read[address % PAGE_SIZE];
    return true;
}

STEP bool load(runner_t *run, m6502_mode_t mode, uint8_t *value) {
    if (mode == M6502_MODE_IMM) {
        *value = run->code[1];
        return point(run, 0, 2);
    }
    if (!locate(run, mode, false)) return false;
    if (!in_zero_page(mode)) return read_memory(run, run->address, value);
    *value = run->low_ram[run->address];
    return LIKELY(!(run->low_flags[run->address] & PROBE_ON_READ));
}

/* The byte to write, unless one of `flags` is set on it. */
STEP uint8_t *writable(runner_t *run, m6502_mode_t mode, bool patient, unsigned flags) {
    if (!locate(run, mode, patient)) return NULL;
    unsigned address = run->address;
    if (in_zero_page(mode)) return UNLIKELY(run->low_flags[address] & flags) ? NULL : run->low_ram + address;
    const bus_page_t *page = page_of(run, address);
    if (UNLIKELY(!page->write || (page->flags[address % PAGE_SIZE] & flags) ||
                 address - run->track->guarded_start < run->track->guarded_length))
        return NULL;
    return page->write + address % PAGE_SIZE;
}

STEP unsigned stack_at(const runner_t *run, int distance) { return STACK | (uint8_t)(run->cpu.sp + distance); }
STEP bool may_push(const runner_t *run, int depth) { return !(run->low_flags[stack_at(run, -depth)] & PROBE_ON_WRITE); }
STEP bool may_pull(const runner_t *run, int depth) { return !(run->low_flags[stack_at(run, depth)] & PROBE_ON_READ); }
STEP void push(runner_t *run, uint8_t value) { run->low_ram[STACK | run->cpu.sp--] = value; }
STEP uint8_t pull(runner_t *run) { return run->low_ram[STACK | ++run->cpu.sp]; }

STEP bool jump(runner_t *run, uint16_t target, unsigned cycles) {
    if (PROBE_ENABLED && UNLIKELY(page_of(run, target)->flags[target % PAGE_SIZE] & FLAG_NEW_JUMP)) return false;
    run->cpu.pc = target;
    run->cycles = cycles;
    return true;
}

STEP bool finish(runner_t *run, m6502_mode_t mode, unsigned cycles) {
    run->cpu.pc += length_of(mode);
    run->cycles = cycles;
    return true;
}

STEP bool branch(runner_t *run, bool taken) {
    if (!taken) return finish(run, M6502_MODE_REL, 2);
    uint16_t next = run->cpu.pc + 2, target = next + (int8_t)run->code[1];
    return jump(run, target, 3 + ((next ^ target) > 0xFF));
}

STEP bool JMP_ABS(runner_t *run) { return jump(run, operand_word(run), 3); }

STEP bool jump_through(runner_t *run, uint16_t pointer, unsigned cycles) {
    uint8_t low, high;
    return (uint8_t)pointer != 0xFF && read_memory(run, pointer, &low) && read_memory(run, pointer + 1, &high) &&
           jump(run, low | high << 8, cycles);
}

STEP bool JMP_IND(runner_t *run) { return jump_through(run, operand_word(run), 5 + run->track->cmos); }
STEP bool JMP_IAX(runner_t *run) { return jump_through(run, operand_word(run) + run->cpu.x, 6); }

/* In the stack's own page the pushes could change the operand. */
STEP bool JSR_ABS(runner_t *run) {
    uint16_t from = run->cpu.pc, target = operand_word(run);
    uint8_t stack_pointer = run->cpu.sp;
    if (UNLIKELY(!may_push(run, 0) || !may_push(run, 1) || from < STACK + PAGE_SIZE)) return false;
    push(run, (from + 2) >> 8);
    push(run, from + 2);
    run->cpu.pc = target;
    run->track->processor->instruction_address = from;
    probe_call(run->track->processor, CALL_SUBROUTINE, target, (uint16_t)(from + 3), stack_pointer);
    return point(run, 0, 6);
}

STEP bool RTS_IMP(runner_t *run) {
    unsigned last = run->low_ram[stack_at(run, 1)] | run->low_ram[stack_at(run, 2)] << 8;
    if (UNLIKELY(!may_pull(run, 1) || !may_pull(run, 2) || !page_of(run, last)->read)) return false;
    run->cpu.sp += 2;
    run->cpu.pc = last + 1;
    probe_return(run->track->processor, run->cpu.sp);
    return point(run, 0, 6);
}

#define BRK_IMP(run) false
#define RTI_IMP(run) false

/* The bus patterns of opcodes.h, as expressions. CLI and PLP may let a waiting interrupt in. */
#define UNMASKS(opcode) (((opcode) == 0x58 || (opcode) == 0x28) && cpu->requests)
#define MODE(mode) M6502_MODE_##mode
#define THEN(effect, mode, cycles) ((effect), finish(run, MODE(mode), cycles))
#define DO_READ(name, mode) load(run, MODE(mode), &value) && THEN(m6502_##name(cpu, value), mode, run->cycles)
#define DO_SUM(name, mode) LIKELY(!(cpu->p & M6502_D)) && DO_READ(name, mode)
#define DO_TEST(name, mode) THEN(m6502_set_flag(cpu, M6502_Z, !(run->code[1] & cpu->a)), mode, 2)
#define DO_WRITE(name, mode) \
    (byte = writable(run, MODE(mode), true, PROBE_ON_WRITE)) && THEN(*byte = m6502_##name(cpu), mode, run->cycles)
#define CHANGE(name, mode, patient)                                                \
    (byte = writable(run, MODE(mode), patient, PROBE_ON_READ | PROBE_ON_WRITE)) && \
        THEN(*byte = m6502_##name(cpu, *byte), mode, run->cycles + 2)
#define DO_MODIFY(name, mode) CHANGE(name, mode, true)
#define DO_SHIFT(name, mode) CHANGE(name, mode, !run->track->cmos)
#define DO_IDLE(name, mode) finish(run, MODE(mode), 2)
#define DO_ON_A(name, mode) THEN(cpu->a = m6502_##name(cpu, cpu->a), mode, 2)
#define DO_INSIDE(name, mode) THEN(m6502_##name(cpu), mode, 2)
#define DO_BRANCH(name, mode) branch(run, m6502_##name(cpu))
#define DO_PUSH(name, mode) LIKELY(may_push(run, 0)) && THEN(push(run, m6502_##name(cpu)), mode, 3)
#define DO_PULL(name, mode) LIKELY(may_pull(run, 1)) && THEN(m6502_##name(cpu, pull(run)), mode, 4)
#define DO_FLOW(name, mode) name##_##mode(run)

/* clang-format off */
#define COMMON_CASE(opcode, name, mode, pattern) case opcode: return !UNMASKS(opcode) && DO_##pattern(name, mode);
#define CMOS_CASE(opcode, name, mode, pattern) case opcode: return run->track->cmos && DO_##pattern(name, mode);
/* clang-format on */

ALWAYS_INLINE bool execute(runner_t *run) {
    m6502_t *cpu = &run->cpu;
    uint8_t value, *byte;
    switch (run->code[0]) {
        M6502_COMMON_OPCODES(COMMON_CASE)
        M65C12_OPCODES(CMOS_CASE)
    default: return false;
    }
}

/* An instruction near the end of a page needs the next page to follow in memory. */
STEP bool holds_code(const runner_t *run, const bus_page_t *page) {
    if (!page->read || page->wait != run->track->zone) return false;
    if (run->cpu.pc % PAGE_SIZE <= LAST_WHOLE_OFFSET) return true;
    return run->cpu.pc < 0x10000 - PAGE_SIZE && page[1].read == page->read + PAGE_SIZE;
}

void m6502_sprint(const m6502_track_t *track, uint64_t end) {
    processor_t *processor = track->processor;
    m6502_t *core = processor->core;
    const bus_page_t *pages = processor->bus->pages;
    if (core->accepted || (core->requests & ~(core->p & M6502_I)) || core->jammed || processor->forced_flags ||
        processor->watch_calls)
        return;
    runner_t run = {*core, track, pages, pages[0].write, .low_flags = pages[0].flags};
    int64_t cycles_left = (int64_t)(end - processor->machine->cycle);
    uint64_t instructions = processor->instructions;
    unsigned latest = processor->instruction_address, page_start = 0x10000;
    const uint8_t *code = NULL, *flags = NULL;
    while (cycles_left > 0) {
        unsigned address = run.cpu.pc, offset = address - page_start;
        if (UNLIKELY(offset > LAST_WHOLE_OFFSET)) {
            const bus_page_t *page = page_of(&run, address);
            if (!holds_code(&run, page)) break;
            offset = address % PAGE_SIZE;
            page_start = address - offset;
            code = page->read;
            flags = page->flags;
        }
        run.code = code + offset;
        if (UNLIKELY((flags[offset] & PROBE_ON_EXECUTE) || !execute(&run))) break;
        cycles_left -= run.cycles;
        instructions++;
        latest = address;
    }
    *core = run.cpu;
    processor->machine->cycle = end - cycles_left;
    processor->instructions = instructions;
    processor->instruction_address = latest;
}
