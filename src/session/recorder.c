#include "session/recorder.h"

#include "session/state_file.h"

#include <inttypes.h>
#include <string.h>

/* What is needed to take a cue back. */
typedef struct {
    uint64_t next_action; /* of the journal, after it */
    uint64_t origin;      /* of its frame, after it */
} cue_source_t;

typedef struct {
    recording_t recording;
    path_t path;
    recording_writer_t write;
    uint64_t first_frame, first_position, first_action;
    LIST(uint64_t) frame_starts;           /* positions */
    LIST(cue_source_t) sources;            /* one for each cue */
    uint64_t origin;                       /* the position from which this frame's cycles count; a jump moves it */
    port_input_t input[MACHINE_MAX_PORTS]; /* as it was last seen */
    bool restarted;
    /* 1 + the first frame at which each happened, or 0. */
    uint64_t inexact_from, linked_from;
} recorder_t;

static uint64_t frames_recorded(const recorder_t *recorder, const slot_t *slot) {
    return player_frames(&slot->player) - recorder->first_frame;
}

static bool is_full(const recorder_t *recorder, const slot_t *slot) {
    return frames_recorded(recorder, slot) > RECORDING_MOST_FRAMES;
}

static void add_cue(recorder_t *recorder, const slot_t *slot, stamp_t stamp, action_t action) {
    recording_add_cue(&recorder->recording, stamp, action);
    LIST_ADD(&recorder->sources, (cue_source_t){slot->player.bearings.next_action, recorder->origin});
}

/* Notes how the machine stands at the very start of a frame; later actions at that moment note it again. */
static void note_frame_start(recorder_t *recorder, slot_t *slot) {
    recording_t *recording = &recorder->recording;
    uint64_t frame = frames_recorded(recorder, slot);
    uint32_t buttons[MACHINE_MAX_PORTS];
    for (int port = 0; port < MACHINE_MAX_PORTS; port++) buttons[port] = slot->machine->input[port].buttons;
    recording_hold(recording, frame, buttons);
    recording->hashes.count = frame;
    LIST_ADD(&recording->hashes, (uint16_t)(machine_hash(slot->machine) >> RECORDING_HASH_SHIFT));
}

static bool enter_new_frame(recorder_t *recorder, const slot_t *slot, uint64_t position) {
    if (frames_recorded(recorder, slot) < recorder->frame_starts.count) return false;
    LIST_ADD(&recorder->frame_starts, position);
    recorder->origin = position;
    return true;
}

/* Segments hold buttons alone. */
static bool differs_beyond_buttons(port_input_t a, port_input_t b) {
    a.buttons = b.buttons;
    return memcmp(&a, &b, sizeof a) != 0;
}

static void note_input(recorder_t *recorder, const slot_t *slot) {
    memcpy(recorder->input, slot->machine->input, sizeof recorder->input);
}

static void add_held_keys_and_axes(recorder_t *recorder, const slot_t *slot) {
    note_input(recorder, slot);
    for (int port = 0; port < MACHINE_MAX_PORTS; port++)
        if (differs_beyond_buttons(recorder->input[port], (port_input_t){0}))
            add_cue(recorder, slot, (stamp_t){0},
                    (action_t){ACTION_INPUT, port, .data = &recorder->input[port], .size = sizeof(port_input_t)});
}

/* A state holds neither ROM edits nor cheats. */
static void add_overlays(recorder_t *recorder, const slot_t *slot) {
    const machine_t *machine = slot->machine;
    const rom_edit_t *edits = machine->rom_edits.items;
    for (size_t first = 0, end = 0; first < machine->rom_edits.count; first = end) {
        buffer_t bytes = {0};
        while (end < machine->rom_edits.count && edits[end].place == edits[first].place + (end - first))
            buffer_add(&bytes, &edits[end++].after, 1);
        add_cue(recorder, slot, (stamp_t){0},
                (action_t){ACTION_POKE, place_memory(edits[first].place), .address = place_offset(edits[first].place),
                           .data = bytes.bytes, .size = bytes.size});
        buffer_free(&bytes);
    }
    if (machine->cheats.count)
        add_cue(
            recorder, slot, (stamp_t){0},
            (action_t){ACTION_CHEATS, .data = machine->cheats.items, .size = machine->cheats.count * sizeof(cheat_t)});
}

static bool is_as_new(const slot_t *slot, uint64_t hash) {
    machine_t *fresh = game_start_again(slot->game);
    bool same = machine_hash(fresh) == hash;
    machine_destroy(fresh);
    return same;
}

static void begin(recorder_t *recorder, slot_t *slot, bool carry_state) {
    recording_t *recording = &recorder->recording;
    recording_free(recording);
    recorder->frame_starts.count = recorder->sources.count = 0;
    recorder->first_frame = player_frames(&slot->player);
    recorder->first_position = player_position(&slot->player);
    recorder->first_action = slot->player.bearings.next_action;
    recorder->inexact_from = 0;
    recorder->linked_from = slot->partner ? 1 : 0;
    recording->start_frame = slot->machine->frame;
    recording->start_hash = machine_hash(slot->machine);
    recording->power_on = !slot->machine->cycle;
    if (carry_state && !(recording->power_on && is_as_new(slot, recording->start_hash)))
        state_file_encode(slot, &recording->start_state);
    enter_new_frame(recorder, slot, recorder->first_position);
    add_overlays(recorder, slot);
    add_held_keys_and_axes(recorder, slot);
    note_frame_start(recorder, slot);
}

static void on_stop_point(void *context, slot_t *slot, bool frame_ended) {
    recorder_t *recorder = context;
    if (frame_ended && !is_full(recorder, slot) && enter_new_frame(recorder, slot, player_position(&slot->player)))
        note_frame_start(recorder, slot);
}

/* A patch is kept by its offset in ROM, so that it can be told from other pokes and left out on another build. */
static void aim_at_rom(const machine_t *machine, action_t *poke) {
    const memory_t *memory = &machine->memories[poke->target];
    place_t first = machine_place(memory, poke->address);
    if (first == PLACE_NONE || !machine->memories[place_memory(first)].read_only) return;
    for (size_t i = 1; i < poke->size; i++)
        if (machine_place(memory, poke->address + i) != first + i) return;
    poke->target = place_memory(first);
    poke->address = place_offset(first);
}

static void record_action(recorder_t *recorder, slot_t *slot, stamp_t stamp, action_t action) {
    buffer_t state = {0};
    if (action.kind == ACTION_POKE) aim_at_rom(slot->machine, &action);
    if (action.kind == ACTION_JUMP) {
        if (!action.value) state_file_encode(slot, &state);
        action.data = state.bytes;
        action.size = state.size;
    }
    add_cue(recorder, slot, stamp, action);
    buffer_free(&state);
}

static void on_action(void *context, slot_t *slot, const action_t *action) {
    recorder_t *recorder = context;
    if (is_full(recorder, slot)) return;
    /* A script may act at the end of a frame before the recorder has heard of it. An access belongs to the frame in
     * which its instruction began. */
    bool new_frame = !action->access.inside && enter_new_frame(recorder, slot, action->moment.position);
    stamp_t stamp = {recorder->frame_starts.count - 1, action->moment.position - recorder->origin};
    recorder->origin += player_position(&slot->player) - action->moment.position;
    bool cable = action->kind == ACTION_CABLE || action->kind == ACTION_CABLE_INPUT;
    if (cable && !recorder->linked_from) recorder->linked_from = stamp.frame + 1;
    /* A second processor's own moments cannot be told by the main CPU's cycles. */
    bool inexact = action->access.processor > 0 || action->moment.held;
    if (inexact && !recorder->inexact_from) recorder->inexact_from = stamp.frame + 1;
    action_t kept = *action;
    if (action->access.processor > 0) kept.access = (access_stamp_t){0};
    bool in_segment = action->kind == ACTION_INPUT && !stamp.cycle &&
                      !differs_beyond_buttons(recorder->input[action->target], slot->machine->input[action->target]);
    note_input(recorder, slot);
    bool lost = action->kind == ACTION_REPLACE && !kept.access.inside;
    if (!cable && !in_segment && !lost) record_action(recorder, slot, stamp, kept);
    if (new_frame || (!stamp.cycle && !action->access.inside)) note_frame_start(recorder, slot);
}

static void cut_back(recorder_t *recorder, slot_t *slot) {
    recording_t *recording = &recorder->recording;
    uint64_t frame = frames_recorded(recorder, slot);
    size_t kept = recorder->sources.count;
    while (kept && recorder->sources.items[kept - 1].next_action > slot->player.bearings.next_action) kept--;
    recorder->sources.count = kept;
    note_input(recorder, slot);
    recording_keep_cues(recording, kept);
    while (recording->segments.items[recording->segments.count - 1].frame > frame) recording->segments.count--;
    recorder->frame_starts.count = recording->hashes.count = frame + 1;
    bool cue_in_frame = kept && recording->cues.items[kept - 1].stamp.frame == frame;
    recorder->origin = cue_in_frame ? recorder->sources.items[kept - 1].origin : recorder->frame_starts.items[frame];
    if (recorder->inexact_from > frame + 1) recorder->inexact_from = 0;
    if (recorder->linked_from > frame + 1) recorder->linked_from = 0;
    if (player_position(&slot->player) == recorder->origin) note_frame_start(recorder, slot);
}

static void on_change(void *context, slot_t *slot, slot_change_t change) {
    recorder_t *recorder = context;
    if (change != CHANGE_TRAVELLED) return;
    if (player_position(&slot->player) < recorder->first_position ||
        slot->player.bearings.next_action < recorder->first_action) {
        recorder->restarted = true;
        begin(recorder, slot, true);
    } else if (frames_recorded(recorder, slot) < recorder->frame_starts.count) {
        cut_back(recorder, slot);
    }
}

static void add_notes(recorder_t *recorder, const slot_t *slot) {
    recording_t *recording = &recorder->recording;
    while (recording->notes.count) free(recording->notes.items[--recording->notes.count]);
    if (recorder->restarted)
        recording_note(recording, "A rewind went back past the start, so the recording starts at frame %" PRIu64 ".",
                       recording->start_frame);
    if (recorder->inexact_from)
        recording_note(recording,
                       "From frame %" PRIu64
                       " on, some changes were made during a second processor's access, or while it "
                       "was stopped. They replay a little later, and values that a script replaced on its bus are left "
                       "out, so a replay may drift.",
                       recorder->inexact_from - 1);
    if (recorder->linked_from)
        recording_note(recording,
                       "A link cable was in use from frame %" PRIu64 ". What came over it is not in the recording.",
                       recorder->linked_from - 1);
    if (is_full(recorder, slot))
        recording_note(recording, "It ends at the limit of %d frames; what came later is not in it.",
                       RECORDING_MOST_FRAMES);
}

static bool write_out(recorder_t *recorder, slot_t *slot, const char *path, failure_t *failure) {
    recording_t *recording = &recorder->recording;
    recording->has_end_hash = !is_full(recorder, slot);
    recording->end_hash = machine_hash(slot->machine);
    recording->end = recording->has_end_hash
                         ? (stamp_t){frames_recorded(recorder, slot), player_position(&slot->player) - recorder->origin}
                         : (stamp_t){RECORDING_MOST_FRAMES, 0};
    add_notes(recorder, slot);
    return recorder->write(recording, slot, path, failure);
}

static void on_destroy(void *context, slot_t *slot) {
    recorder_t *recorder = context;
    failure_t failure;
    if (recorder->write && !write_out(recorder, slot, recorder->path.text, &failure))
        fprintf(stderr, "vblank: %s\n", failure.message);
    recording_free(&recorder->recording);
    free(recorder->frame_starts.items);
    free(recorder->sources.items);
    free(recorder);
}

static const extension_type_t recorder_type = {on_stop_point, on_action, on_change, .destroy = on_destroy};

void recorder_start(slot_t *slot, const char *path, const char *state_path, sha1_t state_sha1,
                    recording_writer_t write) {
    recorder_t *recorder = alloc_zeroed(sizeof *recorder);
    recorder->path = path_format("%s", path);
    recorder->write = write;
    begin(recorder, slot, !state_path);
    recorder->recording.state_path = path_format("%s", state_path ? state_path : "");
    recorder->recording.state_sha1 = state_sha1;
    slot_add_extension(slot, &recorder_type, recorder);
}

const char *recorder_path(const slot_t *slot) {
    const recorder_t *recorder = slot_extension(slot, &recorder_type);
    return recorder ? recorder->path.text : NULL;
}

bool recorder_stop(slot_t *slot, const char *path, recording_t *recording, failure_t *failure) {
    recorder_t *recorder = slot_extension(slot, &recorder_type);
    if (!write_out(recorder, slot, path, failure)) return false;
    *recording = recorder->recording;
    recorder->recording = (recording_t){0};
    recorder->write = NULL;
    slot_remove_extension(slot, &recorder_type);
    return true;
}
