# ruff: noqa: E501
"""The games of search_games.py as each engine would have them, in a program that uses an exported search.

It takes the game, a fault to plant, and then positions. It prints the self-test's answer, and for each position the
option that it takes, the positions that it has seen and that option's value. It searches in steps of 50 positions.
"""

JS = """
import { readFileSync } from "node:fs";
import { Search } from "./my-agent.mjs";
const [isPile, fault, ...starts] = readFileSync("input.txt", "utf8").split(" ").map(Number);
const TAKES = [1, 2, 3, 7], below = (random, n) => Math.floor(n * random());
const pile = {
  reset: (random) => ({ n: 9 + below(random, 12), turn: 0 }),
  copy: (s) => (fault === 4 ? s : { ...s }),
  acting: (s, player) => player === s.turn,
  sense(s, player, senses) { senses[0] = s.n / (fault === 1 ? 21 : 20); },
  legal(s, player, allowed) { TAKES.forEach((take, n) => (allowed[n] = take <= s.n - (fault === 2))); },
  act(s, actions) {
    const taken = TAKES[actions[s.turn][0]], again = taken === 2 && s.n % 5 === 0;
    s.n -= taken;
    if (s.n && !again) s.turn = 1 - s.turn;
    return s.n <= 0;
  },
  winner: (s) => (fault === 3 ? 1 - s.turn : s.turn),
};
const market = {
  reset: (random) => ({ n: below(random, 4), secret: below(random, 6), turn: 0, moves: 0 }),
  copy: (s) => ({ ...s }),
  redeal(s, player, random) { s.secret = below(random, fault === 5 ? 2 : 6); },
  acting: (s, player) => player === s.turn && s.moves % 4 !== 3,
  sense(s, player, senses) { senses[0] = s.n / 4; senses[1] = s.moves / 16; },
  legal(s, player, allowed) { allowed[2] = s.moves % 2 === 0; },
  act(s, actions, rewards, random) {
    if (s.moves++ % 4 === 3) { s.n = (s.n + 3) % 5; return false; }
    const option = actions[s.turn][0];
    rewards[s.turn] = (option === 0 ? s.n : option === 1 ? below(random, 3) : s.secret) + (fault === 6);
    if (option === 2) s.secret = below(random, 6);
    s.turn = (s.turn + 1) % 3;
    return false;
  },
};
const search = new Search(isPile ? pile : market, 0);
console.log("test:" + search.selfTest());
search.setSeed(5);
for (const n of starts) {
  search.begin({ n, secret: 0, turn: 0, moves: 0 }, 0, 0);
  while (!search.advance(50));
  console.log("move:", search.bestOption(), search.positionsSeen(), search.optionValue(search.bestOption()));
}
"""
CSHARP = """
using System; using System.Globalization; using System.IO; using System.Linq; using Evoarena.MyAgent;
class State { public int N, Secret, Turn, Moves; public State Clone() { return (State)MemberwiseClone(); } }
class Pile {
  static readonly int[] Takes = { 1, 2, 3, 7 };
  public State Reset(Func<double> random) { return new State { N = 9 + (int)(12 * random()) }; }
  public State Copy(State s) { return s.Clone(); }
  public bool Acting(State s, int player) { return player == s.Turn; }
  public int Winner(State s) { return s.Turn; }
  public void Sense(State s, int player, float[] senses) { senses[0] = s.N / (Harness.Fault == 1 ? 21f : 20f); }
  public void Legal(State s, int player, bool[] allowed) { for (int n = 0; n < 4; n++) allowed[n] = Takes[n] <= s.N; }
  public bool Act(State s, float[][] actions, double[] rewards, Func<double> random) {
    int taken = Takes[(int)actions[s.Turn][0]]; bool again = taken == 2 && s.N % 5 == 0;
    s.N -= taken;
    if (s.N > 0 && !again) s.Turn = 1 - s.Turn;
    return s.N == 0;
  }
}
class Market {
  public State Reset(Func<double> random) { return new State { N = (int)(4 * random()), Secret = (int)(6 * random()) }; }
  public State Copy(State s) { return s.Clone(); }
  public void Redeal(State s, int player, Func<double> random) { s.Secret = (int)(6 * random()); }
  public bool Acting(State s, int player) { return player == s.Turn && s.Moves % 4 != 3; }
  public void Sense(State s, int player, float[] senses) { senses[0] = s.N / 4f; senses[1] = s.Moves / 16f; }
  public void Legal(State s, int player, bool[] allowed) { allowed[2] = s.Moves % 2 == 0; }
  public bool Act(State s, float[][] actions, double[] rewards, Func<double> random) {
    if (s.Moves++ % 4 == 3) { s.N = (s.N + 3) % 5; return false; }
    int option = (int)actions[s.Turn][0];
    rewards[s.Turn] = option == 0 ? s.N : option == 1 ? (int)(3 * random()) : s.Secret;
    if (option == 2) s.Secret = (int)(6 * random());
    s.Turn = (s.Turn + 1) % 3;
    return false;
  }
}
class Harness {
  public static int Fault;
  static void Main() {
    var given = File.ReadAllText("input.txt").Split(' ').Select(int.Parse).ToArray();
    Fault = given[1];
    var search = new Search(given[0] > 0 ? (object)new Pile() : new Market(), 0);
    Console.WriteLine("test:" + search.SelfTest());
    search.SetSeed(5);
    foreach (int n in given.Skip(2)) {
      search.Begin(new State { N = n }, 0, 0);
      while (!search.Advance(50)) { }
      string value = search.OptionValue(search.BestOption()).ToString("G17", CultureInfo.InvariantCulture);
      Console.WriteLine("move: " + search.BestOption() + " " + search.PositionsSeen() + " " + value);
    }
  }
}
"""
GDSCRIPT = """extends SceneTree
class Pile:
    const TAKES = [1, 2, 3, 7]
    var fault
    func reset(dice): return {"n": 9 + int(12 * dice.uniform()), "turn": 0}
    func copy(s): return s.duplicate()
    func acting(s, player): return player == s.turn
    func winner(s): return s.turn
    func sense(s, _player, senses): senses[0] = s.n / (21.0 if fault == 1 else 20.0)
    func legal(s, _player, allowed):
        for n in 4: allowed[n] = TAKES[n] <= s.n
    func act(s, actions, _rewards, _dice):
        var taken = TAKES[actions[s.turn][0]]
        var again = taken == 2 and s.n % 5 == 0
        s.n -= taken
        if s.n > 0 and not again: s.turn = 1 - s.turn
        return s.n == 0
class Market:
    var fault
    func reset(dice): return {"n": int(4 * dice.uniform()), "secret": int(6 * dice.uniform()), "turn": 0, "moves": 0}
    func copy(s): return s.duplicate()
    func redeal(s, _player, dice): s.secret = int(6 * dice.uniform())
    func acting(s, player): return player == s.turn and s.moves % 4 != 3
    func legal(s, _player, allowed): allowed[2] = s.moves % 2 == 0
    func sense(s, _player, senses):
        senses[0] = s.n / 4.0
        senses[1] = s.moves / 16.0
    func act(s, actions, rewards, dice):
        s.moves += 1
        if s.moves % 4 == 0:
            s.n = (s.n + 3) % 5
            return false
        var option = actions[s.turn][0]
        rewards[s.turn] = s.n if option == 0 else int(3 * dice.uniform()) if option == 1 else s.secret
        if option == 2: s.secret = int(6 * dice.uniform())
        s.turn = (s.turn + 1) % 3
        return false
func _init():
    var given = Array(FileAccess.get_file_as_string("res://input.txt").split(" ")).map(func(word): return int(word))
    var game = Pile.new() if given[0] else Market.new()
    game.fault = given[1]
    var search = load("res://my-agent.gd").Search.new(game, 0)
    print("test:" + search.self_test())
    search.set_seed(5)
    for n in given.slice(2):
        search.begin({"n": n, "secret": 0, "turn": 0, "moves": 0}, 0, 0)
        while not search.advance(50): pass
        print("move: %d %d %.15f" % [search.best_option(), search.positions_seen(), search.option_value(search.best_option())])
    quit()
"""
C = r"""
#include "my-agent.h"
typedef struct { int n, secret, turn, moves; } State;
#define S ((State *)state)
static int is_pile, fault;
static const int TAKES[] = {1, 2, 3, 7};
static int below(uint64_t *dice, int n) {
    uint64_t bits = *dice += 0x9E3779B97F4A7C15u;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBu;
    return (int)(n * ((double)((bits ^ (bits >> 31)) >> 11) / 9007199254740992.0));
}
static void reset(void *state, uint64_t *dice) {
    S->n = is_pile ? 9 + below(dice, 12) : below(dice, 4);
    if (!is_pile) S->secret = below(dice, 6);
}
static void redeal(void *state, int player, uint64_t *dice) { (void)player; S->secret = below(dice, 6); }
static int acting(const void *state, int player) { return player == S->turn && S->moves % 4 != 3; }
static int winner(const void *state) { return S->turn; }
static void sense(const void *state, int player, float *senses) {
    (void)player;
    senses[0] = S->n / (!is_pile ? 4.0f : fault == 1 ? 21.0f : 20.0f);
    if (!is_pile) senses[1] = S->moves / 16.0f;
}
static void legal(const void *state, int player, bool *allowed) {
    (void)player;
    for (int n = 0; n < 3 + is_pile; n++) allowed[n] = is_pile ? TAKES[n] <= S->n : n < 2 || S->moves % 2 == 0;
}
static int act(void *state, const float *actions, double *rewards, uint64_t *dice) {
    int option = (int)actions[S->turn];
    if (is_pile) {
        int again = option == 1 && S->n % 5 == 0;
        S->n -= TAKES[option];
        if (S->n && !again) S->turn = 1 - S->turn;
        return S->n == 0;
    }
    if (S->moves++ % 4 == 3) { S->n = (S->n + 3) % 5; return 0; }
    rewards[S->turn] = option == 0 ? S->n : option == 1 ? below(dice, 3) : S->secret;
    if (option == 2) S->secret = below(dice, 6);
    S->turn = (S->turn + 1) % 3;
    return 0;
}
int main(void) {
    static my_agent_game game = {sizeof(State), sense, act, acting, legal, winner, redeal, reset, NULL};
    static my_agent_search search;
    FILE *file = fopen("input.txt", "r");
    State start = {0, 0, 0, 0};
    if (fscanf(file, "%d %d", &is_pile, &fault) != 2) return 1;
    my_agent_search_init(&search, &game, 0);
    printf("test:%s\n", my_agent_search_self_test(&search));
    my_agent_search_set_seed(&search, 5);
    while (fscanf(file, "%d", &start.n) == 1) {
        int option = my_agent_search_decide(&search, &start, 0, 0);
        printf("move: %d %d %.17g\n", option, my_agent_search_positions_seen(&search), my_agent_search_option_value(&search, option));
    }
    return 0;
}
"""
HARNESSES = {"js": JS, "csharp": CSHARP, "gdscript": GDSCRIPT, "c": C}
