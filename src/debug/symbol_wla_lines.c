/* The line map in the symbol files of WLA-DX and asar. All numbers are hex.
 *
 *   [source files]     FILE CRC path            [addr-to-line mapping]     BANK:ADDRESS FILE:LINE
 *   [source files v2]  OBJECT:FILE CRC path     [addr-to-line mapping v2]  ROM BANK:OFFSET ADDRESS OBJECT:FILE:LINE
 */
#include "base/text.h"
#include "debug/banked_address.h"
#include "debug/symbol_reader.h"

#include <string.h>
#include <strings.h>

typedef struct {
    uint32_t object, number;
    int index;
} listed_file_t;

typedef struct {
    symbol_reader_t *reader;
    LIST(listed_file_t) files;
} line_map_t;

/* Returns what follows them, or NULL. */
static char *read_numbers(char *text, uint32_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t length = strcspn(text, ": \t");
        uint64_t number;
        if (!text_parse_digits(text, length, 16, &number) || number > UINT32_MAX) return NULL;
        numbers[i] = (uint32_t)number;
        text += length + strspn(text + length, ": \t");
    }
    return text;
}

static void read_file_row(line_map_t *map, char *line, bool second_version) {
    uint32_t numbers[3] = {0};
    const char *path = read_numbers(line, numbers + !second_version, 2 + second_version);
    int index = path && map->files.count < SOURCE_MOST_FILES ? symbol_add_source(map->reader, path) : -1;
    if (index < 0)
        symbol_skip(map->reader, "expected the number of a source file, its checksum and its path");
    else
        LIST_ADD(&map->files, (listed_file_t){numbers[0], numbers[1], index});
}

/* The offset in the ROM says most, unless the code is assembled to run in RAM. */
static place_t place_in_rom(const symbol_reader_t *reader, uint32_t offset, place_t by_address) {
    const memory_t *rom = machine_memory_with_role(reader->machine, MEMORY_PRG_ROM);
    bool in_ram = by_address != PLACE_NONE && !reader->machine->memories[place_memory(by_address)].read_only;
    if (!rom || (in_ram && reader->machine->processors[reader->processor].bus->address_mask <= 0xFFFF))
        return by_address;
    return offset < rom->size ? place_make(rom->index, offset) : PLACE_NONE;
}

static void read_mapping_row(line_map_t *map, char *line, bool second_version) {
    enum { ROM_OFFSET, BANK, BANK_OFFSET, ADDRESS, OBJECT, FILE_NUMBER, LINE, COUNT };
    uint32_t row[COUNT] = {0}, old[4] = {0};
    const char *rest = second_version ? read_numbers(line, row, COUNT) : read_numbers(line, old, COUNT_OF(old));
    if (!second_version) row[BANK] = old[0], row[ADDRESS] = old[1], row[FILE_NUMBER] = old[2], row[LINE] = old[3];
    const listed_file_t *file = NULL;
    for (size_t i = 0; !file && i < map->files.count; i++)
        if (map->files.items[i].object == row[OBJECT] && map->files.items[i].number == row[FILE_NUMBER])
            file = &map->files.items[i];
    if (!rest || *rest || !file) {
        symbol_skip(map->reader, "expected an address, a file that [source files] lists and a line, in hex");
        return;
    }
    const bus_t *bus = map->reader->machine->processors[map->reader->processor].bus;
    source_span_t span = {.file = file->index, .line = row[LINE], .level = SOURCE_ASSEMBLED, .open_ended = true};
    place_t by_address = banked_address_place(bus, row[BANK] << 16 | (row[ADDRESS] & 0xFFFF), &span.address);
    span.place = second_version ? place_in_rom(map->reader, row[ROM_OFFSET], by_address) : by_address;
    if (span.place != by_address && bus->address_mask > 0xFFFF) span.address = LABEL_NO_ADDRESS;
    symbol_add_span(map->reader, span);
}

static void read_section(line_map_t *map, const char *text, const char *title,
                         void (*read_row)(line_map_t *map, char *line, bool second_version)) {
    char *copy = alloc_text(text), *rest = copy;
    const char *version = "";
    map->reader->line = 0;
    for (char *line; (line = text_next_line(&rest));) {
        map->reader->line++;
        line[strcspn(line, ";")] = '\0';
        line = text_trim(line);
        if (*line == '[')
            version = strncasecmp(line, title, strlen(title)) ? "" : text_trim(line + strlen(title));
        else if (*line && text_has_word("] v2]", version))
            read_row(map, line, *version != ']');
    }
    free(copy);
    map->reader->line = 0;
}

void symbol_read_wla_lines(symbol_reader_t *reader, const char *text) {
    static const char mapping_title[] = "[addr-to-line mapping";
    if (!text_contains(text, mapping_title)) return;
    line_map_t map = {.reader = reader};
    read_section(&map, text, "[source files", read_file_row);
    if (map.files.count) read_section(&map, text, mapping_title, read_mapping_row);
    free(map.files.items);
}
