# Pictures, palettes, and the parts of the RDP's list that are the same in every frame.

# A picture is text, with a character for each texel: '.', then '1' to '9' and 'a' to 'f'.
.Link_. = 0
.irpc digit, 123456789abcdef
    .Link_\digit = 0x\digit
.endr

.macro row texels
    .Lpair = 1
    .irpc ink, \texels
        .Lpair = .Lpair << 4 | .Link_\ink
        .if .Lpair >> 8
            .byte .Lpair & 0xFF
            .Lpair = 1
        .endif
    .endr
.endm

.macro palette name, colours:vararg
    \name = (. - palettes) / 32
    .hword 0
    .irp rgb, \colours
        rgba16 .Lcolour, 0x\rgb
        .hword .Lcolour
    .endr
    .balign 32
.endm

.data
.balign 32
palettes:
    palette SKY, 583080, 803888, B85090, F08090, F8F8E0, C8C0D8
    palette MOUNTAINS, 803C80, 482870, 603480, A85088, 9078B8, F8C8C0
    palette CITY, 502868, 140C30, 302050, F8D068, 68E0F0, F84848
    palette WATER, 201858, 603888, F8A868
    palette SPRITES, 100820, 485078, 8090B8, C0D0E8, F8F8F8, 981830, E83840, F89028, F8E858, 1878C8, 58E8F8, 483038, 806050, B89068, E8D0A0
    palette WHITE, 181038, A8C8F8, F8F8F8, F84868
    palette GOLD, 181038, F89838, F8E870
PALETTE_COUNT = (. - palettes) / 32

.irp name, sky, mountains, city, water, sprites, font
\name\()_picture:
    .include "\name\().inc"
.endr

HORIZON = 184

# Bands of eight lines that lead from one colour to another.
.macro gradient top, bands, from, to
    .Lband = 0
    .rept \bands
        .Lblend = 0
        .irp shift, 0, 8, 16
            .Lpart = ((\from >> \shift & 255) * (\bands - .Lband) + (\to >> \shift & 255) * .Lband) / \bands
            .Lblend = .Lblend | .Lpart << \shift
        .endr
        fill_colour .Lblend
        fill 0, (\top + .Lband * 8), WIDTH, 8
        .Lband = .Lband + 1
    .endr
.endm

# A textured rectangle across the screen. scroll_layers sets the first texel at each of these labels.
.macro layer name, y, rows
    copy 0, \y, WIDTH, \rows
\name = . - 8
.endm

.balign 8
display_list:
    .word 0xFF100000 | (WIDTH - 1)      # Set Color Image
colour_image:
    .word 0
    .word 0xED000000, WIDTH << 14 | HEIGHT << 2
    fill_mode
    gradient 0, 6, 0x080828, 0x201860
    gradient 48, 5, 0x201860, 0x782888
    gradient 88, 4, 0x782888, 0xE04880
    gradient 120, 3, 0xE04880, 0xF88860
    gradient 144, 5, 0xF88860, 0xF8D880
    fill_colour 0xC8D8F8
    .irp star, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14
        fill ((\star * \star * 29 + \star * 11) % 251), (22 + \star * 37 % 59), 1, 1
    .endr
    fill_colour 0xF8E878                # the sun, in slices
    .Lslice = 0
    .irp half, 10, 17, 22, 25, 27, 28, 29, 29, 28, 27, 25, 22, 17
        fill (176 - \half), (100 + .Lslice * 4), (2 * \half), (4 - .Lslice / 4 * .Lslice / 12)
        .Lslice = .Lslice + 1
    .endr
    fill_colour 0x201858
    fill 0, (HORIZON + 16), WIDTH, (HEIGHT - HORIZON - 16)

    copy_mode
    load_palettes palettes, PALETTE_COUNT
    load_picture sky_picture, 16, SKY
    copy 40, 30, 16, 16, 64
    copy 0, 64, 64, 16
high_cloud = . - 16
    copy 0, 104, 64, 16
low_cloud = . - 16
    load_picture mountains_picture, 24, MOUNTAINS
    layer peaks, (HORIZON - 48), 24
    load_picture (mountains_picture + 24 * 64), 24, MOUNTAINS
    layer slopes, (HORIZON - 24), 24
    load_picture city_picture, 24, CITY
    layer skyline, (HORIZON - 24), 24
    load_picture water_picture, 8, WATER
    layer far_waves, HORIZON, 8
    layer middle_waves, (HORIZON + 8), 8
    layer near_waves, (HORIZON + 24), 8

    # A triangle with its long side against the ship, and shaded from there to its tip. draw_flame places it.
    shade_mode
flame:
    .word 0xCC000000, 0, 0, 0, 0, 0, 0, 0
    .hword 255, 250, 200, 255           # red, green, blue and alpha at the long side,
    .hword 1, 9, 8, 0                   # and their steps to the right
    .space 48

    copy_mode
    load_picture sprites_picture, 16, SPRITES
sprite_commands:
    .space (OBJECT_COUNT + 1) * 16

    load_picture font_picture, 24, WHITE
    use_palette 1, GOLD
text_commands:
    .space 40 * 16
