"""Worker processes, their jobs and the cache. Nothing here knows any mathematics."""
