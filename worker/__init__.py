"""Everything that runs outside a web request: jobs, the sweeper and the command line."""
