/* Deals four games of Klondike and plays each greedily for 60 turns.
 * A card is rank * 4 + suit, and the odd suits are red. */
#include "harness.h"

#define GAMES 4

typedef struct { uint8_t cards[24], count, hidden; } Pile;

static uint8_t decks[GAMES][52], home[4];
static Pile columns[7], stock;

void setup(uint16_t seed)
{
    uint8_t game, i, j;
    rng = seed;
    for (game = 0; game < GAMES; game++) {
        for (i = 0; i < 52; i++) {
            j = rand8() % (i + 1);
            decks[game][i] = decks[game][j];
            decks[game][j] = i;
        }
    }
}

static void deal(Pile *p, const uint8_t *cards, uint8_t count)
{
    memcpy(p->cards, cards, count);
    p->count = count;
    p->hidden = count - 1;
}

static uint8_t accepts(const Pile *p, uint8_t card)
{
    uint8_t top;
    if (!p->count)
        return card >> 2 == 12;
    top = p->cards[p->count - 1];
    return top >> 2 == (card >> 2) + 1 && ((top ^ card) & 1);
}

/* Sends the last card home, or else the whole run to a column. Returns the number of cards moved. */
static uint8_t place(const uint8_t *cards, uint8_t count, uint8_t may_shift)
{
    uint8_t last = cards[count - 1];
    Pile *p;
    if (home[last & 3] == last >> 2) {
        home[last & 3]++;
        return 1;
    }
    if (may_shift) {
        for (p = columns; p != columns + 7; p++) {
            if (accepts(p, cards[0])) {
                memcpy(p->cards + p->count, cards, count);
                p->count += count;
                return count;
            }
        }
    }
    return 0;
}

uint32_t run(void)
{
    uint16_t score = 0, sum = 0;
    uint8_t game, turn, i, next, moved;
    const uint8_t *deck;
    Pile *p;
    for (game = 0; game < GAMES; game++) {
        deck = decks[game];
        for (i = 0; i < 7; i++) {
            deal(&columns[i], deck, i + 1);
            deck += i + 1;
        }
        deal(&stock, deck, 24);
        memset(home, 0, 4);
        next = 0;
        for (turn = 0; turn < 60; turn++) {
            p = &columns[turn % 7];
            if (p->count) {
                moved = place(p->cards + p->hidden, p->count - p->hidden, p->hidden || p->cards[0] < 48);
                p->count -= moved;
                if (p->hidden && p->hidden == p->count)
                    p->hidden--;
                score += moved;
            }
            if (next >= stock.count)
                next = 0;
            if (stock.count && place(stock.cards + next, 1, 1)) {
                stock.count--;
                memmove(stock.cards + next, stock.cards + next + 1, stock.count - next);
                score += 5;
            } else {
                next++;
            }
        }
        sum = (sum << 3 | sum >> 13) + (uint16_t)(checksum(home, 4) >> 16);
    }
    return PACK(sum, score);
}
