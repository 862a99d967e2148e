#include "media/bbc_basic.h"

#include "base/unicode.h"
#include "media/basic_source.h"

#include <ctype.h>
#include <string.h>

enum {
    HIGHEST_LINE = 32767,
    LINE_HEADER = 4,
    LINE_NUMBER_TOKEN = 0x8D,
    ASSIGNMENT_OFFSET = 0x40, /* from TIME as a value to TIME as a statement */
    POUND = 0x60,
    END_OF_PROGRAM = 0xFF,
};

/* What a keyword means for the text after it. */
enum {
    WHOLE = 1 << 0,     /* it is part of a name if a letter or digit follows */
    OPERANDS = 1 << 1,  /* the start of the statement is over */
    STATEMENT = 1 << 2, /* a new statement starts */
    NAME = 1 << 3,      /* a name follows, whatever it spells */
    LINES = 1 << 4,     /* numbers are line numbers */
    LITERAL = 1 << 5,   /* the rest of the line is kept as it is */
    PSEUDO = 1 << 6,    /* it has another token at the start of a statement */
    BASIC_4 = 1 << 7,
};

typedef struct {
    const char *word;
    uint8_t token, traits;
} keyword_t;

/* An abbreviation such as P. stands for the first that it fits. */
/* clang-format off */
static const keyword_t keywords[] = {
    {"AND", 0x80, 0}, {"ABS", 0x94, 0}, {"ACS", 0x95, 0}, {"ADVAL", 0x96, 0}, {"ASC", 0x97, 0}, {"ASN", 0x98, 0},
    {"ATN", 0x99, 0}, {"AUTO", 0xC6, LINES}, {"BGET", 0x9A, WHOLE}, {"BPUT", 0xD5, WHOLE | OPERANDS},
    {"COLOUR", 0xFB, OPERANDS}, {"CALL", 0xD6, OPERANDS}, {"CHAIN", 0xD7, OPERANDS}, {"CHR$", 0xBD, 0},
    {"CLEAR", 0xD8, WHOLE}, {"CLOSE", 0xD9, WHOLE | OPERANDS}, {"CLG", 0xDA, WHOLE}, {"CLS", 0xDB, WHOLE},
    {"COS", 0x9B, 0}, {"COUNT", 0x9C, WHOLE}, {"COLOR", 0xFB, OPERANDS | BASIC_4}, {"DATA", 0xDC, LITERAL},
    {"DEG", 0x9D, 0}, {"DEF", 0xDD, 0}, {"DELETE", 0xC7, LINES}, {"DIV", 0x81, 0}, {"DIM", 0xDE, OPERANDS},
    {"DRAW", 0xDF, OPERANDS}, {"ENDPROC", 0xE1, WHOLE}, {"END", 0xE0, WHOLE}, {"ENVELOPE", 0xE2, OPERANDS},
    {"ELSE", 0x8B, STATEMENT | LINES}, {"EVAL", 0xA0, 0}, {"ERL", 0x9E, WHOLE}, {"ERROR", 0x85, STATEMENT},
    {"EOF", 0xC5, WHOLE}, {"EOR", 0x82, 0}, {"ERR", 0x9F, WHOLE}, {"EXP", 0xA1, 0}, {"EXT", 0xA2, WHOLE},
    {"EDIT", 0xCE, LINES | BASIC_4}, {"FOR", 0xE3, OPERANDS}, {"FALSE", 0xA3, WHOLE}, {"FN", 0xA4, NAME},
    {"GOTO", 0xE5, OPERANDS | LINES}, {"GET$", 0xBE, 0}, {"GET", 0xA5, 0}, {"GOSUB", 0xE4, OPERANDS | LINES},
    {"GCOL", 0xE6, OPERANDS}, {"HIMEM", 0x93, WHOLE | OPERANDS | PSEUDO}, {"INPUT", 0xE8, OPERANDS},
    {"IF", 0xE7, OPERANDS}, {"INKEY$", 0xBF, 0}, {"INKEY", 0xA6, 0}, {"INT", 0xA8, 0}, {"INSTR(", 0xA7, 0},
    {"LIST", 0xC9, LINES}, {"LINE", 0x86, 0}, {"LOAD", 0xC8, OPERANDS}, {"LOMEM", 0x92, WHOLE | OPERANDS | PSEUDO},
    {"LOCAL", 0xEA, OPERANDS}, {"LEFT$(", 0xC0, 0}, {"LEN", 0xA9, 0}, {"LET", 0xE9, STATEMENT}, {"LOG", 0xAB, 0},
    {"LN", 0xAA, 0}, {"MID$(", 0xC1, 0}, {"MODE", 0xEB, OPERANDS}, {"MOD", 0x83, 0}, {"MOVE", 0xEC, OPERANDS},
    {"NEXT", 0xED, OPERANDS}, {"NEW", 0xCA, WHOLE}, {"NOT", 0xAC, 0}, {"OLD", 0xCB, WHOLE}, {"ON", 0xEE, OPERANDS},
    {"OFF", 0x87, 0}, {"OR", 0x84, 0}, {"OPENIN", 0x8E, 0}, {"OPENOUT", 0xAE, 0}, {"OPENUP", 0xAD, 0},
    {"OSCLI", 0xFF, OPERANDS}, {"PRINT", 0xF1, OPERANDS}, {"PAGE", 0x90, WHOLE | OPERANDS | PSEUDO},
    {"PTR", 0x8F, WHOLE | OPERANDS | PSEUDO}, {"PI", 0xAF, WHOLE}, {"PLOT", 0xF0, OPERANDS}, {"POINT(", 0xB0, 0},
    {"PROC", 0xF2, OPERANDS | NAME}, {"POS", 0xB1, WHOLE}, {"RETURN", 0xF8, WHOLE}, {"REPEAT", 0xF5, 0},
    {"REPORT", 0xF6, WHOLE}, {"READ", 0xF3, OPERANDS}, {"REM", 0xF4, LITERAL}, {"RUN", 0xF9, WHOLE}, {"RAD", 0xB2, 0},
    {"RESTORE", 0xF7, OPERANDS | LINES}, {"RIGHT$(", 0xC2, 0}, {"RND", 0xB3, WHOLE}, {"RENUMBER", 0xCC, LINES},
    {"STEP", 0x88, 0}, {"SAVE", 0xCD, OPERANDS}, {"SGN", 0xB4, 0}, {"SIN", 0xB5, 0}, {"SQR", 0xB6, 0}, {"SPC", 0x89, 0},
    {"STR$", 0xC3, 0}, {"STRING$(", 0xC4, 0}, {"SOUND", 0xD4, OPERANDS}, {"STOP", 0xFA, WHOLE}, {"TAN", 0xB7, 0},
    {"THEN", 0x8C, STATEMENT | LINES}, {"TO", 0xB8, 0}, {"TAB(", 0x8A, 0}, {"TRACE", 0xFC, OPERANDS | LINES},
    {"TIME", 0x91, WHOLE | OPERANDS | PSEUDO}, {"TRUE", 0xB9, WHOLE}, {"UNTIL", 0xFD, OPERANDS}, {"USR", 0xBA, 0},
    {"VDU", 0xEF, OPERANDS}, {"VAL", 0xBB, 0}, {"VPOS", 0xBC, WHOLE}, {"WIDTH", 0xFE, OPERANDS},
};
/* clang-format on */

typedef struct {
    const char *at;
    buffer_t *out;
    bool basic_4, at_statement, takes_lines;
    uint32_t foreign; /* the first character that the machine lacks */
} tokeniser_t;

static bool is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == POUND;
}

static void copy_character(tokeniser_t *tokeniser) {
    int escaped = basic_take_escape(&tokeniser->at);
    uint32_t character = escaped >= 0 ? (uint32_t)escaped : unicode_next(&tokeniser->at);
    if (escaped < 0 && character == 0xA3) character = POUND;
    if (escaped < 0 && character == '\t') character = ' ';
    if (escaped < 0 && (character < ' ' || character > '~') && !tokeniser->foreign) tokeniser->foreign = character;
    buffer_add_le(tokeniser->out, character, 1);
}

static void copy_while(tokeniser_t *tokeniser, const char *characters) {
    while (*tokeniser->at && strchr(characters, *tokeniser->at)) copy_character(tokeniser);
}

static void copy_name(tokeniser_t *tokeniser) {
    while (is_name_character(*tokeniser->at)) copy_character(tokeniser);
}

static void copy_rest(tokeniser_t *tokeniser) {
    while (*tokeniser->at) copy_character(tokeniser);
}

static void copy_string(tokeniser_t *tokeniser) {
    do copy_character(tokeniser);
    while (*tokeniser->at && *tokeniser->at != '"');
    if (*tokeniser->at) copy_character(tokeniser);
}

static const keyword_t *find_keyword(const tokeniser_t *tokeniser, size_t *length) {
    const char *text = tokeniser->at;
    for (const keyword_t *keyword = keywords; keyword < keywords + COUNT_OF(keywords); keyword++) {
        size_t same = 0;
        while (keyword->word[same] && keyword->word[same] == text[same]) same++;
        bool abbreviated = keyword->word[same] && same && text[same] == '.';
        if ((keyword->word[same] && !abbreviated) || ((keyword->traits & BASIC_4) && !tokeniser->basic_4)) continue;
        *length = same + abbreviated;
        return (keyword->traits & WHOLE) && is_name_character(text[*length]) ? NULL : keyword;
    }
    return NULL;
}

static bool take_keyword(tokeniser_t *tokeniser) {
    size_t length;
    const keyword_t *keyword = find_keyword(tokeniser, &length);
    if (!keyword) return false;
    bool assigned = (keyword->traits & PSEUDO) && tokeniser->at_statement;
    buffer_add_le(tokeniser->out, keyword->token + (assigned ? ASSIGNMENT_OFFSET : 0), 1);
    tokeniser->at += length;
    if (keyword->traits & (OPERANDS | STATEMENT)) {
        tokeniser->at_statement = keyword->traits & STATEMENT;
        tokeniser->takes_lines = false;
    }
    if (keyword->traits & NAME) copy_name(tokeniser);
    if (keyword->traits & LINES) tokeniser->takes_lines = true;
    if (keyword->traits & LITERAL) copy_rest(tokeniser);
    return true;
}

/* Three bytes that cannot be mistaken for a token or the end of the line. */
static bool take_line_number(tokeniser_t *tokeniser) {
    if (!tokeniser->takes_lines || !isdigit((unsigned char)*tokeniser->at)) return false;
    char *end;
    unsigned long number = strtoul(tokeniser->at, &end, 10);
    if (number > HIGHEST_LINE) return false;
    uint8_t low = number, high = number >> 8;
    uint8_t bytes[] = {LINE_NUMBER_TOKEN, ((low & 0xC0) >> 2 | (high & 0xC0) >> 4) ^ 0x54, (low & 0x3F) | 0x40,
                       (high & 0x3F) | 0x40};
    buffer_add(tokeniser->out, bytes, sizeof bytes);
    tokeniser->at = end;
    return true;
}

static void take_other(tokeniser_t *tokeniser) {
    char first = *tokeniser->at;
    if (first == '*' && tokeniser->at_statement)
        copy_rest(tokeniser);
    else if (isdigit((unsigned char)first) || first == '.')
        copy_while(tokeniser, "0123456789.");
    else if (is_name_character(first))
        copy_name(tokeniser);
    else
        copy_character(tokeniser);
    tokeniser->at_statement = first == ':';
    tokeniser->takes_lines = false;
}

static bool tokenise_line(const basic_line_t *line, bool basic_4, buffer_t *program, failure_t *failure) {
    size_t start = program->size;
    buffer_add(program, (uint8_t[LINE_HEADER]){'\r', line->number >> 8, line->number}, LINE_HEADER);
    tokeniser_t tokeniser = {line->text, program, basic_4, .at_statement = true};
    while (*tokeniser.at) {
        if (strchr(" \t,", *tokeniser.at)) {
            copy_character(&tokeniser);
        } else if (*tokeniser.at == '"') {
            copy_string(&tokeniser);
        } else if (*tokeniser.at == '&') {
            copy_character(&tokeniser);
            copy_while(&tokeniser, "0123456789ABCDEF");
        } else if (!take_line_number(&tokeniser) && !take_keyword(&tokeniser)) {
            take_other(&tokeniser);
        }
    }
    size_t length = program->size - start;
    program->bytes[start + LINE_HEADER - 1] = length;
    if (tokeniser.foreign) return basic_character_fault(line, tokeniser.foreign, failure);
    return length <= UINT8_MAX ||
           basic_line_fault(line, failure, "takes %zu bytes, and the limit is %d. Split it.", length, UINT8_MAX);
}

bool bbc_basic_tokenise(const char *source, bool basic_4, buffer_t *program, failure_t *failure) {
    basic_source_t split;
    bool sound = basic_source_split(source, HIGHEST_LINE, &split, failure);
    for (size_t i = 0; sound && i < split.lines.count; i++)
        sound = tokenise_line(&split.lines.items[i], basic_4, program, failure);
    basic_source_free(&split);
    buffer_add(program, (uint8_t[]){'\r', END_OF_PROGRAM}, 2);
    return sound;
}

static const keyword_t *keyword_of(uint8_t token) {
    for (const keyword_t *keyword = keywords; keyword < keywords + COUNT_OF(keywords); keyword++)
        if (keyword->token == token || ((keyword->traits & PSEUDO) && keyword->token + ASSIGNMENT_OFFSET == token))
            return keyword;
    return NULL;
}

static void list_line(const uint8_t *bytes, size_t size, buffer_t *listing) {
    bool quoted = false, literal = false;
    for (size_t i = 0; i < size; i++) {
        const keyword_t *keyword = quoted || literal ? NULL : keyword_of(bytes[i]);
        quoted ^= bytes[i] == '"';
        if (keyword) {
            buffer_add_text(listing, keyword->word);
            literal = keyword->traits & LITERAL;
        } else if (bytes[i] == LINE_NUMBER_TOKEN && !quoted && !literal && i + 3 < size) {
            unsigned top = bytes[i + 1] ^ 0x54;
            buffer_printf(listing, "%u",
                          (top << 2 & 0xC0) | (bytes[i + 2] & 0x3F) | ((top << 4 & 0xC0) | (bytes[i + 3] & 0x3F)) << 8);
            i += 3;
        } else if (bytes[i] < ' ' || bytes[i] > '~') {
            basic_append_escape(listing, bytes[i]);
        } else {
            unicode_append(listing, bytes[i] == POUND && quoted ? 0xA3 : bytes[i]);
        }
    }
}

bool bbc_basic_list(const uint8_t *program, size_t size, buffer_t *listing) {
    for (size_t at = 0; at + 1 < size && program[at] == '\r';) {
        if (program[at + 1] > HIGHEST_LINE >> 8) return true;
        size_t length = at + LINE_HEADER <= size ? program[at + LINE_HEADER - 1] : 0;
        if (length < LINE_HEADER || at + length > size) break;
        buffer_printf(listing, "%d", program[at + 1] << 8 | program[at + 2]);
        /* A digit there would join the number. */
        if (length > LINE_HEADER && isdigit(program[at + LINE_HEADER])) buffer_add_text(listing, " ");
        list_line(program + at + LINE_HEADER, length - LINE_HEADER, listing);
        buffer_add_text(listing, "\n");
        at += length;
    }
    return false;
}
