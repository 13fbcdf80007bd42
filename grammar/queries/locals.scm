[
  (translation_unit)
  (function_definition)
  (block_literal)
  (compound_statement)
  (for_statement)
] @local.scope

(declaration
  declarator: (identifier) @local.definition)

(parameter_declaration
  declarator: (identifier) @local.definition)

(init_declarator
  declarator: (identifier) @local.definition)

(pointer_declarator
  declarator: (identifier) @local.definition)

(array_declarator
  declarator: (identifier) @local.definition)

(enumerator
  name: (identifier) @local.definition)

(identifier) @local.reference
