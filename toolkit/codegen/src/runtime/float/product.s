; Takes the top of a product of two mantissas, which is in `right`.
    lda right+5
    bmi 1f
    dec bias
    asl right+2
    rol right+3
    rol right+4
    rol a
1:  sta left+2
    lda right+4
    sta left+1
    lda right+3
    sta left
    lda right
    ora right+1
    beq 1f
    lda #1
1:  ora right+2
    tay
