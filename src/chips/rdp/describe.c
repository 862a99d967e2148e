/* Commands and attributes in words, for the debugger. */
#include "chips/rdp/attributes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    char chars[RDP_COMMAND_TEXT_SIZE];
} line_t;

static const char *const command_names[64] = {[RDP_NO_OP] = "NoOp",
                                              [RDP_TEXTURE_RECTANGLE] = "TextureRectangle",
                                              "TextureRectangleFlip",
                                              "SyncLoad",
                                              "SyncPipe",
                                              "SyncTile",
                                              "SyncFull",
                                              "SetKeyGB",
                                              "SetKeyR",
                                              "SetConvert",
                                              "SetScissor",
                                              "SetPrimDepth",
                                              "SetOtherModes",
                                              "LoadTlut",
                                              [RDP_SET_TILE_SIZE] = "SetTileSize",
                                              "LoadBlock",
                                              "LoadTile",
                                              "SetTile",
                                              "FillRectangle",
                                              "SetFillColor",
                                              "SetFogColor",
                                              "SetBlendColor",
                                              "SetPrimColor",
                                              "SetEnvColor",
                                              "SetCombine",
                                              "SetTextureImage",
                                              "SetZImage",
                                              "SetColorImage"};

/* Appends a word or a phrase. */
PRINTF_LIKE(2, 3) static void add(line_t *line, const char *format, ...) {
    size_t used = strlen(line->chars);
    if (used && used + 1 < sizeof line->chars) line->chars[used++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->chars + used, sizeof line->chars - used, format, arguments);
    va_end(arguments);
}

static void add_if(line_t *line, bool wanted, const char *word) {
    if (wanted) add(line, "%s", word);
}

static void add_format(line_t *line, rdp_image_t image) {
    static const char *const formats[] = {"rgba", "yuv", "ci", "ia", "i"};
    add(line, "%s%d", formats[image.format], 4 << image.size);
}

static void add_box(line_t *line, rdp_box_t box) {
    add(line, "(%g,%g)-(%g,%g)", box.left / 4.0, box.top / 4.0, box.right / 4.0, box.bottom / 4.0);
}

static void add_tile(line_t *line, uint64_t word) {
    rdp_tile_t tile = rdp_tile_from(word, 0);
    add_format(line, rdp_image(word));
    add(line, "tmem=$%03X line=%d palette=%d", tile.address * 8, tile.line * 8, tile.palette);
    for (unsigned i = 0; i < AXES; i++) {
        rdp_tile_axis_t axis = tile.axes[i];
        add(line, "%c:%s%smask=%d,shift=%d", "st"[i], axis.clamp ? "clamp," : "", axis.mirror ? "mirror," : "",
            axis.mask, axis.shift);
    }
}

static void add_combine(line_t *line, uint64_t word) {
    static const char *const inputs[INPUT_COUNT] = {
        "0",      "comb",   "tex0",    "tex1",  "prim", "shade",   "env", "center", "scale", "comb.a", "tex0.a",
        "tex1.a", "prim.a", "shade.a", "env.a", "lod",  "primlod", "1",   "noise",  "k4",    "k5"};
    for (unsigned i = 0; i < 4; i++) {
        rdp_equation_t equation = rdp_equation(word, i / 2, i % 2);
        const rdp_input_t *terms = equation.terms;
        add(line, "%s%u=(%s-%s)*%s+%s", i % 2 ? "a" : "rgb", i / 2, inputs[terms[TERM_A]], inputs[terms[TERM_B]],
            inputs[terms[TERM_C]], inputs[terms[TERM_D]]);
    }
}

static void add_pipeline_modes(line_t *line, const rdp_modes_t *modes) {
    static const char *const colors[] = {"in", "mem", "blend", "fog"}, *const as[] = {"in.a", "fog.a", "shade.a", "0"};
    static const char *const bs[] = {"(1-a)", "cvg", "1", "0"};
    static const char *const z_modes[] = {"opaque", "inter", "transparent", "decal"};
    static const char *const coverage_modes[] = {"clamp", "wrap", "full", "save"};
    static const char *const dithers[] = {"square", "bayer", "noise", "none"};
    static const char *const alpha_dithers[] = {"same", "inverse", "noise", "none"};
    for (unsigned cycle = 0; cycle <= modes->cycle_type; cycle++) {
        rdp_blend_t blend = modes->blend[cycle];
        add(line, "%s*%s+%s*%s", colors[blend.p], as[blend.a], colors[blend.m], bs[blend.b]);
    }
    add_if(line, modes->force_blend, "force");
    add_if(line, modes->image_read, "read");
    add_if(line, modes->antialias, "aa");
    if (modes->z_compare) add(line, "z=%s", z_modes[modes->z_mode]);
    add_if(line, modes->z_update, "zwrite");
    add_if(line, modes->primitive_z, "zprim");
    add_if(line, modes->perspective, "persp");
    add_if(line, modes->bilinear, modes->mid_texel ? "average" : "bilinear");
    add_if(line, !modes->filter[0], "yuv");
    add_if(line, modes->convert_one, "convert");
    add_if(line, modes->lod, "lod");
    add_if(line, modes->detail, "detail");
    add_if(line, modes->sharpen, "sharpen");
    add_if(line, modes->key, "key");
    add(line, "cvg=%s", coverage_modes[modes->coverage_mode]);
    add_if(line, modes->coverage_times_alpha, "cvg*a");
    add_if(line, modes->alpha_from_coverage, "a=cvg");
    add_if(line, modes->color_on_coverage, "oncvg");
    add(line, "dither=%s,%s", dithers[modes->dither], alpha_dithers[modes->alpha_dither]);
}

static void add_modes(line_t *line, uint64_t word) {
    static const char *const cycle_types[] = {"1cycle", "2cycle", "copy", "fill"};
    rdp_modes_t modes = rdp_modes(word);
    add(line, "%s", cycle_types[modes.cycle_type]);
    if (modes.cycle_type == CYCLE_FILL) return;
    add_if(line, modes.tlut, modes.tlut_is_ia ? "tlut=ia16" : "tlut=rgba16");
    add_if(line, modes.alpha_compare, modes.random_threshold ? "alphatest=noise" : "alphatest");
    if (modes.cycle_type != CYCLE_COPY) add_pipeline_modes(line, &modes);
}

static double edge_x(uint64_t edge, double lines) {
    return (rdp_signed_field(edge, 32, 28) + lines * rdp_signed_field(edge, 0, 30)) / 65536;
}

/* The command holds edges; a reader wants corners. */
static void add_triangle(line_t *line, const uint64_t *command) {
    unsigned opcode = rdp_opcode(command[0]);
    int32_t top = rdp_signed_field(command[0], 0, 14), bottom = rdp_signed_field(command[0], 32, 14);
    add(line, "Triangle (%.2f,%g) (%.2f,%g) (%.2f,%g)", edge_x(command[2], (top & 3) / 4.0), top / 4.0,
        edge_x(command[1], 0), rdp_signed_field(command[0], 16, 14) / 4.0,
        edge_x(command[2], (bottom - (top & ~3)) / 4.0), bottom / 4.0);
    add_if(line, opcode & RDP_WITH_SHADE, "shade");
    if (opcode & RDP_WITH_TEXTURE)
        add(line, "texture tile=%u levels=%u", rdp_field(command[0], 48, 3), rdp_field(command[0], 51, 3) + 1);
    if (opcode & RDP_WITH_DEPTH)
        add(line, "z=%d", rdp_signed_field(command[rdp_command_length(command[0]) - 2], 48, 16));
}

static void add_key(line_t *line, char channel, uint32_t width, uint32_t center_and_scale) {
    add(line, "%c:width=%u,center=%u,scale=%u", channel, width, center_and_scale >> 8, center_and_scale & 0xFF);
}

/* For the commands of one word. */
static void add_operands(line_t *line, unsigned opcode, uint64_t word) {
    rdp_box_t box = rdp_box(word);
    switch (opcode) {
    case RDP_SET_KEY_R: add_key(line, 'r', rdp_field(word, 16, 12), rdp_field(word, 0, 16)); break;
    case RDP_SET_KEY_GB:
        add_key(line, 'g', rdp_field(word, 44, 12), rdp_field(word, 16, 16));
        add_key(line, 'b', rdp_field(word, 32, 12), rdp_field(word, 0, 16));
        break;
    case RDP_SET_CONVERT:
        for (unsigned k = 0; k < 6; k++) add(line, "k%u=%d", k, rdp_signed_field(word, 45 - 9 * k, 9));
        break;
    case RDP_SET_SCISSOR:
        add_box(line, box);
        add_if(line, rdp_scissor_by_field(word), rdp_scissor_keeps_odd(word) ? "odd lines" : "even lines");
        break;
    case RDP_SET_PRIM_DEPTH: add(line, "z=%u dz=%u", rdp_field(word, 16, 15), rdp_field(word, 0, 16)); break;
    case RDP_SET_OTHER_MODES: add_modes(line, word); break;
    case RDP_LOAD_TLUT:
    case RDP_SET_TILE_SIZE:
    case RDP_LOAD_TILE: add_box(line, box); break;
    case RDP_LOAD_BLOCK:
        add(line, "(%d,%d) texels=%d dxt=%d", box.left, box.top, box.right - box.left + 1, box.bottom);
        break;
    case RDP_SET_TILE: add_tile(line, word); break;
    case RDP_FILL_RECTANGLE: add_box(line, rdp_rectangle_box(word)); break;
    case RDP_SET_FILL_COLOR:
    case RDP_SET_FOG_COLOR:
    case RDP_SET_BLEND_COLOR:
    case RDP_SET_ENV_COLOR: add(line, "$%08X", (uint32_t)word); break;
    case RDP_SET_PRIM_COLOR:
        add(line, "$%08X lod=%u minlevel=%u", (uint32_t)word, rdp_field(word, 32, 8), rdp_field(word, 40, 5));
        break;
    case RDP_SET_COMBINE: add_combine(line, word); break;
    case RDP_SET_TEXTURE_IMAGE:
    case RDP_SET_COLOR_IMAGE:
        add(line, "$%06X width=%u", rdp_image(word).address, rdp_image(word).width);
        add_format(line, rdp_image(word));
        break;
    case RDP_SET_Z_IMAGE: add(line, "$%06X", rdp_image(word).address); break;
    default: break;
    }
}

void rdp_command_text(const uint64_t *command, char text[RDP_COMMAND_TEXT_SIZE]) {
    line_t line = {0};
    unsigned opcode = rdp_opcode(command[0]);
    if (rdp_is_triangle(opcode))
        add_triangle(&line, command);
    else if (command_names[opcode])
        add(&line, "%s", command_names[opcode]);
    else
        add(&line, "Unused $%02X", opcode);
    bool textured = opcode == RDP_TEXTURE_RECTANGLE || opcode == RDP_TEXTURE_RECTANGLE_FLIP;
    if (textured || opcode == RDP_LOAD_TLUT || (opcode >= RDP_SET_TILE_SIZE && opcode <= RDP_SET_TILE))
        add(&line, "tile=%u", rdp_tile_number(command[0]));
    if (textured) {
        add_box(&line, rdp_rectangle_box(command[0]));
        add(&line, "s=%g t=%g dsdx=%g dtdy=%g", rdp_signed_field(command[1], 48, 16) / 32.0,
            rdp_signed_field(command[1], 32, 16) / 32.0, rdp_signed_field(command[1], 16, 16) / 1024.0,
            rdp_signed_field(command[1], 0, 16) / 1024.0);
    }
    add_operands(&line, opcode, command[0]);
    memcpy(text, line.chars, sizeof line.chars);
}

static void report_attribute(report_t *report, const char *name, unsigned opcode, uint64_t word) {
    line_t line = {0};
    add_operands(&line, opcode, word);
    report_text(report, name, line.chars);
}

static void report_image(report_t *report, const char *name, uint64_t word) {
    line_t format = {0};
    add_format(&format, rdp_image(word));
    report_group(report, name);
    report_int(report, "address", rdp_image(word).address);
    report_int(report, "width", rdp_image(word).width);
    report_text(report, "format", format.chars);
    report_end(report);
}

void rdp_describe(const rdp_t *rdp, report_t *report) {
    report_image(report, "colorImage", rdp->color_image);
    report_image(report, "textureImage", rdp->texture_image);
    report_int(report, "zImageAddress", rdp_image(rdp->z_image).address);
    report_attribute(report, "scissor", RDP_SET_SCISSOR, rdp->scissor);
    report_attribute(report, "otherModes", RDP_SET_OTHER_MODES, rdp->other_modes);
    report_attribute(report, "combine", RDP_SET_COMBINE, rdp->combine);
    report_attribute(report, "fillColor", RDP_SET_FILL_COLOR, rdp->fill_color);
    report_attribute(report, "fogColor", RDP_SET_FOG_COLOR, rdp->fog_color);
    report_attribute(report, "blendColor", RDP_SET_BLEND_COLOR, rdp->blend_color);
    report_attribute(report, "primColor", RDP_SET_PRIM_COLOR, rdp->prim_color);
    report_attribute(report, "envColor", RDP_SET_ENV_COLOR, rdp->env_color);
    report_attribute(report, "primDepth", RDP_SET_PRIM_DEPTH, rdp->prim_depth);
    report_attribute(report, "convert", RDP_SET_CONVERT, rdp->convert);
    report_attribute(report, "keyR", RDP_SET_KEY_R, rdp->key_r);
    report_attribute(report, "keyGB", RDP_SET_KEY_GB, rdp->key_gb);
    report_list(report, "tiles");
    for (unsigned i = 0; i < RDP_TILES; i++) {
        line_t line = {0};
        add_tile(&line, rdp->tiles[i]);
        add_box(&line, rdp_box(rdp->tile_sizes[i]));
        report_text(report, NULL, line.chars);
    }
    report_end(report);
}
