// Connects the search to your game. It keeps copies of the state in numbered slots, and its own random numbers.
// Your game needs Copy, Sense and Act. It also needs whichever of Acting, Legal, Winner and Redeal it had in
// training. Only the self-test needs Reset. The class Adapter shows their signatures.
internal sealed class Rules {
    private readonly Adapter _game;
    private readonly float[][] _actions;
    private readonly object[] _slots = new object[SLOTS];
    private readonly Dice _dice = new Dice();
    private readonly System.Func<double> _random;
    private ulong _start;

    public Rules(object game, int players) {
        _game = new Adapter(game);
        if (_game.Copy == null || _game.Act == null) throw new ArgumentException("a search needs a public Copy and Act");
        _actions = new float[players][];
        for (int seat = 0; seat < players; seat++) _actions[seat] = new float[1];
        _random = _dice.Uniform;
    }

    public void SetDice(int start) { _dice.SkipTo(start); _start = _dice.State; }
    public bool HasDrawn() { return _dice.State != _start; }
    public void Take(object state) { _slots[0] = _game.Copy(state); }
    public void Reset(int slot) { _slots[slot] = _game.Reset(_random); }
    public void Copy(int source, int target) { _slots[target] = _game.Copy(_slots[source]); }
    public bool Acts(int slot, int seat) { return _game.Acting == null || _game.Acting(_slots[slot], seat); }
    public void Legal(int slot, int seat, bool[] allowed) { if (_game.Legal != null) _game.Legal(_slots[slot], seat, allowed); }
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
