"""Logs of any size as rows to browse, merged by time."""
