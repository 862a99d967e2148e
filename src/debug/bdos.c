#include "debug/bdos.h"

#include <string.h>

enum { BDOS_ENTRY = 5, LONGEST_STRING = 200, NAME_LENGTH = 8, TYPE_LENGTH = 3 };

/* What DE means. */
typedef enum { NOTHING, CHARACTER, NUMBER, ADDRESS, STRING, FILE_BLOCK } argument_t;

static const struct {
    const char *name;
    argument_t argument;
} calls[] = {
    {"system reset", NOTHING},
    {"console input", NOTHING},
    {"console output", CHARACTER},
    {"reader input", NOTHING},
    {"punch output", CHARACTER},
    {"list output", CHARACTER},
    {"direct console I/O", CHARACTER},
    {"get I/O byte", NOTHING},
    {"set I/O byte", NUMBER},
    {"print string", STRING},
    {"read console buffer", ADDRESS},
    {"get console status", NOTHING},
    {"return version number", NOTHING},
    {"reset disk system", NOTHING},
    {"select disk", NUMBER},
    {"open file", FILE_BLOCK},
    {"close file", FILE_BLOCK},
    {"search for first", FILE_BLOCK},
    {"search for next", NOTHING},
    {"delete file", FILE_BLOCK},
    {"read sequential", FILE_BLOCK},
    {"write sequential", FILE_BLOCK},
    {"make file", FILE_BLOCK},
    {"rename file", FILE_BLOCK},
    {"return login vector", NOTHING},
    {"return current disk", NOTHING},
    {"set DMA address", ADDRESS},
    {"get allocation vector", NOTHING},
    {"write protect disk", NOTHING},
    {"get read-only vector", NOTHING},
    {"set file attributes", FILE_BLOCK},
    {"get disk parameters", NOTHING},
    {"get or set user code", NUMBER},
    {"read random", FILE_BLOCK},
    {"write random", FILE_BLOCK},
    {"compute file size", FILE_BLOCK},
    {"set random record", FILE_BLOCK},
    {"reset drive", ADDRESS},
    [40] = {"write random with zero fill", FILE_BLOCK},
};

static void append_character(buffer_t *text, uint8_t code) {
    if (code >= ' ' && code <= '~')
        buffer_add(text, &code, 1);
    else
        buffer_printf(text, "\\x%02X", code);
}

static void append_string(buffer_t *text, const processor_t *cpu, uint32_t address) {
    for (int i = 0; i < LONGEST_STRING && processor_peek((void *)cpu, address + i) != '$'; i++)
        append_character(text, processor_peek((void *)cpu, address + i));
}

/* The top bits of a name's characters are the file's attributes. */
static void append_file_name(buffer_t *text, const processor_t *cpu, uint32_t block) {
    uint8_t drive = processor_peek((void *)cpu, block);
    if (drive && drive <= 16) buffer_printf(text, "%c:", 'A' + drive - 1);
    for (int i = 0; i < NAME_LENGTH + TYPE_LENGTH; i++) {
        uint8_t code = processor_peek((void *)cpu, block + 1 + i) & 0x7F;
        if (i == NAME_LENGTH) buffer_add_text(text, ".");
        if (code != ' ') append_character(text, code);
    }
}

bool bdos_describe(const hit_t *hit, buffer_t *text) {
    const processor_t *cpu = hit->cpu;
    if (hit->kind != HOOK_EXECUTE || hit->address != BDOS_ENTRY || !cpu->machine->system->keyboard ||
        strcmp(cpu->model->name, "z80") != 0)
        return false;
    unsigned number = cpu->model->get(cpu->core, processor_find_register(cpu, "c"));
    unsigned de = cpu->model->get(cpu->core, processor_find_register(cpu, "de"));
    bool known = number < COUNT_OF(calls) && calls[number].name;
    argument_t argument = known ? calls[number].argument : ADDRESS;
    buffer_printf(text, "%u %s", number, known ? calls[number].name : "unknown call");
    if (argument == NUMBER) buffer_printf(text, " %u", de & 0xFF);
    if (argument == ADDRESS) buffer_printf(text, " $%04X", de);
    if (argument != CHARACTER && argument != STRING && argument != FILE_BLOCK) return true;
    buffer_add_text(text, " \"");
    if (argument == CHARACTER) append_character(text, de);
    if (argument == STRING) append_string(text, cpu, de);
    if (argument == FILE_BLOCK) append_file_name(text, cpu, de);
    buffer_add_text(text, "\"");
    return true;
}
