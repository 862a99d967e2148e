# RDP commands, as macros for lists of them. Coordinates are whole pixels, and rectangles include their last one.

WIDTH  = 256
HEIGHT = 224

LOADING_TILE = 7

.macro rgba16 name, rgb
    \name = ((\rgb) >> 8 & 0xF800) | ((\rgb) >> 5 & 0x07C0) | ((\rgb) >> 2 & 0x003E) | 1
.endm

.macro set_modes high, low
    .word 0xE7000000, 0                 # Sync Pipe
    .word 0xEF0000F0 | \high, \low      # with no dither
.endm

.macro fill_mode
    set_modes 0x300000, 0
.endm

# Texels go through the palette, and those of colour 0 are left out.
.macro copy_mode
    set_modes 0x208000, 1
.endm

.macro shade_mode
    set_modes 0, 0x0F0A4000
    .word 0xFCFFFFFF, 0xFFFE793C        # the combiner passes the shade on
.endm

.macro fill_colour rgb
    rgba16 .Lcolour, \rgb
    .word 0xE7000000, 0, 0xF7000000, .Lcolour * 0x10001
.endm

.macro rectangle opcode, x, y, width, height
    .word \opcode << 24 | ((\x) + (\width) - 1) << 14 | ((\y) + (\height) - 1) << 2, (\x) << 14 | (\y) << 2
.endm

.macro fill x, y, width, height
    rectangle 0xF6, \x, \y, \width, \height
.endm

COPY_STEPS = 0x10000400                 # copy mode takes four texels at a time

.macro copy x, y, width, height, s=0, t=0
    rectangle 0xE4, \x, \y, \width, \height
    .word (\s) << 21 | (\t) << 5, COPY_STEPS
.endm

.macro load_from address, tmem
    .word 0xE6000000, 0                 # Sync Load
    .word 0xFD100000, \address - 0x80000000
    .word 0xE8000000, 0                 # Sync Tile
    .word 0xF5000000 | \tmem, LOADING_TILE << 24
.endm

.macro load_palettes address, count
    load_from \address, 0x100
    .word 0xF0000000, LOADING_TILE << 24 | (\count * 16 - 1) << 14
.endm

# Every picture has 128 texels of four bits in a row, and repeats sideways. Half of TMEM holds 32 rows.
.macro use_palette tile, palette
    .word 0xF5401000, \tile << 24 | \palette << 20 | 7 << 4
    .word 0xF2000000, \tile << 24 | 127 << 14 | 31 << 2
.endm

.macro load_picture address, rows, palette
    load_from (\address), 0x100000
    .word 0xF3000000, LOADING_TILE << 24 | (\rows * 32 - 1) << 12 | 256
    .word 0xE8000000, 0
    use_palette 0, \palette
.endm
