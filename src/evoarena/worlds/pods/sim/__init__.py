"""The contest's rules: the simulator, its maps, its protocol and replays."""
