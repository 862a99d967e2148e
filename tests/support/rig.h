/* What unit tests share: cmocka, our ROMs on a bare machine, and measurements of pictures and sound. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/sound_analysis.h"
#include "machine/machine.h"

#include <jansson.h>

/* A file that the build made from roms/, such as "snes-demo.sfc", or an absolute path. */
buffer_t rig_read_rom(const char *file);
const char *rig_rom_folder(void);

/* These fail the test unless the machine starts. They switch drawing on. */
machine_t *rig_create(const system_t *system, const machine_config_t *config);
machine_t *rig_load(const char *file);
machine_t *rig_load_on(const system_t *system, const char *file);

/* The name of the file that holds a system's demo. */
void rig_demo_file(const system_t *system, char *file, size_t size);

/* The value of a label in a ROM's symbol file. */
uint32_t rig_label(const char *file, const char *label);

void rig_run_frames(machine_t *machine, int frames);
uint8_t rig_peek(machine_t *machine, const char *memory, uint32_t address);
/* A real access on the main bus, or on another memory type with side effects. */
void rig_write(machine_t *machine, const char *memory, uint32_t address, uint8_t value);
uint8_t rig_read(machine_t *machine, const char *memory, uint32_t address);
uint32_t rig_pixel(machine_t *machine, int x, int y);

/* Runs with mixing on and measures one channel (0 is left). */
sound_summary_t rig_listen(machine_t *machine, int frames, int channel);

/* Calls `check` with each case of shared/vectors/NAME.jsonl.gz. Skips the test, saying so, if the file is absent. */
void rig_each_vector(const char *name, void (*check)(const json_t *vector, void *context), void *context);
