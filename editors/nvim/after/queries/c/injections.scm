; extends

; The string after a `cllint: opencl` comment is OpenCL C.
((comment) @_marker
  .
  (declaration
    (init_declarator
      value: [
        (string_literal
          (string_content) @injection.content)
        (concatenated_string
          (string_literal
            (string_content) @injection.content))
      ]))
  (#lua-match? @_marker "cllint:%s*opencl")
  (#set! injection.language "opencl"))
