#include "analysis/byte_trail.h"

#include <stdio.h>
#include <string.h>

/* A slow decompressor that makes one plane after the other takes about this long to finish a tile. */
enum { FRAMES_TOGETHER = 32 };

typedef struct {
    byte_trail_t *trail;
    const pixel_source_t *source;
    player_t *shadow;
    uint64_t now_frames, stretch_frames_ago;
    bool settled[PIXEL_MOST_BYTES]; /* by a later stretch */
    uint8_t before_action[PIXEL_MOST_BYTES];
    draw_command_t command;
    uint64_t command_position;
} writer_search_t;

static uint8_t stored(const machine_t *machine, place_t place) {
    return machine->memories[place_memory(place)].bytes[place_offset(place)];
}

static bool is_open(const writer_search_t *search, int i) {
    return !search->settled[i] && player_position(search->shadow) < search->trail->bytes[i].before;
}

static void note_write(writer_search_t *search, trail_byte_t *byte, const hit_t *hit, uint8_t value) {
    byte->written = true;
    byte->value = value;
    byte->position = player_position(search->shadow);
    byte->call_depth = hit->cpu->call_depth;
    last_writes_describe(&byte->write, hit_record(hit), hit->cpu, byte->call_depth);
    byte->write.frames_ago = search->now_frames - player_frames(search->shadow);
    if (byte != search->trail->bytes) return;
    byte_trail_t *trail = search->trail;
    trail->by_command = (byte->write.hit.traits & ACCESS_DMA) && search->command_position == byte->position;
    if (!trail->by_command) return;
    trail->command = search->command;
    trail->texture_position = search->shadow->bearings.cycle_base + search->command.texture_cycle;
}

static bool on_write(void *context, const hit_t *hit) {
    writer_search_t *search = context;
    for (int i = 0; i < search->trail->count && !hit_is_idle_access(hit); i++) {
        trail_byte_t *byte = &search->trail->bytes[i];
        uint32_t within = byte->place - hit->place;
        if (within < hit_size(hit) && is_open(search, i)) note_write(search, byte, hit, hit_byte(hit, within));
    }
    return false;
}

static bool on_command(void *context, const hit_t *hit) {
    writer_search_t *search = context;
    search->command_position = player_position(search->shadow);
    search->command.address = hit->event->address;
    snprintf(search->command.text, sizeof search->command.text, "%s", hit->event->text);
    search->source->follow_command(hit->cpu->machine, &search->command);
    return false;
}

static void before_action(void *context, const action_t *action) {
    (void)action;
    writer_search_t *search = context;
    for (int i = 0; i < search->trail->count; i++)
        search->before_action[i] = stored(search->shadow->machine, search->trail->bytes[i].place);
}

static void after_action(void *context, const action_t *action) {
    writer_search_t *search = context;
    machine_t *machine = search->shadow->machine;
    for (int i = 0; i < search->trail->count; i++) {
        trail_byte_t *byte = &search->trail->bytes[i];
        uint8_t value = stored(machine, byte->place);
        if (!is_open(search, i) || (value == search->before_action[i] && action->kind != ACTION_JUMP)) continue;
        const memory_t *memory = &machine->memories[place_memory(byte->place)];
        note_write(search, byte,
                   &(hit_t){HOOK_WRITE, machine->processors, memory, place_offset(byte->place), .place = byte->place},
                   value);
        byte->write.tool = last_writes_tool_name(action);
    }
}

static void arm(void *context, player_t *shadow) {
    writer_search_t *search = shadow->context = context;
    shadow->before_action = before_action;
    shadow->after_action = after_action;
    search->shadow = shadow;
    search->stretch_frames_ago = search->now_frames - player_frames(shadow);
    search->command_position = UINT64_MAX;
    memset(&search->command, 0, sizeof search->command);
    for (int i = 0; i < search->trail->count; i++) {
        trail_byte_t *byte = &search->trail->bytes[i];
        search->settled[i] = byte->written;
        if (byte->written) continue;
        byte->value = stored(shadow->machine, byte->place);
        probe_watch(&shadow->machine->memories[place_memory(byte->place)], place_offset(byte->place),
                    place_offset(byte->place), FLAG_WATCH_WRITE);
    }
    /* One hook hears of them all; the second makes sure that their flags are cleared afterwards. */
    place_t first = search->trail->bytes[0].place;
    hooks_add(&shadow->hooks, (hook_t){HOOK_WRITE, .processor = ANY_PROCESSOR, .passive = true, .function = on_write,
                                       .context = search});
    hooks_add(&shadow->hooks, (hook_t){HOOK_WRITE, &shadow->machine->memories[place_memory(first)], place_offset(first),
                                       place_offset(first), ANY_PROCESSOR, .function = on_write, .context = search});
    if (search->source->follow_command)
        hooks_add(&shadow->hooks, (hook_t){HOOK_EVENT, .events = 1ull << search->source->command_event,
                                           .function = on_command, .context = search});
}

const trail_byte_t *byte_trail_leader(const byte_trail_t *trail) {
    const trail_byte_t *leader = NULL;
    for (const trail_byte_t *byte = trail->bytes; byte < trail->bytes + trail->count; byte++) {
        if (byte->index == trail->own_index) return byte->written ? byte : NULL;
        if (byte->written && (!leader || byte->position >= leader->position)) leader = byte;
    }
    return leader;
}

static bool has_enough(void *context, player_t *shadow) {
    (void)shadow;
    const writer_search_t *search = context;
    const trail_byte_t *leader = byte_trail_leader(search->trail);
    bool all = true;
    for (int i = 0; i < search->trail->count; i++) all &= search->trail->bytes[i].written;
    return all ||
           (leader && !leader->write.tool && search->stretch_frames_ago >= leader->write.frames_ago + FRAMES_TOGETHER);
}

stop_reason_t byte_trail_find_writers(slot_t *slot, byte_trail_t *trail, const pixel_source_t *source,
                                      control_t *control) {
    writer_search_t search = {trail, source, .now_frames = player_frames(&slot->player)};
    history_search_t history = {arm, NULL, has_enough, .context = &search};
    trail->by_command = false;
    for (int i = 0; i < trail->count; i++)
        history.latest_position = MAX(history.latest_position, trail->bytes[i].before);
    stop_reason_t reason = history_search(slot, &history, control);
    slot->shadow.before_action = slot->shadow.after_action = NULL;
    return reason;
}

static place_t routine_of(const found_write_t *write) {
    return write->depth ? write->calls[write->depth - 1].to_place : PLACE_NONE;
}

void byte_trail_narrow(byte_trail_t *trail) {
    const found_write_t leader = byte_trail_leader(trail)->write;
    int kept = 0;
    for (int i = 0; i < trail->count; i++) {
        const found_write_t *write = &trail->bytes[i].write;
        bool together =
            trail->bytes[i].written && !write->tool && write->hit.processor == leader.hit.processor &&
            !((write->hit.traits ^ leader.hit.traits) & ACCESS_DMA) &&
            MAX(write->frames_ago, leader.frames_ago) - MIN(write->frames_ago, leader.frames_ago) <= FRAMES_TOGETHER;
        /* The other bytes of a bitmap's cell may belong to another picture. */
        if (together && (trail->own_index == PIXEL_NONE || routine_of(write) == routine_of(&leader)))
            trail->bytes[kept++] = trail->bytes[i];
    }
    trail->count = kept;
}

bool byte_trail_is_uniform(const byte_trail_t *trail) {
    for (int i = 1; i < trail->count; i++)
        if (trail->bytes[i].value != trail->bytes[0].value) return false;
    return true;
}
