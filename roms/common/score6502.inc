; The score of a demo whose accumulator has 8 bits.

add_points:
    clc
    adc score
    sta score
    bcc :+
    inc score + 1
:   rts

keep_high_score:
    lda score
    cmp high_score
    lda score + 1
    sbc high_score + 1
    bcc :+
    lda score
    sta high_score
    lda score + 1
    sta high_score + 1
:   rts
