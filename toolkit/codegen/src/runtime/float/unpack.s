; Gives @ a mantissa whose top bit is set, and leaves its exponent in X. What else it may be goes into `kind`.
    lda @+2
    asl a
    lda @+3
    rol a
    tax
    beq @_small
    lda @+2
    cpx #255
    bne @_normal
    asl a
    ora @+1
    ora @
    beq 1f
    lda #NAN
1:  ora #INFINITE
    bne 2f
@_small:
    lda @
    ora @+1
    ora @+2
    bne 3f
    lda #ZERO
2:  ora kind
    sta kind
    bne 4f
3:  inx
1:  STEP bias
    asl @
    rol @+1
    rol @+2
    bpl 1b
4:  lda @+2
@_normal:
    ora #$80
    sta @+2
