; Tiles that reach video memory in different ways, for explain_pixel. The top row of the map shows tiles 0 to 7 in
; mode 1, with tile 1 cut by a window. HDMA switches to mode 5 from line 64, and to mode 7 from line 128.
.p816
.smart
.include "registers.inc"
.include "header.inc"

snes_header "ORIGINS", reset

TILES = $4000 ; in words
MAP = $5000

.zeropage
packed_at:   .res 2
unpacked_at: .res 2

.bss
buffer:   .res 32
unpacked: .res 96

.macro dma control, port, address, length
    ldx #.lobyte(port) << 8 | control
    stx DMAP0
    ldx #.loword(address)
    stx A1T0L
    stz A1B0
    ldx #length
    stx DAS0L
    lda #1
    sta MDMAEN
.endmacro

.macro store register, value
    lda #value
    sta register
.endmacro

.macro vram_at address
    ldx #address
    stx VMADDL
.endmacro

.macro tile_bytes seed, count
    .repeat count, i
        .byte <(seed + i * 37 + i * i) | $81
    .endrepeat
.endmacro

.code
reset:
    clc
    xce
    rep #$10
    ldx #$1FFF
    txs
    store VMAIN, $80
    jsr send_from_rom
    jsr send_through_ram
    jsr unpack
    vram_at TILES + 3 * 16
    dma $01, VMDATAL, unpacked + 32, 32
    jsr send_through_stack
    jsr send_altered
    dma $09, VMDATAL, fill_byte, 32

    vram_at MAP
    dma $01, VMDATAL, top_row, 16
    vram_at MAP + 8 * 32
    dma $01, VMDATAL, top_row + 2, 2
    vram_at 0
    dma $00, VMDATAH, mode7_tile, 64
    stz CGADD
    dma $00, CGDATA, colours, 512
    stz OAMADDL
    stz OAMADDH
    dma $00, OAMDATA, sprites, 8

    store OBSEL, TILES >> 13
    store BG12NBA, TILES >> 12
    store BG1SC, >MAP
    store BG1VOFS, $FF
    sta BG1VOFS
    stz M7A
    store M7A, 1
    stz M7D
    store M7D, 1
    store W12SEL, $02
    store WH0, 12
    store WH1, 13
    store TMW, $01
    store TM, $11
    store TS, $01
    ldx #.lobyte(BGMODE) << 8
    stx DMAP0
    ldx #.loword(modes)
    stx A1T0L
    store HDMAEN, 1
    store INIDISP, 15
idle:
    wai
    bra idle

send_from_rom:
    vram_at TILES + 16
    dma $01, VMDATAL, plain_tile, 32
    rts

send_through_ram:
    rep #$20
    ldx #.loword(buffered_tile)
    ldy #buffer
    lda #31
    mvn #0, #0
    sep #$20
    dma $01, VMDATAL, buffer, 32
    stz buffer ; what happens to a buffer afterwards is no part of the answer
    rts

send_through_stack:
    rep #$20
    ldx #0
:   lda stacked_tile, x
    pha
    pla
    sta VMDATAL
    inx
    inx
    cpx #32
    bne :-
    sep #$20
    rts

; All bytes but the last arrive unchanged.
send_altered:
    rep #$20
    ldx #0
:   lda altered_tile, x
    cpx #30
    bne :+
    eor #$1000
:   sta VMDATAL
    inx
    inx
    cpx #32
    bne :--
    sep #$20
    rts

; Pairs of a count and a value, up to a count of 0.
unpack:
    ldx #.loword(packed_tiles)
    stx packed_at
    ldx #unpacked
    stx unpacked_at
    lda #0
    xba
:   jsr take_byte
    tay
    beq :++
    jsr take_byte
:   jsr put_byte
    dey
    bne :-
    bra :--
:   rts

take_byte:
    lda (packed_at)
    ldx packed_at
    inx
    stx packed_at
    rts

put_byte:
    sta (unpacked_at)
    ldx unpacked_at
    inx
    stx unpacked_at
    rts

.rodata
plain_tile:    tile_bytes 1, 32
buffered_tile: tile_bytes 2, 32
stacked_tile:  tile_bytes 4, 32
packed_tiles:
    .repeat 24, i
        .byte 4, $81 + i * 2
    .endrepeat
    .byte 0
altered_tile:  tile_bytes 8, 32
mode7_tile:    tile_bytes 16, 64
fill_byte:     .byte $FF
top_row:       .word 0, 1, 2 | $4400, 3, 4, 5, 6, 7
sprites:       .byte 100, 20, 2, $F2, 104, 20, 1, $30
modes:         .byte 64, 1, 64, 5, 1, 7, 0
colours:
    .repeat 256, i
        .word i * 127
    .endrepeat
