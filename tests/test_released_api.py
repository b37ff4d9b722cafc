"""Programs and scripts written for a release keep working: today's API may add to a pinned one, and no more."""

import json

import pytest
from describing import describe, describe_commands, describe_names, describe_routes
from support import FIXTURES

RELEASES = [json.loads(path.read_text()) for path in sorted(FIXTURES.glob("api-v*.json"))]
BY_POSITION, BY_NAME = {"positional_only", "positional_or_keyword"}, {"positional_or_keyword", "keyword_only"}
VARIADIC = {"var_positional", "var_keyword"}


def api_breaks(old, new, path):
    if new is None:
        yield f"{path} is gone"
        return
    if old.get("sha256") != new.get("sha256"):
        yield f"{path} has another value"
    if ("parameters" in old) != ("parameters" in new):
        yield f"{path} has changed between a function and a value"
    elif "parameters" in old:
        yield from (f"{path}: {fault}" for fault in call_breaks(old["parameters"], new["parameters"]))
    yield from (f"{path} is no longer a {base}" for base in old.get("bases", ()) if base not in new.get("bases", ()))
    for name, member in old.get("members", {}).items():
        yield from api_breaks(member, new.get("members", {}).get(name), f"{path}.{name}")


def call_breaks(old, new):
    def keyed(parameters):
        return {each["kind"] if each["kind"] in VARIADIC else each["name"]: each for each in parameters}

    before, after = keyed(old), keyed(new)
    for place, (name, was) in enumerate(before.items()):
        if (now := after.get(name)) is None:
            yield f"{name} is gone"
        elif was["kind"] in BY_POSITION and (now["kind"] not in BY_POSITION or new.index(now) != place):
            yield f"{name} has lost its position"
        elif was["kind"] in BY_NAME and now["kind"] not in BY_NAME:
            yield f"{name} cannot be given by name"
        elif "default" in was and now.get("default") != was["default"]:
            yield f"{name} has lost its default, {was['default']}"
    yield from (
        f"{name} is new and required" for name in after.keys() - before - VARIADIC if "default" not in after[name]
    )


def command_breaks(old, new, path):
    if new is None:
        yield f"{path} is gone"
        return
    before, after = ({f"argument {n}": a for n, a in enumerate(c["arguments"], 1)} | c["flags"] for c in (old, new))
    for name, was in before.items():
        if (now := after.get(name)) is None:
            yield f"{path}: {name} is gone"
        elif not takes_as_much(was, now):
            yield f"{path}: {name} was {was}, and is {now}"
    yield from (f"{path}: {name} is new and required" for name in after.keys() - before if after[name]["is_required"])


def takes_as_much(was, now):
    is_wider = now["type"] in ("str", "Path") and was["type"] != "bool"
    return (
        (now["type"] == was["type"] or is_wider)
        and (not now["choices"] or (was["choices"] and set(was["choices"]) <= set(now["choices"])))
        and now["is_repeatable"] >= was["is_repeatable"]
        and (was["is_required"] or (not now["is_required"] and now["default"] == was["default"]))
    )


def test_released_names_keep_their_parameters_and_members():
    released = [item for release in RELEASES for item in release["names"].items()]
    today = describe_names(dict(released))
    assert released
    assert [fault for path, old in released for fault in api_breaks(old, today.get(path), path)] == []


def test_released_commands_keep_their_arguments_and_flags():
    released, today = [item for release in RELEASES for item in release["commands"].items()], describe_commands()
    assert released
    assert [fault for path, old in released for fault in command_breaks(old, today.get(path), path)] == []


def test_released_routes_are_still_served():
    assert {route for release in RELEASES for route in release["routes"]} <= set(describe_routes())


@pytest.mark.parametrize(
    ("changed", "faults"),
    [
        (lambda a, b=1, more=0, *, c=2, other=3: 0, []),
        (lambda a=0, b=1, c=2: 0, []),
        (lambda a, b=1: 0, ["f: c is gone"]),
        (lambda a, more=0, b=1, *, c=2: 0, ["f: b has lost its position"]),
        (lambda a, /, b=1, *, c=2: 0, ["f: a cannot be given by name"]),
        (lambda a, b=5, *, c=2: 0, ["f: b has lost its default, 1"]),
        (lambda a, b=1, *, c=2, d: 0, ["f: d is new and required"]),
    ],
)
def test_only_a_change_that_breaks_a_call_counts(changed, faults):
    assert list(api_breaks(describe(lambda a, b=1, *, c=2: 0), describe(changed), "f")) == faults
