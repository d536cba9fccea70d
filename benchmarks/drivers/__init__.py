"""One small program for each peer. They run as child processes, so that each is measured alone."""
