"""Each notebook runs from top to bottom, and is stored with clean outputs."""

import re
import sys
from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))

every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def warnings_in(notebook):
    return [output.text for output in outputs(notebook) if output.get("name") == "stderr"]


def has_a_figure(notebook):
    return any("image/png" in output.get("data", {}) for output in outputs(notebook))


@every_notebook
def test_it_runs(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)  # the kernel then draws inline
    # With no installed kernels to choose from, "python3" is ipykernel on this interpreter.
    kernels = KernelSpecManager(kernel_dirs=[])
    assert kernels.get_kernel_spec("python3").argv[0] == sys.executable
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=kernels)
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, km=manager, timeout=300)
    client.execute(cwd=str(tmp_path), cleanup_kc=True)
    assert has_a_figure(notebook)
    assert warnings_in(notebook) == []


@every_notebook
def test_it_is_stored_ready_to_read(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert has_a_figure(notebook)
    assert warnings_in(notebook) == []
    assert not any("execution" in cell.metadata for cell in notebook.cells)  # timestamps
    assert path.stat().st_size < 300_000
    for cell in notebook.cells:
        for link in re.findall(r"\]\((?!\w+:)([^)#]+)", cell.source):
            assert (path.parent / link).exists()
