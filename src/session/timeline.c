#include "session/timeline.h"

#include <assert.h>
#include <string.h>
#include <zstd.h>

enum {
    CHECKPOINT_CLASSES = STATE_HARDWARE | STATE_OBSERVER,
    DELTA_BLOCK = 64,
    DELTAS_PER_KEYFRAME = 64,
    /* With this many, the gap between two is about a hundredth of their age. */
    MOST_CHECKPOINTS = 600,
    FEWEST_THINNED = 16,
};

struct keyframe {
    int references, deltas;
    size_t size, unpacked_size;
    uint8_t packed[];
};

static void release_keyframe(timeline_t *timeline, keyframe_t *keyframe) {
    if (!keyframe || --keyframe->references) return;
    timeline->bytes -= keyframe->size;
    free(keyframe);
}

static size_t checkpoint_bytes(const checkpoint_t *checkpoint) {
    return sizeof *checkpoint + checkpoint->delta_size + checkpoint->cheat_count * sizeof(cheat_t);
}

static void remove_checkpoint(timeline_t *timeline, size_t index) {
    checkpoint_t *checkpoint = &timeline->checkpoints.items[index];
    timeline->bytes -= checkpoint_bytes(checkpoint);
    release_keyframe(timeline, checkpoint->keyframe);
    free(checkpoint->delta);
    free(checkpoint->cheats);
    LIST_REMOVE(&timeline->checkpoints, index, 1);
}

/* The list doubles as it grows, and the allocator has its overhead. */
static size_t action_bytes(const action_t *action) { return 2 * sizeof *action + action->size + 32; }

static void remove_actions(timeline_t *timeline, size_t first, size_t count) {
    for (size_t i = first; i < first + count; i++) {
        const action_t *action = &timeline->actions.items[i];
        timeline->bytes -= action_bytes(action);
        timeline->journal_bytes -= action_bytes(action);
        free((void *)action->data);
    }
    LIST_REMOVE(&timeline->actions, first, count);
}

void timeline_free(timeline_t *timeline) {
    remove_actions(timeline, 0, timeline->actions.count);
    while (timeline->checkpoints.count) remove_checkpoint(timeline, timeline->checkpoints.count - 1);
    release_keyframe(timeline, timeline->keyframe);
    free(timeline->actions.items);
    free(timeline->checkpoints.items);
    free(timeline->keyframe_bytes);
    free(timeline->scratch);
    ZSTD_freeCCtx(timeline->compressor);
    *timeline = (timeline_t){0};
}

const action_t *timeline_action(const timeline_t *timeline, uint64_t number) {
    uint64_t index = number - timeline->first_action;
    return index < timeline->actions.count ? &timeline->actions.items[index] : NULL;
}

void timeline_append(timeline_t *timeline, const action_t *action) {
    action_t copy = *action;
    copy.data = action->size ? alloc_copy(action->data, action->size) : NULL;
    LIST_ADD(&timeline->actions, copy);
    timeline->bytes += action_bytes(action);
    timeline->journal_bytes += action_bytes(action);
}

void timeline_drop_actions_from(timeline_t *timeline, uint64_t number) {
    size_t kept = number - timeline->first_action;
    remove_actions(timeline, kept, timeline->actions.count - kept);
}

static bool is_after(const checkpoint_t *checkpoint, uint64_t position, uint64_t next_action) {
    return checkpoint->position > position || checkpoint->bearings.next_action > next_action;
}

void timeline_drop_checkpoints_after(timeline_t *timeline, uint64_t position, uint64_t next_action) {
    while (timeline->checkpoints.count > 1 &&
           is_after(&timeline->checkpoints.items[timeline->checkpoints.count - 1], position, next_action))
        remove_checkpoint(timeline, timeline->checkpoints.count - 1);
}

/* Most of a machine does not change in half a minute, and comparing is several times faster than compressing. A delta
 * is a bit for each block, then the blocks that differ from the keyframe. */
static size_t block_map_size(size_t size) { return size / DELTA_BLOCK / 8 + 1; }

static size_t make_delta(const uint8_t *snapshot, const uint8_t *keyframe, size_t size, uint8_t *delta) {
    uint8_t *end = (uint8_t *)memset(delta, 0, block_map_size(size)) + block_map_size(size);
    for (size_t block = 0; block < size / DELTA_BLOCK; block++) {
        uint64_t now[DELTA_BLOCK / 8], before[DELTA_BLOCK / 8], difference = 0;
        memcpy(now, snapshot + block * DELTA_BLOCK, DELTA_BLOCK);
        memcpy(before, keyframe + block * DELTA_BLOCK, DELTA_BLOCK);
        for (size_t i = 0; i < COUNT_OF(now); i++) difference |= now[i] ^ before[i];
        if (!difference) continue;
        delta[block / 8] |= 1 << block % 8;
        end = (uint8_t *)memcpy(end, now, DELTA_BLOCK) + DELTA_BLOCK;
    }
    return end - delta;
}

static void apply_delta(const uint8_t *delta, size_t size, uint8_t *snapshot) {
    const uint8_t *next = delta + block_map_size(size);
    for (size_t block = 0; block < size / DELTA_BLOCK; block++) {
        if (!(delta[block / 8] >> block % 8 & 1)) continue;
        memcpy(snapshot + block * DELTA_BLOCK, next, DELTA_BLOCK);
        next += DELTA_BLOCK;
    }
}

static size_t snapshot_size(const machine_t *machine, unsigned classes) {
    return (state_size(&machine->state, classes) / DELTA_BLOCK + 1) * DELTA_BLOCK;
}

static void *pack(timeline_t *timeline, const uint8_t *bytes, size_t size, size_t header, size_t *packed_size) {
    if (!timeline->compressor) timeline->compressor = ZSTD_createCCtx();
    size_t bound = ZSTD_compressBound(size);
    uint8_t *roomy = alloc_resize(NULL, header + bound);
    *packed_size = ZSTD_compressCCtx(timeline->compressor, roomy + header, bound, bytes, size, -1);
    assert(!ZSTD_isError(*packed_size));
    uint8_t *packed = alloc_resize(NULL, header + *packed_size);
    memcpy(packed + header, roomy + header, *packed_size);
    free(roomy);
    return packed;
}

static void unpack(const void *packed, size_t packed_size, uint8_t *bytes, size_t size) {
    size_t unpacked = ZSTD_decompress(bytes, size, packed, packed_size);
    assert(!ZSTD_isError(unpacked));
}

static void start_keyframe(timeline_t *timeline, size_t size) {
    size_t packed_size;
    release_keyframe(timeline, timeline->keyframe);
    timeline->keyframe = pack(timeline, timeline->scratch, size, sizeof(keyframe_t), &packed_size);
    timeline->keyframe->references = 1;
    timeline->keyframe->deltas = 0;
    timeline->keyframe->size = packed_size;
    timeline->keyframe->unpacked_size = size;
    timeline->bytes += packed_size;
    timeline->keyframe_bytes = memcpy(alloc_resize(timeline->keyframe_bytes, size), timeline->scratch, size);
}

/* Removes the checkpoint whose loss leaves the smallest gap for its age. */
static void thin(timeline_t *timeline) {
    const checkpoint_t *checkpoints = timeline->checkpoints.items;
    size_t count = timeline->checkpoints.count, best = 1;
    double best_cost = 0;
    for (size_t i = 1; i + 1 < count; i++) {
        double gap = (double)(checkpoints[i + 1].position - checkpoints[i - 1].position);
        double cost = gap / (double)(checkpoints[count - 1].position - checkpoints[i].position + 1);
        if (i == 1 || cost < best_cost) best = i, best_cost = cost;
    }
    remove_checkpoint(timeline, best);
}

void timeline_checkpoint(timeline_t *timeline, machine_t *machine, bearings_t bearings, bool at_frame_start) {
    checkpoint_t checkpoint = {
        .bearings = bearings,
        .position = bearings.cycle_base + machine->cycle,
        .frames_played = bearings.frame_base + machine->frame,
        .at_frame_start = at_frame_start,
        .classes = timeline->checkpoints.count ? CHECKPOINT_CLASSES : STATE_EVERYTHING,
        .rom_edit_count = machine->rom_edits.count,
        .cheats = alloc_copy(machine->cheats.items, machine->cheats.count * sizeof(cheat_t)),
        .cheat_count = machine->cheats.count,
    };
    size_t size = checkpoint.size = snapshot_size(machine, checkpoint.classes);
    uint8_t *contents = timeline->scratch = alloc_resize(timeline->scratch, 2 * size + block_map_size(size));
    memset(contents + size - DELTA_BLOCK, 0, DELTA_BLOCK);
    machine_capture(machine, checkpoint.classes, timeline->scratch);
    if (checkpoint.classes == CHECKPOINT_CLASSES) {
        if (!timeline->keyframe || timeline->keyframe->deltas == DELTAS_PER_KEYFRAME ||
            timeline->keyframe->unpacked_size != size)
            start_keyframe(timeline, size);
        checkpoint.keyframe = timeline->keyframe;
        checkpoint.keyframe->references++;
        checkpoint.keyframe->deltas++;
        contents += size;
        size = make_delta(timeline->scratch, timeline->keyframe_bytes, size, contents);
    }
    checkpoint.delta = pack(timeline, contents, size, 0, &checkpoint.delta_size);
    timeline->bytes += checkpoint_bytes(&checkpoint);

    LIST_ADD(&timeline->checkpoints, checkpoint);
    checkpoint_t *checkpoints = timeline->checkpoints.items;
    size_t at = timeline->checkpoints.count - 1;
    for (; at > 0 && is_after(&checkpoints[at - 1], checkpoint.position, bearings.next_action); at--)
        checkpoints[at] = checkpoints[at - 1];
    checkpoints[at] = checkpoint;
    if (timeline->checkpoints.count > MOST_CHECKPOINTS) thin(timeline);
}

void timeline_restore(timeline_t *timeline, const checkpoint_t *checkpoint, machine_t *machine, const machine_t *live) {
    size_t size = checkpoint->size;
    uint8_t *snapshot = timeline->scratch = alloc_resize(timeline->scratch, 2 * size + block_map_size(size));
    const keyframe_t *keyframe = checkpoint->keyframe;
    unpack(checkpoint->delta, checkpoint->delta_size, keyframe ? snapshot + size : snapshot,
           size + block_map_size(size));
    if (keyframe) {
        if (keyframe == timeline->keyframe)
            memcpy(snapshot, timeline->keyframe_bytes, size);
        else
            unpack(keyframe->packed, keyframe->size, snapshot, size);
        apply_delta(snapshot + size, size, snapshot);
    }
    machine_set_rom_edits(machine, live->rom_edits.items, checkpoint->rom_edit_count);
    machine_set_cheats(machine, checkpoint->cheats, checkpoint->cheat_count);
    machine_restore(machine, checkpoint->classes, snapshot);
}

const checkpoint_t *timeline_before_frame(const timeline_t *timeline, uint64_t frames_played) {
    const checkpoint_t *checkpoint = &timeline->checkpoints.items[timeline->checkpoints.count - 1];
    while (checkpoint > timeline->checkpoints.items &&
           checkpoint->frames_played + !checkpoint->at_frame_start > frames_played)
        checkpoint--;
    return checkpoint;
}

const checkpoint_t *timeline_before(const timeline_t *timeline, uint64_t position, uint64_t next_action, bool or_at) {
    for (size_t i = timeline->checkpoints.count; i-- > 0;) {
        const checkpoint_t *checkpoint = &timeline->checkpoints.items[i];
        bool at = checkpoint->position == position && checkpoint->bearings.next_action == next_action;
        if (!is_after(checkpoint, position, next_action) && (or_at || !at)) return checkpoint;
    }
    return NULL;
}

uint64_t timeline_first_frame(const timeline_t *timeline) {
    const checkpoint_t *oldest = timeline->checkpoints.items;
    return oldest->frames_played + !oldest->at_frame_start + (oldest->classes & STATE_PICTURE ? 0 : PICTURE_FRAMES);
}

static void give_up_oldest(timeline_t *timeline) {
    remove_checkpoint(timeline, 0);
    uint64_t first_needed = timeline->checkpoints.items[0].bearings.next_action;
    remove_actions(timeline, 0, first_needed - timeline->first_action);
    timeline->first_action = first_needed;
}

void timeline_shrink(timeline_t *timeline, size_t bytes) {
    /* Two stay, so that the frames on the screen can always be drawn again. */
    while (timeline->bytes > bytes && timeline->checkpoints.count > 2) {
        if (timeline->checkpoints.count > FEWEST_THINNED && timeline->journal_bytes < timeline->bytes / 2)
            thin(timeline);
        else
            give_up_oldest(timeline);
    }
}
