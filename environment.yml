# From the top of a clone:
#   conda env create -f environment.yml && conda activate stopwise && stopwise build
# Binder builds from this file too, and then runs postBuild.
name: stopwise
channels:
  - conda-forge
  - nodefaults
dependencies:
  # One version, because Binder ignores a range and starts from an older Python.
  - python=3.15
  - pip
  # The libraries come from PyPI, at the versions that are tested.
  - pip:
      - --constraint requirements.txt
      - --editable .[test]
      - jupyterlab
