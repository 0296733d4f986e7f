# shellcheck shell=bash
# Installs the linters on first use, and puts them on PATH. Sourced from the checkout's root.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/firesteel/lint/$(git hash-object ci/requirements.txt)
if [[ ! -e $tools/complete ]]; then
  python3 -m venv --clear "$tools"
  "$tools/bin/python" -m pip install --quiet --requirement ci/requirements.txt
  touch "$tools/complete"
fi
PATH=$tools/bin:$PATH
