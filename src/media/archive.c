#include "media/archive.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <limits.h>
#include <locale.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>
#include <wctype.h>
#define ZLIB_CONST
#include <zlib.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

enum { CHUNK = 1 << 16, LONGEST_PATH = 1024, LONGEST_LISTING = 1400 };

/* How well an entry suits the caller. The entries of the best rank compete. */
typedef enum { RANK_CLUTTER, RANK_UNWANTED, RANK_POSSIBLE, RANK_GOOD, RANK_EXACT } rank_t;

typedef struct {
    char *path;
    rank_t rank;
    uint64_t size, preceding_bytes;
} entry_t;

typedef LIST(entry_t) entries_t;

static bool has_magic(const uint8_t *bytes, size_t size, size_t at, const char *magic) {
    return size >= at + strlen(magic) && !memcmp(bytes + at, magic, strlen(magic));
}

static bool is_gzip(const uint8_t *bytes, size_t size) { return has_magic(bytes, size, 0, "\x1F\x8B\x08"); }
static bool is_tar(const uint8_t *bytes, size_t size) { return has_magic(bytes, size, 257, "ustar"); }
static bool is_zip(const uint8_t *bytes, size_t size) {
    return has_magic(bytes, size, 0, "PK\3\4") || has_magic(bytes, size, 0, "PK\5\6");
}

bool archive_is_packed(const uint8_t *bytes, size_t size) {
    return is_zip(bytes, size) || is_gzip(bytes, size) || has_magic(bytes, size, 0, "7z\xBC\xAF\x27\x1C");
}

static bool fail_damaged(failure_t *failure, const char *reason) {
    return FAIL(failure, "invalid_archive",
                "The archive is cut off, damaged or packed in an unknown way (%s). Get it again, or unpack it yourself "
                "and load the game's own file.",
                reason ? reason : "its index is unreadable");
}

static bool fail_encrypted(failure_t *failure) {
    return FAIL(failure, "invalid_archive",
                "The archive is encrypted. Unpack it with its password and load the game's own file.");
}

static bool fail_reading(struct archive *reader, failure_t *failure) {
    return archive_read_has_encrypted_entries(reader) > 0 ? fail_encrypted(failure)
                                                          : fail_damaged(failure, archive_error_string(reader));
}

static bool fail_too_large(failure_t *failure, uint64_t limit) {
    return FAIL(failure, "too_large",
                "The archive unpacks to more than the limit of %llu bytes. Unpack it yourself and load the game's own "
                "file.",
                (unsigned long long)limit);
}

static uint64_t work_limit(const archive_choice_t *choice) { return (uint64_t)choice->largest * ARCHIVE_WORK_FACTOR; }

/* libarchive 3.6 does not check a gzip stream's CRC; zlib does. */
static bool gunzip(const uint8_t *bytes, size_t size, const archive_choice_t *choice, buffer_t *content, buffer_t *name,
                   failure_t *failure) {
    if (size > UINT_MAX) return fail_too_large(failure, choice->largest);
    char stored_name[LONGEST_PATH] = "";
    gz_header header = {.name = (Bytef *)stored_name, .name_max = sizeof stored_name - 1};
    z_stream stream = {.next_in = bytes, .avail_in = (uInt)size};
    int status = inflateInit2(&stream, 16 + MAX_WBITS);
    if (status == Z_OK) status = inflateGetHeader(&stream, &header);
    uint64_t limit = choice->largest;
    while (status == Z_OK && content->size <= limit) {
        stream.next_out = buffer_extend(content, CHUNK);
        stream.avail_out = CHUNK;
        status = inflate(&stream, Z_NO_FLUSH);
        buffer_truncate(content, content->size - stream.avail_out);
        if (is_tar(content->bytes, content->size)) limit = work_limit(choice);
        if (status == Z_STREAM_END && is_gzip(stream.next_in, stream.avail_in)) status = inflateReset(&stream);
    }
    const char *reason = stream.msg ? stream.msg : "it ends too early";
    inflateEnd(&stream);
    text_escape_invalid(stored_name, strlen(stored_name), name);
    if (content->size > limit) return fail_too_large(failure, limit);
    return status == Z_STREAM_END || fail_damaged(failure, reason);
}

static wint_t next_folded(const char **text) {
    mbstate_t state = {0};
    wchar_t character = 0;
    size_t length = mbrtowc(&character, *text, strnlen(*text, MB_LEN_MAX), &state);
    if (length == 0 || length > MB_LEN_MAX) return (unsigned char)*(*text)++;
    *text += length;
    return character == L'\\' ? L'/' : towlower((wint_t)character);
}

static bool same_name(const char *a, const char *b) {
    while (*a && *b)
        if (next_folded(&a) != next_folded(&b)) return false;
    return !*a && !*b;
}

static bool is_companion(const char *base, const char *extension) {
    return text_has_word("txt nfo diz md doc docx rtf pdf htm html url ini db xml json log sfv md5 sha1 png jpg jpeg "
                         "gif bmp exe dll bat srm sav sym mlb cdl tbl ips bps ups cht asm",
                         extension) ||
           !strncasecmp(base, "readme", 6) || text_has_word("license licence copying changelog authors", base);
}

static rank_t rank_path(const char *path, const archive_choice_t *choice) {
    const char *base = path_name(path), *dot = strrchr(base, '.'), *extension = dot ? dot + 1 : "";
    if (choice->member && !strcmp(path, choice->member)) return RANK_EXACT;
    if (!*base || *base == '.' || strstr(path, "__MACOSX/")) return RANK_CLUTTER;
    if (choice->member)
        return same_name(path, choice->member)   ? RANK_GOOD
               : same_name(base, choice->member) ? RANK_POSSIBLE
                                                 : RANK_UNWANTED;
    if (text_has_word(choice->extensions, extension)) return RANK_GOOD;
    return is_companion(base, extension) ? RANK_UNWANTED : RANK_POSSIBLE;
}

static char *entry_path(struct archive_entry *header) {
    const char *stored = archive_entry_pathname(header);
    if (!stored) stored = "(unreadable name)";
    if (text_starts_with(stored, "./")) stored += 2;
    buffer_t path = {0};
    buffer_extend(&path, 0);
    text_escape_invalid(stored, strnlen(stored, LONGEST_PATH), &path);
    return (char *)path.bytes;
}

/* Zip files are read by their index, so one that was cut off is noticed. */
static struct archive *open_reader(const uint8_t *bytes, size_t size, failure_t *failure) {
    struct archive *reader = archive_read_new();
    archive_read_support_format_zip_seekable(reader);
    archive_read_support_format_7zip(reader);
    if (is_tar(bytes, size) && !archive_is_packed(bytes, size)) archive_read_support_format_tar(reader);
    if (archive_read_open_memory(reader, bytes, size) == ARCHIVE_OK) return reader;
    fail_damaged(failure, NULL);
    archive_read_free(reader);
    return NULL;
}

static bool list_entries(struct archive *reader, const archive_choice_t *choice, entries_t *entries,
                         failure_t *failure) {
    uint64_t preceding_bytes = 0;
    for (;;) {
        struct archive_entry *header;
        int status = archive_read_next_header(reader, &header);
        if (status == ARCHIVE_EOF) return true;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) return fail_reading(reader, failure);
        if (entries->count == ARCHIVE_MOST_ENTRIES)
            return FAIL(failure, "too_large",
                        "The archive has more than %d files. Unpack the game yourself and load its own file.",
                        ARCHIVE_MOST_ENTRIES);
        entry_t entry = {entry_path(header), RANK_CLUTTER, (uint64_t)archive_entry_size(header), preceding_bytes};
        if (archive_entry_filetype(header) == AE_IFREG) entry.rank = rank_path(entry.path, choice);
        LIST_ADD(entries, entry);
        preceding_bytes += MIN(entry.size, work_limit(choice) + 1);
    }
}

static size_t list_rank(const entries_t *entries, rank_t rank, buffer_t *listing) {
    size_t count = 0, shown = 0;
    for (size_t i = 0; i < entries->count; i++) {
        const entry_t *entry = &entries->items[i];
        if (entry->rank != rank) continue;
        count++;
        if (listing->size + strlen(entry->path) < LONGEST_LISTING)
            buffer_printf(listing, "%s\"%s\"", shown++ ? ", " : "", entry->path);
    }
    if (shown < count) buffer_printf(listing, " and %zu more", count - shown);
    return count;
}

static const entry_t *choose_entry(const entries_t *entries, const archive_choice_t *choice, failure_t *failure) {
    const entry_t *best = NULL;
    for (size_t i = 0; i < entries->count; i++)
        if (!best || entries->items[i].rank > best->rank) best = &entries->items[i];
    if (!best || best->rank == RANK_CLUTTER)
        return FAIL_NULL(failure, "invalid_archive", "The archive has no files in it. Load one that holds a game.");
    buffer_t listing = {0};
    size_t rivals = list_rank(entries, best->rank, &listing);
    bool found = best->rank > RANK_UNWANTED;
    if (!found && choice->member)
        failure_set(failure, "member_not_found", "The archive has no \"%.200s\". Pass one of these as `member`: %s.",
                    choice->member, buffer_text(&listing));
    else if (!found)
        failure_set(failure, "invalid_archive",
                    "The archive holds no game, only %s. If one of these is the game, pass it as `member`.",
                    buffer_text(&listing));
    else if (rivals > 1)
        failure_set(failure, "ambiguous_archive",
                    "The archive holds %zu files that could be the game. Pass one of them as `member`: %s.", rivals,
                    buffer_text(&listing));
    buffer_free(&listing);
    return found && rivals == 1 ? best : NULL;
}

static bool read_entry(struct archive *reader, size_t index, size_t largest, buffer_t *content, failure_t *failure) {
    struct archive_entry *header = NULL;
    for (size_t i = 0; i <= index; i++) {
        int status = archive_read_next_header(reader, &header);
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) return fail_reading(reader, failure);
    }
    if (archive_entry_is_encrypted(header)) return fail_encrypted(failure);
    while (content->size <= largest) {
        la_ssize_t count = archive_read_data(reader, buffer_extend(content, CHUNK), CHUNK);
        if (count < 0) return fail_reading(reader, failure);
        buffer_truncate(content, content->size - CHUNK + (size_t)count);
        if (!count) return true;
    }
    return fail_too_large(failure, largest);
}

static bool within_limits(const entry_t *entry, bool solid, const archive_choice_t *choice, failure_t *failure) {
    if (entry->size > choice->largest) return fail_too_large(failure, choice->largest);
    return !solid || entry->preceding_bytes <= work_limit(choice) || fail_too_large(failure, work_limit(choice));
}

static bool unpack_member(const uint8_t *bytes, size_t size, const archive_choice_t *choice, buffer_t *content,
                          buffer_t *name, failure_t *failure) {
    entries_t entries = {0};
    struct archive *reader = open_reader(bytes, size, failure);
    bool listed = reader && list_entries(reader, choice, &entries, failure);
    archive_read_free(reader);
    const entry_t *entry = listed ? choose_entry(&entries, choice, failure) : NULL;
    bool done = entry && within_limits(entry, !is_zip(bytes, size), choice, failure);
    if (done) {
        reader = open_reader(bytes, size, failure);
        done = reader && read_entry(reader, (size_t)(entry - entries.items), choice->largest, content, failure);
        archive_read_free(reader);
        buffer_truncate(name, 0);
        buffer_add_text(name, entry->path);
    }
    for (size_t i = 0; i < entries.count; i++) free(entries.items[i].path);
    free(entries.items);
    return done;
}

static bool unpack(const uint8_t *bytes, size_t size, const archive_choice_t *choice, buffer_t *content, buffer_t *name,
                   failure_t *failure) {
    if (!is_gzip(bytes, size)) return unpack_member(bytes, size, choice, content, name, failure);
    if (!gunzip(bytes, size, choice, content, name, failure)) return false;
    if (!is_tar(content->bytes, content->size)) return true;
    buffer_t tar = *content;
    *content = (buffer_t){0};
    bool done = unpack_member(tar.bytes, tar.size, choice, content, name, failure);
    buffer_free(&tar);
    return done;
}

bool archive_unpack(const uint8_t *bytes, size_t size, const archive_choice_t *choice, buffer_t *content,
                    buffer_t *name, failure_t *failure) {
    /* libarchive converts names to the thread's character set, and loses those that do not fit. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!utf8) utf8 = newlocale(LC_CTYPE_MASK, "en_US.UTF-8", (locale_t)0);
    locale_t previous = uselocale(utf8);
    buffer_t new_content = {0}, new_name = {0};
    bool done = unpack(bytes, size, choice, &new_content, &new_name, failure);
    uselocale(previous);
    if (utf8) freelocale(utf8);
    buffer_free(done ? content : &new_content);
    buffer_free(done ? name : &new_name);
    if (done) *content = new_content, *name = new_name;
    return done;
}

void archive_visit(const uint8_t *bytes, size_t size, size_t largest,
                   void (*visit)(void *context, const uint8_t *bytes, size_t size), void *context) {
    struct archive *reader = archive_read_new();
    archive_read_support_filter_gzip(reader);
    archive_read_support_format_zip(reader);
    archive_read_support_format_7zip(reader);
    archive_read_support_format_tar(reader);
    archive_read_support_format_raw(reader);
    uint8_t *content = alloc_resize(NULL, largest + 1);
    struct archive_entry *header;
    bool open = archive_read_open_memory(reader, bytes, size) == ARCHIVE_OK;
    for (int i = 0; open && i < ARCHIVE_MOST_ENTRIES; i++) {
        int status = archive_read_next_header(reader, &header);
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) break;
        la_ssize_t count = archive_read_data(reader, content, largest + 1);
        if (count > 0 && (size_t)count <= largest) visit(context, content, (size_t)count);
    }
    free(content);
    archive_read_free(reader);
}
