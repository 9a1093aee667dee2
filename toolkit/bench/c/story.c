/* Prints six pages of an adventure's text: three 5-bit codes a word, shifts, abbreviations, and word wrap. */
#include "harness.h"

#define PAGES 6
#define WIDTH 40
#define ROWS 25

enum { PLAIN, UPPER, SYMBOL, ABBREVIATION };

/* ASCII, which string literals need not be: "the ", "you ", "is ", "and ", "door", "ing ", "north", "There ". */
static const uint8_t abbreviations[8][7] = {
    { 116, 104, 101, 32 }, { 121, 111, 117, 32 }, { 105, 115, 32 }, { 97, 110, 100, 32 },
    { 100, 111, 111, 114 }, { 105, 110, 103, 32 }, { 110, 111, 114, 116, 104 }, { 84, 104, 101, 114, 101, 32 }
};
static const char symbols[] = "0123456789.,!?&#'/-:()<>*+";

static uint16_t text[PAGES * 160];
static uint8_t screen[ROWS][WIDTH], word[16], row, column, length;

void setup(uint16_t seed)
{
    uint16_t i, packed;
    uint8_t j, r;
    rng = seed;
    for (i = 0; i < PAGES * 160; i++) {
        packed = 0;
        for (j = 0; j < 3; j++) {
            r = rand8();
            packed = packed << 5 | (r < 40 ? 0 : r & 31);
        }
        text[i] = i % 160 == 159 ? packed | 0x8000u : packed;
    }
}

static void newline(void)
{
    column = 0;
    if (++row == ROWS)
        row = 0;
}

static void flush(void)
{
    if (column + length > WIDTH)
        newline();
    memcpy(screen[row] + column, word, length);
    column += length;
    length = 0;
}

static void put(uint8_t c)
{
    if (c == 32) {
        flush();
        if (column != 0 && column < WIDTH)
            column++;
    } else {
        if (length == sizeof(word))
            flush();
        word[length++] = c;
    }
}

/* Bit 15 ends a page. Returns the start of the next one. */
static const uint16_t *print(const uint16_t *p)
{
    uint16_t packed;
    uint8_t codes[3], i, code, mode = PLAIN, was;
    const uint8_t *s;
    do {
        packed = *p++;
        codes[0] = packed >> 10 & 31;
        codes[1] = packed >> 5 & 31;
        codes[2] = packed & 31;
        for (i = 0; i < 3; i++) {
            code = codes[i];
            was = mode;
            mode = PLAIN;
            if (was == ABBREVIATION) {
                for (s = abbreviations[code & 7]; *s; s++)
                    put(*s);
                continue;
            }
            switch (code) {
            case 0: put(32); break;
            case 1: case 2: mode = ABBREVIATION; break;
            case 3: flush(); newline(); break;
            case 4: mode = UPPER; break;
            case 5: mode = SYMBOL; break;
            default: put(was == SYMBOL ? symbols[code - 6] : code - 6 + (was == UPPER ? 65 : 97));
            }
        }
    } while (!(packed & 0x8000u));
    flush();
    return p;
}

uint32_t run(void)
{
    const uint16_t *p = text;
    uint32_t sum = 0;
    uint8_t page;
    for (page = 0; page < PAGES; page++) {
        memset(screen, 32, sizeof(screen));
        row = column = 0;
        p = print(p);
        sum += checksum((const uint8_t *)screen, (row + 1) * WIDTH);
    }
    return sum;
}
