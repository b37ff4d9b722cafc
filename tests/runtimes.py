"""Exports at work in their own runtimes. Each harness prints a line of JSON for each result."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import evoarena

# Each reads input.txt, in which a line is a command and then numbers.
JS = """
import { readFileSync } from "node:fs";
import * as exported from "./my-agent.mjs";
const say = (values) => console.log(JSON.stringify([...values]));
const letters = (names) => names.flatMap((name) => [...name].map((letter) => letter.codePointAt(0)));
let agent = new exported.Agent(/*role*/), race, allowed = null;
for (const line of readFileSync("input.txt", "utf8").split("\\n")) {
  const [command, ...words] = line.split(" "), n = words.map(Number);
  if (command === "step") say(agent.step(n));
  if (command === "spoil") {
    const senses = exported.Agent.SENSES.map((_, i) => (i === n[0] ? [NaN, Infinity][n[1]] : 0.5));
    try { n[2] ? agent.decide(senses) : agent.step(senses); } catch (error) { say(letters([error.message])); }
  }
  if (command === "allow") allowed = n.map(Boolean);
  if (command === "decide") say(agent.decide(n, allowed));
  if (command === "seed") agent.setSeed(n[0]);
  if (command === "new") agent = new exported.Agent(/*role*/);
  if (command === "reset") agent.reset();
  if (command === "test") say([agent.selfTest(), exported.Agent.DECISIONS_PER_SECOND]);
  if (command === "names") say(letters(exported.Agent.SENSES));
  if (command === "race") race = new exported.Race(n, 8);
  if (command === "car") race.setCar(...n);
  if (command === "dials") race.setDials(...n);
  if (command === "fit") race.fit(0, n), say(race.values(0));
  if (command === "update") race.update(...n);
  if (command === "sense") say(race.sense(n[0]));
}
"""
CSHARP = """
using System; using System.Collections.Generic; using System.Globalization; using System.IO; using System.Linq;
using Evoarena.MyAgent;
class Harness {
  static void Say(IEnumerable<float> values) {
    Console.WriteLine("[" + string.Join(",", values.Select(v => v.ToString("R", CultureInfo.InvariantCulture))) + "]");
  }
  static void Main() {
    var agent = new Agent(/*role*/); bool[] allowed = null;
#if RACE
    Race race = null;
#endif
    foreach (var line in File.ReadAllLines("input.txt")) {
      var command = line.Split(' ')[0];
      var n = line.Split(' ').Skip(1).Select(word => double.Parse(word, CultureInfo.InvariantCulture)).ToArray();
      var floats = n.Select(value => (float)value).ToArray();
      if (command == "step") Say(agent.Step(floats));
      if (command == "spoil") {
        var senses = Agent.Senses.Select((_, i) => i == n[0] ? (float)(n[1] / 0.0) : 0.5f).ToArray();
        try { if (n[2] > 0) agent.Decide(senses); else agent.Step(senses); }
        catch (ArgumentException error) { Say(error.Message.Select(letter => (float)letter)); }
      }
      if (command == "allow") allowed = n.Select(value => value > 0).ToArray();
      if (command == "decide") Say(agent.Decide(floats, allowed));
      if (command == "seed") agent.SetSeed(n[0]);
      if (command == "new") agent = new Agent(/*role*/);
      if (command == "reset") agent.Reset();
      if (command == "test") Say(new[] { (float)agent.SelfTest(), (float)Agent.DecisionsPerSecond });
      if (command == "names") {
        var bytes = System.Text.Encoding.UTF32.GetBytes(string.Concat(Agent.Senses));
        Say(Enumerable.Range(0, bytes.Length / 4).Select(i => (float)BitConverter.ToInt32(bytes, 4 * i)));
      }
#if RACE
      if (command == "race") race = new Race(n, 8);
      if (command == "car") race.SetCar((int)n[0], n[1], n[2], n[3], n[4], n[5]);
      if (command == "dials") race.SetDials((int)n[0], n[1], n[2]);
      if (command == "fit") { race.Fit(0, n); Say(race.Values(0).Select(value => (float)value)); }
      if (command == "update") race.Update((int)n[0], n[1], n[2], n[3], n[4], n[5], n[6]);
      if (command == "sense") Say(race.Sense((int)n[0]));
#endif
    }
  }
}
"""
GDSCRIPT = """extends SceneTree
func _init():
    var Exported = load("res://my-agent.gd")
    var agent = Exported.new(/*role*/)
    var race
    var allowed = null
    var file = FileAccess.open("res://input.txt", FileAccess.READ)
    for line in file.get_as_text().split("\\n"):
        var words = Array(line.split(" "))
        var command = words.pop_front()
        var n = []
        for word in words:
            n.append(float(word))
        match command:
            "step": print(JSON.stringify(agent.step(n)))
            "spoil":
                var senses = range(len(Exported.SENSES)).map(func(i): return [NAN, INF][n[1]] if i == n[0] else 0.5)
                if (agent.decide(senses) if n[2] else agent.step(senses)) == null:
                    print(JSON.stringify(Array(agent.error.to_utf8_buffer())))
            "allow": allowed = n
            "decide": print(JSON.stringify(agent.decide(n, allowed)))
            "seed": agent.set_seed(n[0])
            "new": agent = Exported.new(/*role*/)
            "reset": agent.reset()
            "test": print(JSON.stringify([agent.self_test(), Exported.DECISIONS_PER_SECOND]))
            "names":
                for name in Exported.SENSES:
                    for index in range(len(name)):
                        n.append(name.unicode_at(index))
                print(JSON.stringify(n))
            "race": race = Exported.Race.new(n, 8)
            "car": race.set_car(int(n[0]), n[1], n[2], n[3], n[4], n[5])
            "dials": race.set_dials(int(n[0]), n[1], n[2])
            "fit":
                race.fit(0, n)
                print(JSON.stringify(race.values(0)))
            "update": race.update(int(n[0]), n[1], n[2], n[3], n[4], n[5], n[6])
            "sense": print(JSON.stringify(race.sense(int(n[0]))))
    quit()
"""
C = r"""
#include <stdio.h>
#include <wchar.h>
#include <locale.h>
#include <stdlib.h>
#include "my-agent.h"
static double n[40000];
static float senses[40000];
static unsigned char flags[1000];
static void say(const float *values, int count) {
    for (int i = 0; i < count; i++) printf("%s%.9g", i ? "," : "[", values[i]);
    puts("]");
}
static void spell(const char *const *texts, int count) {
    static wchar_t letters[1000];
    int length = 0;
    for (int i = 0; i < count; i++) length += (int)mbstowcs(letters + length, texts[i], 100);
    for (int i = 0; i < length; i++) senses[i] = (float)letters[i];
    say(senses, length);
}
int main(void) {
    FILE *file = fopen("input.txt", "r");
    const unsigned char *allowed = NULL;
    char command[20];
    static my_agent_agent agent;
    my_agent_agent_init(&agent/*, role*/);
    setlocale(LC_CTYPE, "C.UTF-8");
    while (fscanf(file, "%19s", command) == 1) {
        int count = 0;
        for (; fgetc(file) == ' ' && fscanf(file, "%lf", n + count) == 1; count++) senses[count] = (float)n[count];
        if (!strcmp(command, "step")) say(my_agent_agent_step(&agent, senses, count), MY_AGENT_ACTIONS);
        if (!strcmp(command, "spoil")) {
            for (int i = 0; i < MY_AGENT_SENSES; i++) senses[i] = i != n[0] ? 0.5f : n[1] ? INFINITY : NAN;
            const float *result = n[2] ? my_agent_agent_decide(&agent, senses, MY_AGENT_SENSES, NULL, 0)
                                       : my_agent_agent_step(&agent, senses, MY_AGENT_SENSES);
            if (!result) spell(&agent.error, 1);
        }
        if (!strcmp(command, "allow")) {
            for (int i = 0; i < count; i++) flags[i] = n[i] > 0;
            allowed = flags;
        }
        if (!strcmp(command, "decide"))
            say(my_agent_agent_decide(&agent, senses, count, allowed, MY_AGENT_OPTIONS), MY_AGENT_CONTROLS);
        if (!strcmp(command, "seed")) my_agent_agent_set_seed(&agent, n[0]);
        if (!strcmp(command, "new")) my_agent_agent_init(&agent/*, role*/);
        if (!strcmp(command, "reset")) my_agent_agent_reset(&agent);
        if (!strcmp(command, "test"))
            printf("[%g,%g]\n", my_agent_agent_self_test(&agent), (double)MY_AGENT_DECISIONS_PER_SECOND);
        if (!strcmp(command, "names")) spell(my_agent_agent_SENSES, MY_AGENT_SENSES);
#ifdef MY_AGENT_MOST_CARS
        static my_agent_race race;
        if (!strcmp(command, "race")) my_agent_race_init(&race, n, count, 8);
        if (!strcmp(command, "car")) my_agent_race_set_car(&race, (int)n[0], n[1], n[2], n[3], n[4], n[5]);
        if (!strcmp(command, "dials")) my_agent_race_set_dials(&race, (int)n[0], n[1], n[2]);
        if (!strcmp(command, "fit")) {
            my_agent_race_fit(&race, 0, n, count);
            for (int i = 0; i < 11; i++) senses[i] = (float)my_agent_race_values(&race, 0)[i];
            say(senses, 11);
        }
        if (!strcmp(command, "update")) my_agent_race_update(&race, (int)n[0], n[1], n[2], n[3], n[4], n[5], n[6]);
        if (!strcmp(command, "sense")) say(my_agent_race_sense(&race, (int)n[0]), MY_AGENT_SENSES);
#endif
    }
    return 0;
}
"""
STRICT_C = "-std=c99 -pedantic -Wall -Wextra -Werror -O1"
RUNTIMES = {  # the export's file, the harness's, its text, and the commands that run it
    "js": ("my-agent.mjs", "harness.mjs", JS, ["node harness.mjs"]),
    "csharp": ("my-agent.cs", "harness.cs", CSHARP, ["mcs {} -warnaserror harness.cs my-agent.cs", "mono harness.exe"]),
    "gdscript": ("my-agent.gd", "harness.gd", GDSCRIPT, ["godot --headless -s harness.gd"]),
    "c": ("my-agent.h", "harness.c", C, [f"cc {STRICT_C} harness.c -o harness -lm", "./harness"]),
}


def need(program):
    """CI sets REQUIRE_TOOLS, so that no test there is skipped in silence."""
    if not shutil.which(program):
        (pytest.fail if os.environ.get("REQUIRE_TOOLS") else pytest.skip)(f"{program} is not installed")


def run_export(agent, language, lines, role=None, **options):
    """Give the results of lines such as ("step", senses), a row for each that has one. The agent is made as `role`."""
    export, harness, text, commands = RUNTIMES[language]
    need(commands[0].split()[0])
    evoarena.export(agent, to=language, out=export, **options)
    argument = json.dumps(role) if role else ""
    Path(harness).write_text(text.replace("/*role*/", argument).replace("/*, role*/", argument and f", {argument}"))
    words = ([command, *(f"{n:.10f}" for n in np.ravel(values).astype(float))] for command, *values in lines)
    Path("input.txt").write_text("\n".join(map(" ".join, words)))
    printed = run_harness(language, "-define:RACE" * any(line[0] == "race" for line in lines))
    return [np.array(json.loads(line)) for line in printed.splitlines() if line.startswith("[")]


def run_harness(language, flags=""):
    for command in RUNTIMES[language][3]:
        environment = os.environ | {"HOME": str(Path.cwd())}
        done = subprocess.run(
            command.format(flags).split(), capture_output=True, text=True, timeout=120, env=environment
        )
        assert "SCRIPT ERROR" not in done.stderr and done.returncode == 0, done.stdout[-3000:] + done.stderr[:3000]
    return done.stdout
