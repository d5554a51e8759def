"""The REST API. It has the permissions of the pages, for a token's owner."""
