#include "debug/responses.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

/* Returns the text after the response, or NULL. */
static const char *parse_one(const char *text, const processor_t *cpu, register_writes_t *writes, failure_t *failure) {
    for (text += strspn(text, " "); *text && *text != ';'; text += strspn(text, " ")) {
        char name[80];
        size_t length = strcspn(text, " ;");
        snprintf(name, sizeof name, "%.*s", (int)length, text);
        text += length;
        char *equals = strchr(name, '=');
        if (equals) *equals = '\0';
        int index = processor_find_register(cpu, name);
        int64_t value;
        if (index < 0 || !equals)
            return FAIL_NULL(failure, "invalid_argument",
                             "A response names '%s', which is no register of the %s. get_cpu_state lists them.", name,
                             cpu->model->name);
        unsigned bits = cpu->model->registers[index].bits;
        if (!text_parse_number(equals + 1, &value) || (bits < 64 && (uint64_t)value >> bits))
            return FAIL_NULL(failure, "invalid_argument", "A response gives %s the value %s. Give a number of %u bits.",
                             name, equals + 1, bits);
        LIST_ADD(writes, (register_write_t){index, value});
    }
    return text + (*text == ';');
}

bool responses_check(const char *responses, const processor_t *cpu, failure_t *failure) {
    register_writes_t writes = {0};
    const char *rest = responses ? responses : "";
    while (rest && *rest) rest = parse_one(rest, cpu, &writes, failure);
    free(writes.items);
    return rest;
}

size_t responses_count(const char *responses) {
    size_t count = 0;
    for (; responses && *responses; responses++) count += *responses == ';';
    return count;
}

static bool find_exit(const processor_t *cpu, uint32_t *pc, uint32_t *stack_pointer) {
    if (cpu->model->find_return) {
        cpu->model->find_return(cpu->core, processor_peek, (void *)cpu, pc, stack_pointer);
        return true;
    }
    size_t depth = processor_call_depth(cpu);
    if (!depth) return false;
    *pc = cpu->calls[depth - 1].return_address;
    *stack_pointer = cpu->calls[depth - 1].stack_pointer;
    return true;
}

bool responses_plan(const char *responses, size_t index, const processor_t *cpu, register_writes_t *writes) {
    uint32_t pc, stack_pointer;
    if (index >= responses_count(responses) || !find_exit(cpu, &pc, &stack_pointer)) return false;
    while (index--) responses = strchr(responses, ';') + 1;
    if (!cpu->model->links_calls) LIST_ADD(writes, (register_write_t){cpu->model->stack_pointer, stack_pointer});
    LIST_ADD(writes, (register_write_t){cpu->model->pc, pc});
    failure_t checked_before;
    parse_one(responses, cpu, writes, &checked_before);
    return true;
}
