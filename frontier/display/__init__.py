"""What every table, figure and command shares. It knows no subject."""
