; The pictures, in black, blue, red (magenta in the scenery) and white.

; Four nibbles become the high bits of four pixels and then their low bits.
.macro emit_pixels run
    .byte ((run) >> 1 & $1111) * $249 >> 5 & $F0 | ((run) & $1111) * $249 >> 9 & $0F
.endmacro

; An ink of 4 to 15 is a chequer of two colours: its upper two bits less one, and its lower two.
.macro emit_chequered run, line
    .local mixed
    mixed = (((run) >> 2 | (run) >> 3) & $1111 & ($1010 >> (((line) & 1) * 4))) * 3
    emit_pixels {(run) & $3333 & ~mixed | (((run) >> 2 & mixed) - (mixed & $1111))}
.endmacro

.macro bbc_tile column, top
    .repeat 16, index
        emit_chequered {.ident(.sprintf("run_%d_%d", column * 2 + index / 8, top + index .mod 8))}, index
    .endrepeat
.endmacro

; Five cells by two, as it is and two pixels to the right. None crosses a page.
.macro bbc_sprite number
    .repeat 2, shifted
        .align 128
        .repeat 2, half
            .repeat SPRITE_CELLS * 8, index
                emit_sprite_byte number * 4, index / 8, half * 8 + index .mod 8, shifted
            .endrepeat
        .endrepeat
    .endrepeat
.endmacro

.macro emit_sprite_byte left, cell, line, shifted
    .local pair
    pair = (.ident(.sprintf("run_%d_%d", left + .max(cell - 1, 0), line)) & $FF) * (cell > 0) << 16 | \
        .ident(.sprintf("run_%d_%d", left + .min(cell, 3), line)) * (cell < 4)
    emit_chequered {pair >> (shifted * 8) & $FFFF}, line
.endmacro

.segment "GRAPHICS"
font:
    load_picture "font.inc", "00332"
    emit_tiles bbc_tile

scenery:
    load_picture "mountains.inc", "1a502b3"
    emit_tiles bbc_tile
    load_picture "water.inc", "0513"
    emit_tiles bbc_tile
scenery_end:

; What a sprite's byte leaves of the background: black is transparent.
masks:
    .repeat 256, pixels
        .byte <~((pixels >> 4 | pixels & 15) * $11)
    .endrepeat

; A byte for each line: from black down to blue, in an ordered dither.
sky:
    .repeat 256, y_position
        .scope
            level = .max(0, .min(16, (y_position - 64) / 9))
            phase = y_position & 3
            thresholds = (phase = 0) * $A280 | (phase = 1) * $6E4C | (phase = 2) * $91B3 | (phase = 3) * $5D7F
            .byte (level > (thresholds & 15)) << 3 | (level > (thresholds >> 4 & 15)) << 2 | \
                (level > (thresholds >> 8 & 15)) << 1 | (level > (thresholds >> 12 & 15))
        .endscope
    .endrepeat

sprites:
    load_picture "sprites.inc", "02b33322f31b2ff3"
    bbc_sprite 0
    .repeat 5, number
        bbc_sprite (number + 3)
    .endrepeat

.rodata
sprites_low:
    .repeat 12, index
        .byte <(sprites + index * 128)
    .endrepeat
sprites_high:
    .repeat 12, index
        .byte >(sprites + index * 128)
    .endrepeat
