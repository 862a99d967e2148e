#include "media/dfs_builder.h"

#include "base/text.h"

#include <string.h>
#include <strings.h>

enum {
    SECTOR = 256,
    DISC_SECTORS = 800,
    ENTRY_SIZE = 8,
    MOST_FILES = 31,
    NAME_SIZE = 7,
    AT_FILES_END = SECTOR + 5,
    AT_OPTION = SECTOR + 6,
    BOOT_RUN = 2,
    BOOT_EXEC = 3,
    ACCESS_LOCKED = 0x08,
};

bool dfs_name_file(disk_file_t *file, const char *name, size_t length) {
    char full[NAME_SIZE + 3] = "$.";
    size_t start = length > 2 && name[1] == '.' ? 0 : 2;
    if (!length || start + length >= sizeof full) return false;
    memcpy(full + start, name, length);
    for (size_t i = 0; i < start + length; i++)
        if (i != 1 && (full[i] <= ' ' || full[i] > '~' || strchr(".:\"#*", full[i]))) return false;
    memcpy(file->name, full, sizeof full);
    return true;
}

static bool next_field(word_t *field) {
    const char *at = field->text + field->length;
    field->text = at + strspn(at, " \t");
    field->length = strcspn(field->text, " \t\n");
    return field->length;
}

static bool field_is(word_t field, const char *word) {
    return field.length == strlen(word) && !strncasecmp(field.text, word, field.length);
}

static bool parse_hex(word_t field, uint32_t *value) {
    size_t prefix = *field.text == '&' || *field.text == '$' ? 1 : strncasecmp(field.text, "0x", 2) ? 0 : 2;
    uint64_t number;
    if (!text_parse_digits(field.text + prefix, field.length - prefix, 16, &number) || number > UINT32_MAX)
        return false;
    *value = (uint32_t)number;
    return true;
}

bool dfs_parse_inf(const char *text, disk_file_t *file, failure_t *failure) {
    static const char ADVICE[] = "It should read like: $.GAME FF1900 FF8023";
    word_t field = {text + strspn(text, " \t\n"), 0};
    if (!next_field(&field)) return FAIL(failure, "invalid_disk", "It is empty. %s", ADVICE);
    size_t quotes = field.length > 2 && field.text[0] == '"' && field.text[field.length - 1] == '"';
    if (!dfs_name_file(file, field.text + quotes, field.length - 2 * quotes))
        return FAIL(failure, "invalid_disk",
                    "'%.*s' is no DFS name, which has up to 7 characters and none of . : \" # *. %s",
                    (int)MIN(field.length, 40), field.text, ADVICE);
    if (!next_field(&field) || !parse_hex(field, &file->load))
        return FAIL(failure, "invalid_disk", "Its load address '%.*s' is no hex number. %s", (int)MIN(field.length, 40),
                    field.text, ADVICE);
    file->exec = file->load;
    for (int number = 0; next_field(&field); number++) {
        uint32_t value = 0;
        bool is_number = parse_hex(field, &value);
        if (field_is(field, "L") || field_is(field, "Locked"))
            file->locked = true;
        else if (number == 0 && is_number)
            file->exec = value;
        else if (number == 0 && !memchr(field.text, '=', field.length))
            return FAIL(failure, "invalid_disk", "Its execution address '%.*s' is no hex number. %s",
                        (int)MIN(field.length, 40), field.text, ADVICE);
        else if (number == 2 && is_number)
            file->locked = value & ACCESS_LOCKED;
        else if (number == 2 && strspn(field.text, "LWRElwre/") == field.length)
            file->locked = memchr(field.text, 'L', field.length);
        else if (!is_number)
            break;
    }
    return true;
}

void dfs_start_image(buffer_t *image, const char *title) {
    buffer_truncate(image, 0);
    uint8_t *catalogue = memset(buffer_extend(image, 2 * SECTOR), 0, 2 * SECTOR);
    for (size_t i = 0; i < 12 && title[i]; i++)
        catalogue[i < 8 ? i : SECTOR + i - 8] = title[i] >= ' ' && title[i] <= '~' ? title[i] : '_';
    catalogue[AT_OPTION] = DISC_SECTORS >> 8;
    catalogue[AT_OPTION + 1] = DISC_SECTORS & 0xFF;
}

static bool is_text(const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        if ((bytes[i] < ' ' && bytes[i] != '\r' && bytes[i] != '\n') || bytes[i] > '~') return false;
    return true;
}

static void add_entry(uint8_t *names, const char *name, const disk_file_t *file, size_t size, unsigned start) {
    /* The catalogue lists the last file on the disc first. */
    uint8_t *details = names + SECTOR, end = names[AT_FILES_END];
    memmove(names + 2 * ENTRY_SIZE, names + ENTRY_SIZE, end);
    memmove(details + 2 * ENTRY_SIZE, details + ENTRY_SIZE, end);
    memcpy(names + ENTRY_SIZE, name, ENTRY_SIZE);
    if (file->locked) names[ENTRY_SIZE + NAME_SIZE] |= 0x80;
    uint8_t high = (file->exec >> 16 & 3) << 6 | size >> 16 << 4 | (file->load >> 16 & 3) << 2 | start >> 8;
    uint8_t entry[] = {file->load, file->load >> 8, file->exec, file->exec >> 8, size, size >> 8, high, start};
    memcpy(details + ENTRY_SIZE, entry, sizeof entry);
    names[AT_FILES_END] += ENTRY_SIZE;
}

const char *dfs_add_file(buffer_t *image, const disk_file_t *file, const uint8_t *bytes, size_t size) {
    char name[ENTRY_SIZE] = {' ', ' ', ' ', ' ', ' ', ' ', ' ', file->name[0]};
    for (size_t i = 0; i < NAME_SIZE && file->name[2 + i]; i++) name[i] = file->name[2 + i];
    for (unsigned at = ENTRY_SIZE; at <= image->bytes[AT_FILES_END]; at += ENTRY_SIZE) {
        char other[ENTRY_SIZE];
        for (size_t i = 0; i < ENTRY_SIZE; i++) other[i] = (char)(image->bytes[at + i] & 0x7F);
        if (!strncasecmp(name, other, ENTRY_SIZE)) return "another file has its name";
    }
    if (image->bytes[AT_FILES_END] == MOST_FILES * ENTRY_SIZE) return "a disc holds 31 files";
    if (image->size + size > DISC_SECTORS * SECTOR) return "a disc holds 199 KB";
    add_entry(image->bytes, name, file, size, image->size / SECTOR);
    if (!strcasecmp(file->name, "$.!BOOT")) {
        bool has_entry_point = file->exec & 0xFFFF && (file->exec & 0xFFFF) != 0xFFFF;
        image->bytes[AT_OPTION] |= (has_entry_point && !is_text(bytes, size) ? BOOT_RUN : BOOT_EXEC) << 4;
    }
    buffer_add(image, bytes, size);
    size_t padding = (SECTOR - size % SECTOR) % SECTOR;
    memset(buffer_extend(image, padding), 0, padding);
    return NULL;
}
