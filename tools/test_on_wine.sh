#!/bin/bash
# Runs pytest, with these arguments, in Windows' Python under Wine. It needs wine and micromamba on PATH.
# The first run installs that Python and the packages in WINE_HOME. Delete that folder to install them afresh.
set -euo pipefail
cd "$(dirname "$0")/.."

home=${WINE_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/evoarena-wine}
export WINEPREFIX=$home/prefix WINEDEBUG=-all
# Microsoft's C runtime, which comes with that Python, in place of Wine's. No offer to download Mono and Gecko.
export WINEDLLOVERRIDES="ucrtbase,msvcp140,vcruntime140,vcruntime140_1=n,b;mscoree,mshtml="

if [ ! -e "$home/installed" ]; then
    micromamba create --quiet --yes --channel conda-forge --prefix "$home/uv" uv python=3.11
    micromamba create --quiet --yes --channel conda-forge --prefix "$home/python" --platform win-64 python=3.11
    # Later versions of pydantic do not load in Wine 8.
    "$home/uv/bin/uv" pip install --quiet --python "$home/uv/bin/python" --python-platform windows \
        --target "$home/python/Lib/site-packages" --requirements pyproject.toml --extra dev \
        pydantic==2.7.0 typer==0.16.0
    wine wineboot --init
    touch "$home/installed"
fi

export WINEPATH="Z:$home/python;Z:$home/python/Library/bin" PYTHONPATH="Z:$PWD/src"
# Under Wine 8, Python cannot start if the shell has redirected a stream to a file, so each stream is a pipe.
true | wine "$home/python/python.exe" -m pytest "$@" 2>&1 | cat
