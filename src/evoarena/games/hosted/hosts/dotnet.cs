// The host for .NET. docs/protocol.md has the messages. Its arguments are the game's assembly, and the game's
// class name or "".
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.Json;
using Script = System.Action<object, int, float[], System.Func<double>>;

internal sealed class Host {
    enum Command { Reset, Act, Copy, Redeal, Script, Draw, Click }
    static readonly string[] Facts = { "Name", "Players", "MaxSteps", "DecisionsPerSecond", "Senses", "Actions", "Teams", "Roles", "Groups", "PerfectInformation" };
    static readonly Stream Input = Console.OpenStandardInput(), Output = Console.OpenStandardOutput();
    static string calling = "loading";

    readonly object game;
    readonly Adapter adapter;
    readonly Dice dice = new Dice();
    readonly Func<double> random;
    readonly List<object> states = new List<object>();
    readonly string[] scriptNames;
    readonly Script[] scripts;
    byte[] request = { }, reply = { };
    float[][] actions;
    float[] senses;
    double[] rewards;
    bool[] allowed;

    static void Main(string[] arguments) {
        Host host;
        try { host = new Host(arguments[0], arguments[1]); }
        catch (Exception error) { ReplyError(error); return; }
        var header = new int[8];
        while (Input.ReadAtLeast(MemoryMarshal.AsBytes(header.AsSpan()), 32, false) == 32) {
            try { host.Answer(header); }
            catch (Exception error) { ReplyError(error); }
        }
    }

    // Assemblies are read into memory, so that another command can build them anew.
    static Assembly Load(string path) {
        string symbols = Path.ChangeExtension(path, ".pdb");
        return File.Exists(path) ? Assembly.Load(File.ReadAllBytes(path), File.Exists(symbols) ? File.ReadAllBytes(symbols) : null) : null;
    }

    Host(string path, string name) {
        string folder = Path.GetDirectoryName(path);
        var loaded = new Dictionary<string, Assembly>();
        AppDomain.CurrentDomain.AssemblyResolve += (_, asked) => {
            string file = Path.Combine(folder, new AssemblyName(asked.Name).Name + ".dll");
            return loaded.TryGetValue(file, out var known) ? known : loaded[file] = Load(file);
        };
        bool IsGame(Type type) => name != "" ? type.Name == name || type.FullName == name : type.GetMember("MaxSteps").Any() && type.GetMember("Sense").Any();
        var classes = Load(path).GetTypes().Where(type => !type.IsAbstract && IsGame(type)).ToArray();
        if (classes.Length > 1) throw new ArgumentException($"it has several games; name one, as in game.csproj:{classes[0].Name}");
        if (classes.Length == 0) throw new ArgumentException(name != "" ? $"it has no class {name}" : "it has no class with a public Sense and MaxSteps");
        var type = classes[0];
        game = Activator.CreateInstance(type, true);
        adapter = new Adapter(game);
        random = dice.Uniform;
        var scripted = type.GetMethods().Where(method => method.Name.StartsWith("Scripted")).OrderBy(method => method.MetadataToken).ToArray();
        scriptNames = scripted.Select(method => JsonNamingPolicy.SnakeCaseLower.ConvertName(method.Name["Scripted".Length..])).ToArray();
        var bind = typeof(Host).GetMethod(nameof(BindScript)).MakeGenericMethod(type.GetMethod("Sense").GetParameters()[0].ParameterType);
        scripts = scripted.Select(method => (Script)bind.Invoke(this, new[] { method.Name })).ToArray();
        ReplyJson('J', new {
            protocol = 1,
            facts = Facts.ToDictionary(JsonNamingPolicy.CamelCase.ConvertName, fact => type.GetField(fact)?.GetValue(game) ?? type.GetProperty(fact)?.GetValue(game)),
            members = type.GetMembers().Select(member => member.Name),
            scripted = scriptNames,
            files = Directory.GetFiles(folder, "*.pdb").SelectMany(Sources).Where(file => !file.StartsWith(Path.GetFullPath(folder + "/../../.."))),
        });
    }

    public Script BindScript<TState>(string name) {
        var script = adapter.Find<Action<TState, int, float[], Func<double>>>(name, "void {0}(State state, int player, float[] actions, Func<double> random)");
        return (state, player, own, random) => script((TState)state, player, own, random);
    }

    static string[] Sources(string symbols) {
        using var provider = MetadataReaderProvider.FromPortablePdbStream(File.OpenRead(symbols));
        var reader = provider.GetMetadataReader();
        return reader.Documents.Select(document => reader.GetString(reader.GetDocument(document).Name)).ToArray();
    }

    static byte[] Marker(char kind, int length) => Encoding.ASCII.GetBytes($"<evoarena:{kind}{length:x8}>");

    static void Reply(char kind, ReadOnlySpan<byte> content) => Output.Write([.. Marker(kind, content.Length), .. content]);

    static void ReplyJson(char kind, object value) =>
        Reply(kind, JsonSerializer.SerializeToUtf8Bytes(value, new JsonSerializerOptions { PropertyNamingPolicy = JsonNamingPolicy.CamelCase }));

    static void ReplyError(Exception error) {
        while (error is TargetInvocationException or TypeInitializationException) error = error.InnerException;
        var frame = new StackTrace(error, true).GetFrames()
            .FirstOrDefault(frame => frame.GetFileName() != null && frame.GetMethod().Module != typeof(Host).Module);
        string message = frame == null ? error.Message : $"{error.GetType().Name}: {error.Message}";
        ReplyJson('E', new { function = calling, message, file = frame?.GetFileName(), line = frame?.GetFileLineNumber() });
    }

    static int Padded(int size) => (size + 7) & ~7;

    static Span<T> As<T>(Span<byte> bytes) where T : struct => MemoryMarshal.Cast<byte, T>(bytes);

    void Answer(int[] header) {
        var (command, count, argument) = ((Command)header[0], header[1], header[2]);
        var (players, senseCount, actionCount, options) = (header[3], header[4], header[5], header[6]);
        int requestSize = Padded(24 + 4 * Math.Max(players * actionCount, 2));
        int replySize = Padded(16 + players * (9 + 4 * senseCount + options));
        if (request.Length < count * requestSize) (request, reply) = (new byte[count * requestSize], new byte[20 + count * replySize]);
        Input.ReadExactly(request, 0, count * requestSize);
        if (actions == null) {
            actions = Enumerable.Range(0, players).Select(_ => new float[actionCount]).ToArray();
            (senses, rewards, allowed) = (new float[senseCount], new double[players], new bool[options]);
        }
        if (command <= Command.Redeal) {
            Array.Clear(reply, 0, Math.Min(20 + count * replySize, reply.Length));
            for (int row = 0; row < count; row++)
                Advance(command, request.AsSpan(row * requestSize, requestSize), reply.AsSpan(20 + row * replySize, replySize));
            Marker('R', count * replySize).CopyTo(reply, 0);
            Output.Write(reply, 0, 20 + count * replySize);
        } else if (command == Command.Script) {
            calling = $"the scripted player '{scriptNames[argument]}'";
            for (int row = 0; row < count; row++) RunScript(scripts[argument], request.AsSpan(row * requestSize, requestSize));
            Reply('R', request.AsSpan(0, count * requestSize));
        } else {
            object state = states[As<int>(request)[2]];
            object[] given = command == Command.Draw ? [state] : [state, As<float>(request)[6], As<float>(request)[7]];
            ReplyJson('J', game.GetType().GetMethod(calling = command.ToString()).Invoke(game, given));
        }
    }

    void RunScript(Script script, Span<byte> row) {
        dice.State = As<ulong>(row)[0];
        Array.Fill(actions[0], -0f);
        script(states[As<int>(row)[2]], As<int>(row)[4], actions[0], random);
        As<ulong>(row)[0] = dice.State;
        actions[0].CopyTo(As<float>(row[24..]));
    }

    void Advance(Command command, Span<byte> row, Span<byte> observation) {
        Span<int> asked = As<int>(row), told = As<int>(observation);
        int slot = asked[2], source = asked[3], players = actions.Length;
        dice.State = As<ulong>(row)[0];
        while (states.Count <= slot) states.Add(null);
        if (command == Command.Reset) {
            calling = "Reset";
            states[slot] = adapter.Reset(random);
        } else if (source >= 0) {
            calling = "Copy";
            states[slot] = adapter.Copy(states[source]);
        }
        object state = states[slot];
        bool isOver = false;
        if (command == Command.Act) {
            calling = "Act";
            for (int seat = 0; seat < players; seat++) {
                rewards[seat] = 0;
                As<float>(row[24..]).Slice(seat * actions[0].Length, actions[0].Length).CopyTo(actions[seat]);
            }
            isOver = adapter.Act(state, actions, rewards, random);
            rewards.CopyTo(As<double>(observation[16..]));
        } else if (command == Command.Redeal) {
            calling = "Redeal";
            adapter.Redeal(state, asked[4], random);
        }
        As<ulong>(observation)[0] = dice.State;
        bool hasEnded = isOver || asked[5] != 0;
        calling = "Winner";
        told[2] = isOver ? 1 : 0;
        told[3] = hasEnded && adapter.Winner != null ? adapter.Winner(state) : -1;
        if (!hasEnded) Observe(state, observation[(16 + 8 * players)..]);
    }

    void Observe(object state, Span<byte> room) {
        int players = actions.Length;
        var flags = room[(4 * players * senses.Length)..];
        for (int seat = 0; seat < players; seat++) {
            calling = "Acting";
            if (adapter.Acting != null && !adapter.Acting(state, seat)) continue;
            flags[seat] = 1;
            calling = "Sense";
            senses.AsSpan().Clear();
            adapter.Sense(state, seat, senses);
            senses.CopyTo(As<float>(room)[(seat * senses.Length)..]);
            calling = "Legal";
            allowed.AsSpan().Fill(true);
            adapter.Legal?.Invoke(state, seat, allowed);
            allowed.CopyTo(As<bool>(flags[(players + seat * allowed.Length)..]));
        }
    }
}
