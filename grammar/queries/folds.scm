[
  (function_definition)
  (if_statement)
  (switch_statement)
  (for_statement)
  (while_statement)
  (do_statement)
  (struct_specifier)
  (union_specifier)
  (enum_specifier)
  (initializer_list)
  (preproc_function_def)
  (comment)
] @fold

(compound_statement
  (compound_statement) @fold)
