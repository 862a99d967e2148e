#include "media/sinclair_basic.h"

#include "base/unicode.h"
#include "media/basic_source.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum {
    HIGHEST_LINE = 9999,
    LINE_HEADER = 4,
    NUMBER_MARK = 0x0E, /* the five bytes after it are what the digits before it stand for */
    NUMBER_SIZE = 5,
    FIRST_BLOCK = 0x80,
    FIRST_UDG = 0x90,
    TOKEN_PI = 0xA7,
    TOKEN_BIN = 0xC4,
    TOKEN_OR = 0xC5,
    TOKEN_DEF_FN = 0xCE,
};

/* clang-format off */
const char *const sinclair_keywords[] = {
    "SPECTRUM", "PLAY", "RND", "INKEY$", "PI", "FN", "POINT", "SCREEN$", "ATTR", "AT", "TAB", "VAL$", "CODE", "VAL",
    "LEN", "SIN", "COS", "TAN", "ASN", "ACS", "ATN", "LN", "EXP", "INT", "SQR", "SGN", "ABS", "PEEK", "IN", "USR",
    "STR$", "CHR$", "NOT", "BIN", "OR", "AND", "<=", ">=", "<>", "LINE", "THEN", "TO", "STEP", "DEF FN", "CAT", "FORMAT",
    "MOVE", "ERASE", "OPEN #", "CLOSE #", "MERGE", "VERIFY", "BEEP", "CIRCLE", "INK", "PAPER", "FLASH", "BRIGHT",
    "INVERSE", "OVER", "OUT", "LPRINT", "LLIST", "STOP", "READ", "DATA", "RESTORE", "NEW", "BORDER", "CONTINUE", "DIM",
    "REM", "FOR", "GO TO", "GO SUB", "INPUT", "LOAD", "LIST", "LET", "PAUSE", "NEXT", "POKE", "PRINT", "PLOT", "RUN",
    "SAVE", "RANDOMIZE", "IF", "CLS", "DRAW", "CLEAR", "RETURN", "COPY",
};
/* clang-format on */

static const char *keyword_of(unsigned token) { return sinclair_keywords[token - SINCLAIR_FIRST_128_TOKEN]; }

uint32_t sinclair_character(uint8_t code) {
    static const uint16_t blocks[] = {' ',    0x259D, 0x2598, 0x2580, 0x2597, 0x2590, 0x259A, 0x259C,
                                      0x2596, 0x259E, 0x258C, 0x259B, 0x2584, 0x259F, 0x2599, 0x2588};
    if (code >= FIRST_BLOCK) return blocks[code % COUNT_OF(blocks)];
    return code == 0x60 ? 0xA3 : code == 0x7F ? 0xA9 : code;
}

int sinclair_code(uint32_t character) {
    if (character == 0x2191) return '^';
    for (int code = ' '; code < FIRST_UDG; code++)
        if (sinclair_character(code) == character) return code;
    return -1;
}

typedef struct {
    const basic_line_t *line;
    const char *at;
    buffer_t *out;
    failure_t *failure;
    unsigned first_token;
    bool names_a_variable[0x100]; /* by token: the program assigns to a variable that is spelled like it */
} tokeniser_t;

static bool is_letter(char character) { return isalpha((unsigned char)character); }
static bool is_digit(char character) { return isdigit((unsigned char)character); }
static const char *after_spaces(const char *text) { return text + strspn(text, " \t"); }

/* The length of the text that spells a keyword, or 0. */
static size_t match(const char *text, const char *keyword, bool *upper_case) {
    const char *at = text;
    *upper_case = true;
    for (; *keyword; keyword++) {
        if (*keyword == ' ') {
            at = after_spaces(at);
            continue;
        }
        if (toupper((unsigned char)*at) != *keyword) return 0;
        *upper_case &= *at++ == *keyword;
    }
    bool runs_on = is_letter(at[-1]) && (is_letter(*at) || (is_digit(*at) && !*upper_case));
    return runs_on ? 0 : (size_t)(at - text);
}

static unsigned find_keyword(const tokeniser_t *tokeniser, const char *text, size_t *length) {
    for (unsigned token = tokeniser->first_token; token <= UINT8_MAX; token++) {
        bool upper_case;
        *length = match(text, keyword_of(token), &upper_case);
        if (*length && (upper_case || !tokeniser->names_a_variable[token])) return token;
    }
    return 0;
}

/* On the 48K, where keywords are keys, `LET line=1` is fine. */
static void find_variables(tokeniser_t *tokeniser, const char *source) {
    for (const char *at = source; *at; at++) {
        if (strncasecmp(at, "LET ", 4) != 0) continue;
        const char *name = after_spaces(at + 4);
        size_t length;
        unsigned token = find_keyword(tokeniser, name, &length);
        if (token && *after_spaces(name + length) == '=') tokeniser->names_a_variable[token] = true;
    }
}

static void emit(tokeniser_t *tokeniser, unsigned byte) { buffer_add_le(tokeniser->out, byte, 1); }

static bool copy_character(tokeniser_t *tokeniser) {
    const char *at = tokeniser->at;
    int code = basic_take_escape(&tokeniser->at);
    if (code < 0 && at[0] == '\\' && (at[1] == '\\' || (at[1] >= 'a' && at[1] <= 'u'))) {
        code = at[1] == '\\' ? '\\' : FIRST_UDG + at[1] - 'a';
        tokeniser->at += 2;
    } else if (code < 0) {
        uint32_t character = unicode_next(&tokeniser->at);
        code = sinclair_code(character == '\t' ? ' ' : character);
        if (code < 0) return basic_character_fault(tokeniser->line, character, tokeniser->failure);
    }
    emit(tokeniser, code);
    return true;
}

static bool copy_until(tokeniser_t *tokeniser, char end) {
    while (*tokeniser->at && *tokeniser->at != end)
        if (!copy_character(tokeniser)) return false;
    return true;
}

static bool copy_string(tokeniser_t *tokeniser) {
    if (!copy_character(tokeniser) || !copy_until(tokeniser, '"')) return false;
    if (*tokeniser->at) return copy_character(tokeniser);
    return basic_line_fault(tokeniser->line, tokeniser->failure, "has a string that does not end. Add its quote.");
}

static bool emit_value(tokeniser_t *tokeniser, double value) {
    uint8_t bytes[1 + NUMBER_SIZE] = {NUMBER_MARK};
    int exponent = 0;
    double mantissa = isfinite(value) ? round(ldexp(frexp(value, &exponent), 32)) : 0;
    if (mantissa == ldexp(1, 32)) mantissa /= 2, exponent++;
    if (!isfinite(value) || exponent > INT8_MAX)
        return basic_line_fault(tokeniser->line, tokeniser->failure, "has a number beyond 1.7E38. Make it smaller.");
    if (value <= UINT16_MAX && value == floor(value)) {
        bytes[3] = (unsigned)value;
        bytes[4] = (unsigned)value >> 8;
    } else if (exponent > INT8_MIN) {
        bytes[1] = exponent + 0x80;
        for (int i = 0; i < 4; i++) bytes[2 + i] = (uint32_t)mantissa >> (24 - 8 * i);
        bytes[2] &= 0x7F; /* the leading 1 makes room for the sign */
    }
    buffer_add(tokeniser->out, bytes, sizeof bytes);
    return true;
}

static bool take_number(tokeniser_t *tokeniser) {
    const char *start = tokeniser->at, *end = start + strspn(start, "0123456789");
    if (*end == '.') end += 1 + strspn(end + 1, "0123456789");
    const char *exponent = toupper((unsigned char)*end) == 'E' ? end + 1 + (end[1] == '-' || end[1] == '+') : "";
    if (is_digit(*exponent)) end = exponent + strspn(exponent, "0123456789");
    size_t digits_at = tokeniser->out->size;
    buffer_add(tokeniser->out, start, end - start);
    tokeniser->at = end;
    return emit_value(tokeniser, strtod(buffer_text(tokeniser->out) + digits_at, NULL));
}

static bool take_binary(tokeniser_t *tokeniser) {
    double value = 0;
    for (; *tokeniser->at == '0' || *tokeniser->at == '1'; emit(tokeniser, *tokeniser->at++))
        value = 2 * value + (*tokeniser->at - '0');
    return emit_value(tokeniser, value);
}

/* Each parameter is followed by room for its value. */
static void take_parameters(tokeniser_t *tokeniser) {
    bool inside = false;
    for (; *tokeniser->at && strchr("=)", *tokeniser->at) == NULL; tokeniser->at = after_spaces(tokeniser->at)) {
        char character = *tokeniser->at++;
        emit(tokeniser, character);
        inside |= character == '(';
        if (inside && (character == '$' || (is_letter(character) && *tokeniser->at != '$'))) emit_value(tokeniser, 0);
    }
}

static bool take_keyword(tokeniser_t *tokeniser, unsigned token, size_t length) {
    emit(tokeniser, token);
    tokeniser->at += length;
    if (token == SINCLAIR_TOKEN_REM) {
        tokeniser->at += *tokeniser->at == ' ';
        return copy_until(tokeniser, 0);
    }
    tokeniser->at = after_spaces(tokeniser->at);
    if (token == TOKEN_DEF_FN) take_parameters(tokeniser);
    return token != TOKEN_BIN || take_binary(tokeniser);
}

static bool take_item(tokeniser_t *tokeniser, bool *at_statement) {
    size_t length;
    unsigned token = find_keyword(tokeniser, tokeniser->at, &length);
    char first = *tokeniser->at;
    bool command = token >= SINCLAIR_FIRST_COMMAND || (token && token < SINCLAIR_FIRST_TOKEN);
    if (*at_statement && !command && first != ':' && first != '\\')
        return basic_line_fault(tokeniser->line, tokeniser->failure,
                                "has a statement that starts with no command, at '%.20s'. An assignment needs LET.",
                                tokeniser->at);
    *at_statement = first == ':' || token == SINCLAIR_TOKEN_THEN;
    if (token) return take_keyword(tokeniser, token, length);
    if (first == '"') return copy_string(tokeniser);
    if (is_digit(first) || (first == '.' && is_digit(tokeniser->at[1]))) return take_number(tokeniser);
    if (!is_letter(first)) return copy_character(tokeniser);
    while (is_letter(*tokeniser->at) || is_digit(*tokeniser->at)) emit(tokeniser, *tokeniser->at++);
    return true;
}

static bool tokenise_line(tokeniser_t *tokeniser, const basic_line_t *line) {
    buffer_t *program = tokeniser->out;
    buffer_add(program, (uint8_t[LINE_HEADER]){line->number >> 8, line->number}, LINE_HEADER);
    size_t start = program->size;
    tokeniser->line = line;
    tokeniser->at = line->text;
    for (bool at_statement = true; *(tokeniser->at = after_spaces(tokeniser->at));)
        if (!take_item(tokeniser, &at_statement)) return false;
    emit(tokeniser, '\r');
    program->bytes[start - 2] = program->size - start;
    program->bytes[start - 1] = (program->size - start) >> 8;
    return true;
}

bool sinclair_basic_tokenise(const char *source, bool basic_128, buffer_t *program, failure_t *failure) {
    tokeniser_t tokeniser = {
        .out = program, .failure = failure, .first_token = basic_128 ? SINCLAIR_FIRST_128_TOKEN : SINCLAIR_FIRST_TOKEN};
    find_variables(&tokeniser, source);
    basic_source_t split;
    bool sound = basic_source_split(source, HIGHEST_LINE, &split, failure);
    for (size_t i = 0; sound && i < split.lines.count; i++) sound = tokenise_line(&tokeniser, &split.lines.items[i]);
    basic_source_free(&split);
    return sound;
}

static void list_keyword(unsigned token, buffer_t *listing) {
    const char *word = keyword_of(token);
    char before = (char)listing->bytes[listing->size - 1];
    bool stands_apart = token >= TOKEN_OR || token < SINCLAIR_FIRST_TOKEN || is_letter(before) || is_digit(before);
    if (is_letter(*word) && stands_apart && before != ' ') buffer_add_text(listing, " ");
    buffer_add_text(listing, word);
    bool takes_nothing = token >= SINCLAIR_FIRST_TOKEN && token <= TOKEN_PI;
    if (is_letter(*word) && !takes_nothing && !strchr(word, '#')) buffer_add_text(listing, " ");
}

static void list_character(uint8_t code, buffer_t *listing) {
    if (code < ' ' || code == FIRST_BLOCK || code >= SINCLAIR_FIRST_TOKEN)
        basic_append_escape(listing, code);
    else if (code >= FIRST_UDG || code == '\\')
        buffer_printf(listing, "\\%c", code == '\\' ? '\\' : 'a' + code - FIRST_UDG);
    else
        unicode_append(listing, sinclair_character(code));
}

static void list_line(const uint8_t *bytes, size_t size, buffer_t *listing) {
    bool quoted = false, remark = false;
    for (size_t i = 0; i < size; i++) {
        bool literal = quoted || remark;
        quoted ^= bytes[i] == '"';
        if (!literal && bytes[i] == NUMBER_MARK) {
            i += NUMBER_SIZE;
        } else if (!literal && bytes[i] >= SINCLAIR_FIRST_128_TOKEN) {
            list_keyword(bytes[i], listing);
            remark = bytes[i] == SINCLAIR_TOKEN_REM;
        } else {
            list_character(bytes[i], listing);
        }
    }
    while (listing->bytes[listing->size - 1] == ' ') buffer_truncate(listing, listing->size - 1);
}

void sinclair_basic_list(const uint8_t *program, size_t size, buffer_t *listing) {
    for (size_t at = 0; at + LINE_HEADER <= size;) {
        size_t length = MIN((size_t)(program[at + 2] | program[at + 3] << 8), size - at - LINE_HEADER);
        const uint8_t *body = program + at + LINE_HEADER;
        buffer_printf(listing, "%d ", program[at] << 8 | program[at + 1]);
        list_line(body, length - (length && body[length - 1] == '\r'), listing);
        buffer_add_text(listing, "\n");
        at += LINE_HEADER + length;
    }
}
