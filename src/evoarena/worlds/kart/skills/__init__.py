"""The kart's skills beside driving: algebra and beats."""
