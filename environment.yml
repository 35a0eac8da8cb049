# conda env create -f environment.yml && conda activate strands-patterns
# The packages and their versions are in pyproject.toml.
name: strands-patterns
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - git
  - pip
  - pip:
      - -e .[dev]
