"""The tables that people export, as CSV or netCDF."""
