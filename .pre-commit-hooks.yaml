- id: cllint
  name: cllint
  description: Check OpenCL C kernels, those that include a changed header, and their callers
  entry: cllint check --force-exclude --includers
  language: rust
  # A C or C++ file is passed over unless a kernel includes it or `[[programs]]` lists it.
  files: (?i)\.(cl|clh|ocl|opencl|cli|inc|c|h|cc|cpp|cxx|cu|cuh|hh|hpp|hxx|inl|ipp)$
  # One process uses every core, and reports a shared header's findings once.
  require_serial: true
- id: cllint-hosts
  name: cllint (host code)
  description: Check the kernel strings and calls of Python, C, C++, Rust and Java hosts
  entry: cllint check --force-exclude --host-only
  language: rust
  files: (?i)\.(py|pyw|rs|java|c|h|cc|cpp|cxx|c\+\+|hh|hpp|hxx|inl|ipp)$
  require_serial: true
