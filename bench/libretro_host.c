/* Times a libretro core. `libretro_host CORE` prints its file types and its name. `libretro_host CORE ROM FOLDER
 * [OPTION=VALUE]...` plays the steps that arrive on standard input:
 *
 *   FRAMES:BUTTONS  runs, holding libretro's joypad mask; the core draws and mixes every frame, as under any front end
 *   time            prints the CPU seconds used so far
 *   shot:FILE       writes the next picture as a PPM, to check that the input reached the game */
#include <dlfcn.h>
#include <libretro-common/libretro.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_STEP = 4096 };

/* libretro's callbacks carry no context. */
static struct {
    void *core;
    const char *folder;
    char **options; /* ends with NULL */
    char shot_path[LONGEST_STEP];
    unsigned long buttons;
    enum retro_pixel_format format;
} host;

static _Noreturn void fail(const char *what, const char *detail) {
    fprintf(stderr, "libretro_host: %s: %s\n", what, detail);
    exit(EXIT_FAILURE);
}

static void *entry(const char *name) {
    void *address = dlsym(host.core, name);
    if (!address) fail("the core lacks", name);
    return address;
}

#define CORE(function) ((__typeof__(&(function)))entry(#function))

static void ignore_log(enum retro_log_level level, const char *format, ...) { (void)level, (void)format; }

/* A core falls back on its defaults for the options that were not given. */
static bool find_option(struct retro_variable *variable) {
    size_t length = strlen(variable->key);
    variable->value = NULL;
    for (char **option = host.options; *option; option++)
        if (!strncmp(*option, variable->key, length) && (*option)[length] == '=')
            variable->value = *option + length + 1;
    return variable->value;
}

static bool answer(unsigned question, void *data) {
    switch (question) {
    case RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY:
    case RETRO_ENVIRONMENT_GET_SAVE_DIRECTORY: *(const char **)data = host.folder; return true;
    case RETRO_ENVIRONMENT_GET_CAN_DUPE: *(bool *)data = true; return true;
    case RETRO_ENVIRONMENT_GET_LOG_INTERFACE: ((struct retro_log_callback *)data)->log = ignore_log; return true;
    case RETRO_ENVIRONMENT_SET_PIXEL_FORMAT: host.format = *(enum retro_pixel_format *)data; return true;
    case RETRO_ENVIRONMENT_GET_VARIABLE: return find_option(data);
    default: return false;
    }
}

static uint32_t colour_at(const void *row, unsigned x) {
    if (host.format == RETRO_PIXEL_FORMAT_XRGB8888) return ((const uint32_t *)row)[x];
    uint32_t pixel = ((const uint16_t *)row)[x];
    if (host.format == RETRO_PIXEL_FORMAT_RGB565) pixel = (pixel >> 1 & 0x7FE0) | (pixel & 0x1F);
    return (pixel & 0x7C00) << 9 | (pixel & 0x3E0) << 6 | (pixel & 0x1F) << 3;
}

static void take_picture(const void *pixels, unsigned width, unsigned height, size_t pitch) {
    if (!*host.shot_path || !pixels) return;
    FILE *file = fopen(host.shot_path, "wb");
    if (!file) fail("cannot write", host.shot_path);
    fprintf(file, "P6 %u %u 255\n", width, height);
    for (unsigned i = 0; i < width * height; i++) {
        uint32_t colour = colour_at((const char *)pixels + i / width * pitch, i % width);
        for (int shift = 16; shift >= 0; shift -= 8) fputc((int)(colour >> shift & 0xFF), file);
    }
    fclose(file);
    *host.shot_path = '\0';
}

static void take_sample(int16_t left, int16_t right) { (void)left, (void)right; }
static size_t take_samples(const int16_t *samples, size_t count) { return (void)samples, count; }
static void poll_input(void) {}

static int16_t read_input(unsigned port, unsigned device, unsigned index, unsigned id) {
    (void)index;
    return port == 0 && device == RETRO_DEVICE_JOYPAD && id < 16 && (host.buttons >> id & 1);
}

static void start(const char *core_path, const char *rom_path) {
    static char rom[64 << 20];
    FILE *file = fopen(rom_path, "rb");
    if (!file) fail("cannot read", rom_path);
    struct retro_game_info game = {.path = rom_path, .data = rom, .size = fread(rom, 1, sizeof rom, file)};
    fclose(file);
    CORE(retro_set_environment)(answer);
    CORE(retro_set_video_refresh)(take_picture);
    CORE(retro_set_audio_sample)(take_sample);
    CORE(retro_set_audio_sample_batch)(take_samples);
    CORE(retro_set_input_poll)(poll_input);
    CORE(retro_set_input_state)(read_input);
    CORE(retro_init)();
    if (!CORE(retro_load_game)(&game)) fail(core_path, "it refuses the game");
    CORE(retro_set_controller_port_device)(0, RETRO_DEVICE_JOYPAD);
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void play(int output) {
    void (*run_frame)(void) = CORE(retro_run);
    for (char step[LONGEST_STEP], *rest; fgets(step, sizeof step, stdin);) {
        step[strcspn(step, "\n")] = '\0';
        if (!strcmp(step, "time")) {
            dprintf(output, "%.6f\n", cpu_seconds());
        } else if (!strncmp(step, "shot:", strlen("shot:"))) {
            snprintf(host.shot_path, sizeof host.shot_path, "%s", step + strlen("shot:"));
        } else {
            unsigned long frames = strtoul(step, &rest, 10);
            if (*rest != ':') fail("this is not a step", step);
            host.buttons = strtoul(rest + 1, NULL, 10);
            while (frames--) run_frame();
        }
    }
}

int main(int count, char **words) {
    if (count != 2 && count < 4) fail("usage", "libretro_host CORE [ROM FOLDER [OPTION=VALUE]...]");
    host.core = dlopen(words[1], RTLD_NOW);
    if (!host.core) fail("cannot open the core", dlerror());
    /* Cores chat on standard output. */
    int output = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    if (count == 2) {
        struct retro_system_info about = {0};
        CORE(retro_get_system_info)(&about);
        dprintf(output, "%s\n%s %s\n", about.valid_extensions, about.library_name, about.library_version);
    } else {
        host.folder = words[3];
        host.options = words + 4;
        start(words[1], words[2]);
        play(output);
    }
    _exit(EXIT_SUCCESS); /* some cores crash in their destructors unless they were unloaded */
}
