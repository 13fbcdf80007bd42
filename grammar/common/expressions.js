import { commaSeparated, fullExpression, PRECEDENCE, typeOrExpression } from './dialect.js';

/** @import { Dialect, Rules } from './dialect.js' */

/**
 * @param {Dialect} dialect
 * @returns {Rules}
 */
export const expressions = ({ terminal, name }) => ({
  _expression: ($) =>
    choice(
      name($),
      $._literal,
      $._string,
      $.parenthesized_expression,
      $.unary_expression,
      $.pointer_expression,
      $.gnu_label_address,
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

  comma_expression: ($) =>
    seq(field('left', fullExpression($)), ',', field('right', $._expression)),

  parenthesized_expression: ($) => seq('(', choice(fullExpression($), $.compound_statement), ')'),

  unary_expression: ($) =>
    prec(
      PRECEDENCE.unary,
      seq(
        field('operator', choice(terminal('not'), terminal('additive'))),
        field('argument', $._expression),
      ),
    ),

  pointer_expression: ($) =>
    prec(
      PRECEDENCE.unary,
      seq(field('operator', choice('*', '&')), field('argument', $._expression)),
    ),

  gnu_label_address: ($) =>
    seq(terminal('and'), field('label', alias(name($), $.statement_identifier))),

  update_expression: ($) => {
    const [operator, argument] = [
      field('operator', terminal('step')),
      field('argument', $._expression),
    ];
    return choice(
      prec(PRECEDENCE.unary, seq(operator, argument)),
      prec(PRECEDENCE.postfix, seq(argument, operator)),
    );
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
        prec.left(
          level,
          seq(
            field('left', $._expression),
            field('operator', operator),
            field('right', $._expression),
          ),
        ),
      ),
    );
  },

  assignment_expression: ($) =>
    prec.right(
      PRECEDENCE.assignment,
      seq(
        field('left', $._expression),
        field('operator', choice('=', terminal('compoundAssignment'))),
        field('right', $._expression),
      ),
    ),

  conditional_expression: ($) =>
    prec.right(
      PRECEDENCE.conditional,
      seq(
        field('condition', $._expression),
        '?',
        optional(field('consequence', fullExpression($))),
        ':',
        field('alternative', $._expression),
      ),
    ),

  call_expression: ($) =>
    prec(
      PRECEDENCE.postfix,
      choice(
        seq(field('function', $._expression), field('arguments', $.argument_list)),
        seq(
          field('function', alias(terminal('typeBuiltin'), $.identifier)),
          field('arguments', alias($.type_argument_list, $.argument_list)),
        ),
      ),
    ),

  argument_list: ($) => seq('(', optional(commaSeparated($._expression)), ')'),
  type_argument_list: ($) => seq('(', optional(commaSeparated(typeOrExpression($))), ')'),

  subscript_expression: ($) =>
    prec(
      PRECEDENCE.postfix,
      seq(field('argument', $._expression), '[', field('index', fullExpression($)), ']'),
    ),

  field_expression: ($) =>
    prec(
      PRECEDENCE.postfix,
      seq(
        field('argument', $._expression),
        field('operator', choice('.', terminal('arrow'))),
        field('field', alias(name($), $.field_identifier)),
      ),
    ),

  cast_expression: ($) =>
    prec(
      PRECEDENCE.unary,
      seq('(', field('type', $.type_descriptor), ')', field('value', $._expression)),
    ),

  compound_literal_expression: ($) =>
    seq('(', field('type', $.type_descriptor), ')', field('value', $.initializer_list)),

  // Also `_Alignof` and `vec_step`. In `sizeof (T) * n`, the `*` multiplies.
  sizeof_expression: ($) =>
    choice(
      prec(PRECEDENCE.unary, seq(terminal('query'), field('value', $._expression))),
      prec(PRECEDENCE.postfix, seq(terminal('query'), '(', field('type', $.type_descriptor), ')')),
    ),

  generic_expression: ($) =>
    seq(
      terminal('generic'),
      '(',
      typeOrExpression($),
      repeat1(seq(',', choice($.type_descriptor, terminal('default')), ':', $._expression)),
      ')',
    ),

  block_literal: ($) =>
    seq(
      '^',
      optional(choice(field('type', $.type_descriptor), field('parameters', $.parameter_list))),
      field('body', $.compound_statement),
    ),
});
