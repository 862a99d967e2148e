/* Names, numbers and expressions. The debugger's expressions do not serve here: they read `#`, brackets and the names
 * of registers as parts of the running machine. */
#include "base/text.h"
#include "cpu/assembler/dialect.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { DEEPEST = 64 };

typedef struct {
    assembler_t *assembler;
    const char *at;
    int depth;
    const char *dead_end; /* an operator that no operand follows */
} parser_t;

const char *assembler_skip_spaces(const char *text) { return text + strspn(text, " \t"); }

bool assembler_is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '@';
}

bool assembler_take(const char **at, char character) {
    const char *next = assembler_skip_spaces(*at);
    if (*next == character) *at = next + 1;
    return *next == character;
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (assembler_is_name_character(text[length])) length++;
    return length;
}

bool assembler_take_name(const char **at, char name[ASSEMBLER_NAME_SIZE]) {
    const char *start = assembler_skip_spaces(*at), *end = start + (*start == '.');
    if (!word_length(end)) return false;
    end += word_length(end);
    while (*end == '.' && isalpha((unsigned char)end[1])) end += 1 + word_length(end + 1);
    if (end - start >= ASSEMBLER_NAME_SIZE) return false;
    memcpy(name, start, end - start);
    name[end - start] = '\0';
    *at = end;
    return true;
}

uint8_t assembler_size_of_letter(char letter) {
    const char *letters = "BWL", *found = letter ? strchr(letters, toupper((unsigned char)letter)) : NULL;
    return found ? found - letters + 1 : 0;
}

uint8_t assembler_take_character(const char **at) {
    static const char escapes[] = "nrt0\\\"'", meanings[] = "\n\r\t\0\\\"'";
    const char *text = (*at)++;
    uint64_t code;
    if (*text != '\\' || !text[1]) return *text;
    if (text[1] == 'x' && text[2] && text_parse_digits(text + 2, 2, 16, &code)) {
        *at += 3;
        return code;
    }
    const char *escape = strchr(escapes, text[1]);
    *at += escape != NULL;
    return escape ? meanings[escape - escapes] : '\\';
}

static bool take_digits(parser_t *parser, size_t prefix, size_t suffix, unsigned base, assembly_value_t *value) {
    const char *digits = parser->at + prefix;
    size_t length = word_length(digits);
    uint64_t number;
    if (length <= suffix || !text_parse_digits(digits, length - suffix, base, &number)) return false;
    *value = (assembly_value_t){.number = (int64_t)number, .digits = base == 16 && !suffix ? MIN(length, 16) : 0};
    parser->at = digits + length;
    return true;
}

/* BB:AAAA, as replies write it. */
static bool take_banked(parser_t *parser, assembly_value_t *value) {
    const char *text = parser->at + (*parser->at == '$');
    uint64_t bank, address;
    if (word_length(text) != 2 || text[2] != ':' || word_length(text + 3) != 4 ||
        !text_parse_digits(text, 2, 16, &bank) || !text_parse_digits(text + 3, 4, 16, &address))
        return false;
    if (parser->assembler->dialect->has_banks) address |= bank << 16;
    *value = (assembly_value_t){.number = (int64_t)address, true, (int)bank};
    parser->at = text + 7;
    return true;
}

static bool take_number(parser_t *parser, assembly_value_t *value) {
    const char *text = parser->at;
    if (take_banked(parser, value)) return true;
    if (*text == '$' || *text == '&' || (*text == '#' && parser->assembler->dialect->hash_is_hex))
        return take_digits(parser, 1, 0, 16, value);
    if (*text == '%') return take_digits(parser, 1, 0, 2, value);
    if (!isdigit((unsigned char)*text)) return false;
    size_t length = word_length(text);
    int last = tolower((unsigned char)text[length - 1]);
    if (!strncasecmp(text, "0x", 2)) return take_digits(parser, 2, 0, 16, value);
    if (last == 'h') return take_digits(parser, 0, 1, 16, value);
    if (!strncasecmp(text, "0b", 2) && length > 2) return take_digits(parser, 2, 0, 2, value);
    if (parser->assembler->dialect->is_gnu && length <= 4 && (last == 'b' || last == 'f')) {
        char name[4] = "";
        *value = assembler_find_nearby(parser->assembler, memcpy(name, text, length - 1), last == 'f' ? 1 : -1);
        parser->at += length;
        return true;
    }
    return take_digits(parser, 0, last == 'b', last == 'b' ? 2 : 10, value);
}

/* ca65's :+ and :--, and WLA-DX's + and --. */
static bool take_unnamed_label(parser_t *parser, assembly_value_t *value) {
    bool colon = *parser->at == ':';
    const char *signs = parser->at + colon;
    int count = (int)strspn(signs, *signs == '+' ? "+" : "-"), direction = *signs == '+' ? 1 : -1;
    char name[9] = "";
    if (!count || count >= (int)sizeof name || (!colon && *assembler_skip_spaces(signs + count))) return false;
    *value = colon ? assembler_find_nearby(parser->assembler, ":", direction * count)
                   : assembler_find_nearby(parser->assembler, memcpy(name, signs, count), direction);
    parser->at = signs + count;
    return true;
}

static bool take_label(parser_t *parser, assembly_value_t *value) {
    assembler_t *assembler = parser->assembler;
    char name[ASSEMBLER_NAME_SIZE];
    if (!assembler_take_name(&parser->at, name) || text_has_word(assembler->dialect->registers, name)) return false;
    size_t length = strlen(name);
    if (length > 2 && name[length - 2] == '.' && assembler_size_of_letter(name[length - 1]) &&
        !assembler_find(assembler, name, value)) {
        name[length -= 2] = '\0';
        parser->at -= 2;
    }
    if (assembler_find(assembler, name, value)) return true;
    uint64_t number;
    if (text_parse_digits(name, length, 16, &number))
        assembler_fail(assembler, "%s is not a label, and bare digits are decimal. For hex, write $%s.", name, name);
    else
        assembler_fail(assembler, "There is no label '%s'. Define it in the code, or see list_labels.", name);
    *value = (assembly_value_t){0};
    return true;
}

static bool take_expression(parser_t *parser, int least_rank, assembly_value_t *value);

static bool take_atom(parser_t *parser, assembly_value_t *value) {
    const char *text = parser->at;
    if (take_number(parser, value)) return true;
    if (*text == '(') return parser->at++, take_expression(parser, 0, value) && assembler_take(&parser->at, ')');
    if ((*text == '\'' || *text == '"') && text[1]) {
        parser->at++;
        *value = (assembly_value_t){.number = assembler_take_character(&parser->at)};
        return *parser->at == *text && parser->at++;
    }
    if (*text == '*' || ((*text == '$' || *text == '.') && !assembler_is_name_character(text[1]))) {
        /* In a list of data, ca65's `*` moves on from item to item. */
        bool moves = *text == '*' && !parser->assembler->dialect->is_gnu;
        *value = (assembly_value_t){.number = moves ? assembler_address(parser->assembler)
                                                    : parser->assembler->statement_address,
                                    true,
                                    parser->assembler->request->bank};
        return parser->at++;
    }
    return take_label(parser, value);
}

typedef enum { LOW_BYTE, HIGH_BYTE, BANK, LOW_WORD, HIGH_WORD, SIGNED_LOW, CARRIED_HIGH, NEGATE, INVERT, KEEP } unary_t;

static int64_t apply_unary(unary_t operation, assembly_value_t value) {
    uint64_t number = value.number;
    switch (operation) {
    case LOW_BYTE: return (uint8_t)number;
    case HIGH_BYTE: return (uint8_t)(number >> 8);
    case BANK: return value.is_address ? value.bank : (uint8_t)(number >> 16);
    case LOW_WORD: return (uint16_t)number;
    case HIGH_WORD: return (uint16_t)(number >> 16);
    case SIGNED_LOW: return (int16_t)number;
    case CARRIED_HIGH: return (uint16_t)((number + 0x8000) >> 16);
    case NEGATE: return (int64_t)-number;
    case INVERT: return (int64_t)~number;
    default: return value.number;
    }
}

/* The length of an operator's text where it stands at `at`, else 0. */
static size_t operator_length(const char *at, const char *text) {
    size_t length = strlen(text);
    if (strncasecmp(at, text, length) != 0) return 0;
    return isalpha((unsigned char)text[length - 1]) && assembler_is_name_character(at[length]) ? 0 : length;
}

static bool take_term(parser_t *parser, assembly_value_t *value) {
    static const struct {
        const char *text;
        unary_t operation;
    } operators[] = {{"<", LOW_BYTE},
                     {"low", LOW_BYTE},
                     {".lobyte", LOW_BYTE},
                     {"lobyte", LOW_BYTE},
                     {">", HIGH_BYTE},
                     {"high", HIGH_BYTE},
                     {".hibyte", HIGH_BYTE},
                     {"hibyte", HIGH_BYTE},
                     {"^", BANK},
                     {":", BANK},
                     {".bankbyte", BANK},
                     {"bankbyte", BANK},
                     {".loword", LOW_WORD},
                     {".hiword", HIGH_WORD},
                     {"%lo", SIGNED_LOW},
                     {"%hi", CARRIED_HIGH},
                     {"-", NEGATE},
                     {"~", INVERT},
                     {"+", KEEP}};
    parser->at = assembler_skip_spaces(parser->at);
    if (++parser->depth > DEEPEST) return false;
    bool taken = take_unnamed_label(parser, value);
    for (size_t i = 0; !taken && i < COUNT_OF(operators); i++) {
        size_t length = operator_length(parser->at, operators[i].text);
        /* A label may be called `low`. */
        if (!length ||
            (isalpha((unsigned char)*parser->at) && assembler_find(parser->assembler, operators[i].text, value)))
            continue;
        parser->at += length;
        if (!take_term(parser, value)) return false;
        *value = (assembly_value_t){.number = apply_unary(operators[i].operation, *value)};
        taken = true;
    }
    taken = taken || take_atom(parser, value);
    parser->depth--;
    return taken;
}

static uint64_t apply_binary(assembler_t *assembler, char operation, int64_t left, int64_t right) {
    uint64_t a = left, b = right;
    switch (operation) {
    case '|': return a | b;
    case '^': return a ^ b;
    case '&': return a & b;
    case '<': return b > 63 ? 0 : a << b;
    case '>': return left >> MIN(b, 63);
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    default:
        if (!right) assembler_fail(assembler, "This divides by zero. Check the divisor.");
        if (!right || right == -1) return operation == '/' ? a * b : 0;
        return operation == '/' ? left / right : left % right;
    }
}

static bool take_expression(parser_t *parser, int least_rank, assembly_value_t *value) {
    static const struct {
        const char *text;
        char operation, rank;
    } operators[] = {{"|", '|', 0},  {"or", '|', 0},  {"^", '^', 1},  {"xor", '^', 1}, {"&", '&', 2}, {"and", '&', 2},
                     {"<<", '<', 3}, {"shl", '<', 3}, {">>", '>', 3}, {"shr", '>', 3}, {"+", '+', 4}, {"-", '-', 4},
                     {"*", '*', 5},  {"/", '/', 5},   {"%", '%', 5},  {"mod", '%', 5}};
    if (!take_term(parser, value)) return false;
    for (;;) {
        const char *at = assembler_skip_spaces(parser->at);
        size_t i = 0;
        while (i < COUNT_OF(operators) && !operator_length(at, operators[i].text)) i++;
        if (i == COUNT_OF(operators) || operators[i].rank < least_rank || at == parser->dead_end) return true;
        /* What is no operand is left to the instruction, such as the SPC700's `+X`. */
        parser_t rest = {parser->assembler, at + strlen(operators[i].text), parser->depth, NULL};
        assembly_value_t right;
        if (!take_expression(&rest, operators[i].rank + 1, &right)) {
            parser->dead_end = at;
            return true;
        }
        *parser = rest;
        char operation = operators[i].operation;
        *value = (assembly_value_t){
            .number = (int64_t)apply_binary(parser->assembler, operation, value->number, right.number),
            operation == '+' ? value->is_address != right.is_address
                             : operation == '-' && value->is_address && !right.is_address,
            value->is_address ? value->bank : right.bank};
    }
}

bool assembler_take_value(assembler_t *assembler, const char **at, assembly_value_t *value) {
    static const char prefixes[] = "zaf"; /* ca65's: zero page, absolute and far */
    parser_t parser = {assembler, .at = assembler_skip_spaces(*at)};
    const char *prefix =
        *parser.at && parser.at[1] == ':' ? strchr(prefixes, tolower((unsigned char)*parser.at)) : NULL;
    if (prefix) parser.at += 2;
    if (!take_expression(&parser, 0, value)) return false;
    value->size = prefix ? prefix - prefixes + 1 : 0;
    if (*parser.at == '.' && word_length(parser.at + 1) == 1 && assembler_size_of_letter(parser.at[1])) {
        value->size = assembler_size_of_letter(parser.at[1]);
        parser.at += 2;
    }
    *at = parser.at;
    return true;
}
