/* The stream to a page. Each part is a letter, a 32-bit little-endian size and that many bytes:
 * H {page, shows}, S the slots, C calls, R a report on the machine (all JSON), P a PNG, A stereo sound at 48 kHz. */
#include "remote/viewer_page.h"
#include "tools/pictures.h"

#include <math.h>
#include <speex/speex_resampler.h>
#include <string.h>

enum { SOUND_RATE = 48000, SAMPLE_BYTES = 4, RESAMPLER_QUALITY = 2, MOST_WAITING_SOUND = 1 << 18 };
#define REPORT_INTERVAL_NS (100 * NANOSECONDS_PER_MS)
#define LOOK_INTERVAL_NS (50 * NANOSECONDS_PER_MS)

/* A run at full speed draws nothing, so its pictures come from replays. They get a twentieth of its time. */
enum { RUN_TIME_PER_LOOK = 20 };

typedef struct {
    viewer_t *viewer;
    const http_request_t *request;
    char wanted[SLOT_NAME_SIZE]; /* empty for the active slot */
    page_t page;
    buffer_t out;
    json_t *sent_report, *sent_slots;
    picture_t sent_picture;
    uint64_t seen_calls;
    int64_t next_look_ns;
    SpeexResamplerState *resampler;
    double resampler_rate;
} stream_t;

static void leave_picture(page_t *page) {
    picture_t picture = {0};
    pictures_screen(page->slot, &picture);
    pthread_mutex_lock(&page->lock);
    picture_free(&page->parcel.picture);
    page->parcel.picture = picture;
    page->parcel.has_picture = true;
    pthread_cond_signal(&page->news);
    pthread_mutex_unlock(&page->lock);
}

static void leave_report(server_t *server, page_t *page, bool in_a_run) {
    json_t *report = viewer_report_machine(server, page->slot, in_a_run);
    page->next_report_ns = clock_now_ns() + REPORT_INTERVAL_NS;
    pthread_mutex_lock(&page->lock);
    json_decref(page->parcel.report);
    page->parcel.report = report;
    pthread_mutex_unlock(&page->lock);
}

static void leave_sound(page_t *page, const machine_t *machine) {
    pthread_mutex_lock(&page->lock);
    if (page->parcel.sound.size < MOST_WAITING_SOUND)
        buffer_add(&page->parcel.sound, machine->audio, machine->audio_count * SAMPLE_BYTES);
    page->parcel.sound_rate = machine->samples_per_second;
    pthread_mutex_unlock(&page->lock);
}

static void show_frame(server_t *server, page_t *page) {
    slot_t *slot = page->slot;
    int64_t now_ns = clock_now_ns();
    if (slot->at_real_speed && slot->machine->mix) leave_sound(page, slot->machine);
    if (now_ns >= page->next_report_ns) leave_report(server, page, true);
    if (slot->at_real_speed && !slot->frames_until_picture) {
        leave_picture(page);
    } else if (now_ns >= page->next_picture_ns) {
        leave_picture(page);
        page->next_picture_ns = now_ns + MAX(LOOK_INTERVAL_NS, (clock_now_ns() - now_ns) * RUN_TIME_PER_LOOK);
    }
    if (page->frames_to_hold) page->frames_to_hold--;
    while (!page->frames_to_hold && viewer_apply_input(page)) continue;
}

void viewer_frame_shown(void *audience, slot_t *slot) {
    viewer_t *viewer = audience;
    pthread_rwlock_rdlock(&viewer->pages_lock);
    for (size_t i = 0; i < viewer->pages.count; i++)
        if (viewer->pages.items[i]->slot == slot) show_frame(viewer->server, viewer->pages.items[i]);
    pthread_rwlock_unlock(&viewer->pages_lock);
}

/* No frames come from a machine that stands still, so the page looks for itself. */
static void look_if_idle(stream_t *stream) {
    page_t *page = &stream->page;
    slot_t *slot = page->slot;
    pthread_mutex_t *lock = slot && !slot->running ? slot_try_lock(slot) : NULL;
    if (!lock) return;
    if (slot->game && !(slot->partner && slot->partner->running)) {
        while (viewer_apply_input(page)) continue;
        int64_t now_ns = clock_now_ns();
        if (now_ns >= stream->next_look_ns) {
            leave_report(stream->viewer->server, page, false);
            leave_picture(page);
            stream->next_look_ns = now_ns + MAX(LOOK_INTERVAL_NS / 2, (clock_now_ns() - now_ns) * 2);
        }
    }
    pthread_mutex_unlock(lock);
}

static void add_part(stream_t *stream, char letter, const void *bytes, size_t size) {
    buffer_add(&stream->out, &letter, 1);
    buffer_add_le(&stream->out, size, 4);
    buffer_add(&stream->out, bytes, size);
}

/* Takes the value over. With `sent`, it is left out if it is the same as the last. */
static void add_json(stream_t *stream, char letter, json_t *value, json_t **sent) {
    char *text = sent && json_equal(value, *sent) ? NULL : json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(6));
    if (text) add_part(stream, letter, text, strlen(text));
    free(text);
    json_decref(sent ? *sent : value);
    if (sent) *sent = value;
}

static void add_picture(stream_t *stream, picture_t picture) {
    picture_t *sent = &stream->sent_picture;
    buffer_t png = {0};
    if (picture.width != sent->width || picture.height != sent->height ||
        (sent->pixels && memcmp(picture.pixels, sent->pixels, sizeof(uint32_t) * sent->width * sent->height) != 0))
        picture_encode_png(&picture, &png);
    if (png.size) add_part(stream, 'P', png.bytes, png.size);
    buffer_free(&png);
    picture_free(sent);
    *sent = picture;
}

static void add_sound(stream_t *stream, const buffer_t *sound, double rate) {
    if (rate != stream->resampler_rate) {
        if (stream->resampler) speex_resampler_destroy(stream->resampler);
        stream->resampler = speex_resampler_init(2, (spx_uint32_t)lround(rate), SOUND_RATE, RESAMPLER_QUALITY, NULL);
        stream->resampler_rate = rate;
    }
    spx_uint32_t used = sound->size / SAMPLE_BYTES, made = (spx_uint32_t)(used * (SOUND_RATE / rate)) + 16;
    int16_t *samples = alloc_resize(NULL, made * SAMPLE_BYTES);
    speex_resampler_process_interleaved_int(stream->resampler, (const int16_t *)sound->bytes, &used, samples, &made);
    if (made) add_part(stream, 'A', samples, made * SAMPLE_BYTES);
    free(samples);
}

static parcel_t take_parcel(page_t *page, int64_t wait_ns) {
    struct timespec until = clock_wall_time_in(wait_ns);
    pthread_mutex_lock(&page->lock);
    if (!page->parcel.has_picture) pthread_cond_timedwait(&page->news, &page->lock, &until);
    parcel_t parcel = page->parcel;
    page->parcel = (parcel_t){0};
    pthread_mutex_unlock(&page->lock);
    return parcel;
}

static void send_news(stream_t *stream) {
    look_if_idle(stream);
    parcel_t parcel = take_parcel(&stream->page, LOOK_INTERVAL_NS);
    if (parcel.sound.size) add_sound(stream, &parcel.sound, parcel.sound_rate);
    buffer_free(&parcel.sound);
    if (parcel.has_picture) add_picture(stream, parcel.picture);
    if (parcel.report) add_json(stream, 'R', parcel.report, &stream->sent_report);
    add_json(stream, 'S', viewer_report_slots(stream->viewer->server), &stream->sent_slots);
    json_t *calls = viewer_report_calls(stream->viewer, &stream->seen_calls);
    if (json_array_size(calls)) add_json(stream, 'C', json_incref(calls), NULL);
    json_decref(calls);
    http_stream_write(stream->request, stream->out.bytes, stream->out.size);
    buffer_truncate(&stream->out, 0);
}

static slot_t *find_wanted_slot(const stream_t *stream) {
    session_t *session = &stream->viewer->server->session;
    char active[SLOT_NAME_SIZE];
    session_active_name(session, active);
    return session_find_slot(session, *stream->wanted ? stream->wanted : active);
}

static bool goes_on(const stream_t *stream) {
    slot_t *slot = find_wanted_slot(stream);
    bool same = slot == stream->page.slot;
    slot_release(slot);
    return same && !http_client_gone(stream->request) && !http_is_closing(stream->request);
}

static bool open_page(viewer_t *viewer, page_t *page) {
    pthread_rwlock_wrlock(&viewer->pages_lock);
    bool has_room = viewer->pages.count < MOST_PAGES;
    page->id = ++viewer->last_page_id;
    if (has_room) LIST_ADD(&viewer->pages, page);
    pthread_rwlock_unlock(&viewer->pages_lock);
    if (has_room && page->slot) page->slot->spectators++;
    return has_room;
}

/* A page that goes away lets go of its buttons: at the next frame, or once the slot is free. */
static void release_input(stream_t *stream) {
    page_t *page = &stream->page;
    viewer_queue_input(page, json_object());
    for (bool waiting = page->slot; waiting;) {
        pthread_mutex_t *lock = slot_try_lock(page->slot);
        while (lock && page->slot->game && viewer_apply_input(page)) continue;
        if (lock) pthread_mutex_unlock(lock);
        pthread_mutex_lock(&page->lock);
        waiting = !lock && json_array_size(page->inputs) && !http_is_closing(stream->request);
        pthread_mutex_unlock(&page->lock);
        if (waiting) clock_sleep_ns(5 * NANOSECONDS_PER_MS);
    }
}

static void close_page(viewer_t *viewer, page_t *page) {
    if (page->slot) page->slot->spectators--;
    pthread_rwlock_wrlock(&viewer->pages_lock);
    for (size_t i = 0; i < viewer->pages.count; i++)
        if (viewer->pages.items[i] == page) LIST_REMOVE(&viewer->pages, i, 1);
    pthread_rwlock_unlock(&viewer->pages_lock);
}

static void free_stream(stream_t *stream) {
    page_t *page = &stream->page;
    json_t *values[] = {page->inputs, page->parcel.report, stream->sent_report, stream->sent_slots};
    for (size_t i = 0; i < COUNT_OF(values); i++) json_decref(values[i]);
    picture_free(&page->parcel.picture);
    picture_free(&stream->sent_picture);
    buffer_free(&page->parcel.sound);
    buffer_free(&stream->out);
    if (stream->resampler) speex_resampler_destroy(stream->resampler);
    pthread_cond_destroy(&page->news);
    pthread_mutex_destroy(&page->lock);
    slot_release(page->slot);
}

void viewer_stream(viewer_t *viewer, const http_request_t *request) {
    stream_t stream = {viewer, request, .page = {.inputs = json_array()}};
    page_t *page = &stream.page;
    if (!http_query(request, "slot", stream.wanted, sizeof stream.wanted)) *stream.wanted = '\0';
    page->slot = find_wanted_slot(&stream);
    pthread_mutex_init(&page->lock, NULL);
    pthread_cond_init(&page->news, NULL);
    if (open_page(viewer, page)) {
        http_stream_begin(request, "application/octet-stream");
        add_json(&stream, 'H', json_pack("{sI sb}", "page", (json_int_t)page->id, "shows", page->slot != NULL), NULL);
        while (goes_on(&stream)) send_news(&stream);
        release_input(&stream);
        close_page(viewer, page);
    } else {
        http_refuse(request, 503, "", "Too many pages are open. Close one.");
    }
    free_stream(&stream);
}
