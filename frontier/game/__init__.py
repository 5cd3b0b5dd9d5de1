"""The game: criteria, their measures, Nature, and the stage-game kernel."""
