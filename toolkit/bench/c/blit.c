/* Draws 80 masked 16x12 shapes at any pixel of a 128x64 bitmap in C64 cell order, clipped right and below. */
#include "harness.h"

#define COLUMNS 16
#define HEIGHT 64
#define LINES 12
#define STAMPS 80

typedef struct {
    uint16_t ink, mask;
} Line;

typedef struct {
    uint8_t x, y, shape, upside_down;
} Stamp;

static uint8_t bitmap[COLUMNS * HEIGHT];
static Line shapes[4][LINES];
static Stamp stamps[STAMPS];

void setup(uint16_t seed)
{
    uint8_t i, j;
    Line *line;
    rng = seed;
    for (i = 0; i < 4; i++)
        for (j = 0; j < LINES; j++) {
            line = &shapes[i][j];
            line->ink = rand16() & 0x7FFE;
            line->mask = line->ink | line->ink << 1 | line->ink >> 1;
        }
    for (i = 0; i < STAMPS; i++) {
        stamps[i].x = rand8() & 127;
        stamps[i].y = rand8() & 63;
        stamps[i].shape = rand8() & 3;
        stamps[i].upside_down = rand8() < 80;
    }
}

/* Shifts 16 pixels right into three bytes. */
static void spread(uint8_t *out, uint16_t pixels, uint8_t shift)
{
    uint16_t left = pixels >> shift;
    out[0] = left >> 8;
    out[1] = (uint8_t)left;
    out[2] = (uint8_t)(pixels << (8 - shift));
}

/* Returns whether the shape touched ink already there. */
static uint8_t draw(const Stamp *s)
{
    uint8_t ink[3], mask[3];
    uint8_t column = s->x >> 3, shift = s->x & 7, width = COLUMNS - column, touched = 0, n, i, y;
    const Line *line;
    uint8_t *p;
    if (width > 3)
        width = 3;
    for (n = 0, y = s->y; n < LINES && y < HEIGHT; n++, y++) {
        line = &shapes[s->shape][s->upside_down ? LINES - 1 - n : n];
        spread(ink, line->ink, shift);
        spread(mask, line->mask, shift);
        p = bitmap + (y >> 3) * (COLUMNS * 8) + column * 8 + (y & 7);
        for (i = 0; i < width; i++) {
            touched |= p[i * 8] & ink[i];
            p[i * 8] = (p[i * 8] & ~mask[i]) | ink[i];
        }
    }
    return touched != 0;
}

uint32_t run(void)
{
    uint8_t i, hits = 0;
    for (i = 0; i < STAMPS; i++)
        hits += draw(&stamps[i]);
    return checksum(bitmap, sizeof(bitmap)) + hits;
}
