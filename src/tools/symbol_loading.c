#include "tools/symbol_loading.h"

#include "base/embedded.h"
#include "base/text.h"
#include "debug/source_lines.h"

#include <string.h>
#include <strings.h>

static json_t *read_symbols(const char *path, image_t file, const symbol_options_t *options, machine_t *machine,
                            labels_t *labels, failure_t *failure) {
    symbol_report_t report;
    size_t before = labels->count;
    if (!symbol_file_read(file.bytes, file.size, options, machine, labels, &report, failure)) {
        failure_prefix(failure, "%s: ", path);
        return NULL;
    }
    json_t *reply = json_pack("{so ss sI sI sI sI sI sI}", "path", reply_string(path), "format", report.format,
                              "parsed", (json_int_t)report.parsed, "invalidRows", (json_int_t)report.skipped, "renamed",
                              (json_int_t)report.renamed, "unmappedAddresses", (json_int_t)report.unmapped,
                              "labelsBefore", (json_int_t)before, "labelsNow", (json_int_t)labels->count);
    if (report.spans) {
        put_int(reply, "sourceLines", (int64_t)report.spans);
        put_int(reply, "sourceFilesNow", (int64_t)labels_lines(labels)->files.count);
    }
    json_t *skipped = put_json(reply, "skipped", json_array());
    for (size_t i = 0; i < MIN(report.skipped, SYMBOL_SKIPS_KEPT); i++)
        json_array_append_new(skipped, json_pack("{sI so}", "line", (json_int_t)report.skips[i].line, "reason",
                                                 reply_string(report.skips[i].reason)));
    return reply;
}

json_t *symbols_load(const char *path, const symbol_options_t *options, machine_t *machine, labels_t *labels,
                     failure_t *failure) {
    buffer_t file = {0};
    if (!file_read(path, LARGEST_TEXT_FILE, &file, failure)) return NULL;
    path_t folder = path_folder(path);
    symbol_options_t located = options ? *options : (symbol_options_t){0};
    located.folder = folder.text;
    json_t *reply = read_symbols(path, (image_t){file.bytes, file.size}, &located, machine, labels, failure);
    buffer_free(&file);
    return reply;
}

static void load_and_report(const char *path, const symbol_options_t *options, machine_t *machine, labels_t *labels,
                            json_t *reports) {
    failure_t failure;
    json_t *report = symbols_load(path, options, machine, labels, &failure);
    if (!report) report = json_pack("{so so}", "path", reply_string(path), "problem", reply_string(failure.message));
    json_array_append_new(reports, report);
}

static symbol_options_t remembered_options(const json_t *file, machine_t *machine) {
    failure_t failure;
    const processor_t *cpu = location_processor(machine, arg_text(file, "cpuType", NULL), &failure);
    return (symbol_options_t){arg_text(file, "format", NULL), .processor = cpu ? cpu->index : 0};
}

void symbols_load_lines_again(const json_t *files, machine_t *machine, labels_t *labels) {
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        failure_t failure;
        symbol_options_t options = remembered_options(file, machine);
        options.lines_only = true;
        json_decref(symbols_load(arg_text(file, "path", ""), &options, machine, labels, &failure));
    }
}

void symbols_load_again(const json_t *files, machine_t *machine, labels_t *labels, json_t *reports) {
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        symbol_options_t options = remembered_options(file, machine);
        load_and_report(arg_text(file, "path", ""), &options, machine, labels, reports);
    }
}

/* A rebuilt cartridge may have other memories, or smaller ones. */
static bool move_to(const machine_t *from, machine_t *machine, label_t *label) {
    if (label->processor >= machine->processor_count) return false;
    if (label->place == PLACE_NONE) return true;
    const memory_t *memory = machine_find_memory(machine, from->memories[place_memory(label->place)].name);
    if (!memory || place_offset(label->place) >= memory->size) return false;
    label->place = place_make(memory->index, place_offset(label->place));
    label->length = MIN(label->length, memory->size - place_offset(label->place));
    return true;
}

void symbols_carry_over(const debugger_t *from, machine_t *machine, labels_t *labels, json_t *lost) {
    for (size_t i = 0; i < from->labels.count; i++) {
        label_t label = *labels_item(&from->labels, i);
        if (!label.by_hand) continue;
        if (move_to(from->machine, machine, &label))
            labels_add(labels, &label);
        else
            json_array_append_new(lost, reply_string(*label.name ? label.name : label.comment));
    }
}

/* game.sym and game.sfc.sym both belong to game.sfc. */
static bool belongs_to(const game_t *game, const char *name) {
    if (!text_has_word("sym mlb lbl labels noi elf dbg sld", path_extension(name))) return false;
    path_t stem = path_without_extension(name);
    const char *own = path_name(game->path.text);
    return !strcasecmp(stem.text, own) || !strcasecmp(stem.text, path_without_extension(own).text) ||
           !strcasecmp(stem.text, game->name);
}

void symbols_load_beside(const game_t *game, machine_t *machine, labels_t *labels, json_t *reports) {
    failure_t failure;
    for (const embedded_file_t *file = builtin_roms; game->builtin && file->name; file++)
        if (belongs_to(game, file->name))
            json_array_append_new(
                reports, read_symbols(file->name, (image_t){file->bytes, file->size}, NULL, machine, labels, &failure));
    if (game->builtin || !*game->path.text) return;
    path_t folder = path_folder(game->path.text);
    file_names_t names = {0};
    file_list(folder.text, &names, &failure);
    /* Debug files go last, since they know the sizes and banks of their symbols. */
    for (int last = 0; last < 2; last++)
        for (size_t i = 0; i < names.count; i++)
            if (belongs_to(game, names.items[i]) &&
                text_has_word("elf dbg sld", path_extension(names.items[i])) == last)
                load_and_report(path_format("%s/%s", folder.text, names.items[i]).text, NULL, machine, labels, reports);
    file_names_free(&names);
}

static void free_remembered(void *context, slot_t *slot) {
    (void)slot;
    json_decref(context);
}

static const extension_type_t remembered_type = {.destroy = free_remembered};

const json_t *symbols_remembered(const slot_t *slot) { return slot_extension(slot, &remembered_type); }

void symbols_remember(slot_t *slot, const char *path, const char *format, const char *cpu_type) {
    if (!symbols_remembered(slot)) slot_add_extension(slot, &remembered_type, json_array());
    json_t *files = slot_extension(slot, &remembered_type);
    json_t *file = json_pack("{so ss* ss*}", "path", json_string_nocheck(path), "format", format, "cpuType", cpu_type);
    /* A later file overrides an earlier one, so the order counts. */
    for (size_t i = json_array_size(files); i-- > 0;)
        if (arg_is(json_array_get(files, i), "path", path)) json_array_remove(files, i);
    json_array_append_new(files, file);
}

void symbols_remember_all(slot_t *slot, const json_t *files) {
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        symbols_remember(slot, arg_text(file, "path", ""), arg_text(file, "format", NULL),
                         arg_text(file, "cpuType", NULL));
    }
}

void symbols_forget(slot_t *slot) { slot_remove_extension(slot, &remembered_type); }
