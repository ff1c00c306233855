import pytest

from tests.cli.conftest import ROOT

nbclient = pytest.importorskip("nbclient", reason="needs the dev extra")
nbformat = pytest.importorskip("nbformat", reason="needs the dev extra")


def test_the_notebook_is_stored_clean_and_runs_with_no_key(tmp_path):
    notebook = nbformat.read(ROOT / "research_agent.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    (tmp_path / "docs").symlink_to(ROOT / "docs")  # away from the developer's own .env
    notebook.cells.insert(
        0, nbformat.v4.new_code_cell(f"import sys; sys.path[:0] = [{str(ROOT)!r}]")
    )
    nbclient.NotebookClient(notebook, startup_timeout=180).execute(cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = {kind: data for output in outputs for kind, data in output.get("data", {}).items()}
    assert "synthesis" in shown["image/svg+xml"]
    assert "resume" in shown["text/markdown"] and " — docs/" in shown["text/markdown"]
