"""The viewer's server. It runs the real simulators and streams their state; the page in web/ only draws."""
