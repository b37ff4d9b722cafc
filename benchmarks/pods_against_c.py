"""The pod simulator against plain C, on the same recorded games. Both must end each game in the same state."""

from native import address, load_c

from evoarena.bench.pods import play_all, record_games, replaying
from evoarena.bench.timing import best_rates, one_core

STATE = ["x", "y", "vx", "vy", "heading", "progress", "clock"]


def main() -> None:
    library = load_c("pods.c", "-ffp-contract=off")  # the rules forbid fused multiply-add

    def play_in_c(pods, commands, course):
        points = course.checkpoints
        library.play_all(address(pods), address(commands), len(commands), address(points), len(points), course.finish)

    recordings = record_games(seed=0)
    for course, start, commands in recordings:
        play_all(ours := start.copy(), commands, course)
        play_in_c(theirs := start.copy(), commands, course)
        assert ours[STATE].tolist() == theirs[STATE].tolist()
    with one_core():
        rates = best_rates({"ours": replaying(recordings, play_all), "C": replaying(recordings, play_in_c)}, rounds=30)
    print(f"ours {rates['ours'] / 1e6:.2f} M turns/s, C {rates['C'] / 1e6:.2f}, ratio {rates['ours'] / rates['C']:.2f}")


if __name__ == "__main__":
    main()
