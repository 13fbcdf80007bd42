; Later patterns win over earlier ones.
(identifier) @variable

((identifier) @constant
  (#match? @constant "^[A-Z][A-Z0-9_]+$"))

((identifier) @constant.builtin
  (#match? @constant.builtin "^(CLK_|M_|FLT_|DBL_|HALF_|memory_order_|memory_scope_)"))

(parameter_declaration
  declarator: [
    (identifier) @variable.parameter
    (pointer_declarator
      declarator: (identifier) @variable.parameter)
    (array_declarator
      declarator: (identifier) @variable.parameter)
  ])

(preproc_params
  (identifier) @variable.parameter)

(field_identifier) @property

(statement_identifier) @label

(type_identifier) @type

(primitive_type) @type.builtin

(enumerator
  name: (identifier) @constant)

(function_declarator
  declarator: (identifier) @function)

(call_expression
  function: (identifier) @function.call)

(macro_statement
  name: (identifier) @function.macro)

(attribute
  name: (identifier) @attribute)

[
  (storage_class_specifier)
  (type_qualifier)
] @keyword.modifier

[
  "struct"
  "union"
  "enum"
] @keyword.type

[
  "if"
  "else"
  "switch"
  "case"
  "default"
] @keyword.conditional

[
  "for"
  "while"
  "do"
  "break"
  "continue"
] @keyword.repeat

"return" @keyword.return

[
  "goto"
  "asm"
  "__asm"
  "__asm__"
  "__attribute"
  "__attribute__"
  "_Alignas"
  "_Static_assert"
] @keyword

[
  "sizeof"
  "vec_step"
  "_Alignof"
  "__alignof"
  "__alignof__"
  "__typeof"
  "__typeof__"
  "__typeof_unqual__"
  "_Generic"
] @keyword.operator

(preproc_call) @keyword.directive

"#define" @keyword.directive.define

"#include" @keyword.import

(preproc_def
  name: (identifier) @constant.macro)

(preproc_function_def
  name: (identifier) @function.macro)

(number_literal) @number

(char_literal) @character

[
  (true)
  (false)
] @boolean

[
  (string_literal)
  (system_lib_string)
] @string

(escape_sequence) @string.escape

(comment) @comment

(_
  operator: _ @operator)

[
  "="
  "*"
  "^"
  "?"
] @operator

[
  ";"
  ","
  ":"
  "..."
] @punctuation.delimiter

[
  "("
  ")"
  "["
  "]"
  "{"
  "}"
] @punctuation.bracket
