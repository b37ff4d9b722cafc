"""Life's plots."""
