#include "media/spectrum_library.h"

#include <pthread.h>
#include <string.h>

static _Thread_local char complaint[200];

static libspectrum_error keep_complaint(libspectrum_error error, const char *format, va_list arguments) {
    (void)error;
    if (!*complaint) vsnprintf(complaint, sizeof complaint, format, arguments);
    return LIBSPECTRUM_ERROR_NONE;
}

static void start_once(void) {
    libspectrum_error_function = keep_complaint;
    libspectrum_init();
}

void spectrum_library_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    *complaint = '\0';
}

/* Most start with the name of a function. */
const char *spectrum_library_complaint(void) {
    const char *colon = strstr(complaint, ": ");
    return colon ? colon + 2 : *complaint ? complaint : "it is cut off or damaged";
}

buffer_t spectrum_library_padded(const uint8_t *bytes, size_t size) {
    enum { PADDING = 0x20000 };
    buffer_t copy = {0};
    buffer_add(&copy, bytes, size);
    memset(buffer_extend(&copy, PADDING), 0, PADDING);
    copy.size = size;
    return copy;
}
