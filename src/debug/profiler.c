#include "debug/profiler.h"

#include <string.h>

enum { FIRST_BUCKET_COUNT = 256 };

/* Code that lies in no memory is known by its address. */
static uint64_t key_of(place_t place, uint32_t address) {
    return place == PLACE_NONE ? UINT64_C(1) << 32 | address : place;
}

static uint32_t *bucket_for(const profiler_t *profiler, uint64_t key) {
    for (size_t at = key * UINT64_C(0x9E3779B97F4A7C15) >> 32;; at++) {
        uint32_t *bucket = &profiler->buckets[at & (profiler->bucket_count - 1)];
        const profiled_function_t *function = &profiler->functions.items[*bucket];
        if (!*bucket || key_of(function->place, function->address) == key) return bucket;
    }
}

static void grow_buckets(profiler_t *profiler) {
    free(profiler->buckets);
    profiler->bucket_count = MAX(profiler->bucket_count * 2, FIRST_BUCKET_COUNT);
    profiler->buckets = alloc_zeroed(profiler->bucket_count * sizeof *profiler->buckets);
    for (uint32_t i = 1; i < profiler->functions.count; i++)
        *bucket_for(profiler, key_of(profiler->functions.items[i].place, profiler->functions.items[i].address)) = i;
}

static void enter(profiler_t *profiler, const call_frame_t *frame, bool seen_entering) {
    if (profiler->functions.count * 2 > profiler->bucket_count) grow_buckets(profiler);
    uint32_t *bucket = bucket_for(profiler, key_of(frame->to_place, frame->to));
    if (!*bucket) {
        *bucket = profiler->functions.count;
        LIST_ADD(&profiler->functions,
                 (profiled_function_t){frame->to, frame->to_place, .kind = frame->kind % CALL_RESET});
    }
    profiler->functions.items[*bucket].calls += seen_entering;
    profiler->open[profiler->open_count++] = (open_call_t){
        *bucket, .interrupt = frame->kind == CALL_IRQ || frame->kind == CALL_NMI, .seen_entering = seen_entering};
}

/* Whether a call's cycles will also reach an outer call of the same function. */
static bool is_recursive(const profiler_t *profiler, size_t depth) {
    for (size_t outer = depth; outer > 0 && !profiler->open[outer].interrupt;)
        if (profiler->open[--outer].function == profiler->open[depth].function) return true;
    return false;
}

static void leave(profiler_t *profiler, bool returned) {
    size_t depth = --profiler->open_count;
    const open_call_t *call = &profiler->open[depth];
    profiled_function_t *function = &profiler->functions.items[call->function];
    if (!is_recursive(profiler, depth)) function->inclusive += call->cycles;
    if (depth && !call->interrupt) profiler->open[depth - 1].cycles += call->cycles;
    if (!returned || !call->seen_entering) return;
    function->shortest = function->whole_calls++ ? MIN(function->shortest, call->cycles) : call->cycles;
    function->longest = MAX(function->longest, call->cycles);
    function->whole_cycles += call->cycles;
}

void profiler_catch_up(profiler_t *profiler, const processor_t *cpu) {
    uint64_t now = processor_cycles(cpu), cycles = now - MIN(profiler->clock, now);
    open_call_t *call = &profiler->open[profiler->open_count - 1];
    call->cycles += cycles;
    profiler->functions.items[call->function].exclusive += cycles;
    profiler->total_cycles += cycles;
    profiler->clock = now;
}

static void take_up_stack(profiler_t *profiler, const processor_t *cpu, size_t depth) {
    while (profiler->open_count) leave(profiler, false);
    profiler->thread = cpu->thread;
    profiler->open[profiler->open_count++] = (open_call_t){0};
    for (size_t i = 0; i < depth; i++) enter(profiler, &cpu->calls[i], false);
}

void profiler_time_jumped(profiler_t *profiler, const processor_t *cpu) {
    if (!profiler->functions.count)
        LIST_ADD(&profiler->functions, (profiled_function_t){.place = PLACE_NONE, .kind = CALL_RESET});
    take_up_stack(profiler, cpu, cpu->call_depth);
    profiler->clock = processor_cycles(cpu);
}

static bool on_hit(void *context, const hit_t *hit) {
    profiler_t *profiler = context;
    const processor_t *cpu = hit->cpu;
    profiler_catch_up(profiler, cpu);
    if (cpu->thread != profiler->thread) take_up_stack(profiler, cpu, cpu->call_depth - (hit->kind != HOOK_UNWOUND));
    if (hit->kind == HOOK_UNWOUND) {
        while (profiler->open_count > cpu->call_depth + 1) leave(profiler, true);
        return false;
    }
    /* The machine forgets the outer half of a stack that overflows. */
    if (profiler->open_count != cpu->call_depth) take_up_stack(profiler, cpu, cpu->call_depth - 1);
    enter(profiler, hit->call, true);
    return false;
}

int profiler_attach(profiler_t *profiler, hooks_t *hooks, int processor) {
    return hooks_add(hooks, (hook_t){HOOK_CALL | HOOKS_INTERRUPT | HOOK_UNWOUND, .processor = processor,
                                     .function = on_hit, .context = profiler});
}

void profiler_clear(profiler_t *profiler) {
    free(profiler->functions.items);
    free(profiler->buckets);
    memset(profiler, 0, sizeof *profiler);
}

profile_t profiler_result(const profiler_t *profiler) {
    profiler_t copy = *profiler;
    copy.functions.items = alloc_copy(profiler->functions.items, copy.functions.count * sizeof(profiled_function_t));
    copy.functions.capacity = copy.functions.count;
    while (copy.open_count) leave(&copy, false);
    return copy.functions;
}
