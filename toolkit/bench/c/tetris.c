/* Plays 16 falling blocks: tries every turn and column, takes the best landing, and clears full rows. */
#include "harness.h"

#define DEPTH 16
#define PIECES 16
#define WALLS 0xF801u
#define FULL 0xFFFFu

typedef struct {
    uint8_t turns;
    uint16_t cells[4]; /* a 4x4 grid for each turn, top row in the low bits */
} Shape;

static const Shape shapes[7] = {
    { 1, { 0x0033 } }, { 2, { 0x000F, 0x1111 } }, { 2, { 0x0036, 0x0231 } }, { 2, { 0x0063, 0x0132 } },
    { 4, { 0x0027, 0x0232, 0x0072, 0x0131 } }, { 4, { 0x0017, 0x0223, 0x0074, 0x0311 } },
    { 4, { 0x0047, 0x0322, 0x0071, 0x0113 } }
};
static const uint16_t points[5] = { 0, 40, 100, 300, 1200 };

static uint16_t well[DEPTH + 4];
static uint8_t queue[PIECES];

void setup(uint16_t seed)
{
    uint8_t i;
    rng = seed;
    for (i = 0; i < DEPTH + 4; i++)
        well[i] = i < DEPTH ? WALLS : FULL;
    for (i = 0; i < PIECES; i++)
        queue[i] = rand8() % 7;
}

static uint8_t fits(const uint16_t *piece, uint8_t y)
{
    uint8_t i;
    for (i = 0; i < 4; i++)
        if (well[y + i] & piece[i])
            return 0;
    return 1;
}

/* Returns the number of rows cleared. */
static uint8_t lock(const uint16_t *piece, uint8_t y)
{
    uint8_t i, row, cleared = 0;
    for (i = 0; i < 4 && piece[i]; i++) {
        row = y + i;
        well[row] |= piece[i];
        if (well[row] == FULL) {
            memmove(well + 1, well, row * sizeof(well[0]));
            well[0] = WALLS;
            cleared++;
        }
    }
    return cleared;
}

uint32_t run(void)
{
    uint16_t piece[4], best[4], cells, score = 0, sum = 0;
    uint8_t n, turn, i, y, best_y = 0, merit, best_merit;
    const Shape *shape;
    for (n = 0; n < PIECES; n++) {
        shape = &shapes[queue[n]];
        best_merit = 0;
        for (turn = 0; turn < shape->turns; turn++) {
            cells = shape->cells[turn];
            for (i = 0; i < 4; i++) {
                piece[i] = (cells & 15) << 1;
                cells >>= 4;
            }
            while (fits(piece, 0)) {
                for (y = 0; fits(piece, y + 1); y++) {}
                merit = 16 + 2 * y;
                for (i = 0; i < 4 && piece[i]; i++)
                    if (piece[i] & ~(well[y + i + 1] | (i < 3 ? piece[i + 1] : 0)))
                        merit -= 3; /* this row covers a hole */
                if (merit > best_merit) {
                    best_merit = merit;
                    best_y = y;
                    memcpy(best, piece, sizeof(best));
                }
                for (i = 0; i < 4; i++)
                    piece[i] <<= 1;
            }
        }
        if (!best_merit)
            break;
        score += points[lock(best, best_y)] + best_y;
    }
    for (y = 0; y < DEPTH; y++)
        sum = (sum << 3 | sum >> 13) ^ well[y];
    return PACK(score, sum);
}
