#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef PREFIX_MOST_STATE_SIZE
#define PREFIX_MOST_STATE_SIZE 4096
#endif

// Your game's functions, as in evoarena.h, for the search to call.
// Fill in each optional function that the game had in training.
typedef const struct prefix_game_functions {
    size_t state_size;
    void (*sense)(const void *state, int player, float *senses);
    int (*act)(void *state, const float *actions, double *rewards, uint64_t *dice);
    int (*acting)(const void *state, int player);
    void (*legal)(const void *state, int player, bool *allowed);
    int (*winner)(const void *state);
    void (*redeal)(void *state, int player, uint64_t *dice);
    void (*reset)(void *state, uint64_t *dice);        // only the self-test needs it
    void (*copy)(void *target, const void *source);  // if NULL, the state's bytes are copied
} prefix_game;
typedef const void prefix_position;

// Connects the search to your game. It keeps copies of the state in numbered slots, and its own random numbers.
typedef struct {
    prefix_game *game;
    uint64_t dice, first_dice;
    union { long double alignment; char bytes[PREFIX_MOST_STATE_SIZE]; } slots[SLOTS];
    bool allowed[OPTIONS];
    char message[400];
} prefix_rules;

static inline void prefix_rules_init(prefix_rules *self, prefix_game *game, int players) {
    if (game->state_size > PREFIX_MOST_STATE_SIZE) fputs("PREFIX_MOST_STATE_SIZE is too low\n", stderr), abort();
    memset(self, 0, sizeof *self);
    self->game = game;
    (void)players;
}

static inline void prefix_rules_set_dice(prefix_rules *self, int start) {
    self->dice = self->first_dice = (uint64_t)start * 0x9E3779B97F4A7C15u;
}

static inline int prefix_rules_has_drawn(prefix_rules *self) { return self->dice != self->first_dice; }

static inline void prefix_rules_fill(prefix_rules *self, int slot, const void *state) {
    if (self->game->copy) self->game->copy(self->slots + slot, state);
    else memcpy(self->slots + slot, state, self->game->state_size);
}

static inline void prefix_rules_take(prefix_rules *self, prefix_position *state) { prefix_rules_fill(self, 0, state); }

static inline void prefix_rules_copy(prefix_rules *self, int source, int target) {
    prefix_rules_fill(self, target, self->slots + source);
}

static inline void prefix_rules_reset(prefix_rules *self, int slot) {
    memset(self->slots + slot, 0, self->game->state_size);
    self->game->reset(self->slots + slot, &self->dice);
}

static inline int prefix_rules_acts(prefix_rules *self, int slot, int seat) {
    return !self->game->acting || self->game->acting(self->slots + slot, seat);
}

static inline void prefix_rules_legal(prefix_rules *self, int slot, int seat, unsigned char *allowed, int count) {
    for (int option = 0; option < count; option++) self->allowed[option] = true;
    if (self->game->legal) self->game->legal(self->slots + slot, seat, self->allowed);
    for (int option = 0; option < count; option++) allowed[option] = self->allowed[option];
}

static inline void prefix_rules_sense(prefix_rules *self, int slot, int seat, float *senses, int count) {
    (void)count;
    self->game->sense(self->slots + slot, seat, senses);
}

static inline int prefix_rules_act(prefix_rules *self, int slot, int seat, int option, double *rewards, int count) {
    float actions[16];
    for (int other = 0; other < count; other++) actions[other] = other == seat ? (float)option : 0.0f;
    return self->game->act(self->slots + slot, actions, rewards, &self->dice) != 0;
}

static inline int prefix_rules_winner(prefix_rules *self, int slot) { return self->game->winner(self->slots + slot); }

static inline void prefix_rules_redeal(prefix_rules *self, int slot, int seat) {
    self->game->redeal(self->slots + slot, seat, &self->dice);
}

static inline const char *prefix_rules_describe(
    prefix_rules *self, int episode, int step, const char *what, double found, double expected
) {
    snprintf(self->message, sizeof self->message, "episode %d, step %d: %.300s is %g, and in evoarena %g", episode, step,
             what, found, expected);
    return self->message;
}
