; extends

; The string after a `cllint: opencl` comment is OpenCL C.
([
  (line_comment)
  (block_comment)
] @_marker
  .
  (_
    value: (_
      (string_content) @injection.content))
  (#lua-match? @_marker "cllint:%s*opencl")
  (#set! injection.language "opencl"))
