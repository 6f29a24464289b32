"""Runs the example notebook in a real kernel."""

import base64
import json
import tempfile

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from support.lake import ROOT, TIMEOUT_S

NOTEBOOK = ROOT / "examples/growth.ipynb"
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"

# Appended to the notebook, to check what its cells left in the kernel.
CHECKS = """
totals = db.sql("SELECT count(*), count(humidity), count_if(sensor = 'roof') FROM readings")
assert list(totals.to_polars().row(0)) == [8 * 3 * 1440, 4 * 3 * 1440, 0]
last = growth[growth.step == growth.step.iloc[-1]].set_index("kind").files
assert last["data"] + last.get("deletes", 0) == len(list(lake.rglob("*.parquet")))
assert last["manifest"] + last["manifest list"] == len(list(lake.rglob("*.avro")))
assert last["metadata"] == len(list(lake.rglob("*.metadata.json")))
"""


def run_notebook(python, folder, variables):
    """Run it with that interpreter, in `folder`, and leave its plot there as plot.png."""
    spec = folder / "kernels/python3/kernel.json"
    spec.parent.mkdir(parents=True)
    command = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    homes = {"TMPDIR": str(folder), "IPYTHONDIR": str(folder / "ipython")}
    spec.write_text(json.dumps({"argv": command, "env": homes | variables}))
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(CHECKS))
    # Unix sockets, since another test could take a port that Jupyter has picked. Their paths must
    # be short.
    with tempfile.TemporaryDirectory() as sockets:
        kernel = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[str(folder / "kernels")]),
            transport="ipc",
            ip=f"{sockets}/kernel",
        )
        client = NotebookClient(notebook, kernel, timeout=TIMEOUT_S, startup_timeout=TIMEOUT_S)
        client.execute(cwd=folder, cleanup_kc=True)
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    [plot] = [base64.b64decode(data["image/png"]) for data in shown if "image/png" in data]
    assert plot.startswith(PNG_SIGNATURE)
    (folder / "plot.png").write_bytes(plot)
