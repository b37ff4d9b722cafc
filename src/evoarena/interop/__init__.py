"""Our worlds as environments for other learners."""
