/* The source's own labels and constants. They outlive a pass, which is how a later one is known in advance. */
#include "base/text.h"
#include "cpu/assembler/dialect.h"

#include <ctype.h>
#include <string.h>

static bool may_repeat(const char *name) { return isdigit((unsigned char)*name) || strchr("+-:", *name); }

static size_t scope_of(const assembler_t *assembler, const char *name) {
    return *name == '@' || *name == '.' ? assembler->scope : 0;
}

static assembly_symbol_t *find_own(const assembler_t *assembler, const char *name, bool in_this_statement) {
    for (size_t i = 0; i < assembler->result.symbols.count; i++) {
        assembly_symbol_t *symbol = &assembler->result.symbols.items[i];
        if (symbol->scope == scope_of(assembler, name) &&
            (!in_this_statement || symbol->statement == assembler->statement) && !strcmp(symbol->name, name))
            return symbol;
    }
    return NULL;
}

void assembler_define(assembler_t *assembler, const char *name, assembly_value_t value) {
    assembly_symbol_t *symbol = find_own(assembler, name, may_repeat(name));
    if (text_has_word(assembler->dialect->registers, name)) {
        assembler_fail(assembler, "%s is a register. Choose another name.", name);
    } else if (!symbol) {
        LIST_ADD(&assembler->result.symbols,
                 (assembly_symbol_t){alloc_text(name), assembler->statement, scope_of(assembler, name), value});
        assembler->symbols_moved = true;
    } else if (symbol->statement != assembler->statement) {
        assembler_fail(assembler, "%s is defined on line %d already. Choose another name.", name,
                       assembler->result.statements.items[symbol->statement].line);
    } else {
        assembler->symbols_moved |=
            symbol->value.number != value.number || symbol->value.is_address != value.is_address;
        symbol->value = value;
    }
}

bool assembler_find(const assembler_t *assembler, const char *name, assembly_value_t *value) {
    const assembly_symbol_t *symbol = find_own(assembler, name, false);
    const assembly_request_t *request = assembler->request;
    if (symbol) *value = symbol->value;
    return symbol || (request->find_label && request->find_label(request->context, name, value));
}

/* The first pass has defined all of these, in the order of the source. */
assembly_value_t assembler_find_nearby(assembler_t *assembler, const char *name, int steps) {
    size_t count = assembler->result.symbols.count;
    bool ahead = steps > 0;
    for (size_t i = 0, left = abs(steps); i < count; i++) {
        const assembly_symbol_t *symbol = &assembler->result.symbols.items[ahead ? i : count - 1 - i];
        if ((symbol->statement > assembler->statement) == ahead && !strcmp(symbol->name, name) && !--left)
            return symbol->value;
    }
    assembler_fail(assembler, "Too few labels '%s' come %s this line. Add one.", name, ahead ? "after" : "before");
    return (assembly_value_t){.number = assembler->statement_address};
}
