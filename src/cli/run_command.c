/* vblank run: a game without a client. */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/post_mortem.h"
#include "cli/run_options.h"
#include "debug/backtrace.h"
#include "tools/stepping.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, EXIT_TIMEOUT = 124, SHOWN_LOG_LINES = 20, AWAIT_POLL_MS = 50 };

typedef struct {
    server_t *server;
    const flags_t *flags;
    slot_t *slot;
    gdb_server_t *gdb;
    int64_t total; /* frames; -1 for a run without end */
    uint64_t first_frame;
    int64_t deadline_ns;
    control_t *control; /* of the call that runs */
    int log_hook;
    bool shows_progress;
    char *script;     /* its name, once it is loaded */
    bool script_over; /* it has asked to stop, or failed */
    bool passed, exited, killed;
    bool broken;     /* vblank could not go on */
    failure_t fault; /* what the game did wrong; its code is NULL while there is nothing */
} job_t;

static int64_t frames_done(const job_t *job) { return (int64_t)(player_frames(&job->slot->player) - job->first_frame); }

static void draw_progress(const job_t *job) {
    int64_t done = frames_done(job);
    if (job->total <= 0) {
        fprintf(stderr, "\rframe %" PRId64 " (Ctrl-C ends the run)", done);
        return;
    }
    char bar[BAR_WIDTH + 1] = "";
    double share = (double)done / (double)job->total;
    for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i < share * BAR_WIDTH ? '#' : '.';
    fprintf(stderr, "\r[%s] %3.0f%% %" PRId64 "/%" PRId64 " frames", bar, share * 100, done, job->total);
}

static void on_progress(void *context, double done, double total) {
    (void)done, (void)total;
    const job_t *job = context;
    if (job->shows_progress) draw_progress(job);
    if (job->gdb && gdb_server_has_caller(job->gdb, 0)) job->control->interruption = STOP_PAUSED;
}

/* The reply, or NULL after saying what went wrong. Only what runs the game is held to the time-out. */
static json_t *use_tool(job_t *job, const char *tool, json_t *arguments) {
    call_t *call = command_new_call(job->server, tool, arguments);
    job->control = &call->control;
    call->control.deadline_ns = text_has_word("advance_frame load_script", tool) ? job->deadline_ns : INT64_MAX;
    call->control.progress = strcmp(tool, "advance_frame") ? NULL : on_progress;
    call->control.progress_context = job;
    command_run_call(call);
    json_t *reply = json_incref(call->reply);
    if (!reply) fprintf(stderr, "vblank: %s\n", call->failure.message);
    const json_t *warnings = json_object_get(reply, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        fprintf(stderr, "vblank: %s\n", json_string_value(json_array_get(warnings, i)));
    call_free(call);
    return reply;
}

static bool succeeds(job_t *job, const char *tool, json_t *arguments) {
    json_t *reply = use_tool(job, tool, arguments);
    bool clean = reply && !arg_given(reply, "warnings");
    json_decref(reply);
    return clean;
}

/* On a command line a relative path is relative to the working directory, for outputs too. NULL if it was not given. */
static json_t *path_flag(const job_t *job, const char *flag) {
    const char *given = arg_text(job->flags->given, flag, NULL);
    if (!given) return NULL;
    return json_string_nocheck(text_starts_with(given, "builtin:") ? given : path_absolute(given, NULL).text);
}

static bool has_any(const char *line, const json_t *texts) {
    for (size_t i = 0; i < json_array_size(texts); i++)
        if (strstr(line, json_string_value(json_array_get(texts, i)))) return true;
    return false;
}

/* It stops the machine at once, so that the backtrace shows who wrote the line. */
static bool on_log(void *context, const hit_t *hit) {
    job_t *job = context;
    bool fails = has_any(hit->text, json_object_get(job->flags->given, "fail"));
    job->exited |= !strcmp(hit->source, "exit");
    if (job->exited) return debugger_stop_at(&job->slot->debugger, STOP_CONDITION, hit, 0);
    if (job->passed || (!fails && !has_any(hit->text, json_object_get(job->flags->given, "pass")))) return false;
    if (fails && !job->fault.code) failure_set(&job->fault, "failed", "The log says: %s", hit->text);
    job->passed = !job->fault.code;
    if (job->passed) printf("Passed: %s\n", hit->text);
    return debugger_stop_at(&job->slot->debugger, STOP_CONDITION, hit, 0);
}

/* A warning, such as one about firmware that stands in for the original, is no reason not to run. */
static bool load(job_t *job) {
    const json_t *given = job->flags->given;
    json_t *arguments =
        json_pack("{so* so* so* sO*}", "path", path_flag(job, "rom"), "patch", path_flag(job, "patch"), "saveStatePath",
                  path_flag(job, "state-in"), "system", json_object_get(given, "system"));
    put_json(arguments, "options", run_options(job->flags, &job->server->session.settings, arguments));
    json_t *reply = use_tool(job, "load_rom", arguments);
    if (!reply) return false;
    json_decref(reply);
    job->slot = session_find_slot(&job->server->session, DEFAULT_SLOT);
    job->first_frame = player_frames(&job->slot->player);
    job->log_hook = hooks_add(job->slot->debugger.hooks,
                              (hook_t){HOOK_LOG, .processor = ANY_PROCESSOR, .function = on_log, .context = job});
    return true;
}

static const char *recording_flag(const job_t *job) {
    return arg_given(job->flags->given, "wav") ? "wav" : arg_given(job->flags->given, "avi") ? "avi" : NULL;
}

static bool start_recording(job_t *job) {
    return !recording_flag(job) ||
           succeeds(job, "record_media",
                    json_pack("{ss so sO*}", "action", "start", "path", path_flag(job, recording_flag(job)),
                              "maxSeconds", json_object_get(job->flags->given, "wav-seconds")));
}

static bool out_of_time(const job_t *job) { return clock_now_ns() >= job->deadline_ns; }

static bool start_script(job_t *job) {
    if (!arg_given(job->flags->given, "script")) return true;
    job->server->session.settings.script_output = stdout;
    json_t *reply = use_tool(job, "load_script", json_pack("{so}", "path", path_flag(job, "script")));
    if (reply) job->script = alloc_text(arg_text(reply, "name", ""));
    job->script_over = arg_given(reply, "stopReason") && !out_of_time(job);
    json_decref(reply);
    return job->script || out_of_time(job);
}

static int script_status(job_t *job) {
    if (!job->script) return EXIT_SUCCESS;
    json_t *reply = use_tool(job, "unload_script", json_pack("{ss}", "name", job->script));
    const char *error = arg_text(reply, "scriptError", NULL);
    int64_t code = reply && !error ? arg_int(reply, "exitCode", EXIT_SUCCESS) : EXIT_FAILURE;
    if (error) fprintf(stderr, "vblank: %s\n", error);
    json_decref(reply);
    free(job->script);
    return code && !(code & 0xFF) ? EXIT_FAILURE : (int)(code & 0xFF); /* 256 must not pass for success */
}

/* A failure is not the end while a debugger is there to look at it. */
static bool is_over(void *context) {
    job_t *job = context;
    stop_reason_t reason = job->slot->debugger.stop.reason;
    job->script_over |= job->script && (reason == STOP_SCRIPT_DONE || reason == STOP_ERROR) && !out_of_time(job);
    return job->passed || job->exited || job->script_over || (job->total >= 0 && frames_done(job) >= job->total) ||
           command_interrupted() || out_of_time(job);
}

static void serve_debugger(job_t *job) {
    job->killed = !gdb_server_serve(job->gdb, is_over, job);
    if (!job->fault.code && machine_timing(job->slot->machine).activity[0] == CPU_STOPPED)
        failure_set(&job->fault, "failed", "The %s has stopped for good.", job->slot->machine->processors->model->name);
}

static void advance(job_t *job) {
    int64_t frames = job->total < 0 ? MOST_FRAMES_PER_CALL : MIN(job->total - frames_done(job), MOST_FRAMES_PER_CALL);
    json_t *reply = use_tool(job, "advance_frame", json_pack("{sI}", "frames", (json_int_t)frames));
    const char *crash = arg_text(json_object_get(reply, "break"), "message", NULL);
    if (crash && !job->fault.code) failure_set(&job->fault, "failed", "%s.", crash);
    job->broken = !reply || arg_given(reply, "warnings");
    job->script_over = job->script && arg_is(reply, "stopReason", "break");
    json_decref(reply);
}

static void run_frames(job_t *job) {
    bool awaits = arg_given(job->flags->given, "await-debugger");
    while (!is_over(job) && !job->broken && !job->killed && !job->fault.code) {
        if (job->gdb && gdb_server_has_caller(job->gdb, awaits ? AWAIT_POLL_MS : 0)) {
            serve_debugger(job);
            awaits = false;
        } else if (!awaits) {
            advance(job);
        }
    }
    if (job->shows_progress) {
        draw_progress(job);
        fputs("\n", stderr);
    }
    printf("Ran %" PRId64 " frames\n", frames_done(job));
}

/* The exit status, as far as the game decides it. */
static int judge(job_t *job) {
    bool complete = job->passed || job->exited || job->script_over || frames_done(job) == job->total;
    if (job->fault.code || job->broken) return EXIT_FAILURE;
    if (!complete && out_of_time(job)) {
        failure_set(&job->fault, "timeout", "The time-out of %g s has run out.",
                    flags_seconds(job->flags, "timeout", 0));
        return EXIT_TIMEOUT;
    }
    const json_t *wanted = json_array_get(json_object_get(job->flags->given, "pass"), 0);
    if (wanted && !job->passed) {
        failure_set(&job->fault, "failed", "The run ended, and the log never said: %s", json_string_value(wanted));
        return EXIT_FAILURE;
    }
    if (complete || job->total < 0) return EXIT_SUCCESS;
    fprintf(stderr, "vblank: The run was interrupted before frame %" PRId64 ".\n", job->total);
    return EXIT_FAILURE;
}

static void report_fault(job_t *job) {
    buffer_t text = {0};
    backtrace_write(&job->slot->debugger, &text);
    if (job->slot->debugger.log.last) buffer_add_text(&text, "The log ends:\n");
    backtrace_write_log(&job->slot->debugger, SHOWN_LOG_LINES, &text);
    fflush(stdout);
    fprintf(stderr, "vblank: %s\nBacktrace:\n%s", job->fault.message, buffer_text(&text));
    buffer_free(&text);
    failure_t failure;
    path_t stem = path_format("%s/%.180s.failure", post_mortem_folder(job->flags).text,
                              path_safe_name(job->slot->game->name).text);
    if (post_mortem_write(job->slot, stem.text, job->fault.message, &failure))
        fprintf(stderr, "The backtrace, the log, a state and the picture are in %s.{txt,log,mss,png}\n", stem.text);
    else
        fprintf(stderr, "vblank: %s --artifacts names another folder.\n", failure.message);
}

/* Each output is tried whatever became of the others, and after a crash too. */
static bool write_outputs(job_t *job) {
    const json_t *given = job->flags->given;
    bool written = !recording_flag(job) || succeeds(job, "record_media", json_pack("{ss}", "action", "stop"));
    if (arg_given(given, "screenshot"))
        written &= succeeds(job, "take_screenshot", json_pack("{so}", "path", path_flag(job, "screenshot")));
    if (arg_given(given, "state-out"))
        written &= succeeds(job, "save_state_file", json_pack("{so}", "path", path_flag(job, "state-out")));
    return written;
}

static int play(job_t *job) {
    if (!load(job)) return EXIT_FAILURE;
    if (!command_open_gdb(job->server, job->flags, &job->gdb) || !start_recording(job) || !start_script(job))
        return EXIT_FAILURE;
    run_frames(job);
    int status = judge(job);
    bool written = write_outputs(job);
    int script = script_status(job);
    if (script && status != EXIT_TIMEOUT) {
        if (!job->fault.code) failure_set(&job->fault, "failed", "The script ended with the status %d.", script);
        status = script;
    }
    if (job->fault.code) report_fault(job);
    return status || written ? status : EXIT_FAILURE;
}

static bool check_usage(const flags_t *flags) {
    json_t *given = flags->given;
    size_t games = json_array_size(flags->operands) + arg_given(given, "rom");
    if (games > 1 || (!games && !arg_given(given, "system")))
        return flags_wrong_usage("Name one game: vblank run --rom FILE --frames 600 --screenshot last.png");
    if (arg_given(given, "wav-seconds") && !arg_given(given, "wav"))
        return flags_wrong_usage("--wav-seconds needs --wav FILE.");
    if (arg_given(given, "avi") && (arg_given(given, "wav") || !text_ends_with(arg_text(given, "avi", ""), ".avi")))
        return flags_wrong_usage("--avi takes a name that ends in .avi, and records the sound in place of --wav.");
    if (arg_given(given, "await-debugger") && !arg_given(given, "gdb-port"))
        return flags_wrong_usage("--await-debugger needs --gdb-port N.");
    if (json_array_size(flags->operands)) json_object_set(given, "rom", json_array_get(flags->operands, 0));
    return run_options_check(flags);
}

int command_run(server_t *server, const flags_t *flags) {
    if (!check_usage(flags)) return EXIT_USAGE;
    server->session.closing = NULL; /* a batch run has no debugging work to keep, and must not replace any */
    double seconds = flags_seconds(flags, "timeout", 0);
    job_t job = {server, flags, .total = flags_number(flags, "frames", -1),
                 .deadline_ns = seconds > 0 ? clock_now_ns() + (int64_t)(seconds * 1e9) : INT64_MAX,
                 .shows_progress = isatty(STDERR_FILENO)};
    int status = play(&job);
    gdb_server_close(job.gdb, status);
    if (job.slot) hooks_remove(job.slot->debugger.hooks, job.log_hook);
    slot_release(job.slot);
    return status;
}
