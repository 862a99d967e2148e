#include "base/random.h"
#include "debug/symbol_file.h"
#include "support/rig.h"
#include "support/toy_machine.h"

#include <ctype.h>
#include <string.h>

static machine_t *wide, *banked;
static labels_t labels;
static symbol_report_t report;
static failure_t failure;

/* Each names `start` at ROM offset $8010 and `lives` at RAM offset $20. */
static const struct {
    const char *format, *text;
} samples[] = {
    {"mlb", "SnesPrgRom:8010:start\nSnesWorkRam:0020:lives\n"},
    {"mlb", "PRG:8010:start\nWORK:20:lives:left: 0-9\n"},
    {"json", "[{\"name\": \"start\", \"prgOffset\": 32784},\n{\"name\": \"lives\", \"cpu\": \"7E:0020\"}]\n"},
    {"json", "{\"rom\": [1], \"labels\": [\n{\"name\": \"start\", \"cpu\": \"$018010\"}, {\"name\": \"lives\", "
             "\"wram\": 32}]}"},
    {"sym", "[information]\nversion 3\n[labels]\n01:8010 start\n7e:0020 lives\n[addr-to-line mapping]\n00:8000 "
            "0001:00000002\n"},
    {"sym", "0081:8010 start ; the entry\n0000:0020 lives\n"},
    {"sym", "00018010 start\n00018010 .byt:0004\n007E0020 lives\n"},
    {"ld65", "al 818010 .start\nal C:0020 .lives\nal 818010 .start\n"},
    {"noi", "DEF start 0x18010\nDEF lives 0x20\nLOAD game.ihx\n"},
    {"map",
     "ASxxxx Linker,  page 1.\nArea  Addr  Size\n_CODE 00000200 00000010 = 16. bytes (REL,CON)\n  Value  Global  "
     "Global Defined In Module\n"
     "  -----  ------\n  00018010  start  game\n  00000020  lives\nFiles Linked\ngame.rel [ game ]\n_CODE = 0x0200\n"},
    {"map", "Value  Global   Value  Global\n-----  ------\n018010  start  |  0020  lives\n"},
    {"equ", "start: EQU 0x00018010\nlives: equ #20\n"},
    {"equ", "start\t\tEQU 018010H\nlives = $20\n"},
};

static bool read_with(machine_t *machine, const char *text, symbol_options_t options) {
    return symbol_file_read((const uint8_t *)text, strlen(text), &options, machine, &labels, &report, &failure);
}

static void load(machine_t *machine, const char *text) {
    if (!read_with(machine, text, (symbol_options_t){.replace = true})) fail_msg("%s\n%s", failure.message, text);
}

static const label_t *expect(const char *name, place_t place) {
    static const label_t missing = {.name = ""};
    const label_t *label = labels_find(&labels, name);
    if (!label) label = &missing;
    assert_string_equal(label->name, name);
    assert_int_equal(label->place, place);
    return label;
}

static void expect_sample(const char *text, const char *format) {
    load(wide, text);
    assert_string_equal(report.format, format);
    assert_int_equal(report.parsed, 2);
    assert_int_equal(report.skipped + report.renamed + report.unmapped, 0);
}

static void every_format_is_told_by_content_however_it_was_saved(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        buffer_t messy = {0}, capitals = {0};
        buffer_add_text(&messy, "\xEF\xBB\xBF; made by hand\r\n\r\n");
        for (const char *at = samples[i].text; *at; at++) {
            buffer_printf(&messy, *at == '\n' ? " \r\n\r\n# note\r\n// note\r\n\t" : "%c", *at);
            if (*at == ' ' && at[1] != '0') buffer_add_text(&messy, "\t");
            buffer_printf(&capitals, "%c", toupper((unsigned char)*at));
        }
        for (int pass = 0; pass < 2; pass++) {
            expect_sample(pass ? buffer_text(&messy) : samples[i].text, samples[i].format);
            expect("start", place_make(TOY_ROM, 0x8010));
            expect("lives", place_make(TOY_RAM, 0x20));
        }
        expect_sample(buffer_text(&capitals), samples[i].format);
        expect("START", place_make(TOY_ROM, 0x8010));
        buffer_free(&messy);
        buffer_free(&capitals);
    }
}

static void banks_do_not_depend_on_what_is_paged_in(void **state) {
    (void)state;
    load(banked, "03:8005 far\n01:4005 near\n0000:4006 flat\n02:c001 variable\n09:8000 missing\n");
    assert_int_equal(expect("far", place_make(TOY_ROM, 0xC005))->address, 0x8005);
    expect("near", place_make(TOY_ROM, 0x4005));
    expect("flat", place_make(TOY_ROM, 0x4006));
    expect("variable", place_make(TOY_RAM, 1));
    expect("missing", PLACE_NONE);
    assert_int_equal(report.unmapped, 1);
    load(banked, "DEF _far 0x38005\nDEF l__CODE 0x100\n");
    expect("_far", place_make(TOY_ROM, 0xC005));
    assert_int_equal(expect("l__CODE", PLACE_NONE)->address, 0x100);
}

static void definitions_are_constants_variables_and_sizes(void **state) {
    (void)state;
    load(wide, "[labels]\n00:8000 table\n[definitions]\n00000003 speed\n007e0010 timer\n00000020 _sizeof_table\n");
    assert_int_equal(expect("speed", PLACE_NONE)->address, 3);
    expect("timer", place_make(TOY_RAM, 0x10));
    assert_int_equal(expect("table", place_make(TOY_ROM, 0))->length, 0x20);
}

static void odd_and_repeated_names_are_renamed(void **state) {
    (void)state;
    load(wide, "00:8000 @loop\n00:8010 @loop\n00:8010 @loop\n00:8020 :neg_1\n00:8030 1up.sound\n");
    assert_int_equal(report.parsed, 4);
    assert_int_equal(report.renamed, 3);
    expect("@loop", place_make(TOY_ROM, 0));
    expect("@loop_0010", place_make(TOY_ROM, 0x10));
    expect("_neg_1", place_make(TOY_ROM, 0x20));
    expect("_1up_sound", place_make(TOY_ROM, 0x30));
    load(wide, "[{\"name\": \" padded \", \"wram\": 1}]");
    expect("padded", place_make(TOY_RAM, 1));
}

static void expect_skip(size_t index, size_t line, const char *words) {
    assert_int_equal(report.skips[index].line, line);
    if (!strstr(report.skips[index].reason, words)) fail_msg("%s", report.skips[index].reason);
}

static void skipped_rows_have_lines_and_reasons(void **state) {
    (void)state;
    load(wide, "WORK:10:good\n\nnonsense\nNesPrgRom:10:foreign\nWORK:2000:far\nWORK:20-10:backwards\n");
    assert_int_equal(report.skipped, 4);
    expect_skip(0, 3, "expected");
    expect_skip(1, 4, "NesPrgRom");
    expect_skip(2, 5, "past the end");
    expect_skip(3, 6, "range");
    load(wide, "{\"x\": \"labels\", \"y\": [],\n\"labels\": [\n{\"name\": \"a,\\\"]\",\n\"wram\": "
               "1},\n7,\n\n{\"name\": \"b\"},\n"
               "{\"name\": \"c\", \"cpu\": -1}]}");
    expect_skip(0, 5, "`name`");
    expect_skip(1, 7, "no address");
    expect_skip(2, 8, "`cpu`");
}

static void a_refused_file_changes_nothing(void **state) {
    (void)state;
    static const char *const refused[] = {"", "Dear reader,\nhello.\n", "[{\"name\": ", "{}", "[]", "P:10:foreign\n"};
    load(wide, "al 8000 .old\n");
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_false(read_with(wide, refused[i], (symbol_options_t){.replace = true}));
        assert_string_equal(failure.code, "invalid_labels");
    }
    assert_false(read_with(wide, "al 8001 .new\n", (symbol_options_t){.format = "mlb"}));
    assert_false(read_with(wide, "al 8001 .new\n", (symbol_options_t){.format = "elf"}));
    assert_false(read_with(wide, "al 8001 .new\n", (symbol_options_t){.format = "coff"}));
    assert_string_equal(failure.code, "invalid_argument");
    assert_int_equal(labels.count, 1);
    assert_true(read_with(wide, "al 8001 .new\n", (symbol_options_t){.format = "sym"}));
    assert_int_equal(labels.count, 2);
}

static void a_file_leaves_labels_made_by_hand_alone(void **state) {
    (void)state;
    load(wide, "[{\"name\": \"mine\", \"wram\": 1, \"comment\": \"kept\", \"byHand\": true}]");
    assert_true(read_with(wide, "00:0002 mine\n00:0001 mine\n", (symbol_options_t){0}));
    expect_skip(0, 1, "by hand");
    assert_string_equal(expect("mine", place_make(TOY_RAM, 1))->comment, "kept");
}

static void expect_saved(machine_t *machine, const char *format, const char *text, size_t expected_omitted) {
    buffer_t file = {0};
    size_t omitted;
    assert_true(symbol_file_write(&labels, machine, format, &file, &omitted, &failure));
    assert_string_equal(buffer_text(&file), text);
    assert_int_equal(omitted, expected_omitted);
    buffer_free(&file);
}

static void saved_files_read_back(void **state) {
    (void)state;
    const char *json =
        "{\"labels\": [\n"
        "  {\"name\": \"far\", \"prgOffset\": 49157, \"cpu\": 32773, \"comment\": \"a: \\\"é\\\"\\nb\"},\n"
        "  {\"name\": \"\", \"wram\": 1, \"comment\": \"note\", \"byHand\": true},\n"
        "  {\"name\": \"tiles\", \"memoryType\": \"snesVideoRam\", \"address\": 16, \"length\": 32},\n"
        "  {\"name\": \"song\", \"memoryType\": \"spcRam\", \"address\": 2, \"cpuType\": \"sound\"},\n"
        "  {\"name\": \"speed\", \"value\": 3}\n]}\n";
    const char *mlb =
        "SnesPrgRom:C005:far:a: \"é\"\\nb\nSnesWorkRam:0001::note\nSnesVideoRam:0010-002F:tiles\nSpcRam:0002:song\n";
    const char *sym = "[labels]\n03:8005 far\n\n[definitions]\n00000003 speed\n";
    load(banked, json);
    expect_saved(banked, "json", json, 0);
    expect_saved(banked, "mlb", mlb, 1);
    expect_saved(banked, "sym", sym, 3);
    load(banked, mlb);
    expect_saved(banked, "mlb", mlb, 0);
    load(banked, sym);
    expect_saved(banked, "sym", sym, 0);
}

static void whatever_a_damaged_file_gives_can_be_saved_and_read_back(void **state) {
    (void)state;
    static const char noise[] = "0189Ff:;-$#=[]{}\",.\\ \n\xE9";
    uint64_t seed = 1;
    for (size_t round = 0; round < 4000; round++) {
        machine_t *machine = round & 1 ? wide : banked;
        char *text = alloc_text(samples[round % COUNT_OF(samples)].text);
        for (int i = 0; i < 3; i++)
            text[random_below(&seed, strlen(text))] = noise[random_below(&seed, sizeof noise - 1)];
        buffer_t saved = {0};
        size_t omitted;
        if (read_with(machine, text, (symbol_options_t){.replace = true})) {
            assert_true(symbol_file_write(&labels, machine, "json", &saved, &omitted, &failure));
            load(machine, buffer_text(&saved));
            expect_saved(machine, "json", buffer_text(&saved), 0);
        }
        buffer_free(&saved);
        free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_is_told_by_content_however_it_was_saved),
        cmocka_unit_test(banks_do_not_depend_on_what_is_paged_in),
        cmocka_unit_test(definitions_are_constants_variables_and_sizes),
        cmocka_unit_test(odd_and_repeated_names_are_renamed),
        cmocka_unit_test(skipped_rows_have_lines_and_reasons),
        cmocka_unit_test(a_refused_file_changes_nothing),
        cmocka_unit_test(a_file_leaves_labels_made_by_hand_alone),
        cmocka_unit_test(saved_files_read_back),
        cmocka_unit_test(whatever_a_damaged_file_gives_can_be_saved_and_read_back),
    };
    wide = toy_create_wide();
    banked = toy_create_banked(false);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    labels_clear(&labels);
    machine_destroy(wide);
    machine_destroy(banked);
    return failed;
}
