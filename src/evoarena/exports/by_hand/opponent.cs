// Plays the trained agent in your game. One Opponent serves every seat.
// `game` is the adapter that the agent was trained with, and `strength` is from 0 to 1.
// If the agent has a search, `think` is the number of positions to search for each move, and 0 turns it off.
public sealed class Opponent {
    private readonly Observer _observer;
    private readonly Agent[] _agents = new Agent[Agent.SeatRoles.Length];
    private readonly Search _search; // search
    private readonly Dial _dial = new Dial();

    public Opponent(object game, double strength = Agent.Strength, int think = -1) {
        _observer = new Observer(game);
        for (int seat = 0; seat < _agents.Length; seat++) {
            string role = Agent.SeatRoles[seat];
            if (role != "") _agents[seat] = new Agent(ROLE);
        }
        if (think != 0) _search = new Search(game, think); // search
        Strength = strength;
    }

    public double Strength {
        get { return _dial.Strength(); }
        set {
            _dial.SetStrength(value);
            foreach (var agent in _agents) if (agent != null) agent.SetStrength(value);
            if (_search != null) _search.SetStrength(value); // search
        }
    }

    public void SetSeed(int number) {
        for (int seat = 0; seat < _agents.Length; seat++) if (_agents[seat] != null) _agents[seat].SetSeed(number + seat);
        if (_search != null) _search.SetSeed(number); // search
    }

    // Adapts the strength to a person. After each game, pass their points: 1 (win), 0.5 (draw) or 0 (loss).
    public void Adapt(double points) { Strength = _dial.Adapt(points); }

    // Clears the agent's memory. Call this at the start of each episode.
    public void Reset() { foreach (var agent in _agents) if (agent != null) agent.Reset(); }

    // Returns the actions for a player who acts now, in the form that `Act` takes.
    // Only a search uses `steps`, which is the number of calls of `Act` so far in this episode.
    public float[] Decide(object state, int player, int steps = 0) {
        if (_agents[player] == null) throw new ArgumentException("the agent has no network for seat " + player);
        if (_search != null) return new float[] { _search.Decide(state, player, steps) }; // search
        _observer.Observe(state, player);
        return (float[])_agents[player].Decide(_observer.Senses, _observer.Allowed).Clone();
    }
}

// Records a person's play, for `evoarena train --imitate`.
public sealed class Recorder {
    private readonly Observer _observer;
    private readonly System.Text.StringBuilder _text = new System.Text.StringBuilder(Agent.RecordingHeader[0] + "\n");
    private int _episode;

    public Recorder(object game) { _observer = new Observer(game); }

    // Call this before `Act`, with the actions that the player is about to take.
    public void Record(object state, int player, float[] actions) {
        _observer.Observe(state, player);
        _text.Append("{\"episode\": " + _episode + ", \"seat\": " + player + ", \"senses\": " + Numbers(_observer.Senses));
        _text.Append(", \"allowed\": " + Numbers(System.Array.ConvertAll(_observer.Allowed, flag => flag ? 1f : 0f)));
        _text.Append(", \"actions\": " + Numbers(actions) + "}\n");
    }

    public void NextEpisode() { _episode++; }

    // Returns the recording so far. Save it as a .jsonl file.
    public string Text() { return _text.ToString(); }

    private static string Numbers(float[] values) {
        var culture = System.Globalization.CultureInfo.InvariantCulture;
        return "[" + string.Join(",", System.Array.ConvertAll(values, value => value.ToString("R", culture))) + "]";
    }
}

internal sealed class Observer {
    public readonly float[] Senses = new float[Agent.Senses.Length];
    public readonly bool[] Allowed;
    private readonly Adapter _game;

    public Observer(object game) {
        int options = 0;
        foreach (int count in Agent.OptionCounts) options += count;
        Allowed = new bool[options];
        _game = new Adapter(game);
    }

    public void Observe(object state, int player) {
        System.Array.Clear(Senses, 0, Senses.Length);
        for (int option = 0; option < Allowed.Length; option++) Allowed[option] = true;
        _game.Sense(state, player, Senses);
        if (_game.Legal != null) _game.Legal(state, player, Allowed);
    }
}
