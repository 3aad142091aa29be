# conda env create -f environment.yml   (from this directory). Binder reads this file too.
name: oncospectra
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  # pyproject.toml lists the libraries. conda-forge does not build all of them for Python 3.15.
  - pip:
      - --editable .[mri,maldi,vendor]
