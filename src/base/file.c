#include "base/file.h"

#include "base/roots.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <nettle/sha1.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_read(const char *path, int error, failure_t *failure) {
    if (error == ENOENT || error == ENOTDIR)
        return FAIL(failure, "file_not_found", "There is no file %s. Check the path.", path);
    return FAIL(failure, "read_failed", "Cannot read %s: %s. Check the path and its permissions.", path,
                strerror(error));
}

static bool cannot_write(const char *path, int error, failure_t *failure) {
    bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
    return FAIL(failure, full ? "disk_full" : "write_failed", "Cannot write %s: %s. %s", path, strerror(error),
                full ? "Free some space or choose another folder." : "Choose a path that can be written.");
}

static bool read_open_file(int descriptor, const char *path, size_t largest, buffer_t *content, failure_t *failure) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) return cannot_read(path, errno, failure);
    if (!S_ISREG(status.st_mode))
        return FAIL(failure, "invalid_file", "%s is a %s. Name a file.", path,
                    S_ISDIR(status.st_mode) ? "folder" : "device or pipe");
    if ((uint64_t)status.st_size > largest)
        return FAIL(failure, "too_large",
                    "%s has %lld bytes, and the limit for such a file is %zu. Is it the right one?", path,
                    (long long)status.st_size, largest);
    uint8_t *bytes = buffer_extend(content, status.st_size);
    for (size_t done = 0; done < content->size;) {
        ssize_t got = read(descriptor, bytes + done, content->size - done);
        if (got < 0 && errno != EINTR) return cannot_read(path, errno, failure);
        if (got == 0) buffer_truncate(content, done);
        if (got > 0) done += got;
    }
    return true;
}

bool file_read(const char *path, size_t largest, buffer_t *content, failure_t *failure) {
    buffer_free(content);
    if (!roots_allow(path, ROOT_FOR_READING, failure)) return false;
    /* Without O_NONBLOCK a named pipe would wait here for a writer. */
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return cannot_read(path, errno, failure);
    bool whole = read_open_file(descriptor, path, largest, content, failure);
    close(descriptor);
    if (!whole) buffer_free(content);
    return whole;
}

bool file_read_text(const char *path, size_t largest, buffer_t *content, failure_t *failure) {
    if (!file_read(path, largest, content, failure)) return false;
    if (text_normalise_file(content, failure)) return true;
    failure_prefix(failure, "Cannot read %s: ", path);
    buffer_free(content);
    return false;
}

bool file_sha1(const char *path, sha1_t *sha1, failure_t *failure) {
    if (!roots_allow(path, ROOT_FOR_READING, failure)) return false;
    FILE *stream = fopen(path, "rb");
    if (!stream) return cannot_read(path, errno, failure);
    struct stat status;
    struct sha1_ctx context;
    uint8_t block[1 << 16];
    sha1_init(&context);
    bool regular = fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode);
    for (size_t size; regular && (size = fread(block, 1, sizeof block, stream)) > 0;)
        sha1_update(&context, size, block);
    fclose(stream);
    sha1_digest(&context, SHA1_DIGEST_SIZE, block);
    *sha1 = hash_sha1_from_digest(block);
    return true;
}

static void make_folders_for(const char *path) {
    path_t folder = path_format("%s", path);
    for (char *slash = strchr(folder.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(folder.text, 0777);
        *slash = '/';
    }
}

static int open_temporary(output_file_t *file) {
    static atomic_uint serial;
    file->temporary = path_format("%s/.vblank-%ld-%u.part", path_folder(file->path.text).text, (long)getpid(),
                                  atomic_fetch_add(&serial, 1));
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int descriptor = open(file->temporary.text, flags, 0666);
    if (descriptor >= 0 || errno != ENOENT) return descriptor;
    make_folders_for(file->temporary.text);
    return open(file->temporary.text, flags, 0666);
}

bool output_open(output_file_t *file, const char *path, failure_t *failure) {
    *file = (output_file_t){.path = path_format("%s", path)};
    if (!roots_allow(path, ROOT_FOR_WRITING, failure)) return false;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno == ENAMETOOLONG) return cannot_write(path, errno, failure);
    if (!*path_name(path) || (exists && S_ISDIR(old.st_mode))) return cannot_write(path, EISDIR, failure);
    /* Renaming onto a symbolic link would replace the link and not the file. */
    char *target = exists ? realpath(path, NULL) : NULL;
    if (target) file->path = path_format("%s", target);
    free(target);
    if (exists && access(path, W_OK) != 0) return cannot_write(path, errno, failure);
    int descriptor =
        exists && !S_ISREG(old.st_mode) ? open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC) : open_temporary(file);
    if (descriptor < 0) return cannot_write(path, errno, failure);
    if (exists && S_ISREG(old.st_mode)) fchmod(descriptor, old.st_mode & 0777);
    file->stream = fdopen(descriptor, "wb");
    return file->stream || cannot_write(path, errno, failure);
}

void output_write(output_file_t *file, const void *bytes, size_t size) {
    if (file->error || !size) return;
    if (fwrite(bytes, 1, size, file->stream) == size)
        file->size += size;
    else
        file->error = errno;
}

void output_rewrite_start(output_file_t *file, const void *bytes, size_t size) {
    if (file->error) return;
    if (fseek(file->stream, 0, SEEK_SET) != 0 || fwrite(bytes, 1, size, file->stream) != size ||
        fseek(file->stream, 0, SEEK_END) != 0)
        file->error = errno;
}

bool output_flush(output_file_t *file, failure_t *failure) {
    if (!file->error && fflush(file->stream) != 0) file->error = errno;
    return !file->error || cannot_write(file->path.text, file->error, failure);
}

bool output_commit(output_file_t *file, failure_t *failure) {
    bool renames = *file->temporary.text;
    /* Only a file that replaces another has something to lose in a power cut, so only then is the wait worth it. */
    if (output_flush(file, failure) && renames && path_exists(file->path.text) && fsync(fileno(file->stream)) != 0)
        file->error = errno;
    if (fclose(file->stream) != 0 && !file->error) file->error = errno;
    file->stream = NULL;
    if (!file->error && renames && rename(file->temporary.text, file->path.text) != 0) file->error = errno;
    if (!file->error) return true;
    if (renames) unlink(file->temporary.text);
    return cannot_write(file->path.text, file->error, failure);
}

void output_discard(output_file_t *file) {
    if (!file->stream) return;
    fclose(file->stream);
    file->stream = NULL;
    if (*file->temporary.text) unlink(file->temporary.text);
}

bool file_write(const char *path, const void *bytes, size_t size, failure_t *failure) {
    output_file_t file;
    if (!output_open(&file, path, failure)) return false;
    output_write(&file, bytes, size);
    return output_commit(&file, failure);
}

static int compare_names(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

bool file_list(const char *folder, file_names_t *names, failure_t *failure) {
    if (!roots_allow(folder, ROOT_FOR_READING, failure)) return false;
    DIR *listing = opendir(folder);
    if (!listing) return cannot_read(folder, errno, failure);
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.') LIST_ADD(names, alloc_text(entry->d_name));
    closedir(listing);
    if (names->count) qsort(names->items, names->count, sizeof(char *), compare_names);
    return true;
}

void file_names_free(file_names_t *names) {
    for (size_t i = 0; i < names->count; i++) free(names->items[i]);
    free(names->items);
    *names = (file_names_t){0};
}
