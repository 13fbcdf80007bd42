/**
 * @file The rules of OpenCL C that the raw and the expanded parser share.
 *
 * A dialect supplies the terminals, and says what a name and a pair of braces are. Nodes and
 * fields are named as in tree-sitter-c, so that editors' queries for C carry over.
 */

/** @typedef {GrammarSymbols<string>} Symbols */
/** @typedef {Record<string, RuleBuilder<string>>} Rules */
/** @typedef {import('./terminals.js').Terminal} Terminal */

/**
 * @typedef {object} Dialect
 * @property {(name: Terminal) => RuleOrLiteral} terminal A class of tokens.
 * @property {($: Symbols) => Rule} name An identifier that is not being used as a type.
 * @property {($: Symbols) => Rule} typeName An identifier that may be a type.
 * @property {($: Symbols, contents: RuleOrLiteral) => RuleOrLiteral} braces
 */

export const PRECEDENCE = {
  assignment: 1,
  conditional: 2,
  or: 3,
  and: 4,
  bitOr: 5,
  bitXor: 6,
  bitAnd: 7,
  equality: 8,
  ordering: 9,
  shift: 10,
  additive: 11,
  multiplicative: 12,
  unary: 13,
  postfix: 14,
};

/** @param {RuleOrLiteral} rule */
export const commaSeparated = (rule) => seq(rule, repeat(seq(',', rule)));

/** @param {Symbols} $ */
const fullExpression = ($) => choice($._expression, $.comma_expression);

/** @param {Symbols} $ */
const typeOrExpression = ($) => choice($.type_descriptor, $._expression);

/**
 * @param {Dialect} dialect
 * @returns {Rules}
 */
const declarations = ({ terminal, name, typeName, braces }) => ({
  function_definition: ($) =>
    seq($._specifiers, field('declarator', $._declarator), repeat($.attribute_specifier), field('body', $.compound_statement)),

  // `a * b;` with an unknown `a` is a declaration: the product would be of no use.
  declaration: ($) =>
    prec.dynamic(2, seq($._specifiers, optional(commaSeparated(field('declarator', $._declared))), ';')),

  _declared: ($) => choice($._annotated_declarator, $.init_declarator),

  init_declarator: ($) =>
    seq(field('declarator', $._annotated_declarator), '=', field('value', choice($._expression, $.initializer_list))),

  _annotated_declarator: ($) => choice($._declarator, $.attributed_declarator),

  attributed_declarator: ($) =>
    seq($._declarator, choice(seq($.gnu_asm_expression, repeat($.attribute_specifier)), repeat1($.attribute_specifier))),

  static_assert_declaration: ($) =>
    seq(terminal('staticAssert'), '(', $._expression, optional(seq(',', $._string)), ')', ';'),

  // Which specifiers go together is for the type checker to say.
  _specifiers: ($) => repeat1($._specifier),

  _specifier: ($) =>
    choice(
      $.storage_class_specifier,
      $.type_qualifier,
      $.attribute_specifier,
      $.alignas_qualifier,
      field('type', choice($.primitive_type, $._type_name, $.struct_specifier, $.union_specifier, $.enum_specifier, $.typeof_specifier)),
    ),

  _type_name: ($) => prec.dynamic(-1, alias(typeName($), $.type_identifier)),

  storage_class_specifier: () => terminal('storage'),
  type_qualifier: () => terminal('qualifier'),
  primitive_type: () => terminal('type'),
  typeof_specifier: ($) => seq(terminal('typeof'), '(', choice($.type_descriptor, fullExpression($)), ')'),
  alignas_qualifier: ($) => seq(terminal('alignas'), '(', typeOrExpression($), ')'),

  attribute_specifier: ($) =>
    seq(terminal('attribute'), '(', '(', commaSeparated(optional($.attribute)), ')', ')'),

  attribute: ($) =>
    seq(
      field('name', choice(name($), $.type_qualifier, $.storage_class_specifier)),
      optional(alias($.type_argument_list, $.argument_list)),
    ),

  struct_specifier: ($) => prec.right(seq(terminal('struct'), $._record)),
  union_specifier: ($) => prec.right(seq(terminal('union'), $._record)),

  _record: ($) =>
    prec.right(
      seq(
        repeat($.attribute_specifier),
        choice($._tag, seq(optional($._tag), field('body', $.field_declaration_list), repeat($.attribute_specifier))),
      ),
    ),

  _tag: ($) => field('name', alias(name($), $.type_identifier)),

  field_declaration_list: ($) => braces($, repeat($._member)),

  _member: ($) => choice($.field_declaration, $.static_assert_declaration, ';'),

  field_declaration: ($) => seq($._specifiers, optional(commaSeparated($._field_declarator)), ';'),

  _field_declarator: ($) =>
    choice(
      seq(field('declarator', $._annotated_declarator), optional($.bitfield_clause)),
      $.bitfield_clause,
    ),

  bitfield_clause: ($) => seq(':', $._expression, repeat($.attribute_specifier)),

  enum_specifier: ($) =>
    prec.right(
      seq(
        terminal('enum'),
        repeat($.attribute_specifier),
        choice(
          $._tag,
          seq(optional($._tag), optional(seq(':', field('underlying_type', $.type_descriptor))), field('body', $.enumerator_list), repeat($.attribute_specifier)),
        ),
      ),
    ),

  enumerator_list: ($) => braces($, optional(seq(commaSeparated($.enumerator), optional(',')))),

  enumerator: ($) =>
    seq(field('name', name($)), repeat($.attribute_specifier), optional(seq('=', field('value', $._expression)))),

  initializer_list: ($) => braces($, optional(seq(commaSeparated($._initializer), optional(',')))),

  _initializer: ($) => choice($._expression, $.initializer_list, $.initializer_pair),

  initializer_pair: ($) =>
    seq(
      choice(
        seq(repeat1(field('designator', choice($.field_designator, $.subscript_designator))), '='),
        // GNU's older forms: `[1] value` and `name: value`.
        field('designator', $.subscript_designator),
        seq(field('designator', alias(name($), $.field_identifier)), ':'),
      ),
      field('value', choice($._expression, $.initializer_list)),
    ),

  field_designator: ($) => seq('.', alias(name($), $.field_identifier)),
  subscript_designator: ($) => seq('[', $._expression, optional(seq(terminal('ellipsis'), $._expression)), ']'),
});

/**
 * @param {Dialect} dialect
 * @returns {Rules}
 */
const declarators = ({ terminal, name, typeName }) => {
  /** @param {Symbols} $ */
  const qualifiers = ($) => repeat(choice($.type_qualifier, $.attribute_specifier));
  /** @param {Symbols} $ */
  const brackets = ($) =>
    seq('[', repeat(choice($.type_qualifier, $.storage_class_specifier)), field('size', optional(choice($._expression, '*'))), ']');
  const pointer = choice('*', '^');
  return {
    _declarator: ($) =>
      choice(name($), $.pointer_declarator, $.array_declarator, $.function_declarator, $.parenthesized_declarator),

    // A name after the `*` that is not the last one is a macro for a qualifier.
    pointer_declarator: ($) =>
      prec.right(
        seq(
          pointer,
          qualifiers($),
          optional(seq(alias(typeName($), $.type_identifier), qualifiers($))),
          field('declarator', $._declarator),
        ),
      ),
    array_declarator: ($) => prec(1, seq(field('declarator', $._declarator), brackets($))),
    function_declarator: ($) => prec(1, seq(field('declarator', $._declarator), field('parameters', $.parameter_list))),
    parenthesized_declarator: ($) => prec.dynamic(-10, seq('(', $._declarator, ')')),

    _abstract_declarator: ($) =>
      choice(
        $.abstract_pointer_declarator,
        $.abstract_array_declarator,
        $.abstract_function_declarator,
        $.abstract_parenthesized_declarator,
      ),

    abstract_pointer_declarator: ($) =>
      prec.right(seq(pointer, qualifiers($), field('declarator', optional($._abstract_declarator)))),
    abstract_array_declarator: ($) => prec(1, seq(field('declarator', optional($._abstract_declarator)), brackets($))),
    abstract_function_declarator: ($) =>
      prec(1, seq(field('declarator', optional($._abstract_declarator)), field('parameters', $.parameter_list))),
    abstract_parenthesized_declarator: ($) => prec(1, seq('(', $._abstract_declarator, ')')),

    parameter_list: ($) =>
      seq('(', optional(seq(commaSeparated($.parameter_declaration), optional(seq(',', $.variadic_parameter)))), ')'),
    variadic_parameter: () => terminal('ellipsis'),

    parameter_declaration: ($) =>
      seq($._specifiers, optional(field('declarator', choice($._annotated_declarator, $._abstract_declarator)))),

    type_descriptor: ($) => seq($._specifiers, field('declarator', optional($._abstract_declarator))),
  };
};

/**
 * @param {Dialect} dialect
 * @returns {Rules}
 */
const statements = ({ terminal, name, braces }) => ({
  compound_statement: ($) => braces($, repeat($._block_item)),

  _block_item: ($) => choice($._statement, $.declaration, $.static_assert_declaration),

  expression_statement: ($) => seq(optional(choice(fullExpression($), $.gnu_asm_expression)), ';'),

  if_statement: ($) =>
    prec.right(
      seq(terminal('if'), field('condition', $._condition), field('consequence', $._statement), optional(field('alternative', $.else_clause))),
    ),
  else_clause: ($) => seq(terminal('else'), $._statement),
  switch_statement: ($) => seq(terminal('switch'), field('condition', $._condition), field('body', $._statement)),
  while_statement: ($) => seq(terminal('while'), field('condition', $._condition), field('body', $._statement)),
  do_statement: ($) => seq(terminal('do'), field('body', $._statement), terminal('while'), field('condition', $._condition), ';'),

  _condition: ($) => alias($.condition, $.parenthesized_expression),
  condition: ($) => seq('(', fullExpression($), ')'),

  for_statement: ($) =>
    seq(
      terminal('for'),
      '(',
      field('initializer', choice($.declaration, $.expression_statement)),
      field('condition', optional(fullExpression($))),
      ';',
      field('update', optional(fullExpression($))),
      ')',
      field('body', $._statement),
    ),

  case_statement: ($) =>
    prec.right(
      seq(
        choice(
          seq(terminal('case'), field('value', $._expression), optional(seq(terminal('ellipsis'), field('end', $._expression)))),
          terminal('default'),
        ),
        ':',
        optional($._block_item),
      ),
    ),

  labeled_statement: ($) =>
    prec.right(seq(field('label', alias(name($), $.statement_identifier)), ':', optional($._block_item))),

  goto_statement: ($) => seq(terminal('goto'), field('label', alias(name($), $.statement_identifier)), ';'),
  return_statement: ($) => seq(terminal('return'), optional(fullExpression($)), ';'),
  break_statement: () => seq(terminal('break'), ';'),
  continue_statement: () => seq(terminal('continue'), ';'),

  gnu_asm_expression: ($) => {
    /** @param {RuleOrLiteral} list @param {RuleOrLiteral} rest */
    const section = (list, rest) => optional(seq(':', optional(list), rest));
    const labels = section(commaSeparated(alias(name($), $.statement_identifier)), blank());
    const inputs = section($.gnu_asm_input_operand_list, section(commaSeparated($._string), labels));
    return seq(
      terminal('asm'),
      repeat(choice($.type_qualifier, $.storage_class_specifier, terminal('goto'))),
      '(',
      field('assembly_code', $._string),
      section($.gnu_asm_output_operand_list, inputs),
      ')',
    );
  },
  gnu_asm_output_operand_list: ($) => commaSeparated($.gnu_asm_operand),
  gnu_asm_input_operand_list: ($) => commaSeparated($.gnu_asm_operand),
  gnu_asm_operand: ($) =>
    seq(optional(seq('[', field('symbol', name($)), ']')), field('constraint', $._string), '(', field('value', fullExpression($)), ')'),
});

/**
 * The alternatives of `_statement`, which a dialect may add to.
 * @param {Symbols} $
 */
export const statementKinds = ($) => [
  $.compound_statement,
  $.expression_statement,
  $.if_statement,
  $.switch_statement,
  $.while_statement,
  $.do_statement,
  $.for_statement,
  $.case_statement,
  $.labeled_statement,
  $.goto_statement,
  $.return_statement,
  $.break_statement,
  $.continue_statement,
];

/**
 * @param {Dialect} dialect
 * @returns {Rules}
 */
const expressions = ({ terminal, name }) => ({
  _expression: ($) =>
    choice(
      name($),
      $._literal,
      $._string,
      $.parenthesized_expression,
      $.unary_expression,
      $.pointer_expression,
      $.update_expression,
      $.binary_expression,
      $.assignment_expression,
      $.conditional_expression,
      $.call_expression,
      $.subscript_expression,
      $.field_expression,
      $.cast_expression,
      $.vector_literal,
      $.compound_literal_expression,
      $.sizeof_expression,
      $.generic_expression,
      $.block_literal,
    ),

  comma_expression: ($) => seq(field('left', fullExpression($)), ',', field('right', $._expression)),

  parenthesized_expression: ($) => seq('(', choice(fullExpression($), $.compound_statement), ')'),

  unary_expression: ($) =>
    prec(PRECEDENCE.unary, seq(field('operator', choice(terminal('not'), terminal('additive'))), field('argument', $._expression))),

  pointer_expression: ($) => prec(PRECEDENCE.unary, seq(field('operator', choice('*', '&')), field('argument', $._expression))),

  update_expression: ($) => {
    const [operator, argument] = [field('operator', terminal('step')), field('argument', $._expression)];
    return choice(prec(PRECEDENCE.unary, seq(operator, argument)), prec(PRECEDENCE.postfix, seq(argument, operator)));
  },

  binary_expression: ($) => {
    /** @type {[number, RuleOrLiteral][]} */
    const levels = [
      [PRECEDENCE.or, terminal('or')],
      [PRECEDENCE.and, terminal('and')],
      [PRECEDENCE.bitOr, '|'],
      [PRECEDENCE.bitXor, '^'],
      [PRECEDENCE.bitAnd, '&'],
      [PRECEDENCE.equality, terminal('equality')],
      [PRECEDENCE.ordering, terminal('ordering')],
      [PRECEDENCE.shift, terminal('shift')],
      [PRECEDENCE.additive, terminal('additive')],
      [PRECEDENCE.multiplicative, choice('*', terminal('divide'))],
    ];
    return choice(
      ...levels.map(([level, operator]) =>
        prec.left(level, seq(field('left', $._expression), field('operator', operator), field('right', $._expression))),
      ),
    );
  },

  assignment_expression: ($) =>
    prec.right(
      PRECEDENCE.assignment,
      seq(field('left', $._expression), field('operator', choice('=', terminal('compoundAssignment'))), field('right', $._expression)),
    ),

  conditional_expression: ($) =>
    prec.right(
      PRECEDENCE.conditional,
      seq(field('condition', $._expression), '?', optional(field('consequence', fullExpression($))), ':', field('alternative', $._expression)),
    ),

  call_expression: ($) =>
    prec(
      PRECEDENCE.postfix,
      choice(
        seq(field('function', $._expression), field('arguments', $.argument_list)),
        seq(field('function', alias(terminal('typeBuiltin'), $.identifier)), field('arguments', alias($.type_argument_list, $.argument_list))),
      ),
    ),

  argument_list: ($) => seq('(', optional(commaSeparated($._expression)), ')'),
  type_argument_list: ($) => seq('(', optional(commaSeparated(typeOrExpression($))), ')'),

  subscript_expression: ($) =>
    prec(PRECEDENCE.postfix, seq(field('argument', $._expression), '[', field('index', fullExpression($)), ']')),

  field_expression: ($) =>
    prec(
      PRECEDENCE.postfix,
      seq(field('argument', $._expression), field('operator', choice('.', terminal('arrow'))), field('field', alias(name($), $.field_identifier))),
    ),

  cast_expression: ($) => prec(PRECEDENCE.unary, seq('(', field('type', $.type_descriptor), ')', field('value', $._expression))),

  compound_literal_expression: ($) => seq('(', field('type', $.type_descriptor), ')', field('value', $.initializer_list)),

  // Also `_Alignof` and `vec_step`. In `sizeof (T) * n`, the `*` multiplies.
  sizeof_expression: ($) =>
    choice(
      prec(PRECEDENCE.unary, seq(terminal('query'), field('value', $._expression))),
      prec(PRECEDENCE.postfix, seq(terminal('query'), '(', field('type', $.type_descriptor), ')')),
    ),

  generic_expression: ($) =>
    seq(terminal('generic'), '(', $._expression, repeat1(seq(',', choice($.type_descriptor, terminal('default')), ':', $._expression)), ')'),

  block_literal: ($) =>
    seq('^', optional(choice(field('type', $.type_descriptor), field('parameters', $.parameter_list))), field('body', $.compound_statement)),
});

/**
 * Every shared rule. The dialect adds `_statement`, `vector_literal`, `_literal` and `_string`.
 * @param {Dialect} dialect
 * @returns {Rules}
 */
export const sharedRules = (dialect) => ({
  ...declarations(dialect),
  ...declarators(dialect),
  ...statements(dialect),
  ...expressions(dialect),
});
