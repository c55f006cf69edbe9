channels:
  - conda-forge
dependencies:
  - pydruid=0.6.9
  - sqlalchemy=2.0
