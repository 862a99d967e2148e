; The font, the sprites, the near skyline's pixels and the far one's attributes. The Spectrum cannot scroll, so
; whatever moves is here four times, two pixels apart.

.include "pictures.inc"

.macro name_byte symbol, left, right
    symbol = (left & $1111) * $249 >> 5 & $F0 | (right & $1111) * $249 >> 9 & $0F
.endmacro

; Gives each byte of a picture of one bit a symbol, NAME_COLUMN_LINE.
.macro name_bytes name
    .repeat picture_height, line
        .repeat picture_columns, column
            name_byte {.ident(.sprintf("%s_%d_%d", name, column, line))}, \
                {.ident(.sprintf("run_%d_%d", column * 2, line))}, {.ident(.sprintf("run_%d_%d", column * 2 + 1, line))}
        .endrepeat
    .endrepeat
.endmacro

; From the space to '_'
    .res 16 * 8
    load_picture "font.inc", "00111"
    emit_tiles one_bit

; Each of the eight sprites in each position: 16 lines of 3 bytes
    load_picture "sprites.inc", "0001111111010111"
    name_bytes "sprite"
    .repeat 8 * 4, index
        .repeat 16, line
            .byte (.ident(.sprintf("sprite_%d_%d", index / 4 * 2, line)) >> ((index & 3) * 2))
            .dbyt ((.ident(.sprintf("sprite_%d_%d", index / 4 * 2, line)) << 16 | \
                .ident(.sprintf("sprite_%d_%d", index / 4 * 2 + 1, line)) << 8) >> ((index & 3) * 2)) & $FFFF
        .endrepeat
    .endrepeat

; In each position: 24 lines of 48 bytes, which are the picture three times
    load_picture "city.inc", "0010001"
    name_bytes "city"
    .repeat 4, shift
        .repeat 24, line
            .repeat 48, column
                .byte ((.ident(.sprintf("city_%d_%d", column & 15, line)) << 8 | \
                    .ident(.sprintf("city_%d_%d", (column + 1) & 15, line))) >> (8 - shift * 2)) & $FF
            .endrepeat
        .endrepeat
    .endrepeat

; Eleven rows of attributes, each twice. A digit is a bright paper, and `#` the dark blue of a tower.
.macro towers ink, papers
    .repeat 64, column
        .if .strat(papers, column & 31) = '#'
            .byte $08 | ink
        .else
            .byte $40 | (.strat(papers, column & 31) - '0') << 3 | ink
        .endif
    .endrepeat
.endmacro

    towers 7, "333333333#3333333333333333333333"
    towers 7, "33333333###33333333333#333333333"
    towers 7, "33##3333###33333333333##33333333"
    towers 7, "22##2222###222#2222222##2222#222"
    towers 7, "22##2#22###222##222#22##2222##22"
    towers 7, "22##2#22###2#2##222#22##2#22##22"
    towers 7, "22####22###2#2##22##22####22##2#"
    towers 7, "#2####2####2####22##22####2###2#"
    towers 0, "#6####6####6####66###6####6###6#"
    towers 0, "#6####6#########66###6####6###6#"
    towers 0, "66666666666666666666666666666666"
