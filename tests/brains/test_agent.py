import json
from pathlib import Path

import numpy as np
import pytest

from evoarena import Agent, InputError, kart


def test_agent_survives_its_file_exactly():
    agent = kart.load_agent("champion")
    agent.save("agent.json")
    again = Agent.load("agent.json")
    assert np.array_equal(again.genome, agent.genome)
    assert vars(again) | {"genome": 0} == vars(agent) | {"genome": 0}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weights": [0.5]}, "needs 4352 weights"),
        ({"weights": [1e99] * 4352}, "not all finite"),
        ({"weights": "many"}, "agent.json"),
        ({"senses": ["a"]}, "1 senses"),
        ({"network": {"inputs": 40, "layers": [{"kind": "gru"}]}}, "malformed"),
        ({"version": 99}, "upgrade evoarena"),
        ({"format": "other"}, "not an evoarena agent"),
        ({"decisions_per_second": 0}, "decisions_per_second"),
    ],
)
def test_faulty_file_is_refused(change, message):
    file = Path("agent.json")
    kart.load_agent("champion").save(file)
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(InputError, match=message):
        Agent.load(file)
