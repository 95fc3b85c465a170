"""Worker processes, threads and atomic writes."""
