- id: cllint
  name: cllint
  description: Check OpenCL C kernels
  entry: cllint check --force-exclude
  language: rust
  files: \.(cl|ocl|opencl)$
  # One process uses every core, and reports a shared header's findings once.
  require_serial: true
- id: cllint-hosts
  name: cllint (host code)
  description: Check OpenCL C kernels in Python, C, C++ and Rust strings
  entry: cllint check --force-exclude --host-only
  language: rust
  files: \.(py|pyw|rs|c|h|cc|cpp|cxx|c\+\+|hh|hpp|hxx|inl|ipp)$
  require_serial: true
