"""The playtest report: would you ship this agent, and is the game fair? See docs/report.md."""
