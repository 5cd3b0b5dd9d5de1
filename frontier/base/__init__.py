"""What everything stands on: errors, labels, atomic files, the codec and the compiler."""
