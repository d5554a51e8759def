"""The programs that rebuild the starters and their cards. The wheel leaves this package out."""
