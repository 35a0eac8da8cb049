# conda env create -f environment.yml && conda activate strands-patterns
# The versions are in pyproject.toml.
name: strands-patterns
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - git
  - pip
  - pip:
      - -e .[dev]
