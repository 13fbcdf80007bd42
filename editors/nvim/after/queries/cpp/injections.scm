; extends

; The raw string after a `cllint: opencl` comment is OpenCL C.
((comment) @_marker
  .
  [
    (raw_string_literal
      (raw_string_content) @injection.content)
    (declaration
      (init_declarator
        value: (raw_string_literal
          (raw_string_content) @injection.content)))
  ]
  (#lua-match? @_marker "cllint:%s*opencl")
  (#set! injection.language "opencl"))
