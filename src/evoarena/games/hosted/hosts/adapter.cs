// SplitMix64, the generator of evoarena's own games.
internal sealed class Dice {
    private const ulong Step = 0x9E3779B97F4A7C15UL;
    public ulong State;

    // A number from 0 up to 1.
    public double Uniform() {
        unchecked {
            ulong bits = State += Step;
            bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9UL;
            bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBUL;
            return (long)((bits ^ (bits >> 31)) >> 11) / 9007199254740992.0;
        }
    }

    // Set the dice as if they had begun at 0 and drawn `count` numbers.
    public void SkipTo(int count) { State = unchecked((ulong)count * Step); }
}

// The public methods of a game's adapter, found by name, for a state of any class. A missing method is null.
internal sealed class Adapter {
    public System.Func<System.Func<double>, object> Reset;
    public System.Func<object, object> Copy;
    public System.Action<object, int, float[]> Sense;
    public System.Func<object, float[][], double[], System.Func<double>, bool> Act;
    public System.Func<object, int, bool> Acting;
    public System.Action<object, int, bool[]> Legal;
    public System.Func<object, int> Winner;
    public System.Action<object, int, System.Func<double>> Redeal;
    private readonly object _game;

    public Adapter(object game) {
        var sense = (_game = game).GetType().GetMethod("Sense");
        if (sense == null || sense.GetParameters().Length == 0 || sense.GetParameters()[0].ParameterType.IsValueType)
            throw new System.ArgumentException("the game needs a public Sense(State, int, float[]), and State must be a class");
        var bind = typeof(Adapter).GetMethod("Bind").MakeGenericMethod(sense.GetParameters()[0].ParameterType);
        try { bind.Invoke(this, null); }
        catch (System.Reflection.TargetInvocationException error) { throw error.InnerException; }
    }

    public void Bind<TState>() where TState : class {
        Reset = Find<System.Func<System.Func<double>, TState>>("Reset", "State {0}(Func<double> random)");
        var copy = Find<System.Func<TState, TState>>("Copy", "State {0}(State state)");
        var sense = Find<System.Action<TState, int, float[]>>("Sense", "void {0}(State state, int player, float[] senses)");
        var act = Find<System.Func<TState, float[][], double[], System.Func<double>, bool>>(
            "Act", "bool {0}(State state, float[][] actions, double[] rewards, Func<double> random)");
        var acting = Find<System.Func<TState, int, bool>>("Acting", "bool {0}(State state, int player)");
        var legal = Find<System.Action<TState, int, bool[]>>("Legal", "void {0}(State state, int player, bool[] allowed)");
        var winner = Find<System.Func<TState, int>>("Winner", "int {0}(State state)");
        var redeal = Find<System.Action<TState, int, System.Func<double>>>("Redeal", "void {0}(State state, int player, Func<double> random)");
        Sense = (state, player, senses) => sense((TState)state, player, senses);
        if (copy != null) Copy = state => copy((TState)state);
        if (act != null) Act = (state, actions, rewards, random) => act((TState)state, actions, rewards, random);
        if (acting != null) Acting = (state, player) => acting((TState)state, player);
        if (legal != null) Legal = (state, player, allowed) => legal((TState)state, player, allowed);
        if (winner != null) Winner = state => winner((TState)state);
        if (redeal != null) Redeal = (state, player, random) => redeal((TState)state, player, random);
    }

    public TMethod Find<TMethod>(string name, string signature) where TMethod : class {
        var method = _game.GetType().GetMethod(name);
        if (method == null) return null;
        var found = System.Delegate.CreateDelegate(typeof(TMethod), method.IsStatic ? null : _game, method, false);
        if (found == null) throw new System.ArgumentException(name + " must be " + string.Format(signature, name));
        return found as TMethod;
    }
}
