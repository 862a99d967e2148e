/* Recording sound and video. */
#include "base/text.h"
#include "session/capture.h"
#include "tools/call.h"
#include "tools/pictures.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_VIDEO_PIXELS = 48 << 20, SMALLEST_VIDEO_FILE = 1 << 16 };

#define QUALITIES "low medium high lossless lossless_compressed" /* in the order of avi_quality_t */

static const char *video_argument(const call_t *call) {
    static const char *const names[] = {"scale", "aspectRatio", "quality", "maxBytes"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (arg_given(call->args, names[i])) return names[i];
    return NULL;
}

static avi_quality_t chosen_quality(const call_t *call) {
    const char *chosen = arg_text(call->args, "quality", "high");
    int index = 0;
    for (word_t word = {.text = QUALITIES}; text_next_word(&word); index++)
        if (word.length == strlen(chosen) && !strncmp(word.text, chosen, word.length)) break;
    return (avi_quality_t)index;
}

static bool choose_video_format(call_t *call, avi_format_t *format) {
    static const struct {
        const char *name;
        double ratio;
    } shapes[] = {{"4:3", 4.0 / 3}, {"16:9", 16.0 / 9}, {"16:10", 1.6}};
    picture_t picture = {0};
    pictures_screen(call->slot, &picture);
    int scale = (int)arg_int(call->args, "scale", 1);
    *format = (avi_format_t){picture.width * scale, picture.height * scale, .quality = chosen_quality(call),
                             .most_bytes = arg_int(call->args, "maxBytes", AVI_LARGEST_FILE)};
    picture_free(&picture);
    /* Even, as the encoders that people convert with demand. */
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        if (arg_is(call->args, "aspectRatio", shapes[i].name))
            format->width = 2 * (int)lround(format->height * shapes[i].ratio / 2);
    if ((int64_t)format->width * format->height <= MOST_VIDEO_PIXELS) return true;
    return FAIL(&call->failure, "too_large", "The video would be %d by %d. Use a smaller `scale`.", format->width,
                format->height);
}

static json_t *describe_capture(const capture_report_t *report, bool recording) {
    json_t *reply = json_pack("{sb so si}", "recording", recording, "path", reply_string(report->path.text),
                              "sampleRate", SOUND_TRACK_RATE);
    if (!report->width) return reply;
    put_int(reply, "width", report->width);
    put_int(reply, "height", report->height);
    if (recording) put_text(reply, "partialPath", report->partial_path.text);
    return reply;
}

static json_t *start_recording(call_t *call) {
    const char *for_video = video_argument(call);
    path_t path, usual = path_format("recordings/%.200s_%" PRIu64 ".%s", path_safe_name(call->slot->game->name).text,
                                     call->machine->frame, for_video ? "avi" : "wav");
    capture_request_t request = {path.text, .most_seconds = arg_number(call->args, "maxSeconds", CAPTURE_MOST_SECONDS)};
    if (request.most_seconds <= 0 || request.most_seconds > CAPTURE_MOST_SECONDS)
        return REFUSE(call, "invalid_argument", "`maxSeconds` must be above 0 and at most %d.", CAPTURE_MOST_SECONDS);
    if (!call_output_path(call, arg_text(call->args, "path", usual.text), &path)) return NULL;
    if (text_ends_with(path.text, ".avi"))
        request.screen = pictures_screen;
    else if (!text_ends_with(path.text, ".wav") && *path_extension(path.text))
        return REFUSE(call, "unsupported", "Give a path that ends in .wav for sound, or in .avi for video.");
    else if (for_video)
        return REFUSE(call, "invalid_argument", "`%s` is for video. Give a path that ends in .avi.", for_video);
    capture_report_t report;
    if (request.screen && !choose_video_format(call, &request.video)) return NULL;
    return capture_start(call->slot, &request, &report, &call->failure) ? describe_capture(&report, true) : NULL;
}

static json_t *stop_recording(call_t *call) {
    capture_report_t report;
    if (!capture_stop(call->slot, &report, &call->failure)) return NULL;
    json_t *reply = describe_capture(&report, false);
    put_int(reply, "frames", (int64_t)report.frames);
    put_int(reply, "samples", (int64_t)report.samples);
    put_int(reply, "bytes", (int64_t)report.bytes);
    put_int(reply, "channels", 2);
    put_bool(reply, "truncated", report.truncated);
    put_real(reply, "seconds", (double)report.samples / SOUND_TRACK_RATE);
    put_real(reply, "level", report.summary.rms);
    put_real(reply, "levelDb", 20 * log10(report.summary.rms));
    put_real(reply, "peak", report.summary.peak);
    put_real(reply, "pitchHz", report.summary.pitch_hz);
    return reply;
}

static json_t *record_media(call_t *call) {
    return arg_is(call->args, "action", "start") ? start_recording(call) : stop_recording(call);
}

static const tool_t tools[] = {
    {"record_media", 0, record_media,
     "Record the frames that run between start and stop: sound to a WAV file, or video with sound to an AVI file. "
     "Stopping reports the sound's RMS `level` and `peak` (1 is full scale) and its main pitch. A video keeps the size "
     "that it starts with, and plays from `partialPath` if the server is killed.",
     PARAMS({"action", ARG_TEXT, .required = true, .choices = "start stop"},
            {"path", ARG_TEXT, .description = "A .wav or .avi file (default: under recordings/ in the results folder)"},
            {"maxSeconds", ARG_NUMBER, .description = "Keep at most this much (default and limit: 3600)"},
            {"scale", ARG_INT, "Video: 1 to 20 (default 1)", .least = 1, .most = 20},
            {"aspectRatio", ARG_TEXT, "Video: the first two (default) keep pixels square",
             .choices = "screen square 4:3 16:9 16:10", .aliases = "aspect_ratio"},
            {"quality", ARG_TEXT, "Video: three grades of MJPEG (default high), uncompressed, or PNG frames",
             .choices = QUALITIES},
            {"maxBytes", ARG_INT, "Video: keep at most this much (default and limit: 2000 MiB)",
             .least = SMALLEST_VIDEO_FILE, .most = AVI_LARGEST_FILE})},
    {0},
};

const tool_family_t capture_tools = {"video", tools};
