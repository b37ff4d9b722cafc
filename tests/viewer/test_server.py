import asyncio
import http.client
import json
import mimetypes
import socket
import subprocess
import urllib.parse
from concurrent.futures import ThreadPoolExecutor

import filelock
import pytest
from browsing import Client, Server
from support import EVOARENA, TINY_FLAGS, cli, train
from websockets.exceptions import ConnectionClosed, InvalidStatus

import evoarena
from evoarena.runs.storage.checkpoints import Checkpoints
from evoarena.runs.storage.metrics import Metrics
from evoarena.viewer.library import Library
from evoarena.viewer.stream import MESSAGE_LIMIT

CHAMPIONS = [{"agent": "champion"}] * 2


def get(server, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    return response.status, response.read()


@pytest.mark.parametrize("headers", [{"Host": "example.test"}, {"Origin": "http://example.test"}, {"Origin": "null"}])
def test_foreign_hosts_and_origins_are_refused(server, headers):
    assert get(server, "/api/home")[0] == 200
    assert get(server, "/api/home", **headers)[0] == get(server, "/", **headers)[0] == 403


def test_foreign_websockets_are_refused(server):
    with pytest.raises(InvalidStatus, match="403"):
        Client(server, "kart", origin="http://127.0.0.1:1")
    key = {"Sec-WebSocket-Key": "A" * 22 + "==", "Sec-WebSocket-Version": "13"}
    upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", **key}
    assert get(server, "/ws/kart", Host="example.test", **upgrade)[0] == 403
    assert get(server, "/ws/kart", **upgrade)[0] == 101


@pytest.mark.parametrize("path", ["/../app.py", "/%2e%2e/app.py", "/..%2fapp.py"])
def test_only_the_page_is_served(server, path):
    assert get(server, path)[0] == 404


def test_runs_outside_the_folder_cannot_be_named_or_linked(server, runs, tmp_path):
    outside = train(runs.parent / "outside", epochs=1).run
    with Client(server, "kart") as client:
        for name in (str(outside), "../outside", "kart/../../outside"):
            for order in ({"follow": name}, {"entries": [{"run": name}]}, {"entries": [{"agent": name}]}):
                client.send("race", **order)
                assert "there is no" in client.next("error")["text"]
    (tmp_path / "link").symlink_to(outside)
    assert Library(tmp_path, None, (), 0).runs() == {}
    assert list(Library(tmp_path, outside, (), 0).runs().values()) == [outside]


@pytest.mark.parametrize(
    "text",
    [
        "not json",
        "[" * 100_000,
        '{"type": "pace", "paused": false, "speed": 1e9}',
        '{"type": "watch", "kart": 8, "mind": true}',
        '{"type": "drive", "steer": NaN, "throttle": 0, "brake": 0, "handbrake": 0}',
        '{"type": "race", "track": {"name": "a", "base64": "é"}, "entries": [{}]}',
        json.dumps({"type": "race", "entries": [{}] * 9}),
    ],
    ids=range(7),
)
def test_a_bad_message_gets_an_error_and_the_stream_goes_on(server, text):
    with Client(server, "kart") as client:
        client.socket.send(text)
        assert client.next("error")["text"]
        client.send("race", entries=CHAMPIONS)
        assert len(client.next("frame")["karts"]) == 2


def test_a_message_over_the_limit_ends_the_connection(server):
    with Client(server, "kart") as client, pytest.raises(ConnectionClosed):
        client.socket.send("x" * (MESSAGE_LIMIT + 1))
        client.next("error")


def test_a_page_that_does_not_keep_up_is_sent_no_backlog(server):
    with Client(server, "kart") as slow, Client(server, "kart") as quick:
        for client in (slow, quick):
            client.send("race", entries=CHAMPIONS)
        quick.next("frame", where=lambda frame: frame["tick"] > 90)
        slow.send("nonsense")
        kinds = list(iter(lambda: json.loads(slow.socket.recv(60))["type"], "error"))
        assert 1 <= kinds.count("frame") <= 8


def test_a_run_in_a_terminal_is_followed_with_its_newest_population(server, runs):
    train(run := runs / "kart/followed", epochs=1)
    with Client(server, "kart") as client:
        client.send("race", follow="kart/followed")
        assert client.next("entrants")["entrants"][0]["epoch"] == 1
        command = [*EVOARENA, "kart", "train", f"--run={run}", "--for=100s", "--workers=1", *TINY_FLAGS]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as trainer:
            try:
                news = client.next("training", where=lambda news: len(news["curves"]["epoch"]) > 3)
                assert news["state"] == "elsewhere"
                assert client.next("entrants")["entrants"][0]["epoch"] > 1
            finally:
                trainer.terminate()


def test_the_pages_training_saves_and_stops_when_the_server_is_killed(tmp_path):
    train(run := tmp_path / "kart/mine", epochs=1, settings={"checkpoint_seconds": 3600})
    with Server("--runs", tmp_path) as server, Client(server, "kart") as client:
        client.send("train", run="kart/mine", minutes=5)
        client.next("training", where=lambda news: len(news["curves"]["epoch"]) > 3)
        server.process.kill()
        server.process.communicate()
    with filelock.FileLock(run / ".lock", timeout=60):
        assert max(Checkpoints(run).paths()) == Metrics(run).last_row()["epoch"] > 3


def test_in_a_running_event_loop_play_returns_and_serves_scripts_as_scripts_until_stopped(monkeypatch):
    async def cell():
        return evoarena.play(port=0, browser=False)

    mimetypes.init()
    for suffix in (".js", ".css", ".html"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    with ThreadPoolExecutor() as pool:  # since Playwright may have a loop running in this thread
        viewer = pool.submit(asyncio.run, cell()).result()
    try:
        assert viewer.url in repr(viewer)
        address = ("127.0.0.1", urllib.parse.urlsplit(viewer.url).port)
        for path, kind in {"/": "text/html", "/main.js": "text/javascript", "/main.css": "text/css"}.items():
            (connection := http.client.HTTPConnection(*address, timeout=60)).request("HEAD", path)
            assert connection.getresponse().headers.get_content_type() == kind
            connection.close()
    finally:
        viewer.stop()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(address)


def test_a_taken_port_gets_a_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("play", "--no-browser", "--port", port := taken.getsockname()[1])
    assert (result.returncode, f"port {port} is taken" in result.stderr) == (2, True)


def test_play_opens_on_the_agent_and_the_scaled_track_that_it_is_given(runs):
    given = (runs / "kart/deep/champion.json", "--track=meadow", "--scale=2")
    with Server(*given) as server, Client(server, "kart") as client:
        agent = json.loads(get(server, "/api/home")[1])["start"]["agent"]
        client.send("race", entries=[{"agent": agent}])
        meadow = evoarena.kart.load_tracks("meadow")[0]
        assert client.next("race")["track"]["length"] == pytest.approx(2 * meadow.length, rel=0.01)
        client.send("watch", kart=0, mind=True)
        assert client.next("network")["shape"] == "40 → 9 → 5 → LSTM 4 → 12"
