"""The ledger of background work. The database is the truth; a message is only a job id."""
