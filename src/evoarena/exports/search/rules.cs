// Derive your game from this, for the search. Override Acting, Legal, Winner and Redeal where the agent was trained
// with them. Only the self-test needs Reset.
public abstract class Game<TState> : IGame {
    public abstract TState Copy(TState state);
    public abstract void Sense(TState state, int player, float[] senses);
    public abstract bool Act(TState state, float[][] actions, double[] rewards, Random random);
    public virtual bool Acting(TState state, int player) { return true; }
    public virtual void Legal(TState state, int player, bool[] allowed) { }
    public virtual int Winner(TState state) { throw new ArgumentException("the game needs Winner"); }
    public virtual void Redeal(TState state, int player, Random random) { throw new ArgumentException("the game needs Redeal"); }
    public virtual TState Reset(Random random) { throw new ArgumentException("the self-test needs Reset"); }

    object IGame.Copy(object state) { return Copy((TState)state); }
    void IGame.Sense(object state, int player, float[] senses) { Sense((TState)state, player, senses); }
    bool IGame.Act(object state, float[][] actions, double[] rewards, Random random) { return Act((TState)state, actions, rewards, random); }
    bool IGame.Acting(object state, int player) { return Acting((TState)state, player); }
    void IGame.Legal(object state, int player, bool[] allowed) { Legal((TState)state, player, allowed); }
    int IGame.Winner(object state) { return Winner((TState)state); }
    void IGame.Redeal(object state, int player, Random random) { Redeal((TState)state, player, random); }
    object IGame.Reset(Random random) { return Reset(random); }
}

// The same for a state of any class.
public interface IGame {
    object Copy(object state);
    void Sense(object state, int player, float[] senses);
    bool Act(object state, float[][] actions, double[] rewards, Random random);
    bool Acting(object state, int player);
    void Legal(object state, int player, bool[] allowed);
    int Winner(object state);
    void Redeal(object state, int player, Random random);
    object Reset(Random random);
}

// What the search calls. It keeps copies of the game's state in numbered slots, and has dice of its own.
internal sealed class Rules {
    private readonly IGame _game;
    private readonly float[][] _actions;
    private readonly object[] _slots = new object[SLOTS];
    private readonly Random _random;
    private int _start, _drawn;

    public Rules(IGame game, int players) {
        _game = game;
        _actions = new float[players][];
        for (int seat = 0; seat < players; seat++) _actions[seat] = new float[1];
        _random = Uniform;
    }

    // SplitMix64, as `custom.uniform` has it.
    private double Uniform() {
        unchecked {
            ulong bits = (ulong)(_start + ++_drawn) * 0x9E3779B97F4A7C15UL;
            bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9UL;
            bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBUL;
            return (long)((bits ^ (bits >> 31)) >> 11) / 9007199254740992.0;
        }
    }

    public void SetDice(int start) { _start = start; _drawn = 0; }
    public bool HasDrawn() { return _drawn > 0; }
    public void Take(object state) { _slots[0] = _game.Copy(state); }
    public void Reset(int slot) { _slots[slot] = _game.Reset(_random); }
    public void Copy(int source, int target) { _slots[target] = _game.Copy(_slots[source]); }
    public bool Acts(int slot, int seat) { return _game.Acting(_slots[slot], seat); }
    public void Legal(int slot, int seat, bool[] allowed) { _game.Legal(_slots[slot], seat, allowed); }
    public void Sense(int slot, int seat, float[] senses) { _game.Sense(_slots[slot], seat, senses); }
    public int Winner(int slot) { return _game.Winner(_slots[slot]); }
    public void Redeal(int slot, int seat) { _game.Redeal(_slots[slot], seat, _random); }

    public bool Act(int slot, int seat, int option, double[] rewards) {
        for (int other = 0; other < _actions.Length; other++) _actions[other][0] = other == seat ? option : 0;
        return _game.Act(_slots[slot], _actions, rewards, _random);
    }

    public string Describe(int episode, int step, string what, double found, double expected) {
        return "episode " + episode + ", step " + step + ": " + what + " is " + found + ", and in evoarena " + expected;
    }
}
