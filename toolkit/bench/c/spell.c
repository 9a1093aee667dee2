/* Suggests a word for each of eight typing mistakes, by edit distance to a list of 40 length-prefixed words. */
#include "harness.h"

#define WORDS 40
#define TYPOS 8
#define LONGEST 10
#define NONE 255

typedef struct {
    uint8_t length;
    uint8_t letters[LONGEST];
} Typo;

static uint8_t dictionary[WORDS * (LONGEST + 1) + 1];
static Typo typos[TYPOS];

void setup(uint16_t seed)
{
    uint8_t *p = dictionary;
    uint8_t i, j, length, r;
    Typo *t;
    rng = seed;
    for (i = 0; i < WORDS; i++) {
        length = 3 + (rand8() & 7);
        *p++ = length;
        for (j = 0; j < length; j++)
            p[j] = 65 + (rand8() & 15);
        if (i % 5 == 2) {
            t = &typos[i / 5];
            for (j = 0; j < length; j++) {
                r = rand8();
                if (r >= 24)
                    t->letters[t->length++] = r < 64 ? 65 + (r & 15) : p[j];
            }
        }
        p += length;
    }
}

/* Returns NONE unless the distance is below the limit. */
static uint8_t distance(const uint8_t *a, uint8_t a_length, const uint8_t *b, uint8_t b_length, uint8_t limit)
{
    uint8_t row[LONGEST + 1], i, j, diagonal, left, above, cost, least, letter;
    if ((a_length > b_length ? a_length - b_length : b_length - a_length) >= limit)
        return NONE;
    for (j = 0; j <= b_length; j++)
        row[j] = j;
    for (i = 0; i < a_length; i++) {
        letter = a[i];
        diagonal = row[0];
        least = left = row[0] = diagonal + 1;
        for (j = 0; j < b_length; j++) {
            above = row[j + 1];
            cost = (above < left ? above : left) + 1;
            if (letter != b[j])
                diagonal++;
            left = diagonal < cost ? diagonal : cost;
            row[j + 1] = left;
            if (left < least)
                least = left;
            diagonal = above;
        }
        if (least >= limit)
            return NONE;
    }
    return row[b_length] < limit ? row[b_length] : NONE;
}

uint32_t run(void)
{
    uint16_t choices = 0, edits = 0;
    uint8_t i, index, best, limit, d;
    const uint8_t *p;
    for (i = 0; i < TYPOS; i++) {
        best = NONE;
        limit = 6;
        for (p = dictionary, index = 0; *p; p += *p + 1, index++) {
            d = distance(p + 1, *p, typos[i].letters, typos[i].length, limit);
            if (d != NONE) {
                best = index;
                limit = d;
            }
        }
        choices = choices * 5 + best;
        edits = edits * 3 + limit;
    }
    return PACK(choices, edits);
}
