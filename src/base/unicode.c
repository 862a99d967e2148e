#include "base/unicode.h"

uint32_t unicode_next(const char **text) {
    const uint8_t *bytes = (const uint8_t *)(*text)++;
    if (bytes[0] < 0x80) return bytes[0];
    int following = bytes[0] >= 0xF0 ? 3 : bytes[0] >= 0xE0 ? 2 : bytes[0] >= 0xC2;
    uint32_t character = bytes[0] & 0x3F >> following;
    for (int i = 1; i <= following; i++) {
        if ((bytes[i] & 0xC0) != 0x80) return UNICODE_REPLACEMENT;
        character = character << 6 | (bytes[i] & 0x3F);
    }
    *text += following;
    return following ? character : UNICODE_REPLACEMENT;
}

void unicode_append(buffer_t *text, uint32_t character) {
    static const uint8_t lead[] = {0, 0xC0, 0xE0, 0xF0};
    int following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    uint8_t *bytes = buffer_extend(text, following + 1);
    bytes[0] = lead[following] | character >> 6 * following;
    for (int i = 1; i <= following; i++) bytes[i] = 0x80 | (character >> 6 * (following - i) & 0x3F);
}

static const char *plain_form(uint32_t character) {
    if (character >= 0x2018 && character <= 0x201B) return "'";
    if (character >= 0x201C && character <= 0x201F) return "\"";
    if ((character >= 0x2010 && character <= 0x2015) || character == 0x2212) return "-";
    if ((character >= 0x2000 && character <= 0x200A) || character == 0xA0 || character == 0x202F) return " ";
    if (character == 0x200B || character == 0xFEFF) return "";
    if (character == 0x2026) return "...";
    return character == '\r' ? "\n" : NULL;
}

void unicode_simplify(const char *text, buffer_t *plain) {
    buffer_extend(plain, 0);
    while (*text) {
        uint32_t character = unicode_next(&text);
        if (character == '\r' && *text == '\n') continue;
        if (plain_form(character))
            buffer_add_text(plain, plain_form(character));
        else
            unicode_append(plain, character);
    }
}
