#!/bin/sh
# Installs Leleka into a new virtual environment: install.sh cpu|cuda VENV_DIRECTORY
set -eu
device=$1
venv=$2
source=$(cd "$(dirname "$0")/.." && pwd)
export PIP_CONSTRAINT="$source/constraints.txt" PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1

python -m venv "$venv"
if [ "$device" = cuda ]; then
    "$venv/bin/pip" install "${source}[cuda]"
else
    "$venv/bin/pip" install "$source"
    # On x86-64 the package brings the GPU wheel, which a CPU image has no use for. The two wheels share their
    # files, so one goes before the other comes.
    "$venv/bin/pip" uninstall --yes onnxruntime-gpu
    "$venv/bin/pip" install "onnxruntime>=1.32"
fi
# The server's user cannot write to the installation, so it would otherwise check the templates on every start.
"$venv/bin/python" -I -c "from bot.nlg.templates import load_templates; load_templates()"
