# What the jobs need, for `snakemake --sdm conda`. The versions are those of requirements.txt.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - charset-normalizer==3.5.3
      - filelock==4.7.0
      - h5py==3.16.0
      - jinja2==3.1.6
      - matplotlib==3.11.2
      - numba==0.68.1; sys_platform != 'darwin' or platform_machine != 'x86_64'
      - numba==0.62.1; sys_platform == 'darwin' and platform_machine == 'x86_64'
      - numpy==2.4.6; sys_platform != 'darwin' or platform_machine != 'x86_64'
      - numpy==2.3.5; sys_platform == 'darwin' and platform_machine == 'x86_64'
      - pandas==3.1.2
      - pillow==13.0.0
      - platformdirs==4.16.0
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - python-calamine==0.11.0
      - pywavelets==1.9.0
      - pyyaml==6.0.5
      - requests==2.34.2
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - statsmodels==0.15.0
      - tqdm==4.70.2
      - xlsxwriter==3.3.7
