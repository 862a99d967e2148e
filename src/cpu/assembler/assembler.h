/* Turns source text into bytes, for any processor whose model has a dialect. docs/patching.md has the syntax. */
#pragma once

#include "base/alloc.h"
#include "base/buffer.h"
#include "machine/cpu_model.h"

enum { ASSEMBLY_MOST_STATEMENTS = 2000, ASSEMBLY_LARGEST = 65536, ASSEMBLY_MESSAGE_SIZE = 400 };

typedef struct {
    int64_t number;
    bool is_address; /* it comes from a label, so an operand must lead to that very byte */
    int bank;        /* of an address */
    uint8_t digits;  /* of a lone hex number: $0010 asks for a wider mode than $10 */
    uint8_t size;    /* in bytes, where a prefix or suffix gave one */
} assembly_value_t;

typedef struct {
    const cpu_model_t *model;
    const char *source;
    uint32_t address;
    int bank;
    uint8_t mode; /* the decoding mode at the start */

    /* The machine's side; either may be NULL. */
    void *context;
    bool (*find_label)(void *context, const char *name, assembly_value_t *value);
    bool (*same_byte)(void *context, uint32_t address, uint32_t other);
} assembly_request_t;

typedef struct {
    int line; /* from 1 */
    char *text;
    uint32_t offset, size; /* of its bytes */
    uint8_t mode;
    bool is_code;
    char *error, *warning; /* either may be NULL */
} assembly_statement_t;

typedef struct {
    char *name;
    size_t statement, scope;
    assembly_value_t value;
} assembly_symbol_t;

typedef struct {
    buffer_t bytes;
    LIST(assembly_statement_t) statements;
    LIST(assembly_symbol_t) symbols;
    size_t error_count; /* the bytes mean nothing unless it is 0 */
} assembly_t;

assembly_t assembly_make(const assembly_request_t *request);
void assembly_free(assembly_t *assembly);
