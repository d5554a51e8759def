"""Keeping stored data whole: what may be removed, checks, and backups."""
