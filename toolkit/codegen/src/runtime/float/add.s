; Adds `right` to `left`. First puts the greater magnitude in `left`, with its exponent in X.
    lda left+3
    eor right+3
    sta unlike
    lda right+2
    asl a
    lda right+3
    rol a
    sta lesser
    lda left+2
    asl a
    lda left+3
    rol a
    tax
    cpx lesser
    bne 1f
    lda left
    cmp right
    lda left+1
    sbc right+1
    lda left+2
    sbc right+2
1:  bcs ordered
    lda left
    ldy right
    sta right
    sty left
    lda left+1
    ldy right+1
    sta right+1
    sty left+1
    lda left+2
    ldy right+2
    sta right+2
    sty left+2
    lda right+3
    sta left+3
    txa
    ldx lesser
    sta lesser
ordered:
    cpx #255
    beq not_finite
    lda lesser
    beq subnormal
    lda right+2
    ora #$80
    sta right+2
distance:
    txa
    sec
    sbc lesser
    ; Less than a quarter of the last place changes nothing.
    cmp #26
    bcs unchanged
    tay
    lda left+2
    ora #$80
    sta left+2
    ; A gathers the bits shifted out. Its lowest stays set once any have been lost.
    lda #0
2:  cpy #8
    bcc 3f
    cmp #1
    lda right
    bcc 1f
    ora #1
1:  sta lesser
    lda right+1
    sta right
    lda right+2
    sta right+1
    lda #0
    sta right+2
    tya
    sec
    sbc #8
    tay
    lda lesser
    jmp 2b

not_finite:
    ; Unlike infinities make a NaN. Any NaN is already in `left`.
    cpx lesser
    bne unchanged
    bit unlike
    bpl unchanged
    lda #$c0
    sta left+2
unchanged:
    rts

subnormal:
    inc lesser
    txa
    bne distance
    inx
    bne aligned

2:  lsr right+2
    ror right+1
    ror right
    ror a
    bcc 3f
    ora #1
3:  dey
    bpl 2b
aligned:
    bit unlike
    bmi subtract
    tay
    clc
    lda left
    adc right
    sta left
    lda left+1
    adc right+1
    sta left+1
    lda left+2
    adc right+2
    bcc pack
    ror a
    sta left+2
    ror left+1
    ror left
    tya
    ror a
    bcc 1f
    ora #1
1:  tay
    lda left+2
    inx
    bne pack

cancelled:
    sta left+2
    sta left+3
    rts

subtract:
    eor #$ff
    clc
    adc #1
    sta lesser
    lda left
    sbc right
    sta left
    lda left+1
    sbc right+1
    sta left+1
    lda left+2
    sbc right+2
    bmi 2f
    bne 1f
    lda left+1
    ora left
    ora lesser
    beq cancelled
    lda #0
1:  cpx #1
    beq 2f
    dex
    asl lesser
    rol left
    rol left+1
    rol a
    bpl 1b
2:  ldy lesser
