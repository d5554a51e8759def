"""The ledger of background work. A job's state is in the database; a message is only its id."""
