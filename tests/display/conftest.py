import pytest
from matplotlib.figure import Figure

import frontier as fr


@pytest.fixture
def saved(monkeypatch, tmp_path):
    """Save a figure, and return what was drawn."""
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))

    def save(result, **options):
        fr.save_figure(result, tmp_path / "f.pdf", **options)
        figures[-1].draw_without_rendering()
        return figures[-1]

    return save
