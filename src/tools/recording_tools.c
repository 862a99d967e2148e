/* Recording input and playing it back. */
#include "session/mounts.h"
#include "tools/machine_report.h"
#include "tools/recording_file.h"
#include "tools/state_files.h"
#include "tools/stepping.h"

#include <inttypes.h>
#include <string.h>

static void warn_of_notes(json_t *reply, const recording_t *recording) {
    for (size_t i = 0; i < recording->notes.count; i++) reply_warn(reply, "%s", recording->notes.items[i]);
}

/* So that a bad path shows before the play and not after it. */
static bool can_write(const char *path, failure_t *failure) {
    output_file_t file = {0};
    bool opened = output_open(&file, path, failure);
    output_discard(&file);
    return opened;
}

static json_t *start_recording(call_t *call) {
    slot_t *slot = call->slot;
    if (recorder_path(slot))
        return REFUSE(call, "recording_active", "This slot is being recorded to %s. Stop that first.",
                      recorder_path(slot));
    path_t path, state_path;
    sha1_t state_sha1 = {""};
    if (!arg_one_of(call->args, "path", true, &call->failure) ||
        !call_output_path(call, arg_text(call->args, "path", ""), &path) || !can_write(path.text, &call->failure))
        return NULL;
    bool named = arg_given(call->args, "startState"), loaded = false;
    if (named) {
        if (!call_input_path(call, arg_text(call->args, "startState", ""), &state_path) ||
            !file_sha1(state_path.text, &state_sha1, &call->failure))
            return NULL;
        if (path_same_file(path.text, state_path.text))
            return REFUSE(call, "invalid_argument",
                          "The recording would replace its start state. Choose another path.");
        machine_t *state = state_files_load(call, slot->game, state_path.text, MATCH_ANY_ROM);
        if (!state) return NULL;
        loaded = machine_hash(state) != machine_hash(call->machine);
        if (loaded) slot_jump(slot, state);
        machine_destroy(state);
    }
    recorder_start(slot, path.text, named ? state_path.text : NULL, state_sha1, recording_file_write);
    json_t *reply = json_pack("{sb so sI ss}", "recording", true, "path", reply_string(path.text), "startFrame",
                              (json_int_t)call->machine->frame, "romSha1", slot->game->sha1.hex);
    put_state_hash(reply, "stateHash", call->machine);
    if (named) put_bool(reply, "startStateLoaded", loaded);
    return reply;
}

static json_t *stop_recording(call_t *call) {
    if (!recorder_path(call->slot))
        return REFUSE(call, "no_recording", "This slot is not being recorded. Begin with action: start.");
    path_t path = path_format("%s", recorder_path(call->slot));
    if (arg_given(call->args, "path") && !call_output_path(call, arg_text(call->args, "path", ""), &path)) return NULL;
    recording_t recording;
    if (!recorder_stop(call->slot, path.text, &recording, &call->failure)) {
        failure_prefix(&call->failure, "The recording goes on; stop it again, perhaps with another `path`. ");
        return NULL;
    }
    json_t *reply = json_pack("{sb so ss}", "recording", false, "path", reply_string(path.text), "romSha1",
                              call->slot->game->sha1.hex);
    put_int(reply, "segments", (int64_t)recording_file_segments(&recording));
    put_int(reply, "eventCount", (int64_t)recording.cues.count);
    put_int(reply, "startFrame", (int64_t)recording.start_frame);
    put_int(reply, "totalFrames", (int64_t)recording.end.frame);
    put_state_hash(reply, "stateHash", call->machine);
    sha1_t sha1;
    if (file_sha1(path.text, &sha1, &call->failure)) put_text(reply, "sha1", sha1.hex);
    warn_of_notes(reply, &recording);
    recording_free(&recording);
    return reply;
}

static json_t *record_input(call_t *call) {
    return arg_is(call->args, "action", "start") ? start_recording(call) : stop_recording(call);
}

typedef struct {
    playback_t *playback;
    stamp_t end;
    run_t run;
} leg_t;

static stop_reason_t feed(void *context, slot_t *slot, bool frame_ended) {
    (void)slot, (void)frame_ended;
    leg_t *leg = context;
    playback_follow(leg->playback);
    leg->run.stride = playback_act(leg->playback, leg->end);
    return stamp_before(leg->playback->now, leg->end) ? STOP_NONE : STOP_DONE;
}

stop_reason_t recording_play(call_t *call, playback_t *playback, stamp_t end) {
    leg_t leg = {playback, end, {.check = feed, .context = &leg}};
    call->slot->running = false;
    call->debugger->stop = (stop_t){0};
    if (feed(&leg, call->slot, false)) return STOP_DONE;
    leg.run.frames = end.frame - playback->now.frame + (end.cycle > 0);
    playback_listen(playback, call->debugger->hooks);
    stop_reason_t reason = stepping_run(call, &leg.run);
    playback_stop_listening(playback);
    mounts_disown_writes(call->slot);
    playback_follow(playback);
    return reason;
}

void recording_release(playback_t *playback, bool release) {
    for (int port = 0; port < playback->machine->system->port_count; port++) {
        port_input_t held = playback->machine->input[port];
        if (memcmp(&held, &(port_input_t){0}, sizeof held) != 0)
            slot_set_input(playback->slot, port, release ? (port_input_t){0} : held, false);
    }
}

/* A playback that stopped early stays with its slot, for `resume`. */
typedef struct {
    path_t path;
    recording_t recording;
    playback_t playback;
    port_input_t held[MACHINE_MAX_PORTS];
    bool start_loaded, start_matches;
} show_t;

static void free_show(void *context, slot_t *slot) {
    (void)slot;
    recording_free(&((show_t *)context)->recording);
    free(context);
}

static const extension_type_t show_type = {.destroy = free_show};

static bool stands_at_start(const recording_t *recording, machine_t *machine) {
    if (recording->has_start_hash && !recording->other_rom) return machine_hash(machine) == recording->start_hash;
    return recording->power_on ? !machine->cycle : machine->frame == recording->start_frame;
}

static bool go_to_start(call_t *call, show_t *show) {
    const recording_t *recording = &show->recording;
    /* A game that has just been loaded has nothing to lose, unless its battery save is kept. */
    bool unused = !player_position(&call->slot->player) && !call->slot->player.bearings.next_action &&
                  !call->slot->battery.was_read && !call->slot->battery.eager;
    bool can_start = !recording->other_rom && (recording->start_state.size || recording->has_start_hash);
    if (!arg_bool(call->args, "loadStartState", unused && can_start && !stands_at_start(recording, call->machine)))
        return true;
    machine_t *state;
    if (!recording_file_start_state(call, show->path.text, recording, &state)) return false;
    playback_go_to_start(&show->playback, state);
    machine_destroy(state);
    show->start_loaded = true;
    return true;
}

static show_t *open_show(call_t *call, const path_t *path) {
    show_t *show = alloc_zeroed(sizeof *show);
    show->path = *path;
    rom_match_t match = !arg_given(call->args, "requireRomMatch")       ? ROM_MATCH_UNLESS_IMPORTED
                        : arg_bool(call->args, "requireRomMatch", true) ? ROM_MATCH_ALWAYS
                                                                        : ROM_MATCH_NEVER;
    bool ready = recording_file_read(call, path->text, match, &show->recording);
    bool same_rom = !show->recording.other_rom;
    show->playback = (playback_t){&show->recording, call->slot->game,      call->machine,
                                  call->slot,       .edits_rom = same_rom, .checks_hashes = same_rom};
    if (!ready || !go_to_start(call, show)) {
        free_show(show, NULL);
        return NULL;
    }
    show->start_matches = stands_at_start(&show->recording, call->machine);
    playback_begin(&show->playback);
    slot_remove_extension(call->slot, &show_type);
    slot_add_extension(call->slot, &show_type, show);
    return show;
}

static show_t *resume_show(call_t *call, const path_t *path) {
    show_t *show = slot_extension(call->slot, &show_type);
    if (!show || strcmp(show->path.text, path->text) != 0 ||
        player_position(&call->slot->player) < show->playback.seen_position)
        return REFUSE(call, "no_playback",
                      "No playback of %s has stopped early on this slot, or time has gone back since. Play it from the "
                      "start, with loadStartState: true.",
                      path->text);
    playback_follow(&show->playback);
    slot_leave_past(call->slot);
    for (int port = 0; port < call->machine->system->port_count; port++)
        playback_set_input(&show->playback, port, show->held[port]);
    return show;
}

static void report_fidelity(json_t *reply, const show_t *show) {
    const recording_t *recording = &show->recording;
    const playback_t *playback = &show->playback;
    put_bool(reply, "romMatches", !recording->other_rom);
    put_bool(reply, "startStateLoaded", show->start_loaded);
    put_bool(reply, "startStateMatches", show->start_matches);
    put_int(reply, "hashesChecked", (int64_t)playback->hashes_checked);
    if (playback->hashes_checked) put_bool(reply, "inSync", !playback->drifted);
    if (playback->drifted) put_int(reply, "driftFrame", (int64_t)playback->drift_frame);
    if (!show->start_matches)
        reply_warn(reply, "The machine was not in the state that the recording starts from. %s",
                   show->start_loaded ? "Check the options of load_rom." : "Pass loadStartState: true to start there.");
    else if (playback->drifted)
        reply_warn(reply,
                   "The replay differs from the recording from its frame %" PRIu64 " on. The file was edited, or "
                   "cheats, ROM edits or scripts differ.",
                   playback->drift_frame);
    if (recording->other_rom && recording->imported)
        reply_warn(reply, "The movie's checksum is not this ROM's, so it may go its own way.");
    for (size_t i = 0; i < recording->cues.count && !playback->edits_rom; i++) {
        if (!cue_edits_rom(&recording->cues.items[i], playback->machine)) continue;
        reply_warn(reply, "The recording's ROM edits were left out, because this is another ROM.");
        break;
    }
    warn_of_notes(reply, recording);
}

static json_t *play_input_file(call_t *call) {
    path_t path;
    if (!call_input_path(call, arg_text(call->args, "path", ""), &path)) return NULL;
    show_t *show = arg_bool(call->args, "resume", false) ? resume_show(call, &path) : open_show(call, &path);
    if (!show) return NULL;
    const recording_t *recording = &show->recording;
    playback_t *playback = &show->playback;
    stamp_t limit = {playback->now.frame + arg_int(call->args, "frames", RECORDING_MOST_FRAMES + 1), 0};
    stop_reason_t reason = recording_play(call, playback, stamp_before(limit, recording->end) ? limit : recording->end);
    bool finished = reason == STOP_DONE && !stamp_before(playback->now, recording->end);
    if (finished) playback_check_end(playback);
    memcpy(show->held, call->machine->input, sizeof show->held);
    recording_release(playback, arg_bool(call->args, "release", true));

    json_t *reply = stepping_reply(call, reason);
    put_text(reply, "path", path.text);
    put_text(reply, "format", recording->format);
    put_bool(reply, "finished", finished);
    put_int(reply, "framesPlayed", (int64_t)playback->now.frame);
    put_int(reply, "plannedFrames", (int64_t)recording->end.frame);
    put_int(reply, "segmentsPlayed",
            (int64_t)(finished ? recording->segments.count : MAX(playback->next_segment, 1) - 1));
    put_int(reply, "segmentsTotal", (int64_t)recording->segments.count);
    put_state_hash(reply, "stateHash", call->machine);
    report_fidelity(reply, show);
    if (finished) slot_remove_extension(call->slot, &show_type);
    return reply;
}

static const tool_t tools[] = {
    {"record_input", 0, record_input,
     "Record what is done to a machine, frame by frame, to a JSON file that play_input_file and compare_runs replay. "
     "It holds buttons, resets, pokes, cheats, state loads, its start state and a hash of every frame. A rewind cuts "
     "it back.",
     PARAMS({"action", ARG_TEXT, "start or stop", .required = true, .choices = "start stop"},
            {"path", ARG_TEXT, .description = "The file to write; needed for start"},
            {"startState", ARG_TEXT,
             .description = "A state file to start from; it is loaded unless the machine is in that state. Default: "
                            "the recording carries the present state"})},
    {"play_input_file", TOOL_RUNS, play_input_file,
     "Replay a recording, an FCEUX .fm2 or a BizHawk .bk2. `inSync` and `driftFrame` tell whether and where the replay "
     "left the recorded run. It stops early at a breakpoint; `resume` goes on.",
     PARAMS({"path", ARG_TEXT, "The recording", .required = true},
            {"requireRomMatch", ARG_BOOL,
             .description = "false plays on another build, without checking hashes (default true; a movie only warns)"},
            {"loadStartState", ARG_BOOL,
             .description = "Go to the recording's start state or power-on first, battery RAM included (default: only "
                            "if the game has just been loaded)"},
            {"release", ARG_BOOL, .description = "false keeps the last buttons held"},
            {"frames", ARG_INT, "Stop after this many", .least = 1, .most = RECORDING_MOST_FRAMES},
            {"resume", ARG_BOOL, .description = "Go on from where the last playback of this file stopped"})},
    {0},
};

const tool_family_t recording_tools = {"input", tools};
