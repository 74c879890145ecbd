# The programs that orlog needs. Its Python packages are in pyproject.toml.
# ./run adds c-compiler on a machine that has none: janus-swi is built from source.
name: orlog
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - swi-prolog>=9.2.9
  - ollama >=0.24 cpu*
  - sel(linux): bubblewrap
