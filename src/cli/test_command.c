/* vblank test: picks the cases, runs them in parallel and tells the results. */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/post_mortem.h"
#include "cli/test_junit.h"
#include "cli/test_trial.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { WORKER_STACK_SIZE = 8 << 20, LONGEST_STEM = 180 };

typedef struct {
    const flags_t *flags;
    uint64_t shard, shard_count;
    test_cases_t cases;
    file_names_t stems; /* of each case's artifacts */

    pthread_mutex_t lock; /* of what follows */
    size_t started, told;
    bool *finished;
} suite_t;

static bool read_shard(suite_t *suite) {
    const char *given = arg_text(suite->flags->given, "shard", "1/1"), *slash = strchr(given, '/');
    if (slash && text_parse_digits(given, slash - given, 10, &suite->shard) &&
        text_parse_digits(slash + 1, strlen(slash + 1), 10, &suite->shard_count) && suite->shard >= 1 &&
        suite->shard <= suite->shard_count)
        return true;
    return flags_wrong_usage("--shard takes I/N with I from 1 to N, such as 2/4, not '%s'.", given);
}

static bool check_usage(suite_t *suite) {
    const flags_t *flags = suite->flags;
    if (!json_array_size(flags->operands)) return flags_wrong_usage("Name a case file: vblank test cases.jsonl");
    if (arg_given(flags->given, "save-dir"))
        return flags_wrong_usage("Cases share no battery saves. Give a case its own `saveFile` instead of --save-dir.");
    if (arg_given(flags->given, "update") && arg_given(flags->given, "shard"))
        return flags_wrong_usage("Shards would overwrite each other's updates. Use --update without --shard.");
    return read_shard(suite);
}

static bool is_wanted(const flags_t *flags, const test_case_t *test) {
    const json_t *patterns = json_object_get(flags->given, "filter");
    bool matches = !patterns;
    for (size_t i = 0; i < json_array_size(patterns); i++)
        matches |= fnmatch(json_string_value(json_array_get(patterns, i)), test->id, 0) == 0;
    return matches &&
           !(text_has_word("must", arg_text(flags->given, "tier", "")) && arg_is(test->fields, "tier", "stretch"));
}

/* Different ids may have one safe name. They are told apart over all cases, since shards may share a folder. */
static char *artifact_stem(const file_names_t *earlier, const char *folder, const char *id) {
    path_t stem = path_format("%s/%.*s", folder, LONGEST_STEM, path_safe_name(id).text);
    for (size_t i = 0; i < earlier->count; i++)
        if (!strcasecmp(earlier->items[i], stem.text))
            return alloc_text(path_format("%s-%08x", stem.text, hash_crc32(id, strlen(id))).text);
    return alloc_text(stem.text);
}

static bool choose_cases(suite_t *suite) {
    const flags_t *flags = suite->flags;
    test_cases_t all = {0};
    file_names_t stems = {0};
    bool sound = true;
    for (size_t i = 0; i < json_array_size(flags->operands); i++)
        sound &= test_cases_read(json_string_value(json_array_get(flags->operands, i)),
                                 arg_given(flags->given, "update"), &all);
    path_t folder = post_mortem_folder(flags);
    size_t wanted = 0;
    for (size_t i = 0; i < all.count; i++) {
        char *stem = artifact_stem(&stems, folder.text, all.items[i].id);
        LIST_ADD(&stems, stem);
        if (is_wanted(flags, &all.items[i]) && wanted++ % suite->shard_count == suite->shard - 1) {
            LIST_ADD(&suite->cases, all.items[i]);
            LIST_ADD(&suite->stems, alloc_text(stem));
        } else {
            test_case_free(&all.items[i]);
        }
    }
    if (sound && !wanted)
        fprintf(stderr, "vblank: There are no cases to run. %s\n",
                all.count ? "Check --filter and --tier." : "Write one JSON object a line.");
    file_names_free(&stems);
    free(all.items);
    return sound && wanted;
}

static void print_result(const test_case_t *test) {
    static const char *const words[] = {
        [CASE_PASSED] = "ok", [CASE_UPDATED] = "updated", [CASE_FAILED] = "FAILED", [CASE_BROKEN] = "ERROR"};
    printf("%-8s%s\n", words[test->verdict], test->id);
    if (test->message.size) printf("        %s:%zu: %s\n", test->file, test->line, buffer_text(&test->message));
    const char *picture = buffer_text(&test->artifacts);
    if (*picture) printf("        See %.*s\n", (int)strcspn(picture, "\n"), picture);
    fflush(stdout);
}

static void *work(void *context) {
    suite_t *suite = context;
    pthread_mutex_lock(&suite->lock);
    while (suite->started < suite->cases.count) {
        size_t index = suite->started++;
        pthread_mutex_unlock(&suite->lock);
        trial_run_case(&suite->cases.items[index], suite->flags, suite->stems.items[index]);
        pthread_mutex_lock(&suite->lock);
        /* In the order of the files, so that two runs print the same. */
        for (suite->finished[index] = true; suite->finished[suite->told]; suite->told++)
            print_result(&suite->cases.items[suite->told]);
    }
    pthread_mutex_unlock(&suite->lock);
    return NULL;
}

static void run_cases(suite_t *suite) {
    size_t jobs = flags_number(suite->flags, "jobs", MAX(1, sysconf(_SC_NPROCESSORS_ONLN)));
    LIST(pthread_t) helpers = {0};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK_SIZE);
    pthread_mutex_init(&suite->lock, NULL);
    suite->finished = alloc_zeroed(suite->cases.count + 1);
    for (pthread_t thread;
         helpers.count + 1 < MIN(jobs, suite->cases.count) && pthread_create(&thread, &attributes, work, suite) == 0;)
        LIST_ADD(&helpers, thread);
    work(suite);
    for (size_t i = 0; i < helpers.count; i++) pthread_join(helpers.items[i], NULL);
    pthread_attr_destroy(&attributes);
    pthread_mutex_destroy(&suite->lock);
    free(helpers.items);
    free(suite->finished);
}

static bool write_results(const suite_t *suite) {
    const json_t *given = suite->flags->given, *files = suite->flags->operands;
    failure_t failure;
    bool written = true;
    for (size_t i = 0; written && arg_given(given, "update") && i < json_array_size(files); i++)
        written = test_cases_rewrite(json_string_value(json_array_get(files, i)), &suite->cases, &failure);
    if (arg_given(given, "junit"))
        written &= test_junit_write(path_absolute(arg_text(given, "junit", ""), NULL).text, &suite->cases, &failure);
    if (!written) fprintf(stderr, "vblank: %s\n", failure.message);
    return written;
}

static bool print_summary(const suite_t *suite) {
    size_t counts[CASE_BROKEN + 1] = {0};
    for (size_t i = 0; i < suite->cases.count; i++) counts[suite->cases.items[i].verdict]++;
    printf("%zu passed, %zu failed", counts[CASE_PASSED], counts[CASE_FAILED] + counts[CASE_BROKEN]);
    if (arg_given(suite->flags->given, "update")) printf(", %zu updated", counts[CASE_UPDATED]);
    puts("");
    return !counts[CASE_FAILED] && !counts[CASE_BROKEN];
}

int command_test(server_t *server, const flags_t *flags) {
    (void)server; /* each case has its own */
    suite_t suite = {.flags = flags, .shard_count = 1};
    int status = EXIT_USAGE;
    if (check_usage(&suite) && choose_cases(&suite)) {
        run_cases(&suite);
        bool written = write_results(&suite);
        status = print_summary(&suite) && written ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    for (size_t i = 0; i < suite.cases.count; i++) test_case_free(&suite.cases.items[i]);
    free(suite.cases.items);
    file_names_free(&suite.stems);
    return status;
}
