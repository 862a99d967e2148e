/* Why a program is stuck or black: a diagnosis in words. */
#include "analysis/diagnosis.h"
#include "tools/call.h"

#include <inttypes.h>

typedef struct {
    const debugger_t *debugger;
    json_t *findings;
    json_t *finding, *evidence; /* the one being written */
    buffer_t message;
} writer_t;

#define SAY(writer, ...) buffer_printf(&(writer)->message, __VA_ARGS__)

static void begin_finding(writer_t *writer, const char *kind, const char *severity) {
    writer->finding = json_pack("{ss ss ss}", "kind", kind, "severity", severity, "message", "");
    writer->evidence = put_json(writer->finding, "evidence", json_object());
    json_array_append_new(writer->findings, writer->finding);
}

static void end_finding(writer_t *writer) {
    put_text(writer->finding, "message", buffer_text(&writer->message));
    buffer_free(&writer->message);
    writer->message = (buffer_t){0};
}

static void say_label(writer_t *writer, place_t place) {
    if (place == PLACE_NONE) return;
    address_text_t label = location_label_text(&writer->debugger->labels, place);
    if (*label.text) SAY(writer, " (%s)", label.text);
}

static void say_code(writer_t *writer, const char *before, const code_site_t *site) {
    SAY(writer, "%s%s", before, location_code_text(site->cpu->bus, site->address, site->place).text);
    say_label(writer, site->place);
}

static json_t *put_site(const writer_t *writer, json_t *object, const code_site_t *site) {
    char text[DISASSEMBLY_TEXT_SIZE];
    *disassembly_text(site, &writer->debugger->labels, text) = '\0';
    put_code_address(object, "pc", writer->debugger, site->cpu, site->address, site->place);
    put_text(object, "disassembly", text);
    if (site->cpu->index) put_text(object, "cpuType", site->cpu->name);
    return object;
}

/* "C012 wait+2: BEQ wait" */
static json_t *listing_line(const writer_t *writer, const code_site_t *site) {
    char text[DISASSEMBLY_TEXT_SIZE];
    *disassembly_text(site, &writer->debugger->labels, text) = '\0';
    address_text_t label = {""};
    if (site->place != PLACE_NONE) label = location_label_text(&writer->debugger->labels, site->place);
    buffer_t line = {0};
    buffer_printf(&line, "%s%s%s: %s", location_code_text(site->cpu->bus, site->address, site->place).text,
                  *label.text ? " " : "", label.text, text);
    json_t *string = reply_string(buffer_text(&line));
    buffer_free(&line);
    return string;
}

static void put_scene(const writer_t *writer, const char *cause, const code_site_t *site, const callers_t *callers) {
    put_text(writer->evidence, "cause", cause);
    put_site(writer, writer->evidence, site);
    put_json(writer->evidence, "callers",
             reply_calls(writer->debugger, site->cpu, callers->frames, callers->count, callers->count));
}

/* Crashes. */

static void say_crash(writer_t *writer, const crash_t *crash) {
    switch (crash->cause) {
    case CRASH_STOPPED: SAY(writer, "The %s processor is stopped by %s", crash->at.cpu->name, crash->detail); break;
    case CRASH_BREAK: SAY(writer, "A software interrupt has no handler (its vector %s)", crash->detail); break;
    case CRASH_UNMAPPED: SAY(writer, "The program runs where there is no memory"); break;
    case CRASH_UNSET_CODE: SAY(writer, "The program runs into RAM that was never written"); break;
    case CRASH_DEEP_STACK: SAY(writer, "The stack runs away: calls or interrupts nest without returning"); break;
    default: SAY(writer, "The stack runs away: it grows by %s bytes a frame, as seen", crash->detail); break;
    }
    say_code(writer, " at ", &crash->at);
    SAY(writer, ", %s frame %" PRIu64 ".", crash->before_history ? "before" : "in", crash->frame);
}

static void write_crash(writer_t *writer, const crash_t *crash) {
    static const char *const causes[] = {"",          "stopped",      "unhandledBreak", "unmappedCode",
                                         "unsetCode", "runawayStack", "runawayStack"};
    begin_finding(writer, "crash", "error");
    put_scene(writer, causes[crash->cause], &crash->at, &crash->callers);
    put_int(writer->evidence, "frame", (int64_t)crash->frame);
    say_crash(writer, crash);
    if (crash->frame > writer->debugger->machine->frame) SAY(writer, " That is still to come.");
    const code_site_t *good = crash_last_good_instruction(crash);
    if (good) {
        put_json(writer->evidence, "lastGoodInstruction", put_site(writer, json_object(), good));
        json_t *trail = put_json(writer->evidence, "trail", json_array());
        for (size_t i = 0; i < crash->trail_length; i++)
            json_array_append_new(trail, listing_line(writer, &crash->trail[i]));
        say_code(writer, " Look at the instruction before it, at ", good);
        SAY(writer, ", and at the callers.");
    } else {
        SAY(writer,
            crash->before_history ? " Look at the callers." : " Look for a push or a call that is never undone.");
    }
    end_finding(writer);
}

/* Hangs. */

static void write_other_processors(writer_t *writer, const hang_t *hang) {
    static const char *const activities[] = {"running", "waiting", "stopped", "suspended"};
    int count = writer->debugger->machine->processor_count;
    json_t *list = count > 1 ? put_json(writer->evidence, "otherProcessors", json_array()) : NULL;
    for (int i = 1; i < count; i++) {
        const char *activity = activities[hang->others[i].activity];
        json_t *row = put_site(writer, json_object(), &hang->others[i].at);
        put_text(row, "activity", activity);
        json_array_append_new(list, row);
        SAY(writer, " If the %s processor should answer there: it is %s", hang->others[i].at.cpu->name, activity);
        say_code(writer, " at ", &hang->others[i].at);
        SAY(writer, ".");
    }
}

static void write_awaited(writer_t *writer, const hang_t *hang) {
    const loop_read_t *read = hang->awaited;
    json_t *object = put_json(writer->evidence, "waitsOn", json_object());
    put_address(object, "address", read->address);
    put_place(object, "", writer->debugger, read->place);
    put_int(object, "value", (int64_t)read->value);
    const char *what = !read->is_register ? "RAM at" : read->through->bus ? "the register at" : "port";
    SAY(writer, " waits on %s $%02X", what, read->address);
    say_label(writer, read->place);
    SAY(writer, ", which reads $%02" PRIX64, read->value);
    if (read->is_register) {
        SAY(writer, " and never what the loop wants. See get_device_state.");
        write_other_processors(writer, hang);
    } else if (read->writer.cpu) {
        put_json(object, "writer", put_site(writer, json_object(), &read->writer));
        say_code(writer, " and is only ever given that value again, at ", &read->writer);
        SAY(writer, ".");
    } else {
        SAY(writer, " and which nothing writes. get_xrefs shows what wrote it before.");
    }
}

static int by_address(const void *first, const void *second) {
    const loop_step_t *a = first, *b = second;
    return (a->code.address > b->code.address) - (a->code.address < b->code.address);
}

static void write_hang(writer_t *writer, hang_t *hang) {
    static const char *const causes[] = {"", "ram", "register", "halt", "endlessLoop"};
    bool trapped = hang->cause == HANG_ENDLESS && hang->in_exception;
    bool may_live = hang->interrupts && !hang->in_handler && (hang->picture_changes || hang->cause == HANG_ENDLESS);
    begin_finding(writer, trapped ? "crash" : "hang", may_live && !trapped ? "warning" : "error");
    qsort(hang->steps, hang->step_count, sizeof *hang->steps, by_address);
    const code_site_t *head = hang->step_count ? &hang->steps[0].code : &hang->at;
    put_scene(writer, trapped ? "trapped" : causes[hang->cause], head, &hang->callers);
    json_t *loop = put_json(writer->evidence, "loop", json_array());
    for (size_t i = 0; i < hang->step_count; i++)
        json_array_append_new(loop, listing_line(writer, &hang->steps[i].code));
    put_int(writer->evidence, "framesWatched", hang->frames);
    put_int(writer->evidence, "inputsTried", hang->inputs_tried);
    put_int(writer->evidence, "interrupts", (int64_t)hang->interrupts);
    put_bool(writer->evidence, "interruptsMasked", hang->interrupts_masked);
    put_bool(writer->evidence, "pictureChanges", hang->picture_changes);

    say_code(writer, hang->step_count ? "The loop at " : "The processor is halted at ", head);
    if (hang->cause == HANG_ON_INTERRUPT)
        SAY(writer, " until an interrupt comes.");
    else if (hang->cause == HANG_ENDLESS)
        SAY(writer, " has no way out, which is right only for a program that has finished.");
    else
        write_awaited(writer, hang);
    if (trapped)
        SAY(writer, " An exception or a software interrupt led here: the callers show where it was raised.");
    else if (hang->in_handler)
        SAY(writer, " This is inside an interrupt handler: is the interrupt acknowledged?");
    else if (hang->interrupts)
        SAY(writer, " Interrupt handlers still run.");
    else
        SAY(writer, " No interrupt arrives: %s.",
            hang->interrupts_masked ? "the processor masks them, and no NMI is switched on"
                                    : "no chip has one switched on");
    end_finding(writer);
}

/* The rest. */

static void write_blank_screen(writer_t *writer, const blank_screen_t *blank, bool passes) {
    begin_finding(writer, "blankScreen", passes ? "info" : "warning");
    put_format(writer->evidence, "color", "#%06X", blank->colour);
    json_t *reasons = put_json(writer->evidence, "reasons", json_array());
    SAY(writer, "The whole picture is #%06X", blank->colour);
    for (int i = 0; i < blank->reason_count; i++) {
        json_array_append_new(reasons, reply_string(blank->reasons[i]));
        SAY(writer, "%s %s", i ? ";" : ":", blank->reasons[i]);
    }
    SAY(writer, passes ? ". A picture appears within half a second." : ". See get_ppu_state.");
    end_finding(writer);
}

static void put_access_sites(const writer_t *writer, const access_sites_t *sites) {
    put_int(writer->evidence, "count", (int64_t)sites->count);
    json_t *list = put_json(writer->evidence, "sites", json_array());
    uint64_t listed = 0;
    for (const access_site_t *site = sites->sites; site < sites->sites + sites->site_count; site++) {
        json_t *row = put_site(writer, json_object(), &site->code);
        put_address(row, "address", site->address);
        put_place(row, "", writer->debugger, site->place);
        put_int(row, "count", (int64_t)site->count);
        put_int(row, "firstFrame", (int64_t)site->first_frame);
        put_int(row, "lastFrame", (int64_t)site->last_frame);
        put_int(row, "scanline", site->scanline);
        json_array_append_new(list, row);
        listed += site->count;
    }
    put_bool(writer->evidence, "truncated", listed < sites->count);
}

static void write_late_video_writes(writer_t *writer, const access_sites_t *writes) {
    const access_site_t *first = writes->sites;
    begin_finding(writer, "videoWriteOutsideBlanking", "warning");
    put_access_sites(writer, writes);
    SAY(writer, "Video memory is written outside blanking, where writes are lost or go astray (%" PRIu64 " in all).",
        writes->count);
    say_code(writer, " The first is at ", &first->code);
    SAY(writer, ", on line %d of frame %" PRIu64 ": %s. Write during vblank, or with the display off.", first->scanline,
        first->first_frame, first->text);
    end_finding(writer);
}

static void write_unset_reads(writer_t *writer, const access_sites_t *reads) {
    const access_site_t *first = reads->sites;
    begin_finding(writer, "unsetRamRead", "warning");
    put_access_sites(writer, reads);
    SAY(writer, "RAM is read before anything has written it (%" PRIu64 " in all), first $%02X", reads->count,
        first->address);
    say_label(writer, first->place);
    say_code(writer, " at ", &first->code);
    SAY(writer, " in frame %" PRIu64 ". Real RAM starts with any value, so set it first.", first->first_frame);
    end_finding(writer);
}

static void write_lag(writer_t *writer, const lag_t *lag) {
    begin_finding(writer, "lagFrames", "info");
    put_int(writer->evidence, "count", lag->count);
    put_int(writer->evidence, "framesExamined", lag->frames_examined);
    put_int(writer->evidence, "withoutInputPoll", lag->without_input);
    put_int(writer->evidence, "withoutWait", lag->without_wait);
    json_t *frames = put_json(writer->evidence, "frames", json_array());
    for (int i = 0; i < lag->count; i++) json_array_append_new(frames, json_integer((json_int_t)lag->frames[i]));
    SAY(writer, "%d of the last %d frames lagged: %d read no input, and %d ended with the program still busy",
        lag->count, lag->frames_examined, lag->without_input, lag->without_wait);
    if (lag->without_wait) {
        put_site(writer, writer->evidence, &lag->busy_at);
        say_code(writer, ", last at ", &lag->busy_at);
    }
    SAY(writer, ". get_profiler_data shows where the time goes.");
    end_finding(writer);
}

static void put_coverage(json_t *reply, const diagnosis_t *diagnosis) {
    json_t *examined = put_json(reply, "examined", json_object());
    put_int(examined, "firstFrame", (int64_t)MIN(diagnosis->first_recent_frame, diagnosis->last_frame));
    put_int(examined, "lastFrame", (int64_t)diagnosis->last_frame);
    put_int(examined, "framesFromPowerOn", (int64_t)diagnosis->unset_ram_frames);
    if (!diagnosis->from_power_on)
        reply_warn(reply, "Reads of unset RAM were not looked for, since history does not reach back to power-on. "
                          "Load the ROM again and run it to have them checked.");
}

static json_t *diagnose(call_t *call) {
    diagnosis_t *diagnosis = alloc_zeroed(sizeof *diagnosis);
    json_t *reply = json_object();
    put_text(reply, "stopReason", stop_reason_name(diagnosis_make(call->slot, diagnosis, &call->control)));
    put_int(reply, "frame", (int64_t)call->machine->frame);
    writer_t writer = {call->debugger, .findings = put_json(reply, "findings", json_array())};
    if (diagnosis->crash.cause) write_crash(&writer, &diagnosis->crash);
    if (diagnosis->hang.cause) write_hang(&writer, &diagnosis->hang);
    if (diagnosis->blank.found) write_blank_screen(&writer, &diagnosis->blank, diagnosis->blank_passes);
    if (diagnosis->late_video_writes.count) write_late_video_writes(&writer, &diagnosis->late_video_writes);
    if (diagnosis->unset_reads.count) write_unset_reads(&writer, &diagnosis->unset_reads);
    if (diagnosis->lag.count) write_lag(&writer, &diagnosis->lag);
    put_coverage(reply, diagnosis);
    free(diagnosis);
    return reply;
}

static const tool_t tools[] = {
    {"diagnose", TOOL_READ_ONLY | TOOL_SLOW, diagnose,
     "Find out why the program is stuck or the screen is black. Returns `findings` with evidence: a hang and what it "
     "waits on, a crash, a blank screen and why, video writes outside blanking, reads of unset RAM, lag frames. It "
     "replays the first ten seconds and the last one (less on the N64) and runs ahead on a copy, trying every button, "
     "so time does not move.",
     NULL},
    {0},
};

const tool_family_t diagnosis_tools = {"debugger", tools};
