"""Runs as the command line starts them: jobs, their records, sweeps and export."""
