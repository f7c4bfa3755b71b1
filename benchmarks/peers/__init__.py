"""Other tools, each run in an environment of its own, so that none is a dependency of Riskmap."""

import subprocess
import sys
from pathlib import Path

HOME = Path(__file__).parents[2] / ".peers"
PACKAGES = {
    "classifiers": ("interpret-core", "pandas", "pyarrow", "scikit-learn", "xgboost"),
    "embedding": ("umap-learn==0.6.1",),
    "explainer": ("explainerdashboard==0.5.8", "xgboost"),
    "subgroups": ("pysubdisc", "pysubgroup==0.9.0", "setuptools"),
}


def run_peer(script: str, *arguments: object) -> str:
    """What it prints."""
    return subprocess.run(
        peer_command(script, *arguments), check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def peer_command(script: str, *arguments: object) -> list[Path | str]:
    """For a script beside this file. Its environment is made on first use."""
    environment = HOME / script
    python, installed = environment / "bin" / "python", environment / ".installed"
    if not installed.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        linux = sys.platform == "linux"
        packages = ["xgboost-cpu" if linux and name == "xgboost" else name for name in PACKAGES[script]]
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        installed.touch()
    return [python, "-P", Path(__file__).with_name(f"{script}.py"), *map(str, arguments)]
