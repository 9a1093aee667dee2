/* Converts a 16-colour picture to a multicolour bitmap: each of 60 cells keeps its three commonest colours. */
#include "harness.h"

#define COLUMNS 10
#define ROWS 6
#define CELLS (COLUMNS * ROWS)
#define WIDTH (COLUMNS * 4)
#define BACKGROUND 0

static const uint8_t luma[16] = { 0, 32, 10, 20, 12, 16, 8, 24, 12, 8, 16, 10, 15, 24, 15, 20 };

static uint8_t picture[ROWS * 8][WIDTH];
static uint8_t bitmap[CELLS * 8], screen[CELLS], colours[CELLS];

void setup(uint16_t seed)
{
    uint8_t x, y, r, colour = 0;
    rng = seed;
    for (y = 0; y < ROWS * 8; y++)
        for (x = 0; x < WIDTH; x++) {
            r = rand8();
            if (r < 24)
                colour = r & 15;
            else if (r < 160 && y > 0)
                colour = picture[y - 1][x];
            picture[y][x] = colour;
        }
}

static void choose(uint8_t *palette, uint8_t left, uint8_t top)
{
    uint8_t counts[16], x, y, slot, colour, best;
    const uint8_t *p;
    memset(counts, 0, sizeof(counts));
    for (y = 0; y < 8; y++) {
        p = &picture[top + y][left];
        for (x = 0; x < 4; x++)
            counts[p[x]]++;
    }
    palette[0] = BACKGROUND;
    counts[BACKGROUND] = 0;
    for (slot = 1; slot < 4; slot++) {
        best = 0;
        for (colour = 1; colour < 16; colour++)
            if (counts[colour] >= counts[best])
                best = colour;
        palette[slot] = best;
        counts[best] = 0;
    }
}

/* The slot that holds the colour, or else the nearest in brightness. */
static uint8_t nearest(const uint8_t *palette, uint8_t colour)
{
    uint8_t slot, best = 0, least = 255, a, b, gap;
    for (slot = 0; slot < 4; slot++)
        if (palette[slot] == colour)
            return slot;
    a = luma[colour];
    for (slot = 0; slot < 4; slot++) {
        b = luma[palette[slot]];
        gap = a > b ? a - b : b - a;
        if (gap < least) {
            least = gap;
            best = slot;
        }
    }
    return best;
}

uint32_t run(void)
{
    uint8_t palette[4], row, column, x, y, byte, cell = 0;
    uint8_t *out = bitmap;
    const uint8_t *p;
    for (row = 0; row < ROWS; row++)
        for (column = 0; column < COLUMNS; column++, cell++) {
            choose(palette, column * 4, row * 8);
            screen[cell] = palette[1] << 4 | palette[2];
            colours[cell] = palette[3];
            for (y = 0; y < 8; y++) {
                p = &picture[row * 8 + y][column * 4];
                byte = 0;
                for (x = 0; x < 4; x++)
                    byte = byte << 2 | nearest(palette, p[x]);
                *out++ = byte;
            }
        }
    return checksum(bitmap, sizeof(bitmap)) ^ checksum(screen, CELLS) ^ checksum(colours, CELLS);
}
