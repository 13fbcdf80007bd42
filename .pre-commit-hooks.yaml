- id: cllint
  name: cllint
  description: Check OpenCL C kernels
  entry: cllint check --force-exclude
  language: rust
  files: \.(cl|ocl|opencl)$
  # One process uses every core, and reports a shared header's findings once.
  require_serial: true
