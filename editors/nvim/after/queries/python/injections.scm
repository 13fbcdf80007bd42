; extends

; The string after a `cllint: opencl` comment is OpenCL C.
((comment) @_marker
  .
  (expression_statement
    (assignment
      right: (string
        (string_content) @injection.content)))
  (#lua-match? @_marker "cllint:%s*opencl")
  (#set! injection.language "opencl")
  (#set! injection.include-children))

((comment) @_marker
  .
  (string
    (string_content) @injection.content)
  (#lua-match? @_marker "cllint:%s*opencl")
  (#set! injection.language "opencl")
  (#set! injection.include-children))
