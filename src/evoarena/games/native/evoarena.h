/* The interface of a game for evoarena, version 2. It is C99 and C++, and MIT licensed.
 *
 * Define `evoarena_get_game`, and build a shared library:
 *
 *     cc -O2 -shared -fPIC game.c -o game.so -lm
 *     evoarena train game.so
 *
 * Many episodes are under way at once, so all that changes must be in the state, which is plain data: it is zeroed
 * before `reset`, and never freed. All chance must come from `evoarena_uniform`.
 */
#ifndef EVOARENA_H
#define EVOARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EVOARENA_VERSION 2

/* Gives a random number from 0 up to 1, by SplitMix64: the same as `custom.uniform` gives in Python. */
static inline double evoarena_uniform(uint64_t *dice) {
    uint64_t bits = *dice += 0x9E3779B97F4A7C15u;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBu;
    return (double)(int64_t)((bits ^ (bits >> 31)) >> 11) / 9007199254740992.0;
}

typedef struct {
    const char *name;
    const char *const *options; /* ending in NULL, for a choice; NULL for a value from -1 to 1 */
    int count;                  /* in place of `options`: a choice among this many, up to 8,192 */
} evoarena_action;

/* A grid of senses, in the order of row, column and plane. Set at most one of `kinds` and `planes`. A cell is one whole
 * number below `kinds`, or `planes` numbers from about -1 to 1. If both are 0, a cell is one such number. */
typedef struct {
    const char *name;
    int rows, columns, kinds, planes;
} evoarena_grid;

/* Up to `most` things of one kind, in any order. Each is a row of senses: 1 if it is present, and then its fields. */
typedef struct {
    const char *name;
    int most;
    const char *const *fields; /* ending in NULL */
} evoarena_entities;

typedef struct {
    const char *name;
    void (*decide)(const void *state, int player, float *actions, uint64_t *dice); /* fills in its own actions */
} evoarena_scripted;

/* x is to the right and y down. A color is a CSS name or "#rrggbb". A width or size of 0 suits the view. */
typedef struct {
    void (*view)(double x, double y, double width, double height);
    void (*rect)(double x, double y, double width, double height, const char *color);
    void (*circle)(double x, double y, double radius, const char *color);
    void (*line)(double x1, double y1, double x2, double y2, const char *color, double width);
    void (*text)(double x, double y, const char *text, const char *color, double size);
} evoarena_canvas;

typedef struct {
    int version; /* EVOARENA_VERSION */
    const char *name;
    size_t state_size;
    int players; /* 1 to 16 */
    int max_steps;
    double decisions_per_second;
    const char *const *senses;      /* ending in NULL */
    const evoarena_action *actions; /* ending in one without a name */

    void (*reset)(void *state, uint64_t *dice);
    /* Writes every sense, at about -1 to 1. The senses of grids and entities start as 0. */
    void (*sense)(const void *state, int player, float *senses);
    /* Reads actions[player * n + k], where n is the number of actions, and a choice is its option's index. Adds to
     * rewards[player], and returns whether the episode is over. */
    int (*act)(void *state, const float *actions, double *rewards, uint64_t *dice);

    /* Each of these may be left out. */
    void (*legal)(const void *state, int player, bool *allowed); /* a flag for each option; all start as true */
    const evoarena_scripted *scripted;                           /* ending in one without a name */
    void (*draw)(const void *state, const evoarena_canvas *canvas);
    /* Whether that seat decides now. Any other seat is not sensed or asked, and its actions are 0. */
    int (*acting)(const void *state, int player);
    const int *teams;         /* for each seat, a team from 0 up; by default each seat is its own team */
    const char *const *roles; /* for each seat, a name; each role has its own network */
    /* The team that has won an episode that is over, or -1 for a draw. Without it, the highest return wins. */
    int (*winner)(const void *state);
    /* Whether the state hides nothing from a player, so that a search may copy it. */
    bool perfect_information;
    /* For a search without perfect_information: replaces all that the player cannot see by a random guess. */
    void (*redeal)(void *state, int player, uint64_t *dice);
    /* The option under that point of the drawing, counted through all choices as in `allowed`, or -1. */
    int (*click)(const void *state, double x, double y);
    /* Each list ends in an entry without a name. Put each entry's name in `senses`, where its senses are to lie. */
    const evoarena_grid *grids;
    const evoarena_entities *entities;
} evoarena_game;

#ifdef __cplusplus
extern "C"
#endif
#ifdef _WIN32
__declspec(dllexport)
#else
__attribute__((visibility("default")))
#endif
const evoarena_game *evoarena_get_game(void);

#endif
