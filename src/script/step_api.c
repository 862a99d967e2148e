/* emu.step: a break after some instructions, cycles, lines, frames or interrupts. */
#include "script/host.h"

/* In the order of emu.stepType. */
enum { INSTRUCTION, OUT, OVER, CPU_CYCLE, DOT, SCANLINE, FRAME, TO_SCANLINE, TO_NMI, TO_IRQ };

void step_cancel(host_t *host) {
    hooks_remove(&host->slot->player.hooks, host->step.hook);
    host->step = (script_step_t){0};
}

static bool finish(host_t *host) {
    step_cancel(host);
    host_stop(host, STOP_BREAK, "emu.step");
    return true;
}

/* `remaining` holds the count of instructions at which a plain step ends, and a step over or out may. */
static bool on_hit(void *context, const hit_t *hit) {
    host_t *host = context;
    const script_step_t *step = &host->step;
    bool too_deep =
        step->type != INSTRUCTION && (hit->cpu->call_depth + (step->type == OUT) > step->depth ||
                                      hit->cpu->thread != step->thread || processor_in_delay_slot(hit->cpu));
    if (hit->kind == HOOK_EXECUTE && (too_deep || (int64_t)hit->cpu->instructions < step->remaining)) return false;
    return finish(host);
}

static int64_t progress(const script_step_t *step, const timing_t *now, bool frame_ended) {
    const timing_t *last = &step->last;
    bool new_line = now->scanline != last->scanline;
    switch (step->type) {
    case CPU_CYCLE: return (int64_t)(now->cpu_cycles[step->processor] - last->cpu_cycles[step->processor]);
    case DOT: return new_line ? now->dot + 1 : now->dot - last->dot;
    case SCANLINE: return new_line;
    case FRAME: return frame_ended;
    default: return 0;
    }
}

void step_at_stop_point(host_t *host, bool frame_ended) {
    script_step_t *step = &host->step;
    if (step->hook) return;
    if (step->processor) machine_catch_up(host->slot->machine);
    timing_t now = machine_timing(host->slot->machine);
    step->remaining -= progress(step, &now, frame_ended);
    bool arrived = step->type == TO_SCANLINE ? now.scanline == step->remaining && now.scanline != step->last.scanline
                                             : step->remaining <= 0;
    step->last = now;
    if (arrived)
        finish(host);
    else if (step->type != FRAME)
        host_wake_in(host, 1);
}

static int start_step(lua_State *lua) {
    host_t *host = api_host(lua);
    machine_t *machine = host->slot->machine;
    lua_Integer count = api_integer(lua, 1);
    int type = api_enum(lua, 2, "stepType");
    const processor_t *cpu = api_processor(lua, 3, machine->processors);
    timing_t now = machine_timing(machine);
    if (type == TO_SCANLINE)
        luaL_argcheck(lua, count >= now.first_scanline && count < now.first_scanline + now.scanline_count, 1,
                      "the frame has no such scanline");
    else
        luaL_argcheck(lua, count >= 1 && count <= INT32_MAX, 1, "a positive count expected");
    step_cancel(host);
    script_step_t *step = &host->step;
    *step = (script_step_t){
        true, type, cpu->index, .remaining = count, .depth = cpu->call_depth, .last = now, .thread = cpu->thread};
    unsigned kinds = type <= OVER ? HOOK_EXECUTE : type == TO_NMI ? HOOK_NMI : type == TO_IRQ ? HOOK_IRQ : 0;
    if (type <= OVER) step->remaining = (int64_t)cpu->instructions + (type == INSTRUCTION ? count : 1);
    if (kinds)
        step->hook = hooks_add(&host->slot->player.hooks, (hook_t){kinds, .processor = cpu->index, .halts = true,
                                                                   .function = on_hit, .context = host});
    else
        host_wake_in(host, 1);
    if (host_access(host)) probe_stop(machine);
    return resume_after_break(lua);
}

const luaL_Reg step_functions[] = {{"step", start_step}, {0}};
