#include "session/capture.h"

enum { CHANNELS = 2, MOST_SOUND_BYTES_A_FRAME = SOUND_TRACK_RATE * SOUND_TRACK_SAMPLE_BYTES / 10 };

typedef struct {
    void (*screen)(slot_t *slot, picture_t *picture);
    output_file_t wav;
    avi_t avi;
    picture_t picture;
    sound_track_t sound;
    uint64_t frames;
} capture_t;

static output_file_t *file_of(capture_t *capture) { return capture->screen ? &capture->avi.file : &capture->wav; }

static void write_wav_header(capture_t *capture, bool first) {
    buffer_t header = {0};
    uint64_t data_size = capture->sound.samples * SOUND_TRACK_SAMPLE_BYTES;
    buffer_add_text(&header, "RIFF");
    buffer_add_le(&header, data_size + 36, 4);
    buffer_add_text(&header, "WAVEfmt ");
    buffer_add_le(&header, 16, 4);
    buffer_add_le(&header, 1, 2); /* PCM */
    buffer_add_le(&header, CHANNELS, 2);
    buffer_add_le(&header, SOUND_TRACK_RATE, 4);
    buffer_add_le(&header, SOUND_TRACK_RATE * SOUND_TRACK_SAMPLE_BYTES, 4);
    buffer_add_le(&header, SOUND_TRACK_SAMPLE_BYTES, 2);
    buffer_add_le(&header, 16, 2);
    buffer_add_text(&header, "data");
    buffer_add_le(&header, data_size, 4);
    (first ? output_write : output_rewrite_start)(&capture->wav, header.bytes, header.size);
    buffer_free(&header);
}

static void write_sound(capture_t *capture) {
    buffer_t *pending = &capture->sound.pending;
    if (capture->screen)
        avi_add_sound(&capture->avi, pending);
    else
        output_write(&capture->wav, pending->bytes, pending->size);
    buffer_truncate(pending, 0);
}

static bool write_picture(capture_t *capture, slot_t *slot) {
    capture->screen(slot, &capture->picture);
    if (!avi_prepare_frame(&capture->avi, &capture->picture, MOST_SOUND_BYTES_A_FRAME)) return false;
    avi_add_frame(&capture->avi);
    return true;
}

static void stop_point(void *context, slot_t *slot, bool frame_ended) {
    capture_t *capture = context;
    if (!frame_ended || capture->sound.truncated) return;
    capture->sound.truncated = capture->screen && !write_picture(capture, slot);
    capture->frames += !capture->sound.truncated;
    sound_track_add(&capture->sound, slot->machine);
    write_sound(capture);
}

static bool finish(capture_t *capture, slot_t *slot, failure_t *failure) {
    machine_catch_up(slot->machine);
    sound_track_add(&capture->sound, slot->machine);
    sound_track_drain(&capture->sound);
    write_sound(capture);
    if (capture->screen) return avi_close(&capture->avi, failure);
    write_wav_header(capture, false);
    return output_commit(&capture->wav, failure);
}

static void destroy(void *context, slot_t *slot) {
    capture_t *capture = context;
    failure_t failure;
    if (file_of(capture)->stream && !finish(capture, slot, &failure)) fprintf(stderr, "vblank: %s\n", failure.message);
    sound_track_free(&capture->sound);
    picture_free(&capture->picture);
    free(capture);
}

static const extension_type_t sound_type = {.stop_point = stop_point, .destroy = destroy, .wants_sound = true};
static const extension_type_t video_type = {
    .stop_point = stop_point, .destroy = destroy, .wants_sound = true, .wants_pictures = true};

static const extension_type_t *type_of(const capture_t *capture) { return capture->screen ? &video_type : &sound_type; }

static capture_t *find_capture(const slot_t *slot) {
    capture_t *video = slot_extension(slot, &video_type);
    return video ? video : slot_extension(slot, &sound_type);
}

static capture_report_t describe(capture_t *capture) {
    const output_file_t *file = file_of(capture);
    return (capture_report_t){file->path,
                              file->temporary,
                              capture->frames,
                              capture->sound.samples,
                              file->size,
                              capture->avi.format.width,
                              capture->avi.format.height,
                              capture->sound.truncated,
                              sound_track_summary(&capture->sound)};
}

bool capture_start(slot_t *slot, const capture_request_t *request, capture_report_t *report, failure_t *failure) {
    capture_t *capture = find_capture(slot);
    if (capture)
        return FAIL(failure, "already_recording", "A recording is already going to %s. Stop that one first.",
                    file_of(capture)->path.text);
    capture = alloc_zeroed(sizeof *capture);
    capture->screen = request->screen;
    avi_format_t format = request->video;
    format.frames_per_second = slot->machine->frames_per_second;
    format.sample_rate = SOUND_TRACK_RATE;
    if (!(capture->screen ? avi_open(&capture->avi, request->path, format, failure)
                          : output_open(&capture->wav, request->path, failure))) {
        free(capture);
        return false;
    }
    sound_track_init(&capture->sound, slot->machine, MIN(request->most_seconds, CAPTURE_MOST_SECONDS));
    if (!capture->screen) write_wav_header(capture, true);
    machine_catch_up(slot->machine);
    slot->machine->audio_count = 0;
    slot_add_extension(slot, type_of(capture), capture);
    *report = describe(capture);
    return true;
}

bool capture_stop(slot_t *slot, capture_report_t *report, failure_t *failure) {
    capture_t *capture = find_capture(slot);
    if (!capture) return FAIL(failure, "no_recording", "Nothing is being recorded. Start with action: \"start\".");
    bool written = finish(capture, slot, failure);
    *report = describe(capture);
    slot_remove_extension(slot, type_of(capture));
    return written;
}
