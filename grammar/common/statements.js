import { commaSeparated, fullExpression } from './dialect.js';

/** @import { Dialect, Rules, Symbols } from './dialect.js' */

/**
 * @param {Dialect} dialect
 * @returns {Rules}
 */
export const statements = ({ terminal, name, braces }) => ({
  compound_statement: ($) => braces($, repeat($._block_item)),

  _block_item: ($) => choice($._statement, $.declaration, $.static_assert_declaration),

  expression_statement: ($) => seq(optional(choice(fullExpression($), $.gnu_asm_expression)), ';'),

  if_statement: ($) =>
    prec.right(
      seq(
        terminal('if'),
        field('condition', $._condition),
        field('consequence', $._statement),
        optional(field('alternative', $.else_clause)),
      ),
    ),
  else_clause: ($) => seq(terminal('else'), $._statement),
  switch_statement: ($) =>
    seq(terminal('switch'), field('condition', $._condition), field('body', $._statement)),
  while_statement: ($) =>
    seq(terminal('while'), field('condition', $._condition), field('body', $._statement)),
  do_statement: ($) =>
    seq(
      terminal('do'),
      field('body', $._statement),
      terminal('while'),
      field('condition', $._condition),
      ';',
    ),

  _condition: ($) => alias($.condition, $.parenthesized_expression),
  condition: ($) => seq('(', fullExpression($), ')'),

  for_statement: ($) =>
    seq(
      terminal('for'),
      '(',
      field(
        'initializer',
        choice($.declaration, $.static_assert_declaration, $.expression_statement),
      ),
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
          seq(
            terminal('case'),
            field('value', $._expression),
            optional(seq(terminal('ellipsis'), field('end', $._expression))),
          ),
          terminal('default'),
        ),
        ':',
        optional($._block_item),
      ),
    ),

  labeled_statement: ($) =>
    prec.right(
      seq(field('label', alias(name($), $.statement_identifier)), ':', optional($._block_item)),
    ),

  goto_statement: ($) =>
    seq(
      terminal('goto'),
      choice(
        field('label', alias(name($), $.statement_identifier)),
        seq('*', field('address', fullExpression($))),
      ),
      ';',
    ),
  return_statement: ($) => seq(terminal('return'), optional(fullExpression($)), ';'),
  break_statement: () => seq(terminal('break'), ';'),
  continue_statement: () => seq(terminal('continue'), ';'),

  gnu_asm_expression: ($) => {
    /** @param {RuleOrLiteral} list @param {RuleOrLiteral} rest */
    const section = (list, rest) => optional(seq(':', optional(list), rest));
    const labels = section(commaSeparated(alias(name($), $.statement_identifier)), blank());
    const inputs = section(
      $.gnu_asm_input_operand_list,
      section(commaSeparated($._string), labels),
    );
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
    seq(
      optional(seq('[', field('symbol', name($)), ']')),
      field('constraint', $._string),
      '(',
      field('value', fullExpression($)),
      ')',
    ),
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
