/* Running until something happens. */
#include "tools/screen_text.h"
#include "tools/scripting.h"
#include "tools/stepping.h"

static bool on_instruction(void *context, const hit_t *hit) {
    condition_t *condition = context;
    debugger_t *debugger = &condition->slot->debugger;
    if (debugger_is_leaving(debugger, hit) || (condition->holds && !condition->holds(condition, debugger->machine)))
        return false;
    return debugger_stop_at(debugger, STOP_CONDITION, hit, 0);
}

static stop_reason_t at_stop_point(void *context, slot_t *slot, bool frame_ended) {
    condition_t *condition = context;
    if (!condition->holds || condition->when == EACH_INSTRUCTION || (condition->when == EACH_FRAME && !frame_ended))
        return STOP_NONE;
    machine_catch_up(slot->machine);
    return condition->holds(condition, slot->machine) ? STOP_CONDITION : STOP_NONE;
}

static json_t *run_until(call_t *call) {
    condition_t condition;
    if (!condition_create(call, json_object_get(call->args, "condition"), &condition)) return NULL;
    hook_t hook =
        condition.when == EACH_INSTRUCTION ? (hook_t){HOOK_EXECUTE, .processor = condition.cpu->index} : condition.hook;
    hook.halts = true;
    hook.function = on_instruction;
    hook.context = &condition;
    int hook_id = hook.kinds ? hooks_add(call->debugger->hooks, hook) : 0;
    stop_reason_t reason = stepping_run(
        call, &(run_t){arg_int(call->args, "maxFrames", 600), .stride = condition.when == EACH_STOP_POINT,
                       .check = at_stop_point, .context = &condition, .render_all = condition.needs_pictures});
    hooks_remove(call->debugger->hooks, hook_id);
    condition_free(&condition);
    json_t *reply = stepping_reply(call, reason);
    put_bool(reply, "met", reason == STOP_CONDITION || (condition.is_breakpoint && reason == STOP_BREAKPOINT));
    if (condition.shows_screen_text) put_screen_text(reply, call->machine);
    return reply;
}

static const tool_t tools[] = {
    {"run_until", TOOL_CORE | TOOL_RUNS, run_until,
     "Run until a condition holds; `met` says whether it did. Memory is checked after each frame, and an expression "
     "that uses registers or the beam after each instruction.",
     PARAMS({"condition", ARG_OBJECT, .required = true, .members = condition_members, .shorthand = "expr"},
            {"maxFrames", ARG_INT, "Default 600", .least = 1, .most = MOST_FRAMES_PER_CALL}, INCLUDES_PARAM,
            CPU_TYPE_PARAM)},
    {0},
};

const tool_family_t run_until_tools = {"execution", tools};
