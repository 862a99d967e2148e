#include "analysis/routine_inputs.h"

/* What a call did with a byte. NEAR and EARLY reads are those up to so many accesses before the trail's first write. */
enum { WRITTEN = 1, READ_BEFORE = 2, READ_AFTER = 4, READ_EARLY = 8, READ_NEAR = 16 };
enum { NEAR_ACCESSES = 64, EARLY_ACCESSES = 4096 };
/* Shorter ranges of RAM are variables. A helper that only stores bytes is called from a level or two further out. */
enum { WIDEST_GAP = 4, FEWEST_RAM_BYTES = 8, FEWEST_ROM_BYTES = 2, ROM_WEIGHT = 4, MOST_LEVELS_OUT = 2 };

typedef struct {
    const machine_t *machine;
    const logged_access_t *accesses;
    size_t count, first_write, last_write;
    bool uniform;
    log_kind_t read_kind;
    uint32_t fewest_rom_bytes;
} evidence_t;

typedef struct {
    uint8_t *uses;
    uint32_t lowest, highest;
} memory_uses_t;

/* The depth of the routine that was running; for a call, the caller's. */
static size_t running_depth(const logged_access_t *access) {
    return access->depth - (access->kind == LOG_CALL && access->depth);
}

static uint8_t use_of(const evidence_t *evidence, size_t at) {
    if (evidence->accesses[at].kind == LOG_WRITE || evidence->accesses[at].kind == LOG_DMA_WRITE) return WRITTEN;
    if (evidence->accesses[at].kind != evidence->read_kind) return 0;
    if (at > evidence->last_write) return READ_AFTER;
    return READ_BEFORE | (at + NEAR_ACCESSES >= evidence->first_write ? READ_NEAR : 0) |
           (at + EARLY_ACCESSES >= evidence->first_write ? READ_EARLY : 0);
}

/* A range counts if it was read while the bytes were made. Less surely it counts if it was read on both sides of them,
 * as around a long run, or a little earlier, as into a buffer. */
static void offer_range(const evidence_t *evidence, routine_inputs_t *inputs, input_range_t range, unsigned uses) {
    bool rom = evidence->machine->memories[place_memory(range.first)].read_only;
    bool around = (uses & READ_BEFORE) && (uses & READ_AFTER), early = (uses & READ_EARLY) && !evidence->uniform;
    if (range.length < (rom ? evidence->fewest_rom_bytes : FEWEST_RAM_BYTES) ||
        !((uses & READ_NEAR) || around || early))
        return;
    bool surest = (uses & READ_NEAR) && range.length >= FEWEST_RAM_BYTES;
    range.weight = (uint64_t)surest << 40 | (uint64_t)range.length * (rom ? ROM_WEIGHT : 1);
    int at = inputs->count;
    inputs->count = MIN(inputs->count + 1, MOST_INPUT_RANGES);
    for (; at && inputs->ranges[at - 1].weight < range.weight; at--)
        if (at < MOST_INPUT_RANGES) inputs->ranges[at] = inputs->ranges[at - 1];
    if (at < MOST_INPUT_RANGES) inputs->ranges[at] = range;
}

static void offer_memory(const evidence_t *evidence, routine_inputs_t *inputs, unsigned index,
                         const memory_uses_t *memory) {
    input_range_t range = {0};
    unsigned uses = 0;
    for (uint32_t offset = memory->lowest; offset <= memory->highest; offset++) {
        uint8_t use = memory->uses[offset];
        place_t place = place_make(index, offset);
        if (uses && ((use & WRITTEN) || place - range.first > range.length + WIDEST_GAP)) {
            offer_range(evidence, inputs, range, uses);
            uses = 0;
        }
        if (!use || (use & WRITTEN)) continue;
        if (!uses) range = (input_range_t){place, .near_writes = PLACE_NONE};
        if (use & ~uses & READ_NEAR) range.near_writes = place;
        range.length = place - range.first + 1;
        uses |= use;
    }
    if (uses) offer_range(evidence, inputs, range, uses);
}

static routine_inputs_t inputs_at_depth(const evidence_t *evidence, size_t depth) {
    size_t entry = evidence->first_write, end = evidence->last_write;
    while (entry && running_depth(&evidence->accesses[entry - 1]) >= depth) entry--;
    while (end < evidence->count && running_depth(&evidence->accesses[end]) >= depth) end++;
    routine_inputs_t inputs = {depth, .whole_call = entry && end < evidence->count};
    memory_uses_t memories[MACHINE_MAX_MEMORIES] = {0};
    for (size_t at = entry; at < end; at++) {
        const logged_access_t *access = &evidence->accesses[at];
        uint8_t use = access->interrupt_depth > depth ? 0 : use_of(evidence, at);
        if (!use) continue;
        memory_uses_t *memory = &memories[place_memory(access->place)];
        uint32_t offset = place_offset(access->place);
        if (!memory->uses)
            *memory = (memory_uses_t){alloc_zeroed(evidence->machine->memories[place_memory(access->place)].size),
                                      offset, offset};
        memory->uses[offset] |= use;
        memory->lowest = MIN(memory->lowest, offset);
        memory->highest = MAX(memory->highest, offset);
    }
    for (unsigned i = 0; i < MACHINE_MAX_MEMORIES; i++) {
        if (memories[i].uses) offer_memory(evidence, &inputs, i, &memories[i]);
        free(memories[i].uses);
    }
    return inputs;
}

routine_inputs_t routine_inputs_find(const machine_t *machine, const access_log_t *log, const byte_trail_t *trail) {
    evidence_t evidence = {machine,
                           log->accesses.items,
                           log->accesses.count,
                           SIZE_MAX,
                           .uniform = byte_trail_is_uniform(trail),
                           .read_kind = trail->bytes[0].write.hit.traits & ACCESS_DMA ? LOG_DMA_READ : LOG_READ,
                           .fewest_rom_bytes =
                               trail->count < FEWEST_PROVING_BYTES ? FEWEST_RAM_BYTES : FEWEST_ROM_BYTES};
    for (int i = 0; i < trail->count; i++) {
        evidence.first_write = MIN(evidence.first_write, log->writes[i]);
        evidence.last_write = MAX(evidence.last_write, log->writes[i]);
    }
    /* The innermost call that made all of the writes, or all that one interrupt made. */
    const logged_access_t *last = &evidence.accesses[evidence.last_write];
    size_t depth = last->depth, at = evidence.last_write;
    for (; at > evidence.first_write && running_depth(&evidence.accesses[at - 1]) >= last->interrupt_depth; at--)
        depth = MIN(depth, running_depth(&evidence.accesses[at - 1]));
    evidence.first_write = at;

    routine_inputs_t innermost = inputs_at_depth(&evidence, depth), inputs = innermost;
    for (int level = 0; !inputs.count && level < MOST_LEVELS_OUT && depth > MAX(last->interrupt_depth, 1); level++)
        inputs = inputs_at_depth(&evidence, --depth);
    return inputs.count ? inputs : innermost;
}
