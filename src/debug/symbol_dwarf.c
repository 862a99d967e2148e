/* The DWARF line tables of an ELF file. */
#include "debug/symbol_reader.h"

#ifdef VBLANK_HAS_LIBDW

#include "base/path.h"
#include "debug/banked_address.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

static int add_source(symbol_reader_t *reader, Dwarf_Die *unit, const char *path) {
    Dwarf_Attribute attribute;
    const char *build_folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    bool joins = build_folder && *path != '/' && *build_folder == '/';
    return symbol_add_source(reader, joins ? path_format("%s/%s", build_folder, path).text : path);
}

/* Each row reaches to the next, and the last of a sequence only marks its end. */
static bool read_unit(symbol_reader_t *reader, Dwarf_Die *unit) {
    Dwarf_Lines *rows;
    size_t count;
    if (dwarf_getsrclines(unit, &rows, &count)) return false;
    const char *last_path = NULL;
    int file = -1;
    for (size_t i = 0; i + 1 < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr start, end;
        int line;
        bool ends;
        if (dwarf_lineendsequence(row, &ends) || dwarf_lineaddr(row, &start) || dwarf_lineno(row, &line) ||
            dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &end))
            return false;
        const char *path = dwarf_linesrc(row, NULL, NULL);
        if (ends || !path || line <= 0) continue;
        if (path != last_path) file = add_source(reader, unit, path);
        last_path = path;
        source_span_t span = {.length = (uint32_t)(end - start), .file = file, .line = line, .level = SOURCE_COMPILED};
        span.place =
            banked_address_place(reader->machine->processors[reader->processor].bus, (uint32_t)start, &span.address);
        if (file >= 0) symbol_add_span(reader, span);
    }
    return true;
}

void symbol_read_dwarf(symbol_reader_t *reader, struct Elf *elf) {
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    bool whole = dwarf != NULL;
    Dwarf_Off next;
    size_t header_size;
    for (Dwarf_Off at = 0; dwarf; at = next) {
        int status = dwarf_nextcu(dwarf, at, &next, &header_size, NULL, NULL, NULL);
        whole &= status >= 0;
        if (status || next <= at) break;
        Dwarf_Die unit;
        whole &= dwarf_offdie(dwarf, at + header_size, &unit) &&
                 (!dwarf_hasattr(&unit, DW_AT_stmt_list) || read_unit(reader, &unit));
    }
    if (!whole) symbol_skip(reader, "its DWARF line table is damaged; build the file again");
    dwarf_end(dwarf);
}

#else

void symbol_read_dwarf(symbol_reader_t *reader, struct Elf *elf) {
    (void)elf;
    symbol_skip(reader, "this vblank cannot read its source lines; install libdw and build vblank again");
}

#endif
